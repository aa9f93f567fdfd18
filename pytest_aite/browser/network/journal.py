"""A bounded record of the requests of all tabs and frames, from which a failure is explained."""

from __future__ import annotations

import asyncio
import base64
import re
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.support.credentials import HIDDEN, is_credential_name
from pytest_aite.support.urls import without_cache_busters

MAX_TEXT = 8000
MAX_RECORDS = 1000
SENT_BODY = ":body"
"""Stands among a request's headers for its body."""
API_KINDS = ("XHR", "Fetch")
HARMLESS_HEADERS = frozenset(
    """access-control-allow-origin age cache-control content-length content-type date retry-after server via
    x-request-id""".split()
)
_KEPT_NEWEST = 600
_KEPT_OLDER = 100
_MAX_HEADER = 2000
_MIN_CREDENTIAL = 6


@dataclass(frozen=True)
class Redirect:
    status: int
    url: str
    """The address that sent the request on."""


@dataclass(eq=False)
class RequestRecord:
    """Times are `time.monotonic()`."""

    method: str = "GET"
    url: str = ""
    """The last address, after any redirects."""
    kind: str = "Other"
    """Chrome's resource type, or `Runner` for the `request` command."""
    began: float = 0.0
    ended: float | None = None
    tab: str = ""
    profile: str | None = None
    """Set where it is shown beside another profile's."""
    frame: str = ""
    loader: str = ""
    redirects: tuple[Redirect, ...] = ()
    fingerprint: int = 0
    """The same for a request and its retry."""
    sends: int = 0
    """Above 0 once a server has been reached and asked for the last address."""
    status: int | None = None
    received: int = 0
    """Bytes of the reply that the page has read."""
    answered_on: float | None = None
    """By the wall clock."""
    headers: dict[str, str] = field(default_factory=dict)
    address: str | None = None
    dns_seconds: float = 0.0
    security: str | None = None
    error: str | None = None
    """Chrome's name for it, such as `ERR_CONNECTION_REFUSED`."""
    blocked: str | None = None
    cors: str | None = None
    preflight: RequestRecord | None = None
    body: str | None = None
    """Only of an API call that failed."""
    is_cached: bool = False
    is_mocked: bool = False
    is_opaque: bool = False
    """The page asked in a way that does not let it read the reply."""
    is_expected: bool = False
    """The script asked for its error status."""

    @property
    def first_url(self) -> str:
        return self.redirects[0].url if self.redirects else self.url

    @property
    def is_top_document(self) -> bool:
        return self.kind == "Document" and self.frame == self.tab

    @property
    def is_sound(self) -> bool:
        """Chrome calls a reply aborted if the page does not read it."""
        return self.status is not None and self.status < 400 and self.error in (None, "ERR_ABORTED")

    def note_response(self, status: int, headers: Json) -> None:
        self.status, self.answered_on = status, time.time()
        named = ((name.lower(), value) for name, value in headers.items())
        self.headers = {name: value[:_MAX_HEADER] for name, value in named if name in HARMLESS_HEADERS}


