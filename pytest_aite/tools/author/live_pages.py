"""A look at an app's live pages. It only opens URLs, and clicks nothing."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit

from pytest_aite.audit.destructive import destructive_actions_in
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.standalone import SETTLE, open_page, run_command, snapshot_or_reason, standalone_browser
from pytest_aite.report.terminal import headline
from pytest_aite.support.credentials import redact_urls
from pytest_aite.tools.author.errors import AuthoringError

_LINKS = Query(Locator(((("css", "a[href]:not([download])"),),)), ("attribute", "text"), limit=200, attribute="href")
_LEAVING = re.compile(r"(log|sign)[\W_]?(out|off)|unsubscribe|cancel", re.IGNORECASE)


def look_at(
    root: Path,
    config: AiteConfig,
    launch: LaunchOptions,
    url: str,
    profile: str | None,
    paths: Sequence[str] = (),
    most: int = 1,
) -> str:
    """The pages as targets: those named, or the first and its links. Raises AuthoringError or LaunchError."""
    waiting = [urljoin(url, path) for path in paths] or [url]
    pages: list[str] = []
    with standalone_browser(root, config, launch, url, profile, hosts_from_config=True) as runner:
        commands = runner.commands
        for address in waiting:
            if len(pages) == max(most, len(paths)):
                break
            if failed := open_page(runner, address):
                if address == waiting[0]:
                    raise AuthoringError(f"{redact_urls(address)} cannot be opened: {headline(failed)}")
                pages.append(f"# {redact_urls(address)} cannot be opened: {headline(failed)}")
                continue
            run_command(commands, SETTLE)
            pages.append("\n".join(snapshot_or_reason(commands)))
            waiting += [] if paths else [link for link in _links(commands) if link not in waiting]
    return "\n\n".join(pages)


def _links(commands: CommandRunner) -> list[str]:
    links: list[str] = []
    with contextlib.suppress(BrowserError, Failure, RetryLater, ValueError):
        result = commands.options.worker.pool.run(search(commands.blank_context(), _LINKS, Readiness.ANY, None))
        here = result.page.url
        for match in result.matches:
            link, words = urldefrag(urljoin(here, match["attribute"]))[0], f"{match['attribute']} {match['text']}"
            is_plain = urlsplit(link)[:2] == urlsplit(here)[:2] and not urlsplit(link).query and link != here
            links += [link] if is_plain and not destructive_actions_in(words) and not _LEAVING.search(words) else []
    return list(dict.fromkeys(links))
