"""Keeps a test's result in step with pytest's verdict on it, and puts it on the last report."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

import pytest

from pytest_aite.plugin.extras import add_html, add_properties
from pytest_aite.plugin.options import id_of
from pytest_aite.plugin.state import run_of
from pytest_aite.results import Status, TestResult
from pytest_aite.support.system.host import relative_path

RESULT: pytest.StashKey[TestResult] = pytest.StashKey()
BLANK_RESULT: pytest.StashKey[Callable[[], TestResult]] = pytest.StashKey()
"""What a script's item knows of itself before it runs."""
_ATTEMPTS: pytest.StashKey[list[TestResult]] = pytest.StashKey()
_VERDICT: pytest.StashKey[Status] = pytest.StashKey()
_OF_A_COMMAND = re.compile(r"pytest_aite\.plugin\.failures\.\w+:")


def result_of(item: pytest.Item) -> TestResult:
    def of_python_test() -> TestResult:
        file = relative_path(item.path, run_of(item.config).paths.root)
        named = id_of(item.config, item.path, item.nodeid)
        return TestResult(id=named, name=item.name, file=file, line=(item.location[1] or 0) + 1)

    if RESULT not in item.stash:
        item.stash[RESULT] = item.stash.get(BLANK_RESULT, of_python_test)()
        item.stash[RESULT].earlier_attempts = item.stash.get(_ATTEMPTS, [])
    return item.stash[RESULT]


def has_failed(item: pytest.Item) -> bool:
    return item.stash.get(_VERDICT, None) is Status.FAILED


def add_server_output(item: pytest.Item, report: pytest.TestReport, *, uses_browser: bool) -> None:
    if report.failed and report.when == "call" and (output := run_of(item.config).servers.output_in_test()):
        if uses_browser or not {"aite_base_url", "aite_server"}.isdisjoint(getattr(item, "fixturenames", ())):
            report.sections.append(("Captured server output", output))
        if uses_browser:
            result_of(item).server_output = output


def note_phase(item: pytest.Item, report: pytest.TestReport) -> None:
    result = result_of(item)
    if report.skipped and hasattr(report, "wasxfail"):
        item.stash[_VERDICT], result.expected_failure = Status.FAILED, report.wasxfail.removeprefix("reason: ")
    elif report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
        item.stash[_VERDICT], result.message = Status.SKIPPED, reason.removeprefix("Skipped: ")
    elif report.failed:
        item.stash[_VERDICT], result.expected_failure = Status.FAILED, None
        crash = getattr(report.longrepr, "reprcrash", None)
        # A Python test may catch a failed command, and then fail in its own way.
        is_its_own = BLANK_RESULT not in item.stash and not _OF_A_COMMAND.search(report.longreprtext)
        if report.when != "call" or is_its_own or not any(result.failures()):
            result.message = (crash.message if crash else report.longreprtext).removeprefix("Failed: ")
    elif report.when == "call":
        repairs = any(repair.outcome == "repaired" for _, repair in result.repairs())
        item.stash[_VERDICT] = Status.REPAIRED if repairs else Status.PASSED
        report.aite_is_repaired = repairs  # type: ignore[attr-defined]

    if report.when == "setup" and report.passed:
        # So that a run which is killed can name the test that it was in.
        report.aite_begun = result.model_dump_json(exclude={"steps", "earlier_attempts"})  # type: ignore[attr-defined]
        report.aite_process = os.getpid()  # type: ignore[attr-defined]
    elif report.when == "teardown":
        result.status = item.stash.get(_VERDICT, Status.SKIPPED)
        run = run_of(item.config)
        result = run.collector.redacted(result)
        # A string, so that xdist can carry it to the controller.
        report.aite_result = result.model_dump_json()  # type: ignore[attr-defined]
        add_properties(report, result, run.paths)
        add_html(item.config, report, result, run.paths)
        run.pack_for_controller(report, result)
        del item.stash[RESULT]
        if result.status is Status.FAILED:
            item.stash[_ATTEMPTS] = [*result.earlier_attempts, result.model_copy(update={"earlier_attempts": []})]
        item.ihook.pytest_aite_test_finished(item=item, result=result)
