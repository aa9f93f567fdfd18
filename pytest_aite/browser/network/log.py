"""A bounded record of the requests of all tabs and frames, from which a failure is explained."""

from __future__ import annotations

import asyncio
import time

from pytest_aite.browser import events
from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind
from pytest_aite.results.records import API_TYPES, MAX_TEXT, Redirect, RequestRecord, ResourceType
from pytest_aite.support.credentials import SENT_BODY, without_credentials
from pytest_aite.support.urls import without_cache_busters

MAX_RECORDS = 1000
_KEPT_NEWEST = 600
_KEPT_OLDER = 100


class NetworkLog:
    def __init__(self) -> None:
        self._records: dict[str, RequestRecord] = {}
        self._credentials: dict[RequestRecord, list[dict[str, str]]] = {}
        """The headers and bodies of open requests, only so that a failed response can be rid of their values."""

    def requests(self) -> list[RequestRecord]:
        return [record for record in self._records.values() if record.url and record.kind is not ResourceType.PREFLIGHT]

    def add(self, record: RequestRecord) -> None:
        self._records[f"runner-{id(record)}"] = record

    def note_mocked(self, key: str) -> None:
        self._record(key).is_mocked = True

    def follow(self, page: str, event: events.Event) -> None:
        if isinstance(event, events.FrameDetached):
            self._end_frame(event.frame)
        elif isinstance(event, events.NetworkEvent):
            record = self._record(event.id)
            record.tab = record.tab or page
            self._update(record, event)
            if isinstance(event, events.RequestFinished) or record.error:
                self._end(record, event)

    def _update(self, record: RequestRecord, event: events.NetworkEvent) -> None:
        match event:
            case events.RequestStarted():
                self._begin(record, event)
            case events.RequestSent():
                self._send(record, event)
            case events.ResponseArrived():
                if record.status is None and not 300 <= event.status < 400:
                    record.note_response(event.status, event.headers)
                if record in self._credentials:
                    self._credentials[record].append(event.headers)
            case events.ResponseReceived(response=response):
                record.note_response(response.status, response.headers)
                record.address, record.security = response.ip_address, response.security
                record.is_cached |= response.is_from_cache or response.is_from_worker
                record.dns_seconds = response.dns_seconds or record.dns_seconds
            case events.DataReceived():
                record.received += event.size
            case events.ServedFromCache():
                record.is_cached = True
            case events.RequestFailed():
                record.error, record.blocked, record.cors = event.error, event.blocked, event.cors
            case events.SocketOpened():
                record.kind, record.url, record.fingerprint = (
                    ResourceType.WEBSOCKET,
                    event.url[:MAX_TEXT],
                    hash(event.url),
                )
            case events.SocketAnswered():
                record.note_response(event.status, event.headers)
                record.ended = time.monotonic()
            case events.SocketFailed():
                record.status, record.error = event.status or record.status, event.error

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
            if last_tries.get(record.fingerprint) is record and (record.is_top_document or not record.is_ok)
        ]
        older.sort(key=lambda pair: _worth(pair[1]))
        kept = {key for key, _ in older[-_KEPT_OLDER:] + records[-_KEPT_NEWEST:]}
        self._records = {key: record for key, record in records if key in kept}
        alive = set(self._records.values())
        self._credentials = {record: sent for record, sent in self._credentials.items() if record in alive}

    def _begin(self, record: RequestRecord, event: events.RequestStarted) -> None:
        if event.redirect and record.url:
            record.redirects += (Redirect(event.redirect.status, record.url, record.last_method),)
            record.method_after_redirects = event.method.upper()
            record.sends -= event.was_redirect_sent
        elif event.url.startswith("http"):
            record.method, record.kind, record.frame, record.loader = (
                event.method.upper(),
                event.type,
                event.frame,
                event.loader,
            )
            record.fingerprint = hash((record.method, without_cache_busters(event.url), event.body))
            if event.body is not None:
                self._credentials.setdefault(record, []).append({SENT_BODY: event.body})
        else:
            return
        record.url = event.url[:MAX_TEXT]
        if event.preflight_of:
            record.kind = ResourceType.PREFLIGHT
            self._record(event.preflight_of).preflight = record

    def _send(self, record: RequestRecord, event: events.RequestSent) -> None:
        record.sends += 1
        record.is_opaque = event.headers.get("Sec-Fetch-Mode", event.headers.get("sec-fetch-mode")) == "no-cors"
        if record.ended is None:
            self._credentials.setdefault(record, []).append(event.headers)

    def _end(self, record: RequestRecord, event: events.NetworkEvent) -> None:
        record.ended = record.ended or time.monotonic()
        headers = self._credentials.pop(record, [])
        has_failed_call = record.kind in API_TYPES and (record.status or 0) >= 400 and not record.error
        if has_failed_call and isinstance(event, events.RequestFinished):
            event.read_body().add_done_callback(lambda body: _keep_body(record, body, headers))

    def _end_frame(self, frame: str) -> None:
        for record in self._records.values():
            if record.frame == frame and record.ended is None:
                record.ended, record.error = time.monotonic(), NetworkError.of(NetworkErrorKind.ABORTED)


def _worth(record: RequestRecord) -> tuple[bool, ...]:
    return record.is_top_document, record.kind in (*API_TYPES, ResourceType.SCRIPT), (record.status or 0) >= 500


def _keep_body(record: RequestRecord, body: asyncio.Future[bytes], headers: list[dict[str, str]]) -> None:
    if not body.cancelled() and not body.exception():
        record.body = without_credentials(body.result().decode(errors="replace"), headers)[:MAX_TEXT]
