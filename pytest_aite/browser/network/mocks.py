"""Answers a page's requests in the server's place."""

from __future__ import annotations

import asyncio
import base64
import json
from dataclasses import dataclass
from http import HTTPStatus

from mycdp import fetch, network

from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.support.urls import url_holds


@dataclass
class Mock:
    source: str
    method: str
    url_part: str
    status: int
    body: str
    delay: float
    answered: int = 0


def intercept(session: Session, reads_replies: bool) -> asyncio.Future[Json]:
    # A cache or a service worker would answer before we were asked.
    session.send(network.set_cache_disabled(True))
    session.send(network.set_bypass_service_worker(True))
    stages = [fetch.RequestStage.REQUEST, *[fetch.RequestStage.RESPONSE] * reads_replies]
    return session.send(fetch.enable([fetch.RequestPattern(url_pattern="*", request_stage=one) for one in stages]))


def prepare_worker(session: Session) -> None:
    """Chrome can hold a shared worker's requests only if it was told to before the worker started."""
    session.send(fetch.enable([fetch.RequestPattern(url_pattern="about:invalid")]))


def intercept_in_worker(session: Session) -> asyncio.Future[Json]:
    session.send(network.set_cache_disabled(True))
    return session.send(fetch.enable([fetch.RequestPattern(url_pattern="*")]))


def answer(mocks: list[Mock], session: Session, paused: Json) -> Mock | None:
    """The newest matching mock answers. A request that none matches goes on."""
    request, key = paused["request"], fetch.RequestId(paused["requestId"])
    sent = {name.lower(): value for name, value in request["headers"].items()}
    asked_about = sent.get("access-control-request-method") if request["method"] == "OPTIONS" else None
    method = asked_about or request["method"]
    mock = next(
        (mock for mock in mocks[::-1] if mock.method == method and url_holds(request["url"], mock.url_part)), None
    )
    if mock is None:
        session.send(fetch.continue_request(key))
        return None
    headers = {
        "Access-Control-Allow-Origin": sent.get("origin", "*"),
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Methods": method,
        "Access-Control-Allow-Headers": sent.get("access-control-request-headers", "*"),
        "Content-Type": _content_type(mock.body, paused["resourceType"]),
    }
    status, body, delay = (204, "", 0.0) if asked_about else (mock.status, mock.body, mock.delay)
    mock.answered += not asked_about
    reply = fetch.fulfill_request(
        key,
        status,
        [fetch.HeaderEntry(name, value) for name, value in headers.items()],
        body=base64.b64encode(body.encode(errors="replace")).decode(),
        response_phrase=next((known.phrase for known in HTTPStatus if known == status), "Mocked"),
    )
    asyncio.get_running_loop().call_later(delay, session.send, reply)
    return mock


def _content_type(body: str, resource: str) -> str:
    by_use = {"Document": "text/html", "Script": "text/javascript", "Stylesheet": "text/css"}
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return f"{by_use.get(resource, 'text/plain')}; charset=utf-8"
    return f"{by_use.get(resource, 'application/json')}; charset=utf-8"
