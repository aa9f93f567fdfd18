"""Whether an app has enough tests, and they are green, stable and were written within the budget."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.authoring.model import LOGS, SPENDING_FILE, Spending
from pytest_aite.authoring.writing import RUNS
from pytest_aite.config import App
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.report.folders import run_folders
from pytest_aite.results import NO_ASSERTION, RunResult, Status, TestResult
from pytest_aite.triage.failures import reason_of
from pytest_aite.triage.processes import PYTEST, WRITES_NO_LOCK, environment_for_tests
from pytest_aite.triage.records import read_record


@dataclass(frozen=True)
class Mark:
    has_passed: bool
    detail: str


def validate(root: Path, name: str, app: App, arguments: Sequence[str]) -> tuple[list[Mark], list[str]]:
    """Scenarios, green, stable and budget, and what went wrong. Raises TriageError."""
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
        Mark(len(counted) >= app.min_scenarios, f"{len(counted)} of {app.min_scenarios}"),
        Mark(bool(counted) and not faults[0], f"{green} of {sum(map(_has_run, tests))}"),
        Mark(sound == RUNS and not quarantined, f"{sound} of {RUNS} runs"),
        _budget(root, name),
    ]
    return marks, list(dict.fromkeys([*(fault for found in faults for fault in found), *quarantined]))


def _has_run(test: TestResult) -> bool:
    return test.status is not Status.SKIPPED


def _is_red(test: TestResult) -> bool:
    return test.status is Status.FAILED or bool(test.earlier_attempts)


def _run(root: Path, folder: Path, arguments: Sequence[str]) -> tuple[list[TestResult], list[str]]:
    with tempfile.TemporaryDirectory(prefix="aite-") as results:
        command = [
            *PYTEST,
            "-q",
            "--color=no",
            "--maxfail=0",
            *arguments,
            WRITES_NO_LOCK,
            f"--aite-results={results}",
            str(folder),
        ]
        done = subprocess.run(
            command,
            cwd=root,
            env=environment_for_tests(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
        run = read_record(RunResult, Path(results, "latest", "run.json"))
    errors = [error.partition("\n")[0] for error in run.script_errors] if run else []
    if done.returncode not in (0, 5) and not errors and not (run and any(map(_is_red, run.tests))):
        errors = [f"pytest ended with {done.returncode}: {(done.stderr or done.stdout).strip()[-300:]}"]
    return run.tests if run else [], errors


def _budget(root: Path, name: str) -> Mark:
    """That of the last command which asked a model about this app."""
    folders = run_folders(root / LOGS) if (root / LOGS).is_dir() else []
    records = (read_record(Spending, folder / SPENDING_FILE) for folder in reversed(folders))
    last = next((record for record in records if record and record.app == name), None)
    if last is None:
        return Mark(True, "no record")
    return Mark(not last.exceeded, f"over {last.exceeded}" if last.exceeded else str(last))
