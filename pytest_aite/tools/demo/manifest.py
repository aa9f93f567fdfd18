"""manifest.json. Times are seconds since filming began. It holds no secret and nothing that a page showed."""

from __future__ import annotations

from typing import Literal

from pydantic import ConfigDict

from pytest_aite.results import Record, Status

MANIFEST_FILE = "manifest.json"
TILE = (1280, 720)
FPS = 30
Stage = Literal["test", "capture", "compose", "encode"]


class DemoError(Exception):
    """The message names the cause."""


class VideoFrame(Record):
    file: str
    """A path from the take's folder. The file is removed after a success, unless frames are kept."""
    at: float
    seconds: float


class Participant(Record):
    profile: str | None = None
    label: str
    colour: str
    frames: list[VideoFrame] = []
    dropped: int = 0
    """Frames that came faster than they could be written."""


class Interval(Record):
    name: str
    start: float
    end: float
    status: Status


class VideoError(Record):
    stage: Stage
    message: str


class Encoding(Record):
    file: str
    """A path from the take's folder, in which FFmpeg was run."""
    arguments: list[str]


class Take(Record):
    test: str
    """pytest's node id."""
    name: str
    folder: str
    """A path from the run's folder."""
    seconds: float = 0
    """The recorded time."""
    title_seconds: float = 0
    """How far into the video the recorded time begins."""
    participants: list[Participant] = []
    steps: list[Interval] = []
    ffmpeg_version: str
    encodings: list[Encoding] = []
    videos: list[str] = []
    """Those that were made, from the take's folder."""
    failures: list[VideoError] = []


class Manifest(Record):
    model_config = ConfigDict(title="pytest-aite demo manifest")

    version: Literal[1] = 1
    takes: list[Take] = []
