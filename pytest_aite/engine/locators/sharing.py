"""Lets searches that are made side by side share a reading of the page, which is most of each one's cost."""

from __future__ import annotations

import asyncio

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent_types import Search, SearchAnswer
from pytest_aite.browser.page import Page
from pytest_aite.engine.context.command_context import CommandContext

_READING_MS = 1000
"""After this the agent answers with what it has, so that a large page is not taken for a hung one."""


class SharedReading:
    """Its searches are never watched, and to cancel one cancels those beside it."""

    def __init__(self, ctx: CommandContext) -> None:
        self._ctx = ctx
        self._unsent: dict[Agent, tuple[list[Search], asyncio.Task[list[SearchAnswer]]]] = {}
        self._sweeps: dict[Agent, asyncio.Task[bool]] = {}

    async def look(self, page: Page, agent: Agent, search: Search) -> SearchAnswer:
        """It goes with the others that come in this turn of the loop."""
        if agent not in self._unsent:
            self._unsent[agent] = [], asyncio.create_task(self._look_for_each(page, agent))
        searches, answers = self._unsent[agent]
        place = len(searches)
        searches.append(search)
        return (await answers)[place]

    async def sweep(self, page: Page, agent: Agent) -> bool:
        """An agent can take only one sweep at a time."""
        if agent not in self._sweeps or self._sweeps[agent].done():
            self._sweeps[agent] = asyncio.create_task(self._ctx.answer(agent.sweep_closed_roots(), page))
        return await self._sweeps[agent]

    async def _look_for_each(self, page: Page, agent: Agent) -> list[SearchAnswer]:
        searches, _ = self._unsent.pop(agent)
        answers: list[SearchAnswer] = []
        while left := searches[len(answers) :]:
            answers += await self._ctx.answer(agent.query_each(left, _READING_MS), page)
        return answers
