"""Waits until a page is idle, and reads it."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar, cast

from pytest_aite.audit.facts import PageSnapshot
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.errors import AgentGone
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.context.command import NO_COMMAND
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.locators.readiness import Readiness, top_agent
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.results import Reason
from pytest_aite.support.url_purposes import is_meant_to_stay_open

T = TypeVar("T")
Reading = TypeVar("Reading", bound=PageSnapshot)
LOADING_SECONDS = 5.0
"""The least that requests and spinners are given."""
_QUIET_SECONDS = 0.06
_REREAD_SECONDS = 0.1
_RESTLESS_SECONDS = 1.5
_POLL_SECONDS = 0.02
_READING_SECONDS = 60.0


async def ask_at_length(ctx: CommandContext, question: Callable[[Agent], Awaitable[T]]) -> T:
    """On a large page these take longer than a page is given to answer."""
    page = ctx.page
    return cast("T", await page.unless_blocked(question(top_agent(page)), _READING_SECONDS))


async def read(ctx: CommandContext, kind: type[Reading]) -> Reading:
    document = ctx.page.frames.main.loader
    facts = await ask_at_length(ctx, Agent.page_snapshot if kind is PageSnapshot else Agent.inspect)
    if ctx.page.frames.main.loader != document:
        raise AgentGone("the page was left")
    return kind.model_validate({**facts, "document": document})


@dataclass
class IdleWaiter:
    endless: set[str] = field(default_factory=set)
    """Requests, spinners and pages that have outlasted a whole wait, and are not waited for again."""

    async def await_idle(
        self, ctx: CommandContext, kind: type[Reading], *, seconds: float, is_early: Callable[[Reading], bool]
    ) -> Reading:
        """`seconds` is how long loading may take. Raises Failure or BrowserError."""
        waiting = ctx.for_another(NO_COMMAND, max(seconds, MIN_LOAD_SECONDS) + 1)
        began = time.monotonic()

        async def attempt() -> Reading:
            result = await search(waiting, Query(), Readiness.NAVIGATED, None)
            still = await waiting.answer(result.top.agent.still_for())
            inflight, now, here = ctx.context.test.inflight, time.monotonic(), ctx.page.url
            loading = {one.url for one in inflight.open.values() if not is_meant_to_stay_open(one.url)}
            self._wait_for(loading, now - began < seconds)
            if now - ctx.session.last_action_at < _QUIET_SECONDS:
                raise RetryLater(Reason.TIMEOUT, "the page is not idle", retry_in=_POLL_SECONDS)
            if min(still, now - inflight.quiet_since) < _QUIET_SECONDS:
                since = max(began, inflight.quiet_since) if now - began < seconds else began
                self._wait_for({f"still {here}"}, now - since < _RESTLESS_SECONDS)
            reading = await read(waiting, kind)
            self._wait_for({f"{here} {sign.text}" for sign in reading.busy}, now - began < seconds)
            if waiting.time_left and is_early(reading):
                raise RetryLater(Reason.TIMEOUT, "", retry_in=_REREAD_SECONDS)
            if ctx.page.frames.main.pending_url is not None:
                raise AgentGone("the page was left")
            return reading

        return await waiting.retry(attempt)

    def _wait_for(self, things: set[str], has_time: bool) -> None:
        if things - self.endless and has_time:
            raise RetryLater(Reason.TIMEOUT, "the page is not idle", retry_in=_POLL_SECONDS)
        self.endless |= things
