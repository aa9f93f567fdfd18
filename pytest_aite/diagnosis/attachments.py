"""The part of the evidence that is kept with a diagnosis."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.findings import LayerFinding
from pytest_aite.diagnosis.relevance import is_shown_document
from pytest_aite.results.diagnosis import Diagnosis, Layer, SeenMessage, SeenRedirect, SeenRequest
from pytest_aite.results.records import ConsoleMessage, MessageType, RequestRecord, ResourceType

MAX_REQUESTS = 25
MAX_MESSAGES = 15
_MAX_REDIRECTS = 5


@dataclass(frozen=True)
class Sorted:
    thing: RequestRecord | ConsoleMessage
    fault: LayerFinding | None
    noise: str | None


def with_exhibits(
    diagnosis: Diagnosis, evidence: Evidence, sorted_out: list[Sorted], found: list[LayerFinding]
) -> Diagnosis:
    layers = {id(one.about): one.layer for one in sorted(found, key=_height, reverse=True) if one.is_fault}
    requests: list[SeenRequest] = []
    messages: list[SeenMessage] = []
    for one in sorted_out:
        layer = None if one.noise else layers.get(id(one.thing))
        if isinstance(one.thing, ConsoleMessage):
            if one.thing.kind is not MessageType.LOG or one.thing.at >= evidence.times.horizon:
                messages.append(_seen_message(one.thing, evidence, layer, one.noise))
        elif one.fault or not one.noise:
            requests.append(_seen_request(one.thing, evidence, layer, one.noise))
    requests.sort(
        key=lambda one: (
            not one.fault,
            not one.noise and one.kind in (ResourceType.SCRIPT, ResourceType.STYLESHEET),
            one.before_ms,
        )
    )
    messages.sort(key=lambda one: (not one.fault, one.kind in (MessageType.LOG, MessageType.WARNING), one.before_ms))
    kept = sorted(requests[:MAX_REQUESTS], key=lambda one: (not one.fault, bool(one.noise), -one.before_ms))
    document = next((one for one in evidence.requests if is_shown_document(one, evidence)), None)
    exhibits = {
        "requests": kept,
        "messages": messages[:MAX_MESSAGES],
        "left_out": len(requests[MAX_REQUESTS:]) + len(messages[MAX_MESSAGES:]),
        "security": document and (document.security if document.url.startswith("https:") else "not encrypted"),
    }
    return diagnosis.model_copy(update=exhibits)


def _height(finding: LayerFinding) -> int:
    return list(Layer).index(finding.layer)


def _seen_request(request: RequestRecord, evidence: Evidence, layer: Layer | None, noise: str | None) -> SeenRequest:
    return SeenRequest(
        method=request.last_method,
        url=request.url,
        kind=request.kind,
        redirects=[
            SeenRedirect(status=hop.status, url=hop.url, method=hop.method)
            for hop in request.redirects[:_MAX_REDIRECTS]
        ],
        status=request.status,
        error=request.cors or request.blocked or request.error,
        before_ms=_milliseconds(evidence.symptom.ended - request.began),
        duration_ms=None if request.ended is None else _milliseconds(request.ended - request.began),
        headers=request.headers,
        address=request.address,
        security=request.security,
        body=request.body or None,
        is_in_other_tab=request.tab not in ("", evidence.page.tab),
        profile=request.profile,
        fault=layer,
        noise=noise,
    )


def _seen_message(message: ConsoleMessage, evidence: Evidence, layer: Layer | None, noise: str | None) -> SeenMessage:
    return SeenMessage(
        kind=message.kind,
        text=message.text,
        place=f"{message.source}:{message.line}" if message.source else None,
        before_ms=_milliseconds(evidence.symptom.ended - message.at),
        fault=layer,
        noise=noise,
    )


def _milliseconds(seconds: float) -> int:
    return max(round(seconds * 1000), 0)
