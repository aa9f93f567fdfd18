"""What the `aite` fixture gives a test."""

from __future__ import annotations

import contextlib
import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.config import ConfigError
from pytest_aite.config.loading import browser_options_from
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.runner.cleanups import GRACE_SECONDS
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.language.cases import Case, cases_of
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.inline import EVALUATE, evaluation_of, step_of
from pytest_aite.language.plan import Line, PlannedStep, plan
from pytest_aite.language.statements import parse_target
from pytest_aite.language.tree import Script
from pytest_aite.plugin.failures import AiteFailure, AppFailed, CouldNotJudge, ScriptFailed
from pytest_aite.plugin.outcome import has_failed, result_of
from pytest_aite.plugin.state import run_of
from pytest_aite.report.terminal import headline, render_failure, repairs_of, warnings_of
from pytest_aite.results import CommandResult, Reason, Status, StepResult, TestResult
from pytest_aite.results.diagnosis import Blame
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.text import did_you_mean
from pytest_aite.tools.inspect.prompt import prompt

_OF_THE_SCRIPT = (Reason.PRE_STATE, Reason.NO_ASSERTION)
_NOT_THE_APPS_FAULT = (Reason.INTERNAL, Reason.CONNECTION_LOST)


class Aite:
    """A failed command raises an AssertionError whose `command` is its result."""

    def __init__(self, request: pytest.FixtureRequest, options: RunOptions) -> None:
        item, run, result = request.node, run_of(request.config), result_of(request.node)
        options = run.prepare(request, options, result)
        self._request, self._options, self._paths = request, options, run.paths
        self._runner = TestRunner(options, result, [make(options, result) for make in run.observers])
        self._runner.on_interrupt = self._announce_cleanups
        self._soft_failures: list[tuple[StepResult, CommandResult]] = []
        """Those that have not been raised yet."""
        if item.ihook.pytest_aite_step_finished.get_hookimpls():
            self._runner.on_step = lambda step: item.ihook.pytest_aite_step_finished(item=item, step=step)
        if request.config.getoption("aite_pause"):
            self._runner.on_failure = self._pause
        elif look := run.on_failure:
            self._runner.on_failure = lambda step, command: look(self._runner)

    @property
    def variables(self) -> dict[str, Any]:
        """What `${NAME}` reads, and what `capture`, `set` and `request` have kept."""
        return self._runner.commands.variables.own

    @property
    def result(self) -> TestResult:
        return self._runner.result

    def use(self, *, mask: str | Sequence[str] = (), **browser_options: Any) -> None:
        """Set browser options, by their names in the config, before the first command. `mask` takes targets."""
        __tracebackhide__ = True
        try:
            masks = list(map(parse_target, [mask] if isinstance(mask, str) else mask))
            self._runner.use(browser_options_from(browser_options), masks)
        except ConfigError as error:
            raise ValueError(str(error).replace("browser_options.", "")) from None
        except Failure as failure:
            raise ValueError(failure.message) from None

    def do(self, *commands: str, **variables: Any) -> CommandResult:
        """Run commands, one a line, and return the last one's result. Pass data as variables, not in the text."""
        __tracebackhide__ = True
        caller = inspect.currentframe().f_back  # type: ignore[union-attr]
        assert caller
        self.variables.update(variables)
        file, linker = self._from_root(Path(caller.f_code.co_filename)), self._options.worker.linker

        def run_steps() -> list[StepResult]:
            step = step_of(commands, file, caller.f_lineno, linker, self.variables)
            if not step.lines:
                raise ValueError("aite.do needs a command")
            return self._runner.run_steps([step])

        return self._raising_failures(run_steps)[-1].commands[-1]

    def evaluate(self, function: str, *arguments: Any, on: str | None = None) -> Any:
        """Run a JavaScript function in the current page, and return its result. Arguments and result are JSON."""
        __tracebackhide__ = True
        caller = inspect.currentframe().f_back  # type: ignore[union-attr]
        assert caller
        if on is not None:
            self._options.config.profile_named(on)
        statement = evaluation_of(function, arguments, caller.f_lineno)
        line = Line(statement, self._from_root(Path(caller.f_code.co_filename)), profile=on)
        step = PlannedStep("Commands", statement, (line,), continues=True)
        with self._runner.commands.variables.kept():
            self._raising_failures(lambda: self._runner.run_steps([step]))
            return self.variables[EVALUATE]

    def run(self, path: str | os.PathLike[str], test: str | None = None, /, **variables: Any) -> TestResult:
        """Run a fragment, or a script's tests, or the one named. The path is relative to the test's file.

        The first test goes on in this context, and each further one gets a fresh one. The last page stays open.
        """
        __tracebackhide__ = True
        self.variables.update(variables)
        file, linker = self._from_root(self._request.path.parent / path), self._options.worker.linker

        if not self._options.worker.path_of(file).is_file():
            raise FileNotFoundError(f"there is no script {self._options.worker.path_of(file)}")

        def run_fragment() -> list[StepResult]:
            script = linker.load(file, self.variables)
            if script.tests:
                return []
            if test or not script.steps:
                raise ValueError(f"{file} has no {'tests' if test else 'steps'}")
            linker.check_steps(script, self.variables)
            return self._runner.run_steps(plan(linker, file, script.steps))

        if not self._raising_failures(run_fragment):
            self._run_tests(linker.load(file, self.variables), test)
        return self.result

    def run_case(self, script: Script, case: Case, variables: dict[str, Any]) -> None:
        """Run one case of a script that has been loaded. The page stays open for the fixtures' teardown."""
        __tracebackhide__ = True

        def run_steps() -> list[StepResult]:
            steps = self._runner.run_case(script, case, variables)
            if look := run_of(self._request.config).on_script_end:
                look(self._runner)
            self._runner.end_script()
            return steps

        self._raising_failures(run_steps, is_last=True)

    def conclude(self) -> None:
        """Judge what only the end of a Python test can tell: its mocks, and its soft checks."""
        __tracebackhide__ = True
        if (steps := self._runner.conclude()) or self._soft_failures:
            self._raising_failures(lambda: steps, is_last=True)

    def close(self) -> None:
        """Close the context. A further command opens a fresh one."""
        __tracebackhide__ = True
        self._runner.finish(has_failed=has_failed(self._request.node))
        self._write_trace()
        if self._soft_failures:
            self._raising_failures(list, is_last=True)

    def _write_trace(self) -> None:
        path = self._runner.commands.test.artifacts.trace
        try:
            if trace := self._runner.take_trace():
                from pytest_aite.report.trace import write_trace

                write_trace(trace, self._paths.run_folder / path)
                self.result.trace = path
        except OSError as error:
            self.result.warnings.append(f"no trace: {error}")

    def _run_tests(self, script: Script, name: str | None) -> None:
        __tracebackhide__ = True
        cases = [case for case in cases_of(script) if name in (None, case.name, case.test.name)]
        if not cases:
            hint = did_you_mean(name or "", [test.name for test in script.tests]) or "leave the name out to run all"
            raise ValueError(f'{script.file} has no test "{name}": {hint}')
        if marked := next(filter(None, (case.headers.get("xfail") for case in cases)), None):
            raise ValueError(
                f"{script.file}:{marked.line}: xfail is for collected scripts: mark the Python test instead"
            )
        to_run = [case for case in cases if not case.headers.get("skip")]
        if skip := not to_run and cases[0].headers.get("skip"):
            pytest.skip(skip.values[0].literal())
        self._options.worker.note_secrets(case.row for case in cases if case.row)
        given = dict(self.variables)
        for case in to_run:
            if case is not to_run[0]:
                self._runner.start_afresh()
            if case.headers.get("posts"):
                run_of(self._request.config).before_posting()
            fixtures = {
                name: self._request.getfixturevalue(name)
                for name in case.headers.listed("fixture")
                if name not in given
            }
            self._raising_failures(lambda: self._runner.run_case(script, case, given | fixtures))  # noqa: B023 - called at once.

    def _raising_failures(
        self, run_steps: Callable[[], list[StepResult]], *, is_last: bool = False
    ) -> list[StepResult]:
        __tracebackhide__ = True
        try:
            steps = run_steps()
        except (LaunchError, ScriptError) as error:
            trouble = CouldNotJudge(str(error), str(error).partition("\n")[0])
        else:
            failures = [pair for pair in self.result.failures() if any(pair[0] is step for step in steps)]
            if is_last:
                failures, self._soft_failures = [*self._soft_failures, *failures], []
            elif all(command.is_soft for _, command in failures):
                failures, self._soft_failures = [], [*self._soft_failures, *failures]
            if failures:
                raise self._failure(failures)
            rule, remarks = self._refused_remarks()
            if not remarks:
                return steps
            self.result.status = Status.FAILED
            trouble = CouldNotJudge("\n".join([rule, *remarks]), f"{rule} {remarks[0].splitlines()[0]}")
        raise trouble

    def _refused_remarks(self) -> tuple[str, list[str]]:
        """The option's rule, and the repairs and warnings that break it."""
        option = self._request.config.getoption
        if option("aite_strict"):
            remarks = [*repairs_of(self.result, self._paths), *warnings_of(self.result, self._paths)]
            return "--aite-strict allows no repair and no warning:", remarks
        repairs = list(repairs_of(self.result, self._paths)) if option("aite_fail_on_repair") else []
        return "--aite-fail-on-repair allows no repair:", repairs

    def _announce_cleanups(self) -> None:
        config = self._request.config
        capture, terminal = map(config.pluginmanager.getplugin, ("capturemanager", "terminalreporter"))
        # The terminal may be what has gone away.
        with (
            contextlib.suppress(OSError),
            capture.global_and_fixture_disabled() if capture else contextlib.nullcontext(),
        ):
            if terminal:
                terminal.write_line(f"\naite: interrupted. Cleanups get {GRACE_SECONDS} s, and Ctrl-C again ends them.")

    def _failure(self, failures: list[tuple[StepResult, CommandResult]]) -> Exception:
        trace = None if self._options.traces == "off" else self._runner.commands.test.artifacts.trace
        text = "\n\n".join(render_failure(step, command, self._paths, trace) for step, command in failures)
        step, first = failures[0]
        is_unreached = step.name == "Start" and first.found is None
        is_refused = first.diagnosis and first.diagnosis.is_sure and first.diagnosis.blame is Blame.SCRIPT
        kind: type[AiteFailure] = AppFailed
        if any(command.reason in _NOT_THE_APPS_FAULT for _, command in failures):
            kind = CouldNotJudge
        elif step.is_cleanup or step.is_sign_in or is_unreached or is_refused or first.reason in _OF_THE_SCRIPT:
            kind = ScriptFailed
        return kind(text, headline(first), first)

    def _pause(self, step: StepResult, command: CommandResult) -> None:
        capture = self._request.config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.suspend(in_=True)
        try:
            print(f"\n{render_failure(step, command, self._paths)}\n")
            prompt(self._runner, command.file, self._paths)
        finally:
            if capture:
                capture.resume()

    def _from_root(self, path: Path) -> str:
        return relative_path(path, self._options.worker.root)
