"""Key events, as a US keyboard makes them."""

from __future__ import annotations

import string

from mycdp import input_

from pytest_aite.browser.input import Stroke
from pytest_aite.drivers.chromium.connection import CdpCommand
from pytest_aite.drivers.chromium.mac_editing import editing_command
from pytest_aite.support.system.host import IS_MAC

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_NAMED_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Shift": 16,
    "Control": 17,
    "Alt": 18,
    "Pause": 19,
    "CapsLock": 20,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "PrintScreen": 44,
    "Insert": 45,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Delete": 46,
    "Meta": 91,
    "ContextMenu": 93,
    "NumLock": 144,
    "ScrollLock": 145,
    **{f"F{number}": 111 + number for number in range(1, 25)},
}
# Each key's two characters, its `code` and its `keyCode`.
_CHARACTER_KEYS = [
    *((letter + letter.upper(), f"Key{letter.upper()}", ord(letter.upper())) for letter in string.ascii_lowercase),
    *((digit + mark, f"Digit{digit}", ord(digit)) for digit, mark in zip(string.digits, ")!@#$%^&*(", strict=True)),
    *(("  ", "Space", 32), (";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188)),
    *(("-_", "Minus", 189), (".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192)),
    *(("[{", "BracketLeft", 219), ("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222)),
]
_BY_CHARACTER = {character: key for key in _CHARACTER_KEYS for character in key[0]}


def modifier_bits(held: tuple[str, ...]) -> int:
    return sum(_MODIFIER_BITS[name] for name in set(held))


def key_events(stroke: Stroke) -> list[CdpCommand]:
    key, held = " " if stroke.key == "Space" else stroke.key, stroke.held
    if stroke.is_insertion:
        return [input_.insert_text(stroke.key)]
    if key in _MODIFIER_BITS:
        return [*hold((*held, key)), *release((*held, key))]
    return [*hold(held), _event("keyDown", key, held), _event("keyUp", key, held), *release(held)]


def hold(held: tuple[str, ...]) -> list[CdpCommand]:
    return [_event("keyDown", name, held[: at + 1]) for at, name in enumerate(held)]


def release(held: tuple[str, ...]) -> list[CdpCommand]:
    return [_event("keyUp", held[at], held[:at]) for at in reversed(range(len(held)))]


def _event(kind: str, key: str, held: tuple[str, ...]) -> CdpCommand:
    is_shortcut = bool(set(held) - {"Shift"})
    if key in _NAMED_CODES:
        code, number, text = key + "Left" * (key in _MODIFIER_BITS), _NAMED_CODES[key], "\r" * (key == "Enter")
    else:
        pair, code, number = _BY_CHARACTER.get(key, (key * 2, "", 0))
        if "Shift" in held:
            key = pair[1]
        elif is_shortcut and key.isalpha():
            key = pair[0]
        elif key != pair[0]:
            held = (*held, "Shift")
        text = key
    text = text if kind == "keyDown" and not is_shortcut else ""
    edit = editing_command(key, held) if IS_MAC and kind == "keyDown" else None
    return input_.dispatch_key_event(
        "rawKeyDown" if kind == "keyDown" and not text else kind,
        modifiers=modifier_bits(held),
        text=text,
        unmodified_text=text,
        code=code,
        key=key,
        windows_virtual_key_code=number,
        location=1 if key in _MODIFIER_BITS else 0,
        commands=[edit] if edit else None,
    )
