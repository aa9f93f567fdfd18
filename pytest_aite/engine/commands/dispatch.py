"""Finds a command's handler, and runs one on the browser's loop."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import time
import traceback
from collections.abc import Sequence

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine import actions, assertions
from pytest_aite.engine.commands import python_checks
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, failure_for
from pytest_aite.engine.context.handlers import HANDLERS, PageHandler, ScriptHandler
from pytest_aite.engine.context.observer import Observer
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.language.plan import Line
from pytest_aite.language.tree import Statement
from pytest_aite.results import Reason


def handler_of(statement: Statement) -> PageHandler | ScriptHandler:
    load_handlers()
    return HANDLERS.get((statement.keyword, statement.form)) or HANDLERS[statement.keyword, None]


@functools.cache
def load_handlers() -> None:
    """Not at import, so that the browser can begin to start first."""
    for package in (actions, assertions, python_checks):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(found.name)


async def dispatch(line: Line, ctx: CommandContext, handler: PageHandler, observers: Sequence[Observer]) -> Outcome:
    from pytest_aite.engine.commands.repair import with_repair

    async def work(ctx: CommandContext) -> None:
        await ctx.notify(lambda observer: observer.before_command(ctx))
        await with_repair(ctx, handler)

    began = time.monotonic()
    failure = await failure_of(ctx, work)
    if ctx.session.cookie_backup:
        # The page's script may have set one.
        ctx.session.cookie_backup.refresh()
    return await observed(Outcome(line, ctx.result, ctx, failure, began), observers)


async def observed(outcome: Outcome, observers: Sequence[Observer]) -> Outcome:
    for observer in observers:
        observer.after_command(outcome)
    return outcome


async def failure_of(ctx: CommandContext, work: PageHandler) -> Failure | None:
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
        if ctx.session.context and (ctx.is_watching or ctx.result.retries or not has_passed):
            ctx.session.context.stop_watching()
    return None
