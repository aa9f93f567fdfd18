"""Takes a screenshot of a page that has loaded and stands still, with its masks painted over."""

from __future__ import annotations

import asyncio
import math
from dataclasses import dataclass

from PIL.Image import Image

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent_types import Box, Screen
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.boxes import box_in_image, box_on_top, scroll_into_view
from pytest_aite.engine.locators.capture import take_screenshot
from pytest_aite.engine.locators.lookup import only_match
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.locators.settling import await_settled, require_content
from pytest_aite.engine.values import images
from pytest_aite.results import Reason
from pytest_aite.results.records import ResourceType

_MAX_MASKED = 1000
_MAX_PIXELS = 80_000_000
_RETRY_SECONDS = 0.05
_DRAWN = (ResourceType.IMAGE, ResourceType.FONT, ResourceType.STYLESHEET)


@dataclass(frozen=True)
class MaskedShot:
    image: Image
    has_masks: bool


class Camera:
    def __init__(self, ctx: CommandContext) -> None:
        self._ctx, self._frozen = ctx, set[Agent]()
        self._is_beyond_viewport = ctx.command.statement.says("full-page")

    async def shot(self) -> MaskedShot:
        """Raises RetryLater or Failure."""
        ctx = self._ctx
        top = await self._prepare()
        area = await self._area(top)
        screen = await ctx.answer(top.read_screen())
        masks = await self._masks()
        image = await self._image(area, screen)
        if masks != await self._masks() or area != await self._area(top):
            raise RetryLater(Reason.TIMEOUT, "the page keeps moving", retry_in=0)
        scale = image.width / (area[2] - area[0]) if area else screen["scale"]
        for boxes in masks:
            box, *covers = (box_in_image(one, area or screen["box"], scale) for one in boxes)
            images.paint_mask(image, box, covers)
        return MaskedShot(image, bool(ctx.test.masks))

    def close(self) -> None:
        for agent in (agent for agent in self._frozen if agent.is_linked):
            agent.unfreeze()

    async def _prepare(self) -> Agent:
        ctx = self._ctx
        await search(ctx, Query(), Readiness.NAVIGATED)
        await await_settled(ctx)
        result = await search(ctx, Query(), Readiness.NAVIGATED)
        if frame := next((one for one in result.skipped_frames if one.is_loading), None):
            raise RetryLater(Reason.TIMEOUT, f"the frame at {frame.url} has not loaded", retry_in=_RETRY_SECONDS)
        agents = [view.agent for view in result.top.walk()]
        self._frozen.update(agents)
        freezing = (agent.freeze(is_beyond_viewport=self._is_beyond_viewport) for agent in agents)
        loading = next(filter(None, await ctx.answer(asyncio.gather(*freezing))), None)
        requests = ctx.context.test.inflight.open.values()
        if loading := next((one.url for one in requests if one.kind in _DRAWN and one.page == ctx.page.id), loading):
            raise RetryLater(Reason.TIMEOUT, f"{loading} is still loading", retry_in=_RETRY_SECONDS)
        require_content(await search(ctx, Query(), Readiness.NAVIGATED))
        return result.top.agent

    async def _area(self, top: Agent) -> Box | None:
        """In the viewport's coordinates. None stands for the whole viewport."""
        ctx = self._ctx
        if not ctx.command.locators:
            return (await ctx.answer(top.read_screen()))["page"] if self._is_beyond_viewport else None
        match = only_match(ctx, await search(ctx, Query(ctx.command.locator), Readiness.NAVIGATED))
        view, element = match.view, match.facts["id"]
        for may_scroll in (True, False):
            whole, shown = [await ctx.answer(ask(element)) for ask in (view.agent.box_of, view.agent.shown_box_of)]
            box, screen = await box_on_top(ctx, view, shown), (await ctx.answer(top.read_screen()))["box"]
            if box and (self._is_beyond_viewport or (_holds(screen, box) and (shown == whole or not may_scroll))):
                return box
            if may_scroll:
                await scroll_into_view(ctx, view, element, "center")
                if ctx.context.options.emulation.device:
                    await ctx.answer(view.agent.pan_to(element))
        if not box:
            raise RetryLater(Reason.NOT_VISIBLE, f"{ctx.command.locator} cannot be scrolled into view")
        self._is_beyond_viewport = True
        raise RetryLater(Reason.TIMEOUT, "it is larger than the viewport", is_due=True)

    async def _masks(self) -> list[list[Box]]:
        """For each, its box and then those of what covers it."""
        ctx, masks = self._ctx, []
        for locator in ctx.test.masks:
            query = Query(locator, limit=_MAX_MASKED, ignores_case=True, takes_unreachable=True)
            for match in (await search(ctx, query, Readiness.NAVIGATED, None)).matches:
                own = await ctx.answer(match.view.agent.boxes_of_mask(match.facts["id"]))
                masks.append([box for one in own if (box := await box_on_top(ctx, match.view, one))])
        return list(filter(None, masks))

    async def _image(self, area: Box | None, screen: Screen) -> Image:
        ctx = self._ctx
        if area and self._is_beyond_viewport:
            if (area[2] - area[0]) * (area[3] - area[1]) * screen["scale"] ** 2 > _MAX_PIXELS:
                message = "the screenshot would be over the limit of 80 million pixels: compare parts of the page"
                raise Failure(Reason.PRE_STATE, message, is_of_script=True)
            return images.decode(
                await take_screenshot(ctx.context, ctx.secrets, _whole(box_in_image(area, screen["page"], 1)))
            )
        image = images.decode(await take_screenshot(ctx.context, ctx.secrets))
        return image.crop(_whole(box_in_image(area, screen["box"], screen["scale"]))) if area else image


def _holds(outer: Box, inner: Box) -> bool:
    return all(outer[at] - 1 < inner[at] and inner[at + 2] < outer[at + 2] + 1 for at in (0, 1))


def _whole(box: Box) -> Box:
    """In whole pixels. Its size does not depend on where it lies."""
    left, top = (math.floor(edge + 0.5) for edge in box[:2])
    return left, top, left + max(round(box[2] - box[0]), 1), top + max(round(box[3] - box[1]), 1)
