"""One page's mouse, touch screen and keyboard, as BiDi's actions."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
from collections.abc import Awaitable, Callable, Sequence

from pytest_aite.browser.errors import ProtocolError, Unsupported
from pytest_aite.browser.input import (
    DragFiles,
    HoldKeys,
    InputAction,
    MouseDown,
    MouseMove,
    MouseUp,
    PasteCommand,
    Point,
    Stroke,
    Tap,
)
from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.sandbox import plain, value_of

# WebDriver names the keys that type nothing by code points for private use.
_CODE_POINTS = {
    "Backspace": 0xE003,
    "Tab": 0xE004,
    "Enter": 0xE006,
    "Shift": 0xE008,
    "Control": 0xE009,
    "Alt": 0xE00A,
    "Pause": 0xE00B,
    "Escape": 0xE00C,
    "Space": 0x20,
    "PageUp": 0xE00E,
    "PageDown": 0xE00F,
    "End": 0xE010,
    "Home": 0xE011,
    "ArrowLeft": 0xE012,
    "ArrowUp": 0xE013,
    "ArrowRight": 0xE014,
    "ArrowDown": 0xE015,
    "Insert": 0xE016,
    "Delete": 0xE017,
    "Meta": 0xE03D,
    **{f"F{number}": 0xE030 + number for number in range(1, 13)},
}
_PRIVATE_USE = range(0xE000, 0xE05E)
_BUTTONS = {"left": 0, "right": 2}
_SOURCES: dict[str, Json] = {
    "key": {"type": "key"},
    "mouse": {"type": "pointer"},
    "touch": {"type": "pointer", "parameters": {"pointerType": "touch"}},
}
_SHIFT = 0.01


class BidiInput:
    def __init__(
        self, connection: BidiConnection, page: str, run: Callable[[str], Awaitable[Json]], *, has_touch: bool
    ) -> None:
        """`run` evaluates in the sandbox of the page's main frame."""
        self._connection, self._page, self._run = connection, page, run
        self.is_dragging, self._has_touch = False, has_touch
        self._turn = asyncio.Lock()
        self._position: Point = (0, 0)
        self._button: int | None = None
        self._held: tuple[str, ...] = ()
        self._shifts = itertools.cycle((0, _SHIFT))
        self._unsent: list[tuple[str, Json]] = []

    async def send(self, actions: Sequence[InputAction], ready: Awaitable[None]) -> None:
        """Calls take their turns in order, since a drag that one begins changes how the next is sent."""
        async with self._turn:
            await ready
            try:
                if text := "" if self._held else _text_of(actions):
                    await self._type(text)
                    return
                for action in actions:
                    await self._add(action)
                await self._flush()
            finally:
                self._unsent = []

    async def _type(self, text: str) -> None:
        result = await self._run(f"aiteFirefox.type({json.dumps(text)})")
        if result["type"] == "exception":
            raise ProtocolError(result["exceptionDetails"]["text"])

    async def _add(self, action: InputAction) -> None:
        match action:
            case Stroke() if action.is_insertion or (len(action.key) == 1 and ord(action.key) in _PRIVATE_USE):
                await self._call("command", "insertText", action.key)
            case Stroke():
                is_shortcut = len(action.key) == 1 and set(action.held) - {"Shift"}
                keys = (*action.held, action.key.lower() if is_shortcut else action.key)
                self._change_keys(keys, "keyDown")
                self._change_keys(keys[::-1], "keyUp")
            case HoldKeys():
                self._change_keys(self._held[::-1], "keyUp")
                self._change_keys(action.keys, "keyDown")
                self._held = action.keys
            case PasteCommand():
                await self._call("command", "paste", "")
            case MouseMove():
                await self._move(action.point)
            case MouseDown():
                self._button = _BUTTONS[action.button]
                self._unsent.append(("mouse", {"type": "pointerDown", "button": self._button}))
            case MouseUp():
                await self._release(drops=action.drops)
            case Tap():
                x, y = await self._in_layout(action.point)
                moved = {"type": "pointerMove", "x": x, "y": y}
                touch = [moved, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
                self._unsent += [("touch", one) for one in touch]
            case DragFiles():
                await self._call("dragFiles", action.paths)
                self.is_dragging = True

    def _change_keys(self, keys: Sequence[str], kind: str) -> None:
        for key in keys:
            if len(key) > 1 and key not in _CODE_POINTS:
                raise Unsupported(f"Firefox cannot be sent the key {key}")
            self._unsent.append(("key", {"type": kind, "value": chr(_CODE_POINTS[key]) if len(key) > 1 else key}))

    async def _in_layout(self, point: Point) -> Point:
        """A phone may show only a part of the viewport, and Firefox counts from the whole one's corner."""
        if not self._has_touch:
            return point
        left, top = plain(await value_of(self._run("[visualViewport.offsetLeft + 0, visualViewport.offsetTop + 0]")))
        return point[0] + left, point[1] + top

    async def _move(self, on_screen: Point) -> None:
        point = self._position = await self._in_layout(on_screen)
        if self.is_dragging:
            await self._call("dragTo", *point)
            return
        # Firefox drops a move to where the mouse is, and would then count the next click as a second one.
        self._unsent.append(("mouse", {"type": "pointerMove", "x": point[0] + next(self._shifts), "y": point[1]}))
        try:
            await self._flush()
        except ProtocolError as error:
            if "move target out of bounds" not in str(error):
                raise
            buttons = json.dumps({"buttons": int(self._button is not None)})
            await self._call("mouse", "mouseout" if self._button is None else "mousemove", *point, buttons)

    async def _release(self, *, drops: bool) -> None:
        button, self._button, was_dragging, self.is_dragging = self._button, None, self.is_dragging, False
        if was_dragging:
            with contextlib.suppress(ProtocolError):
                await self._call("endDrag", *self._position, drops)
        if button is not None:
            self._unsent.append(("mouse", {"type": "pointerUp", "button": button}))

    async def _call(self, name: str, *values: object) -> None:
        await self._flush()
        await self._run(f"aiteFirefox.{name}(...{json.dumps(values)})")

    async def _flush(self) -> None:
        unsent, self._unsent = self._unsent, []
        for source, group in itertools.groupby(unsent, lambda pair: pair[0]):
            actions = [{**_SOURCES[source], "id": source, "actions": [action for _, action in group]}]
            await self._connection.send("input.performActions", context=self._page, actions=actions)


def _text_of(actions: Sequence[InputAction]) -> str:
    """Empty unless each is the plain key of a printable character."""
    keys = [one.key for one in actions if isinstance(one, Stroke) and not one.held and not one.is_insertion]
    return (
        "".join(keys) if len(keys) == len(actions) and all(len(key) == 1 and key.isprintable() for key in keys) else ""
    )
