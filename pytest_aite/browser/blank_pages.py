"""Opens empty pages at an origin, so that its storage can be reached without running the app."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import NoAnswer
from pytest_aite.browser.scope import TestScope

_SECONDS = 30.0


@contextlib.asynccontextmanager
async def blank_pages(context: Context, *, stays: bool = False) -> AsyncIterator[None]:
    """Meanwhile each page is an empty one that no server sees, and the test records nothing.

    Unless it `stays` on the last one, the tab is then as a new one is: on about:blank, with no history.
    """
    test, page = context.test, context.page
    context.test = TestScope(test.downloads, serves_blank_pages=True)
    try:
        await context.update_interception(_SECONDS)
        yield
        if not stays:
            if agent := page.frames.main.agent:
                await agent.keep_renderer()
            await open_url(context, "about:blank")
            await page.driver.forget_history()
    finally:
        context.test = test
        await context.update_interception(_SECONDS)


async def leave_blank_page(context: Context) -> None:
    """For a context whose wipe has ended on an empty page of an origin."""
    if context.page.url != "about:blank":
        async with blank_pages(context):
            pass


async def open_url(context: Context, url: str) -> None:
    page, deadline = context.page, time.monotonic() + _SECONDS
    main, arrivals = page.frames.main, page.frames.main.arrivals
    page.driver.navigate(url)
    while main.arrivals == arrivals or main.url != url or not main.is_loaded:
        if context.dialogs:
            context.dialogs[0].page.driver.handle_dialog(accepts=context.dialogs[0].kind == "beforeunload")
        await _next_change(context, deadline)


async def agent_at(context: Context, origin: str) -> Agent:
    context.leftovers.origins[origin] = None
    if context.page.url != (url := f"{origin}/aite-blank"):
        await open_url(context, url)
    main, deadline = context.page.frames.main, time.monotonic() + _SECONDS
    while not (main.agent and main.agent.is_linked):
        await _next_change(context, deadline)
    return main.agent


async def _next_change(context: Context, deadline: float) -> None:
    if not context.dialogs:
        context.page.raise_if_blocked()
    if not (await asyncio.wait([context.changes.next()], timeout=deadline - time.monotonic()))[0]:
        raise NoAnswer("the browser did not open an empty page in time")
