"""Runs one line at a time in its user's session, and writes down what happened."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pytest_aite.browser.errors import LaunchError
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.commands.dispatch import dispatch, failure_of, handler_of, observed
from pytest_aite.engine.commands.results import record
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.command import NO_COMMAND, Command
from pytest_aite.engine.context.command_context import CommandContext, Recheck, RunningTest
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.handlers import PageHandler, ScriptAccess, ScriptHandler
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.lock_slots import LockSlot
from pytest_aite.engine.context.observer import Numbers, Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.context.sessions import Sessions
from pytest_aite.engine.context.variables import Variables
from pytest_aite.engine.context.worker import typed_by
from pytest_aite.engine.observers.audit.auditor import Auditor
from pytest_aite.engine.observers.diagnosis import Diagnoser
from pytest_aite.engine.observers.dismissing import Dismisser
from pytest_aite.engine.observers.history import LineHistory
from pytest_aite.engine.observers.last_pass import LastPassKeeper
from pytest_aite.engine.observers.screenshots import Screenshotter
from pytest_aite.engine.observers.trace.tracer import Tracer
from pytest_aite.language.grammar import Trait
from pytest_aite.language.linker import Linker, variable_set_by
from pytest_aite.language.plan import Line
from pytest_aite.language.sessions import may_precede_check, unchecked
from pytest_aite.language.tree import Reference
from pytest_aite.repair.normalize import placeholder_for
from pytest_aite.results import CommandResult, Reason, Status, StepResult, TestResult
from pytest_aite.support.urls import host_of


class CommandRunner:
    """Its methods are for one thread. `for_lane` gives one for another."""

    def __init__(
        self, test: RunningTest, sessions: Sessions, observers: Sequence[Observer], variables: Variables
    ) -> None:
        self.test, self.sessions, self.observers, self.variables = test, sessions, observers, variables
        self.options, self.default_profile = test.options, test.options.profile
        self.session = sessions.of(None)
        """That of the latest line."""
        self._pool, self._secrets = test.options.worker.pool, test.options.worker.secrets
        self._kept_depth = 0
        self._is_aside = False

    @classmethod
    def for_test(cls, options: RunOptions, result: TestResult, added: Sequence[Observer] = ()) -> CommandRunner:
        artifacts = Artifacts(options.run_folder, result.id, result.file, len(result.earlier_attempts) + 1)
        sessions = Sessions(options, result, artifacts)
        variables = Variables(options.worker.secrets)
        history = LineHistory(options)
        last_pass = LastPassKeeper(options, history, result, variables.text(Reference("unique")))
        # A failure's screenshot may scroll the page, and the diagnosis reads what was found for it.
        observers = [
            history,
            last_pass,
            Tracer(options, history),
            Screenshotter(options, artifacts),
            Diagnoser(options, sessions, history, last_pass),
            Auditor(options),
            Dismisser(),
            *added,
        ]
        return cls(
            RunningTest(options, observers, options.timeout, artifacts, result.file),
            sessions,
            observers,
            variables,
        )

    def for_lane(self) -> CommandRunner:
        """For one profile's lines in a `together` block."""
        lane = CommandRunner(self.test, self.sessions, self.observers, self.variables.for_lane())
        lane.default_profile, lane._kept_depth, lane._is_aside = self.default_profile, self._kept_depth, self._is_aside
        return lane

    @property
    def linker(self) -> Linker:
        return self.options.worker.linker

    def session_of(self, line: Line) -> UserSession:
        return self.sessions.of(line.profile or self.default_profile)

    def notify(self, hook: Callable[[Observer], None]) -> None:
        for observer in self.observers:
            hook(observer)

    def prepare(self, lines: Sequence[Line]) -> None:
        """Learns the secrets before a page can show one, and the hosts before the browser starts."""
        self.options.worker.note_secrets(line.statement for line in lines)
        sessions = self.sessions
        sessions.needs_clock |= any(line.statement.keyword == "advance" for line in lines)
        sessions.goes_offline |= any(line.statement.keyword == "offline" for line in lines)
        sessions.checks_clipboard |= any(line.statement.form == "clipboard" for line in lines)
        if any(line.statement.keyword == "mock" for line in lines):
            sessions.expect_mocks()
        for line in (line for line in lines if line.has(Trait.OPENS_URL | Trait.SENDS_REQUEST)):
            with contextlib.suppress(Failure):
                url = self.variables.read(line.statement.values[-1]).strip()
                sessions.first_url = sessions.first_url or (url if host_of(url) else None)
                self.options.worker.note_urls([url] * line.has(Trait.OPENS_URL))

    def begin_step(self, name: str, *, continues: bool = False, only: UserSession | None = None) -> None:
        sessions = [only] if only else list(self.sessions)
        self.notify(lambda observer: observer.on_step_name(name, sessions))
        for context in (one.context for one in sessions if one.context and not continues):
            context.test.inflight.of_step, context.test.downloads.of_step = [], []

    def leave_fragments(self, depth: int = 0) -> None:
        self.variables.leave_fragments(depth + self._kept_depth)

    @contextlib.contextmanager
    def aside(self, session: UserSession) -> Iterator[None]:
        """For lines that are not the test's own. They run as the given user, and see the fragments that are running."""
        before = self._kept_depth, self.default_profile, self._is_aside
        self._kept_depth, self.default_profile, self._is_aside = len(self.variables.timeouts), session.name, True
        try:
            yield
        finally:
            self.leave_fragments()
            self.session, (self._kept_depth, self.default_profile, self._is_aside) = session, before

    def blank_context(self, session: UserSession | None = None) -> CommandContext:
        """For a query that no line asked for."""
        result = CommandResult(file="", line=0, source="")
        return CommandContext(self.test, session or self.session, NO_COMMAND, self.test.timeout, result)

    def run(
        self,
        line: Line,
        result: CommandResult | None = None,
        to_remember: Iterable[Locator] = (),
        slots: Sequence[LockSlot] = (),
    ) -> Outcome:
        """A failure is also written into `result`. Raises LaunchError."""
        result = result or CommandResult(file=line.file, line=line.statement.line, source=line.statement.source)
        self.leave_fragments(len(line.via))
        session = self.session = self.session_of(line)
        self.notify(lambda observer: observer.before_dispatch(line, session))
        is_exempt = self._is_aside and session.name == self.default_profile
        if session.awaits_check and not is_exempt and not may_precede_check(line.statement):
            return self.refuse(line, result, Failure(Reason.PRE_STATE, unchecked(session.name or "")))
        result.profile = None if line.is_staging else session.name
        try:
            ctx = self._context_for(line, result, slots)
            ctx.to_remember = list(to_remember)
        except Failure as failure:
            return self._recorded(self._failed(Outcome(line, result, self.blank_context(), failure, time.monotonic())))
        try:
            outcome = self._dispatch(line, ctx)
        finally:
            for recheck in ctx.rechecks:
                recheck.line = recheck.line or (line, result)
        if not outcome.failure:
            if name := variable_set_by(line.statement):
                self.variables.set(name, ctx.output)
            passed = (
                Status.REPAIRED if result.repair else Status.PASSED_AFTER_RETRY if result.retries else Status.PASSED
            )
            result.status = Status.SKIPPED if ctx.is_skipped else passed
        return self._recorded(outcome)

    def refuse(self, line: Line, result: CommandResult, failure: Failure) -> Outcome:
        """The line fails without being run."""
        self.session = self.session_of(line)
        result.profile = self.session.name
        return self._recorded(Outcome(line, result, self.blank_context(), failure))

    def recheck(self, recheck: Recheck, line: Line, result: CommandResult) -> Outcome:
        session, began = self.session_of(line), time.monotonic()
        ctx = CommandContext(self.test, session, recheck.ctx.command, recheck.ctx.timeout, result)
        # Keys that it sends are no action of the script's.
        ctx.has_acted = True
        failure = self._pool.run(failure_of(ctx, recheck.work)) if session.context else None
        outcome = Outcome(line, result, ctx, failure, began)
        if failure:
            self.session, ctx.has_acted = session, False
            self._failed(outcome)
        return self._recorded(outcome)

    def explain(self, outcome: Outcome, step: StepResult, numbers: Numbers) -> None:
        """Makes the page usable again after a failure, and has the observers add what they can."""
        if context := outcome.ctx.session.context:
            self._pool.run(context.dismiss_dialogs())
            outcome.ctx.session.after_dialog = None
            self.note_hang(outcome)
            if outcome.is_page_hung:
                self._pool.run(context.stop_scripts())
        self.notify(lambda observer: observer.on_failure(outcome, step, numbers))

    def note_hang(self, outcome: Outcome) -> None:
        """A command that only waited, as for a page to load, has not found out why nothing came."""
        if outcome.failure and outcome.began is not None and (context := outcome.ctx.session.context):
            outcome.is_page_hung = outcome.failure.is_page_hung or self._pool.run(context.is_page_hung())
            outcome.is_browser_hung = outcome.is_page_hung and self._pool.run(context.is_browser_hung())

    def _context_for(self, line: Line, result: CommandResult, slots: Sequence[LockSlot]) -> CommandContext:
        """Raises Failure."""
        variables, typed_values = self.variables, self.test.typed_values
        command = Command.of(line.statement, self.options.worker.path_of(line.file).parent, variables)
        timeout = variables.timeouts[-1] if variables.timeouts else self.test.timeout
        timeout = command.option("timeout", max(timeout, MIN_LOAD_SECONDS) if line.has(Trait.OPENS_URL) else timeout)
        ctx = CommandContext(self.test, self.session, command, timeout, result)
        ctx.slots = {command.locators[slot.number]: slot for slot in slots if not slot.is_absence}
        ctx.absence_slot = next((slot for slot in slots if slot.is_absence), None)
        typed_values[variables.text(Reference("unique"))] = placeholder_for("${unique}")
        if typed := typed_by(line.statement):
            typed_values[variables.read(typed)] = placeholder_for(typed.raw)
        return ctx

    def _dispatch(self, line: Line, ctx: CommandContext, given: PageHandler | None = None) -> Outcome:
        try:
            self._open_session(line, ctx.session, needs_page=line.needs_browser or given is not None)
        except Failure as failure:
            return Outcome(line, ctx.result, ctx, failure)
        handler = given or handler_of(line.statement)
        if isinstance(handler, ScriptHandler):
            return self._run_in_this_thread(line, ctx, handler)
        ctx.restart_clock()
        began = time.monotonic()
        outcome = self._pool.run(dispatch(line, ctx, handler, self.observers))
        ctx.result.duration_ms = round((time.monotonic() - began) * 1000)
        return outcome

    def _run_in_this_thread(self, line: Line, ctx: CommandContext, handler: ScriptHandler) -> Outcome:
        nested: list[Outcome] = []

        def run_nested(inner: CommandContext, given: PageHandler | None) -> Any:
            nested[:] = [self._dispatch(Line(inner.command.statement, line.file), inner, given)]
            if nested[0].failure:
                raise nested[0].failure
            return inner.output

        began = time.monotonic()
        try:
            handler.function(ctx, ScriptAccess(self.variables, run_nested))
        except Failure as failure:
            if nested and nested[0].failure is failure:
                return dataclasses.replace(nested[0], line=line, result=ctx.result)
            return self._failed(Outcome(line, ctx.result, ctx, failure, began))
        return Outcome(line, ctx.result, ctx, None, began)

    def _open_session(self, line: Line, session: UserSession, *, needs_page: bool) -> None:
        test = self.test
        can_do_without = line.has(Trait.SENDS_REQUEST) and session.name is None
        if test.has_only_requests and can_do_without:
            self.sessions.open_for_requests(session)
        elif needs_page:
            try:
                self.sessions.open(session)
            except (Failure, LaunchError):
                if not (test.is_in_cleanup and can_do_without):
                    raise
                self.sessions.open_for_requests(session)
            if session.context and not test.is_in_cleanup:
                # A Python test goes on after a script whose cleanup had to do without the browser.
                session.api = None
            if session.context and test.backs_up_cookies and not session.cookie_backup:
                from pytest_aite.engine.context.cookies import CookieBackup

                session.cookie_backup = CookieBackup(session.context)

    def _failed(self, outcome: Outcome) -> Outcome:
        return self._pool.run(observed(outcome, self.observers))

    def _recorded(self, outcome: Outcome) -> Outcome:
        record(outcome, self._secrets)
        return outcome
