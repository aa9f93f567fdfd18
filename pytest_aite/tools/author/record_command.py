"""`aite record`."""

from __future__ import annotations

import contextlib
import sys

import typer

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import chrome_arguments
from pytest_aite.drivers.launcher import find_chrome
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import has_display, relative_path
from pytest_aite.support.terminal import errors_as_text, say, say_text
from pytest_aite.support.urls import host_of
from pytest_aite.tools.author.project import AuthoringProject
from pytest_aite.tools.record.replaying import replay, risks_of
from pytest_aite.tools.record.session import RecordingError, RecordOptions, recording
from pytest_aite.tools.record.store import Store

_LAST_STEP = "Take .draft out of its name to have pytest collect it."
_OF_DATA = "If the app still has what you created or lacks what you deleted, reset its data or type ${unique} in names"


def record(project: AuthoringProject, url: str | None, name: str, profile: str | None, *, replays: bool) -> bool:
    """False if the draft fails when it is replayed."""
    is_foreign = bool(project.config.launch or project.config.connect) and not project.chrome
    if not has_display() and not is_foreign:
        raise UserError("there is no display to record on: set DISPLAY, for instance to an Xvfb shared by VNC")
    if not is_foreign and not (url := url or project.base_url):
        raise UserError("give the URL at which to begin")
    profile = project.profile_or(profile)
    if project.config.browser_options.browser == "firefox":
        say("Firefox cannot record, so this is recorded in Chromium. The script runs in both.")
    launch = LaunchOptions(
        find_chrome(project.chrome, project.config.chrome), chrome_arguments(project.config), headed=True
    )
    order = RecordOptions(
        project.root, project.config, launch, url, project.base_url, profile, project.app_name, project.folder, name
    )
    with errors_as_text(RecordingError), recording(order) as parts, contextlib.suppress(KeyboardInterrupt):
        commands, recorder, store = parts
        say("Recording. Click Finish in the page, close the window, or press Ctrl-C here.")
        commands.options.worker.pool.run(recorder.run())
    script = relative_path(store.script)
    say(f"Wrote {script}, and the recording {relative_path(store.folder)}.")
    say(*(f"Set {variable} in the environment." for variable in store.draft.secrets().values()))
    if not store.draft.lines:
        say("Nothing was recorded.")
        return True
    if not replays or not _may_replay(store):
        say(f"It has not been replayed. Try it: pytest {script}", _LAST_STEP)
        return True
    say("Replaying it, with no window.")
    replayed = replay(store, project.root, project.pytest_arguments())
    if replayed.has_passed:
        say("The replay passed. Read its checks: each is what the page showed, which may not be right.", _LAST_STEP)
        return True
    say_text(replayed.account)
    hint = "Add a verify, which the toolbar's Verify can pick" if replayed.has_no_check else _OF_DATA
    say(f"The replay failed, so the draft is not done. {hint}.", f"To try it again: pytest {script}")
    return False


def _may_replay(store: Store) -> bool:
    if not (risks := " and ".join(risks_of(store))):
        return True
    say(f"A replay would {risks} something again, on {host_of(store.recording.url)}.")
    return sys.stdin.isatty() and typer.confirm("Replay it?")
