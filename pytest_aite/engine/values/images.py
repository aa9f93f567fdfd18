"""Compares two screenshots. Anti-aliasing moves a little ink across an edge, and neither adds nor recolours any."""

from __future__ import annotations

import functools
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from pytest_aite.browser.agent_types import Box

MASK_COLOUR = (254, 0, 253)
"""No page is likely to have it, so a baseline shows by itself what was left out."""
_NOISE = 2
_PLAIN = 8
_MOVED_SHARE = 0.55
"""Of the contrast at an edge. More than that is an edge that has moved by a whole pixel."""
_RECOLOURED_SHARE = 0.15
_RADIUS = 4
_TWO_PIXELS = 7
"""What two white pixels come to, in a blur of that radius."""
_ONE_SIDED = 5
"""Ink that has only moved darkens about as much as it lightens."""


@dataclass(frozen=True)
class Difference:
    pixels: int
    compared: int
    marks: Image.Image
    """White where they differ."""

    @property
    def percent(self) -> float:
        return 100 * self.pixels / self.compared


def decode(png: bytes) -> Image.Image:
    """Raises OSError."""
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")


def encode(image: Image.Image) -> bytes:
    saved = io.BytesIO()
    image.save(saved, "PNG")
    return saved.getvalue()


def paint_mask(image: Image.Image, box: Box, covers: Iterable[Box]) -> None:
    """What covers a masked element, such as a dialog, is still compared."""
    area = Image.new("1", image.size)
    pen = ImageDraw.Draw(area)
    pen.rectangle((box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1), 1)
    for cover in covers:
        pen.rectangle(cover, 0)
    image.paste(MASK_COLOUR, mask=area)


def difference(expected: Image.Image, actual: Image.Image, *, has_masks: bool) -> Difference:
    """With `has_masks`, a mask may have grown or shrunk, as a text does, but only over a plain background."""
    size = max(expected.width, actual.width), max(expected.height, actual.height)
    shared = 0, 0, min(expected.width, actual.width), min(expected.height, actual.height)
    marks = Image.new("L", size, 255)
    marks.paste(0, shared)
    expected, actual, compared = expected.crop(shared), actual.crop(shared), size[0] * size[1]
    if has_masks:
        was, now = _masked(expected), _masked(actual)
        masked = ImageChops.lighter(
            ImageChops.darker(was, _plain(actual, now)), ImageChops.darker(now, _plain(expected, was))
        )
        actual, compared = Image.composite(expected, actual, masked), compared - masked.histogram()[255]
    if changed := ImageChops.difference(expected, actual).getbbox():
        left, top = (max(edge - _RADIUS - 1, 0) for edge in changed[:2])
        right, bottom = (min(edge + _RADIUS + 1, most) for edge, most in zip(changed[2:], actual.size, strict=True))
        near = left, top, right, bottom
        marks.paste(_beyond_anti_aliasing(expected.crop(near), actual.crop(near)), near)
    return Difference(marks.histogram()[255], compared, marks)


def highlighted(actual: Image.Image, found: Difference) -> Image.Image:
    """Pale, with the differences in red. They are drawn larger than they are, so that one pixel is seen."""
    image = Image.new("RGB", found.marks.size, "white")
    image.paste(ImageOps.grayscale(actual).point(lambda level: 180 + level * 75 // 255))
    image.paste((255, 190, 0), mask=found.marks.filter(ImageFilter.BoxBlur(4)).point(lambda level: 110 * bool(level)))
    image.paste((220, 0, 0), mask=found.marks)
    return image


def _masked(image: Image.Image) -> Image.Image:
    return ImageOps.invert(_in_any_channel(ImageChops.difference(image, Image.new("RGB", image.size, MASK_COLOUR))))


def _plain(image: Image.Image, masked: Image.Image) -> Image.Image:
    """Where it shows nothing but a background or a mask."""
    contrast = ImageChops.subtract(
        _round_each(image, ImageChops.lighter), _round_each(image, ImageChops.darker), offset=-_PLAIN
    )
    return ImageChops.lighter(ImageOps.invert(_in_any_channel(contrast)), _round_each(masked, ImageChops.lighter))


def _beyond_anti_aliasing(one: Image.Image, other: Image.Image) -> Image.Image:
    (low, high), (other_low, other_high) = (
        (_round_each(image, ImageChops.darker), _round_each(image, ImageChops.lighter)) for image in (one, other)
    )
    contrast = ImageChops.lighter(ImageChops.subtract(high, low), ImageChops.subtract(other_high, other_low))

    def over(amount: Image.Image, share: float) -> Image.Image:
        return ImageChops.subtract(amount, contrast.point(lambda level: _NOISE + int(level * share)))

    lighter, darker = ImageChops.subtract(one, other), ImageChops.subtract(other, one)
    moved = over(ImageChops.lighter(lighter, darker), _MOVED_SHARE)
    # A thin line or a letter of another colour is all edge. It has a colour that no neighbour had.
    beyond = (ImageChops.subtract(*pair) for pair in ((one, other_high), (other_low, one), (other, high), (low, other)))
    new_colour = over(functools.reduce(ImageChops.lighter, beyond), _RECOLOURED_SHARE)
    # Scaled up, so that a faint line is not rounded away.
    sums = [_scaled(change, _RADIUS).filter(ImageFilter.BoxBlur(_RADIUS)) for change in (lighter, darker)]
    one_sided = ImageChops.subtract(ImageChops.lighter(*sums), _scaled(ImageChops.darker(*sums), _ONE_SIDED))
    recoloured = _in_any_channel(ImageChops.darker(new_colour, one_sided))
    is_not_alone = recoloured.filter(ImageFilter.BoxBlur(_RADIUS)).point(lambda level: 255 * (level > _TWO_PIXELS))
    return ImageChops.lighter(_in_any_channel(moved), ImageChops.darker(recoloured, is_not_alone))


def _scaled(image: Image.Image, factor: float) -> Image.Image:
    return image.point(lambda level: min(int(level * factor), 255))


def _round_each(image: Image.Image, pick: Callable[[Image.Image, Image.Image], Image.Image]) -> Image.Image:
    """Of each pixel and its eight neighbours. Pillow's rank filters take ten times as long."""
    for steps in (((1, 0), (-1, 0)), ((0, 1), (0, -1))):
        shifted = [image.copy(), image.copy()]
        for copy, step in zip(shifted, steps, strict=True):
            copy.paste(image, step)
        image = functools.reduce(pick, shifted, image)
    return image


def _in_any_channel(image: Image.Image) -> Image.Image:
    return functools.reduce(ImageChops.lighter, image.split()).point(lambda level: 255 * bool(level))
