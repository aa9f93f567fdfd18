"""Starts processes on Windows, and holds each with all that it starts in a Job Object."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import io
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import psutil
import win32api
import win32con
import win32job

from pytest_aite.support.system.host import quote_argument
from pytest_aite.support.system.windows.errors import as_os_errors
from pytest_aite.support.system.windows.stopping import accept_termination, terminate, wait_for

WATCHDOG = (sys.executable, "-P", "-m", f"{__package__}.watchdog")
ENDED_FILE = "browser.ended"
"""The watchdog puts it into the scratch folder once the browser has no process left."""
_APART = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
"""With a hidden console of its own, it gets neither our Ctrl-C nor the closing of our window."""
_EXIT_SECONDS = 5.0
_BECOME = "AITE_BECOME"
"""The command that a waiting parent has started."""
_START_AGAIN = 0xA17E
"""The exit status by which a process asks that parent for the same command once more."""


def is_root() -> bool:
    return False


def socket_pair() -> tuple[socket.socket, socket.socket]:
    """These are TCP sockets, which would hold back a short message."""
    pair = socket.socketpair()
    for end in pair:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return pair


def start_apart(
    command: str | Sequence[str],
    *,
    line: socket.socket | None = None,
    handles: Sequence[int] = (),
    creationflags: int = _APART,
    **options: Any,
) -> subprocess.Popen[bytes]:
    """It inherits `handles` under the same numbers."""
    if not isinstance(command, str) and command[0].lower().endswith((".bat", ".cmd")):
        # cmd runs it, and would take a bare `&` in a path or a URL for its own.
        command, options["shell"] = " ".join(map(quote_argument, command)), True
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    if line:
        # A socket is shared with one process id, and a virtual environment's python.exe would start another process.
        # This variable is how that launcher, and multiprocessing, tell the real Python which environment it is in.
        options["executable"] = vars(sys)["_base_executable"]
        options["env"] = {**options.get("env", os.environ), "__PYVENV_LAUNCHER__": sys.executable}
    startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)})
    process = subprocess.Popen(command, startupinfo=startup, creationflags=creationflags, **options)
    if line:
        assert process.stdin
        process.stdin.write(line.share(process.pid).hex().encode() + b"\n")
        process.stdin.flush()
    return process


def line_from_parent(number: int) -> socket.socket:
    """A socket cannot be inherited reliably, so it is described on the first line of standard input."""
    with io.FileIO(0, closefd=False) as unbuffered:
        return socket.fromshare(bytes.fromhex(unbuffered.readline().decode()))


class ProcessGroup:
    """The system kills all of it when this object or this process is gone, however that happens."""

    def __init__(
        self, command: str | Sequence[str], *, creationflags: int = _APART, limits: int = 0, **options: Any
    ) -> None:
        jobs: Any = win32job
        with as_os_errors():
            self._job = jobs.CreateJobObject(None, "")
            settings = jobs.QueryInformationJobObject(self._job, jobs.JobObjectExtendedLimitInformation)
            settings["BasicLimitInformation"]["LimitFlags"] = jobs.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | limits
            jobs.SetInformationJobObject(self._job, jobs.JobObjectExtendedLimitInformation, settings)
            # Suspended, so that it can start nothing before it is in the job.
            self.leader = start_apart(command, creationflags=creationflags | win32con.CREATE_SUSPENDED, **options)
            try:
                rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
                jobs.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, self.leader.pid))
                psutil.Process(self.leader.pid).resume()
            except BaseException:
                self.leader.kill()
                self.leader.wait()
                raise

    def is_empty(self) -> bool:
        jobs: Any = win32job
        return not jobs.QueryInformationJobObject(self._job, jobs.JobObjectBasicAccountingInformation)[
            "ActiveProcesses"
        ]

    def kill(self) -> None:
        """Returns once they have gone, since until then their files cannot be removed."""
        jobs: Any = win32job
        jobs.TerminateJobObject(self._job, 1)
        deadline = time.monotonic() + _EXIT_SECONDS
        while not self.is_empty() and time.monotonic() < deadline:
            time.sleep(0.005)


def is_browser_running(watchdog: int, scratch: Path) -> bool:
    """The watchdog's children do not tell, since its console is one."""
    return psutil.pid_exists(watchdog) and scratch.exists() and not (scratch / ENDED_FILE).exists()


def end_group_with_parent() -> None:
    """The parent's Job Object does that."""


def after_fork(in_child: Callable[[], None]) -> None:
    """Windows has no fork."""


def become(command: Sequence[str]) -> NoReturn:
    """Windows has no exec, so this process waits for the other."""
    named = json.dumps(list(command))
    if os.environ.get(_BECOME) == named:
        # Or each restart of `aite watch` would leave one more process waiting.
        sys.exit(_START_AGAIN)
    # The console tells the child too.
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: None)
    accept_termination()
    while (status := _run_in_our_place(command, os.environ | {_BECOME: named})) == _START_AGAIN:
        pass
    sys.exit(status)


def _run_in_our_place(command: Sequence[str], environment: dict[str, str]) -> int:
    # Only the child is killed with this process. Its watchdogs must live on to clear up.
    alone = win32job.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
    group = ProcessGroup(command, creationflags=0, limits=alone, env=environment, close_fds=False)
    signal.signal(signal.SIGTERM, lambda *_: terminate(group.leader.pid))
    return wait_for(group.leader)
