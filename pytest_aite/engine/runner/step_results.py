"""The results of lines and steps before they have run, and what a failure adds to the `run` lines that led to it."""

from __future__ import annotations

from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.results import CommandResult, Place, Status, StepResult, TestResult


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
        run.is_soft = failed.is_soft
        run.diagnosis = failed.diagnosis and failed.diagnosis.in_brief()


def sum_up(test: TestResult) -> None:
    commands = [command for step in test.steps for command in step.commands]
    lists = [test.warnings, *(step.warnings for step in test.steps), *(one.warnings for one in commands)]
    test.warnings = list(dict.fromkeys(warning for warnings in lists for warning in warnings))
    test.retries = sum(command.retries for command in commands)
    statuses = {step.status for step in test.steps}
    test.status = next((one for one in (Status.FAILED, Status.REPAIRED) if one in statuses), Status.PASSED)
