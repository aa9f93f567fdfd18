"""SIGTERM and SIGHUP stop a run as Ctrl-C does, and none of them cuts the writing of its results short."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from pytest_aite.support.system import native

_ECHO_SECONDS = 0.1
"""`timeout` and CI runners signal both the process and its group, which is one request to stop."""


def _may_handle() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Only Ctrl-C interrupts a second time. A handler that someone else has set is left alone."""
    came_at: float | None = None

    def interrupt(number: int, _: object) -> None:
        nonlocal came_at
        if came_at is None or (number == signal.SIGINT and time.monotonic() - came_at > _ECHO_SECONDS):
            came_at = time.monotonic()
            raise KeyboardInterrupt() if number == signal.SIGINT else KeyboardInterrupt(signal.Signals(number).name)

    usual: dict[int, Any] = {
        signal.SIGINT: signal.default_int_handler,
        **dict.fromkeys(native.ENDING_SIGNALS, signal.SIG_DFL),
    }

    def restore() -> None:
        for number, handler in usual.items():
            if _may_handle() and signal.getsignal(number) is interrupt:
                signal.signal(number, handler)

    if _may_handle():
        for number in (number for number, handler in usual.items() if signal.getsignal(number) is handler):
            signal.signal(number, interrupt)
        # A fixture must still be able to end a server that it has forked.
        native.after_fork(restore)
        native.accept_termination()
    try:
        yield
    finally:
        restore()


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, *native.ENDING_SIGNALS) if _may_handle() else ():
            if (handler := signal.getsignal(number)) is not None:
                signal.signal(number, lambda *_: None)
                stack.callback(signal.signal, number, handler)
        yield


@contextlib.contextmanager
def signals_forwarded(stop: Callable[[], object]) -> Iterator[None]:
    """Ctrl-C and SIGTERM call `stop` in place of ending this process."""
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stop()))
        native.accept_termination()
        yield
