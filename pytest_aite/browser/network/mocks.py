"""Answers a page's requests in the server's place."""

from __future__ import annotations

import asyncio
import json
from dataclasses import dataclass
from http import HTTPStatus

from pytest_aite.browser.network.routes import Route
from pytest_aite.results.records import ResourceType
from pytest_aite.support.urls import url_holds


@dataclass
class Mock:
    source: str
    method: str
    url_part: str
    status: int
    body: str | bytes
    delay: float
    content_type: str | None = None
    """Otherwise it is told from the body and from what asked for it."""
    aborts: bool = False
    answered: int = 0


def answer(mocks: list[Mock], route: Route) -> Mock | None:
    """The newest matching mock answers. A request that none matches goes on."""
    request = route.request
    sent = {name.lower(): value for name, value in request.headers.items()}
    asked_about = sent.get("access-control-request-method") if request.method == "OPTIONS" else None
    method = asked_about or request.method
    mock = next((mock for mock in mocks[::-1] if mock.method == method and url_holds(request.url, mock.url_part)), None)
    if mock is None:
        route.resume()
        return None
    headers = {
        "Access-Control-Allow-Origin": sent.get("origin", "*"),
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Methods": method,
        "Access-Control-Allow-Headers": sent.get("access-control-request-headers", "*"),
        "Content-Type": mock.content_type or _content_type(mock.body, request.type),
    }
    status, body, delay = (204, "", 0.0) if asked_about else (mock.status, mock.body, mock.delay)
    mock.answered += not asked_about
    phrase = next((known.phrase for known in HTTPStatus if known == status), "Mocked")
    response = status, phrase, list(headers.items()), body if isinstance(body, bytes) else body.encode(errors="replace")
    if mock.aborts and not asked_about:
        asyncio.get_running_loop().call_later(delay, route.fail)
    else:
        asyncio.get_running_loop().call_later(delay, route.fulfill, *response)
    return mock


def _content_type(body: str | bytes, resource: ResourceType) -> str:
    by_use = {
        ResourceType.DOCUMENT: "text/html",
        ResourceType.SCRIPT: "text/javascript",
        ResourceType.STYLESHEET: "text/css",
    }
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return f"{by_use.get(resource, 'text/plain')}; charset=utf-8"
    return f"{by_use.get(resource, 'application/json')}; charset=utf-8"
