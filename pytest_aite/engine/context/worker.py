"""What the tests of one process share."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.browser.pool import Pool
from pytest_aite.config.scripts import path_in
from pytest_aite.language.grammar import Trait
from pytest_aite.language.linker import Linker
from pytest_aite.language.plan import plan
from pytest_aite.language.tree import Script, Statement, Value
from pytest_aite.language.verbs import has_trait
from pytest_aite.repair.buffer import LockBuffer
from pytest_aite.repair.locks import LockStore
from pytest_aite.repair.normalize import placeholder_for
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.secrets import MIN_SECRET_LENGTH, Secrets
from pytest_aite.support.urls import host_of


def typed_by(statement: Statement) -> Value | None:
    return statement.values[0] if has_trait(statement.keyword, Trait.TYPES) else statement.option("reply")


def _credentials_in(statement: Statement) -> list[Value]:
    """The headers of a request that are named as credentials."""
    headers = (
        pair.value
        for pair in statement.pairs
        if has_trait(statement.keyword, Trait.SENDS_REQUEST) and pair.key == "header"
    )
    return [value for value in headers if is_credential_name(value.raw.partition(":")[0])]


@dataclass
class WorkerState:
    """What all the tests of one process share."""

    root: Path
    """Scripts are named by their paths from here."""
    linker: Linker
    pool: Pool
    secrets: Secrets = field(default_factory=Secrets)
    named_hosts: set[str] = field(default_factory=set)
    """The hosts that `start` and `goto` lines name."""

    _searched: set[Path] = field(default_factory=set)
    _locks: dict[int, LockBuffer] = field(default_factory=dict)
    _literals: dict[str, dict[str, str]] = field(default_factory=dict)

    def locks_in(self, store: LockStore) -> LockBuffer:
        return self._locks.setdefault(id(store), LockBuffer(store))

    def flush_locks(self) -> list[str]:
        """Gives the reason for each that cannot be written."""
        return [trouble for buffer in self._locks.values() for trouble in buffer.flush(self.secrets)]

    def literals_typed_in(self, script: Script) -> dict[str, str]:
        """Those that are known before it runs, each with the word that stands for it in a lock."""
        if script.file not in self._literals:
            steps = (step for test in script.tests for step in plan(self.linker, script.file, test.steps))
            typed = filter(None, (typed_by(line.statement) for step in steps for line in step.lines))
            known = self._literals[script.file] = {}
            for value in typed:
                if all(one.name == "env" and one.fields[0] in os.environ for one in value.references()):
                    parts = (part if isinstance(part, str) else os.environ[part.fields[0]] for part in value.parts())
                    known["".join(parts)] = placeholder_for(value.raw)
        return self._literals[script.file]

    def path_of(self, file: str) -> Path:
        return path_in(self.root, file)

    def note_secrets(self, statements: Iterable[Statement]) -> None:
        """A page may show a secret before the line that names it is reached."""
        for statement in statements:
            for reference in (one for value in statement.all_values() for one in value.references()):
                if reference.name == "secret":
                    self.secrets.add(os.environ.get(reference.fields[0], ""))
            for reference in (one for value in _credentials_in(statement) for one in value.references()):
                text = os.environ.get(reference.fields[0], "") if reference.name == "env" else ""
                if len(text.strip()) >= MIN_SECRET_LENGTH:
                    self.secrets.add(text)

    def note_secrets_named_in(self, python_file: Path) -> None:
        """A Python test may show a secret before the command that names it."""
        if python_file not in self._searched:
            self._searched.add(python_file)
            with contextlib.suppress(OSError):
                for name in re.findall(r"\$\{+secret\.(\w+)", python_file.read_text("utf-8", errors="replace")):
                    self.secrets.add(os.environ.get(name, ""))

    def note_urls(self, urls: Iterable[str]) -> None:
        self.named_hosts.update(filter(None, (host_of(url.strip()) for url in urls)))
