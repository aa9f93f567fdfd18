"""`dialog`, `switchTab` and `closeTab`."""

from __future__ import annotations

import asyncio
import contextlib

from pytest_aite.browser.errors import BrowserError, DialogOpen, PageClosed
from pytest_aite.browser.page import Dialog, Page
from pytest_aite.engine.actions.input.receipt import after_input
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.values.texts import fits, relation, tidy
from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.results import Reason
from pytest_aite.support.urls import url_holds

# Chrome has no event for a change of title.
_TITLE_RETRY_SECONDS = 0.1
_SHOWING_SECONDS = 1.0


@handles("dialog")
async def dialog(ctx: CommandContext) -> None:
    dialogs, command = ctx.context.dialogs, ctx.command

    async def opened() -> Dialog:
        if not dialogs:
            ctx.page.raise_if_blocked()
            raise RetryLater(Reason.TIMEOUT, "no dialog opened")
        return next((one for one in dialogs if one.page is ctx.page), dialogs[0])

    shown = await ctx.retry(opened)
    if command.statement.says("accept") and shown.kind in ("confirm", "prompt"):
        await ctx.notify(lambda observer: observer.before_accepting(ctx, shown.message))
    key, wanted = command.one_of(*TEXT_KEYS) or ("", None)
    reply = command.option("reply")
    failure = None
    if wanted is not None and not fits(key, wanted, shown.message):
        failure = Failure(Reason.MISMATCH, f"the dialog's text does not {relation(key)}", wanted, tidy(shown.message))
    elif reply is not None and shown.kind != "prompt":
        failure = Failure(Reason.MISMATCH, "this dialog takes no reply", "a prompt", str(shown))
    accepts = command.statement.says("accept") and not failure
    await _answer(shown, accepts=accepts, reply=shown.default_reply if reply is None else reply)
    resume, ctx.session.after_dialog = ctx.session.after_dialog, None
    if failure:
        raise failure
    await after_input(ctx, shown.page)
    if resume and (accepts or shown.kind != "beforeunload"):
        await resume()
    if shown.kind == "beforeunload" and shown.page.is_closing:
        shown.page.is_closing = False
        if accepts:
            await _await_closing(ctx, shown.page)


async def _answer(shown: Dialog, *, accepts: bool, reply: str = "") -> None:
    with contextlib.suppress(PageClosed):
        await shown.page.driver.handle_dialog(accepts=accepts, reply=reply)


@handles("switchTab")
async def switch_tab(ctx: CommandContext) -> None:
    context = ctx.context
    finders = {"new": _new_tabs, "main": _main_tab, "matching": _matching_tabs}

    async def attempt() -> Page:
        pages = await finders[ctx.command.statement.form](ctx)
        if len(pages) == 1:
            return pages[0]
        with contextlib.suppress(PageClosed):
            ctx.page.raise_if_blocked()
        reason = Reason.AMBIGUOUS if pages else Reason.NOT_FOUND
        message = f"{len(pages)} tabs fit: name one with url~: or title~:" if pages else "no such tab is open"
        listed = [f'"{await page.driver.title()}" at {page.url}' for page in pages or context.open_pages]
        raise RetryLater(reason, message, candidates=listed, retry_in=_TITLE_RETRY_SECONDS)

    context.visit(await ctx.retry(attempt))
    # A page may answer the event with a dialog, or be busy.
    with contextlib.suppress(BrowserError):
        await context.page.unless_blocked(asyncio.gather(*context.show_current_page()), _SHOWING_SECONDS)


async def _new_tabs(ctx: CommandContext) -> list[Page]:
    unvisited = [page for page in ctx.context.open_pages if page not in ctx.context.visited and not page.was_there]
    return [page for page in unvisited if page.opened_at >= ctx.session.last_action_began_at] or unvisited


async def _main_tab(ctx: CommandContext) -> list[Page]:
    return [page for page in ctx.context.pages[:1] if not page.is_closed]


async def _matching_tabs(ctx: CommandContext) -> list[Page]:
    key, wanted = ctx.command.one_of("url~", "title~") or ("", "")
    pages = ctx.context.open_pages
    if key == "url~":
        return [page for page in pages if url_holds(page.url, wanted)]
    return [page for page in pages if fits(key, wanted, await page.driver.title())]


@handles("closeTab")
async def close_tab(ctx: CommandContext) -> None:
    page = ctx.page
    if not page.has_crashed:
        page.raise_if_blocked()
    if ctx.context.options.is_attached and (page.was_there or len(ctx.context.open_pages) == 1):
        message = "in a browser that pytest-aite did not start, the last window and those that were there stay open"
        raise Failure(Reason.NOT_ALLOWED, message, is_of_script=True)
    page.is_closing = True
    page.driver.close(runs_before_unload=True)
    await _await_closing(ctx, page)


async def _await_closing(ctx: CommandContext, page: Page) -> None:
    async def attempt() -> None:
        if not page.is_closed:
            if not page.has_crashed:
                page.raise_if_blocked()
            raise RetryLater(Reason.TIMEOUT, "the tab did not close")

    with contextlib.suppress(DialogOpen):
        await ctx.retry(attempt)
