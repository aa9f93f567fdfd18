"""Finds a browser, and starts it with its driver."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions, external_launch
from pytest_aite.config import AiteConfig, ConfigError, chrome_arguments, firefox_preferences
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.chromium.process import ChromeProcess, NoProcess
from pytest_aite.drivers.firefox.finding import find_firefox

if TYPE_CHECKING:
    from pytest_aite.browser.driver import BrowserDriver

__all__ = ["find_chrome", "firefox_launch", "launch_by_config", "start_browser"]


def firefox_launch(
    config: AiteConfig, named: str | None = None, flag: str | None = None, *, headed: bool = False
) -> LaunchOptions:
    """Raises LaunchError."""
    try:
        preferences = tuple(firefox_preferences(config).items())
    except ConfigError as error:
        raise LaunchError(f"{error}.") from None
    program = find_firefox(named, config.firefox, flag)
    return LaunchOptions(program, headed=headed, browser="firefox", preferences=preferences, is_for_one_user=True)


def launch_by_config(config: AiteConfig, root: Path, chrome: str | None) -> LaunchOptions:
    """For a command that runs no test. A Chrome that it names wins. Raises LaunchError or ConfigError."""
    if not chrome and config.browser_options.browser == "firefox":
        return firefox_launch(config)
    external = None if chrome else external_launch(config, root)
    return external or LaunchOptions(find_chrome(chrome, config.chrome), chrome_arguments(config))


def start_browser(launch: LaunchOptions) -> BrowserDriver:
    """The driver is not connected yet. Raises LaunchError."""
    return _start_firefox(launch) if launch.browser == "firefox" else _start_chromium(launch)


def _start_firefox(launch: LaunchOptions) -> BrowserDriver:
    from pytest_aite.drivers.firefox.browser import FirefoxBrowser
    from pytest_aite.drivers.firefox.process import FirefoxProcess

    if launch.profile:
        cause = "Firefox cannot use a profile that a person has signed in, since that is a folder of Chrome's."
        raise LaunchError(cause, 'Give the profile a "login", or run this test in Chromium.')
    if launch.films:
        raise LaunchError("Firefox cannot make a demo.", "Run it with --aite-browser chromium, in no Firefox variant.")
    return FirefoxBrowser(FirefoxProcess(launch))


def _start_chromium(launch: LaunchOptions) -> BrowserDriver:
    process = NoProcess(launch) if launch.external and launch.external.address else ChromeProcess(launch)
    try:
        # The protocol's bindings take a third of a second to import, which Chrome spends starting.
        from pytest_aite.drivers.chromium.browser import ChromiumBrowser

        if not launch.external:
            return ChromiumBrowser(process)
        from pytest_aite.drivers.chromium.external import ExternalChromium

        return ExternalChromium(process)
    except BaseException:
        process.stop()
        raise
