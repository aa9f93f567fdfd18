import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pytest_aite.tools.demo.cards import fit_to_tile
from pytest_aite.tools.demo.frame_writer import FrameWriter
from pytest_aite.tools.demo.timeline import at_each_tick, timed
from tests.helpers.systems import windows_lacks
from tests.tools.demo.studio import COLOURS, NEUTRAL, has_colour


@pytest.mark.parametrize(
    ("stills", "durations", "ticks"),
    [
        ([], [], "------"),
        ([(0, "a")], [("a", 0.2)], "aaaaaa"),
        ([(0.1, "a")], [("a", 0.1)], "---aaa"),
        ([(0, "a"), (0.1, "b"), (0.1, "c")], [("a", 0.1), ("c", 0.1)], "aaaccc"),
        ([(0.1, "b"), (0, "a")], [("a", 0.1), ("b", 0.1)], "aaabbb"),
        ([(0, "a"), (0.2, "b"), (0.3, "late")], [("a", 0.2), ("b", 0)], "aaaaab"),
    ],
    ids=["no frames", "one frame", "a late start", "equal times", "out of order", "at the end"],
)
def test_each_frame_lasts_until_the_next(stills, durations, ticks):
    frames = timed(stills, 0.2)
    assert [(frame.file, frame.seconds) for frame in frames] == durations
    assert "".join(at_each_tick(frames, 0.2, "-")) == ticks


@given(st.lists(st.floats(0, 60), min_size=1))
def test_durations_add_up_and_no_frame_comes_back(times):
    frames = timed([(at, f"{number:04}") for number, at in enumerate(sorted(times))], 60)
    assert sum(frame.seconds for frame in frames) == pytest.approx(60 - min(times), abs=0.01)
    ticks = at_each_tick(frames, 60, "")
    assert (len(ticks), ticks, ticks[-1]) == (1800, sorted(ticks), f"{len(times) - 1:04}")


def test_a_frame_of_another_size_is_scaled_and_padded(tmp_path):
    frame = Image.new("RGB", (180, 360), "red")
    frame.paste("blue", (0, 340, 180, 360))
    frame.save(tmp_path / "1.jpg")
    fit_to_tile(tmp_path / "1.jpg")
    with Image.open(tmp_path / "1.jpg") as fitted:
        assert fitted.size == (1280, 720)
        expected = {(440, 9): NEUTRAL, (480, 9): COLOURS["red"], (800, 710): COLOURS["blue"], (840, 710): NEUTRAL}
        assert all(has_colour(fitted, point, colour) for point, colour in expected.items())


@windows_lacks("FIFOs")
def test_a_stalled_disk_holds_up_nobody_and_the_newest_frame_is_kept(tmp_path):
    os.mkfifo(tmp_path / "000001.jpg")
    frame_writer = FrameWriter(tmp_path, ".")
    for number in range(500):
        frame_writer.add(number, b"%d" % number)
    (tmp_path / "000001.jpg").read_bytes()
    frame_writer.close()
    assert (len(frame_writer.stills) + frame_writer.dropped, len(frame_writer.stills) <= 61) == (500, True)
    assert (tmp_path / frame_writer.stills[-1][1]).read_bytes() == b"499"
