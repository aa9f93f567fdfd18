"""Absence passes only on what was really searched."""

from __future__ import annotations

from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import NotYet
from pytest_aite.engine.repairing.rewording import require_no_rewording
from pytest_aite.engine.targets.search import Survey
from pytest_aite.engine.targets.undrawn import list_holding
from pytest_aite.results import Reason


def account_for_gaps(call: Call, survey: Survey) -> None:
    """A frame that was not searched fails a check of absence that covers it. For a count it is a warning."""
    for gap in survey.gaps:
        if gap.is_scope or (gap.is_in_scope and survey.query.searches_all_hosts) or (gap.is_loading and call.time_left):
            raise NotYet(gap.reason, str(gap), retry_in=0.1)
    for gap in survey.gaps:
        call.warn(str(gap))


async def confirm_absence(call: Call, survey: Survey) -> None:
    """Call this once a search of the settled page has found nothing."""
    account_for_gaps(call, survey)
    for view in survey.top.walk() if not call.has_awaited_arrivals else ():
        if await call.ask(view.agent, "awaitArrivals", view.search):
            # An animation may be started again and again.
            call.has_awaited_arrivals = not call.time_left
            raise NotYet(Reason.TIMEOUT, "an animation has only just ended", is_due=True)
    if holder := await list_holding(call, survey):
        message = f"{survey.query.locator} is still there: it shows when {holder} is scrolled"
        raise NotYet(Reason.MISMATCH, message, "gone", "a row that was not drawn")
    await require_no_rewording(call, survey.query)
