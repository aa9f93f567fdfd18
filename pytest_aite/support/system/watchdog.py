"""Starts a browser and clears up after it, however the runner ends. This is the one for Linux and macOS.

It is run as a program in a session of its own, so that Ctrl-C does not reach it, and it imports only the
standard library. Arguments: the scratch folder, the pipe's descriptor or -1, then the browser's command line.
"""

from __future__ import annotations

import sys

assert sys.platform != "win32"

import contextlib
import fcntl
import os
import shutil
import signal
import time

_QUIT_SECONDS = 4.0


def keep(scratch: str, pipe: int, command: list[str]) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    browser = None
    try:
        browser = _spawn(scratch, pipe, command)
        os.close(os.open(f"{scratch}/browser.started", os.O_CREAT, 0o600))
        # The runner writes a byte when it is done. If it dies, the read ends too, and only a pipe tells the browser.
        order = os.read(0, 1)
        if order == b"q" or (not order and pipe >= 0):
            _await_exit(browser)
    except KeyboardInterrupt:
        pass
    finally:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        if browser:
            with contextlib.suppress(OSError):
                os.killpg(browser, signal.SIGKILL)
            with contextlib.suppress(OSError):
                os.waitpid(browser, 0)
        _remove(scratch)


def _spawn(scratch: str, pipe: int, command: list[str]) -> int | None:
    piped = []
    if pipe >= 0:
        moved = fcntl.fcntl(pipe, fcntl.F_DUPFD_CLOEXEC, 10)
        os.close(pipe)
        piped = [(moved, 3), (moved, 4)]
    log = os.open(f"{scratch}/browser.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    wiring = [(os.POSIX_SPAWN_DUP2, source, target) for source, target in ((log, 1), (log, 2), *piped)]
    try:
        no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
        return os.posix_spawn(command[0], command, os.environ, file_actions=[no_input, *wiring], setpgroup=0)
    except OSError as error:
        os.write(log, f"{error}\n".encode())
        return None
    finally:
        # Only the browser may hold the pipe, so that its end shows as the pipe's end.
        if piped:
            os.close(moved)


def _await_exit(browser: int | None) -> None:
    deadline = time.monotonic() + _QUIT_SECONDS
    while browser and time.monotonic() < deadline and os.waitpid(browser, os.WNOHANG) == (0, 0):
        time.sleep(0.005)


def _remove(scratch: str) -> None:
    # A process that is being killed may still finish one write.
    for _ in range(50):
        shutil.rmtree(scratch, ignore_errors=True)
        if not os.access(scratch, os.F_OK):
            return
        time.sleep(0.02)


if __name__ == "__main__":
    keep(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
