"""Gathers the new entries for a large lock, since writing it after each test would take quadratic time."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from pytest_aite.repair.locks import Entries, LockError, LockStore

_SMALL_LOCK = 500
_SHARE_UNWRITTEN = 0.2


class LockBuffer:
    def __init__(self, store: LockStore) -> None:
        self.store = store
        self._unwritten: defaultdict[Path, Entries] = defaultdict(dict)
        self._sizes: dict[Path, int] = {}

    def read(self, script: Path) -> Entries:
        """Raises LockError."""
        entries = self.store.read(script)
        self._sizes[script] = len(entries)
        return entries | self._unwritten.get(script, {})

    def add(self, script: Path, fresh: Entries) -> None:
        """Raises LockError."""
        self._unwritten[script] |= fresh
        size = self._sizes.get(script, 0)
        if size < _SMALL_LOCK or len(self._unwritten[script]) > size * _SHARE_UNWRITTEN:
            self._write(script)

    def flush(self) -> list[str]:
        """Gives the reason for each lock that cannot be written."""
        troubles = []
        for script in list(self._unwritten):
            try:
                self._write(script)
            except LockError as error:
                troubles.append(str(error))
        return troubles

    def _write(self, script: Path) -> None:
        fresh = self._unwritten.pop(script)

        def with_fresh(entries: Entries) -> Entries:
            self._sizes[script] = len(entries | fresh)
            return entries | fresh

        self.store.update(script, with_fresh)
