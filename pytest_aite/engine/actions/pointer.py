"""`click`, `doubleClick`, `rightClick` and `hover`."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator

from pytest_aite.browser.errors import DialogOpen
from pytest_aite.browser.input import Button, on_this_system
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.receipt import after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.handlers import handles

_CLICKS: dict[str, tuple[Button, int]] = {"click": ("left", 1), "doubleClick": ("left", 2), "rightClick": ("right", 1)}


@contextlib.contextmanager
def _keys_held(ctx: CommandContext, element: ElementHandle) -> Iterator[None]:
    element.page.mouse.hold(on_this_system(key for keys in ctx.command.options("with") for key in keys))
    try:
        yield
    finally:
        element.page.mouse.hold(())


@handles("click", "doubleClick", "rightClick")
async def click(ctx: CommandContext) -> None:
    actionability = Actionability(ctx)

    async def attempt() -> None:
        element = dataclasses.replace(await find_element(ctx, ctx.command.locator, "aim"), at=ctx.command.option("at"))
        with _keys_held(ctx, element):
            await actionability.click(element, *_CLICKS[ctx.command.statement.keyword])

    try:
        await ctx.retry(attempt)
    except Failure as failure:
        if not (failure.is_absent and ctx.command.statement.says("optional")):
            raise
        ctx.is_skipped = True


@handles("hover")
async def hover(ctx: CommandContext) -> None:
    actionability = Actionability(ctx)
    has_begun = False

    async def attempt() -> None:
        nonlocal has_begun
        # A disabled control still shows the tooltip that says why.
        element = await find_element(ctx, ctx.command.locator, needs_enabled=False)
        element = dataclasses.replace(element, at=ctx.command.option("at"))
        if not has_begun:
            await before_action(ctx)
            element.view.agent.driver.give_user_activation()
            has_begun = True
        with _keys_held(ctx, element), contextlib.suppress(DialogOpen):
            await actionability.hover(element)
            await after_input(ctx, element.page, element.view.agent)

    await ctx.retry(attempt)
