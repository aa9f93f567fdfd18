"""Starts Chrome and clears up after it, however the runner ends.

It is run as a program in a session of its own, so that Ctrl-C does not reach it, and it imports only the
standard library. Arguments: the scratch folder, the pipe's descriptor, then Chrome's command line.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import signal
import sys
import time

_QUIT_SECONDS = 4.0


def keep(scratch: str, pipe: int, command: list[str]) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    chrome = None
    try:
        chrome = _spawn(scratch, pipe, command)
        # The runner writes a byte when it is done. If it dies, the read ends too.
        os.read(0, 1)
        _await_exit(chrome)
    except KeyboardInterrupt:
        pass
    finally:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        if chrome:
            with contextlib.suppress(OSError):
                os.killpg(chrome, signal.SIGKILL)
            with contextlib.suppress(OSError):
                os.waitpid(chrome, 0)
        _remove(scratch)


def _spawn(scratch: str, pipe: int, command: list[str]) -> int | None:
    moved = fcntl.fcntl(pipe, fcntl.F_DUPFD_CLOEXEC, 10)
    os.close(pipe)
    log = os.open(f"{scratch}/chrome.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    wiring = [(os.POSIX_SPAWN_DUP2, source, target) for source, target in ((log, 1), (log, 2), (moved, 3), (moved, 4))]
    try:
        no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
        return os.posix_spawn(command[0], command, os.environ, file_actions=[no_input, *wiring], setpgroup=0)
    except OSError as error:
        os.write(log, f"{error}\n".encode())
        return None
    finally:
        # Only Chrome may hold the pipe, so that its end shows as the pipe's end.
        os.close(moved)


def _await_exit(chrome: int | None) -> None:
    deadline = time.monotonic() + _QUIT_SECONDS
    while chrome and time.monotonic() < deadline and os.waitpid(chrome, os.WNOHANG) == (0, 0):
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
