"""Carries out one line at a time in a test's browser contexts, and writes down what happened."""

from __future__ import annotations

import contextlib
import copy
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_aite.browser.errors import BrowserError, LaunchError
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.command import NO_COMMAND, Command, Locator
from pytest_aite.engine.context.command_context import CommandContext, Recheck, Stage
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.lock_slots import LockSlot
from pytest_aite.engine.context.options import RunOptions, typed_by
from pytest_aite.engine.context.sessions import Seat, Seats
from pytest_aite.engine.observers.screenshots import Screenshotter
from pytest_aite.engine.values.variables import Lacking, Variables
from pytest_aite.language.linker import run_arguments, variable_set_by
from pytest_aite.language.plan import Line
from pytest_aite.language.sessions import may_precede_check, unchecked
from pytest_aite.language.tree import Reference, Statement
from pytest_aite.repair.normalize import placeholder_for
from pytest_aite.results import CommandResult, Reason, Status, StepResult, TestResult
from pytest_aite.results.diagnosis import Diagnosis
from pytest_aite.support.redaction import fit_to_show

_AWAIT_PICTURES = ("click", "doubleClick", "rightClick", "type", "press", "check", "uncheck", "select")
"""These find their element, and bring the pointer onto it, while the last step's picture is encoded."""
_MAX_PAGE_TEXT = 8000
Handler = Callable[[CommandContext], Awaitable[None]]


@dataclass(frozen=True)
class _Failed:
    ctx: CommandContext
    failure: Failure
    evidence: Evidence


