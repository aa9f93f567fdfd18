"""Runs one test on its own thread: its headers, its steps, its cleanups and its part of the lock."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pytest_aite.config.browser_options import EMULATED, BrowserOptions, option_of_header
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.lock_slots import LockSlots
from pytest_aite.engine.context.observer import Observer, observer_of
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.observers.trace.tracer import Tracer
from pytest_aite.engine.runner import rechecks
from pytest_aite.engine.runner.cleanups import Cleanups
from pytest_aite.engine.runner.login import login_lines
from pytest_aite.engine.runner.step_results import step_result, sum_up
from pytest_aite.engine.runner.steps import RunningStep, StepRunner
from pytest_aite.language.cases import Case
from pytest_aite.language.grammar import Trait
from pytest_aite.language.plan import Line, PlannedStep, checks_nothing, has_assertion, has_only_requests, plan
from pytest_aite.language.sessions import require_session_checks
from pytest_aite.language.together import require_separate_lanes
from pytest_aite.language.tree import Script, Statement, Target
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import NO_ASSERTION, CommandResult, Status, StepResult, TestResult
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.system.host import relative_path

if TYPE_CHECKING:
    from pytest_aite.results.traces import Trace


class TestRunner:
    __test__ = False

    def __init__(self, options: RunOptions, result: TestResult, observers: Sequence[Observer] = ()) -> None:
        self.options, self.result, self._added = options, result, observers
        self.commands = CommandRunner.for_test(options, result, observers)
        self.on_step: Callable[[StepResult], object] | None = None
        self.on_failure: Callable[[StepResult, CommandResult], object] = lambda step, command: None
        self.on_interrupt: Callable[[], object] = lambda: None
        """Before the cleanups of an interrupted test."""
        self._started = time.monotonic()
        self._lines: list[Line] = []
        self._masks: list[Locator] = []
        """Those that a Python test has asked for."""
        result.variant = options.variant

    def use(self, browser_options: BrowserOptions, masks: Sequence[Target]) -> None:
        """For the rest of the test. Raises Failure."""
        commands = self.commands
        commands.sessions.use(browser_options)
        own = self.options.own_browser_options
        self.options = replace(self.options, own_browser_options=own.overlaid(browser_options))
        added = [Locator.of(target, commands.variables.read) for target in masks]
        self._masks, commands.test.masks = [*self._masks, *added], [*commands.test.masks, *added]

    def run_case(self, script: Script, case: Case, variables: Mapping[str, Any]) -> list[StepResult]:
        """One test of a script, with one row of its examples."""
        options, commands = self.options, self.commands
        steps = plan(options.worker.linker, script.file, case.test.steps, case.headers.get("start"))
        lines = [line for step in steps for line in step.lines]
        commands.default_profile = case.headers.session or options.profile
        require_session_checks(steps, commands.default_profile, options.config.with_account)
        commands.variables.own.update(variables)
        if not has_assertion(lines):
            self.result.warnings.append(NO_ASSERTION)
        options.worker.note_secrets([case.row] if case.row else [])
        commands.test.dismissals, commands.test.masks = [], list(self._masks)
        with_targets = (header for header in case.headers.statements if header.targets)
        for header in [case.row, case.headers.get("timeout"), *_device_first(case.headers.of_browser()), *with_targets]:
            if header and (failure := self._read_header(header, case)):
                opening = PlannedStep("Start", header, (Line(header, script.file),))
                return self.run_steps(
                    [opening, *(step for step in steps if step.head.keyword != "start")], refusal=failure
                )
        began = time.monotonic()
        own_file, commands.test.file = commands.test.file, script.file
        try:
            with self._locked(script, replace(case, variant=options.variant), steps) as lock_slots:
                results = self.run_steps(steps, lock_slots)
        finally:
            commands.test.file = own_file
        if any(step.status is Status.FAILED for step in results):
            return results
        if options.needs_assertion and checks_nothing(lines):
            return results + self._end_with(rechecks.end_without_assertion(commands, Line(case.test.head, script.file)))
        return results + self.conclude(since=began)

    def run_steps(
        self, steps: list[PlannedStep], lock_slots: LockSlots | None = None, refusal: Failure | None = None
    ) -> list[StepResult]:
        """With a `refusal`, the first line fails with it and nothing is run."""
        commands, lines = self.commands, [line for step in steps for line in step.lines]
        runner = StepRunner(commands, self.result, lock_slots, self._announce, self.on_failure)
        self._prepare(steps, lines)
        if self.options.opens_sessions_first and not refusal:
            runner.open_sessions(lines)
        first, results = len(self.result.steps), [step_result(step) for step in steps]
        self.result.steps += results
        has_cleanups, has_failed, position = any(step.is_cleanup for step in steps), False, 0
        cleanups = Cleanups(commands, self.on_interrupt if has_cleanups else lambda: None)
        for at, (step, result) in enumerate(zip(steps, results, strict=True)):
            running = RunningStep(step, result, lines, position)
            run_step = functools.partial(runner.run, running)
            with cleanups.guaranteed():
                if refusal and at == 0:
                    rechecks.refuse_step(commands, result, step.lines[0], refusal)
                elif step.is_cleanup and not refusal:
                    cleanups.run(step, result, steps[at + 1 :], run_step)
                elif not (refusal or has_failed or cleanups.cause):
                    run_step()
            has_failed |= running.stop.is_set()
            position += len(step.lines)
            with cleanups.guaranteed():
                self._announce(result)
        self._complete_results()
        cleanups.raise_cause()
        return self.result.steps[first:]

    def conclude(self, since: float = 0) -> list[StepResult]:
        """Judges what only the end of a test can tell. It gives a last step if that fails, and else none."""
        failed = rechecks.failed_end(self.commands, len(self.result.steps) + 1, since)
        return self._end_with(failed) if failed else []

    def end_script(self) -> None:
        """The page stays open for the fixtures' teardown."""
        self.commands.notify(lambda observer: observer.after_script())
        self._note_open_dialogs()

    def start_afresh(self) -> None:
        """The next test gets a context and variables of its own, and adds to the same result."""
        self._close_sessions(has_failed=False)
        self.commands = CommandRunner.for_test(self.options, self.result, self._added)
        self.commands.test.masks = list(self._masks)

    def finish(self, *, has_failed: bool = False) -> None:
        """A Python test may have failed though none of its commands did."""
        commands = self.commands
        self.result.base_url = fit_to_show(self.options.base_url, self.options.worker.secrets)
        self._note_browser_options()
        self._note_open_dialogs()
        with contextlib.ExitStack() as stack:
            stack.callback(commands.notify, lambda observer: observer.after_test())
            try:
                commands.notify(lambda observer: observer.after_script())
            finally:
                self._close_sessions(has_failed=has_failed)
            self._complete_results()
            self.result.duration_ms = round((time.monotonic() - self._started) * 1000)

    def take_trace(self) -> Trace | None:
        """That of the test, if it has ended and the options ask for one."""
        return observer_of(self.commands.observers, Tracer).take(self.result)

    def _close_sessions(self, *, has_failed: bool) -> None:
        has_failed |= self.result.status is Status.FAILED
        commands, lines, self._lines = self.commands, self._lines, []
        try:
            commands.notify(lambda observer: observer.before_closing(has_failed=has_failed))
            for session in (session for session in commands.sessions if session.is_prepared):
                from pytest_aite.engine.runner.sign_in import note_doubt

                note_doubt(commands, session, lines, has_failed=has_failed)
        finally:
            commands.sessions.close(has_passed=not has_failed)

    def _prepare(self, steps: list[PlannedStep], lines: list[Line]) -> None:
        commands = self.commands
        self._lines += lines
        commands.sessions.uses_http |= any(_may_name_http(line) for line in lines)
        require_separate_lanes(steps, commands.default_profile)
        sessions = list(dict.fromkeys(map(commands.session_of, lines)))
        logins = [line for session in sessions for line in login_lines(commands, session)]
        commands.prepare([*lines, *logins])
        commands.notify(lambda observer: observer.before_run(lines))
        commands.sessions.lock_profiles(sessions)
        commands.test.has_only_requests = has_only_requests(lines)
        in_cleanups = (line for step in steps if step.is_cleanup for line in step.lines)
        commands.test.backs_up_cookies |= any(line.has(Trait.SENDS_REQUEST) for line in in_cleanups)

    @contextlib.contextmanager
    def _locked(self, script: Script, case: Case, steps: list[PlannedStep]) -> Iterator[LockSlots | None]:
        options, worker, store = self.options, self.options.worker, self.options.lock_store
        if store is None:
            yield None
            return
        # What one test types, the app may show to the next.
        self.commands.test.typed_values.update(worker.literals_typed_in(script))
        path = worker.path_of(script.file)
        slots = LockSlots(
            worker.locks_in(store), path, script.file, is_frozen=options.is_frozen, may_write=options.may_write_locks
        )
        slots.open(case, steps, options.config.testid_attribute, worker.secrets)
        try:
            yield slots
        finally:
            # A store that keeps its locks in no file is the same in every checkout.
            if (fresh := slots.save(worker.secrets)) and (lock := store.path_for(path)).is_file():
                self.result.locked = self.result.locked or {}
                self.result.locked.setdefault(relative_path(lock, worker.root), {}).update(fresh)
            self.result.warnings += [slots.trouble] if slots.trouble else []

    def _read_header(self, header: Statement, case: Case) -> Failure | None:
        commands = self.commands
        try:
            values = [commands.variables.read(value) for value in header.values]
            locators = commands.test.masks if header.keyword == "mask" else commands.test.dismissals
            locators += [Locator.of(target, commands.variables.read) for target in header.targets]
            if has_trait(header.keyword, Trait.SETS_BROWSER_OPTION):
                commands.sessions.use(option_of_header(header.keyword, values))
        except Failure as failure:
            return failure
        if header.keyword == "timeout":
            commands.test.timeout = values[0]
        elif header is case.row:
            commands.variables.own.update(zip(case.columns, values, strict=True))
        return None

    def _end_with(self, step: StepResult) -> list[StepResult]:
        self.result.steps.append(step)
        self._complete_results()
        self._announce(step)
        return [step]

    def _announce(self, step: StepResult) -> None:
        if self.on_step:
            self._complete_results()
            self.on_step(step)

    def _note_browser_options(self) -> None:
        given = self.commands.sessions.browser_options
        self.result.viewport = "x".join(map(str, given.viewport)) if given.viewport else None
        self.result.emulation = given.model_dump(mode="json", include=EMULATED, exclude_defaults=True) or None

    def _note_open_dialogs(self) -> None:
        dialogs = (dialog for context in self.commands.sessions.contexts() for dialog in context.dialogs)
        self.result.warnings += [
            fit_to_show(f"{one} was never answered", self.options.worker.secrets) for one in dialogs
        ]
        self._complete_results()

    def _complete_results(self) -> None:
        self.commands.notify(lambda observer: observer.complete_results())
        sum_up(self.result)


def _device_first(headers: list[Statement]) -> list[Statement]:
    """So that a viewport beside it counts, wherever that stands."""
    return sorted(headers, key=lambda header: header.keyword != "device")


def _may_name_http(line: Line) -> bool:
    return line.has(Trait.OPENS_URL) and line.statement.values[0].raw.lower().startswith(("http:", "${"))
