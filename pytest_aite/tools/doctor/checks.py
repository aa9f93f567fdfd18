"""What `aite doctor` checks."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions, external_launch
from pytest_aite.browser.profiles import read_state, user_of
from pytest_aite.config import AiteConfig, ConfigError, chrome_arguments, load_config
from pytest_aite.drivers.chromium.browser import FIRST_VERSION_FOR_EXTENSION, ChromiumBrowser
from pytest_aite.drivers.chromium.finding import find_chrome, is_named_as_shell
from pytest_aite.drivers.snaps import snap_of
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.runner.login import login_lines
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import standalone_browser
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.inline import step_of
from pytest_aite.report.terminal import headline
from pytest_aite.tools.demo.ffmpeg import find_ffmpeg
from pytest_aite.tools.demo.manifest import DemoError

_PAGE = "<title>Doctor</title><button onclick=\"this.textContent = 'Pressed'\">Press</button>"
_TRIAL = ['goto "file:page.html"', "click role:button", 'verify text:"Pressed"']
_FIX_APP = 'Fix the config\'s "launch" or "connect".'


@dataclass(frozen=True)
class DoctorResult:
    part: str
    state: Literal["ok", "warn", "FAIL"]
    """With a warning, tests still run."""
    text: str
    fix: str = ""


def examine(root: Path, chrome: str | None) -> Iterator[DoctorResult]:
    config = AiteConfig()
    try:
        config = load_config(root)
        arguments = chrome_arguments(config)
        yield DoctorResult(
            "config", "ok", f"read from {root}" if config.model_fields_set else "there is none, and none is needed"
        )
    except ConfigError as error:
        arguments = ()
        yield DoctorResult("config", "FAIL", str(error), "Fix it. The other checks go by the defaults.")
    try:
        program = find_chrome(chrome, config.chrome)
        yield from _of_chrome(config, LaunchOptions(program, arguments))
        if (snap := snap_of(program)) and not snap.can_reach(root):
            text = f"Chrome is a snap and cannot reach {root}, so uploads and downloads fail"
            yield DoctorResult(
                "snap", "warn", text, "Move the project into your home folder, or use a Chrome that is no snap."
            )
    except LaunchError as error:
        fix = error.fix or "Install Chrome or Chromium, or name one with --chrome or AITE_CHROME."
        yield DoctorResult("Chrome", "FAIL", error.cause, fix)
    yield from _of_results(root / "results")
    if external := external_launch(config, root):
        yield _of_app(root, config, external)
    with standalone_browser(root, config, LaunchOptions(""), None) as runner:
        yield from (_of_profile(runner, name) for name in config.profiles)
    try:
        yield DoctorResult("FFmpeg", "ok", find_ffmpeg(config.demo.ffmpeg, root).version)
    except DemoError as error:
        cause, _, fix = str(error).partition(". Install")
        yield DoctorResult("FFmpeg", "warn", cause, f"Only demos need it. Install{fix}")


def _of_chrome(config: AiteConfig, launch: LaunchOptions) -> Iterator[DoctorResult]:
    with (
        tempfile.TemporaryDirectory(prefix="aite-") as folder,
        standalone_browser(Path(folder), config, launch, None) as runner,
    ):
        Path(folder, "page.html").write_text(_PAGE, encoding="utf-8")
        runner.run_steps([step_of(_TRIAL, "doctor.aite", 1, runner.commands.linker, ())])
        browser = runner.commands.session.browser
        chrome = browser and browser.driver
        assert isinstance(chrome, ChromiumBrowser)
        yield DoctorResult("Chrome", "ok", f"{chrome.version}, at {launch.program}")
        if bridge := chrome.loader.bridge:
            yield DoctorResult("extension", "ok", "it is loaded")
            sound = DoctorResult("bridge", "ok", "the extension is connected")
            lost = DoctorResult("bridge", "FAIL", "the extension has lost it", "Let Chrome connect to 127.0.0.1.")
            yield sound if bridge.is_connected else lost
        elif is_named_as_shell(launch.program):
            yield DoctorResult(
                "extension", "ok", "the headless shell loads none, so the agent is injected and needs no bridge"
            )
        elif chrome.is_too_old_for_extension:
            text = f"it needs Chrome {FIRST_VERSION_FOR_EXTENSION} or newer, so the agent is injected"
            yield DoctorResult(
                "extension", "warn", text, "Upgrade Chrome. Until then, a page that is being left cannot be read."
            )
        else:
            fix = "See chrome://policy, or use Chromium. Until then, a page that is being left cannot be read."
            yield DoctorResult("extension", "warn", "Chrome refuses it, so the agent is injected", fix)
        if failed := next((command for _, command in runner.result.failures()), None):
            yield DoctorResult(
                "a click", "FAIL", headline(failed), "Try without chrome_args, and with a current Chrome."
            )
        else:
            yield DoctorResult("a click", "ok", "it reached a page, and its result was read")


def _of_results(folder: Path) -> Iterator[DoctorResult]:
    try:
        tempfile.TemporaryFile(dir=folder if folder.exists() else folder.parent).close()
    except OSError as error:
        fix = "Make it a folder of yours, or name another with --aite-results."
        yield DoctorResult("results", "FAIL", f"{folder} cannot be written: {error.strerror}", fix)


def _of_app(root: Path, config: AiteConfig, launch: LaunchOptions) -> DoctorResult:
    try:
        with standalone_browser(root, config, launch, config.base_url) as runner:
            runner.commands.sessions.open(runner.commands.session)
            return DoctorResult("app", "ok", f"{launch.program} has a window")
    except LaunchError as error:
        return DoctorResult("app", "FAIL", error.cause, error.fix or _FIX_APP)
    except Failure as error:
        return DoctorResult("app", "FAIL", str(error), _FIX_APP)


def _of_profile(runner: TestRunner, name: str) -> DoctorResult:
    session, part = runner.commands.sessions.of(name), f"profile {name}"
    assert session.folder
    try:
        lines = login_lines(runner.commands, session)
        state = read_state(session.folder).session
    except (LaunchError, ScriptError) as error:
        return DoctorResult(part, "FAIL", str(error), "Fix that file.")
    if user := user_of(session.folder):
        return DoctorResult(part, "warn", f"it is in use by {user}", "Close that first.")
    values = (value for line in lines for value in line.statement.all_values())
    named = (one for value in values for one in value.references() if one.name in ("env", "secret"))
    if unset := sorted({name for one in named for name in one.fields[:1]} - os.environ.keys()):
        return DoctorResult(part, "warn", f"its login needs {', '.join(unset)}", "Set that in the environment.")
    if session.profile.login:
        return DoctorResult(part, "ok", f"it signs in with {session.profile.login}")
    if session.profile.account and state != "signed in":
        text = f"it was {state} at its last check" if state else "it has not been seen signed in"
        return DoctorResult(part, "warn", text, f"Sign in with: aite profile open {name}")
    return DoctorResult(part, "ok", f"it was {state} at its last check" if state else "it needs no account")
