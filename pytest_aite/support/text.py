"""Text as files and pages hold it, and as a terminal may be given it."""

from __future__ import annotations

import codecs
import difflib
import json
import re
from collections.abc import Iterable


def encoding_of(data: bytes) -> str:
    """The codec for a text file, as its byte order mark says."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def refuse_half_characters(content: object) -> None:
    """JSON can spell half of a surrogate pair, which cannot be printed or written. Raises ValueError."""
    if half := re.search("[\ud800-\udfff]", json.dumps(content, ensure_ascii=False)):
        raise ValueError(f"it has \\u{ord(half[0]):x}, which is half of a character")


def printable(text: str) -> str:
    """Replace control characters one for one, so that text cannot steer a terminal and carets stay aligned."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


def quote(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    by_lower = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(word[:60].lower(), by_lower, n=1, cutoff=0.65)
    return f'did you mean "{by_lower[close[0]]}"?' if close else None
