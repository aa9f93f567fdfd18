"""`cookie`, `storage`, `offline`, `online` and `advance`."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
from collections.abc import Sequence

from pytest_aite.browser.errors import AgentError, DialogOpen, NoAnswer, ProtocolError
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.engine.actions.input.receipt import after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.origins import agent_for_storage, current_url
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.locators.settling import settle_new_document
from pytest_aite.results import Reason

_WORKER_SECONDS = 1.0


async def _begin(ctx: CommandContext) -> None:
    """The page may still be about to set its timers, or to read what is going to change."""

    async def attempt() -> None:
        if ctx.page.url != "about:blank":
            await settle_new_document(ctx, (await search(ctx, Query(), Readiness.NAVIGATED)).top.agent)
        await before_action(ctx)

    await ctx.retry(attempt)


@handles("cookie")
async def set_cookie(ctx: CommandContext) -> None:
    name, value = ctx.command.values
    await _begin(ctx)
    url, driver = current_url(ctx), ctx.page.driver
    same = [one for one in await ctx.answer(driver.cookies_for([url])) if one.name == name]
    new = Cookie(name, value, is_secure=name.startswith(("__Host-", "__Secure-")))
    # One that is there keeps its path and its flags, or the page would get two.
    for cookie in [_with_value(one, value) for one in same] or [new]:
        with contextlib.suppress(ProtocolError):
            await ctx.answer(driver.set_cookie(url, cookie))
    if {one.value for one in await ctx.answer(driver.cookies_for([url])) if one.name == name} != {value}:
        message = f"the browser refused the cookie {name}: it may hold no semicolon or outer space, and at most 4 kB"
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)


def _with_value(cookie: Cookie, value: str) -> Cookie:
    return dataclasses.replace(cookie, value=value, domain=cookie.domain if cookie.domain.startswith(".") else "")


@handles("storage")
async def set_storage(ctx: CommandContext) -> None:
    await _begin(ctx)
    try:
        async with agent_for_storage(ctx) as agent:
            await ctx.answer(agent.store_item(*ctx.command.values))
    except AgentError as error:
        raise Failure(Reason.PRE_STATE, f"the browser refused the entry: {str(error).splitlines()[0]}") from None


@handles("offline", "online")
async def set_connection(ctx: CommandContext) -> None:
    await _begin(ctx)
    context, is_offline = ctx.context, ctx.command.statement.keyword == "offline"
    context.test.is_offline = is_offline
    await ctx.answer(context.forget_assets())
    if switching := context.driver.set_offline(is_offline):
        # A worker that is busy hears of it later.
        await asyncio.wait(switching, timeout=_WORKER_SECONDS)
    await after_input(ctx, ctx.page)


@handles("advance")
async def advance(ctx: CommandContext) -> None:
    if ctx.context.options.emulation.clock_offset is None:
        message = "the page was opened without a clock: call aite.use(clock=…) before the first command"
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)
    await _begin(ctx)
    try:
        with contextlib.suppress(DialogOpen):
            await ctx.answer(_until_done(ctx.context.driver.advance_clock(ctx.command.values[0])))
    except NoAnswer:
        message = "the page's timers did not all run in time: advance by less, or give the line a timeout:"
        raise Failure(Reason.TIMEOUT, message) from None
    await after_input(ctx, ctx.page)


async def _until_done(firing: Sequence[asyncio.Future[None]]) -> None:
    """A timer may close its own frame or worker."""
    await asyncio.gather(*firing, return_exceptions=True)
