"""The results of lines and steps before they have run, and what a failure adds to the `run` lines that led to it."""

from __future__ import annotations

from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.results import CommandResult, Place, Status, StepResult


def line_result(line: Line) -> CommandResult:
    via = [Place(file=file, line=number) for file, number in line.via]
    return CommandResult(file=line.file, line=line.statement.line, source=line.statement.source, via=via)


def step_result(step: PlannedStep) -> StepResult:
    commands = list(map(line_result, step.lines))
    return StepResult(
        name=step.name, line=step.head.line, is_cleanup=step.is_cleanup, is_sign_in=step.is_sign_in, commands=commands
    )


def blame_run_lines(played: list[CommandResult]) -> None:
    failed = played[-1]
    for depth in range(len(failed.via)):
        run = next(command for command in reversed(played) if len(command.via) == depth)
        run.status, run.reason = Status.FAILED, failed.reason
        run.message, run.wanted, run.found = failed.message, failed.wanted, failed.found
        run.diagnosis = failed.diagnosis and failed.diagnosis.in_brief()
