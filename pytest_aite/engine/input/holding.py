"""Confirms that a control holds what was typed or chosen, at once and again before the next action."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Awaitable, Callable

from pytest_aite.browser.errors import AgentGone, DialogOpen, TabClosed
from pytest_aite.engine.call import Call, Due, Recheck
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.input.reach import Chosen
from pytest_aite.engine.settling import await_settled
from pytest_aite.results import Reason

_CHANGED_LATER = ", since the page changed it afterwards. If it is meant to, end the line in unverified"
Confirm = Callable[[Call], Awaitable[None]]
"""Raises NotYet while the control holds something else."""


async def require_held(
    call: Call,
    chosen: Chosen,
    confirm: Confirm,
    *,
    again: Callable[[], bool] = lambda: True,
    lasting: Confirm | None = None,
) -> None:
    """A page that has moved on took the input. `lasting` is what must still hold after other fields were typed into."""

    def is_leaving() -> bool:
        return not chosen.view.agent.is_linked or chosen.tab.frames.main.heading_to is not None

    async def attempt(current: Call, judge: Confirm = confirm) -> None:
        with contextlib.suppress(AgentGone, TabClosed, DialogOpen):
            if not is_leaving():
                await judge(current)

    async def recheck(later: Call, judge: Confirm = confirm) -> None:
        # The answer to a request that the input caused may undo it.
        with contextlib.suppress(Failure, AgentGone, TabClosed, DialogOpen):
            if not is_leaving() and (_is_loading(later, chosen) or loading.ended != ended):
                await await_settled(later, awaits_mocks=False)
        try:
            await later.until(lambda: attempt(later, judge))
        except Failure as failure:
            failure.message += _CHANGED_LATER * (failure.reason is Reason.MISMATCH)
            raise

    async def is_explained(later: Call) -> bool:
        try:
            await attempt(later)
        except NotYet:
            return True
        return False

    subject = (chosen.view.agent.name, chosen.facts["id"])
    call.stage.rechecks = [one for one in call.stage.rechecks if one.subject != subject]
    loading = call.context.around.traffic.loading
    ended = loading.ended
    await call.until(lambda: attempt(call))
    if again():
        after_typing = functools.partial(recheck, judge=lasting) if lasting else None
        call.stage.rechecks.append(Recheck(call, recheck, Due.NEXT_ACTION, subject, is_explained, after_typing))


def _is_loading(call: Call, chosen: Chosen) -> bool:
    return any(not load.is_delayed_by_mock for load in call.context.around.traffic.loading.pending(chosen.tab.id))
