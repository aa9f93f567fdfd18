"""Whether the current page can be read, and so whether anything may be concluded from it."""

from __future__ import annotations

import time
from enum import Enum, auto

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.page import HUNG, Page
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.results import Reason
from pytest_aite.support.urls import host_of

LOAD_GRACE_SECONDS = 1.0
"""Pages often finish setting up on `load`, but one slow image must not hold up a test."""
_STATES = {
    "blank": "the tab is blank: open a page with start or goto",
    "closing": "the tab is closing",
    "unstyled": "the page's stylesheets have not loaded",
    "parsing": "the page has not finished loading",
}


class Readiness(Enum):
    ANY = auto()
    """Whatever is shown now, even on a page that is being left."""
    NAVIGATED = auto()
    """The page that the last input led to."""
    OK_STATUS = auto()
    """That page, unless it is a server's error page, from which everything is absent."""


def readable_page(ctx: CommandContext, need: Readiness) -> Page:
    """Raises RetryLater, Failure or BrowserError."""
    page = ctx.page
    page.raise_if_blocked()
    frame, document = page.frames.main, page.frames.document_of(page.frames.main)
    is_unreadable = frame.is_error_page or ctx.context.hosts.refuses(frame.url)
    if frame.pending_url is not None and (need is not Readiness.ANY or is_unreadable or page.is_out_of_reach):
        raise still_leaving(page)
    if frame.is_error_page:
        cause = (
            f"status {document.status}"
            if document.status
            else (document.error and document.error.description) or "it could not be loaded"
        )
        raise Failure(
            Reason.NAVIGATION,
            f"the browser shows its error page for {frame.url}: {cause}",
            network_error=document.error,
        )
    if is_unreadable:
        raise RetryLater(Reason.NOT_ALLOWED, not_allowed(frame.url))
    if need is Readiness.OK_STATUS and document.proves_no_absence:
        message = f"{frame.url} came with status {document.status}, so what it lacks proves nothing"
        raise RetryLater(Reason.NAVIGATION, message)
    grace = (frame.parsed_at or 0) + LOAD_GRACE_SECONDS - time.monotonic()
    if need is not Readiness.ANY and not frame.is_loaded and grace > 0 and ctx.time_left > ctx.timeout / 2:
        raise RetryLater(Reason.NAVIGATION, _STATES["parsing"], retry_in=min(grace, ctx.time_left - ctx.timeout / 2))
    return page


def top_agent(page: Page) -> Agent:
    agent = page.frames.main.agent
    if agent and agent.is_linked:
        return agent
    if page.url == "about:blank":
        raise RetryLater(Reason.NAVIGATION, _STATES["blank"])
    message = f"{page.url} has not become a page that can be read"

    async def explain() -> Failure:
        # A page may hang before its agent has answered once, and then seems only to be loading.
        if await page.is_hung():
            return Failure(Reason.TIMEOUT, HUNG, is_page_hung=True)
        return Failure(Reason.NAVIGATION, message)

    raise RetryLater(Reason.NAVIGATION, message, explain=explain)


def require_ready(state: str) -> None:
    if state != "ready":
        raise RetryLater(Reason.NAVIGATION, _STATES[state], retry_in=0.05)


def still_leaving(page: Page) -> RetryLater:
    return RetryLater(Reason.NAVIGATION, f"{page.frames.main.pending_url} has not answered yet", retry_in=0.25)


def not_allowed(url: str) -> str:
    host = host_of(url)
    return f'the host {host} is not allowed: add it to "allow" in the config' if host else f"{url} cannot be read"
