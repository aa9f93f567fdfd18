"""Searches the rows that a list has not drawn, by scrolling through it."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import time
from collections.abc import Awaitable, Callable

from pytest_aite.browser.agent_types import ListPlace, ListView, Search, VirtualList
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import FrameResult, QueryResult, search
from pytest_aite.engine.locators.settling import await_settled
from pytest_aite.results import Reason

MAX_SCREENS = 1000
_OVERLAP = 0.1
_SAME_PLACE_PIXELS = 4
IsFound = Callable[[QueryResult], bool]
_Look = Callable[[], Awaitable[bool]]


def has_match(result: QueryResult) -> bool:
    return result.count() > 0


async def list_holding(
    ctx: CommandContext, result: QueryResult, is_found: IsFound = has_match, *, stays_at_match: bool = False
) -> str | None:
    """The opening tag of a list in which scrolling brings up a match. That time is not taken from the command's."""

    async def look() -> bool:
        return is_found(await search(ctx, result.query, Readiness.OK_STATUS, None))

    async def look_for(_view: FrameResult, _box: VirtualList) -> _Look:
        return look

    return await _first_list(ctx, result, look_for, stays_at_match=stays_at_match)


async def require_all_drawn(ctx: CommandContext, result: QueryResult) -> None:
    """For a check that counts. Raises RetryLater if scrolling a list brings up a match that it has not counted."""
    if "index" in dict(result.query.locator.levels[-1]):
        return
    query = dataclasses.replace(result.query, read=(), limit=0)

    async def look_for(view: FrameResult, box: VirtualList) -> _Look:
        read_places = functools.partial(view.agent.places_in_list, box["id"], box["axis"], view.search)
        counted = await ctx.answer(read_places())

        async def look() -> bool:
            if (await search(ctx, query, Readiness.NAVIGATED, None)).count() > result.count():
                return True
            return not all(any(_is_same(one, old) for old in counted) for one in await ctx.answer(read_places()))

        return look

    if holder := await _first_list(ctx, result, look_for):
        raise RetryLater(Reason.MISMATCH, f"{holder} renders only the rows in view, so they cannot be counted")


def _is_same(one: ListPlace, other: ListPlace) -> bool:
    """A list makes its rows anew or uses them again, so their place tells them apart. A sticky header stays in view."""
    stays = one["id"] == other["id"] and one["text"] == other["text"] and one["in_view"] == other["in_view"]
    return stays or (abs(one["in_list"] - other["in_list"]) <= _SAME_PLACE_PIXELS)


async def _first_list(
    ctx: CommandContext,
    result: QueryResult,
    look_for: Callable[[FrameResult, VirtualList], Awaitable[_Look]],
    *,
    stays_at_match: bool = False,
) -> str | None:
    began, role = time.monotonic(), dict(result.query.locator.levels[-1]).get("role")
    for view in result.top.walk():
        for box in await ctx.answer(view.agent.virtual_lists(scopes_of(view), role)):
            is_found, look = False, await look_for(view, box)
            try:
                is_found = await _scroll_through(ctx, result, view, box, look)
            finally:
                if not (is_found and stays_at_match):
                    await _put_back(ctx, view, box)
            if is_found:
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


async def _scroll_through(
    ctx: CommandContext, result: QueryResult, view: FrameResult, box: VirtualList, look: _Look
) -> bool:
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
    offset = 0.0
    for _ in range(MAX_SCREENS):
        shown = await show(offset, awaits_change=trial["has_changed"])
        if shown["length"] > MAX_SCREENS * shown["size"]:
            break
        if await look():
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
