"""Writes a parameter's value in the `style` that its OpenAPI document gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from pytest_aite.support.schema.documents import Part

Encoder = Callable[[Any, str], str]
"""Takes a value, and the characters that need no percent-encoding."""
_STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": ("form", "spaceDelimited", "pipeDelimited", "deepObject"),
    "header": ("simple",),
    "cookie": ("form", "cookie"),
}
"""The first of each is the default."""
_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C"}
_PREFIXES = {"label": ".", "matrix": ";"}
# `allowReserved` leaves it to the sender to encode those that would end a value or change it: & = + # [ ]
_RESERVED = "@:/?!$'()*,;"


def styled(place: str, name: str, value: Any, rules: Part, encode: Encoder) -> str:
    """`rules` is a parameter, or the encoding of a form's field. Raises DocumentError."""
    style = rules["style"].value or _STYLES[place][0]
    if style not in _STYLES[place]:
        raise rules["style"].fault(f"in a {place} it must be {' or '.join(_STYLES[place])}")
    explodes = style in ("form", "cookie") if rules["explode"].value is None else rules["explode"].value
    safe = _RESERVED.replace("?", "?" * (place != "path")) if rules["allowReserved"].value else "@:"

    def text(one: Any) -> str:
        return encode(one, safe)

    def field(key: str, written: str) -> str:
        return text(key) if style == "matrix" and not written else f"{text(key)}={written}"

    if style == "deepObject":
        return "&".join(field(key, text(one)) for key, one in _nested(name, value))
    if isinstance(value, dict) and explodes:
        pieces = [field(key, text(one)) for key, one in value.items()]
    else:
        items = [one for pair in value.items() for one in pair] if isinstance(value, dict) else value
        pieces = list(map(text, items if isinstance(items, list) else [items]))
        pieces = pieces if explodes else [_DELIMITERS.get(style, ",").join(pieces)]
        pieces = pieces if style in ("simple", "label") else [field(name, one) for one in pieces]
    prefix = _PREFIXES.get(style, "")
    return prefix + (prefix or {"query": "&", "cookie": "; "}.get(place, ",")).join(pieces)


def _nested(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, one in value.items():
            yield from _nested(f"{name}[{key}]", one)
    else:
        yield from ((name, one) for one in (value if isinstance(value, list) else [value]))
