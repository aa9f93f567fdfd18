"""What a model's script must check, and where its expected texts must come from. Each function raises Breach."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from pytest_aite.authoring.candidates import Candidate
from pytest_aite.authoring.errors import Breach
from pytest_aite.authoring.journeys import Part, Quoted, has_number, plain, quotes_in, says
from pytest_aite.guard.meanings import UNKNOWN, Meaning
from pytest_aite.guard.outlines import Move, Outline, Role
from pytest_aite.guard.timing import is_of_absence
from pytest_aite.language.expectations import plain_parts
from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.language.sessions import SESSION_CHECK

_REGEX_KEYS = ("matches", "value-matches")
_EXPECTING = (
    *TEXT_KEYS,
    *_REGEX_KEYS,
    "value",
    "value~",
    "title",
    "title~",
    "texts",
    "equals",
    "contains",
    "name",
    "name~",
)
_WORDS = (*TEXT_KEYS, "name", "name~", "label", "label~", "placeholder", "placeholder~", "has")
_BY_TARGET_ALONE = ("shown", "visible", "gone", "count")
_NUMBERS = ("number", "number-change")
_ON_ANY_PAGE = re.compile(r"[\s/.>]*(\*|html|body|head|main|div|:root|document|generic)([\s/>]+(\*|body|div|main))*\s*")
_OF_THE_APP = "Is the journey right, or the app? If the app is, change the journey."


def judge_expectations(candidate: Candidate) -> None:
    for outline in candidate.outlines:
        if not any(_is_evidence(move, outline) for move in outline.moves()) and candidate.brief.known is None:
            raise Breach(
                f'the test "{outline.name}" checks nothing that the app shows', "What should a person see at the end?"
            )
    for move in candidate.new_moves():
        if move.quote.file == candidate.brief.file and move.keyword in ("verify", "verifyNot", "dialog"):
            _require_source(move, candidate.brief.stated)
    if candidate.brief.known is None:
        for quoted in quotes_in(candidate.brief.journey):
            _require_check(quoted, candidate)


def expected_by(meaning: Meaning) -> list[tuple[str, str]]:
    """Each text with its key. Where a check has no condition of its own, its target's words are what it expects."""
    if meaning.form in (*_NUMBERS, "url", "request"):
        return []
    own = [
        (key or "texts", text)
        for key, text in meaning.rest
        if key in _EXPECTING or (not key and meaning.form == "texts")
    ]
    if meaning.form in _BY_TARGET_ALONE:
        own += [(key, text) for key, text in meaning.targets[0][0] if key in _WORDS]
    return own


def is_on_any_page(meaning: Meaning) -> bool:
    selectors = [pair for target in meaning.targets for pair in target[0] if pair[0] != "index"]
    return meaning.form == "visible" and all(
        key in ("css", "xpath", "role") and _ON_ANY_PAGE.fullmatch(text) for key, text in selectors
    )


def _fixed_parts(key: str, text: str) -> list[str]:
    if key in _REGEX_KEYS:
        text = re.sub(r"\\([^\w])", lambda found: f"\0{found[1]}" if found[1] in ".^$*+?{}[]\\|()" else found[1], text)
    while (shorter := re.sub(rf"{UNKNOWN}[^{UNKNOWN}⟧]*⟧", "\1", text)) != text:
        text = shorter
    parts = text.split("\1")
    if key in _REGEX_KEYS:
        # An escaped sign is a plain one, and must not be taken for the regex's own.
        hidden = (re.sub("\0(.)", lambda found: chr(0xF0000 + ord(found[1])), part) for part in parts)
        pieces = (piece for part in hidden for piece in plain_parts(part))
        parts = [
            "".join(chr(ord(char) - 0xF0000) if ord(char) >= 0xF0000 else char for char in piece) for piece in pieces
        ]
    return [part for part in parts if re.search(r"[^\W_]", part)]


def _require_source(move: Move, stated: str) -> None:
    said = f"{move.quote.place}, {move.quote.text},"
    for key, text in expected_by(move.meaning):
        for part in _fixed_parts(key, text):
            if not _is_stated(part.strip() if part == text else part.strip(" .,:;!"), stated):
                raise Breach(
                    f'{said} expects "{part.strip()}", which is in neither the journey nor the requirements',
                    _OF_THE_APP,
                )
        if key in _REGEX_KEYS and _matches_anything(text):
            raise Breach(f"{said} has a pattern that other texts match as well", "What exactly should the app show?")
    number = dict(move.meaning.rest).get("equals", "") if move.meaning.form in _NUMBERS else ""
    if re.fullmatch(r"-?[\d.]+", number) and not has_number(stated, number):
        raise Breach(f"{said} expects {number}, which is in neither the journey nor the requirements", _OF_THE_APP)


