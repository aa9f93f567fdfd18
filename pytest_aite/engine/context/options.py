"""What a test is played with."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.config.defaults import DEFAULT_TIMEOUT
from pytest_aite.config.scripts import path_in
from pytest_aite.engine.context.observer import Presenter
from pytest_aite.language.linker import Linker
from pytest_aite.language.plan import plan
from pytest_aite.language.tree import Script, Statement, Value
from pytest_aite.repair.buffer import LockBuffer
from pytest_aite.repair.locks import LockStore
from pytest_aite.repair.normalize import placeholder_for
from pytest_aite.results import TestResult
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.secrets import MIN_SECRET_LENGTH, Secrets
from pytest_aite.support.urls import host_of, is_loopback


def typed_by(statement: Statement) -> Value | None:
    return statement.values[0] if statement.keyword == "type" else statement.option("reply")


def _credentials_in(statement: Statement) -> list[Value]:
    """The headers of a request that are named as credentials."""
    headers = (pair.value for pair in statement.pairs if statement.keyword == "request" and pair.key == "header")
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

    def note_addresses(self, urls: Iterable[str]) -> None:
        self.named_hosts.update(filter(None, (host_of(url.strip()) for url in urls)))


@dataclass
class RunOptions:
    shared: WorkerState
    config: AiteConfig
    launch: Callable[[], LaunchOptions]
    """Asked only when a browser is needed. It may raise LaunchError."""
    run_folder: Path
    base_url: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    screenshots_all_steps: bool = True
    lock_store: LockStore | None = None
    is_frozen: bool = False
    profile: str | None = None
    """For tests with no `needs session`."""
    refreshes_auth: bool = False
    mutation: tuple[str, str] | None = None
    """A text of the app's responses, and what it is rewritten to."""
    may_write_locks: bool = True
    trusts_named_hosts: bool = True
    """With no `allow` in the config, the hosts that scripts name are allowed."""
    objection_to: Callable[[str], str | None] | None = None
    contributed_checks: Callable[[], dict[str, Callable[..., object]]] = dict
    presenter_for: Callable[[TestResult], Presenter] | None = None
    contributed_rules: Callable[[], Iterable[object]] = list

    def hosts(self) -> Hosts:
        named = self.shared.named_hosts
        takes_all = self.config.allow is None and self.trusts_named_hosts
        allowed = named if takes_all else {*(self.config.allow or ()), *filter(is_loopback, named)}
        base = host_of(self.base_url or "")
        return Hosts().including([*allowed, *([base] if base else [])])

    def launch_with_hosts(self) -> LaunchOptions:
        launch = self.launch()
        return dataclasses.replace(launch, hosts=launch.hosts.including(self.hosts().patterns))
