"""The plugin that keeps a test's page open for `aite author` or `aite mcp`."""

from __future__ import annotations

import os

import pytest

from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.plugin.state import run_of
from pytest_aite.tools.inspect.paused_test import ADDRESS_VARIABLE, serve


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> None:
    run = run_of(item.config)

    def read(file: str) -> bytes:
        return run.unsaved.get(file) or (run.paths.root / file).read_bytes()

    def pause(runner: TestRunner) -> None:
        run.on_failure = run.on_script_end = None
        item.session.shouldstop = "one test has been paused"
        serve(runner, os.environ[ADDRESS_VARIABLE], read)

    run.on_failure, run.on_script_end = pause, None if nextitem else pause
