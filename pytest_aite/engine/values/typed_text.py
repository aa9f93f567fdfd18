"""Whether a field holds what was typed. It may reformat a text, but not lose or reorder any of it, or keep the old."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

from pytest_aite.engine.values.texts import tidy

_SEPARATORS = " -‐‑–−.,/()_:'’+%|·$"
_ANY_SEPARATORS = f"[{re.escape(_SEPARATORS)}]*+"
_MAX_REFORMATTED = 200
"""A longer text is no number or code, and its pattern would take long to match."""
_MASKED = "•●*"
_NUMBER = re.compile(r"(?P<minus>[-−]?)\$?(?P<whole>\d[\d ,.'’]*?|)(?:(?P<mark>[.,])(?P<decimals>\d+))?[ %$]*")
_OWN_PREFIX = re.compile(
    r"[\W_0]*(\+\d{1,4}[\W_]|\d{1,3} ?\(|[a-zA-Z]+://(www\.)?|[A-Z]{1,8}[-/:#_]|[A-Z]{0,2}\$)?[\W_]*"
)
_CURRENCY_CODE = re.compile(r"[A-Z]{3} ?")
_OWN_SUFFIX = re.compile(r"([\W_]|\b(?i:[dmyhtj]{1,4})\b)*|@[\w.-]+")
_UNIT = re.compile(r"[^\W\d_]{1,10}[.²³]?\W*")
_TYPOGRAPHY = str.maketrans({**dict.fromkeys("‘’", "'"), **dict.fromkeys("“”„", '"'), "–": "-", "—": "-", "…": "..."})


def field_holds(text: str, value: str, before: str = "", decimal: str = ".") -> bool:
    """`before` is what it held earlier, and `decimal` the page's decimal sign."""
    if value == text:
        return True
    if "\n" in text.strip() and len(text.split()) != len(value.split()):
        return False
    text, value, before = map(_plain, (text, value, before))
    if not text:
        is_template = _OWN_SUFFIX.fullmatch(value) and not value.isalpha() and "@" not in value
        return bool(is_template or _OWN_PREFIX.fullmatch(f"{value} ") or re.fullmatch(r"[A-Z]{3} ?[0.,]+", value))
    if len(text) > _MAX_REFORMATTED:
        return text.casefold() == value.casefold()
    if not _letters(text):
        return text in value
    for found in _matches(text, value, decimal):
        prefix, suffix = value[: found.start()], value[found.end() :]
        joins = _is_joined(prefix.rstrip("0")[-1:], found[0][:1]) or _is_joined(found[0][-1:], suffix[:1])
        is_unit = found[0][-1:].isdigit() and _UNIT.fullmatch(suffix.strip()) and _letters(suffix) != _letters(before)
        is_suffix_own = _OWN_SUFFIX.fullmatch(suffix) or is_unit
        if not joins and _is_own_prefix(prefix, before, found[0]) and is_suffix_own:
            return True
    return False


def field_contains(text: str, value: str, before: str, decimal: str = ".") -> bool:
    """For typing at the focus, which adds to what is there."""
    if value == before:
        return field_holds(text, value, decimal=decimal)
    text, value = _plain(text), _plain(value)
    return text in value or (
        0 < len(_letters(text)) <= _MAX_REFORMATTED
        and re.search(_pattern(text, decimal), value, re.IGNORECASE) is not None
    )


def editor_holds(text: str, value: str, *, may_hold_more: bool = False) -> bool:
    """It may curl quotes, add blank lines and turn Markdown into styles. It may not indent."""
    if "\n" in text and not may_hold_more and _indents(text) != _indents(value):
        return False
    # A list's numbers are drawn, and are no part of its text.
    unnumbered = re.sub(r"(?m)^\s*\d+[.)] ", "", text)
    typed, bare, held = (re.sub("-{2,}", "-", tidy(one).translate(_TYPOGRAPHY)) for one in (text, unnumbered, value))
    if typed == held or (may_hold_more and typed in held):
        return True
    return (
        bool(held)
        and _without_markdown(held) in (_without_markdown(typed), _without_markdown(bare))
        and not (Counter(held) - Counter(typed))
    )


def _indents(text: str) -> list[int]:
    lines = text.expandtabs(4).splitlines()
    return [len(line) - len(line.lstrip()) for line in lines if tidy(line)]


