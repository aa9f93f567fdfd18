"""What a test's result adds to pytest's own reports: JUnit's properties, and pytest-html's extras."""

from __future__ import annotations

import os
from pathlib import Path

import pytest

from pytest_aite.report.terminal import Paths, repairs_of
from pytest_aite.results import TestResult
from pytest_aite.support.system.host import relative_path


def add_properties(report: pytest.TestReport, result: TestResult, paths: Paths) -> None:
    """JUnit reads them from a test's last report."""
    command = next((command for _, command in result.failures()), None)
    diagnosis = result.diagnosis()
    named = [
        ("aite-reason", command and command.reason),
        ("aite-layer", diagnosis and diagnosis.likely),
        ("aite-diagnosis", diagnosis and diagnosis.summary),
        ("aite-reruns", len(result.earlier_attempts)),
        ("aite-covers", " ".join(result.covers)),
        *(("aite-repair", repair) for repair in repairs_of(result, paths)),
    ]
    report.user_properties += [(name, str(value)) for name, value in named if value]


def add_html(config: pytest.Config, report: pytest.TestReport, result: TestResult, paths: Paths) -> None:
    page = config.getoption("htmlpath", None)
    if not page or not result.steps:
        return
    from pytest_html import extras

    from pytest_aite.report.gallery import Gallery
    from pytest_aite.report.html import render_test

    folder = (config.invocation_params.dir / Path(os.path.expandvars(page)).expanduser()).parent
    way_there = f"{relative_path(paths.run_folder, folder)}/"
    gallery = Gallery(paths.run_folder, way_there, carries_all=bool(config.getoption("self_contained_html")))
    report.extras = [*getattr(report, "extras", []), extras.html(render_test(result, gallery))]  # type: ignore[attr-defined]
