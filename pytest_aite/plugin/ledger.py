"""Gathers the tests' results, and writes run.json and report.html."""

from __future__ import annotations

import importlib.metadata
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest

from pytest_aite.plugin.options import id_of, options_to_repeat
from pytest_aite.plugin.remote import Receiver
from pytest_aite.report import folders
from pytest_aite.report.store import write_report, write_run
from pytest_aite.report.terminal import Paths, repairs_of, warnings_of
from pytest_aite.results import STOPPED, RunResult, Status, TestResult
from pytest_aite.run_ids import start_of
from pytest_aite.support.redaction import redacted
from pytest_aite.support.secrets import Secrets


class Ledger:
    def __init__(self, config: pytest.Config, paths: Paths, secrets: Secrets) -> None:
        self._config, self._paths, self._secrets = config, paths, secrets
        self._tests: dict[tuple[str, str], TestResult] = {}
        self.running: TestResult | None = None
        """The test whose last report has not come yet."""
        self._script_errors: dict[str, None] = {}
        self._written: Path | None = None
        self._receiver = Receiver(paths)
        self.troubles: list[str] = []
        self.keep_runs: int | None = None
        """As the tests' config has it, which a fixture may override."""

    def redacted(self, result: TestResult) -> TestResult:
        """A password is known only once it is typed, and an earlier command or test may have shown it."""
        return redacted(result, self._secrets.redact) if self._secrets.values else result

    def add_script_error(self, text: str) -> None:
        self._script_errors[text] = None

    def add_report(self, report: pytest.TestReport) -> None:
        if hasattr(report, "aite_result"):
            result = TestResult.model_validate_json(report.aite_result)
            self.keep_runs = getattr(report, "aite_keep_runs", None) or self.keep_runs
            # pytest keeps each report to the end.
            if not hasattr(self._config, "workerinput") and (parcel := vars(report).pop("aite_parcel", None)):
                result.warnings += dict.fromkeys(self._receiver.unpack(parcel))
        else:
            named = id_of(self._config, self._config.rootpath / report.fspath, report.nodeid)
            file, _, name = named.partition("::")
            result = TestResult(id=named, name=name, file=file, line=1, status=Status.FAILED)
            result.message = report.longreprtext
        # Outside the rootdir, two files may give their tests the same ids.
        self._tests[result.id, result.file] = result
        self.running = None

    def finish(self, session: pytest.Session) -> RunResult | None:
        """Gives the run, if it was written."""
        config, folder = self._config, self._paths.run_folder
        self.troubles += self._receiver.locks.flush()
        if self.running:
            self.running.status, self.running.message = Status.FAILED, STOPPED
            self._tests[self.running.id, self.running.file] = self.running
        is_dry = any(config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan"))
        has_news = self._tests or self._script_errors or folder.exists()
        if is_dry or not has_news:
            return None
        if hasattr(config, "workerinput"):
            if config.workerinput.get("aite_is_remote") and folder.exists():
                self._prune()
            return None
        now = datetime.now(UTC).replace(microsecond=0)
        run = RunResult(
            id=folder.name,
            started=start_of(folder.name) or now,
            finished=now,
            interrupted=session.exitstatus == pytest.ExitCode.INTERRUPTED or bool(session.shouldfail or self.running),
            aite_version=importlib.metadata.version("pytest-aite"),
            chrome_version=next(filter(None, (test.chrome_version for test in self._tests.values())), None),
            options=options_to_repeat(config),
            script_errors=list(self._script_errors),
            tests=list(map(self.redacted, self._tests.values())),
        )
        try:
            write_run(run, folder)
            self._written = write_report(run, folder)
        except OSError as error:
            self.troubles.append(f"the results could not be written: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR
            return None
        self._prune()
        return run

    def _prune(self) -> None:
        try:
            if self.keep_runs:
                folders.prune(self._paths.run_folder, self.keep_runs)
        except OSError as error:
            self.troubles.append(f"an old run could not be removed: {error}")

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
        for trouble in self.troubles:
            terminal.write_line(f"aite: {trouble}", red=True)
        if self._written:
            terminal.write_line(f"aite report: {self._paths.artifact(self._written.name)}")