class NetworkLog:
    def __init__(self) -> None:
        self._records: dict[str, RequestRecord] = {}
        self._credentials: dict[RequestRecord, list[Json]] = {}
        """The headers and bodies of open requests, only so that a failed reply can be rid of their values."""

    def requests(self) -> list[RequestRecord]:
        return [record for record in self._records.values() if record.url and record.kind != "Preflight"]

    def add(self, record: RequestRecord) -> None:
        self._records[f"runner-{id(record)}"] = record

    def note_mocked(self, key: str) -> None:
        self._record(key).is_mocked = True

    def follow(self, session: Session, tab: str, method: str, event: Json) -> None:
        if method == "Page.frameDetached" and event.get("reason") != "swap":
            self._end_frame(event["frameId"])
        # Chrome tells of one request from two processes, so any of these may come first.
        elif handler := _HANDLERS.get(method):
            record = self._record(event["requestId"])
            record.tab = record.tab or tab
            handler(self, record, event)
            if method == "Network.loadingFinished" or record.error:
                self._end(record, session, event["requestId"])

    def _record(self, key: str) -> RequestRecord:
        if key not in self._records:
            if len(self._records) >= MAX_RECORDS:
                self._thin_out()
            self._records[key] = RequestRecord(began=time.monotonic())
        return self._records[key]

    def _thin_out(self) -> None:
        """Of the older ones, pages and faults stay. A fault goes with its retry, or it would seem to stand."""
        records = list(self._records.items())
        last_tries = {record.fingerprint: record for _, record in records if record.url}
        older = [
            (key, record)
            for key, record in records[:-_KEPT_NEWEST]
            if last_tries.get(record.fingerprint) is record and (record.is_top_document or not record.is_sound)
        ]
        older.sort(key=lambda pair: _worth(pair[1]))
        kept = {key for key, _ in older[-_KEPT_OLDER:] + records[-_KEPT_NEWEST:]}
        self._records = {key: record for key, record in records if key in kept}
        alive = set(self._records.values())
        self._credentials = {record: sent for record, sent in self._credentials.items() if record in alive}

    def _begin(self, record: RequestRecord, event: Json) -> None:
        sent = event["request"]
        if "redirectResponse" in event and record.url:
            record.redirects += (Redirect(event["redirectResponse"]["status"], record.url),)
            record.sends -= bool(event.get("redirectHasExtraInfo"))
        elif sent["url"].startswith("http"):
            record.method, record.kind = sent["method"].upper(), event.get("type", "Other")
            record.frame, record.loader = event.get("frameId", ""), event.get("loaderId", "")
            record.fingerprint = hash((record.method, without_cache_busters(sent["url"]), sent.get("postData")))
            if "postData" in sent:
                self._credentials.setdefault(record, []).append({SENT_BODY: sent["postData"]})
        else:
            return
        record.url = sent["url"][:MAX_TEXT]
        if event["initiator"]["type"] == "preflight" and "requestId" in event["initiator"]:
            record.kind = "Preflight"
            self._record(event["initiator"]["requestId"]).preflight = record

    def _send(self, record: RequestRecord, event: Json) -> None:
        record.sends += 1
        record.is_opaque = event["headers"].get("Sec-Fetch-Mode", event["headers"].get("sec-fetch-mode")) == "no-cors"
        if record.ended is None:
            self._credentials.setdefault(record, []).append(event["headers"])

    def _answer_on_wire(self, record: RequestRecord, event: Json) -> None:
        """This alone tells of a reply that the page may not read."""
        if record.status is None and not 300 <= event["statusCode"] < 400:
            record.note_response(event["statusCode"], event["headers"])
        if record in self._credentials:
            self._credentials[record].append(event["headers"])

    def _answer(self, record: RequestRecord, event: Json) -> None:
        reply = event["response"]
        record.note_response(reply["status"], reply["headers"])
        record.address = reply.get("remoteIPAddress", "").strip("[]") or None
        record.is_cached |= reply.get("fromDiskCache", False) or reply.get("fromServiceWorker", False)
        if timing := reply.get("timing"):
            record.dns_seconds = max(timing["dnsEnd"] - timing["dnsStart"], 0) / 1000
        details = reply.get("securityDetails")
        certificate = details and f": {details['protocol']}, {details['subjectName']} from {details['issuer']}"
        record.security = f"{reply['securityState']}{certificate or ''}"[:_MAX_HEADER]

    def _receive(self, record: RequestRecord, event: Json) -> None:
        record.received += event["dataLength"]

    def _take_from_cache(self, record: RequestRecord, event: Json) -> None:
        record.is_cached = True

    def _fail(self, record: RequestRecord, event: Json) -> None:
        record.error = event["errorText"].removeprefix("net::") or "ERR_BLOCKED_BY_CLIENT"
        record.blocked = event.get("blockedReason")
        record.cors = event.get("corsErrorStatus", {}).get("corsError")

    def _open_socket(self, record: RequestRecord, event: Json) -> None:
        record.kind, record.url, record.fingerprint = "WebSocket", event["url"][:MAX_TEXT], hash(event["url"])

    def _answer_socket(self, record: RequestRecord, event: Json) -> None:
        record.note_response(event["response"]["status"], event["response"]["headers"])
        record.ended = time.monotonic()

    def _fail_socket(self, record: RequestRecord, event: Json) -> None:
        """Chrome has only a sentence for this."""
        said = event["errorMessage"]
        if status := re.search(r"response code: (\d{3})", said):
            record.status = int(status[1])
        named = re.search(r"net::(\w+)", said)
        closed = "ERR_ABORTED" if "is closed before" in said else "ERR_EMPTY_RESPONSE" if "closed" in said else None
        record.error = named[1] if named else closed or "ERR_INVALID_RESPONSE"

    def _end(self, record: RequestRecord, session: Session, key: str) -> None:
        record.ended = record.ended or time.monotonic()
        headers = self._credentials.pop(record, [])
        if record.kind in API_KINDS and (record.status or 0) >= 400 and not record.error:
            from mycdp import network  # The models above are needed before Chrome is started.

            asked = session.send(network.get_response_body(network.RequestId(key)))
            asked.add_done_callback(lambda reply: _keep_body(record, reply, headers))

    def _end_frame(self, frame: str) -> None:
        for record in self._records.values():
            if record.frame == frame and record.ended is None:
                record.ended, record.error = time.monotonic(), "ERR_ABORTED"


