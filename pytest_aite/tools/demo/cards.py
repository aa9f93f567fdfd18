"""Labels, cards and neutral tiles. Chrome draws them, since it has a font for each script and can wrap any text."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from PIL import Image, ImageOps

from pytest_aite.browser.browser import Browser
from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.scope import TestScope
from pytest_aite.engine.locators.capture import take_screenshot
from pytest_aite.support.secrets import Secrets
from pytest_aite.tools.demo.manifest import TILE

NEUTRAL = "#20242d"
_QUALITY = 95
_STYLE = Markup(
    """<!doctype html><style>html, body { height: 100%; margin: 0; overflow: hidden }
    body { font: 600 22px/1.3 system-ui, "Liberation Sans", sans-serif; overflow-wrap: anywhere; text-align: center }
    </style>"""
)
_LABEL = Markup(
    """<body style="box-sizing: border-box; border: 4px solid {colour}"><span dir="auto" style="display: inline-block;
    padding: 2px 20px 6px; border-radius: 0 0 12px 12px; color: {ink}; background: {colour}">{text}</span>"""
)
_CARD = Markup(
    """<body style="display: grid; place-items: center; color: #fff; background: {colour}"><p dir="auto"
    style="margin: 0 8vw; font-size: {size}vh; white-space: pre-line">{text}</p>"""
)


@dataclass(frozen=True)
class Card:
    markup: str
    size: tuple[int, int] = TILE

    @classmethod
    def label(cls, text: str, colour: str) -> Card:
        red, green, blue = bytes.fromhex(colour[1:])
        ink = "#000" if 0.3 * red + 0.59 * green + 0.11 * blue > 150 else "#fff"
        return cls(_STYLE + _LABEL.format(text=text, colour=colour, ink=ink))

    @classmethod
    def card(cls, text: str, size: tuple[int, int]) -> Card:
        return cls(_STYLE + _CARD.format(text=text, colour=NEUTRAL, size=8 if len(text) < 80 else 5), size)


async def draw(chrome: Browser, signs: dict[Path, Card]) -> None:
    """Raises BrowserError or OSError."""
    context = await chrome.new_context(TILE, TestScope(Downloads(next(iter(signs)).parent)))
    try:
        for path, sign in signs.items():
            await context.resize(sign.size)
            await context.page.driver.set_content(sign.markup)
            picture = Image.open(io.BytesIO(await take_screenshot(context, Secrets())))
            (picture if path.suffix == ".png" else picture.convert("RGB")).save(path, quality=_QUALITY)
    finally:
        await chrome.close_context(context)


def draw_neutral(path: Path) -> None:
    Image.new("RGB", TILE, NEUTRAL).save(path, quality=_QUALITY)


def fit_to_tile(path: Path) -> None:
    """A frame of another size is scaled and padded, and never cropped. Raises OSError."""
    with Image.open(path) as frame:
        if frame.size == TILE:
            return
        fitted = ImageOps.pad(frame.convert("RGB"), TILE, Image.Resampling.LANCZOS, NEUTRAL)
    fitted.save(path, quality=_QUALITY)
