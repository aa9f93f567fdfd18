"""Carries out one line at a time in a test's browser context, and writes down what happened."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from pytest_aite.browser.errors import BrowserError
from pytest_aite.diagnoses import Diagnosis
from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.redaction import redact_addresses
from pytest_aite.engine.artifacts import Artifacts
from pytest_aite.engine.call import Call, Stage, failure_for
from pytest_aite.engine.command import NO_COMMAND, Command, Locator
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.locking import Slot
from pytest_aite.engine.photographer import Photographer
from pytest_aite.engine.setting import DEFAULT_VIEWPORT, Setting
from pytest_aite.engine.variables import Variables
from pytest_aite.engine.witness import Witness
from pytest_aite.language.linker import run_arguments, variable_set_by
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.language.tree import Reference, Statement
from pytest_aite.repair.steady import placeholder_for
from pytest_aite.results import CommandResult, MockResult, Reason, Status, StepResult, TestResult

if TYPE_CHECKING:
    from pytest_aite.browser.chrome import Chrome

MIN_LOAD_SECONDS = 10.0
_MAX_TEXT = 2000


def not_available(feature: str) -> Failure:
    return Failure(Reason.PRE_STATE, f'"{feature}" is not available in this release')


@dataclass(frozen=True)
class _Failed:
    call: Call
    failure: Failure
    evidence: Evidence


class Performer:
    def __init__(self, setting: Setting, result: TestResult) -> None:
        shared = setting.shared
        self.variables = Variables(shared.secrets)
        self.linker = shared.linker
        self.timeout = setting.timeout
        self.stage = Stage(setting.base_url, setting.config.testid_attribute, shared.secrets, shared.pool.files)
        self._setting, self._result = setting, result
        self._pool, self._secrets = shared.pool, shared.secrets
        self._artifacts = Artifacts(setting.run_folder, result.id, result.file)
        self.photographer = Photographer(self._pool, self.stage, self._artifacts, self._shown)
        self.witness = Witness(setting, self.stage)
        self._failed: _Failed | None = None
        self._viewport = DEFAULT_VIEWPORT
        self._chrome: Chrome | None = None
        self._run_timeouts: list[float] = []
        self._kept_depth = 0

    def set_viewport(self, viewport: tuple[int, int]) -> None:
        self._viewport = viewport
        if context := self.stage.context:
            self._pool.run(context.resize(viewport))

    def foresee(self, lines: Iterable[Line]) -> None:
        """Learn the secrets before a page can show one, and the hosts before Chrome starts."""
        for line in lines:
            self._setting.shared.note_secrets([line.statement])
            if line.statement.keyword in ("start", "goto"):
                with contextlib.suppress(Failure):
                    self._setting.shared.note_addresses([self.variables.read(line.statement.values[0])])

    def begin_step(self, step: PlannedStep) -> None:
        self.witness.begin_step(step.name)
        if (context := self.stage.context) and not step.continues:
            context.around.traffic.of_step, context.downloads.of_step = [], []

    def leave_fragments(self, depth: int = 0) -> None:
        depth += self._kept_depth
        del self.variables.arguments[depth:], self._run_timeouts[depth:]

    @contextlib.contextmanager
    def fragments_kept(self) -> Iterator[None]:
        """Lines that are performed meanwhile see the arguments of the fragments that are under way."""
        self._kept_depth = len(self._run_timeouts)
        try:
            yield
        finally:
            self.leave_fragments()
            self._kept_depth = 0

    @contextlib.contextmanager
    def person_in_control(self) -> Iterator[None]:
        """The guards in the page would refuse a person's clicks and keys."""
        context = self.stage.context
        if context:
            self._pool.run(context.set_guarded(False))
        try:
            yield
        finally:
            if context:
                self._pool.run(context.set_guarded(True))

    def snapshot(self) -> list[str]:
        """The page as targets, or why it cannot be read."""
        from pytest_aite.engine.snapshot import snapshot

        self.open_browser()
        lines = self._pool.run(snapshot(self.stage, self.timeout))
        return [self._shown(line) for line in lines]

    def examine(self) -> Diagnosis:
        """The state of each layer for the page that was last opened, whether or not that failed."""
        from pytest_aite.engine.spotting import sight_of_page
        from pytest_aite.engine.windows import dismiss_dialogs

        assert self.stage.context
        evidence = self._pool.run(self.witness.evidence_of_visit(self._failed.evidence if self._failed else None))
        self._pool.run(dismiss_dialogs(self.stage.context))
        call = Call(self.stage, NO_COMMAND, 0, CommandResult(file="", line=0, source=""))
        return self.witness.diagnose(evidence, None, self._pool.run(sight_of_page(call)))

    def perform(
        self, line: Line, result: CommandResult, to_remember: Iterable[Locator] = (), slots: Iterable[Slot] = ()
    ) -> Failure | None:
        """Raises LaunchError."""
        self.leave_fragments(len(line.via))
        self._failed = None
        try:
            if line.statement.option("on") or line.statement.keyword == "call":
                raise not_available("call" if line.statement.keyword == "call" else "on:")
            self._perform(line, result, list(to_remember), list(slots))
        except Failure as failure:
            self.record_failure(result, failure)
            return failure
        finally:
            result.source = self._secrets.redact(result.source)
            result.value = self._shown(result.value)
            result.warnings = [self._shown(warning) for warning in result.warnings]
        return None

    def _perform(self, line: Line, result: CommandResult, to_remember: list[Locator], slots: list[Slot]) -> None:
        statement = line.statement
        command = Command.of(statement, self._setting.shared.path_of(line.file).parent, self.variables)
        timeout = command.option("timeout", self._run_timeouts[-1] if self._run_timeouts else self.timeout)
        if statement.keyword in ("start", "goto") and command.option("timeout") is None:
            timeout = max(timeout, MIN_LOAD_SECONDS)
        output, is_skipped = None, False
        if statement.keyword == "run":
            given = {name: self.variables.handed_on(value) for name, value in run_arguments(statement).items()}
            self.variables.arguments.append(given)
            self._run_timeouts.append(timeout)
        elif statement.keyword == "set":
            output = self.variables.handed_on(statement.values[1])
        else:
            self.note_typed(statement)
            if line.needs_browser:
                self.open_browser()
            call = Call(self.stage, command, timeout, result)
            call.to_remember = to_remember
            call.slots = {command.locators[slot.number]: slot for slot in slots}
            self._carry_out(line, call)
            output, is_skipped = call.output, call.is_skipped
        if name := variable_set_by(statement):
            self.variables.set(name, output)
        passed = Status.REPAIRED if result.repair else Status.PASSED_AFTER_RETRY if result.retries else Status.PASSED
        result.status = Status.SKIPPED if is_skipped else passed

    def _carry_out(self, line: Line, call: Call) -> None:
        # Imported only now, so that Chrome has begun to start.
        from pytest_aite.engine.handlers import carry_out

        async def witnessed() -> _Failed | None:
            failure = await carry_out(call)
            evidence = self.witness.note(line, call, started, failure)
            return _Failed(call, failure, evidence) if failure and evidence else None

        call.restart_clock()
        started = time.monotonic()
        self._failed = self._pool.run(witnessed())
        call.result.duration_ms = round((time.monotonic() - started) * 1000)
        if self._failed:
            raise self._failed.failure

    def note_typed(self, statement: Statement) -> None:
        typed = statement.values[0] if statement.keyword == "type" else statement.option("reply")
        self.stage.typed_values[self.variables.text(Reference("unique"))] = placeholder_for("${unique}")
        if typed:
            with contextlib.suppress(Failure):
                self.stage.typed_values[self.variables.read(typed)] = placeholder_for(typed.raw)

    def open_browser(self) -> None:
        if self.stage.context:
            return
        launch = self._setting.launch_with_hosts()
        self._chrome = self._pool.chrome(launch)
        self._result.chrome_version = self._chrome.version
        self.stage.chrome_arguments = launch.arguments
        try:
            self.stage.context = self._pool.run(self._chrome.new_context(self._viewport, self._artifacts.downloads))
        except BrowserError as error:
            raise failure_for(error) from None

    def record_failure(self, result: CommandResult, failure: Failure) -> None:
        result.status, result.reason = Status.FAILED, failure.reason
        result.message, result.wanted, result.found = map(self._shown, (failure.message, failure.wanted, failure.found))
        result.candidates = [self._shown(candidate) for candidate in failure.candidates]
        with contextlib.suppress(BrowserError):
            result.url = self._shown(self.stage.context.tab.url) if self.stage.context else None

    def explain_failure(self, step: StepResult, command: CommandResult, numbers: tuple[int, int]) -> None:
        """Gives the command that has just failed its picture and its diagnosis."""
        failed, self._failed = self._failed, None
        sight = None
        if context := self.stage.context:
            from pytest_aite.engine.spotting import sight_of_failure
            from pytest_aite.engine.windows import dismiss_dialogs

            self._pool.run(dismiss_dialogs(context))
            self.stage.after_dialog = None
            if failed and not failed.failure.is_page_hung:
                sight = self._pool.run(sight_of_failure(failed.call, failed.failure))
            self.photographer.take(step, numbers, sight.outlines if sight else ())
            command.picture = step.picture
        command.diagnosis = self.witness.diagnose(failed.evidence if failed else None, command.reason, sight)

    def unanswered_dialogs(self) -> list[str]:
        dialogs = self.stage.context.around.dialogs if self.stage.context else []
        return [self._shown(f"{dialog} was never answered") for dialog in dialogs]

    def close(self) -> None:
        context, self.stage.context = self.stage.context, None
        if not context or not self._chrome:
            return
        result = self._result
        result.mocks += [MockResult(source=mock.source, answered=mock.answered) for mock in context.around.mocks]
        self._pool.run(self._chrome.close_context(context))
        result.downloads += self._artifacts.keep_downloads(context.downloads.all.values(), self._secrets)

    @overload
    def _shown(self, text: str) -> str: ...
    @overload
    def _shown(self, text: str | None) -> str | None: ...
    def _shown(self, text: str | None) -> str | None:
        """Fit for any output: without secrets or tokens, valid Unicode, and of a bounded length."""
        if text is None:
            return None
        text = self._secrets.redact(text).encode(errors="replace").decode()
        text = redact_addresses(
            text if len(text) <= 4 * _MAX_TEXT else f"{text[: 2 * _MAX_TEXT]} … {text[-2 * _MAX_TEXT :]}"
        )
        return text if len(text) <= _MAX_TEXT else f"{text[: _MAX_TEXT - 500]} … {text[-500:]}"
