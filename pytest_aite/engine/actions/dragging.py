"""`drag`."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import math

from pytest_aite.browser.agent_types import HitPoints
from pytest_aite.browser.errors import BrowserError, DialogOpen
from pytest_aite.browser.input import Point
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.receipt import after_input
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.lookup import missing, only_match
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.results import Reason

# Libraries begin a drag only after the pointer has moved some pixels, and follow it only by several moves.
_NUDGES = (3, 8, 14)
_GLIDE_STEPS = 6


@handles("drag")
async def drag(ctx: CommandContext) -> None:
    at_source, at_goal, distance = Actionability(ctx), Actionability(ctx), ctx.command.option("by")

    async def take_hold() -> ElementHandle:
        source = dataclasses.replace(await find_element(ctx, ctx.command.locator), at=ctx.command.option("at"))
        if distance is None:
            await _require_goal(ctx, at_goal)
        await at_source.click(source, releases=False)
        return source

    source = await ctx.retry(take_hold)
    mouse = source.page.mouse
    try:
        await asyncio.sleep(ctx.command.option("hold", 0))
        ctx.deadline += ctx.command.option("hold", 0)
        if distance is None:
            await _begin_drag(ctx, source, [(nudge, nudge / 2) for nudge in _NUDGES])
            await _glide(ctx, source, _Goal(ctx, at_goal))
        else:
            await _move_by(ctx, source, distance)
        await ctx.answer(source.view.agent.next_turn())
    except (Failure, BrowserError):
        mouse.up(drops=False)
        raise
    with contextlib.suppress(DialogOpen):
        await ctx.answer(mouse.up(), source.page)
    await after_input(ctx, source.page, source.view.agent)


async def _require_goal(ctx: CommandContext, actionability: Actionability) -> None:
    """Nothing is picked up that cannot be put down. A drop zone may stay hidden until a drag begins, though."""
    locator = ctx.command.locators[1]
    result = await search(ctx, Query(locator, ignores_case=True), Readiness.NAVIGATED)
    if not result.count():
        if not (
            await search(ctx, Query(locator, ignores_case=True, takes_hidden=True), Readiness.NAVIGATED, None)
        ).count():
            raise missing(ctx, result)
        return
    match = only_match(ctx, result)
    aim = await actionability.hit_points(ElementHandle(str(locator), result.page, match.view, match.facts))
    if aim.top["cover"] and not aim.top["points"]:
        await actionability.find_point(ElementHandle(str(locator), result.page, match.view, match.facts), hovers=False)


async def _begin_drag(ctx: CommandContext, source: ElementHandle, nudges: list[Point]) -> None:
    mouse = source.page.mouse
    x, y = mouse.position or (0, 0)

    async def handed_over() -> None:
        if not mouse.is_dragging:
            raise RetryLater(Reason.TIMEOUT, "the page began a drag that the browser did not take up")

    for across, down in nudges:
        await ctx.answer(mouse.move((x + across, y + down)))
        if await ctx.answer(source.view.agent.is_dragging()):
            await ctx.retry(handed_over)
            break
    await ctx.answer(source.view.agent.next_turn())


async def _move_by(ctx: CommandContext, source: ElementHandle, distance: Point) -> None:
    """In a straight line, since the page may be drawing it."""
    mouse, length = source.page.mouse, math.hypot(*distance)
    x, y = mouse.position or (0, 0)
    nudges = [nudge for nudge in _NUDGES if nudge < length]
    await _begin_drag(ctx, source, [(distance[0] * nudge / length, distance[1] * nudge / length) for nudge in nudges])
    done = max(nudges, default=0) / (length or 1)
    for step in (*range(1, _GLIDE_STEPS + 1), _GLIDE_STEPS) if length else ():
        share = done + (1 - done) * step / _GLIDE_STEPS
        point = x + distance[0] * share, y + distance[1] * share
        await _tell_of_drag(ctx, point)
        await ctx.answer(mouse.move(point))


class _Goal:
    """Where a drag ends. It is sought anew at each step, since the page may shift under the pointer."""

    def __init__(self, ctx: CommandContext, actionability: Actionability) -> None:
        self._ctx, self._actionability = ctx, actionability
        self._aim: HitPoints | None = None
        self._has_scrolled = self._has_made_way = False

    async def point(self) -> Point:
        if not self._has_made_way:
            await self._ctx.retry(self._seek)
        assert self._aim
        # What covers it now is the dragged thing, or a shield that the page holds up for the drag.
        x, y = next(iter(self._aim["points"]), self._aim["inView"] or (0, 0))
        return x, y

    def holds(self, point: Point) -> bool:
        left, top, right, bottom = (self._aim and self._aim.get("box")) or (0, 0, -1, -1)
        return bool(left <= point[0] <= right and top <= point[1] <= bottom)

    async def _seek(self) -> None:
        goal = await find_element(self._ctx, self._ctx.command.locators[1])
        aim = (await self._actionability.hit_points(goal)).top
        if not aim["points"] and not self._has_scrolled and not self._aim:
            self._has_scrolled = True
            await self._actionability.scroll(goal, "center")
            aim = (await self._actionability.hit_points(goal)).top
        # A sortable list moves the goal aside for what is dragged, and its old place is the one meant.
        self._has_made_way = self._aim is not None and aim.get("pose") != self._aim.get("pose")
        if not self._has_made_way:
            if not aim["inView"]:
                raise RetryLater(Reason.NOT_VISIBLE, f"{goal.name} cannot be scrolled into view")
            self._aim = aim


async def _tell_of_drag(ctx: CommandContext, point: Point) -> None:
    await ctx.notify(lambda observer: observer.on_drag(ctx, point))


async def _glide(ctx: CommandContext, source: ElementHandle, goal: _Goal) -> None:
    mouse = source.page.mouse
    # The pointer stops at the goal's edge first, so that what it causes on the way is seen before it enters.
    for share in (*(1 / left for left in range(_GLIDE_STEPS, 0, -1)), 1):
        end = await goal.point()
        x, y = mouse.position or end
        line = [(x + (end[0] - x) * share * at / 50, y + (end[1] - y) * share * at / 50) for at in range(1, 51)]
        if outside := [point for point in line if not goal.holds(point)]:
            await ctx.answer(mouse.move(outside[-1]))
            await _tell_of_drag(ctx, outside[-1])
    end = await goal.point()
    await _tell_of_drag(ctx, end)
    for _ in range(2):
        await ctx.answer(mouse.move(end))
