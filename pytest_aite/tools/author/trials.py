"""Runs a model's script in pytest, under the limits that a script's own text cannot show."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_aite.report.reading import run_in
from pytest_aite.report.terminal import Paths, render_failure
from pytest_aite.results import CommandResult, Reason, RunResult, Status
from pytest_aite.support.child_pytest import run_pytest
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.errors import AuthoringError, PolicyViolation
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.trial_options import TrialOptions
from pytest_aite.tools.inspect.paused_test import PausedTest, paused_test
from pytest_aite.tools.triage.failures import has_met_the_app, reason_of

_UNRECORDED = ("--aite-shots=failures", "--aite-trace=off")


@dataclass(frozen=True)
class Trial:
    has_passed: bool
    account: str
    """Of what went wrong. It holds the page's words."""
    failed: CommandResult | None = None
    page: str = ""
    activated: tuple[str, ...] = ()
    """The texts of the controls that it has clicked."""
    is_of_repeat: bool = False
    """The script had passed before, so this failure says nothing against the app."""


@dataclass
class Trials:
    brief: Brief
    conversation: Conversation
    arguments: Sequence[str] = ()
    count: int = 0

    def run(self, selection: str, unsaved: Mapping[str, str] | None = None, options: Sequence[str] = ()) -> Trial:
        """With `unsaved` texts in place of files, no lock is read or written. Raises AuthoringError."""
        brief = self.brief
        with self._prepared(selection, unsaved) as (arguments, terms):
            done = run_pytest(
                ["-p", "no:cacheprovider", *options, *arguments], brief.root, self.conversation.seconds_left
            )
            if done.code is None:
                raise self.conversation.out_of_time()
            files = terms.page_file, terms.activations_file
            page, activated = (file.read_text(encoding="utf-8") if file.exists() else "" for file in files)
        run = run_in(done.folder)
        if not run or not done.folder or run.interrupted or not (run.tests or run.script_errors):
            raise AuthoringError(f"pytest could not try the script:\n{done.output[-1500:]}")
        trial = _trial_of(run, page, Paths(brief.root, done.folder, brief.root))
        return replace(trial, activated=tuple(activated.splitlines()))

    @contextlib.contextmanager
    def paused(self, text: str) -> Iterator[PausedTest]:
        """The brief's file, with this text, at its failure or its end. Raises NotPaused."""
        brief = self.brief
        with (
            self._prepared(brief.file, {brief.file: text}) as (arguments, _),
            paused_test(brief.root, [*arguments, *_UNRECORDED], self.conversation.seconds_left) as paused,
        ):
            yield paused

    @contextlib.contextmanager
    def _prepared(self, selection: str, unsaved: Mapping[str, str] | None) -> Iterator[tuple[list[str], TrialOptions]]:
        brief, self.count = self.brief, self.count + 1
        results = self.conversation.folder / "runs" / f"{Path(brief.file).name.partition('.')[0]}-{self.count}"
        with tempfile.TemporaryDirectory(prefix="aite-") as scratch:
            terms = TrialOptions(
                allowed_actions=brief.allowed_actions,
                unsaved=dict(unsaved or {}),
                writes_lock=unsaved is None,
                page_file=Path(scratch, "page.txt"),
                activations_file=Path(scratch, "activations.txt"),
            )
            Path(scratch, "terms.json").write_text(terms.model_dump_json(), encoding="utf-8")
            own = ["-p", "pytest_aite.plugin.modes.authoring", f"--aite-terms={scratch}/terms.json"]
            places = [f"--aite-results={results}", f"--rootdir={brief.root}", f"{brief.root}/{selection}"]
            yield [*self.arguments, *own, *places], terms


def refuse_if_stopped(command: CommandResult) -> None:
    """Raises PolicyViolation for what only a run can tell."""
    if command.reason is Reason.NOT_ALLOWED:
        fact = f"{command.file}:{command.line}, {command.source}, was stopped: {command.message}"
        raise PolicyViolation(fact, "Is that wanted? Then say so in the journey, or in the config.")


def _trial_of(run: RunResult, page: str, paths: Paths) -> Trial:
    if run.script_errors:
        return Trial(False, "\n".join(run.script_errors))
    attempts = [attempt for test in run.tests for attempt in (*test.earlier_attempts, test)]
    for _, command in (pair for test in attempts for pair in test.failures()):
        refuse_if_stopped(command)
    test = next((test for test in attempts if test.status is not Status.PASSED), None)
    if test is None:
        return Trial(True, "")
    step, failed = next(test.failures(), (None, None))
    if not has_met_the_app(test) or (step and step.is_sign_in):
        raise AuthoringError(f"the script could not be tried: {reason_of(test)}")
    return Trial(False, render_failure(step, failed, paths) if step and failed else reason_of(test), failed, page)
