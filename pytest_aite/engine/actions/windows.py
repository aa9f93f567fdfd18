"""`dialog`, `switchTab` and `closeTab`."""

from __future__ import annotations

import asyncio
import contextlib

from mycdp import page, target

from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError, DialogOpen, PageClosed, ProtocolError
from pytest_aite.browser.tab import Dialog, Page
from pytest_aite.engine.actions.input.receipt import after_input
from pytest_aite.engine.context.command_context import ANSWER_SECONDS, CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.values.texts import fits, relation, tidy
from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.results import Reason
from pytest_aite.support.urls import url_holds

_MAX_STRAY_DIALOGS = 5
# Chrome has no event for a change of title.
_TITLE_RETRY_SECONDS = 0.1


async def dialog(ctx: CommandContext) -> None:
    dialogs, command = ctx.context.around.dialogs, ctx.command

    async def opened() -> Dialog:
        if not dialogs:
            ctx.tab.raise_if_blocked()
            raise RetryLater(Reason.TIMEOUT, "no dialog opened")
        return next((one for one in dialogs if one.tab is ctx.tab), dialogs[0])

    shown = await ctx.retry(opened)
    if command.statement.says("accept") and shown.kind in ("confirm", "prompt"):
        ctx.require_leave_for(shown.message)
    key, wanted = command.one_of(*TEXT_KEYS) or ("", None)
    reply = command.option("reply")
    failure = None
    if wanted is not None and not fits(key, wanted, shown.message):
        failure = Failure(Reason.MISMATCH, f"the dialog's text does not {relation(key)}", wanted, tidy(shown.message))
    elif reply is not None and shown.kind != "prompt":
        failure = Failure(Reason.MISMATCH, "this dialog takes no reply", "a prompt", str(shown))
    accepts = command.statement.says("accept") and not failure
    await _answer(shown, accepts=accepts, reply=shown.default_reply if reply is None else reply)
    resume, ctx.stage.after_dialog = ctx.stage.after_dialog, None
    if failure:
        raise failure
    await after_input(ctx, shown.tab)
    if resume and (accepts or shown.kind != "beforeunload"):
        await resume()
    if shown.kind == "beforeunload" and shown.tab.is_closing:
        shown.tab.is_closing = False
        if accepts:
            await _await_closing(ctx, shown.tab)


async def _answer(shown: Dialog, *, accepts: bool, reply: str = "") -> None:
    with contextlib.suppress(PageClosed):
        await shown.tab.session.send(page.handle_java_script_dialog(accepts, reply))


async def dismiss_dialogs(context: Context) -> None:
    """After a failure, so that a picture can be taken and the cleanups can run."""
    for _ in range(_MAX_STRAY_DIALOGS):
        if context.around.dialogs:
            with contextlib.suppress(BrowserError, TimeoutError):
                await asyncio.wait_for(_answer(context.around.dialogs[0], accepts=False), ANSWER_SECONDS)


async def switch_tab(ctx: CommandContext) -> None:
    context = ctx.context
    finders = {"new": _new_tabs, "main": _main_tab, "matching": _matching_tabs}

    async def attempt() -> Page:
        tabs = await finders[ctx.command.statement.form](ctx)
        if len(tabs) == 1:
            return tabs[0]
        with contextlib.suppress(PageClosed):
            ctx.tab.raise_if_blocked()
        reason = Reason.AMBIGUOUS if tabs else Reason.NOT_FOUND
        message = f"{len(tabs)} tabs fit: name one with url~: or title~:" if tabs else "no such tab is open"
        listed = [f'"{await _title(tab)}" at {tab.url}' for tab in tabs or context.open_pages]
        raise RetryLater(reason, message, candidates=listed, retry_in=_TITLE_RETRY_SECONDS)

    tab = await ctx.retry(attempt)
    context.visit(tab)
    tab.session.send(page.bring_to_front())


async def _new_tabs(ctx: CommandContext) -> list[Page]:
    unvisited = [tab for tab in ctx.context.open_pages if tab not in ctx.context.visited and not tab.was_there]
    return [tab for tab in unvisited if tab.opened_at >= ctx.stage.last_action_began_at] or unvisited


async def _main_tab(ctx: CommandContext) -> list[Page]:
    return [tab for tab in ctx.context.tabs[:1] if not tab.is_closed]


async def _matching_tabs(ctx: CommandContext) -> list[Page]:
    key, wanted = ctx.command.one_of("url~", "title~") or ("", "")
    tabs = ctx.context.open_pages
    if key == "url~":
        return [tab for tab in tabs if url_holds(tab.url, wanted)]
    return [tab for tab in tabs if fits(key, wanted, await _title(tab))]


async def _title(tab: Page) -> str:
    try:
        reply = await tab.session.pipe.send(target.get_target_info(target.TargetID(tab.id)))
    except ProtocolError:
        return ""
    title = str(reply["targetInfo"]["title"])
    # Chrome gives the address for a page with no title.
    return "" if title.rstrip("/") in (tab.url.rstrip("/"), tab.url.partition("://")[2].rstrip("/")) else title


async def close_tab(ctx: CommandContext) -> None:
    tab = ctx.tab
    if not tab.has_crashed:
        tab.raise_if_blocked()
    if ctx.context.around.is_attached and (tab.was_there or len(ctx.context.open_pages) == 1):
        message = "in a browser that pytest-aite did not start, the last window and those that were there stay open"
        raise Failure(Reason.NOT_ALLOWED, message, is_of_script=True)
    tab.is_closing = True
    tab.session.send(page.close())
    await _await_closing(ctx, tab)


async def _await_closing(ctx: CommandContext, tab: Page) -> None:
    async def attempt() -> None:
        if not tab.is_closed:
            if not tab.has_crashed:
                tab.raise_if_blocked()
            raise RetryLater(Reason.TIMEOUT, "the tab did not close")

    with contextlib.suppress(DialogOpen):
        await ctx.retry(attempt)
    with contextlib.suppress(PageClosed):
        ctx.tab.session.send(page.bring_to_front())
