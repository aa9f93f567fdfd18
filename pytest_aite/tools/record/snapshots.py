"""Keeps an outline and a screenshot of the page after each click, and when it has been left alone."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Literal

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.locators.capture import take_screenshot
from pytest_aite.engine.locators.snapshot import snapshot
from pytest_aite.tools.record.models import RecordedView
from pytest_aite.tools.record.store import Store

QUIET_SECONDS = 2.0
MAX_VIEWS = 1000
_AFTER_CLICK_SECONDS = 0.3


class SnapshotTaker:
    def __init__(self, store: Store, reading: Callable[[], CommandContext], clock: Callable[[], float]) -> None:
        self._store, self._reading, self._clock = store, reading, clock
        self._stirred_at = time.monotonic() - QUIET_SECONDS
        self._clicks: list[float] = []
        self._has_news = True
        self._in_use = asyncio.Lock()

    def note_input(self, *, is_click: bool) -> None:
        self._stirred_at, self._has_news = time.monotonic(), True
        self._clicks += [self._stirred_at] * is_click

    async def run(self) -> None:
        while True:
            if self._clicks and time.monotonic() - self._clicks[0] >= _AFTER_CLICK_SECONDS:
                del self._clicks[0]
                await self.take("click")
            elif time.monotonic() - self._stirred_at >= QUIET_SECONDS:
                self._stirred_at = time.monotonic()
                await self.take("quiet")
            await asyncio.sleep(0.05)

    async def take(self, cause: Literal["click", "quiet"]) -> None:
        """A page that is left alone and stays the same is kept once."""
        views = self._store.recording.views
        async with self._in_use:
            # A page that cannot be read now, as when a dialog opens, costs one snapshot and not the recording.
            with contextlib.suppress(BrowserError, Failure):
                ctx, seconds = self._reading(), self._clock()
                ctx.page.raise_if_blocked()
                outline = await snapshot(ctx, self._store.draft.own_words())
                is_known = views and views[-1].outline == outline and not self._has_news
                if len(views) < MAX_VIEWS and not (is_known and cause == "quiet"):
                    self._has_news &= cause == "click"
                    view = RecordedView(seconds=round(seconds, 3), cause=cause, url=ctx.page.url, outline=outline)
                    self._store.add_view(view, await self._picture(ctx))

    async def _picture(self, ctx: CommandContext) -> bytes | None:
        agent = ctx.page.frames.main.agent
        if not agent:
            return None
        try:
            await ctx.answer(agent.hide_toolbar(True))
            png = await take_screenshot(ctx.context, self._store.secrets())
            # The next page has a toolbar of its own.
            return png if ctx.page.frames.main.agent is agent else None
        except BrowserError:
            return None
        finally:
            agent.hide_toolbar(False)
