"""Opens the page, and makes the files that a recording goes into."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.standalone import open_page, standalone_browser
from pytest_aite.report.terminal import headline
from pytest_aite.support.credentials import redact_urls
from pytest_aite.support.files import create_file, slug_of
from pytest_aite.support.run_ids import new_run_id
from pytest_aite.tools.record.draft import Draft
from pytest_aite.tools.record.models import RECORDINGS, Recording
from pytest_aite.tools.record.recorder import Recorder
from pytest_aite.tools.record.script_writer import relative_to
from pytest_aite.tools.record.store import Store

_WINDOW = "--window-size=1280,860"
"""About the size at which a script is run, with the browser's own bars."""


class RecordingError(Exception):
    """The message names the cause."""


@dataclass(frozen=True)
class RecordOptions:
    root: Path
    config: AiteConfig
    launch: LaunchOptions
    url: str | None
    """None for the window that an app opens by itself."""
    base_url: str | None
    profile: str | None
    app: str | None
    folder: Path
    """The draft's."""
    name: str


@contextlib.contextmanager
def recording(order: RecordOptions) -> Iterator[tuple[CommandRunner, Recorder, Store]]:
    """All is saved on leaving, for whatever reason. Raises RecordingError, LaunchError or OSError."""
    launch = dataclasses.replace(order.launch, records=True, arguments=(_WINDOW, *order.launch.arguments))
    with standalone_browser(order.root, order.config, launch, order.base_url, order.profile) as runner:
        commands = runner.commands
        if failed := open_page(runner, order.url):
            raise RecordingError(f"the page cannot be opened: {headline(failed)}")
        url = order.url or ""
        draft = Draft(relative_to(order.base_url, url) if "://" in url else url, order.profile)
        draft.note_url(url)
        draft.checks_session = order.profile in order.config.with_account
        script = create_file(order.folder, slug_of(order.name), ".draft.aite", draft.script().encode())
        shown = redact_urls(commands.session.asked_url or commands.blank_context().page.url)
        recorded = Recording(url=shown, app=order.app, started=datetime.now(UTC).replace(microsecond=0))
        store = Store(draft, script, order.root / RECORDINGS / new_run_id(), recorded)
        try:
            with commands.sessions.person_in_control():
                yield commands, Recorder(commands, store), store
        finally:
            store.save_all()
