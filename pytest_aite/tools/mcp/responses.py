"""What a tool answers: short, and with the page's words fenced off."""

from __future__ import annotations

import contextlib
import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from pytest_aite.tools.author.prompts import fenced

MAX_TEXT = 12_000
MAX_SCREENSHOTS = 3
_SCREENSHOT_SIZE = (1024, 1024)


@dataclass
class ToolResponse:
    text: str
    is_error: bool = False
    screenshots: list[bytes] = field(default_factory=list)
    """As JPEG."""

    def add_screenshot(self, file: Path) -> None:
        if len(self.screenshots) < MAX_SCREENSHOTS:
            with contextlib.suppress(OSError), Image.open(file) as picture, io.BytesIO() as out:
                picture.thumbnail(_SCREENSHOT_SIZE)
                picture.convert("RGB").save(out, "JPEG", quality=70)
                self.screenshots.append(out.getvalue())


def capped(text: str, most: int = MAX_TEXT) -> str:
    return text if len(text) <= most else f"{text[:most]}\n({len(text) - most} more characters were cut)"


def untrusted(what: str, text: str) -> str:
    return fenced(what, capped(text))
