"""Absence passes only on what was really searched."""

from __future__ import annotations

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.locators.lookup import account_for_skipped_frames
from pytest_aite.engine.locators.rewording import require_no_rewording
from pytest_aite.engine.locators.search import QueryResult
from pytest_aite.engine.locators.virtual_lists import IsFound, has_match, list_holding
from pytest_aite.results import Reason


async def confirm_absence(ctx: CommandContext, result: QueryResult, is_found: IsFound = has_match) -> None:
    """Call this once a search of the settled page has found nothing."""
    account_for_skipped_frames(ctx, result)
    for view in result.top.walk() if not ctx.has_awaited_arrivals else ():
        if await ctx.answer(view.agent.await_arrivals(view.search)):
            # An animation may be started again and again.
            ctx.has_awaited_arrivals = not ctx.time_left
            raise RetryLater(Reason.TIMEOUT, "an animation has only just ended", is_due=True)
    if holder := await list_holding(ctx, result, is_found):
        message = f"{result.query.locator} is still there: it shows when {holder} is scrolled"
        raise RetryLater(Reason.MISMATCH, message, "gone", "a row that was not rendered")
    await require_no_rewording(ctx, result.query)
