"""Looks at the page after a failure or a repair, for what the picture should point out."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.call import Call
from pytest_aite.engine.command import Locator
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.input.reach import Chosen, Reach, scroll_into_view
from pytest_aite.engine.outlines import AMBER, BLUE, RED, Box, Outline
from pytest_aite.engine.page import Need, top_agent
from pytest_aite.engine.targets.lookup import is_renaming, look_alike_of
from pytest_aite.engine.targets.search import Match, Query, Survey, View, search_as_it_is
from pytest_aite.engine.targets.wording import target_for
from pytest_aite.language.grammar import Family
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import Reason

_PASSWORD_FIELD = Locator(((("css", "input[type=password]"),),))
_BODY = Locator(((("css", "body"),),))


@dataclass
class Sight:
    outlines: list[Outline] = field(default_factory=list)
    look_alike: str | None = None
    asks_for_password: bool = False
    text: str | None = None


async def sight_of_page(call: Call) -> Sight:
    with contextlib.suppress(Failure, BrowserError):
        # A second field would be for repeating a new password.
        fields = await search_as_it_is(call, Query(_PASSWORD_FIELD), Need.GLIMPSE, None)
        return Sight(asks_for_password=fields.count() == 1)
    return Sight()


async def sight_of_failure(call: Call, failure: Failure) -> Sight:
    """As much as the page lets be seen."""
    sight = await sight_of_page(call)
    with contextlib.suppress(Failure, BrowserError):
        if failure.instead:
            sight.look_alike = str(failure.instead) if failure.reason is Reason.DRIFTED else None
            await _outline(call, sight, await _look(call, failure.instead), "most like the target", AMBER)
        for locator in () if failure.instead else call.command.locators:
            await _spot(call, sight, locator, failure)
    with contextlib.suppress(Failure, BrowserError):
        bodies = await search_as_it_is(call, Query(_BODY, read=("text",), takes_hidden=True), Need.GLIMPSE, None)
        sight.text = "\n".join(filter(None, (body["text"] for body in bodies.matches)))
    return sight


async def sight_of_repair(call: Call, proposal: Locator) -> list[Outline]:
    sight = Sight()
    with contextlib.suppress(Failure, BrowserError):
        # An action is about to scroll there anyway. A check leaves the page as it is.
        may_scroll = VERBS[call.command.statement.keyword].family is Family.INPUT
        await _outline(call, sight, await _look(call, proposal), "taken instead", BLUE, may_scroll=may_scroll)
    return sight.outlines


async def _spot(call: Call, sight: Sight, locator: Locator, failure: Failure) -> None:
    statement = call.command.statement
    survey = await _look(call, locator)
    if survey.count():
        is_unwanted = statement.keyword == "verifyNot" or statement.form == "gone"
        is_check = VERBS[statement.keyword].family is Family.CHECK
        await _outline(call, sight, survey, "not wanted" if is_unwanted else "checked here" if is_check else "wanted")
        if failure.reason is Reason.NOT_VISIBLE and survey.count() == 1:
            cover = await _cover_of(call, survey.matches[0])
            sight.outlines += [Outline(cover, "covers it", AMBER)] if cover else []
    elif failure.is_absent and failure.reason is not Reason.NOT_VISIBLE and not survey.lacks_scope:
        near = await look_alike_of(call, locator)
        if near:
            await _mark(call, sight, [near], "nearest", AMBER, may_scroll=True)
            # Words that are checked are the assertion, and a lock knows better than a likeness does.
            may_be_renamed = failure.lost and statement.form != "shown" and not failure.is_past_repair
            is_renamed = may_be_renamed and is_renaming(locator, near.facts)
            sight.look_alike = target_for(near.facts) if is_renamed else None


async def _look(call: Call, locator: Locator) -> Survey:
    is_check = VERBS[call.command.statement.keyword].family is Family.CHECK
    query = Query(locator, ignores_case=not is_check, takes_restyled=True)
    return await search_as_it_is(call, query, Need.GLIMPSE, None)


async def _outline(
    call: Call, sight: Sight, survey: Survey, label: str, colour: str = RED, *, may_scroll: bool = True
) -> None:
    await _mark(call, sight, survey.matches[: survey.query.limit], label, colour, may_scroll=may_scroll)


async def _mark(call: Call, sight: Sight, matches: list[Match], label: str, colour: str, *, may_scroll: bool) -> None:
    # Scrolling would move what is outlined already.
    if matches and may_scroll and not sight.outlines and not await _is_in_sight(call, matches[0]):
        await scroll_into_view(call, matches[0].view, matches[0].facts["id"], "center")
        for _ in range(5 if matches[0].view.parent else 0):
            await call.ask(top_agent(call.tab), "nextFrame")
    for number, match in enumerate(matches, 1):
        if box := await _on_top(call, match.view, await call.ask(match.view.agent, "boxOf", match.facts["id"])):
            sight.outlines.append(Outline(box, label if len(matches) == 1 else f"match {number}", colour))


async def _is_in_sight(call: Call, match: Match) -> bool:
    aim = await Reach(call).aim(Chosen("it", call.tab, match.view, match.facts, is_searched=False))
    return bool(aim.top["points"])


async def _cover_of(call: Call, match: Match) -> Box | None:
    """The cover may lie in the element's own frame, or over a frame round it."""
    view, element = match.view, match.facts["id"]
    box = await call.ask(view.agent, "boxOf", element)
    while box:
        point = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
        if cover := await call.ask(view.agent, "coverBox", {"id": element, "point": point}):
            return await _on_top(call, view, cover)
        if not view.parent or not view.holder:
            break
        element, view = view.holder["id"], view.parent
        box = await call.ask(view.agent, "boxThroughFrame", {"id": element, "box": box})
    return None


async def _on_top(call: Call, view: View, box: Box | None) -> Box | None:
    while box and view.parent and view.holder:
        box = await call.ask(view.parent.agent, "boxThroughFrame", {"id": view.holder["id"], "box": box})
        view = view.parent
    return box
