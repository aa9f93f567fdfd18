"""The system calls of Linux and macOS. windows.py has the same names."""

from __future__ import annotations

import sys

assert sys.platform != "win32"

import contextlib
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

T = TypeVar("T")

WATCHDOG = (sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")))
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
"""Those by which a job's runner or a closed terminal ends a process."""
LONGEST_WAIT: float | None = None
"""For how many seconds the main thread may wait on a lock. Here a signal ends any wait."""


def is_root() -> bool:
    return os.geteuid() == 0


def open_lock(path: Path, *, creates: bool, mode: int) -> tuple[int, Callable[[], None]]:
    """A descriptor for `lock`, and what closes it. Raises OSError."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT if creates else os.O_RDONLY, mode)
    return descriptor, lambda: os.close(descriptor)


def lock(descriptor: int, *, shared: bool = False, waits: bool = True) -> bool:
    """Whether it is held, until the descriptor is closed or this process dies. Raises OSError."""
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if waits else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    return True


def retry_while_open(call: Callable[[], T]) -> T:
    """For a call on a file that another process may have open, which is no obstacle here."""
    return call()


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def make_private(folder: Path) -> None:
    """Closes it, with all that is in it, to other users. Raises OSError."""
    folder.chmod(0o700)


def give_to_owner_of(path: Path, original: Path) -> None:
    """What root writes anew would otherwise be closed to the user whose file it was."""
    if is_root():
        with contextlib.suppress(OSError):
            os.chown(path, original.stat().st_uid, original.stat().st_gid)


def link_folder(link: Path, sibling: Path) -> None:
    """It takes the place of an earlier link. Raises OSError."""
    partial = link.with_name(f".{link.name}-{os.getpid()}")
    partial.unlink(missing_ok=True)
    partial.symlink_to(sibling.name)
    partial.replace(link)


def link_file(link: Path, target: Path) -> None:
    """Raises OSError."""
    link.symlink_to(target)


def is_link(path: Path) -> bool:
    return path.is_symlink()


def read_at(file: IO[bytes], offset: int, size: int) -> bytes:
    """It leaves the file's position alone, which a child that still writes shares."""
    return os.pread(file.fileno(), size, offset)


def socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair()


def start_apart(
    command: str | Sequence[str], *, line: socket.socket | None = None, **options: Any
) -> subprocess.Popen[bytes]:
    """Starts a process in a group of its own, which Ctrl-C does not reach. Raises OSError.

    One that gets a `line` must be this Python, with a pipe as its standard input.
    """
    return subprocess.Popen(command, pass_fds=[line.fileno()] if line else [], start_new_session=True, **options)


def line_from_parent(number: int) -> socket.socket:
    """The `line` of `start_apart`, by its descriptor in the parent."""
    return socket.socket(fileno=number)


class ProcessGroup:
    """A process that is started as by `start_apart`, and all that it starts."""

    def __init__(self, command: str | Sequence[str], **options: Any) -> None:
        self.leader = start_apart(command, **options)

    def kill(self) -> None:
        _kill_group(self.leader.pid)


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def is_browser_running(watchdog: int, scratch: Path) -> bool:
    import psutil

    is_starting = not (scratch / "browser.started").exists()
    with contextlib.suppress(psutil.Error):
        own = psutil.Process(watchdog)
        return any(one.status() != psutil.STATUS_ZOMBIE for one in ([own] if is_starting else own.children()))
    return False


def end_group_with_parent() -> None:
    """For a group's leader. The parent holds the other end of standard input, so that ends when the parent does."""

    def follow() -> None:
        os.read(0, 1)
        _kill_group(os.getpid())

    threading.Thread(target=follow, daemon=True).start()


def wait_for(process: subprocess.Popen[bytes], seconds: float | None = None) -> int:
    """Signals are handled meanwhile. Raises TimeoutExpired."""
    return process.wait(seconds)


def become(command: Sequence[str]) -> NoReturn:
    """Goes on as another program, which then gets this one's signals and gives its exit status."""
    os.execv(command[0], list(command))


def close_browser(process: subprocess.Popen[bytes]) -> None:
    """Of all signals, only this one lets Chrome save its cookies."""
    process.send_signal(signal.SIGINT)


def terminate(pid: int) -> None:
    """Sends SIGTERM, if the process is still there."""
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGTERM)


def pass_on_interrupt(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGINT)


def accept_termination() -> None:
    """From now on `terminate` reaches this process's handler of SIGTERM, as it always does here."""


def after_fork(in_child: Callable[[], None]) -> None:
    os.register_at_fork(after_in_child=in_child)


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
