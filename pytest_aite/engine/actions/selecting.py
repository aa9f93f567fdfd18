"""`select`, for native selects and for ARIA comboboxes and listboxes."""

from __future__ import annotations

import functools

from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.drop_downs import DropDown
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.actions.input.selection import no_option, require_selection, takes_one
from pytest_aite.engine.actions.input.text_input import change_once, require_usable
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.handlers import handles


@handles("select")
async def select(ctx: CommandContext) -> None:
    labels, actionability = list(dict.fromkeys(ctx.command.values)), Actionability(ctx)

    has_opened = False

    async def select_if_native() -> ElementHandle:
        nonlocal has_opened
        chosen = await find_element(ctx, ctx.command.locator, "kind")
        if chosen.facts["kind"] != "select":
            return chosen
        await actionability.wait_until_actionable(chosen, is_for_keys=True)
        await before_action(ctx)
        outcome = await change_once(
            ctx, chosen, functools.partial(chosen.view.agent.select_native, chosen.choice(), labels)
        )
        require_usable(ctx, chosen, outcome["state"])
        if outcome["state"] == "single":
            raise takes_one(chosen, labels)
        if outcome["state"] == "missing" and not has_opened:
            has_opened = True
            await ctx.answer(chosen.view.agent.open_native(chosen.choice()))
        if outcome["state"] != "ready":
            raise no_option(chosen, outcome["state"], outcome["label"], outcome.get("offered", []))
        return chosen

    control = await ctx.retry(select_if_native)
    if control.facts["kind"] == "select":
        await require_selection(ctx, control, labels, bool)
    else:
        await DropDown(ctx, control, labels).select()
