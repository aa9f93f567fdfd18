"""What the page meets during a demo, and what the frames show. A busy machine can only lengthen a pause."""

import itertools
import json

import pytest

from tests.tools.demo.studio import COLOURS, NEUTRAL, brightness, has_colour

pytestmark = [pytest.mark.slow, pytest.mark.serial]

CAPTION = (600, 660, 680, 690)
TOLD = """<p>WWWMMMWWW</p>
<svg height="70" width="900">
<text y="60" font-size="70" fill="red">WWWMMMWWW</text></svg>
<p style="color: red !important; filter: none !important">WWWMMMWWW</p>
<style>p { margin: 0 } [title]::after { content: attr(title) }</style><p title="WWWMMMWWW"></p>
<p><img alt="WWWMMMWWW" src="none.png"></p>"""
WATCHED = """<!doctype html><html style="zoom: 1.1"><title>Watched</title>
<label>Name <input></label> <output>Seen</output>
<button style="position: fixed; left: 900px; top: 200px; width: 200px; height: 100px; border: 0; background: #0f0"
  aria-label="Green"></button>
<button style="position: fixed; left: 600px; bottom: 35px" onclick="dialog.showModal()">Low</button>
<dialog id="dialog"><form method="dialog"><button>Close</button></form></dialog>
<script>
const seen = [], output = document.querySelector("output");
for (const type of ["keydown", "click", "focusin"]) addEventListener(type, (event) => {
  seen.push({ type, at: event.timeStamp, on: event.target.localName, x: event.x, y: event.y, trusted: event.isTrusted,
    size: [document.documentElement.scrollWidth, document.documentElement.scrollHeight] });
  output.dataset.seen = JSON.stringify(seen);
}, true);
</script>"""


def red_frames(studio):
    colours = (frame.reduce(4).getcolors(1 << 16) for _, frame in studio.frames())
    return sum(any(red > 200 and green < 60 for _, (red, green, _) in found) for found in colours)


def test_the_page_meets_the_same_input_only_slower(studio):
    studio.write("watched.html", WATCHED)
    studio.write(
        "test_watched.py",
        """
        from pathlib import Path

        def test_watched(aite):
            aite.do(
                'goto "file:watched.html"',
                'caption "Low"',
                'type label:"Name" "abcdefghij"',
                'click text:"Low"',
                'click role:button name:"Close"',
                'click role:button name:"Green"',
                'verify text:"Low" count:1',
                'capture css:"*" count as:elements',
                'capture xpath:"//*" count as:nodes',
                'verify role:button name:"Green" focused',
                'capture css:output attr:data-seen as:seen',
            )
            Path("seen.json").write_text("[{elements}, {nodes}, {seen}]".format(**aite.variables))
        """,
    )
    runs = []
    for options in ([], ["--aite-demo", "--aite-keep-frames"]):
        outcome = studio.pytest(*options)
        assert outcome.code == 0, outcome.output
        runs.append(json.loads((studio.folder / "seen.json").read_text()))
    normal, demo = ([*counts, [{**event, "at": 0} for event in seen]] for *counts, seen in runs)
    assert demo == normal
    events = runs[1][2]
    assert all(event["trusted"] for event in events)
    keys = [event["at"] for event in events if event["type"] == "keydown"]
    clicks = [event for event in events if event["type"] == "click"]
    assert keys[-1] - keys[-10] > 9 * 50
    assert all(later["at"] - earlier["at"] > 350 + 150 + 180 for earlier, later in itertools.pairwise(clicks[-3:]))
    x, y, last = clicks[-1]["x"], clicks[-1]["y"], studio.frames()[-1][1]
    assert brightness(last, (x + 3, y + 10, x + 8, y + 20)) < 50
    assert has_colour(last, (x - 12, y - 12), COLOURS["lime"])


def test_pauses_use_up_no_timeout_and_make_no_check_pass(studio):
    late = "<title>Late</title><button onclick='setTimeout(() => document.title = `Done`, 4000)'>Go</button><input>"
    studio.write("late.html", late)
    studio.configure(hold_ms=4500, travel_ms=2500, key_ms=500)
    outcome = studio.film(
        """
        test "Late"
          start "file:late.html"
          step "Go"
            type css:input "abcdef" timeout:2s
            click role:button timeout:2s
            verify title:"Late"
          step "Too soon"
            switchTab main
            together
              verify title:"Done" timeout:300ms
            end
        """
    )
    assert (outcome.code, outcome.failures["Late"]["line"]) == (1, 10), outcome.output


