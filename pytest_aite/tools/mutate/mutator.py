"""`aite mutate`: proves that a script fails when the app's words change."""

from __future__ import annotations

import dataclasses
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

from pytest_aite.config import find_root
from pytest_aite.language.expectations import altered, expected_texts
from pytest_aite.report.reading import run_in
from pytest_aite.report.terminal import Paths, render_failure
from pytest_aite.results import CommandResult, Reason, RunResult, Status, TestResult
from pytest_aite.results.diagnosis import BELOW_THE_APP
from pytest_aite.support.child_pytest import run_pytest
from pytest_aite.support.errors import UserError
from pytest_aite.support.terminal import say, say_progress

_NOTICED = "noticed"
_NO_PROOF = (Reason.INTERNAL, Reason.CONNECTION_LOST, Reason.CRASHED, Reason.UNLOCKED)


@dataclass(frozen=True)
class _MutationRun:
    run: RunResult
    paths: Paths
    output: str
    unsteady: frozenset[str] = frozenset()
    """The tests that now fail without the rewrite too, as when an earlier run has used something up."""

    @property
    def applied(self) -> int:
        return sum(test.mutation.applied for test in self.run.tests if test.mutation)

    @property
    def report(self) -> str:
        return self.paths.artifact("report.html")

    def catches(self) -> Iterator[tuple[TestResult, CommandResult]]:
        """The failures that the rewrite can have caused."""
        for test in self.run.tests:
            command, diagnosis = next((one for _, one in test.failures()), None), test.diagnosis()
            is_sound = diagnosis and not (diagnosis.is_sure and diagnosis.likely in BELOW_THE_APP)
            if command and is_sound and command.reason not in _NO_PROOF and test.mutation and test.mutation.applied:
                yield from [] if test.id in self.unsteady else [(test, command)]


class Mutator:
    def __init__(self, script: str, pytest_arguments: list[str]) -> None:
        self._script, self._arguments = script, pytest_arguments
        self._root = find_root(Path.cwd())

    def replace(self, old: str, new: str) -> bool:
        if not old or old == new:
            raise UserError("--replace needs a text, and another one to put in its place")
        trial = self._try(self._baseline(), old, new)
        caught = list(trial.catches())
        say(f'"{old}" → "{new}": ' + (f"rewritten {_times(trial.applied)}" if trial.applied else "in no response"))
        for test, _ in caught:
            typer.echo(f"\n{render_failure(*next(test.failures()), trial.paths)}\n")
        has_failed = any(test.status is Status.FAILED for test in trial.run.tests)
        if caught:
            say("The script noticed.")
        elif not trial.applied:
            say("Nothing is proved. The page may put that text together from parts: try a part.")
        else:
            say(
                "The script failed for another reason, which proves nothing."
                if has_failed
                else "The script did NOT notice."
            )
        say(f"aite report: {trial.report}")
        return bool(caught)

    def auto(self) -> bool:
        tests = self._baseline()
        checks: defaultdict[tuple[str, ...], dict[tuple[str, int], CommandResult]] = defaultdict(dict)
        for command in (
            command for test in tests for command in _commands(test) if command.status is not Status.SKIPPED
        ):
            for spellings in expected_texts(command.source):
                checks[spellings][command.file, command.line] = command
        if not checks:
            raise UserError("the script's checks expect no fixed text: use --replace")
        doubts, has_proved_all = [], True
        for spellings, commands in checks.items():
            having = [test for test in tests if any((one.file, one.line) in commands for one in _commands(test))]
            for old in spellings:
                if (trial := self._try(having, old, altered(old))).applied:
                    break
            for command in commands.values():
                is_proved, verdict = _verdict(trial, command)
                line = f'{trial.paths.script(command.file)}:{command.line}: "{old}": {verdict}'
                say(line)
                has_proved_all &= is_proved
                doubts += [] if verdict == _NOTICED else [f"{line}\n  {command.source}"]
        typer.echo("\nEach expected text was noticed." if not doubts else "\nNot shown to notice:")
        for line in (line for doubt in doubts for line in doubt.splitlines()):
            say(line)
        return has_proved_all

    def _baseline(self) -> list[TestResult]:
        say_progress("Running the script as it is")
        trial = self._run([self._script], [])
        if trial.run.script_errors or any(
            one.status is Status.FAILED and one.expected_failure is None for one in trial.run.tests
        ):
            raise UserError(f"the script must pass as it is, or a failure would prove nothing:\n{trial.output}")
        if not (passed := [test for test in trial.run.tests if test.status in (Status.PASSED, Status.REPAIRED)]):
            raise UserError(f"no test of {self._script} ran")
        return passed

    def _try(self, tests: Iterable[TestResult], old: str, new: str) -> _MutationRun:
        """A failure that does not show the new text counts only if the test then passes without it."""
        say_progress(f'Running it with "{new}"')
        trial = self._run(self._ids(tests), [old, new])
        doubtful = [test for test, command in trial.catches() if not _shows(command, new)]
        if not doubtful:
            return trial
        with tempfile.TemporaryDirectory(prefix="aite-") as folder:
            control = self._run([f"--aite-results={folder}", *self._ids(doubtful)], []).run.tests
        passed = {test.name for test in control if test.status in (Status.PASSED, Status.REPAIRED)}
        return dataclasses.replace(trial, unsteady=frozenset(test.id for test in doubtful if test.name not in passed))

    def _ids(self, tests: Iterable[TestResult]) -> list[str]:
        return [f"{self._root / test.file}::{test.id.partition('::')[2]}" for test in tests]

    def _run(self, selection: list[str], mutation: list[str]) -> _MutationRun:
        change = f"--aite-mutation={json.dumps(mutation)}"
        done = run_pytest(["-p", "no:cacheprovider", change, *self._arguments, *selection])
        if not done.folder or not (run := run_in(done.folder)):
            raise UserError(f"pytest ran no script:\n{done.output}")
        return _MutationRun(run, Paths(self._root, done.folder, Path.cwd()), done.output)


def _shows(command: CommandResult, new: str) -> bool:
    return bool(new.strip()) and new in (command.found or "") and new not in (command.wanted or "")


def _verdict(trial: _MutationRun, check: CommandResult) -> tuple[bool, str]:
    """Whether the script failed as it should, and what became of this check."""
    if not trial.applied:
        return False, "not tried, since it is in no response"
    place = check.file, check.line
    caught = [(one.file, one.line) for _, one in trial.catches()]
    if place in caught:
        return True, _NOTICED
    same = (one for test in trial.run.tests for one in _commands(test) if (one.file, one.line) == place)
    if any(one.status not in (Status.FAILED, Status.SKIPPED) for one in same):
        return False, "noticed NOTHING"
    if caught:
        return True, f"not reached, since line {caught[0][1]} noticed first"
    return False, "the test failed for another reason"


def _commands(test: TestResult) -> Iterator[CommandResult]:
    return (command for step in test.steps if not step.is_sign_in for command in step.commands)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
