"""Whether a cleanup step is run, and how long it may take once something has stopped its test."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator

from pytest_aite.browser.loop import OutOfTime
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.language.linker import variable_set_by, variables_used_by
from pytest_aite.language.plan import PlannedStep, has_only_requests
from pytest_aite.language.sessions import is_session_check
from pytest_aite.results import Status, StepResult

GRACE_SECONDS = 8
"""For all of a test's cleanups. Docker and GitHub Actions kill a process 10 s after they have signalled it."""
_KEPT_FOR_REQUESTS = 2
"""Of that time, for each later cleanup that only sends requests, so that one that hangs cannot hold it back."""


class Cleanups:
    """Holds back whatever ends a test early until its cleanups have run."""

    def __init__(self, commands: CommandRunner, on_interrupt: Callable[[], object]) -> None:
        self._commands, self._pool, self._on_interrupt = commands, commands.options.worker.pool, on_interrupt
        self.cause: BaseException | None = None
        self._ends_at: float | None = None
        """Set by Ctrl-C, a signal or a time limit, and not by an error."""
        self._has_run_out = False

    @contextlib.contextmanager
    def guaranteed(self) -> Iterator[None]:
        """Only a second Ctrl-C gets out of this."""
        try:
            yield
        except BaseException as error:
            self._commands.notify(lambda observer: observer.on_interrupt())
            if not self._holds_back(error):
                self._pool.disconnect()
                raise

    def raise_cause(self) -> None:
        __tracebackhide__ = True
        if self._has_run_out:
            self._pool.disconnect()
        if self.cause:
            raise self.cause

    def run(
        self, step: PlannedStep, result: StepResult, later: list[PlannedStep], run_step: Callable[[], None]
    ) -> None:
        commands = self._commands
        commands.leave_fragments()
        if not _may_clean_up(commands, step):
            return
        is_requests, *others = (has_only_requests(list(one.lines)) for one in (step, *later))
        trouble, waiting = None, sum(others)
        try:
            with self._in_cleanup(min(_KEPT_FOR_REQUESTS * waiting, GRACE_SECONDS * waiting / (waiting + 1))):
                if self._ends_at and not is_requests:
                    for context in commands.sessions.contexts():
                        self._pool.run(context.dismiss_dialogs())
                run_step()
        except OutOfTime:
            result.status, self._has_run_out = Status.FAILED, True
            trouble = f"did not end within the {GRACE_SECONDS} s that cleanups get after an interrupt"
        except BaseException:
            trouble = "was cut short"
            raise
        finally:
            # pytest shows only what stopped the test.
            failed = (one for one in reversed(result.commands) if self.cause and one.status is Status.FAILED)
            if trouble := trouble or next((f"failed: {one.reason}: {one.message}" for one in failed), None):
                result.warnings.append(f'the cleanup "{step.name}" {trouble}')

    def _holds_back(self, error: BaseException) -> bool:
        if isinstance(error, Exception):
            self.cause = self.cause or error
        elif isinstance(self.cause, KeyboardInterrupt):
            return not isinstance(error, KeyboardInterrupt)
        else:
            self.cause = error
            if not self._ends_at:
                self._ends_at = time.monotonic() + GRACE_SECONDS
                self._on_interrupt()
        return True

    @contextlib.contextmanager
    def _in_cleanup(self, reserve: float) -> Iterator[None]:
        """An interrupt does not cut the cleanup short, but begins the grace time."""
        limits = self._pool.wait_limits

        def set_deadline() -> None:
            limits.deadline = self._ends_at and self._ends_at - reserve

        def puts_off(interrupt: BaseException) -> bool:
            goes_on = self._holds_back(interrupt)
            set_deadline()
            return goes_on

        before, limits.puts_off, self._commands.test.is_in_cleanup = limits.puts_off, puts_off, True
        set_deadline()
        try:
            yield
        finally:
            limits.deadline, limits.puts_off, self._commands.test.is_in_cleanup = None, before, False


def _may_clean_up(commands: CommandRunner, step: PlannedStep) -> bool:
    """A cleanup that needs what was never made does nothing at all, not even its first commands."""
    known = {name.lower() for name in commands.variables.names()}
    # Whoever is signed in there is not known to be the test's account, and even a `goto` may change something.
    used = [(commands.session_of(line), line.statement) for line in step.lines if line.statement.keyword != "run"]
    for unchecked in {session.name for session, _ in used if session.awaits_check}:
        there = (one for session, one in used if session.name == unchecked and one.keyword != "goto")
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
