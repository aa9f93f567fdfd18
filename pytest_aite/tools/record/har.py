"""The pages and API calls of a recording, and their HAR 1.2 form."""

from __future__ import annotations

import asyncio
import functools
import importlib.metadata
import json
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from pytest_aite.browser import events
from pytest_aite.browser.agent_types import Json
from pytest_aite.results.records import API_TYPES, HARMLESS_HEADERS, ResourceType
from pytest_aite.support.credentials import HIDDEN, is_credential_name, redact_text, redact_urls

MAX_EXCHANGES = 5000
MAX_BODY = 20_000
_SHOWN_HEADERS = HARMLESS_HEADERS | {"accept", "accept-language", "origin", "user-agent", "x-requested-with"}
Redact = Callable[[str], str]


@dataclass
class HarEntry:
    seconds: float
    """Since the recording began."""
    request: events.RequestStarted
    response: events.Response | None = None
    ended: float | None = None
    body: str | None = None

    @property
    def is_api_call(self) -> bool:
        return self.request.type in API_TYPES

    def in_brief(self, redact: Redact) -> str:
        path = urlsplit(redact(self.request.url))._replace(scheme="", netloc="").geturl()
        outcome = self.response.status if self.response else "no response"
        return f"{self.request.method} {redact_urls(path)[:200]} {outcome}"


class HarLog:
    def __init__(self) -> None:
        self.all: deque[HarEntry] = deque(maxlen=MAX_EXCHANGES)
        self._open: dict[str, HarEntry] = {}

    def follow(self, event: events.NetworkEvent, seconds: float) -> None:
        known = self._open.get(event.id)
        match event:
            case events.RequestStarted() if event.type in (*API_TYPES, ResourceType.DOCUMENT):
                if known and event.redirect:
                    known.response, known.ended = event.redirect, event.timestamp
                if event.url.startswith("http"):
                    self.all.append(HarEntry(seconds, event))
                    self._open[event.id] = self.all[-1]
            case events.ResponseReceived() if known:
                known.response = event.response
            case events.RequestFinished() | events.RequestFailed() if known:
                self._open.pop(event.id).ended = event.timestamp
                is_json = known.is_api_call and known.response and "json" in known.response.mime_type
                if is_json and isinstance(event, events.RequestFinished):
                    event.read_body().add_done_callback(functools.partial(_keep_body, known))


def _keep_body(entry: HarEntry, read: asyncio.Future[bytes]) -> None:
    if not read.cancelled() and not read.exception():
        body = read.result().decode(errors="replace")
        entry.body = body if len(body) <= MAX_BODY else None


def har_of(exchanges: Iterable[HarEntry], redact: Redact) -> str:
    creator = {"name": "pytest-aite", "version": importlib.metadata.version("pytest-aite")}
    log = {"version": "1.2", "creator": creator, "entries": [_entry(one, redact) for one in exchanges]}
    return json.dumps({"log": log}, indent=1) + "\n"


def _entry(exchange: HarEntry, redact: Redact) -> Json:
    request, response = exchange.request, exchange.response or events.Response(0, {})
    url, protocol = redact_urls(redact(request.url)), response.protocol
    milliseconds = round(max(0, (exchange.ended or 0) - request.timestamp) * 1000, 1)
    common = {"httpVersion": protocol.upper(), "cookies": [], "headersSize": -1, "bodySize": -1}
    sent = common | {
        "method": request.method,
        "url": url,
        "headers": _headers(request.headers, redact),
        "queryString": [{"name": name, "value": value} for name, value in parse_qsl(urlsplit(url).query)],
    }
    if request.body is not None:
        kind = _header(request.headers, "content-type")
        is_readable = "json" in kind or "urlencoded" in kind
        sent["postData"] = {"mimeType": kind, "text": _body(request.body, redact) if is_readable else HIDDEN}
    content = {"size": len((exchange.body or "").encode(errors="replace")), "mimeType": response.mime_type}
    return {
        "startedDateTime": datetime.fromtimestamp(request.wall_time, UTC).isoformat(timespec="milliseconds"),
        "time": milliseconds,
        "request": sent,
        "response": common
        | {
            "status": response.status,
            "statusText": response.status_text,
            "headers": _headers(response.headers, redact),
            "content": content | ({"text": _body(exchange.body, redact)} if exchange.body else {}),
            "redirectURL": redact_urls(redact(_header(response.headers, "location"))),
        },
        "cache": {},
        "timings": {"send": 0, "wait": milliseconds, "receive": 0},
    }


def _header(headers: dict[str, str], wanted: str) -> str:
    return next((value for name, value in headers.items() if name.lower() == wanted), "")


def _headers(headers: Json, redact: Redact) -> list[Json]:
    return [
        {"name": name, "value": redact(value) if name.lower() in _SHOWN_HEADERS else HIDDEN}
        for name, value in headers.items()
    ]


def _body(text: str, redact: Redact) -> str:
    try:
        return json.dumps(_hidden_in(json.loads(text), redact), ensure_ascii=False)
    except (ValueError, RecursionError):
        return redact_text(redact(text))


def _hidden_in(value: object, redact: Redact) -> object:
    """It stays JSON."""
    if isinstance(value, dict):
        return {
            redact(name): HIDDEN if is_credential_name(name) else _hidden_in(inner, redact)
            for name, inner in value.items()
        }
    if isinstance(value, list):
        return [_hidden_in(inner, redact) for inner in value]
    shown = redact_text(redact(str(value)))
    return value if shown == str(value) else shown
