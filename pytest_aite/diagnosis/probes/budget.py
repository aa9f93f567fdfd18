"""Runs probes side by side, and stops waiting for them at a deadline."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Budget:
    deadline: float

    def left(self, at_most: float) -> float:
        return max(min(self.deadline - time.monotonic(), at_most), 0.001)

    def run_all(self, jobs: Iterable[tuple[Any, ...]], at_most: float = float("inf")) -> None:
        """Each job is a function and its arguments. The system's resolver cannot be interrupted, hence the threads."""
        until = time.monotonic() + self.left(at_most)
        threads = [threading.Thread(target=_run, args=job, name="pytest-aite probe", daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(until - time.monotonic(), 0))


def _run(job: Callable[..., None], *arguments: Any) -> None:
    try:
        job(*arguments)
    except Exception:
        # What it did not get to stays not checked, and the test's own failure is still told.
        _log.exception("a probe failed")
