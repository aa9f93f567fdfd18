"""Judges what a command has left for later, and what only the end of a test can tell."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator

from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command_context import Due, Recheck
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.observer import observer_of
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.observers.diagnosis import Diagnoser
from pytest_aite.engine.runner.step_results import line_result
from pytest_aite.language.plan import Line
from pytest_aite.results import Reason, Status, StepResult

OF_A_STEP = (Due.NEXT_ACTION, Due.STEP_END)


def _take(commands: CommandRunner, sessions: Iterable[UserSession], is_due: Callable[[Recheck], bool]) -> list[Recheck]:
    taken: list[Recheck] = []
    for waiting in (commands.test.rechecks[session] for session in sessions):
        due = list(filter(is_due, waiting))
        waiting[:], taken = [one for one in waiting if one not in due], taken + due
    return sorted(taken, key=lambda one: one.made_at)


def take_those_of(
    commands: CommandRunner, step: StepResult, sessions: Iterable[UserSession], dues: Collection[Due]
) -> list[Recheck]:
    def is_due(recheck: Recheck) -> bool:
        return recheck.due in dues and any(recheck.line and result is recheck.line[1] for result in step.commands)

    return _take(commands, sessions, is_due)


def keep_through_typing(rechecks: list[Recheck]) -> None:
    for one in rechecks:
        if one.after_typing:
            one.ctx.rechecks.append(dataclasses.replace(one, work=one.after_typing))


def untrue(commands: CommandRunner, rechecks: list[Recheck]) -> Iterator[Outcome]:
    outcomes = (commands.recheck(one, *one.line) for one in rechecks if one.line)
    return (outcome for outcome in outcomes if outcome.failure)


def failed_end(commands: CommandRunner, number: int, since: float) -> StepResult | None:
    """A last step with this number, if what a line has left for the end of the test is not true."""
    for recheck in _take(commands, commands.sessions, lambda one: one.due is Due.TEST_END and one.made_at >= since):
        assert recheck.line
        step = _end_step(line := recheck.line[0])
        if (outcome := commands.recheck(recheck, line, step.commands[0])).failure:
            commands.explain(outcome, step, (number, 1))
            return step
    return None


def end_without_assertion(commands: CommandRunner, test: Line) -> StepResult:
    step = _end_step(test)
    refuse_step(
        commands,
        step,
        test,
        Failure(Reason.NO_ASSERTION, "the test checks nothing, so it would pass on any page: add a verify"),
    )
    return step


def refuse_step(commands: CommandRunner, step: StepResult, line: Line, failure: Failure) -> None:
    """No page is at fault, so it gets a diagnosis and no screenshot."""
    step.status, outcome = Status.FAILED, commands.refuse(line, step.commands[0], failure)
    observer_of(commands.observers, Diagnoser).on_failure(outcome, step, (0, 0))


def _end_step(line: Line) -> StepResult:
    return StepResult(name="End", line=line.statement.line, status=Status.FAILED, commands=[line_result(line)])
