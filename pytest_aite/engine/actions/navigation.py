"""`start`, `goto`, `reload`, `back` and `forward`."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable

from pytest_aite.browser.driver import NavigationResult
from pytest_aite.browser.errors import Crashed, DialogOpen, NoAnswer, ProtocolError
from pytest_aite.browser.frames import Document
from pytest_aite.browser.page import Page
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.context.script_urls import absolute
from pytest_aite.engine.locators.readiness import Readiness, not_allowed
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.results import Reason
from pytest_aite.results.network_errors import NetworkErrorKind, kind_of

_POLL_SECONDS = 0.25
"""A navigation that a page has asked for may lapse with no event."""


@handles("start", "goto")
async def goto(ctx: CommandContext) -> None:
    ctx.session.asked_url = absolute(ctx, ctx.command.values[0])
    await _open(ctx, ctx.session.asked_url)


async def open_home(ctx: CommandContext) -> None:
    """A blank tab shows no session. A page that refuses the visitor is left for the caller to judge."""
    if ctx.page.url != "about:blank" or not ctx.options.base_url:
        return
    timeout, ctx.timeout = ctx.timeout, max(ctx.timeout, MIN_LOAD_SECONDS)
    ctx.restart_clock()
    try:
        await _open(ctx, ctx.options.base_url)
    except Failure as failure:
        if failure.found not in ("401", "403"):
            raise
    ctx.timeout = timeout
    ctx.restart_clock()


async def _open(ctx: CommandContext, url: str) -> None:
    if ctx.context.hosts.refuses(url):
        raise Failure(Reason.NOT_ALLOWED, not_allowed(url))
    page = await _prepare(ctx)
    arrivals = page.frames.main.arrivals
    try:
        result = await page.unless_blocked(page.driver.navigate(url), ctx.time_left) or NavigationResult()
    except DialogOpen:
        await _arrive(ctx, page, lambda: page.frames.main.arrivals > arrivals)
        return
    except NoAnswer:
        page.driver.stop_loading()
        raise Failure(Reason.NAVIGATION, f"{url} did not answer in time") from None
    except ProtocolError as error:
        raise Failure(Reason.NAVIGATION, f"{url} cannot be opened: {error}") from None
    document = page.frames.documents[result.loader or page.frames.main.loader]
    if result.is_download or result.error:
        if result.is_download or document.status:
            _judge_status(ctx, document, url)
        if result.error and not result.is_download and not document.is_expected:
            raise Failure(
                Reason.NAVIGATION, f"{url} could not be loaded: {result.error.description}", network_error=result.error
            )
        if kind_of(result.error) is NetworkErrorKind.ABORTED:
            return
    await _arrive(ctx, page, lambda: page.frames.main.arrivals > arrivals or not result.loader, document)


@handles("reload")
async def reload(ctx: CommandContext) -> None:
    page = await _prepare(ctx)
    arrivals = page.frames.main.arrivals
    page.driver.reload()
    await _arrive(ctx, page, lambda: page.frames.main.arrivals > arrivals)


@handles("back", "forward")
async def travel(ctx: CommandContext) -> None:
    """`back` and `forward`."""
    is_back = ctx.command.statement.keyword == "back"
    page = await _prepare(ctx)

    async def set_off() -> Callable[[], bool]:
        # The history is not final until the navigation of an earlier click has ended.
        if page.frames.main.pending_url is not None:
            raise RetryLater(Reason.NAVIGATION, f"{page.frames.main.pending_url} has not answered yet", retry_in=0.25)
        try:
            history = await ctx.answer(page.driver.history(), page)
            at = history.index + (-1 if is_back else 1)
            url = history.urls[at] if 0 <= at < len(history.urls) else None
            if url is None or (at == 0 and url == "about:blank"):
                raise Failure(Reason.NAVIGATION, f"this tab has no {'earlier' if is_back else 'later'} page")
            # An entry with the same URL may be a step that only a frame took.
            frames = list(page.frames.by_id.values()) if url == page.url else [page.frames.main]
            arrivals = sum(frame.arrivals for frame in frames)
            with contextlib.suppress(DialogOpen):
                await ctx.answer(history.go_to(at), page)
        except ProtocolError as error:
            raise RetryLater(Reason.NAVIGATION, f"the tab's history cannot be used: {error}", retry_in=0.05) from None
        return lambda: sum(frame.arrivals for frame in frames) > arrivals

    await _arrive(ctx, page, await ctx.retry(set_off))


async def _prepare(ctx: CommandContext) -> Page:
    page = ctx.page
    # Loading a page is the way out of a crash.
    with contextlib.suppress(Crashed):
        page.raise_if_blocked()
        await _await_earlier_navigation(ctx, page)
        await ctx.retry(lambda: before_action(ctx))
    page.has_crashed = False
    return page


async def _await_earlier_navigation(ctx: CommandContext, page: Page) -> None:
    """Leaving now would cancel the form that the last click has submitted. One that hangs is left all the same."""
    began, limit = time.monotonic(), ctx.session.last_action_at + ctx.test.timeout
    while (url := page.frames.main.pending_url) is not None and time.monotonic() < limit and not ctx.test.is_stopping:
        ctx.note_wait(f"{url} has not answered yet")
        await asyncio.wait([ctx.context.changes.next()], timeout=min(limit - time.monotonic(), _POLL_SECONDS))
        page.raise_if_blocked()
    ctx.deadline += time.monotonic() - began


async def _arrive(
    ctx: CommandContext, page: Page, has_arrived: Callable[[], bool], asked_for: Document | None = None
) -> None:
    frame = page.frames.main

    async def attempt() -> None:
        if page.is_closed:
            return
        document = page.frames.document_of(frame)
        # A page that sends the visitor on by script is judged by where that ends.
        if has_arrived() and frame.pending_url is None:
            is_wanted_one = asked_for is not None and asked_for.status == ctx.command.option("status", 0)
            if document.status and (asked_for in (None, document) or not is_wanted_one):
                _judge_status(ctx, document, frame.url)
            if (frame.is_error_page and document.is_expected) or frame.url == "about:blank":
                return
        page.raise_if_blocked()
        if not has_arrived():
            raise RetryLater(Reason.NAVIGATION, f"{frame.pending_url or 'the page'} did not answer in time")
        await search(ctx, Query(), Readiness.NAVIGATED)
        if page.frames.document_of(frame) is not document:
            raise RetryLater(Reason.NAVIGATION, "the page keeps sending the visitor on", retry_in=0)

    async def wait() -> None:
        try:
            await ctx.retry(attempt)
        except DialogOpen:
            ctx.session.after_dialog = resume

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
