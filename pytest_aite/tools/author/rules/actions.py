"""A script must do what its journey does."""

from __future__ import annotations

import re
from collections.abc import Collection

from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.errors import PolicyViolation
from pytest_aite.tools.author.rules.expecting import WORD_KEYS
from pytest_aite.tools.author.rules.journeys import asks_for_input, quotes_in
from pytest_aite.tools.author.wording import plain, says
from pytest_aite.tools.guard.outlines import OutlineLine, Role

_QUESTION = "Must a person do that? If not, take it out of the journey."


def judge_actions(candidate: CandidateScript) -> None:
    """Raises PolicyViolation."""
    journey = candidate.brief.journey
    if candidate.brief.known is not None:
        return
    inputs = [move for move in candidate.moves() if is_input(move)]
    if not inputs and asks_for_input(journey):
        raise PolicyViolation("the script does none of the journey's actions", _QUESTION)
    # A click with no words of its own, as by a test id, is judged once it has run.
    unnamed = [quote for quote in unclicked_in(candidate) if re.search(r"\w", quote)]
    if len(unnamed) > sum(_has_no_words(move) for move in inputs):
        raise _unclicked(unnamed[0])


def judge_activations(candidate: CandidateScript, activated: Collection[str]) -> None:
    """`activated` are the texts of the controls that a run has clicked. Raises PolicyViolation."""
    missing = [quote for quote in unclicked_in(candidate) if not any(says(text, quote) for text in activated)]
    untold = (move for move in candidate.moves() if is_input(move) and not has_trait(move.keyword, Trait.ACTIVATES))
    if len(missing) > sum(map(_has_no_words, untold)):
        raise _unclicked(missing[0])


def unclicked_in(candidate: CandidateScript) -> list[str]:
    """The controls that the journey quotes as clicked, and no line names."""
    clicked = {plain(one.text): one.text for one in quotes_in(candidate.brief.journey) if one.is_clicked}.values()
    return [text for text in clicked if not any(is_input(move) and clicks(move, text) for move in candidate.moves())]


def _unclicked(quote: str) -> PolicyViolation:
    return PolicyViolation(f'the journey clicks "{quote}", and the script does not', _QUESTION)


def _has_no_words(move: OutlineLine) -> bool:
    """A key may press a form's button."""
    has_words = any(key in WORD_KEYS for target in move.meaning.targets for key, _ in target[0])
    return not has_trait(move.keyword, Trait.TYPES) and (move.keyword == "press" or not has_words)


def is_input(move: OutlineLine) -> bool:
    """What a person does to a page, and not the opening of one or an answer to its question."""
    is_of_input = VERBS[move.keyword].family is Family.INPUT or move.keyword in (
        "request",
        "advance",
        "offline",
        "online",
    )
    is_sure = not (move.is_cleanup or move.is_optional)
    return move.role is Role.ACTION and is_of_input and is_sure and move.keyword != "dialog"


def is_named_in(journey: str, move: OutlineLine) -> bool:
    return any(says(journey, text) for text in _words_of(move))


def _words_of(move: OutlineLine) -> list[str]:
    own = (text for target in move.meaning.targets for key, text in target[0] if key in WORD_KEYS)
    return [text for text in (*own, *(text for key, text in move.meaning.rest if not key)) if plain(text)]


def clicks(move: OutlineLine, quote: str) -> bool:
    return not has_trait(move.keyword, Trait.TYPES) and any(
        says(text, quote) or says(quote, text) for text in _words_of(move)
    )
