"""Addresses, as scripts spell them and as they are sent."""

from __future__ import annotations

import re
from urllib.parse import SplitResult, quote, unquote

_URL_MARKS = "%/:=&?~+!$,;'@()*[]"
_CACHE_BUSTER = re.compile(r"(?<==)(\d{10,13}|0\.\d{6,})(?=&|$)")


def request_target(parts: SplitResult) -> str:
    """The path and the query, as they stand in a request's first line."""
    return quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), _URL_MARKS, errors="surrogateescape")


def url_holds(url: str, part: str) -> bool:
    """A script may spell an address as it is typed or as it is sent."""
    # A value's own & or = is encoded, and must not be taken for the query's.
    decode = _unquote_but_marks if re.search("%(26|3D|23)", part, re.IGNORECASE) else unquote
    return part in url or decode(part) in decode(url) or decode(part) in decode(url.replace("+", " "))


def without_cache_busters(url: str) -> str:
    return _CACHE_BUSTER.sub("", url)


def _unquote_but_marks(text: str) -> str:
    return unquote(re.sub("%(26|3D|23)", lambda mark: f"%25{mark[1].upper()}", text, flags=re.IGNORECASE))
