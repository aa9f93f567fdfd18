"""Makes a context that a test has used as good as a new one, and keeps its tab, its renderer and its static assets."""

from __future__ import annotations

import asyncio

from pytest_aite.browser.blank_pages import agent_at, blank_pages, open_url
from pytest_aite.browser.context import Context
from pytest_aite.browser.leftovers import Leftovers
from pytest_aite.browser.network.routes import Interception
from pytest_aite.browser.scope import TestScope
from pytest_aite.support.urls import origin_of

_OUTSIDE = (-1.0, -1.0)


def obstacle_to_wiping(context: Context) -> str | None:
    page, origins = context.pages[0], context.leftovers.origins
    if len(context.pages) > 1 or page.is_closed:
        return "a pop-up, or a closed tab"
    if context.dialogs or page.mouse.is_down or page.frames.main.pending_url is not None:
        return "a dialog, a drag or a navigation that has not ended"
    if context.options.emulation.clock_offset is not None or context.test.is_offline:
        return "a clock of its own, or no connection"
    if context.test.downloads.all:
        return "a download"
    if any(map(context.hosts.refuses, origins)):
        return "a page on a host that is not allowed"
    return context.leftovers.obstacle


async def wipe(context: Context) -> str | None:
    """Gives what has kept it from succeeding. Raises BrowserError."""
    if obstacle := obstacle_to_wiping(context):
        return obstacle
    page, driver, leftovers = context.page, context.driver, context.leftovers
    # A mock's answer may have got into the renderer's own cache.
    leftovers.is_cache_personal |= context.test.interception is not Interception.NONE
    context.test = TestScope(context.test.downloads)
    await context.update_interception()
    await _leave(context)
    leftovers.note_unanswered()
    if obstacle := obstacle_to_wiping(context):
        return obstacle
    await asyncio.gather(
        page.driver.forget_history(),
        driver.clear_cookies(),
        *(driver.clear_storage(origin) for origin in leftovers.origins),
        *([driver.clear_cache()] if leftovers.is_cache_personal else []),
    )
    if await driver.cookies():
        return "a cookie that was set again"
    context.leftovers = Leftovers(leftovers.obstacle, requires_https=leftovers.requires_https)
    page.forget_test()
    return leftovers.obstacle


async def _leave(context: Context) -> None:
    """Only a document of an origin can clear that origin's sessionStorage."""
    page = context.page
    cleared = origin_of(page.url) if page.frames.main.agent in page.frames.agents() else None
    await asyncio.gather(*(agent.abandon() for agent in page.frames.agents()))
    if page.mouse.position:
        # Otherwise the next page would be told that the pointer is over it.
        await page.mouse.move(_OUTSIDE)
    origins = [origin for origin in context.leftovers.origins if origin != cleared]
    # From a page with an opener policy, about:blank would get a new renderer, and the caches would be lost.
    origins += [cleared] if cleared in context.leftovers.origins and context.leftovers.has_opener_policy else []
    if origins:
        # A signed-in test needs that page next, to be given its storage.
        async with blank_pages(context, stays=True):
            for origin in origins:
                await (await agent_at(context, origin)).clear_tab_storage()
    elif page.frames.main.arrivals:
        await open_url(context, "about:blank")
