"""SIGTERM stops a run as Ctrl-C does, and neither cuts the writing of its results short."""

from __future__ import annotations

import contextlib
import os
import signal
import threading
from collections.abc import Iterator


def _may_handle() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """A handler that someone else has set is left alone."""
    has_come = False

    def interrupt(*_: object) -> None:
        nonlocal has_come
        # `timeout` and CI runners signal both the process and its group.
        if not has_come:
            has_come = True
            raise KeyboardInterrupt("SIGTERM")

    def restore() -> None:
        if _may_handle() and signal.getsignal(signal.SIGTERM) is interrupt:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    if _may_handle() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, interrupt)
        # A fixture must still be able to end a server that it has forked.
        os.register_at_fork(after_in_child=restore)
    try:
        yield
    finally:
        restore()


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM) if _may_handle() else ():
            if (handler := signal.getsignal(number)) is not None:
                signal.signal(number, lambda *_: None)
                stack.callback(signal.signal, number, handler)
        yield
