"""Asks a process to stop. Windows has no SIGTERM between processes, so a named event stands for it."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import contextlib
import functools
import math
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator

import psutil
import pywintypes
import win32event

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGBREAK)
LONGEST_WAIT = 0.1
"""Ctrl-C is handled only once the main thread's wait has ended."""


def _event_of(pid: int) -> str:
    return f"pytest-aite-stop-{pid}"


@functools.cache
def accept_termination() -> None:
    event = win32event.CreateEvent(None, False, False, _event_of(os.getpid()))

    def listen() -> None:
        while True:
            win32event.WaitForSingleObject(event, win32event.INFINITE)
            terminate_main_thread()

    threading.Thread(target=listen, name="pytest-aite stop", daemon=True).start()


def terminate(pid: int) -> None:
    """A process that does not accept it yet is killed, as SIGTERM would do."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        # A virtual environment's python.exe only starts the real one.
        if not _ask_to_stop(pid) and not any(_ask_to_stop(child.pid) for child in process.children()):
            process.kill()


def _ask_to_stop(pid: int) -> bool:
    try:
        win32event.SetEvent(win32event.OpenEvent(win32event.EVENT_MODIFY_STATE, False, _event_of(pid)))
    except pywintypes.error:
        return False
    return True


def pass_on_interrupt(pid: int) -> None:
    """The console has already given Ctrl-C to each of its processes."""


def terminate_main_thread() -> None:
    signal.raise_signal(signal.SIGTERM)


@contextlib.contextmanager
def termination_held_back() -> Iterator[None]:
    held: list[int] = []
    handler = signal.signal(signal.SIGTERM, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)
        if held:
            terminate_main_thread()


def wait_for(process: subprocess.Popen[bytes], seconds: float | None = None) -> int:
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    while (left := deadline - time.monotonic()) > LONGEST_WAIT:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(LONGEST_WAIT)
    return process.wait(max(left, 0))


def close_browser(process: subprocess.Popen[bytes]) -> None:
    """Without /F, this closes its windows as a person would."""
    subprocess.run(["taskkill", "/PID", str(process.pid)], capture_output=True, check=False)
