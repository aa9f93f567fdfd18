"""Writes the lock entries that a test made in another checkout into this one."""

from __future__ import annotations

import os
from pathlib import Path

from pytest_aite.repair.buffer import LockBuffer
from pytest_aite.repair.locks import LockError, LockStore
from pytest_aite.results import TestResult


class _AtOwnPath(LockStore):
    def path_for(self, script: Path) -> Path:
        return script


class LockAdopter:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._buffer = LockBuffer(_AtOwnPath())
        self.written: set[str] = set()

    def add(self, test: TestResult) -> list[str]:
        """Gives the reason for each lock that is not written."""
        troubles = []
        for name, entries in (pair for one in (*test.earlier_attempts, test) for pair in (one.locked or {}).items()):
            try:
                self._buffer.add(self._path_of(name, test.file), entries)
                self.written.add(name)
            except LockError as error:
                troubles.append(str(error))
        return troubles

    def flush(self) -> list[str]:
        return self._buffer.flush()

    def _path_of(self, lock: str, test_file: str) -> Path:
        """A result may come from anywhere, and must not choose any file to write."""
        path = Path(os.path.normpath(self._root / lock))
        if not path.is_relative_to(self._root) or path.suffix != ".json":
            raise LockError(f"{lock} is no JSON file inside the project, and so is written only where its test ran")
        if not (self._root / test_file).is_file():
            raise LockError(f"{lock} is not written, since there is no {test_file} in {self._root}")
        return path
