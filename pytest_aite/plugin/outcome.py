"""Keeps a test's result in step with pytest's verdict on it, and puts it on the last report."""

from __future__ import annotations

import os

import pytest

from pytest_aite.plugin.state import run_of
from pytest_aite.results import Status, TestResult

RESULT: pytest.StashKey[TestResult] = pytest.StashKey()
BLANK_RESULT: pytest.StashKey[TestResult] = pytest.StashKey()
"""What a script's item knows of itself before it runs."""
_VERDICT: pytest.StashKey[Status] = pytest.StashKey()


def result_of(item: pytest.Item) -> TestResult:
    if RESULT not in item.stash:
        file = os.path.relpath(item.path, item.config.rootpath)
        blank = TestResult(id=item.nodeid, name=item.name, file=file, line=(item.location[1] or 0) + 1)
        item.stash[RESULT] = item.stash.get(BLANK_RESULT, blank).model_copy(deep=True)
    return item.stash[RESULT]


def note_phase(item: pytest.Item, report: pytest.TestReport) -> None:
    result, redact = result_of(item), run_of(item.config).redact
    report.sections = [(title, redact(text)) for title, text in report.sections]
    # A traceback from the test's own Python, or from a fixture, may show a secret.
    if report.failed and redact(report.longreprtext) != report.longreprtext:
        report.longrepr = redact(report.longreprtext)

    if report.skipped and hasattr(report, "wasxfail"):
        item.stash[_VERDICT], result.expected_failure = Status.FAILED, report.wasxfail.removeprefix("reason: ")
    elif report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
        item.stash[_VERDICT], result.message = Status.SKIPPED, reason.removeprefix("Skipped: ")
    elif report.failed:
        item.stash[_VERDICT], result.expected_failure = Status.FAILED, None
        if report.when != "call" or not any(result.failures()):
            crash = getattr(report.longrepr, "reprcrash", None)
            result.message = (crash.message if crash else report.longreprtext).removeprefix("Failed: ")
    elif report.when == "call":
        item.stash[_VERDICT] = Status.PASSED

    if report.when == "teardown":
        result.status = item.stash.get(_VERDICT, Status.SKIPPED)
        # A string, so that xdist can carry it to the controller.
        report.aite_result = result.model_dump_json()  # type: ignore[attr-defined]
        del item.stash[RESULT]
        item.ihook.pytest_aite_test_finished(item=item, result=result)