class CommandRunner:
    def __init__(self, setting: RunOptions, result: TestResult) -> None:
        shared = setting.shared
        self.setting = setting
        self.variables = Variables(shared.secrets)
        self.linker = shared.linker
        self.timeout = setting.timeout
        self.default_profile = setting.profile
        self._pool, self._secrets = shared.pool, shared.secrets
        artifacts = Artifacts(setting.run_folder, result.id, result.file, len(result.earlier_attempts) + 1)
        self.seats = Seats(setting, result, artifacts)
        self.seat = self.seats.of(None)
        """That of the latest line."""
        self.screenshotter = Screenshotter(self._pool, artifacts, self._secrets)
        self._failed: _Failed | None = None
        self._run_timeouts: list[float] = []
        self._kept_depth = 0
        self._is_aside = False
        self.has_only_requests = False
        """The lines that are being played need no page."""
        self.is_in_cleanup = False
        self.backs_up_cookies = False
        self.keeps_trail = False
        """Each action waits for the page to rest, so that an audit can judge what it did."""

    @property
    def stage(self) -> Stage:
        return self.seat.stage

    @property
    def is_short_of_time(self) -> bool:
        """The test was interrupted, so its cleanups get no screenshot and no diagnosis."""
        return self._pool.wait_limits.deadline is not None

    def for_lane(self) -> CommandRunner:
        """For one profile's lines in a `together` block."""
        lane = copy.copy(self)
        lane.variables, lane._run_timeouts = self.variables.for_lane(), list(self._run_timeouts)
        lane.screenshotter = copy.copy(self.screenshotter)
        return lane

    def seat_of(self, line: Line) -> Seat:
        return self.seats.of(line.profile or self.default_profile)

    def foresee(self, lines: Iterable[Line]) -> None:
        """Learn the secrets before a page can show one, and the hosts before Chrome starts."""
        for line in lines:
            self.setting.shared.note_secrets([line.statement])
            self.keeps_trail |= line.statement.form == "healthy"
            if line.statement.keyword in ("start", "goto"):
                with contextlib.suppress(Failure):
                    self.setting.shared.note_addresses([self.variables.read(line.statement.values[0])])

    def leave_fragments(self, depth: int = 0) -> None:
        depth += self._kept_depth
        del self.variables.arguments[depth:], self._run_timeouts[depth:]

    @contextlib.contextmanager
    def aside(self, seat: Seat) -> Iterator[None]:
        """For lines that are not the test's own. They run in this seat, and see the fragments that are under way."""
        before = self._kept_depth, self.default_profile, self._is_aside
        self._kept_depth, self.default_profile, self._is_aside = len(self._run_timeouts), seat.name, True
        try:
            yield
        finally:
            self.leave_fragments()
            self.seat, (self._kept_depth, self.default_profile, self._is_aside) = seat, before

    def perform(
        self, line: Line, result: CommandResult, to_remember: Iterable[Locator] = (), slots: Iterable[LockSlot] = ()
    ) -> Failure | None:
        """Raises LaunchError."""
        self.leave_fragments(len(line.via))
        self.seat, self._failed = self.seat_of(line), None
        if not self.stage.picture or line.statement.keyword not in _AWAIT_PICTURES:
            self.screenshotter.finish()
        result.profile = self.seat.name
        try:
            is_exempt = self._is_aside and self.seat.name == self.default_profile
            if self.seat.awaits_check and not is_exempt and not may_precede_check(line.statement):
                raise Failure(Reason.PRE_STATE, unchecked(self.seat.name or ""))
            self._perform(line, result, list(to_remember), list(slots))
        except Failure as failure:
            if isinstance(failure, Lacking) and not self._failed:
                self._failed = self._pool.run(self._witnessed(line, self.reading(), time.monotonic(), failure))
            self.record_failure(result, failure)
            return failure
        finally:
            for recheck in self.stage.rechecks:
                recheck.line = recheck.line or (line, result)
            self._fit_to_show(result)
        return None

    def _fit_to_show(self, result: CommandResult) -> None:
        result.source = self._secrets.redact(result.source)
        result.value = fit_to_show(result.value, self._secrets)
        result.warnings = [fit_to_show(warning, self._secrets) for warning in result.warnings]

    def recheck(self, recheck: Recheck, line: Line, result: CommandResult) -> Failure | None:
        """A failure is written into `result`."""
        from pytest_aite.engine.commands.dispatch import failure_of

        seat, began = self.seat_of(line), time.monotonic()
        ctx = CommandContext(seat.stage, recheck.ctx.command, recheck.ctx.timeout, result)
        # Keys that it sends are no action of the script's.
        ctx.has_acted = True
        failure = self._pool.run(failure_of(ctx, recheck.work)) if seat.stage.context else None
        if failure:
            self.seat, ctx.has_acted = seat, False
            self._failed = self._pool.run(self._witnessed(line, ctx, began, failure))
            self.record_failure(result, failure)
        self._fit_to_show(result)
        return failure

    def refuse(self, line: Line, result: CommandResult, failure: Failure) -> None:
        self.seat, self._failed = self.seat_of(line), None
        result.profile = self.seat.name
        self.record_failure(result, failure)

    def _perform(self, line: Line, result: CommandResult, to_remember: list[Locator], slots: list[LockSlot]) -> None:
        statement = line.statement
        command = Command.of(statement, self._folder_of(line), self.variables)
        timeout = command.option("timeout", self._run_timeouts[-1] if self._run_timeouts else self.timeout)
        if statement.keyword in ("start", "goto") and command.option("timeout") is None:
            timeout = max(timeout, MIN_LOAD_SECONDS)
        ctx = CommandContext(self.stage, command, timeout, result)
        if statement.keyword == "run":
            given = {name: self.variables.handed_on(value) for name, value in run_arguments(statement).items()}
            self.variables.arguments.append(given)
            self._run_timeouts.append(timeout)
        elif statement.keyword == "set":
            ctx.output = self.variables.handed_on(statement.values[1])
        elif statement.keyword == "caption" and self.stage.presenter:
            self.stage.presenter.say(command.values[0])
        elif line.is_staging:
            result.profile = None
        elif statement.keyword == "call":
            self._call_check(line, ctx)
        else:
            self.note_typed(statement)
            ctx.to_remember = to_remember
            ctx.slots = {command.locators[slot.number]: slot for slot in slots if not slot.is_absence}
            ctx.absence_slot = next((slot for slot in slots if slot.is_absence), None)
            self.carry_out(line, ctx, self._audit() if statement.form == "healthy" else None)
        if name := variable_set_by(statement):
            self.variables.set(name, ctx.output)
        passed = Status.REPAIRED if result.repair else Status.PASSED_AFTER_RETRY if result.retries else Status.PASSED
        result.status = Status.SKIPPED if ctx.is_skipped else passed

    def _audit(self) -> Handler:
        from pytest_aite.engine.observers.audit.healthy import judge_health

        # Hooks run on the user's thread.
        rules = list(self.setting.contributed_rules())
        return lambda ctx: judge_health(ctx, self.setting, rules)

    def _folder_of(self, line: Line) -> Path:
        return self.setting.shared.path_of(line.file).parent

    def _call_check(self, line: Line, ctx: CommandContext) -> None:
        from pytest_aite.engine.commands.python_checks.call import call_check

        began = time.monotonic()
        try:
            call_check(self, line, ctx)
        except Failure as failure:
            if not self._failed or self._failed.failure is not failure:
                self._failed = self._pool.run(self._witnessed(line, ctx, began, failure))
            raise
        finally:
            ctx.result.duration_ms = round((time.monotonic() - began) * 1000)

    def carry_out(self, line: Line, ctx: CommandContext, handler: Handler | None = None) -> Any:
        """In the current seat, by the handler of its verb unless another is given. Raises Failure."""
        if self.has_only_requests and line.statement.keyword == "request" and self.seat.name is None:
            self.seats.open_desk(self.seat)
        elif line.needs_browser or handler:
            self._open_seat(line)
        # Imported only now, so that Chrome has begun to start.
        from pytest_aite.engine.commands.dispatch import carry_out

        if self.keeps_trail and not self.stage.trail:
            from pytest_aite.engine.observers.audit.action_log import ActionLog

            self.stage.trail = ActionLog()

        async def work() -> _Failed | None:
            return await self._witnessed(line, ctx, began, await carry_out(ctx, handler))

        self.seat.witness.note_page()
        ctx.restart_clock()
        began = time.monotonic()
        self._failed = self._pool.run(work())
        ctx.result.duration_ms = round((time.monotonic() - began) * 1000)
        if self._failed:
            raise self._failed.failure
        return ctx.output

    def _open_seat(self, line: Line) -> None:
        stage = self.stage
        stage.is_in_cleanup, stage.is_stopping = self.is_in_cleanup, self.is_short_of_time
        try:
            self.seats.open(self.seat)
        except (Failure, LaunchError):
            if not (self.is_in_cleanup and line.statement.keyword == "request" and self.seat.name is None):
                raise
            self.seats.open_desk(self.seat)
        if stage.context and stage.desk and not self.is_in_cleanup:
            # A Python test goes on after a script whose cleanup had to do without the browser.
            stage.desk = None
        if stage.context and self.backs_up_cookies and not stage.cookie_backup:
            from pytest_aite.engine.context.cookies import CookieBackup

            stage.cookie_backup = CookieBackup(stage.context)

    async def _witnessed(
        self, line: Line, ctx: CommandContext, began: float, failure: Failure | None
    ) -> _Failed | None:
        evidence = self.seat.witness.note(line, ctx, began, failure)
        return _Failed(ctx, failure, evidence) if failure and evidence else None

    def reading(self, seat: Seat | None = None) -> CommandContext:
        """For a look at the page that no line asked for."""
        return CommandContext(
            (seat or self.seat).stage, NO_COMMAND, self.timeout, CommandResult(file="", line=0, source="")
        )

    def note_typed(self, statement: Statement) -> None:
        self.seats.typed_values[self.variables.text(Reference("unique"))] = placeholder_for("${unique}")
        if typed := typed_by(statement):
            with contextlib.suppress(Failure):
                self.seats.typed_values[self.variables.read(typed)] = placeholder_for(typed.raw)

    def remember_texts(self, seat: Seat, locators: list[Locator]) -> None:
        """For a `wait T text-changes` whose action is another profile's."""
        from pytest_aite.engine.actions.input.receipt import before_action

        ctx = self.reading(seat)
        ctx.to_remember = locators
        if seat.stage.context:
            with contextlib.suppress(Failure, BrowserError):
                self._pool.run(ctx.retry(lambda: before_action(ctx)))

    def snapshot(self, *, with_texts: bool = False) -> list[str]:
        """The page as targets, or why it cannot be read."""
        try:
            return self.read_snapshot(with_texts=with_texts)
        except Failure as failure:
            return [fit_to_show(f"# {failure.message}", self._secrets)]

    def read_snapshot(self, *, with_texts: bool = False) -> list[str]:
        """Raises Failure."""
        from pytest_aite.engine.locators.snapshot import snapshot

        self.seats.open(self.seat)
        lines = self._pool.run(snapshot(self.reading(), with_texts=with_texts))
        return [fit_to_show(line, self._secrets) for line in lines]

    def examine(self) -> Diagnosis:
        """The state of each layer for the page that was last opened, whether or not that failed."""
        from pytest_aite.engine.actions.windows import dismiss_dialogs
        from pytest_aite.engine.observers.highlights import highlights_of_page

        assert self.stage.context
        witness, failed = self.seat.witness, self._failed and self._with_hang_noted(self._failed)
        evidence = self._pool.run(witness.evidence_of_visit(failed.evidence if failed else None))
        self._pool.run(dismiss_dialogs(self.stage.context))
        return witness.diagnose(evidence, None, self._pool.run(highlights_of_page(self.reading())))

    def record_failure(self, result: CommandResult, failure: Failure) -> None:
        result.status, result.reason = Status.FAILED, failure.reason
        is_short = failure.reason is Reason.PRE_STATE and self.seat.is_checked and self.seat.profile.account
        texts = (f"as {self.seat.profile.account}, " * bool(is_short) + failure.message, failure.wanted, failure.found)
        result.message, result.wanted, result.found = (fit_to_show(text, self._secrets) for text in texts)
        result.candidates = [fit_to_show(candidate, self._secrets) for candidate in failure.candidates]
        with contextlib.suppress(BrowserError):
            result.url = fit_to_show(self.stage.context.page.url, self._secrets) if self.stage.context else None

    def explain_failure(self, step: StepResult, command: CommandResult, numbers: tuple[int, int]) -> None:
        """Gives the command that has just failed its picture and its diagnosis."""
        failed, self._failed = self._failed, None
        highlights = None
        if context := self.stage.context:
            from pytest_aite.engine.actions.windows import dismiss_dialogs
            from pytest_aite.engine.observers.highlights import highlights_of_failure

            self._pool.run(dismiss_dialogs(context))
            self.stage.after_dialog = None
            failed = failed and self._with_hang_noted(failed)
            if failed and failed.evidence.symptom.is_page_hung:
                self._pool.run(context.stop_scripts())
            elif failed:
                highlights = self._pool.run(highlights_of_failure(failed.ctx, failed.failure))
            self.screenshotter.take(self.stage, step, numbers, highlights.outlines if highlights else ())
            command.picture = step.picture
            command.page_text = fit_to_show(highlights.text if highlights else None, self._secrets, _MAX_PAGE_TEXT)
        command.diagnosis = self.seat.witness.diagnose(failed.evidence if failed else None, command.reason, highlights)

    def _with_hang_noted(self, failed: _Failed) -> _Failed:
        """A command that only waited, as for a page to load, has not found out why nothing came."""
        context, symptom = self.stage.context, failed.evidence.symptom
        if symptom.is_page_hung or not context or not self._pool.run(context.is_page_hung()):
            return failed
        return replace(failed, evidence=replace(failed.evidence, symptom=replace(symptom, is_page_hung=True)))

    def dismiss_dialogs(self) -> None:
        from pytest_aite.engine.actions.windows import dismiss_dialogs

        for context in self.seats.contexts():
            self._pool.run(dismiss_dialogs(context))

    def unanswered_dialogs(self) -> list[str]:
        dialogs = (dialog for context in self.seats.contexts() for dialog in context.dialogs)
        return [fit_to_show(f"{dialog} was never answered", self._secrets) for dialog in dialogs]
