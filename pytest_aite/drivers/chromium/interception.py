"""Has Chrome hold requests, and answers them."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Sequence

from mycdp import fetch, network

from pytest_aite.browser.network.routes import HeldRequest, HeldResponse, Interception
from pytest_aite.drivers.chromium.connection import Json, Session, body_in, mapped
from pytest_aite.drivers.chromium.network_events import resource_type

_MAX_BODY = 200_000


def intercept_in_page(session: Session, interception: Interception) -> asyncio.Future[None]:
    if interception is Interception.NONE:
        return session.tell(
            network.set_cache_disabled(False), network.set_bypass_service_worker(False), fetch.disable()
        )
    # A cache or a service worker would answer before we were asked.
    if interception is Interception.NAVIGATIONS:
        patterns = [fetch.RequestPattern("*", network.ResourceType.DOCUMENT)]
    else:
        session.send(network.set_cache_disabled(True))
        stages = [fetch.RequestStage.REQUEST, *[fetch.RequestStage.RESPONSE] * (interception is Interception.RESPONSES)]
        patterns = [fetch.RequestPattern("*", request_stage=stage) for stage in stages]
    session.send(network.set_bypass_service_worker(True))
    return session.tell(fetch.enable(patterns))


def prepare_worker(session: Session) -> None:
    """Chrome can hold a shared worker's requests only if it was told to before the worker started."""
    session.send(fetch.enable([fetch.RequestPattern("about:invalid")]))


def intercept_in_worker(session: Session) -> asyncio.Future[None]:
    session.send(network.set_cache_disabled(True))
    return session.tell(fetch.enable([fetch.RequestPattern("*")]))


class FetchRoute:
    def __init__(self, session: Session, paused: Json) -> None:
        self._session, self._key = session, fetch.RequestId(paused["requestId"])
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
        self._session.send(fetch.continue_request(self._key))

    def abort(self) -> None:
        self._session.send(fetch.fail_request(self._key, network.ErrorReason.ABORTED))

    def fulfill(self, status: int, status_text: str, headers: Sequence[tuple[str, str]], body: bytes) -> None:
        entries, encoded = [fetch.HeaderEntry(*header) for header in headers], base64.b64encode(body).decode()
        self._session.send(fetch.fulfill_request(self._key, status, entries, body=encoded, response_phrase=status_text))

    def read_body(self) -> asyncio.Future[bytes]:
        return mapped(self._session.send(fetch.get_response_body(self._key)), body_in)
