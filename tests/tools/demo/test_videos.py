"""What comes out, as ffprobe and a viewer find it."""

import json
import shutil

import pytest

from tests.helpers.project import COLD, ROOT
from tests.helpers.viewing import viewing
from tests.tools.demo.studio import COLOURS, NEUTRAL, brightness, frame_of, has_colour, probe

MIDDLES = [(640, 360), (1920, 360), (640, 1080), (1920, 1080)]
HANDLES = {name: f"@{name}.test" for name in ("sender", "recipient", "claimant", "reader")}
ONE_STEP = 'test "{}"\nstart "file:paint.html?red"\nstep "Look"\nverify title:"Paint"\n'


def each_in_turn(names):
    steps = (f'step "{name}" on:{name}\ngoto "file:paint.html?{name}"\nverify title:"Paint"\n' for name in names)
    return f'test "Users"\n{"".join(steps)}'


@pytest.mark.slow
@pytest.mark.parametrize(("count", "size"), [(1, (1280, 720)), (2, (2560, 720)), (3, (2560, 1440)), (4, (2560, 1440))])
def test_one_to_four_users_make_one_video_of_the_recorded_time(studio, count, size):
    names = list(COLOURS)[:count]
    outcome = studio.film(each_in_turn(names))
    assert outcome.code == 0, outcome.output
    (take,), video = studio.takes, studio.file()
    assert probe(video) == ("h264", "yuv420p", size, pytest.approx(take["seconds"], rel=0.05))
    assert f"{take['folder']}/video.mp4" in outcome.output
    assert [step["name"] for step in take["steps"]] == [user["label"] for user in take["participants"]] == names
    first, last = frame_of(video, 0), frame_of(video, take["seconds"] - 0.1)
    assert all(has_colour(first, middle, NEUTRAL) for middle in MIDDLES[1:count])
    colours = [*(COLOURS[name] for name in names), *[NEUTRAL] * (count == 3)]
    assert all(has_colour(last, middle, colour) for middle, colour in zip(MIDDLES, colours, strict=False))
    assert sorted(path.name for path in video.parent.iterdir()) == ["manifest.json", "video.mp4"]


@pytest.mark.slow
def test_each_user_changes_in_the_video_when_the_frame_came(studio):
    clicks = "together\nclick role:button on:red\nclick role:button on:lime\nend\nsleep 1s\n"
    studio.configure(show=["lime", "red"], users={"red": {"label": "a':[b];%{pts}<i>", "colour": "#ff00ff"}})
    outcome = studio.film(each_in_turn(["red", "lime", "blue"]) + f'step "Both"\n{clicks}', "--aite-keep-frames")
    assert outcome.code == 0, outcome.output
    assert probe(studio.file())[2] == (2560, 720)
    for user, name in enumerate(["lime", "red"]):
        cleared = next(at for at, frame in studio.frames(user)[1:] if has_colour(frame, MIDDLES[0], (255, 255, 255)))
        assert has_colour(frame_of(studio.file(), cleared - 0.07), MIDDLES[user], COLOURS[name])
        assert has_colour(frame_of(studio.file(), cleared + 0.04), MIDDLES[user], (255, 255, 255))
    assert has_colour(frame_of(studio.file(), 0), (1920, 2), (255, 0, 255))
    assert "pts}" not in json.dumps(studio.takes[0]["encodings"])


@pytest.mark.slow
def test_five_users_are_an_error_that_keeps_the_single_streams(studio):
    studio.configure(hold_ms=200)
    outcome = studio.film(each_in_turn(COLOURS))
    assert (outcome.code, outcome.statuses) == (3, {"Users": "passed"})
    assert "a video shows 4 users at most, and this test has 5" in outcome.output
    for number, colour in enumerate(COLOURS.values(), 1):
        last = frame_of(studio.file(f"user-{number}.mp4"), studio.takes[0]["seconds"] - 0.07)
        assert has_colour(last, MIDDLES[0], colour)


