"""Tells the app's own faults from what may only follow from a request that the gate has stopped."""

from __future__ import annotations

import math

from pytest_aite.audit.catalogue import RuleViolation
from pytest_aite.audit.visit import Visit
from pytest_aite.results.records import ConsoleMessage
from pytest_aite.tools.explore.request_filter import RequestFilter

_OF_MISSING_DATA = ("error-on-load", "endless-loading", "near-empty")


def own_messages(visit: Visit, request_filter: RequestFilter, since: float) -> list[ConsoleMessage]:
    """Without those that a document gave after it heard, since that time, that a stopped request had failed."""
    stopped, doubtful = {one.url for one in request_filter.stopped}, []
    for request in visit.requests:
        if request.url in stopped and not request.status and request.ended and request.ended >= since:
            is_of_top_frame = request.frame == request.tab != ""
            is_old = (
                request.loader != visit.page.document if is_of_top_frame else request.began < request_filter.loaded_at
            )
            doubtful.append((request.ended, request_filter.loaded_at if is_old else math.inf))
    return [one for one in visit.messages if not any(start <= one.at < end for start, end in doubtful)]


def may_follow_from_a_stop(violation: RuleViolation, request_filter: RequestFilter, since: float) -> bool:
    if violation.rule.needs == "steps":
        return any(one.at >= since for one in request_filter.stopped)
    return violation.id in _OF_MISSING_DATA and any(
        one.follows_action or one.at >= request_filter.loaded_at for one in request_filter.stopped
    )
