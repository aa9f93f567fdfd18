"""The condition `looks-like`. Its modules are imported late, since most tests compare no screenshot."""

from __future__ import annotations

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.handlers import handles


@handles("verify", "verifyNot", "wait", "require", form="looks-like")
async def looks_like(ctx: CommandContext) -> None:
    from pytest_aite.engine.assertions.screenshots.comparing import ScreenshotCheck

    await ScreenshotCheck(ctx).run()
