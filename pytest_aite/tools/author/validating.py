"""Whether an app has enough tests, and they are green, stable and were written within the budget."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config import App
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.report.folders import run_folders
from pytest_aite.report.reading import run_in
from pytest_aite.results import NO_ASSERTION, Status, TestResult
from pytest_aite.support.child_pytest import WRITES_NO_LOCK, run_pytest
from pytest_aite.support.versioned import read_record
from pytest_aite.tools.author.model import LOGS, SPENDING_FILE, Spending
from pytest_aite.tools.author.writing import RUNS
from pytest_aite.tools.triage.failures import reason_of


@dataclass(frozen=True)
class Criterion:
    has_passed: bool
    detail: str


def validate(root: Path, name: str, app: App, arguments: Sequence[str]) -> tuple[list[Criterion], list[str]]:
    """Scenarios, green, stable and budget, and what went wrong. Raises UserError."""
    folder = root / app.folder(name)
    runs = [_run(root, folder, arguments) for _ in range(RUNS)] if any(folder.glob("**/*.aite")) else []
    tests = runs[0][0] if runs else []
    counted = {(test.file, test.line) for test in tests if _has_run(test) and NO_ASSERTION not in test.warnings}
    quarantined = [f"{test.id}: quarantined" for test in tests if QUARANTINE in test.tags]
    faults = [[*errors, *(f"{one.id}: {reason_of(one)}" for one in ran if _is_red(one))] for ran, errors in runs]
    sound = sum(
        bool(counted) and not found and sum(map(_has_run, ran)) == sum(map(_has_run, tests))
        for (ran, _), found in zip(runs, faults, strict=True)
    )
    green = sum(_has_run(test) and not _is_red(test) for test in tests)
    marks = [
        Criterion(len(counted) >= app.min_scenarios, f"{len(counted)} of {app.min_scenarios}"),
        Criterion(bool(counted) and not faults[0], f"{green} of {sum(map(_has_run, tests))}"),
        Criterion(sound == RUNS and not quarantined, f"{sound} of {RUNS} runs"),
        _budget(root, name),
    ]
    return marks, list(dict.fromkeys([*(fault for found in faults for fault in found), *quarantined]))


def _has_run(test: TestResult) -> bool:
    return test.status is not Status.SKIPPED


def _is_red(test: TestResult) -> bool:
    return test.status is Status.FAILED or bool(test.earlier_attempts)


def _run(root: Path, folder: Path, arguments: Sequence[str]) -> tuple[list[TestResult], list[str]]:
    with tempfile.TemporaryDirectory(prefix="aite-") as results:
        done = run_pytest(["--maxfail=0", *arguments, WRITES_NO_LOCK, f"--aite-results={results}", str(folder)], root)
        run = run_in(done.folder)
    errors = [error.partition("\n")[0] for error in run.script_errors] if run else []
    if done.code not in (0, 5) and not errors and not (run and any(map(_is_red, run.tests))):
        errors = [f"pytest ended with {done.code}: {done.output[-300:]}"]
    return run.tests if run else [], errors


def _budget(root: Path, name: str) -> Criterion:
    """That of the last command which asked a model about this app."""
    folders = run_folders(root / LOGS) if (root / LOGS).is_dir() else []
    records = (read_record(Spending, folder / SPENDING_FILE) for folder in reversed(folders))
    last = next((record for record in records if record and record.app == name), None)
    if last is None:
        return Criterion(True, "no record")
    return Criterion(not last.exceeded, f"over {last.exceeded}" if last.exceeded else str(last))
