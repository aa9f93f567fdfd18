"""Screenshots of the current tab, with secrets masked."""

from __future__ import annotations

import asyncio
import itertools
import time
from typing import Any

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent_types import Box
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import AgentGone, BrowserError, PageClosed, ProtocolError
from pytest_aite.browser.frames import Frame
from pytest_aite.browser.page import Page
from pytest_aite.engine.context.command_context import ANSWER_SECONDS
from pytest_aite.support.secrets import Secrets

_RETRY_SECONDS = 0.05
_ATTEMPTS_IN_FRAMES = 3


async def begin_screenshot(context: Context, secrets: Secrets) -> asyncio.Task[bytes]:
    """Returns once the frame that the screenshot shows has been drawn. Copying and encoding it takes another."""
    page, taking = context.page, asyncio.create_task(take_screenshot(context, secrets))
    await asyncio.sleep(0)
    agent = page.frames.main.agent
    # Masks must stay on until it is done.
    if agent and not secrets.values and page.frames.main.pending_url is None:
        drawn = agent.next_frame()
        either: list[asyncio.Future[Any]] = [taking, drawn]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if drawn.done() and not drawn.exception():
            return taking
    await asyncio.wait([taking])
    return taking


async def take_screenshot(context: Context, secrets: Secrets, area: Box | None = None) -> bytes:
    """A PNG. Raises BrowserError."""
    deadline = time.monotonic() + ANSWER_SECONDS
    attempts = itertools.count()
    while True:
        page = context.page
        try:
            seconds = max(deadline - time.monotonic(), 1)
            return await _attempt(
                context, page, secrets, seconds, area, covers_frames=next(attempts) >= _ATTEMPTS_IN_FRAMES
            )
        except (AgentGone, ProtocolError, PageClosed):
            # The page went away meanwhile.
            if time.monotonic() > deadline:
                raise
            await asyncio.wait([context.changes.next()], timeout=_RETRY_SECONDS)


async def _attempt(
    context: Context, page: Page, secrets: Secrets, seconds: float, area: Box | None, *, covers_frames: bool
) -> bytes:
    """With `covers_frames`, every iframe is grey, and so may change as it likes."""
    page.raise_if_blocked()
    frames = page.frames

    def documents() -> object:
        watched = [frames.main] if covers_frames else frames.by_id.values()
        return [(frame.agent, frame.loader) for frame in watched] if secrets.values else None

    before, arrivals = documents(), frames.main.arrivals
    agents = frames.agents() if secrets.values else []
    agents = [agent for agent in agents if agent is frames.main.agent or not covers_frames]
    try:
        if secrets.values:
            _require_maskable(context, frames.main, secrets)
            masks = asyncio.gather(*(_mask(page, agent, secrets, covers_frames=covers_frames) for agent in agents))
            if await page.unless_blocked(masks, seconds, lambda: documents() != before) is None:
                raise AgentGone("the page keeps changing")
        shot = page.driver.screenshot(area)
        png = await page.unless_blocked(shot, seconds, lambda: frames.main.arrivals != arrivals)
        if png is None or documents() != before:
            raise AgentGone("the page keeps changing")
        return png
    finally:
        for agent in agents:
            agent.unmask()


def _require_maskable(context: Context, main: Frame, secrets: Secrets) -> None:
    if main.is_error_page:
        # It may quote the URL.
        if secrets.are_in(main.url):
            raise BrowserError("the browser's error page may show a secret")
    elif main.url.startswith("http") and context.hosts.refuses(main.url):
        raise BrowserError("secrets cannot be masked on a host that is not allowed")
    elif not _has_its_agent(context, main):
        raise AgentGone("secrets could not be masked")


async def _mask(page: Page, agent: Agent, secrets: Secrets, *, covers_frames: bool) -> None:
    """An iframe that has no agent to mask what it shows is grey as a whole."""
    linked = {name for name, frame in page.frames.by_id.items() if frame.agent and frame.agent.is_linked}
    iframes = await agent.mask(secrets.needles())
    if not covers_frames:
        iframes = [element for element in iframes if await agent.frame_id(element) not in linked]
    if iframes:
        await agent.mask_whole(iframes)


def can_be_masked(context: Context, page: Page) -> bool:
    return all(_has_its_agent(context, frame) for frame in page.frames.by_id.values())


def _has_its_agent(context: Context, frame: Frame) -> bool:
    if frame.agent:
        return frame.agent.is_linked
    return not frame.url.startswith("http") or frame.is_error_page or context.hosts.refuses(frame.url)
