"""Confirms that a control holds what was typed or chosen, at once and again before the next action."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Awaitable, Callable

from pytest_aite.browser.errors import AgentGone, DialogOpen, PageClosed
from pytest_aite.engine.actions.input.actionability import ElementHandle
from pytest_aite.engine.context.command_context import CommandContext, Due, Recheck
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.settling import await_settled
from pytest_aite.results import Reason

_CHANGED_LATER = ", since the page changed it afterwards. If it is meant to, end the line in unverified"
Confirm = Callable[[CommandContext], Awaitable[None]]
"""Raises RetryLater while the control holds something else."""


async def require_held(
    ctx: CommandContext,
    element: ElementHandle,
    confirm: Confirm,
    *,
    again: Callable[[], bool] = lambda: True,
    lasting: Confirm | None = None,
) -> None:
    """A page that has moved on took the input. `lasting` is what must still hold after other fields were typed into."""

    def is_leaving() -> bool:
        return not element.view.agent.is_linked or element.page.frames.main.pending_url is not None

    async def attempt(current: CommandContext, judge: Confirm = confirm) -> None:
        with contextlib.suppress(AgentGone, PageClosed, DialogOpen):
            if not is_leaving():
                await judge(current)

    async def recheck(later: CommandContext, judge: Confirm = confirm) -> None:
        # The answer to a request that the input caused may undo it.
        with contextlib.suppress(Failure, AgentGone, PageClosed, DialogOpen):
            if not is_leaving() and (_is_loading(later, element) or loading.ended != ended):
                await await_settled(later, awaits_mocks=False)
        try:
            await later.retry(lambda: attempt(later, judge))
        except Failure as failure:
            failure.message += _CHANGED_LATER * (failure.reason is Reason.MISMATCH)
            raise

    async def is_explained(later: CommandContext) -> bool:
        try:
            await attempt(later)
        except RetryLater:
            return True
        return False

    subject = (element.view.agent.name, element.facts["id"])
    ctx.rechecks[:] = [one for one in ctx.rechecks if one.subject != subject]
    loading = ctx.context.test.inflight.loading
    ended = loading.ended
    await ctx.retry(lambda: attempt(ctx))
    if again():
        after_typing = functools.partial(recheck, judge=lasting) if lasting else None
        ctx.rechecks.append(Recheck(ctx, recheck, Due.NEXT_ACTION, subject, is_explained, after_typing))


def _is_loading(ctx: CommandContext, element: ElementHandle) -> bool:
    return any(not load.is_delayed_by_mock for load in ctx.context.test.inflight.loading.pending(element.page.id))
