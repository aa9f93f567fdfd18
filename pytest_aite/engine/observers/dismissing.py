"""Clicks the target of a `dismiss` header when it shows while a command waits."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pytest_aite.browser.errors import AgentGone, PageClosed
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.observer import Observer
from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.verbs import has_trait

if TYPE_CHECKING:
    from pytest_aite.engine.locators.search import Match

_MAX_CLICKS = 10
"""For one command, so that a banner which always comes back cannot keep it going."""
_LEAVING_SECONDS = 1.0
"""One that has been clicked may fade out. If it is still there after this, it has been shown again."""


class Dismisser(Observer):
    """It imports its helpers late, so that the browser starts first."""

    def __init__(self) -> None:
        self._seen_by: WeakKeyDictionary[CommandContext, tuple[str, int]] = WeakKeyDictionary()
        self._clicked_at: dict[tuple[str, int], float] = {}

    async def while_waiting(self, ctx: CommandContext) -> bool:
        if ctx.test.dismissals and _is_held_up(ctx) and len(ctx.result.dismissed or ()) < _MAX_CLICKS:
            for locator in ctx.test.dismissals:
                with contextlib.suppress(RetryLater, AgentGone, PageClosed):
                    if await self._dismiss(ctx, locator):
                        return True
        return False

    async def _dismiss(self, ctx: CommandContext, locator: Locator) -> bool:
        from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle
        from pytest_aite.engine.locators.readiness import Readiness
        from pytest_aite.engine.locators.search import Query, search

        inner, began = ctx.for_another(dataclasses.replace(ctx.command, pairs=[]), ctx.timeout), time.monotonic()
        # Its click is no action of the script's.
        inner.has_acted = True
        result = await search(inner, Query(locator, ignores_case=True), Readiness.NAVIGATED, None)
        if result.count() > 1:
            ctx.warn(f"dismiss {locator} matches {result.count()} elements, so none was clicked")
        if result.count() != 1:
            return False
        match = result.matches[0]
        if began - self._clicked_at.get(match.identity, -_LEAVING_SECONDS) < _LEAVING_SECONDS:
            return False
        if await _may_remove_target(inner, ctx, match):
            return False
        # The command may be waiting for this very banner, so it looks once more first.
        if self._seen_by.get(ctx) != match.identity:
            self._seen_by[ctx] = match.identity
            return bool(ctx.time_left)
        await Actionability(inner).click(ElementHandle(str(locator), result.page, match.view, match.facts))
        self._clicked_at[match.identity] = time.monotonic()
        del self._seen_by[ctx]
        ctx.deadline += time.monotonic() - began
        ctx.result.dismissed = [*(ctx.result.dismissed or ()), ctx.secrets.redact(str(locator))]
        return True


async def _may_remove_target(inner: CommandContext, ctx: CommandContext, button: Match) -> bool:
    """A check that fewer matches can satisfy must not be made true by the click."""
    from pytest_aite.engine.locators.readiness import Readiness
    from pytest_aite.engine.locators.search import Query, search

    if ctx.verb.family is not Family.CHECK or ctx.command.statement.form not in ("gone", "count", "texts"):
        return False
    query = Query(ctx.command.locator, limit=0, ignores_case=True, takes_unreachable=True, takes_restyled=True)
    result = await search(inner, dataclasses.replace(query, searches_all_hosts=True), Readiness.NAVIGATED, None)
    for view in (view for view in result.top.walk() if view.answer["kept"][-1]):
        # A banner may span frames, so a match in another frame may be part of it.
        if view.agent is not button.view.agent:
            return True
        if not await inner.answer(view.agent.is_banner_apart(button["id"], view.search)):
            return True
    return False


def _is_held_up(ctx: CommandContext) -> bool:
    """A `verifyNot` waits by design, and in a drag the mouse is not free."""
    keyword = ctx.command.statement.keyword
    if not keyword or has_trait(keyword, Trait.NEGATES):
        return False
    is_on_page = ctx.verb.family in (Family.INPUT, Family.CHECK) or bool(ctx.command.locators)
    return is_on_page and not any(page.mouse.is_down for page in ctx.context.open_pages)
