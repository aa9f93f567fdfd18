"""Runs pytest in a process of its own, and finds the run that it wrote."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.support.system import native

GITLAB_TOKEN = "AITE_GITLAB_TOKEN"
PYTEST = (sys.executable, "-P", "-m", "pytest")
QUIET = ("-q", "--color=no")
WRITES_NO_LOCK = "--aite-mutation=[]"
_GRACE_SECONDS = 20
"""For a child that has been told to stop, so that its cleanups run and its results are written."""


def environment_for_tests() -> dict[str, str]:
    """Neither a test, nor a traceback, nor Chrome gets to see the token."""
    return {name: value for name, value in os.environ.items() if name != GITLAB_TOKEN}


@dataclass(frozen=True)
class ChildResult:
    code: int | None
    """None if its time ran out."""
    output: str
    folder: Path | None
    """That of the run which it wrote."""


class Child:
    def __init__(self, process: subprocess.Popen[bytes], scratch: Path) -> None:
        self.process, self._scratch = process, scratch

    def wait(self, seconds: float | None = None, grace: float = _GRACE_SECONDS) -> ChildResult:
        """It is stopped once the time has run out."""
        try:
            code: int | None = native.wait_for(self.process, None if seconds is None else max(seconds, 0))
        except subprocess.TimeoutExpired:
            code = None
            self.stop(grace)
        receipt, output = self._scratch / "receipt", (self._scratch / "output").read_text("utf-8", errors="replace")
        return ChildResult(code, output.strip(), Path(os.fsdecode(receipt.read_bytes())) if receipt.exists() else None)

    def ask_to_stop(self) -> None:
        if self.process.poll() is None:
            native.terminate(self.process.pid)

    def stop(self, grace: float = _GRACE_SECONDS) -> None:
        self.ask_to_stop()
        try:
            native.wait_for(self.process, grace)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


@contextlib.contextmanager
def started(
    arguments: Sequence[str],
    cwd: Path | None = None,
    *,
    program: Sequence[str] = PYTEST,
    shows_output: bool = False,
    variables: Mapping[str, str] | None = None,
) -> Iterator[Child]:
    """The child is stopped on leaving. With `shows_output` it writes to our terminal."""
    with tempfile.TemporaryDirectory(prefix="aite-") as scratch, Path(scratch, "output").open("wb") as file:
        receipt = [f"--aite-receipt={Path(scratch, 'receipt')}"] * (program is PYTEST)
        output = None if shows_output else file
        command, env = [*program, *receipt, *arguments], {**environment_for_tests(), **(variables or {})}
        env |= {} if shows_output else {"PYTHONIOENCODING": "utf-8"}
        process = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        child = Child(process, Path(scratch))
        try:
            yield child
        finally:
            child.stop()


def run_pytest(
    arguments: Sequence[str],
    cwd: Path | None = None,
    seconds: float | None = None,
    variables: Mapping[str, str] | None = None,
) -> ChildResult:
    with started([*QUIET, *arguments], cwd, variables=variables) as child:
        return child.wait(seconds)