_HANDLERS = {
    "Network.requestWillBeSent": NetworkLog._begin,
    "Network.requestWillBeSentExtraInfo": NetworkLog._send,
    "Network.responseReceivedExtraInfo": NetworkLog._answer_on_wire,
    "Network.responseReceived": NetworkLog._answer,
    "Network.dataReceived": NetworkLog._receive,
    "Network.requestServedFromCache": NetworkLog._take_from_cache,
    "Network.loadingFinished": lambda journal, record, event: None,
    "Network.loadingFailed": NetworkLog._fail,
    "Network.webSocketCreated": NetworkLog._open_socket,
    "Network.webSocketHandshakeResponseReceived": NetworkLog._answer_socket,
    "Network.webSocketFrameError": NetworkLog._fail_socket,
}


def _worth(record: RequestRecord) -> tuple[bool, ...]:
    return record.is_top_document, record.kind in (*API_KINDS, "Script"), (record.status or 0) >= 500


def _keep_body(record: RequestRecord, reply: asyncio.Future[Json], headers: list[Json]) -> None:
    if not reply.cancelled() and not reply.exception():
        body = reply.result()["body"]
        text = base64.b64decode(body).decode(errors="replace") if reply.result()["base64Encoded"] else body
        record.body = without_credentials(text, headers)[:MAX_TEXT]


def without_credentials(text: str, headers: list[Json]) -> str:
    """An error page may quote the cookies, keys and data with which it was asked."""
    values = (value for one in headers for name, value in one.items() if is_credential_name(name))
    parts = {
        part
        for value in values
        for item in re.split(r"[;\s]+", value)
        for part in [item.partition("=")[2] if item.rstrip("=").count("=") else item]
    }
    for body in (one[SENT_BODY] for one in headers if SENT_BODY in one):
        in_json = re.findall(r'("[^"\\]*+(?:\\.[^"\\]*+)*"|\d+)(\s*:)?', body)
        parts |= {value for value, colon in in_json if not colon} | {value for _, value in parse_qsl(body)}
    for part in sorted((part.strip('"') for part in parts), key=len, reverse=True):
        if len(part) >= _MIN_CREDENTIAL and part not in ("Bearer", "HttpOnly", "Secure", "Strict"):
            text = text.replace(part, HIDDEN)
    return text
