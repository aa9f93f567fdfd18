"""`aite snapshot` and `aite diagnose`, which each open one URL in a browser of their own."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from pytest_aite.browser.errors import LaunchError
from pytest_aite.config import ConfigError, checked_base_url, find_root, load_config
from pytest_aite.config.browser_options import BrowserOptions
from pytest_aite.drivers.launcher import launch_by_config
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.observer import observer_of
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.observers.diagnosis import Diagnoser
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import SETTLE, open_page, opening_of, read_snapshot, standalone_browser
from pytest_aite.language import kinds
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.inline import step_of
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Diagnosis
from pytest_aite.support.credentials import redact_urls
from pytest_aite.support.errors import UserError
from pytest_aite.support.text import printable


def snapshot_lines(
    url: str | None, base_url: str | None, viewport: str | None, chrome: str | None, profile: str | None
) -> list[str]:
    with _browser(base_url, chrome, profile) as runner:
        commands = runner.commands
        if not url and not commands.options.launch_with_hosts().external:
            raise UserError("give a URL, a path on the base URL, or an HTML file")
        if viewport:
            commands.sessions.use(BrowserOptions(viewport=kinds.VIEWPORT.read(viewport)))
        failed = open_page(runner, _address_of(url)) if profile else _open(commands, url).result
        if failed and failed.reason and (profile or failed.reason is not Reason.TIMEOUT):
            raise UserError(printable(f"{failed.reason}: {failed.message}"))
        try:
            return [printable(line) for line in read_snapshot(commands)]
        except Failure as failure:
            raise UserError(printable(f"{failure.reason}: {redact_urls(failure.message)}")) from None


def diagnosis_of(url: str, base_url: str | None, chrome: str | None) -> Diagnosis:
    with _browser(base_url, chrome) as runner:
        commands = runner.commands
        failed = (outcome := _open(commands, url)).result
        if failed.reason is Reason.NOT_ALLOWED and failed.url == "about:blank":
            raise UserError(printable(failed.message or ""))
        commands.note_hang(outcome)
        return observer_of(commands.observers, Diagnoser).of_page(outcome)


@contextlib.contextmanager
def _browser(base_url: str | None, chrome: str | None, profile: str | None = None) -> Iterator[TestRunner]:
    here = Path.cwd()
    try:
        config = load_config(find_root(here))
        launch = launch_by_config(config, find_root(here), chrome)
        if profile:
            config.profile_named(profile)
        # A profile's folder and login are relative to the config, and a file to be read is relative to here.
        root, base = find_root(here) if profile else here, checked_base_url(base_url) if base_url else config.base_url
        with standalone_browser(root, config, launch, base, profile) as runner:
            yield runner
    except (ConfigError, LaunchError, ScriptError, ValueError) as error:
        raise UserError(error) from None


def _address_of(url: str | None) -> str | None:
    address = f"file:{quote(url)}" if url and os.path.isfile(url) else url  # noqa: PTH113 - takes any text.
    if address and re.match(r"(localhost|[\w-]+(\.[\w-]+)+|\[[\w:]+\]):\d+(/|$)", address):
        address = f"http://{address}"
    return address


def _open(commands: CommandRunner, url: str | None) -> Outcome:
    """That of the command that failed, or else of the last."""
    step = step_of([opening_of(_address_of(url)), SETTLE], "<url>", 1, commands.linker, ())
    commands.prepare(step.lines)
    for line in step.lines:
        outcome = commands.run(line)
        if outcome.failure and outcome.failure.is_of_script:
            raise UserError(printable(outcome.result.message or ""))
        if outcome.result.reason is Reason.PRE_STATE:
            raise UserError(
                f"{printable(url or '')} is not a file and not a URL: begin it with http://, or give --base-url"
            )
        if outcome.failure:
            break
    return outcome
