"""Finds the frame that has the focus."""

from __future__ import annotations

from pytest_aite.browser.agent_types import Facts
from pytest_aite.browser.page import Page
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import FrameResult, Query, search
from pytest_aite.results import Reason


async def focused_frame(ctx: CommandContext) -> tuple[Page, FrameResult, Facts]:
    """With the facts of its focused element. Raises RetryLater."""
    result = await search(ctx, Query(), Readiness.NAVIGATED, "stir")
    view = result.top
    while (focus := await ctx.answer(view.agent.read_focus()))["is_frame"]:
        inner = next((child for child in view.children if child.holder and child.holder["id"] == focus["id"]), None)
        if inner is None:
            skipped = next(iter(view.skipped_frames), None)
            cause = f": {skipped}" if skipped else ""
            raise RetryLater(
                skipped.reason if skipped else Reason.NOT_VISIBLE, f"the focus is in a frame that cannot be read{cause}"
            )
        view = inner
    return result.page, view, focus
