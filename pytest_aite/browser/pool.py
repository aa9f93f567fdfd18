"""The run's one Chrome, started on first need. Its methods are for the user's thread."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.file_server import FileServers
from pytest_aite.browser.loop import LoopThread
from pytest_aite.browser.process import ChromeProcess, Launch

if TYPE_CHECKING:
    from pytest_aite.browser.chrome import Chrome

T = TypeVar("T")


class Pool:
    def __init__(self) -> None:
        self.files = FileServers()
        self._loop: LoopThread | None = None
        self._process: ChromeProcess | None = None
        self._chrome: Chrome | None = None
        self._refusals: dict[Launch, str] = {}

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        self._loop = self._loop or LoopThread()
        return self._loop.run(work)

    def chrome(self, launch: Launch) -> Chrome:
        """Another is started if the last one died, or was started in another way. Raises LaunchError."""
        if self._chrome and not self._chrome.pipe.is_lost and self._chrome.process.launch == launch:
            return self._chrome
        if launch in self._refusals:
            raise LaunchError(self._refusals[launch])
        self._stop_chrome()
        self._process = ChromeProcess(launch)
        try:
            # The protocol's bindings take a third of a second to import, which Chrome spends starting.
            from pytest_aite.browser.chrome import Chrome

            self._chrome = Chrome(self._process)
            self.run(self._chrome.connect())
        except BaseException as error:
            if isinstance(error, LaunchError):
                self._refusals[launch] = str(error)
            self._stop_chrome()
            raise
        return self._chrome

    def close(self) -> None:
        try:
            self._stop_chrome()
        finally:
            self.files.close()
            if self._loop:
                self._loop.stop()
                self._loop = None

    def _stop_chrome(self) -> None:
        chrome, process = self._chrome, self._process
        self._chrome = self._process = None
        try:
            if chrome:
                self.run(chrome.close())
        finally:
            if process:
                process.stop()
