"""Runs a model's script in pytest, under the limits that a script's own text cannot show."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.report.reading import run_in
from pytest_aite.report.terminal import Paths, render_failure
from pytest_aite.results import CommandResult, Reason, RunResult, Status
from pytest_aite.support.child_pytest import run_pytest
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.errors import AuthoringError, PolicyViolation
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.trial_options import TrialOptions
from pytest_aite.tools.triage.failures import has_met_the_app, reason_of


@dataclass(frozen=True)
class Trial:
    has_passed: bool
    account: str
    """Of what went wrong. It holds the page's words."""
    failed: CommandResult | None = None
    page: str = ""


@dataclass
class Trials:
    brief: Brief
    conversation: Conversation
    arguments: Sequence[str] = ()
    count: int = 0

    def run(self, selection: str, unsaved: str | None = None) -> Trial:
        """With `unsaved` for the brief's file, no lock is read or written. Raises AuthoringError."""
        brief, self.count = self.brief, self.count + 1
        results = self.conversation.folder / "runs" / f"{Path(brief.file).name.partition('.')[0]}-{self.count}"
        with tempfile.TemporaryDirectory(prefix="aite-") as scratch:
            terms = TrialOptions(
                allowed_actions=brief.allowed_actions,
                unsaved={} if unsaved is None else {brief.file: unsaved},
                writes_lock=unsaved is None,
                page_file=Path(scratch, "page.txt"),
            )
            Path(scratch, "terms.json").write_text(terms.model_dump_json(), encoding="utf-8")
            options = [
                "-p",
                "pytest_aite.plugin.modes.authoring",
                f"--aite-terms={scratch}/terms.json",
                f"--aite-results={results}",
            ]
            arguments = [*self.arguments, *options, f"--rootdir={brief.root}", f"{brief.root}/{selection}"]
            done = run_pytest(["-p", "no:cacheprovider", *arguments], brief.root, self.conversation.seconds_left)
            if done.code is None:
                raise self.conversation.out_of_time()
            page = terms.page_file.read_text(encoding="utf-8") if terms.page_file.exists() else ""
        run = run_in(done.folder)
        if not run or run.interrupted or not (run.tests or run.script_errors):
            raise AuthoringError(f"pytest could not try the script:\n{done.output[-1500:]}")
        return _trial_of(run, page, Paths(brief.root, results / run.id, brief.root))


def _trial_of(run: RunResult, page: str, paths: Paths) -> Trial:
    if run.script_errors:
        return Trial(False, "\n".join(run.script_errors))
    attempts = [attempt for test in run.tests for attempt in (*test.earlier_attempts, test)]
    for _, command in (pair for test in attempts for pair in test.failures()):
        if command.reason is Reason.NOT_ALLOWED:
            fact = f"{command.file}:{command.line}, {command.source}, was stopped: {command.message}"
            raise PolicyViolation(fact, "Is that wanted? Then say so in the journey, or in the config.")
    test = next((test for test in attempts if test.status is not Status.PASSED), None)
    if test is None:
        return Trial(True, "")
    step, failed = next(test.failures(), (None, None))
    if not has_met_the_app(test) or (step and step.is_sign_in):
        raise AuthoringError(f"the script could not be tried: {reason_of(test)}")
    return Trial(False, render_failure(step, failed, paths) if step and failed else reason_of(test), failed, page)
