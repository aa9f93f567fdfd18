"""Starts each browser, and clicks a button in it."""

from __future__ import annotations

import contextlib
import dataclasses
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.browser.driver import BrowserDriver
from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.drivers.chromium.browser import FIRST_VERSION_FOR_EXTENSION, ChromiumBrowser
from pytest_aite.drivers.chromium.finding import find_chrome, is_named_as_shell
from pytest_aite.drivers.launcher import firefox_launch
from pytest_aite.drivers.snaps import snap_of
from pytest_aite.engine.standalone import standalone_browser
from pytest_aite.language.inline import step_of
from pytest_aite.report.terminal import headline
from pytest_aite.tools.doctor.results import DoctorResult

_PAGE = "<title>Doctor</title><button onclick=\"this.textContent = 'Pressed'\">Press</button>"
_TRIAL = ['goto "file:page.html"', "click role:button", 'verify text:"Pressed"']


def check_browsers(
    root: Path, config: AiteConfig, chrome: str | None, arguments: tuple[str, ...]
) -> Iterator[DoctorResult]:
    """What is wrong with a browser that the config does not use is only a warning."""
    usual = config.browser_options.browser or "chromium"
    used = {variant.browser or usual for variant in config.variants.values()} or {usual}
    for name, results in (
        ("chromium", _of_chrome(root, config, chrome, arguments)),
        ("firefox", _of_firefox(root, config, is_used="firefox" in used)),
    ):
        for one in results:
            yield dataclasses.replace(one, state="warn") if one.state == "FAIL" and name not in used else one


def _of_chrome(
    root: Path, config: AiteConfig, chrome: str | None, arguments: tuple[str, ...]
) -> Iterator[DoctorResult]:
    try:
        launch = LaunchOptions(find_chrome(chrome, config.chrome), arguments)
        with _trial(config, launch) as (driver, failure):
            assert isinstance(driver, ChromiumBrowser)
            yield DoctorResult("Chrome", "ok", f"{driver.version}, at {launch.program}")
            yield from _of_agent(driver, launch)
        yield _of_click("a click", failure, "Try without chrome_args, and with a current Chrome.")
        yield from _of_snap("Chrome", launch.program, root)
    except LaunchError as error:
        fix = error.fix or "Install Chrome or Chromium, or name one with --chrome or AITE_CHROME."
        yield DoctorResult("Chrome", "FAIL", error.cause, fix)


def _of_firefox(root: Path, config: AiteConfig, *, is_used: bool) -> Iterator[DoctorResult]:
    launch = None
    try:
        launch = firefox_launch(config)
        with _trial(config, launch) as (driver, failure):
            yield DoctorResult("Firefox", "ok", f"{driver.version}, at {launch.program}")
        yield _of_click("a click in Firefox", failure, "Try without firefox_prefs, and with a current Firefox.")
        yield from _of_snap("Firefox", launch.program, root)
    except LaunchError as error:
        if launch or is_used:
            yield DoctorResult("Firefox", "FAIL", error.cause, error.fix or "Name another with AITE_FIREFOX.")


@contextlib.contextmanager
def _trial(config: AiteConfig, launch: LaunchOptions) -> Iterator[tuple[BrowserDriver, str | None]]:
    """Also gives what has failed."""
    with (
        tempfile.TemporaryDirectory(prefix="aite-") as folder,
        standalone_browser(Path(folder), config, launch, None) as runner,
    ):
        Path(folder, "page.html").write_text(_PAGE, encoding="utf-8")
        runner.run_steps([step_of(_TRIAL, "doctor.aite", 1, runner.commands.linker, ())])
        assert runner.commands.session.browser
        yield runner.commands.session.browser.driver, next((headline(one) for _, one in runner.result.failures()), None)


def _of_click(part: str, failure: str | None, fix: str) -> DoctorResult:
    if failure:
        return DoctorResult(part, "FAIL", failure, fix)
    return DoctorResult(part, "ok", "it reached a page, and its result was read")


def _of_snap(name: str, program: str, root: Path) -> Iterator[DoctorResult]:
    if (snap := snap_of(program)) and not snap.can_reach(root):
        text = f"{name} is a snap and cannot reach {root}, so uploads and downloads fail"
        yield DoctorResult(
            "snap", "warn", text, f"Move the project into your home folder, or use a {name} that is no snap."
        )


def _of_agent(chrome: ChromiumBrowser, launch: LaunchOptions) -> Iterator[DoctorResult]:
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
