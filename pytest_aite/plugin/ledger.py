"""Gathers the tests' results, and writes run.json and report.html."""

from __future__ import annotations

import importlib.metadata
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest

from pytest_aite.report.store import write_report, write_run
from pytest_aite.report.terminal import Paths, repairs_of, warnings_of
from pytest_aite.results import RunResult, Status, TestResult

_RUN_ID_TIME = "%Y%m%d-%H%M%S"


class Ledger:
    def __init__(self, config: pytest.Config, paths: Paths) -> None:
        self._config, self._paths = config, paths
        self._tests: dict[tuple[str, str], TestResult] = {}
        self.running: TestResult | None = None
        """The test whose last report has not come yet."""
        self._script_errors: dict[str, None] = {}
        self._written: Path | None = None
        self._trouble: str | None = None

    def add_script_error(self, text: str) -> None:
        self._script_errors[text] = None

    def add_report(self, report: pytest.TestReport) -> None:
        if hasattr(report, "aite_result"):
            result = TestResult.model_validate_json(report.aite_result)
        else:
            file, _, name = report.nodeid.partition("::")
            result = TestResult(id=report.nodeid, name=name, file=file, line=1, status=Status.FAILED)
            result.message = report.longreprtext
        # Outside the rootdir, two files may give their tests the same ids.
        self._tests[result.id, result.file] = result
        self.running = None

    def finish(self, session: pytest.Session) -> None:
        config, folder = self._config, self._paths.run_folder
        if self.running:
            self.running.status, self.running.message = Status.FAILED, "the run was stopped during this test"
            self._tests[self.running.id, self.running.file] = self.running
        is_dry = any(config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan"))
        has_news = self._tests or self._script_errors or folder.exists()
        if hasattr(config, "workerinput") or is_dry or not has_news:
            return
        run = RunResult(
            id=folder.name,
            started=datetime.strptime(folder.name.rpartition("-")[0], _RUN_ID_TIME).replace(tzinfo=UTC),
            finished=datetime.now(UTC).replace(microsecond=0),
            interrupted=session.exitstatus == pytest.ExitCode.INTERRUPTED or bool(session.shouldfail or self.running),
            aite_version=importlib.metadata.version("pytest-aite"),
            chrome_version=next(filter(None, (test.chrome_version for test in self._tests.values())), None),
            script_errors=list(self._script_errors),
            tests=list(self._tests.values()),
        )
        try:
            write_run(run, folder)
            self._written = write_report(run, folder)
        except OSError as error:
            self._trouble = f"the results could not be written: {error}"
            session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR
            return
        config.hook.pytest_aite_run_finished(config=config, run=run, folder=folder)

    def summarise(self, terminal: Any) -> None:
        repairs = dict.fromkeys(text for test in self._tests.values() for text in repairs_of(test, self._paths))
        if repairs:
            terminal.write_sep("=", "aite repairs", yellow=True)
            terminal.write_line(
                "\n".join([*repairs, "They are made again on each run until you review them: aite accept"])
            )
        warnings = dict.fromkeys(line for test in self._tests.values() for line in warnings_of(test, self._paths))
        if warnings:
            terminal.write_sep("=", "aite warnings", yellow=True)
        for line in warnings:
            terminal.write_line(line)
        if self._trouble:
            terminal.write_line(f"aite: {self._trouble}", red=True)
        elif self._written:
            terminal.write_line(f"aite report: {self._paths.artifact(self._written.name)}")
