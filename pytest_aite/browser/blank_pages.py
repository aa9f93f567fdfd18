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
async def blank_pages(context: Context) -> AsyncIterator[None]:
    """Meanwhile each page is an empty one that no server sees, and the test records nothing."""
    test, page = context.test, context.page
    context.test = TestScope(test.downloads, serves_blank_pages=True)
    try:
        await context.update_interception(_SECONDS)
        yield
        await leave_page(context)
        await page.driver.forget_history()
    finally:
        context.test = test
        await context.update_interception(_SECONDS)


async def leave_page(context: Context) -> None:
    """For about:blank. Where it can, the page goes there by itself, which keeps its renderer and so its caches."""
    page, main = context.page, context.page.frames.main
    agent, arrivals = main.agent, main.arrivals
    if page.url == "about:blank" and page.is_emptied:
        page.drop_blank_agent()
    elif agent and agent.is_linked:
        page.is_emptied = True
        page.blank_origin = await agent.go_to_blank()
        await _arrive(context, "about:blank", arrivals)
    else:
        page.blank_origin = None
        await _open(context, "about:blank")


async def _open(context: Context, url: str) -> None:
    arrivals = context.page.frames.main.arrivals
    context.page.driver.navigate(url)
    await _arrive(context, url, arrivals)


async def _arrive(context: Context, url: str, arrivals: int) -> None:
    main, deadline = context.page.frames.main, time.monotonic() + _SECONDS
    while main.arrivals == arrivals or main.url != url or not main.is_loaded:
        if context.dialogs:
            context.dialogs[0].page.driver.handle_dialog(accepts=context.dialogs[0].kind == "beforeunload")
        await _next_change(context, deadline)


async def agent_at(context: Context, origin: str) -> Agent:
    if not context.page.adopt_blank_agent(origin):
        await _open(context, f"{origin}/aite-blank")
    main, deadline = context.page.frames.main, time.monotonic() + _SECONDS
    while not (main.agent and main.agent.is_linked):
        await _next_change(context, deadline)
    return main.agent


async def _next_change(context: Context, deadline: float) -> None:
    if not context.dialogs:
        context.page.raise_if_blocked()
    if not (await asyncio.wait([context.changes.next()], timeout=deadline - time.monotonic()))[0]:
        raise NoAnswer("the browser did not open an empty page in time")
