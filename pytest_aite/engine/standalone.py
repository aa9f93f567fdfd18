"""A browser for a command that runs no test."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.config.scripts import linker_for
from pytest_aite.drivers.launcher import start_browser
from pytest_aite.engine.context.options import RunOptions, WorkerState
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.language.inline import step_of
from pytest_aite.language.printer import string_literal
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.results import CommandResult, TestResult

SETTLE = "wait network-idle timeout:3s"
"""A page that draws itself from later requests is given a moment, and one that never goes quiet is read anyway."""


@contextlib.contextmanager
def standalone_browser(
    root: Path, config: AiteConfig, launch: LaunchOptions, base_url: str | None, profile: str | None = None
) -> Iterator[TestRunner]:
    shared = WorkerState(root, linker_for(root, config), Pool(start_browser))
    with tempfile.TemporaryDirectory(prefix="aite-") as scratch, contextlib.closing(shared.pool):
        setting = RunOptions(shared, config, lambda: launch, Path(scratch), base_url, profile=profile)
        setting.screenshots_all_steps = False
        player = TestRunner(setting, TestResult(id="visit", name="visit", file="", line=0))
        try:
            yield player
        finally:
            # A running browser's pages must take a person's input again.
            if launch.external:
                player.performer.seats.close()


def opening_of(url: str | None) -> str:
    """With no address, an app's own window is waited for."""
    return f"goto {string_literal(url)}" if url else 'wait css:"html" timeout:10s'


def open_page(player: TestRunner, url: str | None) -> CommandResult | None:
    """Signs the profile in as a test would. Gives the command that failed, if one did. Raises LaunchError."""
    performer = player.performer
    seat = performer.seats.of(performer.default_profile)
    commands = [opening_of(url), *[f"call {SESSION_CHECK}"] * seat.awaits_check]
    steps = player.play([step_of(commands, "<url>", 1, performer.linker, ())])
    return next((command for step, command in player.result.failures() if any(step is one for one in steps)), None)
