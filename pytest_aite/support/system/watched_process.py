"""A browser's process, which ends with the runner however that ends, and takes its scratch folder with it."""

from __future__ import annotations

import contextlib
import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from pytest_aite.support.system import native


class WatchedProcess:
    def __init__(
        self,
        command: Sequence[str],
        scratch: Path,
        environment: Mapping[str, str],
        *,
        folder: Path | None = None,
        pipe: socket.socket | None = None,
    ) -> None:
        """It gets `pipe`, from `native.socket_pair`, as Chrome expects its debugging pipe. Raises OSError."""
        self.scratch = scratch
        native.make_private(scratch)
        self._watchdog = native.start_apart(
            [*native.WATCHDOG, str(scratch), str(pipe.fileno() if pipe else -1), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            line=pipe,
            env=environment,
        )
        self.pid = self._watchdog.pid
        """All its processes are below this one."""

    def is_running(self) -> bool:
        """Also while it is still being started."""
        return native.is_browser_running(self.pid, self.scratch)

    def log(self) -> str:
        with contextlib.suppress(OSError):
            return (self.scratch / "browser.log").read_text(encoding="utf-8", errors="replace")
        return ""

    def stop(self, *, waits: bool = True) -> None:
        """Returns once it has gone. With `waits` it first has a few seconds to end by itself."""
        if self._watchdog.returncode is None:
            self._watchdog.communicate(b"q" if waits else b"k")
