"""A run's screenshots, as links or carried in the page."""

from __future__ import annotations

import base64
import io
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pytest_aite.config import find_root
from pytest_aite.support.system.host import quote_argument, relative_path

MAX_FULL_SIZE = 100
"""Further screenshots are carried at a smaller size, so that a run in which everything failed still opens."""
_SMALL_WIDTH = 480
_MAX_PLAIN_BYTES = 40_000
_VIDEO_PATH = re.compile(r"videos/[\w-][\w.-]*/[\w-]+\.mp4")
_TRACE_PATH = re.compile(r"traces/[\w-][\w.-]*/trace\.html")
_SCREENSHOT_PATH = re.compile(r"shots/[\w-][\w.-]*/[\w-]+\.png")


@dataclass
class Gallery:
    folder: Path
    way_there: str = ""
    """From the page to the run's folder."""
    carries_all: bool = False
    _carried: int = 0

    @property
    def accept_command(self) -> str:
        """For the project's root. A report may be read after later runs, so it names its own."""
        root = find_root(self.folder.parent.parent)
        return f"aite accept --results {quote_argument(relative_path(self.folder, root))}"

    def link(self, path: str | None) -> str | None:
        """run.json may come from elsewhere, so a path that is no screenshot of the run leads nowhere."""
        return quote(f"{self.way_there}{path}") if path and _SCREENSHOT_PATH.fullmatch(path) else None

    def video(self, path: str) -> str | None:
        return quote(f"{self.way_there}{path}") if _VIDEO_PATH.fullmatch(path) else None

    def trace(self, path: str | None) -> str | None:
        return quote(f"{self.way_there}{path}") if path and _TRACE_PATH.fullmatch(path) else None

    def thumbnail(self, path: str | None) -> str | None:
        return self._encoded(path, _SMALL_WIDTH) if self.carries_all else self.link(path)

    def carried(self, path: str | None) -> str | None:
        self._carried += 1
        return self._encoded(path, _SMALL_WIDTH if self._carried > MAX_FULL_SIZE else None)

    def _encoded(self, path: str | None, width: int | None) -> str | None:
        if not path or not self.link(path):
            return None
        try:
            data, kind = (self.folder / path).read_bytes(), "png"
            if width or len(data) > _MAX_PLAIN_BYTES or not data.startswith(b"\x89PNG"):
                data, kind = _compressed(data, width), "webp"
        except (OSError, ValueError):
            return None
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _compressed(png: bytes, width: int | None) -> bytes:
    from PIL import Image

    picture = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")
    if width:
        picture.thumbnail((width, 2 * width))
    saved = io.BytesIO()
    picture.save(saved, "WEBP", quality=80, method=0)
    return saved.getvalue()
