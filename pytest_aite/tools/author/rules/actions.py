"""A script must do what its journey does."""

from __future__ import annotations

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
    clicks = [move for move in inputs if not has_trait(move.keyword, Trait.TYPES)]
    clicked = {plain(quoted.text): quoted.text for quoted in quotes_in(journey) if quoted.is_clicked}.values()
    missing = [text for text in clicked if not any(_names(move, text) for move in clicks)]
    # A click may find its control by other words than the journey's, such as a test id.
    if len(missing) > sum(not any(_names(move, text) for text in clicked) for move in clicks):
        raise PolicyViolation(f'the journey clicks "{missing[0]}", and the script does not', _QUESTION)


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


def _names(move: OutlineLine, quote: str) -> bool:
    return any(says(text, quote) or says(quote, text) for text in _words_of(move))
