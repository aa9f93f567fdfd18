"""Runs one step: its lines in order, its `together` blocks, and any sign-in that a line needs."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command_context import Due, Recheck
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.lock_slots import LockSlots
from pytest_aite.engine.context.observer import Numbers
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.context.variables import Unset
from pytest_aite.engine.runner import rechecks, sign_in
from pytest_aite.engine.runner.parallel import run_lanes
from pytest_aite.engine.runner.step_results import blame_run_lines, line_result, step_result
from pytest_aite.engine.runner.text_changes import texts_to_remember
from pytest_aite.language.grammar import Trait
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.language.together import lanes_of
from pytest_aite.results import NO_ASSERTION, CommandResult, Reason, Status, StepResult, TestResult

_KEPT_THROUGH_TYPING = 2
"""How many of the last fields are read again. Reading all would take quadratic time."""


@dataclass(frozen=True)
class RunningStep:
    step: PlannedStep
    result: StepResult
    all_lines: Sequence[Line]
    """Of the whole test."""
    position: int
    """That of its first line among them."""


@dataclass
class StepRunner:
    commands: CommandRunner
    test_result: TestResult
    lock_slots: LockSlots | None
    on_sign_in: Callable[[StepResult], object]
    on_failure: Callable[[StepResult, CommandResult], object]
    lane: UserSession | None = None
    """Set where it runs one profile's part of a `together` block."""
    explaining: threading.Lock = field(default_factory=threading.Lock)

    def run(self, running: RunningStep) -> None:
        commands, step, result = self.commands, running.step, running.result
        commands.begin_step(step.name, continues=step.continues, only=self.lane)
        result.status = Status.PASSED
        if all(line.is_staging for line in step.lines):
            result.warnings.append(NO_ASSERTION)
        shown = [commands.session_of(line) for line in step.lines if line.may_use_browser]
        try:
            commands.notify(lambda observer: observer.before_step(step, result, shown))
            is_whole = self._run_lines(running, range(len(step.lines)), threading.Event())
            due = rechecks.take_those_of(
                commands, result, [self.lane] if self.lane else commands.sessions, rechecks.OF_A_STEP
            )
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
        if commands.test.is_stopping:
            return
        if result.status is Status.FAILED and not self.lane:
            self.on_failure(result, next(one for one in reversed(result.commands) if one.status is Status.FAILED))
        elif is_whole and shown:
            last = commands.session_of(next(one for one in reversed(step.lines) if not one.is_staging))
            commands.notify(
                lambda observer: observer.after_step(result, last, self._numbers(result, len(step.lines) - 1))
            )
        commands.leave_fragments()

    def open_sessions(self, lines: Iterable[Line]) -> None:
        """So that no one waits for a browser to start. One that cannot be opened fails its first command."""
        for session in (self.commands.session_of(line) for line in lines if line.may_use_browser):
            if session.name or not self.commands.test.has_only_requests:
                with contextlib.suppress(Failure):
                    self.commands.sessions.open(session)

    def _run_lines(self, running: RunningStep, places: Iterable[int], stop: threading.Event) -> bool:
        """Whether all of them were run. A failure sets `stop`."""
        commands, step, result = self.commands, running.step, running.result
        done_by_lanes: set[int] = set()
        for at in (at for at in places if at not in done_by_lanes):
            if stop.is_set():
                break
            line = step.lines[at]
            sessions = [commands.session_of(line)] * line.may_change_page
            if not self._recheck(result, due := rechecks.take_those_of(commands, result, sessions, [Due.NEXT_ACTION])):
                stop.set()
                break
            if line.has(Trait.TYPES):
                rechecks.keep_through_typing(due[-_KEPT_THROUGH_TYPING:])
            outcome = self._run_line(running, at)
            if outcome.failure:
                stop.set()
            if isinstance(outcome.failure, Unset) and step.is_cleanup:
                result.commands[at] = line_result(line)
            elif outcome.failure:
                self._explain(outcome, result, at)
            elif line.statement.keyword == "together":
                done_by_lanes |= self._run_together(running, at, stop)
        return not stop.is_set()

    def _run_line(self, running: RunningStep, at: int) -> Outcome:
        step, result, line = running.step, running.result, running.step.lines[at]
        session = self.commands.session_of(line)
        self.commands.notify(lambda observer: observer.before_line(step, line, session))
        outcome = self._run_signed_in(running, at, session)
        numbers = self._numbers(result, at)
        self.commands.notify(lambda observer: observer.after_line(step, line, session, result.commands[at], numbers))
        return outcome

    def _run_signed_in(self, running: RunningStep, at: int, session: UserSession) -> Outcome:
        """The line is run again after a sign-in, if it finds that the profile's session has expired."""
        commands, line, results = self.commands, running.step.lines[at], running.result.commands
        lock_slots, position = None if running.step.is_sign_in else self.lock_slots, running.position + at
        slots = lock_slots.slots_at(position) if lock_slots else []
        refusal = lock_slots.refusal_of(slots) if lock_slots else None
        if not refusal and sign_in.is_to_refresh(commands, session):
            refusal = self._sign_in(session, running)
        if refusal:
            return commands.refuse(line, results[at], refusal)
        to_remember = texts_to_remember(commands, session, running.all_lines, position) if line.is_action else []
        outcome = commands.run(line, results[at], to_remember, slots)
        if not sign_in.has_expired(commands, session, line, outcome.failure):
            return outcome
        asked_url, results[at] = session.asked_url, line_result(line)
        if refusal := self._sign_in(session, running):
            return commands.refuse(line, results[at], refusal)
        if line.has(Trait.RUNS_COMMANDS):
            sign_in.go_back(commands, session, asked_url)
        return commands.run(line, results[at], to_remember, slots)

    def _sign_in(self, session: UserSession, waiting: RunningStep) -> Failure | None:
        """Runs the profile's login as a step of its own, before the one that waits for it."""
        with sign_in.signing_in(self.commands, session, waiting.step.head) as step:
            result = step_result(step)
            self.test_result.steps.insert(self._numbers(waiting.result, 0)[0] - 1, result)
            self.run(RunningStep(step, result, step.lines, 0))
        self.on_sign_in(result)
        self.commands.begin_step(waiting.step.name, only=self.lane)
        if result.status is Status.FAILED:
            return Failure(Reason.PRE_STATE, f'the profile "{session.name}" could not be signed in')
        session.update_profile(signed_in_by=self.commands.options.worker.pool.run_id)
        return None

    def _run_together(self, running: RunningStep, opening: int, stop: threading.Event) -> set[int]:
        """Gives the places of the block's lines."""
        commands, lines = self.commands, running.step.lines
        lanes = lanes_of(lines, opening, commands.default_profile)
        self.open_sessions(lines[at] for places in lanes.values() for at in places)
        sign_ins: list[StepResult] = []

        def run_lane(name: str | None) -> None:
            lane = dataclasses.replace(
                self, commands=commands.for_lane(), lane=commands.sessions.of(name), on_sign_in=sign_ins.append
            )
            lane._run_lines(running, lanes[name], stop)
            commands.notify(lambda observer: observer.complete_results())

        if lanes:
            run_lanes([functools.partial(run_lane, name) for name in lanes], stop, commands.options.worker.pool)
        for name, places in lanes.items():
            if any(running.result.commands[at].status is Status.FAILED for at in places):
                commands.session = commands.sessions.of(name)
        # pytest's hooks run on the test's thread.
        for result in sign_ins:
            self.on_sign_in(result)
        return {at for places in lanes.values() for at in places}

    def _recheck(self, step: StepResult, due: list[Recheck]) -> bool:
        """Whether what these lines claimed is still true. If not, the line that claimed it fails."""
        if outcome := rechecks.first_untrue(self.commands, due):
            self._explain(outcome, step, next(at for at, one in enumerate(step.commands) if one is outcome.result))
        return outcome is None

    def _explain(self, outcome: Outcome, step: StepResult, at: int) -> None:
        if not self.commands.test.is_stopping:
            with self.explaining:
                self.commands.explain(outcome, step, self._numbers(step, at))
        blame_run_lines(step.commands[: at + 1])

    def _numbers(self, step: StepResult, at: int) -> Numbers:
        return next(number for number, other in enumerate(self.test_result.steps, 1) if other is step), at + 1
