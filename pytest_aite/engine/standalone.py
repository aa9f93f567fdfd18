"""A browser for a command that runs no test."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.config.scripts import linker_for
from pytest_aite.drivers.launcher import start_browser
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.worker import WorkerState
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.language.inline import step_of
from pytest_aite.language.printer import string_literal
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.results import CommandResult, TestResult
from pytest_aite.support.redaction import fit_to_show

UNIQUE = "${unique}"
SETTLE = "wait network-idle timeout:3s"
"""A page that draws itself from later requests is given a moment, and one that never goes quiet is read anyway."""


@contextlib.contextmanager
def standalone_browser(
    root: Path,
    config: AiteConfig,
    launch: LaunchOptions,
    base_url: str | None,
    profile: str | None = None,
    *,
    hosts_from_config: bool = False,
    audits: bool = False,
) -> Iterator[TestRunner]:
    """With no screenshots of steps. With `hosts_from_config`, a host is not allowed by being named in a command."""
    worker = WorkerState(root, linker_for(root, config), Pool(start_browser))
    with tempfile.TemporaryDirectory(prefix="aite-") as scratch, contextlib.closing(worker.pool):
        options = RunOptions(
            worker,
            config,
            lambda _: launch,
            Path(scratch),
            base_url,
            screenshots_all_steps=False,
            profile=profile,
            trusts_named_hosts=not hosts_from_config,
            audits_all_actions=audits,
        )
        runner = TestRunner(options, TestResult(id="visit", name="visit", file="", line=0))
        try:
            yield runner
        finally:
            # A running browser's pages must take a person's input again.
            if launch.external:
                runner.commands.sessions.close()


def opening_of(url: str | None) -> str:
    """With no URL, an app's own window is waited for."""
    return f"goto {string_literal(url)}" if url else 'wait css:"html" timeout:10s'


def open_page(runner: TestRunner, url: str | None) -> CommandResult | None:
    """Signs the profile in as a test would. Gives the command that failed, if one did. Raises LaunchError."""
    commands = runner.commands
    session = commands.sessions.of(commands.default_profile)
    texts = [opening_of(url), *[f"call {SESSION_CHECK}"] * session.awaits_check]
    steps = runner.run_steps([step_of(texts, "<url>", 1, commands.linker, ())])
    return next((command for step, command in runner.result.failures() if any(step is one for one in steps)), None)


def run_command(commands: CommandRunner, text: str) -> Outcome:
    """It is in no result. Raises ScriptError or LaunchError."""
    (line,) = step_of([text], "", 1, commands.linker, commands.variables.names()).lines
    commands.prepare([line])
    return commands.run(line)


def read_snapshot(commands: CommandRunner, kept: Sequence[str] = ()) -> list[str]:
    """The page as targets. An item of a long list is not left out if it has one of `kept`. Raises Failure."""
    commands.sessions.open(commands.session)
    # Imported only now, so that the browser has begun to start.
    from pytest_aite.engine.locators.snapshot import snapshot

    worker, unique = commands.options.worker, commands.variables.unique
    lines = worker.pool.run(snapshot(commands.blank_context(), [unique], kept))
    return [fit_to_show(line, worker.secrets).replace(unique, UNIQUE) for line in lines]


def snapshot_or_reason(commands: CommandRunner, kept: Sequence[str] = ()) -> list[str]:
    try:
        return read_snapshot(commands, kept)
    except Failure as failure:
        return [fit_to_show(f"# {failure.message}", commands.options.worker.secrets)]
