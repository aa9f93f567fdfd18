"""Waits until a page is settled: it has got the scripts and the data that it asked for, and has handled them."""

from __future__ import annotations

import asyncio
import contextlib
import time

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.errors import NoAnswer
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.readiness import Readiness, top_agent
from pytest_aite.engine.locators.search import Query, QueryResult, search
from pytest_aite.results import Reason

_IDLE_SECONDS = 3.0
"""A page that may run no scripts has no timers either."""


async def await_settled(ctx: CommandContext, *, awaits_mocks: bool = True) -> bool:
    """Whether there was anything to wait for. That time is not taken from the command's. Raises Failure."""
    page, session, inflight = ctx.page, ctx.session, ctx.context.test.inflight
    began = time.monotonic()
    limit, has_waited = began + max(ctx.timeout, MIN_LOAD_SECONDS), False
    while True:
        page.raise_if_blocked()
        changes = [inflight.changes.next(), ctx.context.changes.next()]
        pending = [load for load in inflight.loading.pending(page.id) if awaits_mocks or not load.is_delayed_by_mock]
        agent = top_agent(page)
        moment = (agent.name, session.last_action_at, inflight.loading.ended)
        if not pending and moment == session.settled_at:
            ctx.deadline += time.monotonic() - began
            return has_waited
        if time.monotonic() > limit:
            found = ", ".join(f"{load.method} {load.url}" for load in pending[:3]) or None
            raise Failure(Reason.TIMEOUT, "the page does not settle: it keeps sending new requests", found=found)
        has_waited = True
        if pending:
            ctx.note_wait(f"the page is still loading {pending[0].url}")
            seconds = min(load.until for load in pending) - time.monotonic()
            await asyncio.wait(changes, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            continue
        is_after_load = moment[2] != (session.settled_at[2] if session.settled_at else 0)
        with contextlib.suppress(NoAnswer):
            await page.unless_blocked(
                agent.await_idle(is_after_load=is_after_load), _IDLE_SECONDS, lambda: page.frames.main.pending_url
            )
        session.settled_at = moment


async def settled_page(ctx: CommandContext) -> QueryResult:
    """One attempt. An app's empty shell is waited for as long as the time lasts."""
    result = await search(ctx, Query(), Readiness.NAVIGATED)
    if ctx.time_left:
        require_content(result)
        if await await_settled(ctx):
            raise RetryLater(Reason.TIMEOUT, "the page has only just settled", is_due=True)
    return result


async def settle_new_document(ctx: CommandContext, agent: Agent) -> None:
    """Before the first action on a document, whose code may not have come yet. Raises RetryLater if it had to wait."""
    if agent.has_settled:
        return
    # A page that never settles is as ready as it will be.
    try:
        has_waited = await await_settled(ctx)
    except RetryLater:
        raise
    except Failure:
        has_waited = True
    agent.has_settled = True
    if has_waited:
        raise RetryLater(Reason.TIMEOUT, "the page has only just settled", is_due=True)


def require_content(result: QueryResult) -> None:
    if not result.top.answer["shows_something"] and not result.skipped_frames:
        message = f"{result.top.answer['url']} shows nothing at all, so what it lacks proves nothing"
        raise RetryLater(Reason.TIMEOUT, message)
