"""Where the texts that a model's script expects must come from, and what counts as a check."""

from __future__ import annotations

import re
from decimal import Decimal

from pytest_aite.language.expectations import plain_parts
from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.errors import PolicyViolation
from pytest_aite.tools.author.rules.journeys import quotes_in
from pytest_aite.tools.author.wording import numbers_in, says
from pytest_aite.tools.guard.meanings import UNKNOWN, Meaning
from pytest_aite.tools.guard.outlines import Outline, OutlineLine

REGEX_KEYS = ("matches", "value-matches")
WORD_KEYS = (*TEXT_KEYS, "name", "name~", "label", "label~", "placeholder", "placeholder~", "has")
NUMBER_FORMS = ("number", "number-change")
_EXPECTING = (*TEXT_KEYS, *REGEX_KEYS, *"value value~ title title~ texts equals contains name name~".split())
_BY_TARGET_ALONE = ("shown", "visible", "gone", "count")
_ON_ANY_PAGE = re.compile(r"[\s/.>]*(\*|html|body|head|main|div|:root|document|generic)([\s/>]+(\*|body|div|main))*\s*")
_PRIVATE_USE = 0xF0000
_OF_THE_APP = "Is the journey right, or the app? If the app is, change the journey."


def judge_sources(candidate: CandidateScript) -> None:
    """Raises PolicyViolation."""
    brief = candidate.brief
    for outline in candidate.outlines if brief.known is None else ():
        checks = (move for move in outline.moves() if is_evidence(move, outline))
        # What was never there is always gone.
        if not any(move.meaning.form != "gone" or _unstated_in(move, brief.stated) is None for move in checks):
            fact = f'the test "{outline.name}" checks nothing that the app shows'
            raise PolicyViolation(fact, "What should a person see at the end?")
    judge_expectations(candidate)


def judge_expectations(candidate: CandidateScript) -> None:
    """These hold for a script that is not finished, too. Raises PolicyViolation."""
    brief = candidate.brief
    typed = (move.meaning.rest[0][1] for move in candidate.moves() if move.keyword in ("type", "paste"))
    stated = "\n".join([brief.stated, *typed])
    for move in candidate.new_moves():
        if move.quote.file != brief.file or move.keyword not in ("verify", "verifyNot", "dialog"):
            continue
        said = f"{move.quote.place}, {move.quote.text},"
        if move.meaning.form != "gone" and (text := _unstated_in(move, stated)):
            raise PolicyViolation(
                f'{said} expects "{text}", which is in neither the journey nor the requirements', _OF_THE_APP
            )
        if any(key in REGEX_KEYS and _matches_anything(text) for key, text in expected_by(move.meaning)):
            raise PolicyViolation(
                f"{said} has a pattern that other texts match as well", "What exactly should the app show?"
            )


def expected_by(meaning: Meaning) -> list[tuple[str, str]]:
    """Each text with its key. Where a check has no condition of its own, its target's words are what it expects."""
    if meaning.form in (*NUMBER_FORMS, "url", "request"):
        return []
    is_list = meaning.form == "texts"
    own = [(key or "texts", text) for key, text in meaning.rest if key in _EXPECTING or (is_list and not key)]
    if meaning.form in _BY_TARGET_ALONE:
        own += [(key, text) for key, text in meaning.targets[0][0] if key in WORD_KEYS]
    return own


def number_of(meaning: Meaning) -> Decimal | None:
    number = dict(meaning.rest).get("equals", "") if meaning.form in NUMBER_FORMS else ""
    return Decimal(number) if re.fullmatch(r"-?\d+(\.\d+)?", number) else None


def is_on_any_page(meaning: Meaning) -> bool:
    selectors = [pair for target in meaning.targets for pair in target[0] if pair[0] != "index"]
    is_general = all(key in ("css", "xpath", "role") and _ON_ANY_PAGE.fullmatch(text) for key, text in selectors)
    return meaning.form == "visible" and is_general


def is_evidence(move: OutlineLine, outline: Outline) -> bool:
    """Whether it could fail because of the app."""
    meaning = move.meaning
    if move.is_cleanup or move.keyword not in ("verify", "verifyNot", "call", "dialog") or is_on_any_page(meaning):
        return False
    if move.keyword in ("call", "dialog"):
        return meaning.rest[0][1] != SESSION_CHECK and (move.keyword == "call" or bool(expected_by(meaning)))
    if meaning.form == "variable":
        (_, subject), (_, wanted) = meaning.rest
        return bool(move.captured_after) and subject != wanted and not _fixed_parts("", subject)
    at, stretch = next((at, one) for at, one in enumerate(outline.stretches) if any(move is it for it in one.moves))
    is_own_capture = move.captured_after == {at} and any(
        other.keyword == "capture" and other.meaning.targets == meaning.targets for other in stretch.moves
    )
    typed = stretch.action.meaning.rest[0][1] if stretch.action and stretch.action.keyword == "type" else None
    return not is_own_capture and not (
        meaning.form == "value" and [text for _, text in expected_by(meaning)] == [typed]
    )


def _unstated_in(move: OutlineLine, stated: str) -> str | None:
    # A download must be named, though the journey may tell only what is in it.
    is_name_free = move.meaning.form == "download" and "contains" in dict(move.meaning.rest)
    for key, text in (pair for pair in expected_by(move.meaning) if not (is_name_free and pair[0].startswith("name"))):
        for part in _fixed_parts(key, text):
            if not _is_stated(part.strip() if part == text else part.strip(" .,:;!_-"), stated):
                return part.strip()
    number = number_of(move.meaning)
    # A journey says "1 lower" for a change by -1.
    readings = {number, -number} if number and move.meaning.form == "number-change" else {number}
    return None if number is None or readings & numbers_in(stated) else str(number)


def _is_stated(text: str, stated: str) -> bool:
    """Also "Hello, Mia" where "Hello, <name>" and Mia are."""
    fillings = (quoted.fillings_in(text) for quoted in quotes_in(stated))
    return says(stated, text) or any(all(says(stated, one) for one in filling) for filling in fillings if filling)


def _fixed_parts(key: str, text: str) -> list[str]:
    """Without variables, and without a regex's own signs."""
    while (shorter := re.sub(rf"{UNKNOWN}[^{UNKNOWN}⟧]*⟧", "\0", text)) != text:
        text = shorter
    parts = text.split("\0")
    if key in REGEX_KEYS:
        # An escaped sign is a plain one. It is kept out of sight while the others are found.
        masked = (
            re.sub(r"\\([ -/:-@\[-`{-~])", lambda found: chr(_PRIVATE_USE + ord(found[1])), part) for part in parts
        )
        back = {_PRIVATE_USE + code: code for code in range(128)}
        parts = [piece.translate(back) for part in masked for piece in plain_parts(part)]
    return [part for part in parts if re.search(r"[^\W_]", part)]


def _matches_anything(regex: str) -> bool:
    try:
        return any(re.search(regex, text) for text in ("", "\2", "qzx 7")) and not re.fullmatch(r"\^\s*\$", regex)
    except re.error:
        return False
