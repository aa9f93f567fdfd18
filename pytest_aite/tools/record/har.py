"""The pages and API calls of a recording, and their HAR 1.2 form."""

from __future__ import annotations

import asyncio
import importlib.metadata
import json
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from mycdp import network

from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.browser.network.journal import API_KINDS, HARMLESS_HEADERS
from pytest_aite.support.credentials import HIDDEN, is_credential_name, redact_text, redact_urls

MAX_EXCHANGES = 5000
MAX_BODY = 20_000
_SHOWN_HEADERS = HARMLESS_HEADERS | {"accept", "accept-language", "origin", "user-agent", "x-requested-with"}
Redact = Callable[[str], str]


@dataclass
class HarEntry:
    seconds: float
    """Since the recording began."""
    sent: Json
    """Chrome's event."""
    reply: Json = field(default_factory=dict)
    ended: float | None = None
    body: str | None = None

    @property
    def is_api_call(self) -> bool:
        return self.sent.get("type") in API_KINDS

    def in_brief(self, redact: Redact) -> str:
        request = self.sent["request"]
        path = urlsplit(redact(request["url"]))._replace(scheme="", netloc="").geturl()
        return f"{request['method']} {redact_urls(path)[:200]} {self.reply.get('status', 'no reply')}"


class HarLog:
    def __init__(self) -> None:
        self.all: deque[HarEntry] = deque(maxlen=MAX_EXCHANGES)
        self._open: dict[str, HarEntry] = {}

    def follow(self, session: Session, method: str, event: Json, seconds: float) -> None:
        known = self._open.get(event.get("requestId", ""))
        if method == "Network.requestWillBeSent" and event.get("type") in (*API_KINDS, "Document"):
            if known and "redirectResponse" in event:
                known.reply, known.ended = event["redirectResponse"], event["timestamp"]
            if event["request"]["url"].startswith("http"):
                self.all.append(HarEntry(seconds, event))
                self._open[event["requestId"]] = self.all[-1]
        elif known and method == "Network.responseReceived":
            known.reply = event["response"]
        elif known and method in ("Network.loadingFinished", "Network.loadingFailed"):
            self._open.pop(event["requestId"]).ended = event["timestamp"]
            if known.is_api_call and "json" in known.reply.get("mimeType", ""):
                asked = session.send(network.get_response_body(network.RequestId(event["requestId"])))
                asked.add_done_callback(lambda reply: _keep_body(known, reply))


def _keep_body(exchange: HarEntry, reply: asyncio.Future[Json]) -> None:
    if not reply.cancelled() and not reply.exception() and not reply.result()["base64Encoded"]:
        exchange.body = reply.result()["body"] if len(reply.result()["body"]) <= MAX_BODY else None


def har_of(exchanges: Iterable[HarEntry], redact: Redact) -> str:
    creator = {"name": "pytest-aite", "version": importlib.metadata.version("pytest-aite")}
    log = {"version": "1.2", "creator": creator, "entries": [_entry(one, redact) for one in exchanges]}
    return json.dumps({"log": log}, indent=1) + "\n"


def _entry(exchange: HarEntry, redact: Redact) -> Json:
    request, reply = exchange.sent["request"], exchange.reply
    url, protocol = redact_urls(redact(request["url"])), reply.get("protocol", "")
    milliseconds = round(max(0, (exchange.ended or 0) - exchange.sent["timestamp"]) * 1000, 1)
    common = {"httpVersion": protocol.upper(), "cookies": [], "headersSize": -1, "bodySize": -1}
    sent = common | {
        "method": request["method"],
        "url": url,
        "headers": _headers(request["headers"], redact),
        "queryString": [{"name": name, "value": value} for name, value in parse_qsl(urlsplit(url).query)],
    }
    if "postData" in request:
        kind = _header(request, "content-type")
        is_readable = "json" in kind or "urlencoded" in kind
        sent["postData"] = {"mimeType": kind, "text": _body(request["postData"], redact) if is_readable else HIDDEN}
    content = {"size": len((exchange.body or "").encode(errors="replace")), "mimeType": reply.get("mimeType", "")}
    return {
        "startedDateTime": datetime.fromtimestamp(exchange.sent["wallTime"], UTC).isoformat(timespec="milliseconds"),
        "time": milliseconds,
        "request": sent,
        "response": common
        | {
            "status": reply.get("status", 0),
            "statusText": reply.get("statusText", ""),
            "headers": _headers(reply.get("headers", {}), redact),
            "content": content | ({"text": _body(exchange.body, redact)} if exchange.body else {}),
            "redirectURL": redact_urls(redact(_header(reply, "location"))),
        },
        "cache": {},
        "timings": {"send": 0, "wait": milliseconds, "receive": 0},
    }


def _header(message: Json, wanted: str) -> str:
    return next((value for name, value in message.get("headers", {}).items() if name.lower() == wanted), "")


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
