"""Plays one test, command by command, from the user's thread."""

from __future__ import annotations

import contextlib
import copy
import functools
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command import Locator
from pytest_aite.engine.context.command_context import Due, Recheck
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.lock_slots import LockSlots
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.sessions import Seat
from pytest_aite.engine.runner import rechecks, sign_in
from pytest_aite.engine.runner.cleanups import Cleanups
from pytest_aite.engine.runner.parallel import run_lanes
from pytest_aite.engine.runner.step_results import blame_run_lines, line_result, step_result
from pytest_aite.engine.values.variables import Unset
from pytest_aite.language.cases import Case
from pytest_aite.language.plan import (
    Line,
    PlannedStep,
    checks_nothing,
    has_assertion,
    has_only_requests,
    plan,
    text_waits_after,
)
from pytest_aite.language.sessions import require_session_checks
from pytest_aite.language.together import lanes_of, require_separate_lanes
from pytest_aite.language.tree import Script, Statement
from pytest_aite.results import NO_ASSERTION, CommandResult, Reason, Status, StepResult, TestResult
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.system.host import relative_path

_KEPT_THROUGH_TYPING = 2
"""How many of the last fields are read again. Reading all would take quadratic time."""


@dataclass(frozen=True)
class _Turn:
    """A step while it is played."""

    step: PlannedStep
    result: StepResult
    all_lines: list[Line]
    position: int
    """That of its first line among them."""


