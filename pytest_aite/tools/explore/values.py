"""What is typed into fields. It is the same in each run, but for the token that makes a name unique."""

from __future__ import annotations

import re

from pytest_aite.audit.facts import Control
from pytest_aite.engine.standalone import UNIQUE
from pytest_aite.language.printer import string_literal

NONSENSE = "zqxjv"
OWN_DATA = re.compile(r"\baite(\b|\d|[a-z]\d)", re.IGNORECASE)
"""It matches each name that is typed."""
_TOKEN_LENGTH = 8
_PICKED = {
    "date": "2031-04-09",
    "time": "14:30",
    "datetime-local": "2031-04-09T14:30",
    "month": "2031-04",
    "week": "2031-W15",
}
_BY_WORDS = (
    (r"e ?mail", f"aite{UNIQUE}@example.test", "not-an-address"),
    (r"url|website", "https://example.test/", "not an address"),
    (r"tel|phone|mobile", "2025550123", "12"),
    (r"password", "Aite-explores-12", "1"),
    (r"zip|post ?code|postal", "12345", "1"),
    (r"date|birthday", "2031-04-09", "99-99-9"),
    (r"time", "14:30", "99:99"),
    (r"numeric|decimal|quantity|qty|amount|age|price", "2", "-1"),
    (r"user ?name|slug|handle", f"aite{UNIQUE}", None),
)


def _by_words(field: Control) -> tuple[str, str | None]:
    hints = [
        field.type,
        field.name,
        field.limits.get("autocomplete", ""),
        field.limits.get("inputmode", ""),
        field.hints,
    ]
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(hints))).lower()
    return next(
        ((good, bad) for pattern, good, bad in _BY_WORDS if re.search(rf"\b({pattern})\b", words)),
        (f"Aite {UNIQUE}", None),
    )


def _limit(field: Control, name: str) -> int | None:
    given = field.limits.get(name, "")
    return int(given) if re.fullmatch(r"-?\d{1,9}", given) else None


def valid_value(field: Control) -> str | None:
    if field.kind == "picked":
        return (
            (field.limits.get("min") or field.limits.get("max") or _PICKED[field.type])
            if field.type in _PICKED
            else None
        )
    if field.type == "number":
        least, most = _limit(field, "min"), _limit(field, "max")
        return str(least if least is not None and least > 0 else min(2, 2 if most is None else most))
    value = _by_words(field)[0]
    # A page's own pattern is never run here, since it may take for ever.
    if digits := re.fullmatch(r"\^?(?:\\d|\[0-9\])(?:\{(\d{1,2})(?:,\d*)?\}|[+*])\$?", field.limits.get("pattern", "")):
        value = "1234567890"[: int(digits[1] or 2)].ljust(int(digits[1] or 2), "0")
    length = len(value.replace(UNIQUE, "x" * _TOKEN_LENGTH))
    if UNIQUE in value and (_limit(field, "minlength") or 0) <= length <= (_limit(field, "maxlength") or length):
        return value
    return value.replace(UNIQUE, "12").ljust(min(_limit(field, "minlength") or 0, 200), "x")[
        : _limit(field, "maxlength")
    ]


def invalid_value(field: Control) -> str | None:
    """None if any text would do."""
    if field.kind != "text":
        return None
    if field.type == "number":
        least, most = _limit(field, "min"), _limit(field, "max")
        return str(most + 1) if most is not None else str(least - 1) if least is not None else None
    return _by_words(field)[1] or ("!" if "pattern" in field.limits or (_limit(field, "minlength") or 0) > 1 else None)


def literal_of(value: str) -> str:
    return string_literal(value).replace(f"\\{UNIQUE}", UNIQUE)
