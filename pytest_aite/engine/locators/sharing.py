"""Lets searches that are made side by side share a reading of the page, which is most of each one's cost."""

from __future__ import annotations

import asyncio

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.closed_roots import hand_over_closed_roots
from pytest_aite.browser.tab import Page
from pytest_aite.engine.context.command_context import CommandContext

_READING_MS = 1000
"""After this the agent answers with what it has, so that a large page is not taken for a hung one."""


class SharedReading:
    """Its searches are never watched, and to cancel one cancels those beside it."""

    def __init__(self, ctx: CommandContext) -> None:
        self._ctx = ctx
        self._unsent: dict[Agent, tuple[list[Json], asyncio.Task[list[Json]]]] = {}
        self._sweeps: dict[Agent, asyncio.Task[bool]] = {}

    async def look(self, tab: Page, agent: Agent, search: Json) -> Json:
        """It goes with the others that come in this turn of the loop."""
        if agent not in self._unsent:
            self._unsent[agent] = [], asyncio.create_task(self._look_for_each(tab, agent))
        searches, answers = self._unsent[agent]
        place = len(searches)
        searches.append(search)
        return (await answers)[place]

    async def sweep(self, tab: Page, agent: Agent) -> bool:
        """An agent can take only one sweep at a time."""
        if agent not in self._sweeps or self._sweeps[agent].done():
            self._sweeps[agent] = asyncio.create_task(self._ctx.answer(hand_over_closed_roots(agent), tab))
        return await self._sweeps[agent]

    async def _look_for_each(self, tab: Page, agent: Agent) -> list[Json]:
        searches, _ = self._unsent.pop(agent)
        answers: list[Json] = []
        while left := searches[len(answers) :]:
            answers += await self._ctx.answer(agent.ask("lookForEach", {"searches": left, "ms": _READING_MS}), tab)
        return answers
