"""A project that makes demos, and what FFmpeg sees in them."""

import io
import json
import subprocess

import jsonschema
from PIL import Image, ImageStat

from tests.helpers.project import AITE, ROOT, Project

SCHEMA = json.loads((ROOT / "reference" / "demo-manifest.schema.json").read_text(encoding="utf-8"))
COLOURS = {"red": (255, 0, 0), "lime": (0, 255, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0), "aqua": (0, 255, 255)}
NEUTRAL = (0x20, 0x24, 0x2D)
PAINTED = """<title>Paint</title><body style="margin: 0"><button onclick="paint('white')">Clear</button>
<script>const paint = (colour) => document.documentElement.style.background = colour;
paint(location.search.slice(1))</script>"""


class Studio(Project):
    def __init__(self, folder, site):
        super().__init__(folder, site)
        self.write("paint.html", PAINTED)
        self.configure()

    def configure(self, **demo):
        self.write("aite.config.json", json.dumps({"profiles": {name: {} for name in COLOURS}, "demo": demo}))

    def film(self, script, *arguments, env=None):
        self.write("demo.aite", script)
        return self.pytest("demo.aite", "--aite-demo", *arguments, env=env)

    def demo(self, *arguments):
        return self.execute([*AITE, "demo", *arguments], {"PYTEST_ADDOPTS": "-p pytest_aite.plugin"})

    @property
    def latest(self):
        return self.folder / "results" / "latest"

    @property
    def takes(self):
        manifest = json.loads((self.latest / "manifest.json").read_text(encoding="utf-8"))
        jsonschema.validate(manifest, SCHEMA)
        return manifest["takes"]

    def file(self, name="video.mp4", take=0):
        return self.latest / self.takes[take]["folder"] / name

    def frames(self, user=0):
        """Those that Chrome sent, each with its time."""
        frames = self.takes[0]["participants"][user]["frames"]
        return [(frame["at"], Image.open(io.BytesIO(self.file(frame["file"]).read_bytes()))) for frame in frames]


def probe(video):
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", video]
    (stream,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["streams"]
    return stream["codec_name"], stream["pix_fmt"], (stream["width"], stream["height"]), float(stream["duration"])


def frame_of(video, seconds):
    command = ["ffmpeg", "-v", "error", "-ss", str(seconds), "-i", video, "-frames:v", "1", "-c:v", "bmp"]
    done = subprocess.run([*command, "-f", "image2pipe", "-"], capture_output=True, check=True)
    return Image.open(io.BytesIO(done.stdout)).convert("RGB")


def has_colour(picture, point, colour):
    return all(abs(one - other) < 24 for one, other in zip(picture.getpixel(point), colour, strict=True))


def brightness(picture, box):
    return ImageStat.Stat(picture.crop(box).convert("L")).mean[0]
