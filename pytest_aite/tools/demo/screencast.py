"""Films one user's current tab, and keeps its overlay. Its methods are for the browser's loop."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import io
import math
import time
from typing import Any

from mycdp import page
from PIL import Image

from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.tab import Page
from pytest_aite.engine.observers.capture import can_be_masked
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
    def __init__(self, reel: FrameWriter) -> None:
        self.reel = reel
        self.scene: Json = {"caption": "", "cursor": None, "secrets": []}
        self.is_rolling = False
        self.stays_until = 0.0
        """It keeps to its tab so long, though the test has gone on to another."""
        self._context: Context | None = None
        self._tab: Page | None = None
        self._following: asyncio.Task[None] | None = None
        self._agents: list[str] = []
        self._masked_since = 0.0
        self._is_behind = False
        """A frame was withheld, and the page may never draw another."""
        self._latest = ""
        self._look_again_at = math.inf
        """Chrome drops frames that come too fast, and one of them may be the last of a movement."""
        self._patience = _SILENCE_SECONDS
        self._has_frame = asyncio.Event()

    def watch(self, context: Context) -> None:
        if context is not self._context:
            self._context, context.around.scene = context, self.scene
            context.around.observers.append(self._hear)
            self.show()

    def show(self, **changes: object) -> None:
        self.scene |= changes
        if "secrets" in changes:
            self._withhold(_MASKING_SECONDS)
        if self._context:
            self._context.tell_agents("showScene", self.scene)

    def look_away(self) -> None:
        self._withhold(_ECHO_SECONDS)

    def _withhold(self, seconds: float) -> None:
        self._masked_since = max(self._masked_since, time.monotonic() + seconds)

    def ask(self, method: str, params: object) -> None:
        with contextlib.suppress(BrowserError):
            if self._context and (agent := self._context.tab.frames.main.agent):
                agent.ask(method, params)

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
                tab, now = self._context.tab, time.monotonic()
                tab = self._tab if self._tab and now < self.stays_until else tab
                if (
                    not tab.is_closed
                    and self._is_masked(tab, now)
                    and (tab is not self._tab or self._is_behind or now > self._look_again_at)
                ):
                    self._aim_at(tab)
            await asyncio.sleep(_POLL_SECONDS)

    def _aim_at(self, tab: Page | None) -> None:
        """A screencast begins with a frame."""
        if self._tab and not self._tab.is_closed:
            self._tab.session.send(page.stop_screencast())
        self._tab, self._is_behind, self._look_again_at = tab, False, time.monotonic() + self._patience
        self._patience = min(self._patience * 2, _FIRST_FRAME_SECONDS)
        if tab:
            started = tab.session.send(page.start_screencast("jpeg", _QUALITY, *TILE))
            started.add_done_callback(self._note_start)

    def _note_start(self, started: asyncio.Future[Any]) -> None:
        # Chrome refuses while a page is being replaced.
        self._is_behind |= not started.cancelled() and started.exception() is not None

    def _is_masked(self, tab: Page, at: float) -> bool:
        """A new document learns of the secrets as its agent is linked."""
        if not self.scene["secrets"] or not self._context:
            return True
        agents = [agent.name for agent in tab.frames.agents()]
        if not set(agents) <= set(self._agents) or not can_be_masked(self._context, tab):
            self._withhold(_MASKING_SECONDS)
        self._agents = agents
        return at >= self._masked_since

    def _hear(self, tab: Page, session: Session, method: str, event: Json) -> None:
        if method != "Page.screencastFrame":
            return
        session.send(page.screencast_frame_ack(event["sessionId"]))
        # Each Chrome stamps by the wall clock, which may be set at any time.
        age = time.time() - event["metadata"].get("timestamp", time.time())
        at = time.monotonic() - min(max(age, 0), _MAX_LATENCY)
        if self.is_rolling and tab is self._tab:
            if self._patience > _SILENCE_SECONDS:
                self._patience, self._look_again_at = _SILENCE_SECONDS, math.inf
            is_resizing = at < tab.opened_at + _RESIZING_SECONDS and _is_misshapen(event)
            self._is_behind = not self._is_masked(tab, at) or is_resizing
            if not self._is_behind:
                self._keep(at, event["data"])

    def _keep(self, at: float, encoded: str) -> None:
        self._has_frame.set()
        if encoded != self._latest:
            self._latest, self._look_again_at = encoded, time.monotonic() + _STILL_SECONDS
            self.reel.add(at, encoded)


def _is_misshapen(frame: Json) -> bool:
    """A new tab's first frame may be of the window as it was before it got its size."""
    with Image.open(io.BytesIO(base64.b64decode(frame["data"]))) as picture:
        width, height = frame["metadata"]["deviceWidth"], frame["metadata"]["deviceHeight"]
        return not math.isclose(picture.width * height, picture.height * width, rel_tol=0.05)
