"""Key names as `press` and `with:` spell them."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_aite.support.text import did_you_mean, quote

CONTROL_OR_META = "ControlOrMeta"
"""Meta on macOS, and Control elsewhere."""
MODIFIERS = ("Alt", "Control", CONTROL_OR_META, "Meta", "Shift")
NAMED_KEYS = (
    *MODIFIERS,
    *("Enter", "Tab", "Space", "Backspace", "Delete", "Escape", "Insert", "Home", "End", "PageUp", "PageDown"),
    *("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"),
    *("CapsLock", "NumLock", "ScrollLock", "Pause", "PrintScreen", "ContextMenu"),
    *(f"F{number}" for number in range(1, 25)),
)
_BY_LOWER = {name.lower(): name for name in NAMED_KEYS} | {"ctrl": "Control", "cmd": "Meta", "esc": "Escape"}


@dataclass(frozen=True, slots=True)
class Chord:
    held: tuple[str, ...]
    key: str


def parse_modifiers(text: str) -> tuple[str, ...]:
    names = tuple(_BY_LOWER.get(part.lower(), part) for part in text.split("+"))
    for name in names:
        if name not in MODIFIERS:
            raise ValueError(f"{quote(name)} cannot be held: use {', '.join(MODIFIERS)}")
    return tuple(dict.fromkeys(names))


def parse_chord(text: str) -> Chord:
    # The last character always belongs to the key, so that "Control++" holds Control and presses "+".
    held, plus, rest = text[:-1].rpartition("+")
    key = rest + text[-1:]
    if len(key) != 1:
        if key.lower() not in _BY_LOWER:
            hint = did_you_mean(key, NAMED_KEYS) or "use one character or a name such as Enter"
            raise ValueError(f"{quote(key)} is no key: {hint}")
        key = _BY_LOWER[key.lower()]
    return Chord(parse_modifiers(held) if plus else (), key)
