"""`aite profile open` and `aite profile list`."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import typer

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.browser.profiles import STATE_FILE, ProfileLock, read_state, update_state, user_of
from pytest_aite.config import ConfigError, checked_base_url, chrome_arguments, find_root, load_config
from pytest_aite.drivers.chromium.arguments import command_line, prepare_profile
from pytest_aite.drivers.launcher import find_chrome
from pytest_aite.support.errors import UserError
from pytest_aite.support.system import native
from pytest_aite.support.system.host import has_display, relative_path
from pytest_aite.support.terminal import table


def open_profile(name: str, url: str | None, chrome: str | None) -> None:
    """It is a plain Chrome, with no pipe and no extension, since sign-in services refuse a driven one."""
    root = find_root(Path.cwd())
    try:
        config = load_config(root)
        profile = config.profile_named(name)
        if profile.login:
            raise UserError(
                f'the profile "{name}" signs in with {profile.login}: remove its "login" to sign in by hand'
            )
        address = checked_base_url(url) if url else config.base_url or "about:blank"
        if not has_display():
            raise UserError("there is no display to sign in on: set DISPLAY, for instance to an Xvfb shared by VNC")
        folder = profile.folder(name, root)
        launch = LaunchOptions(
            find_chrome(chrome, config.chrome), chrome_arguments(config), headed=True, profile=folder
        )
        command = [*command_line(launch, folder, is_for_person=True), address]
        claim = ProfileLock(name, folder, os.urandom(6).hex())
    except (ConfigError, LaunchError, ValueError) as error:
        raise UserError(error) from None
    try:
        prepare_profile(folder)
        typer.echo(f"Sign in{f' as {profile.account}' * bool(profile.account)}, then close Chrome or press Ctrl-C.")
        _run_until_closed(command)
        update_state(folder, session=None)
    finally:
        claim.release()
    typer.echo(f'The profile "{name}" is saved.')


def _run_until_closed(command: list[str]) -> None:
    with tempfile.TemporaryFile() as log:
        try:
            chrome = native.start_apart(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise UserError(f"{command[0]} could not be started: {error.strerror}") from None
        for number in (signal.SIGINT, *native.ENDING_SIGNALS):
            signal.signal(number, lambda *_: native.close_browser(chrome))
        if native.wait_for(chrome):
            log.seek(0)
            said = "\n".join(log.read().decode(errors="replace").strip().splitlines()[-8:])
            raise UserError(f"Chrome ended with {chrome.returncode}, so the session may not be saved.\n{said}".strip())


def list_profiles() -> Iterator[str]:
    root = find_root(Path.cwd())
    try:
        profiles = load_config(root).profiles
    except ConfigError as error:
        raise UserError(error) from None
    if not profiles:
        yield 'There are no profiles: add them under "profiles" in the config.'
        return
    rows = [("PROFILE", "ACCOUNT", "SIGNS IN", "STATE", "FOLDER")]
    for name, profile in profiles.items():
        folder = profile.folder(name, root)
        shown = relative_path(folder) if folder.is_relative_to(root.resolve()) else str(folder)
        rows.append((name, profile.account or "-", profile.login or "by hand", _state_of(folder), shown))
    yield from table(rows)


def _state_of(folder: Path) -> str:
    if user := user_of(folder):
        return f"in use by {user}"
    with contextlib.suppress(OSError):
        if not (folder / STATE_FILE).exists():
            return "never used"
    try:
        notes = read_state(folder)
    except LaunchError as error:
        return str(error)
    if notes.session is None or notes.checked is None:
        return "not checked yet"
    return f"{notes.session} at the check of {notes.checked.astimezone():%Y-%m-%d %H:%M}"
