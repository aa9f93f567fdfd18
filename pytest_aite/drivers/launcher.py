"""Finds a browser, and starts it with its driver."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.chromium.process import ChromeProcess, NoProcess

if TYPE_CHECKING:
    from pytest_aite.browser.driver import BrowserDriver

__all__ = ["find_chrome", "start_browser"]


def start_browser(launch: LaunchOptions) -> BrowserDriver:
    """The driver is not connected yet. Raises LaunchError."""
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
