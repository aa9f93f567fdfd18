"""Runs a finished draft in pytest, as its owner will."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.audit.destructive import destructive_actions_in
from pytest_aite.report.reading import run_in
from pytest_aite.report.terminal import Paths, render_failure
from pytest_aite.results import Reason
from pytest_aite.support.child_pytest import run_pytest
from pytest_aite.support.urls import host_of, is_loopback
from pytest_aite.tools.record.store import Store

_MAX_SECONDS = 1800
_MAX_OUTPUT = 1500


@dataclass(frozen=True)
class Replay:
    has_passed: bool
    account: str = ""
    has_no_check: bool = False


def risks_of(store: Store) -> list[str]:
    """The destructive actions that a replay would repeat on an app that is not on this machine."""
    if is_loopback(host_of(store.recording.url) or "localhost"):
        return []
    return sorted({one for line in store.draft.lines for one in destructive_actions_in(str(line.target or ""))})


def replay(store: Store, root: Path, arguments: Sequence[str]) -> Replay:
    """It gets the secrets that the person has typed, and writes no lock."""
    secrets = {variable: value for value, variable in store.draft.secrets().items()}
    options = [*arguments, "--aite-no-lock", "-p", "no:cacheprovider", str(store.script)]
    done = run_pytest(options, root, _MAX_SECONDS, secrets)
    run = run_in(done.folder)
    failures = [pair for test in run.tests for pair in test.failures()] if run else []
    if failures and done.folder:
        step, command = failures[0]
        account = render_failure(step, command, Paths(root, done.folder, Path.cwd()))
        return Replay(False, account, command.reason is Reason.NO_ASSERTION)
    if done.code == 0 and run and run.tests:
        return Replay(True)
    return Replay(False, store.secrets().redact(done.output)[-_MAX_OUTPUT:])