def _is_stated(text: str, stated: str) -> bool:
    """Also "Hello, Mia" where "Hello, <name>" and Mia are."""
    fillings = (quoted.fillings_in(text) for quoted in quotes_in(stated))
    return says(stated, text) or any(all(says(stated, one) for one in filling) for filling in fillings if filling)


def _matches_anything(regex: str) -> bool:
    try:
        return any(re.search(regex, text) for text in ("", "\2", "qzx 7")) and not re.fullmatch(r"\^\s*\$", regex)
    except re.error:
        return False


def _is_evidence(move: Move, outline: Outline) -> bool:
    """Whether it could fail because of the app."""
    meaning = move.meaning
    if move.is_cleanup or move.keyword not in ("verify", "verifyNot", "call", "dialog") or is_on_any_page(meaning):
        return False
    if move.keyword in ("call", "dialog"):
        return meaning.rest[0][1] != SESSION_CHECK and (move.keyword == "call" or bool(expected_by(meaning)))
    if meaning.form == "variable":
        return bool(move.captured_after) and meaning.rest[0][1] != meaning.rest[1][1]
    at, stretch = next(
        (at, one) for at, one in enumerate(outline.stretches) if any(move is other for other in one.moves)
    )
    texts = [text for key, text in expected_by(meaning)]
    is_own_capture = move.captured_after == {at} and any(
        other.keyword == "capture" and other.meaning.targets == meaning.targets for other in stretch.moves
    )
    typed = stretch.action.meaning if stretch.action and stretch.action.keyword == "type" else None
    is_own_typing = typed is not None and meaning.form == "value" and texts == [typed.rest[0][1]]
    return not is_own_capture and not is_own_typing


def _require_check(quoted: Quoted, candidate: Candidate) -> None:
    if quoted.part is Part.INPUT:
        return
    checks = [move for outline in candidate.outlines for move in outline.moves() if _is_evidence(move, outline)]
    fitting = (move for move in checks if quoted.may_be_absent or not is_of_absence(move.meaning))
    if any(quoted.is_within(text) for move in fitting for text in _compared_by(move.meaning)):
        _refuse_planting(quoted, candidate)
        return
    used = (text for move in candidate.moves() for text in _named_by(move))
    if quoted.part is Part.OUTCOME or not any(map(quoted.is_within, used)):
        question = "If it is no outcome, take its quotes off in the journey. Is it one?"
        raise Breach(f'the journey quotes "{quoted.text}", and no verify checks that whole', question)


def _compared_by(meaning: Meaning) -> Iterator[str]:
    for key, text in expected_by(meaning):
        is_loose = key in _REGEX_KEYS and re.search(r"(?<!\\)(\||\)[?*{]|\(\?[!<])", text)
        yield from [] if is_loose else _fixed_parts(key, text) if key in _REGEX_KEYS else [text]
    if meaning.form in (*_NUMBERS, "url", "request", "call"):
        yield from (text for key, text in meaning.rest if key)
    # These name what must be there for the check to pass.
    if not is_of_absence(meaning):
        yield from (text for target in meaning.targets for level in target for key, text in level if key in _WORDS)


def _named_by(move: Move) -> Iterator[str]:
    """By an action, or by a target that says where to look."""
    if move.role is Role.ACTION:
        yield from (text for _, text in move.meaning.rest)
    if move.role is Role.ACTION or move.keyword == "capture":
        yield from (text for target in move.meaning.targets for level in target for _, text in level)


def _refuse_planting(quoted: Quoted, candidate: Candidate) -> None:
    """A page that echoes its address or its input would show any text."""
    is_input = (
        sum(
            plain(other.text) in plain(quoted.text) or plain(quoted.text) in plain(other.text)
            for other in quotes_in(candidate.brief.journey)
        )
        > 1
    )
    is_input |= plain(candidate.brief.journey).count(plain(quoted.text)) > 1
    for move in candidate.moves():
        texts = [unquote_plus(text) for key, text in move.meaning.rest if key in ("", "reply", "json")]
        texts = (
            [text.partition("?")[2] + text.partition("#")[2] for text in texts]
            if move.keyword in ("start", "goto")
            else texts
        )
        is_planted = move.keyword in ("type", "start", "goto", "request", "dialog") and any(
            says(text, quoted.text) for text in texts
        )
        if is_planted and quoted.part is Part.OUTCOME and not is_input:
            fact = f'{move.quote.place}, {move.quote.text}, itself supplies "{quoted.text}", which the app should show'
            raise Breach(fact, "Should a person enter that text? Then say so in the journey.")
