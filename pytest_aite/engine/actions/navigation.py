"""`start`, `goto`, `reload`, `back` and `forward`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from mycdp import page

from pytest_aite.browser.errors import Crashed, DialogOpen, NoAnswer, ProtocolError
from pytest_aite.browser.frames import Document
from pytest_aite.browser.tab import Page
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.script_urls import absolute
from pytest_aite.engine.locators.readiness import Readiness, not_allowed
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.results import Reason


async def goto(ctx: CommandContext) -> None:
    ctx.stage.asked_url = absolute(ctx, ctx.command.values[0])
    await _open(ctx, ctx.stage.asked_url)


async def open_home(ctx: CommandContext) -> None:
    """A blank tab shows no session. A page that refuses the visitor is left for the caller to judge."""
    if ctx.tab.url != "about:blank" or not ctx.stage.base_url:
        return
    timeout, ctx.timeout = ctx.timeout, max(ctx.timeout, MIN_LOAD_SECONDS)
    ctx.restart_clock()
    try:
        await _open(ctx, ctx.stage.base_url)
    except Failure as failure:
        if failure.found not in ("401", "403"):
            raise
    ctx.timeout = timeout
    ctx.restart_clock()


async def _open(ctx: CommandContext, url: str) -> None:
    if ctx.context.hosts.refuses(url):
        raise Failure(Reason.NOT_ALLOWED, not_allowed(url))
    tab = await _prepare(ctx)
    arrivals = tab.frames.main.arrivals
    try:
        reply = await tab.unless_blocked(tab.session.send(page.navigate(url)), ctx.time_left) or {}
    except DialogOpen:
        await _arrive(ctx, tab, lambda: tab.frames.main.arrivals > arrivals)
        return
    except NoAnswer:
        tab.session.send(page.stop_loading())
        raise Failure(Reason.NAVIGATION, f"{url} did not answer in time") from None
    except ProtocolError as error:
        raise Failure(Reason.NAVIGATION, f"{url} cannot be opened: {error}") from None
    document = tab.frames.documents[reply.get("loaderId", tab.frames.main.loader)]
    if reply.get("isDownload") or reply.get("errorText"):
        if reply.get("isDownload") or document.status:
            _judge_status(ctx, document, url)
        if not reply.get("isDownload") and not document.is_expected:
            raise Failure(Reason.NAVIGATION, f"{url} could not be loaded: {reply['errorText']}")
        if reply["errorText"] == "net::ERR_ABORTED":
            return
    await _arrive(ctx, tab, lambda: tab.frames.main.arrivals > arrivals or "loaderId" not in reply, document)


async def reload(ctx: CommandContext) -> None:
    tab = await _prepare(ctx)
    arrivals = tab.frames.main.arrivals
    tab.session.send(page.reload())
    await _arrive(ctx, tab, lambda: tab.frames.main.arrivals > arrivals)


async def travel(ctx: CommandContext) -> None:
    """`back` and `forward`."""
    is_back = ctx.command.statement.keyword == "back"
    tab = await _prepare(ctx)

    async def set_off() -> Callable[[], bool]:
        # The history is not final until the navigation of an earlier click has ended.
        if tab.frames.main.pending_url is not None:
            raise RetryLater(Reason.NAVIGATION, f"{tab.frames.main.pending_url} has not answered yet", retry_in=0.25)
        try:
            history = await ctx.answer(tab.session.send(page.get_navigation_history()), tab)
            at = history["currentIndex"] + (-1 if is_back else 1)
            entry = history["entries"][at] if 0 <= at < len(history["entries"]) else None
            if entry is None or (at == 0 and entry["url"] == "about:blank"):
                raise Failure(Reason.NAVIGATION, f"this tab has no {'earlier' if is_back else 'later'} page")
            # An entry with the same address may be a step that only a frame took.
            frames = list(tab.frames.by_id.values()) if entry["url"] == tab.url else [tab.frames.main]
            arrivals = sum(frame.arrivals for frame in frames)
            with contextlib.suppress(DialogOpen):
                await ctx.answer(tab.session.send(page.navigate_to_history_entry(entry["id"])), tab)
        except ProtocolError as error:
            raise RetryLater(Reason.NAVIGATION, f"the tab's history cannot be used: {error}", retry_in=0.05) from None
        return lambda: sum(frame.arrivals for frame in frames) > arrivals

    await _arrive(ctx, tab, await ctx.retry(set_off))


async def _prepare(ctx: CommandContext) -> Page:
    tab = ctx.tab
    # Loading a page is the way out of a crash.
    with contextlib.suppress(Crashed):
        tab.raise_if_blocked()
        await ctx.retry(lambda: before_action(ctx))
    tab.has_crashed = False
    return tab


async def _arrive(
    ctx: CommandContext, tab: Page, has_arrived: Callable[[], bool], asked_for: Document | None = None
) -> None:
    frame = tab.frames.main

    async def attempt() -> None:
        if tab.is_closed:
            return
        document = tab.frames.document_of(frame)
        # A page that sends the visitor on by script is judged by where that ends.
        if has_arrived() and frame.pending_url is None:
            is_wanted_one = asked_for is not None and asked_for.status == ctx.command.option("status", 0)
            if document.status and (asked_for in (None, document) or not is_wanted_one):
                _judge_status(ctx, document, frame.url)
            if (frame.is_error_page and document.is_expected) or frame.url == "about:blank":
                return
        tab.raise_if_blocked()
        if not has_arrived():
            raise RetryLater(Reason.NAVIGATION, f"{frame.pending_url or 'the page'} did not answer in time")
        await search(ctx, Query(), Readiness.NAVIGATED)
        if tab.frames.document_of(frame) is not document:
            raise RetryLater(Reason.NAVIGATION, "the page keeps sending the visitor on", retry_in=0)

    async def wait() -> None:
        try:
            await ctx.retry(attempt)
        except DialogOpen:
            ctx.stage.after_dialog = resume

    async def resume() -> None:
        ctx.restart_clock()
        await wait()

    await wait()


def _judge_status(ctx: CommandContext, document: Document, url: str) -> None:
    wanted, status = ctx.command.option("status"), document.status
    if status is None or (status < 400 and wanted is None) or (wanted is None and document.is_expected):
        return
    # A page that is asked for again may be confirmed from the cache.
    if wanted != status and (wanted, status) != (200, 304):
        raise Failure(Reason.NAVIGATION, f"{url} came with status {status}", str(wanted or "below 400"), str(status))
    document.is_expected = True
