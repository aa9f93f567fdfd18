"""`aite record`."""

from __future__ import annotations

import contextlib

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import chrome_arguments
from pytest_aite.drivers.launcher import find_chrome
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import has_display, relative_path
from pytest_aite.support.terminal import errors_as_text, say
from pytest_aite.tools.author.project import AuthoringProject
from pytest_aite.tools.record.session import RecordingError, RecordOptions, recording


def record(project: AuthoringProject, url: str | None, name: str, profile: str | None) -> None:
    is_foreign = bool(project.config.launch or project.config.connect) and not project.chrome
    if not has_display() and not is_foreign:
        raise UserError("there is no display to record on: set DISPLAY, for instance to an Xvfb shared by VNC")
    if not is_foreign and not (url := url or project.base_url):
        raise UserError("give the URL at which to begin")
    if profile := profile or (project.app.profile if project.app else None):
        project.config.profile_named(profile)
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
    todo = "Name what is marked TODO, then try it" if '"TODO' in store.draft.script() else "Try it"
    say(f"{todo}: pytest {script}", "Take .draft out of its name once it passes.")
