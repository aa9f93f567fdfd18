"""Judges a condition of whose changes no page tells, by looking at it again and again."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Iterator

from pytest_aite.browser.errors import AgentGone
from pytest_aite.engine.assertions.conditions import MatchResult
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.readiness import Readiness, readable_page
from pytest_aite.engine.locators.settling import await_settled
from pytest_aite.language.grammar import Trait
from pytest_aite.results import Reason

_POLL_SECONDS = 0.05
_UNMET = (Reason.MISMATCH, Reason.NOT_FOUND, Reason.NOT_VISIBLE, Reason.AMBIGUOUS)
Look = Callable[[], Awaitable[MatchResult]]


@contextlib.contextmanager
def own_reason(ctx: CommandContext) -> Iterator[None]:
    """That of `wait` or `require`."""
    try:
        yield
    except Failure as failure:
        if failure.reason in _UNMET:
            failure.reason = Reason(ctx.verb.fails_as or failure.reason)
        raise


async def poll(ctx: CommandContext, look: Look) -> None:
    async def until_it_holds() -> None:
        if not (result := await look()).holds:
            raise RetryLater(Reason.MISMATCH, result.message, result.wanted, result.found, retry_in=_POLL_SECONDS)

    with own_reason(ctx):
        await (_never(ctx, look) if ctx.verb.traits & Trait.NEGATES else ctx.retry(until_it_holds))


async def _never(ctx: CommandContext, look: Look) -> None:
    async def refuse_if_held() -> None:
        if (result := await look()).holds:
            wanted = result.wanted and f"not {result.wanted}"
            raise Failure(Reason.MISMATCH, "the condition held, if only for a moment", wanted, result.found)

    async def when_settled() -> None:
        if readable_page(ctx, Readiness.OK_STATUS).url != "about:blank":
            await await_settled(ctx)
        await refuse_if_held()

    async def until_the_timeout() -> None:
        with contextlib.suppress(RetryLater, AgentGone):
            await refuse_if_held()
        if ctx.time_left:
            raise RetryLater(Reason.TIMEOUT, "", retry_in=_POLL_SECONDS)

    for attempt in (when_settled, until_the_timeout, when_settled):
        ctx.restart_clock()
        await ctx.retry(attempt)
