"""`scroll`, also to what a page draws only once it is scrolled to."""

from __future__ import annotations

from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.receipt import after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.locators.settling import settle_new_document
from pytest_aite.engine.locators.virtual_lists import list_holding, scopes_of

_RETRY_SECONDS = 0.1


@handles("scroll")
async def scroll(ctx: CommandContext) -> None:
    scroller = _Scroller(ctx)
    element = await ctx.retry(scroller.attempt)
    await after_input(ctx, element.page, element.view.agent)


class _Scroller:
    def __init__(self, ctx: CommandContext) -> None:
        self._ctx, self._locator = ctx, ctx.command.locator
        self._has_searched_lists = False

    async def attempt(self) -> ElementHandle:
        ctx = self._ctx
        try:
            element = await find_element(ctx, self._locator, needs_enabled=False)
        except RetryLater as obstacle:
            if not obstacle.is_absent:
                raise
            element = await self._look_further(obstacle)
        await before_action(ctx)
        element.view.agent.driver.give_user_activation()
        await Actionability(ctx).scroll(element, "center")
        return element

    async def _look_further(self, obstacle: RetryLater) -> ElementHandle:
        """Gives an empty marker. Otherwise it scrolls the lists, and raises."""
        ctx = self._ctx
        query = Query(self._locator, ("is_marker",), ignores_case=True, takes_hidden=True)
        hidden = await search(ctx, query, Readiness.NAVIGATED, None)
        await settle_new_document(ctx, hidden.top.agent)
        if hidden.count() == 1 and (marker := hidden.matches[0])["is_marker"]:
            return ElementHandle(str(self._locator), hidden.page, marker.view, marker.facts)
        if not ctx.time_left:
            raise obstacle
        await before_action(ctx)
        result = await search(ctx, Query(self._locator, ignores_case=True), Readiness.NAVIGATED, None)
        obstacle.retry_in = _RETRY_SECONDS
        deadline = ctx.deadline
        if await list_holding(ctx, result, stays_at_match=True):
            # The time is given back once only, or a row that keeps slipping away would be sought for ever.
            ctx.deadline = deadline if self._has_searched_lists else ctx.deadline
            obstacle.is_due, self._has_searched_lists = not self._has_searched_lists, True
            raise obstacle
        ctx.deadline = deadline
        if len(self._locator.levels) > 1 and not hidden.count():
            for view in result.top.walk():
                await ctx.answer(view.agent.scroll_to_end(scopes_of(view)))
        raise obstacle
