"""The origin whose cookies and storage a command means: the current page's, or else the base URL's."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.blank_pages import agent_at, blank_pages
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.locators.readiness import Readiness, readable_page, top_agent
from pytest_aite.results import Reason
from pytest_aite.support.urls import normal_origin


def current_url(ctx: CommandContext) -> str:
    """Raises Failure or RetryLater."""
    page = readable_page(ctx, Readiness.NAVIGATED)
    if url := ctx.options.base_url if page.url == "about:blank" else page.url:
        return url
    raise Failure(Reason.PRE_STATE, "the tab is blank, and there is no base URL: open a page first", is_of_script=True)


@contextlib.asynccontextmanager
async def agent_for_storage(ctx: CommandContext) -> AsyncIterator[Agent]:
    url = current_url(ctx)
    if ctx.page.url != "about:blank":
        yield top_agent(ctx.page)
        return
    async with blank_pages(ctx.context):
        yield await agent_at(ctx.context, normal_origin(url))
