"""Holds each navigation of a page until it has been judged."""

from __future__ import annotations

import asyncio
import base64

from mycdp import fetch, network

from pytest_aite.browser.channels.pipe import Json, Session

_MAX_BODY = 200_000


def intercept(session: Session) -> asyncio.Future[Json]:
    # A navigation that a service worker answers would not be held.
    session.send(network.set_bypass_service_worker(True))
    return session.send(fetch.enable([fetch.RequestPattern("*", network.ResourceType.DOCUMENT)]))


def body_of(request: Json) -> str:
    parts = (base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", []))
    return b"".join(parts)[:_MAX_BODY].decode(errors="replace")


def settle(session: Session, paused: Json, *, may_pass: bool) -> None:
    """An aborted navigation leaves the page as it is."""
    key = fetch.RequestId(paused["requestId"])
    session.send(fetch.continue_request(key) if may_pass else fetch.fail_request(key, network.ErrorReason.ABORTED))
