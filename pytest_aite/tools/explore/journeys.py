"""The check with which a journey ends."""

from __future__ import annotations

import re

from pytest_aite.audit.facts import PageSnapshot
from pytest_aite.audit.purposes import cart_of
from pytest_aite.language.printer import string_literal

_MAX_WORDS = 100


def check_of(before: PageSnapshot, after: PageSnapshot) -> str | None:
    """Something that holds after the move, and did not before it. A number may be another the next time."""
    has_left = before.document != after.document
    known = {line.text for line in before.lines}
    said = [one.text for one in after.messages if any(line.text == one.text for line in after.lines)]
    fresh = [*said, after.heading, *(one.text for one in after.lines if not one.is_in_chrome or not has_left)]
    shown = {line.text for line in after.lines}
    if text := next((text for text in fresh if text in shown - known and _is_steady(text)), None):
        return f"verify text:{string_literal(text)}"
    carts = cart_of(before), cart_of(after)
    if carts[0] and carts[1] and carts[0].name != carts[1].name and carts[1].role and not has_left:
        return f"verify role:{carts[1].role} name:{string_literal(carts[1].name)}"
    gone = (one.text for one in before.lines if one.text not in after.text and _is_steady(one.text))
    text = next(gone, None)
    return f"verify text:{string_literal(text)} gone" if text else None


def _is_steady(text: str) -> bool:
    return 1 < len(text) <= _MAX_WORDS and text.isprintable() and not re.search(r"\d", text) and not text.endswith("…")
