"""Brings the pointer onto an element that is visible, enabled, stable and uncovered, and clicks it."""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass

from pytest_aite.browser.agent_types import Alignment, Choice, Facts, HitPoints
from pytest_aite.browser.errors import AgentGone, DialogOpen, PageClosed
from pytest_aite.browser.input import Button, Point
from pytest_aite.browser.page import Page
from pytest_aite.engine.actions.input.receipt import InputReceipt, after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.locators.boxes import scroll_into_view
from pytest_aite.engine.locators.fingerprinting import note_resolved
from pytest_aite.engine.locators.lookup import only_match
from pytest_aite.engine.locators.readiness import Readiness, readable_page, top_agent
from pytest_aite.engine.locators.search import FrameResult, Query, search
from pytest_aite.engine.locators.settling import settle_new_document
from pytest_aite.results import Reason

# The ends of the viewport get an element out from under a sticky header or footer.
_ALIGNMENTS: tuple[Alignment, ...] = ("center", "end", "start")
_ONLY_BY_MOUSE = ("hover", "drag", "doubleClick", "rightClick", "upload")
_RESCROLL_SECONDS = 0.5
_POINTS_IN_FRAME = 49
_AWAY = (-1.0, -1.0)
_COVER_RETRY_SECONDS = 0.1
_STILL_SECONDS = 0.12
"""Something that a timer moves stands still between its steps, so once seen moving it must rest this long."""


@dataclass(frozen=True)
class ElementHandle:
    """The element that an action is for."""

    name: str
    page: Page
    view: FrameResult
    facts: Facts
    is_searched: bool = True
    text: str | None = None
    at: Point | None = None
    """The one point of it that will do, from its top left."""

    def choice(self, *, is_for_keys: bool = False) -> Choice:
        found_by = self.view.search if self.is_searched else None
        return {"id": self.facts["id"], "search": found_by, "text": self.text, "isForKeys": is_for_keys, "at": self.at}

    def part(self, number: int, name: str, text: str | None = None) -> ElementHandle:
        """Another element of the same frame, such as a combobox's option."""
        return ElementHandle(name, self.page, self.view, {"id": number}, is_searched=False, text=text)


@dataclass(frozen=True)
class _PointsOnPage:
    local: HitPoints
    top: HitPoints
    frame_places: tuple[str, ...]


async def find_element(ctx: CommandContext, locator: Locator, *read: str, needs_enabled: bool = True) -> ElementHandle:
    """With the fact `aim` or `aim_for_keys`, the same round trip finds a point of it."""
    # A watch compares answers, and a point would wake it for each move.
    read = tuple(fact for fact in read if not (fact.startswith("aim") and ctx.is_watching))
    query = Query(locator, ("enabled", *read), ignores_case=True, takes_restyled=True)
    result = await search(ctx, query, Readiness.NAVIGATED)
    if not result.count() and not ctx.has_scrolled_to_hidden and not ctx.command.statement.says("optional"):
        ctx.has_scrolled_to_hidden = True
        await ctx.notify(lambda observer: observer.before_page_change(ctx))
        for view in result.top.walk():
            await ctx.answer(view.agent.scroll_towards_hidden(view.search))
    match = only_match(ctx, result)
    await settle_new_document(ctx, match.view.agent)
    if match["enabled"] or not needs_enabled or not ctx.time_left:
        await note_resolved(ctx, result)
    if needs_enabled and not match["enabled"]:
        raise RetryLater(Reason.NOT_ENABLED, f"{locator} is disabled")
    await ctx.notify(lambda observer: observer.on_element(ctx, match.view.agent, match["id"]))
    among = sum(view.answer["counts"][-1] for view in result.top.walk())
    return ElementHandle(str(locator), result.page, match.view, {**match.facts, "among": among})


