"""The runner's end of a check's process."""

from __future__ import annotations

import contextlib
import json
import os
import site
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from pytest_aite.support.system import native
from pytest_aite.support.system.host import IS_WINDOWS

MAX_MESSAGE_BYTES = 20 * 1024 * 1024
_MAX_OUTPUT_BYTES = 100_000
_PASSED_ON: tuple[str, ...] = (
    "PATH",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "PYTHONPATH",
    "PYTHONDONTWRITEBYTECODE",
    "LD_LIBRARY_PATH",
)
_FOLDERS: tuple[str, ...] = ("HOME", "TMPDIR")
if IS_WINDOWS:
    # Without these there are no sockets and no shell.
    _PASSED_ON += ("SYSTEMROOT", "COMSPEC", "PATHEXT")
    _FOLDERS += ("USERPROFILE", "TEMP", "TMP")


class CheckProcess:
    """It gets an empty folder to work in, and almost none of the environment."""

    def __init__(self) -> None:
        with contextlib.ExitStack() as stack:
            self._folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="aite-", ignore_cleanup_errors=True))
            self._output = stack.enter_context(tempfile.TemporaryFile())
            self._line, theirs = map(stack.enter_context, native.socket_pair())
            self._received = bytearray()
            own = {
                **dict.fromkeys(_FOLDERS, self._folder),
                "PYTHONUSERBASE": site.getuserbase(),
                "PYTHONUTF8": "1",
            }
            inherited = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
            if "PYTHONPATH" in inherited:
                paths = inherited["PYTHONPATH"].split(os.pathsep)
                inherited["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths)
            self._group = native.ProcessGroup(
                [sys.executable, "-P", "-m", __package__, str(theirs.fileno())],
                cwd=self._folder,
                env=inherited | own,
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                line=theirs,
            )
            stack.enter_context(self._group.leader)
            stack.callback(self._kill)
            theirs.close()
            self.close = stack.pop_all().close

    def question(self, deadline: float) -> list[Any]:
        """Raises TimeoutError, or EOFError if the process has ended or talks nonsense."""
        while b"\n" not in self._received:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._line.settimeout(left)
            try:
                data = self._line.recv(1 << 20)
            except ConnectionError:
                data = b""
            if not data or len(self._received) > MAX_MESSAGE_BYTES:
                raise EOFError("it sent over 20 MB at once" if data else "its process ended before it returned")
            self._received += data
        line, _, self._received = self._received.partition(b"\n")
        return list(json.loads(line))

    def answer(self, value: object) -> None:
        with contextlib.suppress(ConnectionError):
            self._line.sendall(json.dumps(value, default=str).encode() + b"\n")

    def output(self) -> str:
        """The last whole lines that it printed."""
        size = os.fstat(self._output.fileno()).st_size
        tail = native.read_at(self._output, max(size - _MAX_OUTPUT_BYTES, 0), _MAX_OUTPUT_BYTES)
        lines = tail.partition(b"\n")[2] if size > _MAX_OUTPUT_BYTES else tail
        return lines.decode(errors="replace").replace(os.linesep, "\n").strip()

    def _kill(self) -> None:
        # A child may have left the process group.
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self._group.leader.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    child.kill()
        self._group.kill()
