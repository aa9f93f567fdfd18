"""All that needs Linux or macOS. It can be imported anywhere, so that Windows gets a message and no traceback."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NoReturn

IS_SUPPORTED = os.name == "posix"
UNSUPPORTED = "pytest-aite runs tests on Linux and macOS. On Windows, run it in WSL."
WATCHDOG = (sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")))
SERVER_KEEPER = (sys.executable, "-P", str(Path(__file__).with_name("server_keeper.py")))
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP) if IS_SUPPORTED else (signal.SIGTERM,)
"""Those by which a job's runner or a closed terminal ends a process."""


def is_root() -> bool:
    return IS_SUPPORTED and os.geteuid() == 0


def lock(descriptor: int, *, shared: bool = False, waits: bool = True) -> bool:
    """Whether it is held, until the descriptor is closed or this process dies. Raises OSError."""
    if not IS_SUPPORTED:
        raise OSError(0, UNSUPPORTED)
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if waits else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    return True


def start_apart(
    command: str | Sequence[str], *, line: socket.socket | None = None, **options: Any
) -> subprocess.Popen[bytes]:
    """Starts a process in a group of its own, which Ctrl-C does not reach. It inherits `line`. Raises OSError."""
    if not IS_SUPPORTED:
        raise OSError(0, UNSUPPORTED)
    return subprocess.Popen(command, pass_fds=[line.fileno()] if line else [], start_new_session=True, **options)


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def become(command: Sequence[str]) -> NoReturn:
    """Goes on as another program, which then gets this one's signals and gives its exit status."""
    if not IS_SUPPORTED:
        # There exec returns to the shell at once, with status 0.
        sys.exit(subprocess.call(command))
    os.execv(command[0], list(command))


def read_at(file: IO[bytes], offset: int, size: int) -> bytes:
    """It leaves the file's position alone, which a child that still writes shares."""
    return os.pread(file.fileno(), size, offset)


def terminate_main_thread() -> None:
    """A signal, since nothing else wakes a thread that waits."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


@contextlib.contextmanager
def termination_held_back() -> Iterator[None]:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def give_to_owner_of(path: Path, original: Path) -> None:
    """What root writes anew would otherwise be closed to the user whose file it was."""
    if is_root():
        with contextlib.suppress(OSError):
            os.chown(path, original.stat().st_uid, original.stat().st_gid)
