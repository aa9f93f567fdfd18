"""Stops xdist's workers in order, so that their cleanups run and their last tests are recorded."""

from __future__ import annotations

import time
from typing import Any

import psutil
import pytest

from pytest_aite.engine.runner.cleanups import GRACE_SECONDS
from pytest_aite.results import TestResult
from pytest_aite.support.system import native

_HANDED_IN = "aite_results"
_POLL_SECONDS = 0.05
_CLOSING_SECONDS = 1


def hand_in(config: pytest.Config, results: list[TestResult]) -> None:
    """On a worker, for results that are in no report or have changed since."""
    config.workeroutput[_HANDED_IN] = [result.model_dump_json() for result in results]  # type: ignore[attr-defined]


class Workers:
    """On the controller."""

    def __init__(self) -> None:
        self._nodes: set[Any] = set()
        self._busy: dict[Any, int] = {}
        """The process of each local worker that is in a browser test."""

    def hear(self, report: pytest.TestReport) -> None:
        if node := getattr(report, "node", None):
            self._nodes.add(node)
            if hasattr(report, "aite_process") and node.gateway.spec.popen:
                self._busy[node] = report.aite_process
            else:
                self._busy.pop(node, None)

    def stop(self) -> None:
        """xdist would cut the connection first, and interrupt a worker only seconds later."""
        for pid in self._unfinished():
            native.terminate(pid)
        deadline = time.monotonic() + GRACE_SECONDS + _CLOSING_SECONDS
        try:
            while self._unfinished() and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
        except KeyboardInterrupt:
            for pid in self._unfinished():
                native.pass_on_interrupt(pid)

    def handed_in(self) -> list[TestResult]:
        outputs = (getattr(node, "workeroutput", {}) for node in self._nodes)
        return [TestResult.model_validate_json(one) for output in outputs for one in output.get(_HANDED_IN, ())]

    def _unfinished(self) -> list[int]:
        return [pid for node, pid in self._busy.items() if not hasattr(node, "workeroutput") and _is_alive(pid)]


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
