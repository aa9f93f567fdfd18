"""Plays one test, command by command, from the user's thread."""

from __future__ import annotations

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pytest_aite.engine import signing_in
from pytest_aite.engine.command import Locator
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.locking import Locking
from pytest_aite.engine.performer import Performer
from pytest_aite.engine.seats import Seat
from pytest_aite.engine.setting import Setting
from pytest_aite.engine.showing import fit_to_show
from pytest_aite.engine.variables import Unset
from pytest_aite.language.cases import Case
from pytest_aite.language.linker import variable_set_by, variables_used_by
from pytest_aite.language.plan import Line, PlannedStep, plan, text_waits_after
from pytest_aite.language.sessions import is_session_check, require_session_checks
from pytest_aite.language.tree import Script, Statement
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import NO_ASSERTION, CommandResult, Place, Reason, Status, StepResult, TestResult


class Player:
    def __init__(self, setting: Setting, result: TestResult) -> None:
        self.result = result
        self.performer = Performer(setting, result)
        self.on_step: Callable[[StepResult], object] | None = None
        self.on_failure: Callable[[StepResult, CommandResult], object] = lambda step, command: None
        self._setting = setting
        self._locking: Locking | None = None
        self._started = time.monotonic()

    def play_case(self, script: Script, case: Case, variables: Mapping[str, Any]) -> list[StepResult]:
        steps = plan(self._setting.shared.linker, script.file, case.test.steps, case.headers.get("start"))
        default = self.performer.default_profile = case.headers.session or self._setting.profile
        require_session_checks(steps, default, self._setting.config.with_account)
        self.performer.variables.own.update(variables)
        if not any(VERBS[line.statement.keyword].asserts for step in steps for line in step.lines):
            self.result.warnings.append(NO_ASSERTION)
        shared = self._setting.shared
        shared.note_secrets([case.row] if case.row else [])
        for header in [case.row, *map(case.headers.get, ("timeout", "viewport"))]:
            if header and (failure := self._read_header(header, case)):
                opening = PlannedStep("Start", header, (Line(header, script.file),))
                return self.play([opening, *(step for step in steps if step.head.keyword != "start")], failure)
        store = self._setting.lock_store
        if store is None:
            return self.play(steps)
        # What one test types, the app may show to the next.
        self.performer.seats.typed_values.update(shared.literals_typed_in(script))
        locking = self._locking = Locking(
            shared.locks_in(store),
            shared.path_of(script.file),
            script.file,
            is_frozen=self._setting.is_frozen,
            may_write=self._setting.may_write_locks,
        )
        locking.open(case, steps, self._setting.config.testid_attribute)
        try:
            return self.play(steps)
        finally:
            self._locking = None
            if fresh := locking.save():
                self._setting.on_locked(store.path_for(shared.path_of(script.file)), fresh)
            self.result.warnings += [locking.trouble] if locking.trouble else []

    def play(self, steps: list[PlannedStep], refusal: Failure | None = None) -> list[StepResult]:
        """With a `refusal`, the first line fails with it and nothing is run."""
        lines = [line for step in steps for line in step.lines]
        self.performer.foresee(lines)
        self._take_seats(lines)
        first = len(self.result.steps)
        results = [_unplayed(step) for step in steps]
        self.result.steps += results
        has_failed, position = False, 0
        from_hook: Exception | None = None
        for step, result in zip(steps, results, strict=True):
            if refusal and result is results[0]:
                self.performer.refuse(step.lines[0], result.commands[0], refusal)
                result.commands[0].diagnosis = self.performer.seat.witness.diagnose(None, refusal.reason)
                result.status = Status.FAILED
            elif not refusal and (self._may_clean_up(step) if step.is_cleanup else not has_failed):
                self._play_step(step, result, lines, position)
            has_failed |= result.status is Status.FAILED
            position += len(step.lines)
            try:
                self._announce(result)
            except Exception as error:
                # The cleanups still run.
                has_failed, from_hook = True, from_hook or error
        self.performer.photographer.finish()
        self._sum_up()
        if from_hook:
            raise from_hook
        return self.result.steps[first:]

    def _announce(self, step: StepResult) -> None:
        if self.on_step:
            self.performer.photographer.finish()
            self._sum_up()
            self.on_step(step)

    def _take_seats(self, lines: list[Line]) -> None:
        performer = self.performer
        seats = {seat.name: seat for seat in map(performer.seat_of, lines)}
        for seat in seats.values():
            performer.foresee(signing_in.login_lines(performer, seat))
        performer.seats.claim(seats)

    def note_open_dialogs(self) -> None:
        self.result.warnings += self.performer.unanswered_dialogs()
        self._sum_up()

    def finish(self) -> None:
        self.performer.photographer.finish()
        self.result.base_url = fit_to_show(self._setting.base_url, self._setting.shared.secrets)
        self.note_open_dialogs()
        self.performer.seats.close()
        self._sum_up()
        self.result.duration_ms = round((time.monotonic() - self._started) * 1000)

    def start_afresh(self) -> None:
        """The next test gets a context and variables of its own, and adds to the same result."""
        self.performer.seats.close()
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
            values = [performer.variables.read(value) for value in header.values]
        except Failure as failure:
            return failure
        if header.keyword == "timeout":
            performer.timeout = values[0]
        elif header.keyword == "viewport":
            performer.seats.set_viewport(values[0])
            self.result.viewport = "x".join(map(str, values[0]))
        else:
            performer.variables.own.update(zip(case.columns, values, strict=True))
        return None

    def _may_clean_up(self, step: PlannedStep) -> bool:
        """A cleanup that needs what was never made does nothing at all, not even its first commands."""
        known = {name.lower() for name in self.performer.variables.names()}
        # Whoever is signed in there is not known to be the test's account, and even a `goto` may change something.
        used = [
            (self.performer.seat_of(line), line.statement) for line in step.lines if line.statement.keyword != "run"
        ]
        for unchecked in {seat.name for seat, _ in used if seat.awaits_check}:
            there = (one for seat, one in used if seat.name == unchecked and one.keyword != "goto")
            if not ((first := next(there, None)) and is_session_check(first)):
                return False
        may_know_more = False
        for line in step.lines:
            if not may_know_more and any(name.lower() not in known for name, _ in variables_used_by(line.statement)):
                return False
            may_know_more |= line.statement.keyword == "call" and not is_session_check(line.statement)
            if name := variable_set_by(line.statement):
                known.add(name.lower())
            if line.statement.keyword == "run":
                known.update(pair.key.lower() for pair in line.statement.pairs)
        return True

    def _play_step(self, step: PlannedStep, result: StepResult, all_lines: list[Line], position: int) -> None:
        performer = self.performer
        performer.seats.begin_step(step.name, continues=step.continues)
        result.status = Status.PASSED
        if not step.lines:
            result.warnings.append(NO_ASSERTION)
        for at, line in enumerate(step.lines):
            try:
                failure = self._play_line(step, result, at, all_lines, position + at)
            except BaseException:
                # Ctrl-C, a time limit, or a browser that does not start. The test's message says which.
                result.status = Status.FAILED
                raise
            command, numbers = result.commands[at], (self._number_of(result), at + 1)
            performer.photographer.file_repairs(performer.stage, command, numbers)
            if command.status is Status.REPAIRED:
                result.status = Status.REPAIRED
            if isinstance(failure, Unset) and step.is_cleanup:
                result.commands[at] = _unplayed_line(line)
                result.status = Status.SKIPPED
                break
            if failure:
                result.status = Status.FAILED
                performer.explain_failure(result, command, numbers)
                _blame_run_lines(result.commands[: at + 1])
                self.on_failure(result, command)
                break
        else:
            shows_page = any(line.needs_browser or line.statement.keyword == "call" for line in step.lines)
            if self._setting.pictures_of_all_steps and shows_page and performer.stage.context:
                performer.photographer.begin(performer.stage, result, (self._number_of(result), len(step.lines)))
        performer.leave_fragments()

    def _number_of(self, result: StepResult) -> int:
        return next(at for at, other in enumerate(self.result.steps, 1) if other is result)

    def _play_line(
        self, step: PlannedStep, result: StepResult, at: int, all_lines: list[Line], position: int
    ) -> Failure | None:
        performer, line = self.performer, step.lines[at]
        seat, locking = performer.seat_of(line), None if step.is_sign_in else self._locking
        slots = locking.slots_at(position) if locking else []
        refusal = locking.refusal_of(slots) if locking else None
        if not refusal and signing_in.is_to_refresh(performer, seat):
            refusal = self._sign_in(seat, step, result)
        if not refusal:
            to_remember = self._to_remember(seat, text_waits_after(all_lines, position)) if line.is_action else []
            failure = performer.perform(line, result.commands[at], to_remember, slots)
            if not signing_in.has_expired(performer, seat, line, failure):
                return failure
            asked_url, result.commands[at] = seat.stage.asked_url, _unplayed_line(line)
            refusal = self._sign_in(seat, step, result)
            if not refusal:
                if line.statement.keyword == "call":
                    signing_in.go_back(performer, seat, asked_url)
                return performer.perform(line, result.commands[at], to_remember, slots)
        performer.refuse(line, result.commands[at], refusal)
        return refusal

    def _sign_in(self, seat: Seat, waiting: PlannedStep, before: StepResult) -> Failure | None:
        """Plays the profile's login as a step of its own."""
        with signing_in.signing_in(self.performer, seat, waiting.head) as step:
            result = _unplayed(step)
            self.result.steps.insert(self._number_of(before) - 1, result)
            self._play_step(step, result, list(step.lines), 0)
        self._announce(result)
        self.performer.seats.begin_step(waiting.name, continues=False)
        if result.status is Status.FAILED:
            return Failure(Reason.PRE_STATE, f'the profile "{seat.name}" could not be signed in')
        seat.note(signed_in_by=self._setting.shared.pool.run_id)
        return None

    def _to_remember(self, acting: Seat, waits: Iterable[Line]) -> list[Locator]:
        """Those of the acting profile. The others' texts are read now."""
        by_profile: defaultdict[str | None, list[Line]] = defaultdict(list)
        for wait in waits:
            by_profile[self.performer.seat_of(wait).name].append(wait)
        own = self._locators(by_profile.pop(acting.name, []))
        for name, lines in by_profile.items():
            self.performer.remember_texts(self.performer.seats.of(name), self._locators(lines))
        return own

    def _locators(self, waits: Iterable[Line]) -> list[Locator]:
        locators = []
        for wait in waits:
            with contextlib.suppress(Failure):
                locators.append(Locator.of(wait.statement.targets[0], self.performer.variables))
        return locators


def _unplayed_line(line: Line) -> CommandResult:
    via = [Place(file=file, line=number) for file, number in line.via]
    return CommandResult(file=line.file, line=line.statement.line, source=line.statement.source, via=via)


def _unplayed(step: PlannedStep) -> StepResult:
    commands = list(map(_unplayed_line, step.lines))
    return StepResult(
        name=step.name, line=step.head.line, is_cleanup=step.is_cleanup, is_sign_in=step.is_sign_in, commands=commands
    )


def _blame_run_lines(played: list[CommandResult]) -> None:
    failed = played[-1]
    for depth in range(len(failed.via)):
        run = next(command for command in reversed(played) if len(command.via) == depth)
        run.status, run.reason = Status.FAILED, failed.reason
        run.message, run.wanted, run.found = failed.message, failed.wanted, failed.found
        run.diagnosis = failed.diagnosis and failed.diagnosis.in_brief()