@pytest.mark.smoke
def test_cards_stand_before_and_after(studio):
    studio.configure(title_card=True, end_card="Thanks: it's 100% ✓", card_ms=500)
    assert studio.film(ONE_STEP.format("A title, [with]; 'syntax'")).code == 0
    seconds, video = studio.takes[0]["seconds"], studio.file()
    assert probe(video)[3] == pytest.approx(seconds + 1, rel=0.05)
    for card in (frame_of(video, 0.2), frame_of(video, seconds + 0.8)):
        assert has_colour(card, (9, 300), NEUTRAL)
        assert brightness(card, (500, 340, 780, 380)) > 60
    assert has_colour(frame_of(video, 0.7), (9, 300), COLOURS["red"])


@pytest.mark.slow
def test_the_gallery_plays_elsewhere_and_the_report_links_to_each_video(studio, tmp_path):
    script = ONE_STEP.format("<img src=x> & one") + ONE_STEP.format("Two") + 'test "No page"\nstep "S"\nset a "1"\n'
    outcome = studio.film(script, "-p", "xdist", "-n2")
    assert outcome.code == 0, outcome.output
    assert "no video of No page: no page was shown" in outcome.output
    report = (studio.latest / "report.html").read_text(encoding="utf-8")
    assert [f'href="{take["folder"]}/video.mp4"' in report for take in studio.takes] == [True, True]
    shutil.copytree(studio.latest / "videos", tmp_path / "moved" / "videos")
    with viewing(tmp_path / shutil.copy(studio.latest / "index.html", tmp_path / "moved")) as viewer:
        play = "async (one) => (one.muted = true) && (await one.play(), one.videoWidth)"
        assert viewer.value_of(f"Promise.all([...document.querySelectorAll('video')].map({play}))") == [1280, 1280]
        assert (
            viewer.value_of("document.images.length"),
            viewer.value_of("document.body.innerText").count("<img"),
        ) == (0, 1)


@pytest.mark.slow
def test_aite_demo_finds_one_script_and_names_its_video(studio):
    for name in ("a/send", "a/send-back", "b/gift-one", "b/gift-two"):
        studio.write(f"{name}.aite", ONE_STEP.format(name).replace("file:", "file:../"))
    for arguments, error in [
        (["send", "nothing"], 'no script with a test has "nothing" in its path'),
        (["gift"], '"gift" matches 2 scripts'),
        (["send", "--output", "send.gif"], "must be a file that ends in .mp4"),
        (["send", "--output", "paint.html/send.mp4"], "videos cannot be written to"),
    ]:
        outcome = studio.demo(*arguments)
        assert (outcome.code, error in outcome.output, studio.latest.exists()) == (4, True, False), outcome.output
    outcome = studio.demo("send", "--output", "out/-it's: [mine].mp4")
    assert (outcome.code, list(outcome.tests)) == (0, ["a/send"]), outcome.output
    assert (studio.folder / "out" / "-it's: [mine].mp4").read_bytes() == studio.file().read_bytes()


@pytest.mark.slow
def test_a_normal_run_loads_nothing_for_demos(studio):
    studio.write(
        "test_plain.py",
        """
        import sys

        def test_plain(aite):
            aite.do('goto "file:paint.html"', 'caption "Unseen"', "click role:button")
            assert not [name for name in sys.modules if name.startswith("pytest_aite.tools.demo")]
        """,
    )
    studio.configure(ffmpeg="no-such-program")
    outcome = studio.pytest(env=COLD)
    assert (outcome.code, (studio.latest / "videos").exists()) == (0, False), outcome.output


@pytest.mark.slow
def test_the_send_and_gift_journeys_pass_as_demos(wallet):
    wallet.use_chromium()
    shutil.copytree(ROOT / "scripts" / "mallbucks", wallet.folder / "scripts" / "mallbucks")
    shutil.copytree(ROOT / "scripts" / "checks", wallet.folder / "scripts" / "checks")
    wallet.write(
        "conftest.py", "from pytest import fixture\n@fixture\ndef handles(): return HANDLES\nHANDLES = " + repr(HANDLES)
    )
    wallet.configure(**{name: {"account": account, "login": "sign-in.aite"} for name, account in HANDLES.items()})
    outcome = wallet.pytest(
        "scripts/mallbucks/send.aite", "scripts/mallbucks/gift.aite", "-k", "Send or feed", "--aite-demo"
    )
    assert outcome.code == 0, outcome.output
    assert [probe(video)[2] for video in outcome.results.glob("latest/videos/*/video.mp4")] == [(2560, 720)] * 2
