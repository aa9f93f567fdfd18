"""`check` and `uncheck`."""

from __future__ import annotations

import contextlib

from pytest_aite.browser.errors import DialogOpen
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.results import Reason

_STATES = {True: "checked", False: "unchecked", "mixed": "mixed", None: "nothing that can be checked"}


@handles("check", "uncheck")
async def set_checked(ctx: CommandContext) -> None:
    wanted, locator, actionability = ctx.command.statement.keyword == "check", ctx.command.locator, Actionability(ctx)

    def mismatch(message: str, found: bool | str | None) -> RetryLater:
        return RetryLater(Reason.MISMATCH, f"{locator} {message}", _STATES[wanted], _STATES[found])

    async def click_if_needed() -> ElementHandle | None:
        element = await find_element(ctx, locator, "checked", "radio", "row", needs_enabled=False)
        state = element.facts["checked"]
        if state is wanted:
            await before_action(ctx)
            return None
        if state is None:
            raise mismatch("is no checkbox, radio button or switch", state)
        if not element.facts["enabled"]:
            raise RetryLater(Reason.NOT_ENABLED, f"{locator} is disabled")
        if element.facts["radio"] and not wanted:
            raise mismatch("is a radio button: check another one instead", state)
        await actionability.click(element)
        return element

    async def confirm(clicked: ElementHandle) -> None:
        agent = clicked.view.agent
        own = await ctx.answer(agent.read_checked(clicked.facts["id"])) if agent.is_linked else None
        state = own and own["state"]
        if not own or not own["is_there"]:
            # It was drawn anew, or it left its list. Then the state in which it left is the answer.
            try:
                again = (await find_element(ctx, locator, "checked", "row", needs_enabled=False)).facts
            except RetryLater as failure:
                if not failure.is_absent or not own:
                    raise
            else:
                is_alike = all(again[fact] == clicked.facts[fact] for fact in ("row", "among"))
                is_same = not own or is_alike or "index" not in dict(locator.levels[-1])
                state = again["checked"] if is_same else state
        if state is not wanted:
            raise mismatch("did not take the state from one click", state)

    if clicked := await ctx.retry(click_if_needed):
        ctx.restart_clock()
        with contextlib.suppress(DialogOpen):
            await ctx.retry(lambda: confirm(clicked))