def _without_markdown(text: str) -> str:
    return " ".join(re.sub(r"[*_`~]|(?<!\S)(#+|[>-])(?= )", "", text).split())


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", tidy(text)).replace("ß", "ss").replace("İ", "I")
    return "".join("$" if unicodedata.category(char) == "Sc" else char for char in text)


def _letters(text: str) -> str:
    return "".join(char for char in text.casefold() if char not in _SEPARATORS)


def _pattern(text: str, decimal: str = ".") -> str:
    """A field may put separators anywhere, zeros before a number, and a dot in the place of a character."""
    pattern, end = "", 0
    for found in re.finditer(f"[^{re.escape(_SEPARATORS)}]", text):
        char, lead, gap = found[0], text[:end], text[end : found.start()]
        if re.search(r"(^| )[-−]$", text[: found.start()]) and char.isdigit():
            pattern += _ANY_SEPARATORS.removesuffix("+") * bool(end) + r"[-−]\$?"
        elif gap in (".", ",") and _is_decimal_sign(lead, gap, text[found.start() :], decimal):
            pattern += "[.,]"
        elif gap and end and text[end - 1].islower() and char.isalpha():
            # Words may be parted in another way, but not run together.
            pattern += _ANY_SEPARATORS.replace("*+", "++")
        elif end:
            pattern += _ANY_SEPARATORS + "0*" * (bool(gap) and char in "123456789")
        pattern, end = pattern + f"[{re.escape(char)}{_MASKED}]", found.end()
    return pattern


def _is_decimal_sign(before: str, mark: str, after: str, decimal: str) -> bool:
    """It is the only such mark in its number, unlike those of a date or a version."""
    whole, decimals = re.search(r"[\d.,]*$", before), re.match(r"\d+(?![\d.,]*\d)", after)
    is_alone = whole and whole[0][-1:].isdigit() and mark not in whole[0] and decimals
    return bool(is_alone and decimals and (mark == decimal or len(decimals[0]) != 3))


def _matches(text: str, value: str, decimal: str) -> list[re.Match[str]]:
    """Each place in the value at which the text stands."""
    number = _NUMBER.fullmatch(text)
    if not number or re.search(rf"[{re.escape(number['mark'] or '.')}]", number["whole"]):
        return list(re.finditer(_pattern(text, decimal), value, re.IGNORECASE))
    is_grouped = number["mark"] not in (None, decimal) and len(number["decimals"]) == 3
    whole = _pattern(re.sub(r"\D", "", number["whole"]) + (number["decimals"] if is_grouped else ""))
    if is_grouped or not number["mark"]:
        decimals = r"(?:[.,]0++(?!\d))?"
    else:
        kept = number["decimals"].rstrip("0")
        decimals = rf"[.,]{kept}0*+" if kept else r"(?:[.,]0++)?"
    found = re.finditer(f"{whole or '0?'}{decimals}", value)
    is_signed = re.compile(r"(?<!\w)[-−] ?\$? ?$|^\$? ?\($")
    return [
        one
        for one in found
        if one[0] and (not number["minus"] or is_signed.search(value[: one.start()]))
        if number["minus"] or not re.fullmatch(r"\$? ?[-−] ?\$? ?", value[: one.start()])
    ]


def _is_joined(left: str, right: str) -> bool:
    return (left.isdigit() and right.isdigit()) or (left.isalpha() and right.isalpha())


def _is_own_prefix(prefix: str, before: str, typed: str) -> bool:
    """Such as a currency or a country code, and no remainder of the old content."""
    is_currency = typed[:1].isdigit() and _CURRENCY_CODE.fullmatch(prefix) and prefix.strip() != before
    is_caption = typed[:1].isdigit() or re.search(r"[^\w\s] ?$", prefix)
    return bool(is_currency or _OWN_PREFIX.fullmatch(prefix) or (is_caption and _is_new(prefix, before)))


def _is_new(extra: str, before: str) -> bool:
    """Words that the field has added. Digits would make another number of what was typed."""
    words = set(re.findall(r"[^\W_]+", extra.casefold()))
    return not any(map(str.isdigit, extra)) and not any(word in before.casefold() for word in words)
