"""The fixed texts that a check expects, and a near miss for each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.language.errors import LineError
from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Statement, Value

_WORD_KEYS = (*TEXT_KEYS, "name", "name~", "label", "label~", "placeholder", "placeholder~", "has")
_EXPECTING_KEYS = (*_WORD_KEYS, "value", "value~", "title", "title~", "texts", "equals", "contains")
_REGEX_KEYS = ("matches", "value-matches")
_NOT_ABOUT_TEXT = ("gone", "number", "number-change", "request", "url")
_REGEX_SYNTAX = r"\\.|\[[^\]]*\]|\(\?[^)]*\)|.[?*]|\{[^}]*\}|[\^$.|+()]"
_MIN_LENGTH = 2
_MAX_SPELLINGS = 2


def expected_texts(source: str) -> Iterator[tuple[str, ...]]:
    """Each with the spellings to look for in turn, since a page may join a text from a template and a number."""
    try:
        statement = parse_statement(source, 1)
    except LineError:
        return
    is_check = isinstance(statement, Statement) and statement.keyword in ("verify", "dialog")
    if not is_check or not isinstance(statement, Statement) or statement.form in _NOT_ABOUT_TEXT:
        return
    if ((count := statement.option("count")) and count.raw == "0") or statement.option("count-max"):
        return
    expecting = [(pair.key, pair.value) for pair in statement.pairs if pair.key in (*_EXPECTING_KEYS, *_REGEX_KEYS)]
    expecting += [("texts", value) for value in statement.values] if statement.form == "texts" else []
    naming = [
        (pair.key, pair.value) for target in statement.targets for pair in target.levels[0] if pair.key in _WORD_KEYS
    ]
    for key, value in expecting or naming:
        if spellings := _spellings(value, is_regex=key in _REGEX_KEYS):
            yield spellings


def plain_parts(regex: str) -> list[str]:
    return re.split(_REGEX_SYNTAX, regex)


def _spellings(value: Value, *, is_regex: bool) -> tuple[str, ...]:
    fixed = [part for part in value.parts() if isinstance(part, str)]
    fixed = [piece for part in fixed for piece in plain_parts(part)] if is_regex else fixed
    whole = max((part.strip() for part in fixed), key=len, default="")
    wordy = max((part.strip(" ,.:") for part in re.split(r"\S*[\d@]\S*", whole)), key=len)
    usable = (text for text in (whole, wordy) if len(text) >= _MIN_LENGTH and re.search(r"[^\W_]", text))
    return tuple(dict.fromkeys(usable))[:_MAX_SPELLINGS]


def altered(text: str) -> str:
    """One letter or digit differs, so that it neither holds the text nor breaks the code round it."""
    word = max(re.finditer(r"[^\W\d_]+", text), key=lambda found: len(found[0]), default=None) or re.search(r"\d", text)
    assert word
    at = (word.start() + word.end() - 1) // 2
    options = "78" if text[at].isdigit() else "XZ" if text[at].isupper() else "xz"
    return text[:at] + options[text[at] == options[0]] + text[at + 1 :]
