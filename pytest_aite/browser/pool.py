"""The run's browsers, each started on first need: of each kind one for desktops and one for touch devices, and one
for each profile.

Its methods are for the user's thread.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Coroutine, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.file_server import FileServers
from pytest_aite.browser.loop import LoopThread, WaitLimits
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.browser.profiles import ProfileLock

if TYPE_CHECKING:
    from pytest_aite.browser.browser import Browser
    from pytest_aite.browser.driver import BrowserDriver

T = TypeVar("T")
_OUT_OF_TURN_SECONDS = 60.0
_Key = Path | tuple[str, bool, int]


class Pool:
    def __init__(
        self,
        start_browser: Callable[[LaunchOptions], BrowserDriver],
        run_id: str | None = None,
        *,
        is_parallel: bool = False,
    ) -> None:
        """With `is_parallel`, other processes of the same run take turns with its persistent profiles."""
        self._start_browser = start_browser
        self.files = FileServers()
        self.run_id = run_id or os.urandom(6).hex()
        self.is_parallel = is_parallel
        self.wait_limits = WaitLimits()
        self._loop: LoopThread | None = None
        self._running: dict[_Key, Browser] = {}
        self._claims: dict[Path, ProfileLock] = {}
        self._refusals: dict[LaunchOptions, str] = {}

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        self._loop = self._loop or LoopThread(self.wait_limits)
        return self._loop.run(work)

    def begin_run(self, run_id: str) -> None:
        """Another, with the browsers of the last. The app may have changed since."""
        self.run_id, self._refusals = run_id, {}
        for browser in self._running.values():
            self.run(browser.forget_assets())

    def disconnect(self) -> None:
        """Gives up each browser, so that nothing waits for one that hangs. The next test starts another."""

        async def disconnect_all() -> None:
            for browser in self._running.values():
                browser.driver.disconnect()

        self.run(disconnect_all())

    def cancel_work(self) -> None:
        if self._loop:
            self._loop.cancel_work()

    def claim(self, folders: Mapping[str, Path]) -> None:
        """By the profiles' names. Raises LaunchError."""
        # Processes that all take them in one order cannot each hold what another waits for.
        for name, folder in sorted(folders.items(), key=lambda pair: pair[1]):
            if folder not in self._claims:
                is_in_turn = all(held < folder for held in self._claims)
                self._claims[folder] = ProfileLock(
                    name, folder, self.run_id, float("inf") if is_in_turn else _OUT_OF_TURN_SECONDS
                )

    def end_test(self) -> None:
        if self.is_parallel:
            self._give_up_profiles()
        # An app has no fresh context, so it is started for each test. A running one is let go between tests.
        for key in [key for key, running in self._running.items() if running.launch.external]:
            self._stop(key)

    def browser(self, launch: LaunchOptions) -> Browser:
        """Another is started if the last one died, or was started in another way. Raises LaunchError."""
        key = launch.profile or (launch.browser, launch.has_touch, launch.user)
        known = self._running.get(key)
        if known and not known.driver.is_lost and known.launch == launch:
            return known
        if launch in self._refusals:
            raise LaunchError(self._refusals[launch])
        self._stop(key)
        if launch.external and launch.external.address and self.is_parallel:
            raise LaunchError('with "connect", xdist\'s workers would all act in one window: leave out -n.')
        driver = self._start_browser(launch)
        try:
            # Collecting tests needs this module, and none of the page model.
            from pytest_aite.browser.browser import Browser

            browser = self._running[key] = Browser(launch, driver)
            self.run(driver.connect())
        except BaseException as error:
            if isinstance(error, LaunchError):
                self._refusals[launch] = str(error)
            self._running.pop(key, None)
            self._end(driver)
            raise
        return browser

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._stop_loop)
            stack.callback(self.files.close)
            for key in self._running:
                stack.callback(self._stop, key)
            self._give_up_profiles()

    def _give_up_profiles(self) -> None:
        with contextlib.ExitStack() as stack:
            while self._claims:
                folder, claim = self._claims.popitem()
                stack.callback(claim.release)
                stack.callback(self._stop, folder)

    def _stop(self, key: _Key) -> None:
        if browser := self._running.pop(key, None):
            self._end(browser.driver)

    def _end(self, driver: BrowserDriver) -> None:
        try:
            self.run(driver.close())
        finally:
            driver.stop()

    def _stop_loop(self) -> None:
        if self._loop:
            self._loop.stop()
            self._loop = None
