"""Where an element is on the page and in a screenshot, and how it is brought into view."""

from __future__ import annotations

from pytest_aite.browser.agent_types import Alignment, Box
from pytest_aite.browser.input import Point
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.locators.search import FrameResult


async def box_on_top(ctx: CommandContext, view: FrameResult, box: Box | None) -> Box | None:
    """From a frame's coordinates into the top one's."""
    while box and view.parent and view.holder:
        box = await ctx.answer(view.parent.agent.box_through_frame(view.holder["id"], box))
        view = view.parent
    return box


def box_in_image(box: Box, area: Box, scale: float) -> Box:
    """For a screenshot that begins where the area does."""
    left, top, right, bottom = ((edge - area[at % 2]) * scale for at, edge in enumerate(box))
    return left, top, right, bottom


async def scroll_into_view(
    ctx: CommandContext, view: FrameResult, number: int, alignment: Alignment, at: Point | None = None
) -> None:
    box = await ctx.answer(view.agent.scroll(number, alignment, at))
    while box and view.parent and view.holder:
        box, view = await ctx.answer(view.parent.agent.scroll_to_frame(view.holder["id"], box, alignment)), view.parent
