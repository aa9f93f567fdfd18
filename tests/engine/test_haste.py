"""What is done for speed must not outrun the page."""

import pytest
from PIL import Image

from pytest_aite.drivers.chromium.extension import SOURCE
from tests.helpers.inside import context_of, on_loop

SHIFTS = {
    "style": "goal.style.marginLeft = `${3 * at}px`",
    "content": "goal.before('.')",
    "scroll": "scrollTo(0, at)",
}
PAGE = """<!doctype html><body style="height: 200vh; padding-top: 100px"><button id=go>Go</button>
<p><button id=goal>Goal</button></p><script>
let at = 0;
const step = () => {{ if (++at <= 40) {{ {shift}; requestAnimationFrame(step) }} }};
go.onclick = () => requestAnimationFrame(step);
goal.onclick = () => (document.title = at >= 40 ? "at rest" : `moving at ${{at}}`);
</script>"""


@pytest.mark.parametrize("shift", SHIFTS)
def test_what_moves_in_each_frame_is_waited_for(aite, tmp_path, shift):
    (tmp_path / "a.html").write_text(PAGE.format(shift=SHIFTS[shift]))
    aite.do('goto "file:${page}"', "sleep 200ms", 'click text:"Go"', 'click text:"Goal"', page=tmp_path / "a.html")
    aite.do('verify title:"at rest"')


@pytest.mark.parametrize("first", ['click text:"Go"', 'type label:"Name" "Barbara and her many friends"'])
def test_what_a_timer_moves_through_a_stylesheet_is_waited_for(aite, tmp_path, first):
    (tmp_path / "a.html").write_text(
        """<!doctype html><style>#goal { position: relative }</style>
        <input aria-label=Name onfocus="go()"><button onclick="go()">Go</button><button id=goal>Goal</button><script>
        let at = 0;
        const step = () => at < 20 && (document.styleSheets[0].cssRules[0].style.left = `${++at}px`);
        const go = () => setInterval(step, 12);
        goal.onclick = () => (document.title = at);
        </script>"""
    )
    for _ in range(5):
        aite.do('goto "file:${page}"', first, 'click text:"Goal"', 'verify title:"20"', page=tmp_path / "a.html")


def test_rest_lasts_a_frames_length_even_if_a_frame_comes_at_once(aite):
    """On a slow machine the runner's round trips alone take that long, and the test above cannot tell."""
    watched = """(async () => {
        const [nextFrame, lengths] = [async () => {}, []];
        SOURCE
        while (lengths.length < 10) {
            const start = performance.now();
            beginRest(document.body, {isForKeys: false});
            await awaitRest();
            lengths.push(performance.now() - start);
        }
        return Math.min(...lengths);
    })()""".replace("SOURCE", (SOURCE / "agent" / "stability.js").read_text(encoding="utf-8"))
    aite.do('goto "/about.html"')
    assert on_loop(aite, context_of(aite).page.frames.main.agent.driver.evaluate(watched)) >= 16


@pytest.mark.parametrize(
    "limit", ["maxlength=10", 'onkeypress="return value.length < 10"'], ids=["attribute", "handler"]
)
def test_a_field_that_tidies_up_on_a_timer_gets_the_time(aite, tmp_path, limit):
    busy = "for (const _ of `123`) setTimeout(() => { for (const at = Date.now(); Date.now() < at + 40; ); })"
    tidy = f"{busy}; setTimeout(() => (this.value = this.value.replace(/\\D/g, ``)))"
    (tmp_path / "a.html").write_text(f'<input aria-label=Phone {limit} oninput="{tidy}">')
    aite.do('goto "file:${page}"', 'type label:"Phone" "(555) 123-4567"', page=tmp_path / "a.html")
    aite.do('verify label:"Phone" value:"5551234567"')


@pytest.mark.parametrize("delay", ["setTimeout", "requestAnimationFrame"])
def test_a_cover_that_the_pointer_brings_up_a_moment_later_is_seen(aite, tmp_path, delay):
    cover = '<div id=cover hidden style="position: fixed; inset: 0">Cover</div>'
    field = f'<input aria-label=Name onmouseover="{delay}(() => (cover.hidden = false))">'
    (tmp_path / "a.html").write_text(f'<!doctype html><p style="margin: 99px">{field}</p>{cover}')
    aite.do('goto "file:${page}"', "sleep 200ms", page=tmp_path / "a.html")
    with pytest.raises(AssertionError, match=r"not-visible: .*Cover"):
        aite.do('type label:"Name" "Mia" timeout:500ms')


@pytest.mark.slow
def test_a_steps_picture_does_not_show_the_next_steps_click(project):
    paint = "document.documentElement.style.background = `rgb(${(count += 10)} 0 0)`"
    project.write("a.html", f'<script>count = 0</script><button onclick="{paint}">Paint</button>')
    steps = "".join(f'step "{number}"\nclick text:"Paint"\n' for number in range(1, 16))
    project.write("a.aite", f'test "T"\nstart "file:a.html"\n{steps}verify role:button')
    outcome = project.pytest()
    reds = []
    for step in outcome.tests["T"]["steps"][1:]:
        with Image.open(outcome.results / "latest" / step["picture"]) as picture:
            reds.append(picture.getpixel((600, 400))[0])
    assert reds == list(range(10, 160, 10))


def test_a_field_is_judged_after_the_frame_that_the_last_action_asked_for(aite, tmp_path):
    reset = (
        "<button onclick='requestAnimationFrame(() => (zip.value = ``))'>Reset</button><input id=zip aria-label=Zip>"
    )
    (tmp_path / "a.html").write_text(f"<!doctype html>{reset}")
    aite.do('goto "file:${page}"', page=tmp_path / "a.html")
    for _ in range(20):
        aite.do("click text:Reset", "type label:Zip 12345", "verify label:Zip value:12345 timeout:1ms")
