"""Judges what a command has left for later, and what only the end of a test can tell."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Iterable

from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command_context import Due, Recheck, Stage
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.runner.step_results import line_result
from pytest_aite.language.plan import Line
from pytest_aite.results import Reason, Status, StepResult

OF_A_STEP = (Due.NEXT_ACTION, Due.STEP_END)


def take_rechecks(stages: Iterable[Stage], is_due: Callable[[Recheck], bool]) -> list[Recheck]:
    taken: list[Recheck] = []
    for stage in stages:
        due = list(filter(is_due, stage.rechecks))
        stage.rechecks, taken = [one for one in stage.rechecks if one not in due], taken + due
    return sorted(taken, key=lambda one: one.made_at)


def take_those_of(step: StepResult, stages: Iterable[Stage], dues: Collection[Due]) -> list[Recheck]:
    return take_rechecks(stages, lambda one: one.due in dues and _place_in(step, one) is not None)


def keep_through_typing(rechecks: list[Recheck]) -> None:
    for one in rechecks:
        if one.after_typing:
            one.ctx.stage.rechecks.append(dataclasses.replace(one, work=one.after_typing))


def first_untrue(performer: CommandRunner, step: StepResult, rechecks: list[Recheck]) -> int | None:
    """The place in the step of the line whose claim no longer holds. Its result says why."""
    failed = (one for one in rechecks if one.line and performer.recheck(one, *one.line))
    return next((_place_in(step, one) for one in failed), None)


def _place_in(step: StepResult, recheck: Recheck) -> int | None:
    return next((at for at, one in enumerate(step.commands) if recheck.line and one is recheck.line[1]), None)


def failed_end(performer: CommandRunner, number: int, since: float) -> StepResult | None:
    """A last step with this number, if what a line has left for the end of the test is not true."""
    for recheck in take_rechecks(performer.seats.stages, lambda one: one.due is Due.TEST_END and one.made_at >= since):
        assert recheck.line
        step = _end_step(line := recheck.line[0])
        if performer.recheck(recheck, line, step.commands[0]):
            performer.explain_failure(step, step.commands[0], (number, 1))
            return step
    return None


def end_without_assertion(performer: CommandRunner, test: Line) -> StepResult:
    step = _end_step(test)
    failure = Failure(Reason.NO_ASSERTION, "the test checks nothing, so it would pass on any page: add a verify")
    performer.refuse(test, step.commands[0], failure)
    step.commands[0].diagnosis = performer.seat.witness.diagnose(None, failure.reason)
    return step


def _end_step(line: Line) -> StepResult:
    return StepResult(name="End", line=line.statement.line, status=Status.FAILED, commands=[line_result(line)])
