"""Draws outlines and their labels on a screenshot, and so never in the page."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pytest_aite.browser.agent_types import Box
from pytest_aite.engine.context.outcome import Highlight

if TYPE_CHECKING:
    from PIL.Image import Image

_LINE = 4
_GAP = 4
_FONT_SIZE = 24
_PADDING = 6
_PLAIN_ENOUGH = 8
"""Of the spread of brightness under a label."""


def with_highlights(png: bytes, outlines: Sequence[Highlight]) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image = Image.open(io.BytesIO(png)).convert("RGB")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(_FONT_SIZE)
    frames = [_frame(outline.box, image.size) for outline in outlines]
    for outline, frame in zip(outlines, frames, strict=True):
        if frame:
            pen.rectangle(frame, outline="white", width=_LINE + 2)
            pen.rectangle(_grown(frame, -1), outline=outline.colour, width=_LINE)
    taken = [frame for frame in frames if frame and frame[3] - frame[1] < image.height / 4]
    for outline, frame in zip(outlines, frames, strict=True):
        text = outline.label if frame else f"{outline.label} (out of view)"
        size = (pen.textlength(text, font) + 2 * _PADDING, _FONT_SIZE + 2 * _PADDING)
        tag = _place_label(frame or outline.box, size, image, taken)
        taken.append(tag)
        pen.rectangle(tag, fill=outline.colour)
        pen.text((tag[0] + _PADDING, tag[1] + _PADDING - 2), text, fill="white", font=font)
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=3)
    return saved.getvalue()


def _grown(box: Box, by: float) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def _frame(box: Box, size: tuple[int, int]) -> Box | None:
    """Just outside the box, as far as that is in the screenshot."""
    left, top, right, bottom = _grown(box, _GAP + _LINE)
    frame = (max(left, 0), max(top, 0), min(right, size[0] - 1), min(bottom, size[1] - 1))
    return frame if min(frame[2] - frame[0], frame[3] - frame[1]) > _GAP + _LINE else None


def _place_label(frame: Box, size: tuple[float, float], image: Image, taken: list[Box]) -> Box:
    """Beside the frame, where it hides no other frame or label, and the least of the page."""
    from PIL import ImageStat

    def cost(tag: Box) -> tuple[float, float]:
        detail = ImageStat.Stat(image.crop(tag).convert("L")).stddev[0]
        return sum(_overlap(tag, other) for other in taken), detail // _PLAIN_ENOUGH

    limits = image.size
    left, top, right, bottom = frame
    width, height = size
    corners = [(left, top - height), (left, bottom), (right, top), (left - width, top), (right - width, bottom)]
    options = []
    for x, y in corners:
        x, y = max(min(x, limits[0] - width), 0), max(min(y, limits[1] - height), 0)
        options.append((x, y, x + width, y + height))
    return min(options, key=cost)


def _overlap(one: Box, other: Box) -> float:
    across, down = (min(one[end], other[end]) - max(one[end - 2], other[end - 2]) for end in (2, 3))
    return max(across, 0) * max(down, 0)
