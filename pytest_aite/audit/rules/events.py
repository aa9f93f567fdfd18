"""What the page threw, logged and failed to load."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.audit.purposes import plain
from pytest_aite.audit.rule import Fault, Severity, rule
from pytest_aite.audit.visit import Visit
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.results.records import API_TYPES, MessageType, RequestRecord, ResourceType
from pytest_aite.support.credentials import redact_text
from pytest_aite.support.url_purposes import is_meant_to_stay_open
from pytest_aite.support.urls import is_same_site, parts_of

SLOW_SECONDS = 3.0
FROZEN_SECONDS = 3.0
_REFUSALS = (400, 401, 403, 409, 422, 429)
"""How a server turns down what was typed, or a visitor who is not signed in."""


def _said(visit: Visit, *kinds: MessageType) -> Iterator[Fault]:
    for message in visit.messages:
        # A framework may log a format first, and its words after it.
        first = re.sub(r"\A(\s*%[sdifoOc])+\s*", "", message.text).partition("\n")[0]
        text = redact_text(first).removeprefix("Uncaught ")
        if message.kind in kinds and "ResizeObserver loop" not in text and not visit.is_noise(message.source):
            is_foreign = message.source.startswith("http") and not is_same_site(message.source, visit.page.url)
            place = f" ({visit.named(message.source)}:{message.line})" if message.source else ""
            yield Fault(f"{text}{place}", plain(text), severity=Severity.LOW if is_foreign else None)


@rule("exception", "high", "The page throws an exception", needs="events")
def exception(visit: Visit) -> Iterator[Fault]:
    return _said(visit, MessageType.EXCEPTION, MessageType.REJECTION)


@rule("console-error", "medium", "The page logs an error", needs="events")
def console_error(visit: Visit) -> Iterator[Fault]:
    return _said(visit, MessageType.ERROR, MessageType.CAUGHT, MessageType.POLICY, MessageType.REFUSED)


def _trouble_of(request: RequestRecord) -> str | None:
    if request.is_mocked or request.is_expected:
        return None
    if (request.status or 0) >= 400:
        return f"answered {request.status}"
    return f"failed: {request.error}" if request.has_network_error else None


def _fault_of(visit: Visit, request: RequestRecord, trouble: str, severity: Severity | None = None) -> Fault:
    is_own = is_same_site(request.url, visit.page.url)
    key = f"{request.method} {'' if is_own else parts_of(request.url).netloc}{parts_of(request.url).path}"
    return Fault(
        f"{request.method} {visit.named(request.url)} {trouble}", plain(key), 0, severity if is_own else Severity.LOW
    )


@rule("failed-request", "high", "A request fails", needs="events")
def failed_request(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    # These have rules of their own.
    named_elsewhere = {*page.blocking, *(one.url for one in (*page.images, *page.media)), *visit.dead_ends}
    for request in visit.requests:
        is_refusal = request.status == 401 or (
            request.status in _REFUSALS and (is_write(request) or request.is_top_document)
        )
        trouble = _trouble_of(request)
        if (
            trouble
            and not is_refusal
            and request.first_url not in named_elsewhere
            and not visit.is_noise(request.url, request)
        ):
            is_grave = request.is_top_document or (request.kind in API_TYPES and (request.status or 500) >= 500)
            yield _fault_of(visit, request, trouble, None if is_grave else Severity.MEDIUM)


@rule("blocking-resource", "high", "A style or a script that the page waits for does not load")
def blocking_resource(visit: Visit) -> Iterator[Fault]:
    for request in visit.requests:
        if request.first_url in visit.page.blocking and (trouble := _trouble_of(request)):
            yield _fault_of(visit, request, trouble)


@rule("slow-reply", "medium", "A response takes over 3 s", needs="events")
def slow_reply(visit: Visit) -> Iterator[Fault]:
    for request in visit.requests:
        is_stream = request.kind in (
            ResourceType.MEDIA,
            ResourceType.WEBSOCKET,
            ResourceType.EVENT_SOURCE,
        ) or is_meant_to_stay_open(request.url)
        is_stream |= "event-stream" in request.headers.get("content-type", "")
        is_open = request.ended is None
        seconds = (request.ended or visit.now) - request.began
        if is_stream or seconds <= SLOW_SECONDS or request.is_mocked or visit.is_noise(request.url, request):
            continue
        if not is_open and request.status:
            yield _fault_of(visit, request, f"took {seconds:.1f} s")
        elif is_open and request.status is None and request.loader == visit.page.document:
            # It may be a long poll.
            yield _fault_of(visit, request, f"has no answer after {seconds:.0f} s", Severity.LOW)


@rule("duplicate-post", "high", "One action sends the same data twice", needs="steps")
def duplicate_post(visit: Visit) -> Iterator[Fault]:
    for step in visit.steps:
        writes = [one for one in step.requests if one.method == "POST" and not visit.is_noise(one.url, one)]
        for at, request in enumerate(writes if step.verb != "doubleClick" else ()):
            # After a failure it is a retry, and some APIs read by POST.
            is_read = re.search("graphql|search|query|poll|ping|heartbeat", request.url, re.IGNORECASE)
            if not _trouble_of(request) and any(one.fingerprint == request.fingerprint for one in writes[at + 1 :]):
                is_doubtful = is_read or not (step.is_click or step.is_enter) or (step.control and step.control.url)
                fault = _fault_of(visit, request, "was sent twice", Severity.LOW if is_doubtful else None)
                yield Fault(fault.message, fault.key, visit.element_of(step), fault.severity)


@rule("endless-loading", "medium", "Loading never ends")
def endless_loading(visit: Visit) -> Iterator[Fault]:
    for sign in visit.page.busy:
        yield Fault(f"{sign.text} is still shown after {visit.waited:.0f} s", plain(sign.text), sign.id)


@rule("frozen-page", "high", "The page freezes", needs="events")
def frozen_page(visit: Visit) -> Iterator[Fault]:
    if visit.frozen_for >= FROZEN_SECONDS:
        message = f"A script kept the page from answering for at least {FROZEN_SECONDS:.0f} s"
        yield Fault(message, plain(parts_of(visit.page.url).path))
