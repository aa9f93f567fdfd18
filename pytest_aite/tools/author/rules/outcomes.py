"""Each outcome that a journey quotes must be checked whole."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote_plus

from pytest_aite.language.grammar import Trait
from pytest_aite.language.source import split_lines
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.tools.author.candidates import CandidateScript, statements_in
from pytest_aite.tools.author.errors import NeedsPerson, PolicyViolation
from pytest_aite.tools.author.rules.expecting import REGEX_KEYS, WORD_KEYS, expected_by, is_evidence, number_of
from pytest_aite.tools.author.rules.journeys import Quoted, QuoteRole, quotes_in
from pytest_aite.tools.author.trials import Trial
from pytest_aite.tools.author.wording import is_part_of, numbers_in, plain, says
from pytest_aite.tools.guard.meanings import Meaning
from pytest_aite.tools.guard.outlines import OutlineLine, Role
from pytest_aite.tools.guard.timing import is_of_absence

_FILLINGS = ("1", "Ann", "a1")


def judge_outcomes(candidate: CandidateScript) -> None:
    """Raises PolicyViolation."""
    checks = [move for outline in candidate.outlines for move in outline.moves() if is_evidence(move, outline)]
    for quoted in quotes_in(candidate.brief.journey) if candidate.brief.known is None else ():
        if quoted.part is QuoteRole.PLACE:
            continue
        if any(checks_quote(move.meaning, quoted) for move in checks):
            _refuse_planting(quoted, candidate)
        elif quoted.part is QuoteRole.OUTCOME:
            what = "its absence" if quoted.is_absent else "that whole"
            fact = f'the journey quotes "{quoted.text}", and no verify checks {what}'
            raise PolicyViolation(fact, "Is it an outcome? If not, take its quotes off in the journey.")
        elif not any(quoted.is_within(text) for move in candidate.moves() for text in _named_by(move)):
            fact = f'the journey quotes "{quoted.text}", which no action uses, and no verify checks that whole'
            raise PolicyViolation(fact, "Does it matter? If not, take its quotes off in the journey.")


def checks_quote(meaning: Meaning, quoted: Quoted) -> bool:
    if is_of_absence(meaning) != quoted.is_absent:
        return False
    if (number := number_of(meaning)) is not None and re.fullmatch(r"\W*[\d.,]+\W*", quoted.text):
        return ("number", "is") in meaning.rest and number in numbers_in(quoted.text)
    texts = [text for key, text in expected_by(meaning) if key not in REGEX_KEYS]
    texts += [text for key, text in meaning.rest if key and meaning.form in ("url", "request", "call")]
    # An input such as "Mia" is not checked by standing in "Thank you, Mia".
    texts = (
        texts
        if quoted.part is QuoteRole.OUTCOME or quoted.pieces[1:]
        else [one for one in texts if says(quoted.text, one)]
    )
    # These name what must be there for the check to pass.
    words = (text for target in meaning.targets for level in target for key, text in level if key in WORD_KEYS)
    patterns = (text for key, text in expected_by(meaning) if key in REGEX_KEYS)
    return any(map(quoted.is_within, [*texts, *(() if quoted.is_absent else words)])) or any(
        _is_pattern_of(pattern, quoted) for pattern in patterns
    )


def _is_pattern_of(pattern: str, quoted: Quoted) -> bool:
    """It matches the quote, and none with a letter of the quote's left out."""
    if re.search(r"(?<!\\)\|", pattern) or not (
        quoted.pieces[1:] or (pattern.startswith("^") and pattern.endswith("$"))
    ):
        return False

    def matches(pieces: list[str]) -> bool:
        return any(re.search(pattern, filling.join(pieces), re.IGNORECASE) for filling in _FILLINGS)

    lacking = (
        [*quoted.pieces[:number], piece[:at] + piece[at + 1 :], *quoted.pieces[number + 1 :]]
        for number, piece in enumerate(quoted.pieces)
        for at, character in enumerate(piece)
        if character.isalnum()
    )
    try:
        return matches(quoted.pieces) and not any(map(matches, lacking))
    except re.error:
        return False


def _named_by(move: OutlineLine) -> Iterator[str]:
    """By an action, or by a target that says where to look."""
    if move.role is Role.ACTION:
        yield from (text for _, text in move.meaning.rest)
    yield from (text for target in move.meaning.targets for level in target for _, text in level)


def _refuse_planting(quoted: Quoted, candidate: CandidateScript) -> None:
    """A page that echoes its URL or its input would show any text."""
    journey, text = candidate.brief.journey, plain(quoted.text)
    inputs = (plain(other.text) for other in quotes_in(journey) if other.part is not QuoteRole.OUTCOME)
    if quoted.part is not QuoteRole.OUTCOME or plain(journey).count(text) > 1 or any(text in other for other in inputs):
        return
    for move in candidate.moves():
        given = [unquote_plus(value) for key, value in move.meaning.rest if key in ("", "reply", "json")]
        if has_trait(move.keyword, Trait.OPENS_URL):
            given = [address.partition("?")[2] + address.partition("#")[2] for address in given]
        if move.keyword in ("type", "start", "goto", "request", "dialog") and any(says(one, text) for one in given):
            fact = f'{move.quote.place}, {move.quote.text}, itself supplies "{quoted.text}", which the app should show'
            raise PolicyViolation(fact, "Should a person enter that text? Then say so in the journey.")


def tightened(candidate: CandidateScript, run: Callable[[str], Trial], say: Callable[[str], object]) -> str:
    """The passing script, with `text:` for each `text~:` on an outcome that is all that its element shows.

    Raises NeedsPerson if what stands round the outcome changes its meaning.
    """
    outcomes = {plain(one.text) for one in quotes_in(candidate.brief.journey) if one.part is QuoteRole.OUTCOME}
    loose = {
        statement.line: pair
        for statement in statements_in(candidate.text)
        if statement.keyword == "verify" and statement.form in ("text", "shown")
        for pair in (statement.pairs if statement.form == "text" else statement.targets[0].levels[0])
        if pair.key in ("text~", "text~i") and not pair.value.references() and plain(pair.value.literal()) in outcomes
    }
    while loose:
        lines = split_lines(candidate.text)
        for number, pair in loose.items():
            line, whole = lines[number - 1], "text:" if pair.key == "text~" else "text-i:"
            lines[number - 1] = line[: pair.span.start] + whole + line[pair.span.start :].partition(":")[2]
        if (trial := run("\n".join(lines))).has_passed:
            return "\n".join(lines)
        failed = trial.failed
        if (
            not failed
            or failed.file != candidate.brief.file
            or failed.line not in loose
            or failed.reason is not Reason.MISMATCH
        ):
            break
        wanted, found = loose.pop(failed.line).value.literal(), failed.found or ""
        more = f'the journey quotes "{wanted}", and the app shows "{found}"'
        if not is_part_of(found, wanted):
            raise NeedsPerson(
                f"a finding: {more}", "Is the journey right, or the app? If the app is, change the journey."
            )
        say(f"Line {failed.line} checks only a part: {more}.")
    return candidate.text