class Actionability:
    """Its methods are for one attempt each, and raise RetryLater. It remembers what earlier attempts have tried."""

    def __init__(self, ctx: CommandContext) -> None:
        self._ctx = ctx
        self._scrolled_at = 0.0
        self._moved_at: float | None = None
        self._last_place: object = None
        self._has_touch = ctx.context.options.emulation.device is not None
        self._taps = self._has_touch and ctx.command.statement.keyword not in _ONLY_BY_MOUSE
        """A finger does not hover, so what only shows under a pointer stays hidden."""

    async def find_point(
        self, element: ElementHandle, *, is_for_keys: bool = False, hovers: bool = True
    ) -> tuple[_PointsOnPage, Point]:
        """An uncovered point of the element, scrolling as needed."""
        points = await self.hit_points(element, is_for_keys)
        may_scroll = points.top["inView"] is None or time.monotonic() - self._scrolled_at > _RESCROLL_SECONDS
        for alignment in (None, *_ALIGNMENTS) if may_scroll else (None,):
            if alignment:
                await self.scroll(element, alignment)
                points = await self.hit_points(element, is_for_keys)
            if self._has_touch and not await self._is_on_screen(element, points):
                await self._ctx.answer(element.view.agent.pan_to(element.facts["id"]))
                await self._ctx.answer(top_agent(element.page).next_frame())
                points = await self.hit_points(element, is_for_keys)
                if not await self._is_on_screen(element, points):
                    continue
            if not points.top["points"] and hovers and not self._taps and (in_view := points.top["inView"]):
                # What covers an element may give way to the pointer.
                await self._ctx.answer(element.page.mouse.move((in_view[0], in_view[1])))
                points = await self.hit_points(element, is_for_keys)
            if points.top["points"]:
                return points, (points.top["points"][0][0], points.top["points"][0][1])
        if (covered := points.local["inView"]) and hovers and element.is_searched and not points.local["points"]:
            # A person would leave that field first, as the action itself is about to.
            await self._ctx.answer(element.view.agent.leave_covering_field(element.facts["id"], covered))
        obstacle = points.top["cover"] or "it cannot be scrolled into view"
        raise RetryLater(
            Reason.NOT_VISIBLE, f"{element.name} cannot be reached: {obstacle}", retry_in=_COVER_RETRY_SECONDS
        )

    async def wait_until_actionable(
        self,
        element: ElementHandle,
        *,
        is_for_keys: bool = False,
        needs_enabled: bool = True,
        may_be_covered: bool = False,
        clicks: int = 0,
        token: int = 0,
    ) -> Point:
        ctx = self._ctx
        points, point = await self.find_point(element, is_for_keys=is_for_keys)
        if await ctx.notify(lambda observer: observer.before_move(ctx, point)):
            points, point = await self.find_point(element, is_for_keys=is_for_keys)
            await ctx.notify(lambda observer: observer.before_move(ctx, point))
        if not self._taps:
            await ctx.answer(element.page.mouse.move(point))
        await ctx.notify(lambda observer: observer.after_move(ctx, will_click=clicks > 0))
        choice, origin = element.choice(is_for_keys=is_for_keys), points.top["origins"][0]

        async def await_stable() -> str:
            is_loading = bool(ctx.context.test.inflight.open) or len(element.page.frames.by_id) > 1
            given = choice, points.local["place"], origin
            return await ctx.answer(
                element.view.agent.await_stable_and_arm(
                    *given, is_loading=is_loading, needs_enabled=needs_enabled, clicks=clicks, token=token
                )
            )

        state = await await_stable()
        if may_be_covered and state in ("changed", "replaced"):
            return point
        if state == "replaced" and not self._taps and await self._answers_to_hover(element):
            await ctx.answer(element.page.mouse.move(point))
            points = await self.hit_points(element, is_for_keys)
            choice = {**choice, "search": None}
            state = await await_stable()
        if state == "ready" and element.view.parent:
            again = await self.hit_points(element, is_for_keys)
            is_still = again.frame_places == points.frame_places
            state = "moving" if not is_still else "ready" if list(point) in again.top["points"] else "changed"
        if state == "ready" and not self._is_stable((points.local["place"], points.frame_places)):
            state = "unsure"
        if state != "ready":
            element.view.agent.disarm()
            raise self._not_ready(element, state)
        readable_page(ctx, Readiness.NAVIGATED)
        return point

    async def hover(self, element: ElementHandle) -> None:
        """Hovering may bring up something over the element, such as a card's own toolbar, and that is its purpose."""
        await self.wait_until_actionable(element, needs_enabled=False, may_be_covered=True)

    async def click(
        self, element: ElementHandle, button: Button = "left", times: int = 1, *, releases: bool = True
    ) -> None:
        """Raises RetryLater only if no click reached the page."""
        ctx, mouse = self._ctx, element.page.mouse
        if button == "left" and releases:
            await ctx.notify(
                lambda observer: observer.before_activation(ctx, element.view.agent, element.facts["id"], is_key=False)
            )
        with InputReceipt(ctx, element.page, element.view.agent) as receipt:
            point = await self.wait_until_actionable(element, clicks=times, token=receipt.token)
            await before_action(ctx)
            for count in range(1, times + 1):
                await receipt.handled(
                    mouse.tap(point) if self._taps else mouse.click(button, count) if releases else mouse.down(button)
                )
                if receipt.is_cut_short:
                    break
            await receipt.account_for(count)
            if self._taps and receipt.landed and not receipt.is_cut_short:
                with contextlib.suppress(AgentGone, DialogOpen, PageClosed):
                    await ctx.answer_unless(
                        lambda: element.page.frames.main.pending_url, element.view.agent.await_tap_end(), element.page
                    )
        if not receipt.landed:
            if not releases:
                await ctx.answer(mouse.up())
            ctx.result.retries += 1
            raise RetryLater(
                Reason.NOT_VISIBLE, f"{element.name} was covered or replaced just as it was clicked", retry_in=0
            )
        if receipt.landed < times and not receipt.is_cut_short:
            raise Failure(Reason.NOT_VISIBLE, f"{element.name} was covered or gone after the first of the two clicks")
        await after_input(ctx, element.page, element.view.agent)

    async def hit_points(self, element: ElementHandle, is_for_keys: bool = False) -> _PointsOnPage:
        view, known = element.view, element.facts.pop("aim_for_keys" if is_for_keys else "aim", None)
        if known and not view.parent and element.at is None:
            return _PointsOnPage(known, known, ())
        wanted = _POINTS_IN_FRAME if view.parent else 1
        local = await self._ctx.answer(view.agent.hit_points(element.choice(is_for_keys=is_for_keys), wanted))
        top, places = local, []
        while top and view.parent and view.holder:
            top = await self._ctx.answer(view.parent.agent.hit_points_through_frame(view.holder["id"], top))
            places.append(top["place"] if top else "")
            view = view.parent
        if not local or not top:
            raise self._not_ready(element, "replaced")
        return _PointsOnPage(local, top, tuple(places))

    async def scroll(self, element: ElementHandle, alignment: Alignment) -> None:
        await self._ctx.notify(lambda observer: observer.before_page_change(self._ctx))
        self._scrolled_at = time.monotonic()
        await scroll_into_view(self._ctx, element.view, element.facts["id"], alignment, element.at)
        top = element.page.frames.main.agent
        if top is None:
            raise AgentGone("the page was left")
        # Chrome routes input to a frame by where it was last drawn.
        for _ in range(3 if element.view.parent else 1):
            await self._ctx.answer(top.next_frame())

    async def _is_on_screen(self, element: ElementHandle, points: _PointsOnPage) -> bool:
        """It also tells the mouse where the screen is now."""
        left, top, right, bottom = (await self._ctx.answer(top_agent(element.page).read_screen()))["box"]
        element.page.mouse.screen_origin = left, top
        # Firefox finds no element at a point that is off the screen.
        tried = points.top["points"][:1] or filter(None, [points.top["inView"]])
        return all(left <= x < right and top <= y < bottom for x, y in tried)

    async def _answers_to_hover(self, element: ElementHandle) -> bool:
        """Whether it matches again without the pointer, as a Following button that reads Unfollow under it does."""
        ctx, agent = self._ctx, element.view.agent
        if not element.is_searched or not await ctx.answer(agent.exists(element.facts["id"])):
            return False
        await ctx.answer(element.page.mouse.move(_AWAY))
        await ctx.answer(agent.next_turn())
        return bool(await ctx.answer(agent.is_still_chosen(element.choice())))

    def _is_stable(self, place: object) -> bool:
        if self._moved_at is not None and place != self._last_place:
            self._moved_at = time.monotonic()
        self._last_place = place
        return self._moved_at is None or time.monotonic() - self._moved_at >= _STILL_SECONDS

    def _not_ready(self, element: ElementHandle, state: str) -> RetryLater:
        if state == "replaced":
            self._ctx.result.retries += 1
            return RetryLater(Reason.TIMEOUT, f"{element.name} keeps being replaced", retry_in=0)
        if state == "changed":
            return RetryLater(
                Reason.NOT_VISIBLE, f"{element.name} is covered whenever the pointer is on it", retry_in=0
            )
        if state == "moving":
            self._moved_at = time.monotonic()
        return RetryLater(Reason.TIMEOUT, f"{element.name} is not stable", retry_in=0)
