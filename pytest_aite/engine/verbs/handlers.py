"""Which function carries out which command."""

from __future__ import annotations

import traceback
from collections.abc import Awaitable, Callable

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.call import Call, failure_for
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.repairing.mending import with_repair
from pytest_aite.engine.verbs import (
    checks,
    choosing,
    data,
    keys,
    navigation,
    pointer,
    requests,
    selecting,
    vigil,
    windows,
)
from pytest_aite.results import Reason

HANDLERS: dict[str, Callable[[Call], Awaitable[None]]] = {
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
    "check": choosing.set_checked,
    "uncheck": choosing.set_checked,
    "upload": choosing.upload,
    "dialog": windows.dialog,
    "switchTab": windows.switch_tab,
    "closeTab": windows.close_tab,
    "capture": data.capture,
    "mock": data.mock,
    "sleep": data.sleep,
    "request": requests.request,
    "verify": checks.check,
    "wait": checks.check,
    "require": checks.check,
    "verifyNot": vigil.verify_not,
}


async def carry_out(call: Call, handler: Callable[[Call], Awaitable[None]] | None = None) -> Failure | None:
    async def work(call: Call) -> None:
        if call.stage.trail and call.stage.context:
            await call.stage.trail.begin(call)
        await with_repair(call, handler or HANDLERS[call.command.statement.keyword])

    failure = await failure_of(call, work)
    if call.stage.cookie_backup:
        # A script may have set one.
        call.stage.cookie_backup.refresh()
    return failure


async def failure_of(call: Call, work: Callable[[Call], Awaitable[None]]) -> Failure | None:
    has_passed = False
    try:
        await work(call)
        has_passed = True
    except Failure as failure:
        return failure
    except BrowserError as error:
        return failure_for(error)
    except Exception:
        return Failure(Reason.INTERNAL, f"this is a bug in pytest-aite\n{traceback.format_exc()}")
    finally:
        if call.stage.context and (call.is_watching or call.result.retries or not has_passed):
            call.stage.context.stand_down()
    return None
