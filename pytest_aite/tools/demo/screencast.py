"""Films one user's current tab, and keeps its overlay. Its methods are for the browser's loop."""

from __future__ import annotations

import asyncio
import contextlib
import io
import math
import time
from collections.abc import Callable
from typing import Any

from PIL import Image

from pytest_aite.browser import events
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent_types import Json
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.page import Page
from pytest_aite.engine.locators.capture import can_be_masked
from pytest_aite.tools.demo.frame_writer import FrameWriter
from pytest_aite.tools.demo.manifest import TILE

_QUALITY = 85
_MAX_LATENCY = 1.0
_MASKING_SECONDS = 0.1
"""A frame may have been drawn a little before it is stamped."""
_ECHO_SECONDS = 0.4
_POLL_SECONDS = 0.05
_STILL_SECONDS = 0.1
_FIRST_FRAME_SECONDS = 3.0
_RESIZING_SECONDS = 3.0
_SILENCE_SECONDS = 0.5
"""A screencast that is started as its page is replaced may never send a frame."""


class Screencast:
    def __init__(self, frame_writer: FrameWriter) -> None:
        self.frame_writer = frame_writer
        self.scene: Json = {"caption": "", "cursor": None, "secrets": []}
        self.is_rolling = False
        self.stays_until = 0.0
        """It keeps to its tab so long, though the test has gone on to another."""
        self._context: Context | None = None
        self._page: Page | None = None
        self._following: asyncio.Task[None] | None = None
        self._agents: list[str] = []
        self._masked_since = 0.0
        self._is_behind = False
        """A frame was withheld, and the page may never draw another."""
        self._latest = b""
        self._look_again_at = math.inf
        """Chrome drops frames that come too fast, and one of them may be the last of a movement."""
        self._patience = _SILENCE_SECONDS
        self._has_frame = asyncio.Event()

    def watch(self, context: Context) -> None:
        if context is not self._context:
            self._context, context.test.scene = context, self.scene
            context.test.page_listeners.append(self._hear)
            self.show()

    def show(self, **changes: object) -> None:
        self.scene |= changes
        if "secrets" in changes:
            self._withhold(_MASKING_SECONDS)
        if self._context:
            for agent in self._context.agents():
                agent.show_scene(self.scene)

    def look_away(self) -> None:
        self._withhold(_ECHO_SECONDS)

    def _withhold(self, seconds: float) -> None:
        self._masked_since = max(self._masked_since, time.monotonic() + seconds)

    def ask(self, question: Callable[[Agent], object]) -> None:
        with contextlib.suppress(BrowserError):
            if self._context and (agent := self._context.page.frames.main.agent):
                question(agent)

    async def roll(self) -> None:
        if not self.is_rolling:
            self.is_rolling = True
            self._has_frame.clear()
            self._following = asyncio.create_task(self._follow())

    async def await_frame(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._has_frame.wait(), _FIRST_FRAME_SECONDS if self.is_rolling else 0)

    def stop(self) -> None:
        self.is_rolling = False
        if self._following:
            self._following.cancel()
        self._aim_at(None)

    async def _follow(self) -> None:
        while self._context:
            with contextlib.suppress(BrowserError):
                page, now = self._context.page, time.monotonic()
                page = self._page if self._page and now < self.stays_until else page
                if (
                    not page.is_closed
                    and self._is_masked(page, now)
                    and (page is not self._page or self._is_behind or now > self._look_again_at)
                ):
                    self._aim_at(page)
            await asyncio.sleep(_POLL_SECONDS)

    def _aim_at(self, page: Page | None) -> None:
        """A screencast begins with a frame."""
        if self._page and not self._page.is_closed:
            self._page.driver.stop_screencast()
        self._page, self._is_behind, self._look_again_at = page, False, time.monotonic() + self._patience
        self._patience = min(self._patience * 2, _FIRST_FRAME_SECONDS)
        if page:
            started = page.driver.start_screencast(_QUALITY, TILE)
            started.add_done_callback(self._note_start)

    def _note_start(self, started: asyncio.Future[Any]) -> None:
        # Chrome refuses while a page is being replaced.
        self._is_behind |= not started.cancelled() and started.exception() is not None

    def _is_masked(self, page: Page, at: float) -> bool:
        """A new document learns of the secrets as its agent is linked."""
        if not self.scene["secrets"] or not self._context:
            return True
        agents = [agent.name for agent in page.frames.agents()]
        if not set(agents) <= set(self._agents) or not can_be_masked(self._context, page):
            self._withhold(_MASKING_SECONDS)
        self._agents = agents
        return at >= self._masked_since

    def _hear(self, page: Page, event: events.Event) -> None:
        if not isinstance(event, events.ScreencastFrame):
            return
        # Each Chrome stamps by the wall clock, which may be set at any time.
        age = time.time() - event.wall_time
        at = time.monotonic() - min(max(age, 0), _MAX_LATENCY)
        if self.is_rolling and page is self._page:
            if self._patience > _SILENCE_SECONDS:
                self._patience, self._look_again_at = _SILENCE_SECONDS, math.inf
            is_resizing = at < page.opened_at + _RESIZING_SECONDS and _is_misshapen(event)
            self._is_behind = not self._is_masked(page, at) or is_resizing
            if not self._is_behind:
                self._keep(at, event.jpeg)

    def _keep(self, at: float, jpeg: bytes) -> None:
        self._has_frame.set()
        if jpeg != self._latest:
            self._latest, self._look_again_at = jpeg, time.monotonic() + _STILL_SECONDS
            self.frame_writer.add(at, jpeg)


def _is_misshapen(frame: events.ScreencastFrame) -> bool:
    """A new tab's first frame may be of the window as it was before it got its size."""
    with Image.open(io.BytesIO(frame.jpeg)) as picture:
        width, height = frame.size
        return not math.isclose(picture.width * height, picture.height * width, rel_tol=0.05)
