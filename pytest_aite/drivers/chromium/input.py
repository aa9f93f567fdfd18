"""One page's mouse and keyboard, as Chrome's input commands."""

from __future__ import annotations

from mycdp import input_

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
from pytest_aite.drivers.chromium import keyboard
from pytest_aite.drivers.chromium.connection import CdpCommand, Json

_COPY_LINK_OR_MOVE = 1 | 2 | 16
_BUTTON_BITS = {"none": 0, "left": 1, "right": 2}


class InputDevices:
    def __init__(self) -> None:
        self.dragged: Json | None = None
        """The data of an HTML5 drag, which Chrome hands to us in place of the system."""
        self._position: Point = (0, 0)
        self._button = "none"
        self._held: tuple[str, ...] = ()
        self._has_entered = False

    def commands_for(self, action: InputAction) -> list[CdpCommand]:
        match action:
            case Stroke():
                return keyboard.key_events(action)
            case HoldKeys():
                held, self._held = self._held, action.keys
                return [*keyboard.release(held), *keyboard.hold(action.keys)]
            case MouseMove():
                self._position = action.point
                return self._drag_on() if self.dragged is not None else [self._mouse("mouseMoved", self._button, 0)]
            case MouseDown():
                self._button = action.button
                return [self._mouse("mousePressed", action.button, action.count)]
            case Tap():
                finger, bits = input_.TouchPoint(*action.point), keyboard.modifier_bits(self._held)
                return [
                    input_.dispatch_touch_event("touchStart", [finger], bits),
                    input_.dispatch_touch_event("touchEnd", [], bits),
                ]
            case PasteCommand():
                return [input_.dispatch_key_event("rawKeyDown", commands=["paste"])]
            case DragFiles():
                self.dragged = {"items": [], "files": list(action.paths), "dragOperationsMask": _COPY_LINK_OR_MOVE}
                return []
            case MouseUp():
                button, self._button = self._button, "none"
                if self.dragged is None:
                    return [self._mouse("mouseReleased", button, action.count)]
                ending = self._drag("drop" if action.drops else "dragCancel")
                self.dragged, self._has_entered = None, False
                return [ending]

    def _drag_on(self) -> list[CdpCommand]:
        kinds, self._has_entered = ["dragOver"] if self._has_entered else ["dragEnter", "dragOver"], True
        return list(map(self._drag, kinds))

    def _mouse(self, kind: str, button: str, count: int) -> CdpCommand:
        return input_.dispatch_mouse_event(
            kind,
            *self._position,
            modifiers=keyboard.modifier_bits(self._held),
            button=input_.MouseButton(button),
            buttons=_BUTTON_BITS[self._button],
            click_count=count,
            force=0.5 if self._button != "none" else 0,
        )

    def _drag(self, kind: str) -> CdpCommand:
        return input_.dispatch_drag_event(kind, *self._position, input_.DragData.from_json(self.dragged or {}))
