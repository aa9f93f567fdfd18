import random
import subprocess

import pytest
from PIL import Image

from pytest_aite.tools.demo.ffmpeg import Clip, Tile, arguments_for, find_ffmpeg
from pytest_aite.tools.demo.manifest import FPS
from tests.tools.demo.studio import probe

pytestmark = pytest.mark.slow

GREYS = range(0, 256, 32)


def greys_in(video, column):
    """For each frame, at a pixel of that half."""
    command = ["ffmpeg", "-v", "error", "-i", video, "-vf", f"format=gray,crop=1:1:{32 + 64 * column}:48"]
    shown = subprocess.run([*command, "-f", "rawvideo", "-"], capture_output=True, check=True).stdout
    return [round(grey / GREYS.step) * GREYS.step for grey in shown]


@pytest.mark.parametrize("count", [1, 2, 31, 900])
def test_each_frame_shows_the_picture_of_its_tick_for_each_user(tmp_path, count):
    chance = random.Random(count)

    def clip(name, greys):
        made = Clip(f"{name}.ffconcat", [f"{grey}.jpg" for grey in greys])
        (tmp_path / made.name).write_text(made.listing)
        return made

    def stays():
        return [grey for grey in chance.choices(GREYS, k=count) for _ in range(chance.choice([1, 1, 2, 7, 26]))][:count]

    for grey in GREYS:
        Image.new("RGB", (64, 64), (grey,) * 3).save(tmp_path / f"{grey}.jpg")
    Image.new("RGB", (128, 64), (96,) * 3).save(tmp_path / "card.jpg")
    Image.new("RGBA", (8, 8), "red").save(tmp_path / "label.png")
    users, card = [stays(), stays()], clip("card", ["card"] * 3)
    tiles = [Tile(clip("one", users[0]), "label.png"), Tile(clip("two", users[1]), None)]
    find_ffmpeg("ffmpeg", tmp_path).run(arguments_for(tiles, card, card, "video.mp4"), tmp_path)
    for column, greys in enumerate(users):
        assert greys_in(tmp_path / "video.mp4", column) == [96] * 3 + greys + [96] * 3
    assert probe(tmp_path / "video.mp4")[3] == pytest.approx((count + 6) / FPS, abs=0.002)
