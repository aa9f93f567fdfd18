"""Runs a failed test again, whole, to see whether it is flaky."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pytest_aite.config import AiteConfig
from pytest_aite.config.scripts import linker_for
from pytest_aite.language.errors import ScriptError
from pytest_aite.repair.edits import keys_of
from pytest_aite.repair.locks import LockError, LockStore
from pytest_aite.report.reading import run_in
from pytest_aite.results import Reason, Status
from pytest_aite.support.child_pytest import WRITES_NO_LOCK, run_pytest
from pytest_aite.support.credentials import HIDDEN
from pytest_aite.tools.triage.failures import FailedTest, reason_of, was_cut_short
from pytest_aite.tools.triage.records import Rerun, TriageError

_NO_EVIDENCE = (Reason.UNLOCKED, Reason.INTERNAL)


class Rerunner:
    def __init__(self, root: Path, config: AiteConfig, failed: FailedTest, arguments: Sequence[str]) -> None:
        """Raises UserError."""
        self._root, self._failed = root, failed
        test = failed.test
        path = Path(os.path.normpath(root / test.file))
        if not path.is_relative_to(root) or not path.is_file():
            raise TriageError(f"there is no {test.file} in {root}")
        options = [one for one in failed.options() if HIDDEN not in one]
        if options != failed.options() and not any("base-url" in one for one in arguments):
            raise TriageError("the run's base URL had a password or a token, which was not kept: give it with --pytest")
        self.lock, locking = _locking(root, config, failed, path)
        self._arguments = [*options, *arguments, *locking, WRITES_NO_LOCK, f"{path}::{test.id.partition('::')[2]}"]

    def run(self, results: Path) -> Rerun:
        """Raises UserError if the test could not be judged, which is neither a pass nor a failure."""
        done = run_pytest([*self._arguments, f"--aite-results={results}"], self._root)
        run = run_in(done.folder)
        if not done.folder or not run or len(run.tests) != 1:
            said = run.script_errors[0] if run and run.script_errors else done.output[-600:]
            raise TriageError(f"the test could not be run again: {said}")
        # A pass that took a plugin's second attempt is a failure here.
        test = next(iter(run.tests[0].earlier_attempts), run.tests[0])
        first = next((command for _, command in test.failures()), None)
        has_passed = test.status in (Status.PASSED, Status.REPAIRED)
        has_begun = any(one.status is not Status.SKIPPED for step in test.steps for one in step.commands)
        if not has_passed and (not has_begun or was_cut_short(test) or (first and first.reason in _NO_EVIDENCE)):
            raise TriageError(f"the test could not be run again: {reason_of(test)}")
        report = (done.folder.resolve() / "report.html").relative_to(self._failed.folder.resolve())
        return Rerun(passed=has_passed, failure=None if has_passed else reason_of(test), report=report.as_posix())


def _locking(
    root: Path, config: AiteConfig, failed: FailedTest, path: Path
) -> tuple[Literal["frozen", "none"], list[str]]:
    if path.suffix.lower() != ".aite":
        return "frozen", []
    try:
        entries = LockStore().read(path)
        keys = keys_of(linker_for(root, config), failed.test.file)
    except (LockError, ScriptError, OSError) as error:
        raise TriageError(f"the test cannot be run again: {error}") from None
    if not entries:
        return "none", ["--aite-no-lock"]
    # A test that has never passed has no entries past its failure, and --aite-freeze would fail it there.
    is_whole = all(key in entries for (name, _, _), key in keys.items() if name == failed.test.name)
    return "frozen", ["--aite-freeze"] * is_whole
