"""What `aite doctor` checks."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions, external_launch
from pytest_aite.browser.profiles import read_state, user_of
from pytest_aite.config import AiteConfig, ConfigError, chrome_arguments, load_config
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.runner.login import login_lines
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import standalone_browser
from pytest_aite.language.errors import ScriptError
from pytest_aite.tools.demo.ffmpeg import find_ffmpeg
from pytest_aite.tools.demo.manifest import DemoError
from pytest_aite.tools.doctor.browsers import check_browsers
from pytest_aite.tools.doctor.results import DoctorResult

_FIX_APP = 'Fix the config\'s "launch" or "connect".'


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
    yield from check_browsers(root, config, chrome, arguments)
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
