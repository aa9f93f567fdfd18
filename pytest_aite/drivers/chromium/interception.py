"""Has Chrome hold requests, and answers them."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Mapping, Sequence

from mycdp import fetch, network

from pytest_aite.browser.network.routes import HeldRequest, HeldResponse, Interception, RequestHeld
from pytest_aite.drivers.chromium.connection import CdpCommand, Json, Session, body_in
from pytest_aite.drivers.chromium.network_events import resource_type
from pytest_aite.drivers.chromium.settings import ContextSettings
from pytest_aite.drivers.futures import mapped
from pytest_aite.results.records import ResourceType
from pytest_aite.support.access import Access
from pytest_aite.support.urls import parts_of

_MAX_BODY = 200_000


def _own_patterns(access: Access) -> list[fetch.RequestPattern]:
    """The requests that may need headers or credentials."""
    if access.proxy and access.proxy.credentials:
        return [fetch.RequestPattern("*")]
    origins = sorted(access.origins) if access.headers or access.credentials else []
    # These hold more than is needed. Each request's origin is compared once it is held.
    return [fetch.RequestPattern(f"*{parts_of(origin).hostname}*") for origin in origins]


def _enable(settings: ContextSettings, patterns: list[fetch.RequestPattern]) -> CdpCommand:
    access = settings.options.access
    answers = bool(access.credentials or (access.proxy and access.proxy.credentials))
    return fetch.enable(patterns, answers) if patterns else fetch.disable()


def holds_requests(settings: ContextSettings, *, in_worker: bool = False) -> bool:
    is_for_test = settings.intercepts_in_workers if in_worker else settings.interception is not Interception.NONE
    return is_for_test or bool(_own_patterns(settings.options.access))


def intercept_in_page(session: Session, settings: ContextSettings) -> asyncio.Future[None]:
    interception, patterns = settings.interception, _own_patterns(settings.options.access)
    if interception is Interception.WORKER_SCRIPTS:
        # Chrome starts a shared worker once it has its script, without waiting for `prepare_worker`.
        patterns.append(fetch.RequestPattern("*", network.ResourceType.OTHER))
    if interception in (Interception.NONE, Interception.WORKER_SCRIPTS):
        return session.tell(
            network.set_cache_disabled(False), network.set_bypass_service_worker(False), _enable(settings, patterns)
        )
    # A cache or a service worker would answer before we were asked.
    if interception is Interception.NAVIGATIONS:
        patterns.append(fetch.RequestPattern("*", network.ResourceType.DOCUMENT))
    else:
        session.send(network.set_cache_disabled(True))
        stages = [fetch.RequestStage.REQUEST, *[fetch.RequestStage.RESPONSE] * (interception is Interception.RESPONSES)]
        patterns = [fetch.RequestPattern("*", request_stage=stage) for stage in stages]
    session.send(network.set_bypass_service_worker(True))
    return session.tell(_enable(settings, patterns))


def prepare_worker(session: Session) -> None:
    """Chrome can hold a shared worker's requests only if it was told to before the worker started."""
    session.send(fetch.enable([fetch.RequestPattern("about:invalid")]))


def intercept_in_worker(session: Session, settings: ContextSettings) -> asyncio.Future[None]:
    if not settings.intercepts_in_workers:
        return session.tell(_enable(settings, _own_patterns(settings.options.access)))
    session.send(network.set_cache_disabled(True))
    return session.tell(_enable(settings, [fetch.RequestPattern("*")]))


def held_request(session: Session, paused: Json, settings: ContextSettings) -> RequestHeld | None:
    """One that was held only for its headers goes on at once."""
    route = FetchRoute(session, paused, settings.options.access.headers_for(paused["request"]["url"]))
    is_navigation = route.request.type is ResourceType.DOCUMENT
    if settings.intercepts_in_workers or (is_navigation and settings.interception is Interception.NAVIGATIONS):
        return RequestHeld(route)
    route.resume()
    return None


def answer_challenge(session: Session, params: Json, settings: ContextSettings) -> None:
    """Credentials that were refused are not tried again, so the page gets the refusal."""
    access, source = settings.options.access, params["authChallenge"].get("source", "Server")
    credentials = access.credentials_for(params["request"]["url"], is_of_proxy=source == "Proxy")
    if credentials and (key := (params["requestId"], source)) not in settings.challenged:
        settings.challenged.add(key)
        answer = fetch.AuthChallengeResponse("ProvideCredentials", *credentials)
    else:
        answer = fetch.AuthChallengeResponse("CancelAuth")
    session.send(fetch.continue_with_auth(fetch.RequestId(params["requestId"]), answer))


class FetchRoute:
    def __init__(self, session: Session, paused: Json, added_headers: Mapping[str, str] | None = None) -> None:
        self._session, self._key, self._added = session, fetch.RequestId(paused["requestId"]), added_headers
        sent = paused["request"]
        parts = (base64.b64decode(part.get("bytes", "")) for part in sent.get("postDataEntries", []))
        body, kind = b"".join(parts)[:_MAX_BODY].decode(errors="replace"), resource_type(paused["resourceType"])
        frame, key = paused.get("frameId", ""), paused.get("networkId")
        self.request = HeldRequest(sent["method"], sent["url"], kind, sent["headers"], body, frame, key)
        self.response: HeldResponse | None = None
        if "responseStatusCode" in paused or "responseErrorReason" in paused:
            headers = [(one["name"], one["value"]) for one in paused.get("responseHeaders", [])]
            self.response = HeldResponse(
                paused.get("responseStatusCode", 0), paused.get("responseStatusText", ""), headers
            )

    def resume(self) -> None:
        headers = None
        if self._added and not self.response:
            replaced = {name.lower() for name in self._added}
            kept = {name: value for name, value in self.request.headers.items() if name.lower() not in replaced}
            headers = [fetch.HeaderEntry(*header) for header in {**kept, **self._added}.items()]
        self._session.send(fetch.continue_request(self._key, headers=headers))

    def fail(self) -> None:
        self._session.send(fetch.fail_request(self._key, network.ErrorReason.FAILED))

    def abort(self) -> None:
        self._session.send(fetch.fail_request(self._key, network.ErrorReason.ABORTED))

    def fulfill(self, status: int, status_text: str, headers: Sequence[tuple[str, str]], body: bytes) -> None:
        entries, encoded = [fetch.HeaderEntry(*header) for header in headers], base64.b64encode(body).decode()
        self._session.send(fetch.fulfill_request(self._key, status, entries, body=encoded, response_phrase=status_text))

    def read_body(self) -> asyncio.Future[bytes]:
        return mapped(self._session.send(fetch.get_response_body(self._key)), body_in)
