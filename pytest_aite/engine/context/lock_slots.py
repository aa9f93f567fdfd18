"""One test's part of its script's lock."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.engine.context.failure import Failure
from pytest_aite.language.cases import Case
from pytest_aite.language.plan import PlannedStep
from pytest_aite.repair.buffer import LockBuffer
from pytest_aite.repair.eligibility import omitted_fields, purpose_of
from pytest_aite.repair.keys import uses_in
from pytest_aite.repair.locks import Entries, LockError
from pytest_aite.repair.objections import Purpose
from pytest_aite.results import Reason
from pytest_aite.results.fingerprints import Entry
from pytest_aite.support.secrets import Secrets


@dataclass
class LockSlot:
    """One use of a target that the lock knows."""

    script: str
    key: str
    number: int
    entry: Entry | None
    omits: frozenset[str]
    purpose: Purpose
    may_write: bool
    is_absence: bool = False
    """Its entry holds no element, and a frozen lock need not have one."""
    has_matched: bool = False
    """It led to an element at some time during its command."""
    is_noted: bool = False
    fresh: Entry | None = None
    """What is to be written."""
    make_again: Callable[[], Entry | None] = lambda: None
    """A page may show a password before it is typed, and so before it is known to be one."""


class LockSlots:
    def __init__(self, store: LockBuffer, path: Path, script: str, *, is_frozen: bool, may_write: bool) -> None:
        self._store, self._path, self._script, self._is_frozen = store, path, script, is_frozen
        self._slots: defaultdict[int, list[LockSlot]] = defaultdict(list)
        self._may_write = may_write and not is_frozen
        self._secrets_at_start: frozenset[str] = frozenset()
        self.trouble: str | None = None

    def open(self, case: Case, steps: list[PlannedStep], testid_attribute: str, secrets: Secrets) -> None:
        self._secrets_at_start = secrets.values
        uses = list(uses_in(case, steps))
        entries: Entries = {}
        try:
            entries = self._store.read(self._path)
        except LockError as error:
            self.trouble = str(error)
        if self._may_write and not self.trouble:
            self._store.writable.add(self._path)
        for use in uses:
            statement = use.line.statement
            omits = omitted_fields(statement, testid_attribute)
            purpose = purpose_of(statement, statement.targets[use.number])
            may_write = self._may_write and not self.trouble
            slot = LockSlot(self._script, use.key, use.number, entries.get(use.key), omits, purpose, may_write)
            slot.is_absence = use.is_absence
            self._slots[use.position].append(slot)

    def slots_at(self, position: int) -> list[LockSlot]:
        return self._slots.get(position, [])

    def refusal_of(self, slots: list[LockSlot]) -> Failure | None:
        if not self._is_frozen or all(slot.entry or slot.is_absence for slot in slots):
            return None
        cause = self.trouble or "the lock does not know this target: run once without --aite-freeze first"
        return Failure(Reason.UNLOCKED, cause)

    def save(self, secrets: Secrets) -> Entries:
        """Gives the entries that are new."""
        fresh: Entries = {}
        for slot in (slot for slots in self._slots.values() for slot in slots if slot.fresh):
            entry = slot.make_again() if secrets.values != self._secrets_at_start else None
            if (entry := entry or slot.fresh) and entry != slot.entry:
                fresh[slot.key] = entry
        if fresh:
            try:
                self._store.add(self._path, fresh)
            except LockError as error:
                self.trouble = str(error)
        return fresh
