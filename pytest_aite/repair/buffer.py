"""Gathers the new entries for a large lock, since writing it after each test would take quadratic time."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from pytest_aite.repair.locks import Entries, LockError, LockStore
from pytest_aite.results.fingerprints import Entry
from pytest_aite.support.redaction import redacted
from pytest_aite.support.secrets import Secrets

SECRET_IN_LOCK = "value_secret"

_SMALL_LOCK = 500
_SHARE_UNWRITTEN = 0.2


def without_secrets(entry: Entry, secrets: Secrets) -> Entry:
    def clean(text: str) -> str:
        # The entry has placeholders for its numbers, which may have cut off a piece that is too short to recognise.
        hidden = secrets.redact(text, SECRET_IN_LOCK)
        return text if hidden == text else re.sub(rf"\S*{SECRET_IN_LOCK}\S*", SECRET_IN_LOCK, hidden)

    return redacted(entry, clean) if secrets.are_in(entry.model_dump_json(exclude_defaults=True)) else entry


class LockBuffer:
    def __init__(self, store: LockStore) -> None:
        self.store = store
        self._unwritten: defaultdict[Path, Entries] = defaultdict(dict)
        self._sizes: dict[Path, int] = {}
        self.writable: set[Path] = set()
        """The scripts whose locks this run may change."""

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

    def flush(self, secrets: Secrets | None = None) -> list[str]:
        """Gives the reason for each lock that cannot be written.

        A password may be known only once it is typed, and so after an earlier test has put it into a lock.
        """
        troubles = []
        to_clean = self.writable if secrets and secrets.values else set()
        for script in sorted({*self._unwritten, *to_clean}):
            try:
                if script in self._unwritten:
                    self._write(script)
                if secrets and script in to_clean:
                    self._clean(script, secrets)
            except LockError as error:
                troubles.append(str(error))
        return troubles

    def _clean(self, script: Path, secrets: Secrets) -> None:
        def cleaned(entries: Entries) -> Entries:
            return {key: without_secrets(entry, secrets) for key, entry in entries.items()}

        if cleaned(known := self.store.read(script)) != known:
            self.store.update(script, cleaned)

    def _write(self, script: Path) -> None:
        fresh = self._unwritten.pop(script)

        def with_fresh(entries: Entries) -> Entries:
            self._sizes[script] = len(entries | fresh)
            return entries | fresh

        self.store.update(script, with_fresh)