def test_captions_come_from_steps_and_filming_from_the_film_line_on(studio):
    outcome = studio.film(
        """
        test "Captions"
          start "file:paint.html?red"
          step "Left out"
            click role:button
            goto "file:paint.html?white"
          step "A named step"
            film
            reload
            sleep 1s
          step "Silent" # A comment
            caption ""
            sleep 1s
          step "Long"
            caption "LONG"
            sleep 1s
          cleanup "Left out too"
            goto "file:paint.html?red"
        """.replace("LONG", "Grüße 你好 <b> and many more words, " * 8),
        "--aite-keep-frames",
    )
    assert outcome.code == 0, outcome.output
    frames, steps = studio.frames(), studio.takes[0]["steps"]
    assert not [at for at, frame in frames if has_colour(frame, (640, 360), COLOURS["red"])]
    named, silent, long = ([frame for at, frame in frames if at < step["end"]][-1] for step in steps[-3:])
    assert [brightness(frame, CAPTION) < 140 for frame in (named, silent, long)] == [True, False, True]
    assert [brightness(frame, (600, 590, 680, 620)) < 140 for frame in (named, long)] == [False, True]
    assert brightness(long, (0, 600, 90, 700)) > 250


def test_it_follows_the_current_tab_at_any_size(studio):
    studio.write("first.html", '<body bgcolor="lime"><a href="paint.html?blue" target="_blank">Open</a>')
    script = """
        test "Tabs"
          viewport 360x720
          start "file:first.html"
          step "There and back"
            click role:link
            switchTab new
            verify title:"Paint"
            closeTab
            verify role:link
        """
    outcome = studio.film(script, "--aite-keep-frames")
    assert outcome.code == 0, outcome.output
    frames = [frame for _, frame in studio.frames()]
    seen = (name for frame in frames for name, colour in COLOURS.items() if has_colour(frame, (640, 300), colour))
    assert [name for name, _ in itertools.groupby(seen)] == ["lime", "blue", "lime"]
    assert all(frame.size == (1280, 720) and has_colour(frame, (400, 300), NEUTRAL) for frame in frames)


def test_no_frame_shows_a_secret_or_a_part_of_it(studio):
    style = "<style>input, p { color: red; font: bold 80px sans-serif }</style>"
    studio.write("told.html", style + TOLD)
    studio.write(
        "secret.html",
        f"""{style}<input oninput="echo.textContent = value"><p id="echo"></p><a href="told.html">Next</a>
        <button onclick="this.outerHTML = '<p>WWWMMMWWW</p><iframe src=told.html>'">Tell</button>""",
    )
    script = """
        test "Secret"
          start "file:secret.html"
          step "Type"
            caption "It is ${secret.WORD}"
            type css:input "${secret.WORD}"
            click role:button
            click role:link
            verify title:""
            sleep 1s
        """

    def filmed_with(word):
        outcome = studio.film(script.replace("secret.WORD", word), "--aite-keep-frames", env={"WORD": "WWWMMMWWW"})
        assert outcome.code == 0, outcome.output
        return red_frames(studio)

    assert filmed_with("env.WORD") > 3
    assert filmed_with("secret.WORD") == 0
    assert len(studio.frames()) > 3
    assert not [path for path in studio.latest.rglob("*.*") if b"WWWMMM" in path.read_bytes()]


def test_each_quick_step_can_be_read_and_no_loading_page_opens_the_film(studio):
    late = (
        "document.body.innerHTML = `<button>Go</button><p role=status style='position: fixed; inset: 600px 0 0'>Done`"
    )
    studio.write(
        "late.html",
        f'<script>fetch("{studio.site}/answer?wait=1500").finally(() => {{ {late} }})</script><body text="red"><h1>WWW',
    )
    steps = "".join(f'step "{name}"\ngoto "file:paint.html?{name}"\n' for name in ("blue", "lime", "aqua"))
    outcome = studio.film(
        f'test "Quick"\nstart "file:late.html"\nstep "Press"\nclick role:button\n{steps}', "--aite-keep-frames"
    )
    assert outcome.code == 0, outcome.output
    frames, steps = studio.frames(), studio.takes[0]["steps"][-4:]
    assert brightness(frames[0][1], (8, 34, 90, 60)) > 250
    assert all(step["end"] - step["start"] > 0.79 for step in steps)
    pressed = [frame for at, frame in frames if at < steps[0]["end"]][-1]
    assert [brightness(pressed, box) < 160 for box in (CAPTION, (610, 80, 670, 110))] == [False, True]
    seen = (name for _, frame in frames for name, colour in COLOURS.items() if has_colour(frame, (640, 300), colour))
    assert [name for name, _ in itertools.groupby(seen)] == ["blue", "lime", "aqua"]


def test_a_python_tests_secret_is_masked_before_the_line_that_names_it(studio):
    studio.write("told.html", '<p style="color: red; font-size: 80px">WWWMMMWWW</p><button>Go</button>')
    lines = """aite.do('goto "file:told.html"', "click role:button"); aite.do('verify text:"${secret.WORD}"')"""
    studio.write("test_late.py", f"def test_late(aite): {lines}")
    assert studio.pytest("--aite-demo", "--aite-keep-frames", env={"WORD": "WWWMMMWWW"}).code == 0
    assert (red_frames(studio), len(studio.frames()) > 3) == (0, True)
