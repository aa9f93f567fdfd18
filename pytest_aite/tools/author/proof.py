"""Proves that a passing script's outcomes come from its actions, by running it without them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.source import split_lines
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.documents import read_text
from pytest_aite.tools.author.errors import PolicyViolation
from pytest_aite.tools.author.rules.actions import clicks, is_input, is_named_in
from pytest_aite.tools.author.rules.expecting import is_evidence
from pytest_aite.tools.author.rules.journeys import quotes_in
from pytest_aite.tools.author.rules.outcomes import checks_quote
from pytest_aite.tools.author.trials import Trials
from pytest_aite.tools.guard.outlines import Outline, OutlineLine, Role
from pytest_aite.tools.guard.timing import is_of_absence

_QUESTION = "What does a person see only once that is done? Say so in the journey."
_ADVICE = (
    "An outcome's check must fail where the action before it is left out. You may move that check, give it a closer "
    "target, or add one. If earlier runs have left the outcome in the app, put ${unique} into the name that you type."
)
_READING = ("verify", "verifyNot", "wait", "require", "dialog", "call")
_FIRST_PAGE_TIMEOUT = "--aite-timeout=2s"
"""What the first page shows by itself is there at once."""


def prove(candidate: CandidateScript, trials: Trials) -> None:
    """Raises PolicyViolation, or AuthoringError."""
    tests = [_ScriptProof(candidate, outline, trials) for outline in candidate.outlines]
    effects = [quoted for quoted in quotes_in(candidate.brief.journey) if quoted.is_effect]
    for test in tests:
        test.outcomes = {
            at for at in test.evidence if any(checks_quote(test.moves[at].meaning, one) for one in effects)
        }
    for quoted in effects:
        checks = [
            (test, at) for test in tests for at in sorted(test.outcomes) if checks_quote(test.moves[at].meaning, quoted)
        ]
        # A later check of the same outcome, as after a reload, need not depend on the action before it.
        objections = (test.objection_to(at, quoted.cause) for test, at in checks)
        if (first := next(objections, None)) and all(objections):
            raise PolicyViolation(first, _QUESTION, _ADVICE)
    for test in tests:
        if not test.outcomes and any(map(is_input, test.moves)) and test.evidence:
            test.outcomes = set(test.evidence)
            if objection := test.objection_to(test.evidence[-1], None):
                raise PolicyViolation(objection, _QUESTION, _ADVICE)


@dataclass
class _ScriptProof:
    """For one test. Lines are known by their places among its `moves`."""

    candidate: CandidateScript
    outline: Outline
    trials: Trials
    outcomes: set[int] = field(default_factory=set)
    _objections: dict[tuple[int, str | None], str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.moves = [move for move in self.outline.moves() if not move.is_cleanup]
        self.evidence = [at for at, move in enumerate(self.moves) if is_evidence(move, self.outline)]
        self._inputs = [at for at, move in enumerate(self.moves) if is_input(move)]

    def _action_before(self, check: int) -> int | None:
        return next((at for at in reversed(self._inputs) if at < check), None)

    def objection_to(self, check: int, cause: str | None) -> str | None:
        """The outcomes that follow one action are proved together: one of them must be false without it.

        `cause` is the control whose click brings it about, if the journey says which.
        """
        if (action := self._action_before(check)) is None:
            return f"{_named(self.moves[check])} comes before the journey's actions"
        if (action, cause) not in self._objections:
            checks = sorted(at for at in self.outcomes if self._action_before(at) == action)
            self._objections[action, cause] = next(self._objections_to(action, checks, cause), None)
        return self._objections[action, cause]

    def _objections_to(self, action: int, checks: list[int], cause: str | None) -> Iterator[str]:
        said, journey = _named(self.moves[checks[0]]), self.candidate.brief.journey
        others = [at for at in self.evidence if self._action_before(at) == action]
        # "Add it, search for it, and its row says so": another check may stand for the search.
        needs_action = not self._holds(checks, without=[action])
        if not needs_action and (others == checks or self._holds(others, without=[action])):
            yield f"{said} passes without {_named(self.moves[action])} so it does not show that this works"
        named = [at for at in self._inputs if at <= action and is_named_in(journey, self.moves[at])]
        if causes := [at for at in self._inputs if at <= action and cause and clicks(self.moves[at], cause)]:
            if not (needs_action and causes[-1] == action) and self._holds(checks, without=causes[-1:]):
                yield f"{said} passes without {_named(self.moves[causes[-1]])} which the journey says brings it about"
        elif not (needs_action and (action in named or not named)) and self._holds(checks, without=named or [action]):
            yield f"{said} passes without any of the actions that the journey names"
        opening, *earlier = [at for at, move in enumerate(self.moves[: checks[-1]]) if move.role is Role.ACTION]
        has_opening = self.moves[opening].keyword in ("start", "goto")
        is_of_presence = not any(is_of_absence(self.moves[at].meaning) for at in checks)
        # A journey may itself lead back to where it began, as with "Start" and "Stop".
        may_go_round = len(earlier) > 1 and not (cause and earlier == named)
        if has_opening and may_go_round and is_of_presence and self._holds(checks, earlier, _FIRST_PAGE_TIMEOUT):
            yield f"{said} passes on the first page, before any action"

    def _holds(self, checks: list[int], without: Collection[int], *options: str) -> bool:
        """Raises PolicyViolation if the script fails before the first line that is left out."""
        first, last = min(without), checks[-1]

        def is_left_out(at: int, move: OutlineLine) -> bool:
            # Only the checks may fail the run, and what they need.
            is_reading = (move.keyword in _READING and SESSION_CHECK not in move.quote.text) or (
                move.keyword == "capture" and not self._is_used(move)
            )
            return at not in checks and (
                at in without or (at > first and is_reading) or (at > last and move.role is Role.ACTION)
            )

        kept = {
            _place(move) for at, move in enumerate(self.moves) if at in checks or (at < first and at not in without)
        }
        # A fragment's line may run twice, and is left out only if that changes nothing before.
        gone = {_place(move) for at, move in enumerate(self.moves) if is_left_out(at, move)} - kept
        gone |= {_place(self.moves[at]) for at in without}
        selection = (
            f"{self.candidate.script}::{self.outline.name}"
            if len(self.candidate.outlines) > 1
            else self.candidate.script
        )
        trial = self.trials.run(selection, self._texts_without(gone), options)
        failed = trial.failed and (trial.failed.file, trial.failed.line)
        places = [at for at, move in enumerate(self.moves) if _place(move) == failed]
        if (places and places[-1] < first) or not (failed or trial.has_passed):
            fact = f"the script cannot be proved, since a further run failed too soon:\n{trial.account}"
            raise PolicyViolation(fact, "Does the app's data allow this journey again and again?", _ADVICE)
        if any(at <= last and at not in checks and self.moves[at].role is not Role.ACTION for at in places):
            # A value that the checks do not compare with must not stand in for them.
            return not any(self.moves[at].captured_after for at in checks)
        return not any(at <= last for at in places)

    def _is_used(self, capture: OutlineLine) -> bool:
        name = re.split(r"(?i)\bas: ?", capture.quote.text)[-1].split()[0]
        texts = (self.candidate.text, *(move.quote.text for move in self.outline.moves()))
        return any(re.search(rf"(\$\{{|from: ?){re.escape(name)}\b", text) for text in texts)

    def _texts_without(self, places: Collection[tuple[str, int]]) -> dict[str, str]:
        """Each line stays where it is."""
        brief, texts = self.candidate.brief, {}
        for file in {brief.file, *(file for file, _ in places)}:
            lines = split_lines(self.candidate.text if file == brief.file else read_text(brief.root / file))
            texts[file] = "\n".join("" if (file, number) in places else line for number, line in enumerate(lines, 1))
        return texts


def _place(move: OutlineLine) -> tuple[str, int]:
    return move.quote.file, move.quote.line or 0


def _named(move: OutlineLine) -> str:
    return f"{move.quote.place}, {move.quote.text},"
