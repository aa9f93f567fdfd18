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
from pytest_aite.engine.runner import rechecks
from pytest_aite.engine.runner.login import LoginFailed
from pytest_aite.engine.runner.parallel import run_lanes
from pytest_aite.engine.runner.step_results import blame_run_lines, line_result, step_result
from pytest_aite.engine.runner.text_changes import texts_to_remember
from pytest_aite.language.grammar import Trait
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.language.together import lanes_of
from pytest_aite.results import NO_ASSERTION, CommandResult, Status, StepResult, TestResult

_KEPT_THROUGH_TYPING = 2
"""How many of the last fields are read again. Reading all would take quadratic time."""


@dataclass
class RunningStep:
    step: PlannedStep
    result: StepResult
    all_lines: Sequence[Line]
    """Of the whole test."""
    position: int
    """That of its first line among them."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set by a failure that ends the test."""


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
            self._run_lines(running, range(len(step.lines)))
            due = rechecks.take_those_of(
                commands, result, [self.lane] if self.lane else commands.sessions, rechecks.OF_A_STEP
            )
            is_whole = not running.stop.is_set() and self._recheck(running, due)
        except BaseException:
            # Ctrl-C, a time limit, or a browser that does not start. The test's message says which.
            result.status = Status.FAILED
            running.stop.set()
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

    def _run_lines(self, running: RunningStep, places: Iterable[int]) -> None:
        commands, step, result, stop = self.commands, running.step, running.result, running.stop
        done_by_lanes: set[int] = set()
        for at in (at for at in places if at not in done_by_lanes):
            if stop.is_set():
                break
            line = step.lines[at]
            sessions = [commands.session_of(line)] * line.may_change_page
            if not self._recheck(running, due := rechecks.take_those_of(commands, result, sessions, [Due.NEXT_ACTION])):
                break
            if line.has(Trait.TYPES):
                rechecks.keep_through_typing(due[-_KEPT_THROUGH_TYPING:])
            try:
                outcome = self._run_line(running, at)
            except LoginFailed:
                stop.set()
                break
            if outcome.failure and not outcome.result.is_soft:
                stop.set()
            if isinstance(outcome.failure, Unset) and step.is_cleanup:
                result.commands[at] = line_result(line)
            elif outcome.failure:
                self._explain(outcome, result, at)
            elif line.statement.keyword == "together":
                done_by_lanes |= self._run_together(running, at)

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
        if refusal := lock_slots.refusal_of(slots) if lock_slots else None:
            return commands.refuse(line, results[at], refusal)

        def run() -> Outcome:
            remembered = texts_to_remember(commands, session, running.all_lines, position) if line.is_action else []
            return commands.run(line, results[at], remembered, slots)

        if not session.profile.login or not line.may_use_browser or running.step.is_sign_in:
            return run()
        from pytest_aite.engine.runner.sign_in import SignIn

        sign_in = SignIn(commands, session, functools.partial(self._run_login, session, running))
        try:
            if not session.is_prepared:
                sign_in.prepare(running.all_lines)
            outcome = run()
            if not sign_in.renew_after(line, outcome.failure):
                return outcome
        except Failure as refusal:
            results[at] = line_result(line)
            return commands.refuse(line, results[at], refusal)
        except LoginFailed:
            results[at] = line_result(line)
            raise
        results[at] = line_result(line)
        return run()

    def _run_login(self, session: UserSession, waiting: RunningStep, lines: Sequence[Line]) -> CommandResult | None:
        """As a step of its own, before the one that waits for it. Gives the command that failed."""
        step = PlannedStep(f"Sign in as {session.name}", waiting.step.head, tuple(lines), is_sign_in=True)
        result, lane = step_result(step), self.lane and self.commands.sessions.of(session.name)
        self.test_result.steps.insert(self._numbers(waiting.result, 0)[0] - 1, result)
        dataclasses.replace(self, lane=lane).run(RunningStep(step, result, step.lines, 0))
        self.on_sign_in(result)
        self.commands.begin_step(waiting.step.name, only=self.lane)
        return next((one for one in reversed(result.commands) if one.status is Status.FAILED), None)

    def _run_together(self, running: RunningStep, opening: int) -> set[int]:
        """Gives the places of the block's lines."""
        commands, lines = self.commands, running.step.lines
        lanes = lanes_of(lines, opening, commands.default_profile)
        self.open_sessions(lines[at] for places in lanes.values() for at in places)
        sign_ins: list[StepResult] = []

        def run_lane(name: str | None) -> None:
            lane = dataclasses.replace(
                self, commands=commands.for_lane(), lane=commands.sessions.of(name), on_sign_in=sign_ins.append
            )
            lane._run_lines(running, lanes[name])
            commands.notify(lambda observer: observer.complete_results())

        if lanes:
            run_lanes([functools.partial(run_lane, name) for name in lanes], running.stop, commands.options.worker.pool)
        for name, places in lanes.items():
            if any(running.result.commands[at].status is Status.FAILED for at in places):
                commands.session = commands.sessions.of(name)
        # pytest's hooks run on the test's thread.
        for result in sign_ins:
            self.on_sign_in(result)
        return {at for places in lanes.values() for at in places}

    def _recheck(self, running: RunningStep, due: list[Recheck]) -> bool:
        """Whether the test may go on. If what a line claimed is no longer true, that line fails."""
        step = running.result
        for outcome in rechecks.untrue(self.commands, due):
            self._explain(outcome, step, next(at for at, one in enumerate(step.commands) if one is outcome.result))
            if not outcome.result.is_soft:
                running.stop.set()
                return False
        return True

    def _explain(self, outcome: Outcome, step: StepResult, at: int) -> None:
        if not self.commands.test.is_stopping:
            with self.explaining:
                self.commands.explain(outcome, step, self._numbers(step, at))
        blame_run_lines(step.commands[: at + 1])

    def _numbers(self, step: StepResult, at: int) -> Numbers:
        return next(number for number, other in enumerate(self.test_result.steps, 1) if other is step), at + 1
