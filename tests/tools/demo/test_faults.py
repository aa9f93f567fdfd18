"""A demo that goes wrong says what happened, and keeps what it can."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from tests.helpers.project import PYTEST
from tests.tools.demo.studio import COLOURS, frame_of, has_colour, probe

pytestmark = pytest.mark.slow

PASSING = 'test "T"\nstart "file:paint.html?red"\nstep "Look"\nverify title:"Paint"\n'
FAILING = PASSING + 'step "Fail"\nverify title:"Other" timeout:300ms\n'


def before_encoding(studio, line):
    """The real FFmpeg, after a line of shell."""
    wrapper = f'#!/bin/sh\n[ "$1" = -nostdin ] && {{ {line}; }}\nexec {shutil.which("ffmpeg")} "$@"\n'
    studio.write("bin/ffmpeg", wrapper).chmod(0o755)
    studio.configure(ffmpeg="bin/ffmpeg")


def stages(studio):
    return [failure["stage"] for failure in studio.takes[0]["failures"]]


def kept(studio):
    return {path.suffix for path in studio.file().parent.rglob("*") if path.is_file()} - {".ffconcat"}


@pytest.mark.parametrize("program", ["no-such-program", "true"])
def test_without_ffmpeg_nothing_starts(studio, program):
    studio.configure(ffmpeg=program)
    outcome = studio.film(PASSING)
    assert (outcome.code, "apt-get install ffmpeg" in outcome.output, studio.latest.exists()) == (4, True, False)


def test_a_failing_test_keeps_its_partial_video_and_replaces_no_good_one(studio):
    studio.write("demo.aite", FAILING)
    studio.configure(end_card="Thanks")
    good = studio.write("good.mp4", b"earlier")
    outcome = studio.demo("demo.aite", "-o", "good.mp4")
    assert (outcome.code, stages(studio), good.read_bytes()) == (1, ["test"], b"earlier"), outcome.output
    assert 'partial, since the test failed in "Fail"' in outcome.output
    assert "there is no video of a test that passed for good.mp4" in outcome.output
    assert kept(studio) == {".json", ".jpg", ".mp4"}
    assert probe(studio.file())[3] == pytest.approx(studio.takes[0]["seconds"], rel=0.05)


@pytest.mark.parametrize(("script", "code", "found"), [(PASSING, 3, ["encode"]), (FAILING, 1, ["test", "encode"])])
def test_a_killed_ffmpeg_hides_no_failure_and_can_be_run_again(studio, script, code, found):
    before_encoding(studio, "echo half >video.partial; kill -9 $$")
    outcome = studio.film(script)
    assert (outcome.code, stages(studio), kept(studio)) == (code, found, {".json", ".jpg"})
    assert "FFmpeg was killed" in outcome.output
    assert "FFmpeg was killed" in (studio.latest / "report.html").read_text(encoding="utf-8")
    subprocess.run(["ffmpeg", *studio.takes[0]["encodings"][0]["arguments"]], cwd=studio.file().parent, check=True)
    assert has_colour(frame_of(studio.file("video.partial"), 0), (640, 360), COLOURS["red"])


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a device that is always full")
@pytest.mark.parametrize("stage", ["capture", "encode"])
def test_a_full_disk_is_named_and_given_its_room_back(studio, stage):
    if stage == "encode":
        before_encoding(studio, "ln -s /dev/full video.partial")
    else:
        studio.write(
            "conftest.py",
            """
            import pytest
            from pytest_aite.engine.context.artifacts import folder_name
            from pytest_aite.plugin.state import run_of

            @pytest.fixture(autouse=True)
            def full_disk(request):
                take = run_of(request.config).paths.run_folder / "videos" / folder_name("demo.aite::T", "demo.aite", 1)
                (take / "frames" / "1").mkdir(parents=True)
                (take / "frames" / "1" / "000001.jpg").symlink_to("/dev/full")
            """,
        )
    outcome = studio.film(PASSING)
    assert (outcome.code, stages(studio), "the disk is full" in outcome.output) == (3, [stage], True), outcome.output
    assert [path.name for path in studio.file().parent.iterdir()] == ["manifest.json"]


def await_file(studio, pattern):
    deadline = time.monotonic() + 120
    while not any(studio.folder.glob(pattern)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("fault", ["crash", "ctrl-c", "ctrl-c while encoding"])
def test_a_run_that_is_cut_short_keeps_what_was_filmed(studio, fault):
    is_encoding = fault == "ctrl-c while encoding"
    studio.write("demo.aite", PASSING + 'wait title:"Never" timeout:5m\n' * (not is_encoding))
    chrome = f'#!/bin/sh\necho $$ >"$PID_FILE"\nexec {shutil.which("chromium")} "$@"\n'
    env = {"AITE_CHROME": str(studio.write("bin/chrome", chrome)), "PID_FILE": str(studio.folder / "chrome.pid")}
    (studio.folder / "bin" / "chrome").chmod(0o755)
    if is_encoding:
        before_encoding(studio, "echo half >video.partial; exec sleep 300")
    with subprocess.Popen(
        [*PYTEST, "--aite-demo"], cwd=studio.folder, env=studio.env | env, stdout=subprocess.PIPE, text=True
    ) as run:
        await_file(studio, "results/*/videos/*/" + ("video.partial" if is_encoding else "frames/1/*.jpg"))
        if fault == "crash":
            os.kill(int((studio.folder / "chrome.pid").read_text()), signal.SIGKILL)
        else:
            run.send_signal(signal.SIGINT)
        output = run.communicate(timeout=120)[0]
    code, said = {"crash": (1, "the browser went away"), "ctrl-c": (2, "was stopped")}.get(fault, (2, "interrupted"))
    assert (run.returncode, said in output, "Traceback" in output) == (code, True, False), output
    assert stages(studio) == ["encode" if is_encoding else "test"]
    assert kept(studio) == {".json", ".jpg"} | (set() if is_encoding else {".mp4"})
