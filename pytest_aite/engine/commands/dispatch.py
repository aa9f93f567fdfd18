"""Which function carries out which command."""

from __future__ import annotations

import traceback
from collections.abc import Awaitable, Callable

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.actions import data, forms, keys, navigation, pointer, requests, selecting, windows
from pytest_aite.engine.assertions import never, verify
from pytest_aite.engine.commands.repair import with_repair
from pytest_aite.engine.context.command_context import CommandContext, failure_for
from pytest_aite.engine.context.failure import Failure
from pytest_aite.results import Reason

HANDLERS: dict[str, Callable[[CommandContext], Awaitable[None]]] = {
    "start": navigation.goto,
    "goto": navigation.goto,
    "reload": navigation.reload,
    "back": navigation.travel,
    "forward": navigation.travel,
    "click": pointer.click,
    "doubleClick": pointer.click,
    "rightClick": pointer.click,
    "hover": pointer.hover,
    "scroll": pointer.scroll,
    "drag": pointer.drag,
    "type": keys.type_text,
    "press": keys.press,
    "select": selecting.select,
    "check": forms.set_checked,
    "uncheck": forms.set_checked,
    "upload": forms.upload,
    "dialog": windows.dialog,
    "switchTab": windows.switch_tab,
    "closeTab": windows.close_tab,
    "capture": data.capture,
    "mock": data.mock,
    "sleep": data.sleep,
    "request": requests.request,
    "verify": verify.verify,
    "wait": verify.verify,
    "require": verify.verify,
    "verifyNot": never.verify_not,
}


async def carry_out(
    ctx: CommandContext, handler: Callable[[CommandContext], Awaitable[None]] | None = None
) -> Failure | None:
    async def work(ctx: CommandContext) -> None:
        if ctx.stage.trail and ctx.stage.context:
            await ctx.stage.trail.begin(ctx)
        await with_repair(ctx, handler or HANDLERS[ctx.command.statement.keyword])

    failure = await failure_of(ctx, work)
    if ctx.stage.cookie_backup:
        # A script may have set one.
        ctx.stage.cookie_backup.refresh()
    return failure


async def failure_of(ctx: CommandContext, work: Callable[[CommandContext], Awaitable[None]]) -> Failure | None:
    has_passed = False
    try:
        await work(ctx)
        has_passed = True
    except Failure as failure:
        return failure
    except BrowserError as error:
        return failure_for(error)
    except Exception:
        return Failure(Reason.INTERNAL, f"this is a bug in pytest-aite\n{traceback.format_exc()}")
    finally:
        if ctx.stage.context and (ctx.is_watching or ctx.result.retries or not has_passed):
            ctx.stage.context.stop_watching()
    return None