class TestRunner:
    def __init__(self, setting: RunOptions, result: TestResult) -> None:
        self.result = result
        self.performer = CommandRunner(setting, result)
        self.on_step: Callable[[StepResult], object] | None = None
        self.on_failure: Callable[[StepResult, CommandResult], object] = lambda step, command: None
        self.on_interrupt: Callable[[], object] = lambda: None
        """Before the cleanups of an interrupted test."""
        self._setting = setting
        self._locking: LockSlots | None = None
        self._started = time.monotonic()
        self._presenter = setting.presenter_for(result) if setting.presenter_for else None
        self._lane: Seat | None = None
        """Set in the copy that plays one profile's part of a `together` block."""
        self._explaining = threading.Lock()

    def play_case(self, script: Script, case: Case, variables: Mapping[str, Any]) -> list[StepResult]:
        steps = plan(self._setting.shared.linker, script.file, case.test.steps, case.headers.get("start"))
        default = self.performer.default_profile = case.headers.session or self._setting.profile
        require_session_checks(steps, default, self._setting.config.with_account)
        self.performer.variables.own.update(variables)
        if not has_assertion([line for step in steps for line in step.lines]):
            self.result.warnings.append(NO_ASSERTION)
        shared = self._setting.shared
        shared.note_secrets([case.row] if case.row else [])
        for header in [case.row, *map(case.headers.get, ("timeout", "viewport"))]:
            if header and (failure := self._read_header(header, case)):
                opening = PlannedStep("Start", header, (Line(header, script.file),))
                return self.play([opening, *(step for step in steps if step.head.keyword != "start")], failure)
        began = time.monotonic()
        played = self._play_with_lock(script, case, steps)
        if any(step.status is Status.FAILED for step in played):
            return played
        if not self._presenter and checks_nothing([line for step in steps for line in step.lines]):
            return played + self._end_with(
                rechecks.end_without_assertion(self.performer, Line(case.test.head, script.file))
            )
        return played + self.conclude(since=began)

    def conclude(self, since: float = 0) -> list[StepResult]:
        """Judges what only the end of a test can tell. It gives a last step if that fails, and else none."""
        failed = rechecks.failed_end(self.performer, len(self.result.steps) + 1, since)
        return self._end_with(failed) if failed else []

    def _end_with(self, step: StepResult) -> list[StepResult]:
        self.result.steps.append(step)
        self._sum_up()
        self._announce(step)
        return [step]

    def _play_with_lock(self, script: Script, case: Case, steps: list[PlannedStep]) -> list[StepResult]:
        shared, store = self._setting.shared, self._setting.lock_store
        if store is None:
            return self.play(steps)
        # What one test types, the app may show to the next.
        self.performer.seats.typed_values.update(shared.literals_typed_in(script))
        locking = self._locking = LockSlots(
            shared.locks_in(store),
            shared.path_of(script.file),
            script.file,
            is_frozen=self._setting.is_frozen,
            may_write=self._setting.may_write_locks,
        )
        locking.open(case, steps, self._setting.config.testid_attribute, shared.secrets)
        try:
            return self.play(steps)
        finally:
            self._locking = None
            # A store that keeps its locks in no file is the same in every checkout.
            if (fresh := locking.save(shared.secrets)) and (
                lock := store.path_for(shared.path_of(script.file))
            ).is_file():
                self.result.locked = self.result.locked or {}
                self.result.locked.setdefault(relative_path(lock, shared.root), {}).update(fresh)
            self.result.warnings += [locking.trouble] if locking.trouble else []

    def play(self, steps: list[PlannedStep], refusal: Failure | None = None) -> list[StepResult]:
        """With a `refusal`, the first line fails with it and nothing is run."""
        lines = [line for step in steps for line in step.lines]
        require_separate_lanes(steps, self.performer.default_profile)
        self.performer.foresee(lines)
        self.performer.has_only_requests = has_only_requests(lines)
        self._take_seats(lines)
        if self._presenter and not refusal:
            self._presenter.foresee(lines)
            self._open_seats(lines)
        first = len(self.result.steps)
        results = [step_result(step) for step in steps]
        self.result.steps += results
        self.performer.backs_up_cookies |= any(
            line.statement.keyword == "request" for step in steps if step.is_cleanup for line in step.lines
        )
        has_cleanups, has_failed, position = any(step.is_cleanup for step in steps), False, 0
        cleanups = Cleanups(self.performer, self.on_interrupt if has_cleanups else lambda: None)
        for at, (step, result) in enumerate(zip(steps, results, strict=True)):
            play = functools.partial(self._play_step, step, result, lines, position)
            with cleanups.guaranteed():
                if refusal and at == 0:
                    self.performer.refuse(step.lines[0], result.commands[0], refusal)
                    result.commands[0].diagnosis = self.performer.seat.witness.diagnose(None, refusal.reason)
                    result.status = Status.FAILED
                elif step.is_cleanup and not refusal:
                    cleanups.run(step, result, steps[at + 1 :], play)
                elif not (refusal or has_failed or cleanups.cause):
                    play()
            has_failed |= result.status is Status.FAILED
            position += len(step.lines)
            with cleanups.guaranteed():
                self._announce(result)
        self.performer.screenshotter.finish()
        self._sum_up()
        cleanups.raise_cause()
        return self.result.steps[first:]

    def _announce(self, step: StepResult) -> None:
        if self.on_step:
            self.performer.screenshotter.finish()
            self._sum_up()
            self.on_step(step)

    def _take_seats(self, lines: list[Line]) -> None:
        performer = self.performer
        seats = {seat.name: seat for seat in map(performer.seat_of, lines)}
        for seat in seats.values():
            performer.foresee(sign_in.login_lines(performer, seat))
        performer.seats.claim(seats)

    def note_open_dialogs(self) -> None:
        self.result.warnings += self.performer.unanswered_dialogs()
        self._sum_up()

    def finish(self) -> None:
        self.performer.screenshotter.finish()
        self.result.base_url = fit_to_show(self._setting.base_url, self._setting.shared.secrets)
        self.note_open_dialogs()
        with contextlib.ExitStack() as stack:
            if self._presenter:
                stack.callback(self._presenter.finish)
            try:
                self.end_filming()
            finally:
                self.performer.seats.close()
            self._sum_up()
            self.result.duration_ms = round((time.monotonic() - self._started) * 1000)

    def end_filming(self) -> None:
        if self._presenter:
            self._presenter.cut()

    def start_afresh(self) -> None:
        """The next test gets a context and variables of its own, and adds to the same result."""
        self.performer.seats.close()
        self.performer = CommandRunner(self._setting, self.result)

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

    def _play_step(self, step: PlannedStep, result: StepResult, all_lines: list[Line], position: int) -> None:
        performer, turn = self.performer, _Turn(step, result, all_lines, position)
        performer.seats.begin_step(step.name, continues=step.continues, only=self._lane)
        result.status = Status.PASSED
        if all(line.is_staging for line in step.lines):
            result.warnings.append(NO_ASSERTION)
        shown = [line for line in step.lines if line.needs_browser or line.statement.keyword == "call"]
        try:
            if self._presenter:
                self._presenter.begin_step(step, result, list(map(performer.seat_of, shown)))
            is_whole = self._play_lines(turn, range(len(step.lines)), threading.Event())
            stages = [self._lane.stage] if self._lane else performer.seats.stages
            due = rechecks.take_those_of(result, stages, rechecks.OF_A_STEP)
            is_whole = is_whole and self._recheck(result, due)
        except BaseException:
            # Ctrl-C, a time limit, or a browser that does not start. The test's message says which.
            result.status = Status.FAILED
            raise
        statuses = {command.status for command in result.commands}
        if Status.FAILED in statuses:
            result.status = Status.FAILED
        elif not is_whole:
            result.status = Status.SKIPPED
        elif Status.REPAIRED in statuses:
            result.status = Status.REPAIRED
        if performer.is_short_of_time:
            return
        if result.status is Status.FAILED and not self._lane:
            self.on_failure(result, next(one for one in reversed(result.commands) if one.status is Status.FAILED))
        elif is_whole and shown and self._setting.screenshots_all_steps:
            performer.seat = performer.seat_of(next(one for one in reversed(step.lines) if not one.is_staging))
            if performer.stage.context and not performer.stage.desk:
                performer.screenshotter.begin(performer.stage, result, (self._number_of(result), len(step.lines)))
        performer.leave_fragments()

    def _play_lines(self, turn: _Turn, places: Iterable[int], stop: threading.Event) -> bool:
        """Whether all of them were played. A failure sets `stop`."""
        performer, step, result = self.performer, turn.step, turn.result
        done_by_lanes: set[int] = set()
        for at in (at for at in places if at not in done_by_lanes):
            if stop.is_set():
                break
            line = step.lines[at]
            stages = [performer.seat_of(line).stage] * line.may_change_page
            if not self._recheck(result, due := rechecks.take_those_of(result, stages, [Due.NEXT_ACTION])):
                stop.set()
                break
            if line.statement.keyword == "type":
                rechecks.keep_through_typing(due[-_KEPT_THROUGH_TYPING:])
            failure = self._present_line(turn, at)
            command, numbers = result.commands[at], (self._number_of(result), at + 1)
            performer.screenshotter.file_repairs(performer.stage, command, numbers)
            if failure:
                stop.set()
            if isinstance(failure, Unset) and step.is_cleanup:
                result.commands[at] = line_result(line)
            elif failure:
                self._explain(result, at)
            elif line.statement.keyword == "together":
                done_by_lanes |= self._play_together(turn, at, stop)
        return not stop.is_set()

    def _recheck(self, step: StepResult, due: list[Recheck]) -> bool:
        """Whether what these lines claimed is still true. If not, the line that claimed it fails."""
        if (at := rechecks.first_untrue(self.performer, step, due)) is not None:
            self._explain(step, at)
        return at is None

    def _explain(self, step: StepResult, at: int) -> None:
        if not self.performer.is_short_of_time:
            with self._explaining:
                self.performer.explain_failure(step, step.commands[at], (self._number_of(step), at + 1))
        blame_run_lines(step.commands[: at + 1])

    def _present_line(self, turn: _Turn, at: int) -> Failure | None:
        line, presenter = turn.step.lines[at], self._presenter
        seat = self.performer.seat_of(line)
        if presenter:
            seat.stage.presenter = presenter
            presenter.before_line(turn.step, line, seat)
        failure = self._play_line(turn.step, turn.result, at, turn.all_lines, turn.position + at)
        if presenter and not line.is_staging:
            presenter.after_line(turn.step, line, seat, turn.result.commands[at])
        return failure

    def _play_together(self, turn: _Turn, opening: int, stop: threading.Event) -> set[int]:
        """Gives the places of the block's lines."""
        performer, lines = self.performer, turn.step.lines
        lanes = lanes_of(lines, opening, performer.default_profile)
        self._open_seats(lines[at] for places in lanes.values() for at in places)
        earlier, players = list(self.result.steps), [copy.copy(self) for _ in lanes]
        for player, name in zip(players, lanes, strict=True):
            player.performer, player._lane, player.on_step = performer.for_lane(), performer.seats.of(name), None
        plays = [
            functools.partial(one._play_lines, turn, places, stop)
            for one, places in zip(players, lanes.values(), strict=True)
        ]
        if plays:
            run_lanes(plays, stop, self._setting.shared.pool)
        for player in players:
            player.performer.screenshotter.finish()
            if any(turn.result.commands[at].status is Status.FAILED for at in lanes[player.performer.seat.name]):
                performer.seat = player.performer.seat
        # Hooks run on the user's thread.
        for added in (step for step in self.result.steps if all(step is not other for other in earlier)):
            self._announce(added)
        return {at for places in lanes.values() for at in places}

    def _open_seats(self, lines: Iterable[Line]) -> None:
        """So that no one waits for a Chrome to start. One that cannot be opened fails its first command."""
        seats = (self.performer.seat_of(one) for one in lines if one.needs_browser or one.statement.keyword == "call")
        for seat in (seat for seat in seats if seat.name or not self.performer.has_only_requests):
            with contextlib.suppress(Failure):
                self.performer.seats.open(seat)

    def _number_of(self, result: StepResult) -> int:
        return next(at for at, other in enumerate(self.result.steps, 1) if other is result)

    def _play_line(
        self, step: PlannedStep, result: StepResult, at: int, all_lines: list[Line], position: int
    ) -> Failure | None:
        performer, line = self.performer, step.lines[at]
        seat, locking = performer.seat_of(line), None if step.is_sign_in else self._locking
        slots = locking.slots_at(position) if locking else []
        refusal = locking.refusal_of(slots) if locking else None
        if not refusal and sign_in.is_to_refresh(performer, seat):
            refusal = self._sign_in(seat, step, result)
        if not refusal:
            to_remember = self._to_remember(seat, text_waits_after(all_lines, position)) if line.is_action else []
            failure = performer.perform(line, result.commands[at], to_remember, slots)
            if not sign_in.has_expired(performer, seat, line, failure):
                return failure
            asked_url, result.commands[at] = seat.stage.asked_url, line_result(line)
            refusal = self._sign_in(seat, step, result)
            if not refusal:
                if line.statement.keyword == "call":
                    sign_in.go_back(performer, seat, asked_url)
                return performer.perform(line, result.commands[at], to_remember, slots)
        performer.refuse(line, result.commands[at], refusal)
        return refusal

    def _sign_in(self, seat: Seat, waiting: PlannedStep, before: StepResult) -> Failure | None:
        """Plays the profile's login as a step of its own."""
        with sign_in.signing_in(self.performer, seat, waiting.head) as step:
            result = step_result(step)
            self.result.steps.insert(self._number_of(before) - 1, result)
            self._play_step(step, result, list(step.lines), 0)
        self._announce(result)
        self.performer.seats.begin_step(waiting.name, continues=False, only=self._lane)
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
