"""The one event loop, on a thread of its own so that the user's tests may run theirs."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from pytest_aite.support.system import native

T = TypeVar("T")


class OutOfTime(Exception):
    """The deadline of `WaitLimits` has passed."""


@dataclass
class WaitLimits:
    """How a thread waits for work on the loop."""

    deadline: float | None = None
    puts_off: Callable[[BaseException], bool] = lambda interrupt: False
    """Given what a signal raised during the wait, it says whether the wait goes on."""


class LoopThread:
    def __init__(self, limits: WaitLimits) -> None:
        self._limits = limits
        # Not the policy's loop: the user's policy is for the user's tests.
        self._loop = asyncio.SelectorEventLoop()
        self._awaited: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pytest-aite", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Raises OutOfTime."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        self._awaited.add(future)
        try:
            while not self._is_done(future):
                pass
            return future.result()
        finally:
            # Ctrl-C or a test's time limit may end the wait, and then the work must stop too.
            future.cancel()
            self._awaited.discard(future)

    def _is_done(self, future: Future[Any]) -> bool:
        deadline = self._limits.deadline
        left = None if deadline is None else max(deadline - time.monotonic(), 0)
        is_last = native.LONGEST_WAIT is None or (left is not None and left <= native.LONGEST_WAIT)
        try:
            future.exception(left if is_last else native.LONGEST_WAIT)
        except TimeoutError:
            if is_last:
                raise OutOfTime from None
        except Exception:
            raise
        except BaseException as interrupt:
            if not self._limits.puts_off(interrupt):
                raise
        return future.done()

    def cancel_work(self) -> None:
        """Each thread that waits in `run` gets a CancelledError."""
        for future in list(self._awaited):
            future.cancel()

    def stop(self) -> None:
        self.run(_end_other_tasks())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _end_other_tasks() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_default_executor()


class ChangeSignal:
    """Something that happens again and again, and can be waited for."""

    def __init__(self) -> None:
        self._next: asyncio.Future[None] | None = None

    def next(self) -> asyncio.Future[None]:
        """Done at the next `fire`. Take it before looking at the state, and no change is missed. Do not cancel it."""
        if self._next is None:
            self._next = asyncio.get_running_loop().create_future()
        return self._next

    def fire(self) -> None:
        if self._next is not None:
            self._next.set_result(None)
            self._next = None
