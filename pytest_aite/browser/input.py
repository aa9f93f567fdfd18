"""Trusted input, as a list of actions that a driver sends at once."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_aite.language.keys import CONTROL_OR_META
from pytest_aite.support.system.host import IS_MAC

Point = tuple[float, float]
Button = Literal["left", "right"]
SHORTCUT_MODIFIER = "Meta" if IS_MAC else "Control"


@dataclass(frozen=True)
class Stroke:
    """One key, pressed and released while others are held, or a text that is inserted whole."""

    key: str
    held: tuple[str, ...] = ()
    is_insertion: bool = False


@dataclass(frozen=True)
class HoldKeys:
    """These modifiers stay down for the mouse's actions, and those that were down go up."""

    keys: tuple[str, ...]


@dataclass(frozen=True)
class MouseMove:
    point: Point


@dataclass(frozen=True)
class MouseDown:
    button: Button = "left"
    count: int = 1


@dataclass(frozen=True)
class MouseUp:
    count: int = 1
    drops: bool = True
    """Otherwise a drag is cancelled."""


@dataclass(frozen=True)
class DragFiles:
    """Files from outside the browser begin to be dragged. They follow the mouse until it is released."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Tap:
    point: Point


@dataclass(frozen=True)
class PasteCommand:
    """The browser's own, with one key-down and no key-up."""


InputAction = Stroke | HoldKeys | MouseMove | MouseDown | MouseUp | DragFiles | Tap | PasteCommand


def on_this_system(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(SHORTCUT_MODIFIER if key == CONTROL_OR_META else key for key in keys))


def strokes_for(text: str) -> list[Stroke]:
    """No key makes a line break or a tab without also submitting, indenting or moving the focus."""
    if any(character < " " or character == "\x7f" for character in text):
        return [Stroke(text, is_insertion=True)]
    return [Stroke(character) for character in text]


class Mouse:
    """Each method sends at once, and its future is done when the page has handled it."""

    def __init__(self, send: Callable[[Sequence[InputAction]], asyncio.Future[None]]) -> None:
        self.position: Point | None = None
        self.is_dragging = False
        """An HTML5 drag is under way."""
        self.is_down = False
        self.screen_origin: Point = (0, 0)
        """Where the screen begins in the viewport. A phone shows only a part of a page that is too wide."""
        self._send = send

    def hold(self, keys: tuple[str, ...]) -> None:
        self._send([HoldKeys(keys)])

    def move(self, point: Point) -> asyncio.Future[None]:
        self.position = point
        return self._send([MouseMove(self._on_screen(point))])

    def tap(self, point: Point) -> asyncio.Future[None]:
        return self._send([Tap(self._on_screen(point))])

    def _on_screen(self, point: Point) -> Point:
        return point[0] - self.screen_origin[0], point[1] - self.screen_origin[1]

    def click(self, button: Button, count: int) -> asyncio.Future[None]:
        """`count` is 2 for the second click of a double click."""
        return self._send([MouseDown(button, count), MouseUp(count)])

    def down(self, button: Button = "left") -> asyncio.Future[None]:
        self.is_down = True
        return self._send([MouseDown(button)])

    def pick_up(self, paths: Sequence[str]) -> None:
        self.is_down = True
        self._send([DragFiles(tuple(paths))])

    def up(self, *, drops: bool = True) -> asyncio.Future[None]:
        self.is_dragging = self.is_down = False
        return self._send([MouseUp(drops=drops)])
