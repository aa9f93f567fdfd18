"""Confirms that a control holds what was typed or chosen, at once and again before the next action."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable

from pytest_aite.browser.errors import AgentGone, DialogOpen, TabClosed
from pytest_aite.engine.call import Call, Due, Recheck
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.input.reach import Chosen
from pytest_aite.engine.settling import await_settled
from pytest_aite.results import Reason

Confirm = Callable[[Call], Awaitable[None]]
"""Raises NotYet while the control holds something else."""


async def require_held(
    call: Call, chosen: Chosen, confirm: Confirm, *, again: Callable[[], bool] = lambda: True
) -> None:
    """A page that has moved on took the input."""

    def is_leaving() -> bool:
        return not chosen.view.agent.is_linked or chosen.tab.frames.main.heading_to is not None

    async def attempt(current: Call) -> None:
        with contextlib.suppress(AgentGone, TabClosed, DialogOpen):
            if not is_leaving():
                await confirm(current)

    async def recheck(later: Call) -> None:
        # The answer to a request that the input caused may undo it.
        with contextlib.suppress(Failure, AgentGone, TabClosed, DialogOpen):
            if not is_leaving() and (_is_loading(later, chosen) or loading.ended != ended):
                await await_settled(later, awaits_mocks=False)
        try:
            await later.until(lambda: attempt(later))
        except Failure as failure:
            failure.message += ", since the page changed it afterwards" * (failure.reason is Reason.MISMATCH)
            raise

    async def is_explained(later: Call) -> bool:
        try:
            await attempt(later)
        except NotYet:
            return True
        return False

    loading = call.context.around.traffic.loading
    ended = loading.ended
    await call.until(lambda: attempt(call))
    if again():
        call.stage.rechecks.append(Recheck(call, recheck, Due.NEXT_ACTION, is_moot=is_explained))


def _is_loading(call: Call, chosen: Chosen) -> bool:
    return any(not load.is_delayed_by_mock for load in call.context.around.traffic.loading.pending(chosen.tab.id))
