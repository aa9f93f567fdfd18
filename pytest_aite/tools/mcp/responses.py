"""What a tool answers: short, and with the page's words fenced off."""

from __future__ import annotations

import contextlib
import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from pytest_aite.tools.author.prompts import fenced
from pytest_aite.tools.inspect.live_page import Report

MAX_TEXT = 12_000
MAX_SCREENSHOTS = 3
_SCREENSHOT_SIZE = (1024, 1024)


@dataclass
class ToolResponse:
    text: str
    is_error: bool = False
    screenshots: list[bytes] = field(default_factory=list)
    """As JPEG."""

    def add_screenshot(self, file: Path | io.BytesIO) -> None:
        if len(self.screenshots) < MAX_SCREENSHOTS:
            with contextlib.suppress(OSError), Image.open(file) as picture, io.BytesIO() as out:
                picture.thumbnail(_SCREENSHOT_SIZE)
                picture.convert("RGB").save(out, "JPEG", quality=70)
                self.screenshots.append(out.getvalue())


def capped(text: str, most: int = MAX_TEXT) -> str:
    return text if len(text) <= most else f"{text[:most]}\n({len(text) - most} more characters were cut)"


def untrusted(what: str, text: str) -> str:
    return fenced(what, capped(text))


def response_to(report: Report, what: str, if_silent: str = "", *, keeps_end: bool = False) -> ToolResponse:
    """`what` tells what the report's text is."""
    text = report.text
    if keeps_end and len(text) > MAX_TEXT:
        text = "(earlier ones were cut)\n" + text[100 - MAX_TEXT :].partition("\n")[2]
    parts = [capped(report.status), text and untrusted(what, text)]
    reply = ToolResponse("\n".join(filter(None, parts)) or if_silent, report.is_error)
    if report.screenshot:
        reply.add_screenshot(io.BytesIO(report.screenshot))
    return reply
