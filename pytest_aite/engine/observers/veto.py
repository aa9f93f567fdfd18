"""Stops a click, a key or an OK whose text names something that the run may not do."""

from __future__ import annotations

from collections.abc import Callable

from pytest_aite.browser.agent.client import Agent
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.observer import Observer
from pytest_aite.results import Reason


class Veto(Observer):
    def __init__(self, objection_to: Callable[[str], str | None]) -> None:
        """Given the text of a control or a dialog, `objection_to` tells why that may not be used."""
        self._objection_to = objection_to

    async def before_activation(self, ctx: CommandContext, agent: Agent, element: int, *, is_key: bool) -> None:
        await self.before_accepting(ctx, await ctx.answer(agent.text_of_activation(element, is_key=is_key)))

    async def before_accepting(self, ctx: CommandContext, question: str) -> None:
        if objection := self._objection_to(question):
            raise Failure(Reason.NOT_ALLOWED, objection)
