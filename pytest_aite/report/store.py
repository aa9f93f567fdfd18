"""Writes a run's folder."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from pytest_aite.report.latest import point_latest_at, update_copy
from pytest_aite.results import RunResult, TestResult
from pytest_aite.support.files import replace_file


def write_run(run: RunResult, folder: Path) -> None:
    """A reader never sees half a file, or a `latest` that leads nowhere. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    replace_file(folder / "run.json", (run.model_dump_json(indent=1, exclude_none=True) + "\n").encode())
    point_latest_at(folder)


class UnfinishedRun:
    """run.json while its run goes on, so that a kill loses no test that has ended. Its methods raise OSError.

    Each test is written over the file's end in one call. Writing the whole anew would take quadratic time.
    """

    _END = b"]}\n"

    def __init__(self, run: RunResult, folder: Path) -> None:
        self._path = folder / "run.json"
        head = run.model_dump_json(exclude_none=True, exclude={"tests"}).removesuffix("}").encode() + b',"tests":['
        self._head_size = self._kept_size = len(head)
        self._size = len(head + self._END)
        replace_file(self._path, head + self._END)
        point_latest_at(folder)

    def update(self, finished: TestResult | None, running: Iterable[TestResult]) -> None:
        """The running tests stay only until the next call."""
        tests = [test.model_dump_json(exclude_none=True).encode() for test in (finished, *running) if test]
        parts = [b"," * (at > 0 or self._kept_size > self._head_size) + test for at, test in enumerate(tests)]
        with self._path.open("r+b", buffering=0) as file:
            data = (b"".join(parts) + self._END).ljust(self._size - self._kept_size)
            file.seek(self._kept_size)
            if file.write(data) < len(data):
                file.truncate(self._kept_size + len(self._END))
                file.seek(self._kept_size)
                file.write(self._END)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._size = self._kept_size + len(data)
        self._kept_size += len(parts[0]) if finished else 0


def write_report(run: RunResult, folder: Path) -> Path:
    """Raises OSError."""
    from pytest_aite.report.html import render_report

    replace_file(folder / "report.html", render_report(run, folder).encode())
    update_copy(folder / "report.html")
    return folder / "report.html"
