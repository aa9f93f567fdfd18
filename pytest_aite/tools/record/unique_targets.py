"""Makes sure that a target, which is unique in its own frame, is so in the whole tab."""

from __future__ import annotations

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.errors import AgentGone, BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, QueryResult, search_as_it_is
from pytest_aite.tools.record.models import UserAction

_MAX_MATCHES = 10_000
UNPROVED = "The page was gone before this could be tried on its other frames."


async def proved(ctx: CommandContext, agent: Agent, action: UserAction) -> tuple[Locator, str]:
    """The target, and any doubt about it."""
    candidates = list(map(Locator.of_levels, action.targets))
    if len(ctx.page.frames.agents()) <= 1 and ctx.page.frames.main.agent in (agent, None):
        return candidates[0], ""
    try:
        return await _Proof(ctx, agent, action).best_of(candidates), ""
    except (BrowserError, Failure, RetryLater):
        return candidates[0], UNPROVED


class _Proof:
    def __init__(self, ctx: CommandContext, agent: Agent, action: UserAction) -> None:
        self._ctx, self._agent, self._deed = ctx, agent, action

    async def best_of(self, candidates: list[Locator]) -> Locator:
        for candidate in candidates:
            if not await self._rivals(candidate):
                return candidate
        first = candidates[0]
        result = await self._look(_without_index(first))
        own = next((view for view in result.top.walk() if view.agent is self._agent), None)
        if own and own.parent and own.holder:
            for levels in await self._ctx.answer(own.parent.agent.targets_of(own.holder["id"])):
                scoped = Locator((*Locator.of_levels(levels).levels, *first.levels))
                if not await self._rivals(scoped):
                    return scoped
        found = [match.identity for match in result.matches]
        if (identity := (self._agent.name, self._deed.element or 0)) not in found:
            raise AgentGone("the element was removed")
        *scopes, level = _without_index(first).levels
        return Locator((*scopes, (*level, ("index", found.index(identity) + 1))))

    async def _rivals(self, locator: Locator) -> bool:
        """The element itself may have gone by now, as a menu's item does."""
        result = await self._look(_without_index(locator))
        if all(view.agent is not self._agent for view in result.top.walk()):
            raise AgentGone("the page was left")
        return any(match.view.agent is not self._agent for match in result.matches)

    async def _look(self, locator: Locator) -> QueryResult:
        query = Query(locator, limit=_MAX_MATCHES, ignores_case=self._deed.verb != "verify", takes_restyled=True)
        return await search_as_it_is(self._ctx, query, Readiness.ANY, None)


def _without_index(locator: Locator) -> Locator:
    return Locator((*locator.levels[:-1], tuple(pair for pair in locator.levels[-1] if pair[0] != "index")))
