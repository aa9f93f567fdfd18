"""Searches the rows that a list has not drawn, by scrolling through it."""

from __future__ import annotations

import contextlib
import dataclasses
import time

from pytest_aite.browser.agent_types import ListView, Search, VirtualList
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import FrameResult, QueryResult, search
from pytest_aite.engine.locators.settling import await_settled
from pytest_aite.results import Reason

MAX_SCREENS = 1000
_OVERLAP = 0.1


async def list_holding(ctx: CommandContext, result: QueryResult, *, stays_at_match: bool = False) -> str | None:
    """The opening tag of a list in which scrolling brings up a match. That time is not taken from the command's."""
    began, role = time.monotonic(), dict(result.query.locator.levels[-1]).get("role")
    for view in result.top.walk():
        for box in await ctx.answer(view.agent.virtual_lists(scopes_of(view), role)):
            has_match = False
            try:
                has_match = await _has_match(ctx, result, view, box)
            finally:
                if not (has_match and stays_at_match):
                    await _put_back(ctx, view, box)
            if has_match:
                ctx.deadline += (time.monotonic() - began) * stays_at_match
                return "a list" if view.is_count_only else f"the list {box['tag']}"
    ctx.deadline += time.monotonic() - began
    return None


def scopes_of(view: FrameResult) -> Search:
    return {**view.search, "levels": view.search["levels"][:-1], "inside": view.search["inside"][:-1]}


async def _put_back(ctx: CommandContext, view: FrameResult, box: VirtualList) -> None:
    with contextlib.suppress(BrowserError):
        await ctx.answer(view.agent.scroll_list_to(box["id"], box["axis"], box["offset"]))
        await ctx.answer(view.agent.read_list(box["id"], box["axis"], awaits_change=False))


async def _has_match(ctx: CommandContext, result: QueryResult, view: FrameResult, box: VirtualList) -> bool:
    async def show(offset: float, *, awaits_change: bool) -> ListView:
        await ctx.answer(view.agent.scroll_list_to(box["id"], box["axis"], offset))
        if ctx.context.test.inflight.loading.pending(result.page.id):
            await await_settled(ctx)
        if (
            shown := await ctx.answer(view.agent.read_list(box["id"], box["axis"], awaits_change=awaits_change))
        ) is None:
            raise RetryLater(Reason.TIMEOUT, "a list keeps being replaced while it is searched", retry_in=0)
        return shown

    # One jump tells whether it draws rows there at all, and whether placeholders come first.
    if (trial := await show(box["blank"], awaits_change=True))["is_blank"]:
        await ctx.answer(view.agent.note_whole_list(box["id"], box["axis"]))
        return False
    query, offset = dataclasses.replace(result.query, read=(), limit=0), 0.0
    for _ in range(MAX_SCREENS):
        shown = await show(offset, awaits_change=trial["has_changed"])
        if shown["length"] > MAX_SCREENS * shown["size"]:
            break
        if (await search(ctx, query, Readiness.OK_STATUS, None)).count():
            return True
        bottom = shown["offset"] + shown["size"]
        undrawn = next((max(start, bottom) for start, end in shown["blanks"] if end > bottom + 1), None)
        if shown["is_blank"] and bottom < shown["length"] - 1 and undrawn in (None, bottom):
            raise RetryLater(
                Reason.TIMEOUT, "a list did not draw its rows when it was scrolled, so they were not searched"
            )
        if undrawn is None or shown["offset"] < offset - 1:
            return False
        offset = undrawn - shown["size"] * _OVERLAP
    message = f"a list that draws only the rows in view is over {MAX_SCREENS} screens long: filter it first"
    raise Failure(Reason.TIMEOUT, message)
