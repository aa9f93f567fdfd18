"""Which hosts may be probed, and how far."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.faults import request_fault
from pytest_aite.diagnosis.relevance import is_own, why_request_is_noise
from pytest_aite.results.diagnosis import Layer
from pytest_aite.results.records import RequestRecord, ResourceType
from pytest_aite.support.access import Access
from pytest_aite.support.credentials import HIDDEN
from pytest_aite.support.urls import host_in, origin_of

MAX_HOSTS = 4


@dataclass(frozen=True)
class ProbeTarget:
    url: str
    may_fetch: bool = False
    is_allowed: bool = False
    is_of_browser: bool = True
    address: str | None = None
    """Where the browser found the host."""
    access: Access = field(default_factory=Access)

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    @property
    def is_secure(self) -> bool:
        return self.url.startswith(("https:", "wss:"))


def targets_of(evidence: Evidence) -> list[ProbeTarget]:
    """The hosts with which the failing step had trouble. Where a host answered well, that is observation enough."""
    chosen: dict[str, ProbeTarget] = {}
    for request in sorted(evidence.requests, key=lambda one: (not is_own(one.url, evidence), -one.began)):
        if origin_of(request.url) not in chosen and host_in(request.url) and _is_to_probe(request, evidence):
            is_allowed = evidence.hosts.allows(host_in(request.url))
            chosen[origin_of(request.url)] = ProbeTarget(
                request.url,
                is_allowed and _may_repeat(request),
                is_allowed,
                request.kind is not ResourceType.RUNNER,
                request.address,
            )
    return list(chosen.values())[:MAX_HOSTS]


def _is_to_probe(request: RequestRecord, evidence: Evidence) -> bool:
    if evidence.symptom.reason is None and request.is_top_document:
        return True
    if request.ended is not None and request.ended < evidence.times.step:
        return False
    fault = request_fault(request, evidence)
    is_network_trouble = fault is not None and fault.layer is not Layer.BROWSER and not request.is_ok
    return is_network_trouble and why_request_is_noise(request, evidence) is None


def _may_repeat(request: RequestRecord) -> bool:
    """An address with a token may work only once, and a server that is still at a request gets no second one."""
    is_under_way = request.sends > 0 and request.status is None and not request.has_network_error
    is_whole = not any(mark in request.url for mark in (HIDDEN, "[secret]", "…"))
    return request.method == "GET" and request.kind is not ResourceType.WEBSOCKET and is_whole and not is_under_way
