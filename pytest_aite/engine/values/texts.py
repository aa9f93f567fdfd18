"""Compares texts as the page agent does."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

_UNSEEN = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f"
    "\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
"""Unicode's default-ignorable characters."""


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_UNSEEN.sub("", text).split()))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("İ", "i").upper().casefold())


def fits(key: str, wanted: Any, found: str, *, is_tidied: bool = True) -> bool:
    """`key` is a condition's, such as `text~i`, `contains` or `value-matches`."""
    if isinstance(wanted, re.Pattern):
        return wanted.search(found) is not None
    if is_tidied:
        wanted, found = tidy(wanted), tidy(found)
    if key.endswith(("-i", "~i")):
        wanted, found = _fold(wanted), _fold(found)
    return bool(wanted in found if "~" in key or key == "contains" else wanted == found)


def relation(key: str) -> str:
    """Completes "the text does not …"."""
    verb = "match" if key.endswith("matches") else "contain" if "~" in key or key == "contains" else "equal"
    return f"{verb} what is wanted"


def shown(wanted: Any) -> str:
    return str(wanted.pattern if isinstance(wanted, re.Pattern) else wanted)
