"""Looks at the page after a failure or a repair, for what the screenshot should point out."""

from __future__ import annotations

import contextlib

from pytest_aite.browser.agent_types import Box
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.outcome import AMBER, BLUE, RED, Highlight, Highlights
from pytest_aite.engine.locators.boxes import box_in_image, box_on_top, scroll_into_view
from pytest_aite.engine.locators.lookup import is_renaming, look_alike_of, suits_verb
from pytest_aite.engine.locators.readiness import Readiness, top_agent
from pytest_aite.engine.locators.search import FrameResult, Match, Query, QueryResult, search_as_it_is
from pytest_aite.engine.locators.wording import target_for
from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.results import Reason

_PASSWORD_FIELD = Locator(((("css", "input[type=password]"),),))
_BODY = Locator(((("css", "body"),),))


async def highlights_of_page(ctx: CommandContext) -> Highlights:
    with contextlib.suppress(Failure, BrowserError):
        # A second field would be for repeating a new password.
        fields = await search_as_it_is(ctx, Query(_PASSWORD_FIELD), Readiness.ANY, None)
        return Highlights(asks_for_password=fields.count() == 1)
    return Highlights()


async def highlights_of_failure(ctx: CommandContext, failure: Failure) -> Highlights:
    """As much as the page lets be seen."""
    highlights = await highlights_of_page(ctx)
    with contextlib.suppress(Failure, BrowserError):
        if failure.instead:
            highlights.look_alike = str(failure.instead) if failure.reason is Reason.DRIFTED else None
            await _outline(ctx, highlights, await _query(ctx, failure.instead), "most like the target", AMBER)
        for locator in () if failure.instead else ctx.command.locators:
            await _highlight(ctx, highlights, locator, failure)
    with contextlib.suppress(Failure, BrowserError):
        bodies = await search_as_it_is(ctx, Query(_BODY, read=("text",), takes_hidden=True), Readiness.ANY, None)
        highlights.text = "\n".join(filter(None, (body["text"] for body in bodies.matches)))
    return highlights


async def highlights_of_repair(ctx: CommandContext, proposal: Locator) -> list[Highlight]:
    highlights = Highlights()
    with contextlib.suppress(Failure, BrowserError):
        # An action is about to scroll there anyway. A check leaves the page as it is.
        may_scroll = VERBS[ctx.command.statement.keyword].family is Family.INPUT
        await _outline(ctx, highlights, await _query(ctx, proposal), "taken instead", BLUE, may_scroll=may_scroll)
    return highlights.outlines


async def _highlight(ctx: CommandContext, highlights: Highlights, locator: Locator, failure: Failure) -> None:
    statement = ctx.command.statement
    result = await _query(ctx, locator)
    if result.count():
        is_unwanted = has_trait(statement.keyword, Trait.NEGATES) or statement.form == "gone"
        is_check = VERBS[statement.keyword].family is Family.CHECK
        await _outline(
            ctx, highlights, result, "not wanted" if is_unwanted else "checked here" if is_check else "wanted"
        )
        if failure.reason is Reason.NOT_VISIBLE and result.count() == 1:
            cover = await _cover_of(ctx, result.matches[0])
            highlights.outlines += [Highlight(cover, "covers it", AMBER)] if cover else []
    elif failure.is_absent and failure.reason is not Reason.NOT_VISIBLE and not result.lacks_scope:
        near = await look_alike_of(ctx, locator)
        if near:
            await _mark(ctx, highlights, [near], "nearest", AMBER, may_scroll=True)
            # Words that are checked are the assertion, and a lock knows better than a likeness does.
            may_be_renamed = failure.lost and statement.form != "shown" and not failure.is_past_repair
            is_renamed = (
                may_be_renamed and is_renaming(locator, near.facts) and suits_verb(statement.keyword, near.facts)
            )
            highlights.look_alike = target_for(near.facts) if is_renamed else None


async def _query(ctx: CommandContext, locator: Locator) -> QueryResult:
    is_check = VERBS[ctx.command.statement.keyword].family is Family.CHECK
    query = Query(locator, ignores_case=not is_check, takes_restyled=True)
    return await search_as_it_is(ctx, query, Readiness.ANY, None)


async def _outline(
    ctx: CommandContext,
    highlights: Highlights,
    result: QueryResult,
    label: str,
    colour: str = RED,
    *,
    may_scroll: bool = True,
) -> None:
    await _mark(ctx, highlights, result.matches[: result.query.limit], label, colour, may_scroll=may_scroll)


async def _mark(
    ctx: CommandContext, highlights: Highlights, matches: list[Match], label: str, colour: str, *, may_scroll: bool
) -> None:
    # Scrolling would move what is outlined already.
    if matches and may_scroll and not highlights.outlines and not await _is_in_view(ctx, matches[0]):
        await scroll_into_view(ctx, matches[0].view, matches[0].facts["id"], "center")
        for _ in range(5 if matches[0].view.parent else 0):
            await ctx.answer(top_agent(ctx.page).next_frame())
    for number, match in enumerate(matches, 1):
        if box := await _on_top(ctx, match.view, await ctx.answer(match.view.agent.box_of(match.facts["id"]))):
            highlights.outlines.append(Highlight(box, label if len(matches) == 1 else f"match {number}", colour))


async def _is_in_view(ctx: CommandContext, match: Match) -> bool:
    aim = await Actionability(ctx).hit_points(ElementHandle("it", ctx.page, match.view, match.facts, is_searched=False))
    return bool(aim.top["points"])


async def _cover_of(ctx: CommandContext, match: Match) -> Box | None:
    """The cover may lie in the element's own frame, or over a frame round it."""
    view, element = match.view, match.facts["id"]
    box = await ctx.answer(view.agent.box_of(element))
    while box:
        point = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
        if cover := await ctx.answer(view.agent.cover_box(element, point)):
            return await _on_top(ctx, view, cover)
        if not view.parent or not view.holder:
            break
        element, view = view.holder["id"], view.parent
        box = await ctx.answer(view.agent.box_through_frame(element, box))
    return None


async def _on_top(ctx: CommandContext, view: FrameResult, box: Box | None) -> Box | None:
    """In the screenshot's pixels."""
    box, screen = await box_on_top(ctx, view, box), await ctx.answer(top_agent(ctx.page).read_screen())
    return box and box_in_image(box, screen["box"], screen["scale"])
