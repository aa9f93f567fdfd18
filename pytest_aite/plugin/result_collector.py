"""Gathers the tests' results, and writes run.json and report.html."""

from __future__ import annotations

import contextlib
import importlib.metadata
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import pytest

from pytest_aite.plugin.junit import add_stopped_tests
from pytest_aite.plugin.options import id_of, options_to_repeat
from pytest_aite.plugin.remote import Receiver
from pytest_aite.plugin.workers import Workers, hand_in
from pytest_aite.repair.buffer import without_secrets
from pytest_aite.report import folders
from pytest_aite.report.store import UnfinishedRun, write_report, write_run
from pytest_aite.report.terminal import Paths, repairs_of, warnings_of
from pytest_aite.results import STOPPED, RunResult, Status, TestResult
from pytest_aite.support.redaction import redacted
from pytest_aite.support.run_ids import start_of
from pytest_aite.support.secrets import Secrets


class ResultCollector:
    def __init__(self, config: pytest.Config, paths: Paths, secrets: Secrets) -> None:
        self._config, self._paths, self._secrets = config, paths, secrets
        self._is_worker = hasattr(config, "workerinput")
        self._is_dry = any(config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan"))
        self._tests: dict[tuple[str, str], TestResult] = {}
        self._begun: dict[str, TestResult] = {}
        """By node id, the tests whose last report has not come, in the state in which they began."""
        self.running: TestResult | None = None
        """That of this process, as it is now."""
        self.workers = Workers()
        self._script_errors: dict[str, None] = {}
        self._unfinished: UnfinishedRun | None = None
        self._written: Path | None = None
        self._receiver = Receiver(paths)
        self._held = contextlib.ExitStack()
        self._is_holding_folder = False
        self.troubles: list[str] = []
        self.keep_runs: int | Literal["all"] | None = None
        """As the tests' config has it, which a fixture may override."""

    def hold_folder(self) -> None:
        """Raises OSError."""
        if not self._is_holding_folder:
            self._held.enter_context(folders.hold(self._paths.run_folder))
            self._is_holding_folder = True

    def close(self) -> None:
        self._held.close()

    def redacted(self, result: TestResult) -> TestResult:
        """A password is known only once it is typed, and an earlier command or test may have shown it."""
        if not self._secrets.values:
            return result
        result = redacted(result, self._secrets.redact)
        result.locked = result.locked and {
            lock: {key: without_secrets(entry, self._secrets) for key, entry in entries.items()}
            for lock, entries in result.locked.items()
        }
        return result

    def add_script_error(self, text: str) -> None:
        self._script_errors[text] = None

    def has_begun(self, nodeid: str) -> bool:
        return nodeid in self._begun

    def add_report(self, report: pytest.TestReport) -> None:
        self.workers.hear(report)
        if hasattr(report, "aite_begun"):
            self._begun[report.nodeid] = _stopped(TestResult.model_validate_json(report.aite_begun))
            self.save()
            return
        if hasattr(report, "aite_result"):
            result = TestResult.model_validate_json(report.aite_result)
            self.keep_runs = getattr(report, "aite_keep_runs", None) or self.keep_runs
            # pytest keeps each report to the end.
            if not self._is_worker and (files := vars(report).pop("aite_files", None)) is not None:
                result.warnings += dict.fromkeys(self._receiver.unpack(files, result))
        else:
            named = id_of(self._config, self._config.rootpath / report.fspath, report.nodeid)
            file, _, name = named.partition("::")
            result = self._begun.get(report.nodeid) or TestResult(id=named, name=name, file=file, line=1)
            result.status, result.message = Status.FAILED, report.longreprtext
        self._keep(result)
        self._begun.pop(report.nodeid, None)
        self.running = None
        self.save(result)

    def _keep(self, result: TestResult) -> None:
        # Outside the rootdir, two files may give their tests the same ids.
        self._tests[result.id, result.file] = result

    def save(self, finished: TestResult | None = None) -> None:
        """From the first call on, `latest` leads to this run, which says that it was interrupted until it ends."""
        if self._is_worker or self._is_dry:
            return
        # The tests, and the last write, say why a folder cannot be written.
        with contextlib.suppress(OSError):
            if not self._unfinished:
                self.hold_folder()
                self._unfinished = UnfinishedRun(self._run([], interrupted=True), self._paths.run_folder)
                if not self._config.getoption("aite_demo"):
                    folders.mark_prunable(self._paths.run_folder)
            self._unfinished.update(finished, self._begun.values())

    def finish(self, session: pytest.Session) -> RunResult | None:
        """Gives the run, if it was written."""
        config, folder = self._config, self._paths.run_folder
        self.troubles += self._receiver.locks.flush()
        if self._is_worker:
            # An interrupted test gets no last report, and a password may have become known after a test's report.
            changed = [now for test in self._tests.values() if (now := self.redacted(test)) != test]
            hand_in(config, [*changed, *([self.redacted(_stopped(self.running))] if self.running else [])])
            if config.workerinput.get("aite_is_remote") and folder.exists():  # type: ignore[attr-defined]
                folders.mark_prunable(folder)
                self._prune()
            return None
        stopped = list(map(_stopped, [*self._begun.values(), *filter(None, [self.running])]))
        for test in (*stopped, *self.workers.handed_in()):
            self._keep(test)
        # A shard may have got only plain tests, and a merge must still learn how it ended.
        is_shard = bool(config.getoption("splits", None) or (config.getoption("aite_results") and session.testsfailed))
        if self._is_dry or not (self._tests or self._script_errors or is_shard or folder.exists()):
            return None
        is_interrupted = session.exitstatus == pytest.ExitCode.INTERRUPTED or bool(session.shouldfail or stopped)
        run = self._run(list(map(self.redacted, self._tests.values())), interrupted=is_interrupted)
        run.exit_code = int(session.exitstatus)
        try:
            add_stopped_tests(config, [test for test in run.tests if test.message == STOPPED])
            write_run(run, folder)
            self._written = write_report(run, folder)
        except OSError as error:
            self.troubles.append(f"the results could not be written: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR
            return None
        self._prune()
        return run

    def _run(self, tests: list[TestResult], *, interrupted: bool) -> RunResult:
        name, now = self._paths.run_folder.name, datetime.now(UTC).replace(microsecond=0)
        return RunResult(
            id=name,
            started=start_of(name) or now,
            finished=now,
            interrupted=interrupted,
            aite_version=importlib.metadata.version("pytest-aite"),
            chrome_version=next(filter(None, (test.chrome_version for test in tests)), None),
            firefox_version=next(filter(None, (test.firefox_version for test in tests)), None),
            options=options_to_repeat(self._config),
            script_errors=list(self._script_errors),
            tests=tests,
        )

    def _prune(self) -> None:
        try:
            if self.keep_runs != "all":
                folders.prune(self._paths.run_folder, self.keep_runs)
        except OSError as error:
            self.troubles.append(f"an old run could not be removed: {error}")

    def summarise(self, terminal: Any) -> None:
        repairs = dict.fromkeys(text for test in self._tests.values() for text in repairs_of(test, self._paths))
        if repairs:
            terminal.write_sep("=", "aite repairs", yellow=True)
            terminal.write_line(
                "\n".join(
                    [*repairs, f"They are made again on each run until you review them: {self._paths.accept_command()}"]
                )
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


def _stopped(test: TestResult) -> TestResult:
    test.status, test.message = Status.FAILED, STOPPED
    return test
