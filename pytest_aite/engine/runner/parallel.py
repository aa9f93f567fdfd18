"""Runs the lanes of a `together` block at the same time."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from pytest_aite.browser.pool import Pool
from pytest_aite.support.system import native

_STOP_POLL_SECONDS = 0.1


def run_lanes(lanes: Sequence[Callable[[], object]], stop: threading.Event, pool: Pool) -> None:
    """A command blocks its thread, so each lane has one. Each ends by itself once `stop` is set."""
    start = threading.Barrier(len(lanes))

    def run(lane: Callable[[], object]) -> None:
        try:
            start.wait()
            lane()
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(len(lanes), "pytest-aite-lane") as threads:
        running = []
        try:
            running += [threads.submit(run, lane) for lane in lanes]
            while wait(running, native.LONGEST_WAIT).not_done:
                pass
        except BaseException:
            # Ctrl-C or a time limit reaches only this thread.
            stop.set()
            start.abort()
            while wait(running, _STOP_POLL_SECONDS).not_done:
                pool.cancel_work()
            raise
    for lane in running:
        lane.result()
