"""Plays one test, command by command, from the user's thread."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pytest_aite.engine.command import Locator
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.locking import Locking
from pytest_aite.engine.performer import Performer, not_available
from pytest_aite.engine.setting import Setting
from pytest_aite.engine.variables import Unset
from pytest_aite.language import kinds
from pytest_aite.language.cases import Case
from pytest_aite.language.linker import variable_set_by, variables_used_by
from pytest_aite.language.plan import Line, PlannedStep, plan, text_waits_after
from pytest_aite.language.tree import Script, Statement
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import NO_ASSERTION, CommandResult, Place, Status, StepResult, TestResult


class Player:
    def __init__(self, setting: Setting, result: TestResult) -> None:
        self.result = result
        self.performer = Performer(setting, result)
        self.on_step: Callable[[StepResult], object] = lambda step: None
        self.on_failure: Callable[[StepResult, CommandResult], object] = lambda step, command: None
        self._setting = setting
        self._locking: Locking | None = None
        self._started = time.monotonic()

    def play_case(self, script: Script, case: Case, variables: Mapping[str, Any]) -> list[StepResult]:
        steps = plan(self._setting.shared.linker, script.file, case.test.steps, case.headers.get("start"))
        self.performer.variables.own.update(variables)
        if not any(VERBS[line.statement.keyword].asserts for step in steps for line in step.lines):
            self.result.warnings.append(NO_ASSERTION)
        self.performer.foresee([Line(row, script.file) for row in case.headers.rows])
        for header in [case.row, *map(case.headers.get, ("timeout", "viewport")), *_sessions(case)]:
            if header and (failure := self._read_header(header, case)):
                opening = PlannedStep("Start", header, (Line(header, script.file),))
                return self.play([opening, *(step for step in steps if step.head.keyword != "start")], failure)
        store, shared = self._setting.lock_store, self._setting.shared
        if store is None:
            return self.play(steps)
        # What one test types, the app may show to the next.
        for test in script.tests:
            for line in (line for step in plan(shared.linker, script.file, test.steps) for line in step.lines):
                if not any(value.references() for value in line.statement.all_values() if value.kind is kinds.TEXT):
                    self.performer.note_typed(line.statement)
        locking = self._locking = Locking(
            store, shared.path_of(script.file), script.file, is_frozen=self._setting.is_frozen
        )
        locking.open(case, steps, self._setting.config.testid_attribute)
        try:
            return self.play(steps)
        finally:
            self._locking = None
            locking.save()
            self.result.warnings += [locking.trouble] if locking.trouble else []

    def play(self, steps: list[PlannedStep], refusal: Failure | None = None) -> list[StepResult]:
        """With a `refusal`, the first line fails with it and nothing is run."""
        lines = [line for step in steps for line in step.lines]
        self.performer.foresee(lines)
        results = [_unplayed(step) for step in steps]
        self.result.steps += results
        has_failed, position = False, 0
        from_hook: Exception | None = None
        for step, result in zip(steps, results, strict=True):
            if refusal and result is results[0]:
                self.performer.record_failure(result.commands[0], refusal)
                result.commands[0].diagnosis = self.performer.witness.diagnose(None, refusal.reason)
                result.status = Status.FAILED
            elif not refusal and (self._may_clean_up(step) if step.is_cleanup else not has_failed):
                self._play_step(step, result, lines, position)
            has_failed |= result.status is Status.FAILED
            position += len(step.lines)
            self._sum_up()
            try:
                self.on_step(result)
            except Exception as error:
                # The cleanups still run.
                has_failed, from_hook = True, from_hook or error
        self._sum_up()
        if from_hook:
            raise from_hook
        return results

    def note_open_dialogs(self) -> None:
        self.result.warnings += self.performer.unanswered_dialogs()
        self._sum_up()

    def finish(self) -> None:
        self.note_open_dialogs()
        self.performer.close()
        self._sum_up()
        self.result.duration_ms = round((time.monotonic() - self._started) * 1000)

    def start_afresh(self) -> None:
        """The next test gets a context and variables of its own, and adds to the same result."""
        self.performer.close()
        self.performer = Performer(self._setting, self.result)

    def _sum_up(self) -> None:
        result = self.result
        commands = [command for step in result.steps for command in step.commands]
        lists = [result.warnings, *(step.warnings for step in result.steps), *(one.warnings for one in commands)]
        result.warnings = list(dict.fromkeys(warning for warnings in lists for warning in warnings))
        result.retries = sum(command.retries for command in commands)
        statuses = {step.status for step in result.steps}
        result.status = next((one for one in (Status.FAILED, Status.REPAIRED) if one in statuses), Status.PASSED)

    def _read_header(self, header: Statement, case: Case) -> Failure | None:
        performer = self.performer
        try:
            if header.form == "session":
                raise not_available("needs session")
            values = [performer.variables.read(value) for value in header.values]
        except Failure as failure:
            return failure
        if header.keyword == "timeout":
            performer.timeout = values[0]
        elif header.keyword == "viewport":
            performer.set_viewport(values[0])
        else:
            performer.variables.own.update(zip(case.columns, values, strict=True))
        return None

    def _may_clean_up(self, step: PlannedStep) -> bool:
        """A cleanup that needs what was never made does nothing at all, not even its first commands."""
        known = {name.lower() for name in self.performer.variables.names()}
        for line in step.lines:
            if any(name.lower() not in known for name, _ in variables_used_by(line.statement)):
                return False
            if name := variable_set_by(line.statement):
                known.add(name.lower())
            if line.statement.keyword == "run":
                known.update(pair.key.lower() for pair in line.statement.pairs)
        return True

    def _play_step(self, step: PlannedStep, result: StepResult, all_lines: list[Line], position: int) -> None:
        performer = self.performer
        number = next(at for at, other in enumerate(self.result.steps, 1) if other is result)
        performer.begin_step(step)
        result.status = Status.PASSED
        if not step.lines:
            result.warnings.append(NO_ASSERTION)
        for at, (line, command) in enumerate(zip(step.lines, result.commands, strict=True)):
            to_remember = self._locators(text_waits_after(all_lines, position + at)) if line.is_action else []
            slots = self._locking.slots_at(position + at) if self._locking else []
            failure = (
                not_available("on:") if step.head.option("on") else self._locking and self._locking.refusal_of(slots)
            )
            if failure:
                performer.record_failure(command, failure)
            else:
                failure = performer.perform(line, command, to_remember, slots)
            performer.photographer.file_repairs(command, (number, at + 1))
            if command.status is Status.REPAIRED:
                result.status = Status.REPAIRED
            if isinstance(failure, Unset) and step.is_cleanup:
                result.commands[at] = _unplayed(step).commands[at]
                result.status = Status.SKIPPED
                break
            if failure:
                result.status = Status.FAILED
                performer.explain_failure(result, command, (number, at + 1))
                _blame_run_lines(result.commands[: at + 1])
                self.on_failure(result, command)
                break
        else:
            if self._setting.pictures_of_all_steps and any(line.needs_browser for line in step.lines):
                performer.photographer.take(result, (number, len(step.lines)))
        performer.leave_fragments()

    def _locators(self, waits: Iterable[Line]) -> list[Locator]:
        locators = []
        for wait in waits:
            with contextlib.suppress(Failure):
                locators.append(Locator.of(wait.statement.targets[0], self.performer.variables))
        return locators


def _sessions(case: Case) -> list[Statement]:
    return [header for header in case.headers.statements if header.form == "session"]


def _unplayed(step: PlannedStep) -> StepResult:
    commands = [
        CommandResult(
            file=line.file,
            line=line.statement.line,
            source=line.statement.source,
            via=[Place(file=file, line=number) for file, number in line.via],
        )
        for line in step.lines
    ]
    return StepResult(name=step.name, line=step.head.line, is_cleanup=step.is_cleanup, commands=commands)


def _blame_run_lines(played: list[CommandResult]) -> None:
    failed = played[-1]
    for depth in range(len(failed.via)):
        run = next(command for command in reversed(played) if len(command.via) == depth)
        run.status, run.reason = Status.FAILED, failed.reason
        run.message, run.wanted, run.found = failed.message, failed.wanted, failed.found
        run.diagnosis = failed.diagnosis and failed.diagnosis.in_brief()
