"""Turns BiDi's network events into neutral ones."""

from __future__ import annotations

import asyncio
import functools
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from pytest_aite.browser import events
from pytest_aite.browser.network.routes import HeldRequest
from pytest_aite.drivers.firefox.arrivals import Arrivals
from pytest_aite.drivers.firefox.connection import BidiConnection, Json, bytes_in, text_in
from pytest_aite.drivers.firefox.documents import Navigation, PageDocuments
from pytest_aite.drivers.firefox.net_errors import block_in, cors_cause, network_error
from pytest_aite.drivers.firefox.ordering import OrderedEvents, QueueEntry
from pytest_aite.drivers.futures import mapped
from pytest_aite.results.network_errors import NetworkErrorKind
from pytest_aite.results.records import API_TYPES, ResourceType

MAX_POST_BYTES = 20_000
MAX_RESPONSE_BYTES = 5_000_000
_MAX_REMEMBERED = 200
_GESTURE_SECONDS = 5.0
_REDIRECTS = (301, 302, 303, 307, 308)
_REDIRECT_SECONDS = 0.5
"""A redirect that has not been followed by then was asked for with `redirect: "manual"`."""
_BY_INITIATOR = {"fetch": ResourceType.FETCH, "xmlhttprequest": ResourceType.XHR, "beacon": ResourceType.BEACON}
_BY_DESTINATION = {
    **dict.fromkeys(("script", "worker", "sharedworker", "serviceworker"), ResourceType.SCRIPT),
    **dict.fromkeys(("audio", "video"), ResourceType.MEDIA),
    "style": ResourceType.STYLESHEET,
    "image": ResourceType.IMAGE,
    "font": ResourceType.FONT,
    "track": ResourceType.TEXT_TRACK,
    "manifest": ResourceType.MANIFEST,
    "report": ResourceType.CSP_REPORT,
}
_ASSETS = (ResourceType.IMAGE, ResourceType.SCRIPT, ResourceType.STYLESHEET)
_CROSS_ORIGIN = "NS_ERROR_DOM_BAD_URI"


@dataclass
class FollowedRequest:
    started: events.RequestStarted
    navigation: Navigation | None
    first_url: str
    redirect: events.Response | None = None
    """The response that is about to be followed."""
    is_sent: bool = False


class RequestEvents:
    """For one page, or with no `documents` for a context's shared and service workers."""

    def __init__(self, connection: BidiConnection, ordered: OrderedEvents, documents: PageDocuments | None) -> None:
        self._connection, self._events, self._documents = connection, ordered, documents
        self._open: dict[str, FollowedRequest] = {}
        self._recent = deque[events.RequestStarted](maxlen=_MAX_REMEMBERED)
        self._expected: defaultdict[str, deque[QueueEntry]] = defaultdict(deque)
        self._cross_origin_failures: dict[str, events.RequestStarted] = {}
        self._gesture_until = 0.0
        self.arrivals = Arrivals()

    def note_gesture(self) -> None:
        """Firefox does not say which requests a click or a key has caused."""
        self._gesture_until = time.monotonic() + _GESTURE_SECONDS

    def expect(self, url: str) -> None:
        """The page has sent it, and Firefox will report it shortly."""
        self._expected[url].append(self._events.reserve())
        self.arrivals.expect(url)

    def begin(self, params: Json) -> HeldRequest | None:
        """None if a document only uses an asset again."""
        sent, frame = params["request"], params["context"]
        key, url, headers = sent["request"], sent["url"].partition("#")[0], headers_in(sent)
        before, kind = self._open.get(key), _type_of(params, headers)
        navigation, loader = before.navigation if before else None, ""
        if self._documents:
            assets = self._documents.frames[frame].assets
            # What never leaves the page's process, as a hit in its memory cache, has no Connection header.
            if url in assets and kind in _ASSETS and "Connection" not in headers and not params["isBlocked"]:
                return None
            assets.update([url] if kind in _ASSETS else ())
            if kind is ResourceType.DOCUMENT:
                navigation = navigation or self._documents.navigation_for_request(frame, url)
                navigation.url = url
            loader = navigation.loader if navigation else self._documents.frames[frame].loader
        event = events.RequestStarted(loader if navigation else key, sent["method"], url, kind, headers)
        event.frame, event.loader, event.wall_time = (
            frame if self._documents else "",
            loader,
            params["timestamp"] / 1000,
        )
        event.has_user_gesture = time.monotonic() < self._gesture_until
        event.timestamp = event.wall_time
        if before and before.redirect:
            event.redirect, event.was_redirect_sent = before.redirect, before.is_sent
        if kind is ResourceType.PREFLIGHT:
            event.preflight_of = next((one.id for one in reversed(self._recent) if one.url == url), "")
        self._open[key] = FollowedRequest(event, navigation, before.first_url if before else url)
        if kind is ResourceType.WEBSOCKET:
            self._events.emit(events.SocketOpened(key, url.replace("http", "ws", 1)))
        # Firefox starts a request again when it goes past a service worker, or answers a challenge.
        elif not before or before.redirect:
            self._report(key, event, 0 < (sent["bodySize"] or 0) <= MAX_POST_BYTES and kind in API_TYPES)
        return HeldRequest(event.method, url, kind, headers, "", event.frame, event.id)

    def follow(self, method: str, params: Json) -> None:
        key = params["request"]["request"]
        if not (request := self._open.get(key)):
            return
        is_cached = params.get("response", {}).get("fromCache")
        if not is_cached and params["request"]["timings"]["requestStart"]:
            self._note_sent(request)
        if method == "network.fetchError":
            self._fail(self._open.pop(key), params["errorText"])
            return
        response = _response(params)
        if response.status in _REDIRECTS and response.header("location"):
            request.redirect = response
            if method == "network.responseCompleted" and request.started.type in API_TYPES:
                asyncio.get_running_loop().call_later(_REDIRECT_SECONDS, self._end_unfollowed, request, params)
        elif method == "network.responseStarted":
            self._answer(request, response)
        elif method == "network.responseCompleted":
            self._finish(params)

    def note_waiting(self, url: str) -> None:
        """A request has been sent there, and its response is slow."""
        for request in (one for one in self._open.values() if one.started.url == url):
            self._note_sent(request)

    def _note_sent(self, request: FollowedRequest) -> None:
        if not request.is_sent:
            request.is_sent = True
            self._events.emit(events.RequestSent(request.started.id, request.started.headers))

    def note_refusal(self, frame: str, method: str, url: str, reason: str) -> None:
        """The page's own process has refused it. The reason is from privileged/refusals.mjs."""
        if block := block_in(reason):
            place = self._place_of(url)
            blocked = events.RequestStarted(f"blocked-{id(place)}", method, url, ResourceType.FETCH, frame=frame)
            self._events.fill(place, blocked)
            error = network_error("NS_ERROR_CONTENT_BLOCKED")
            self._events.emit(events.RequestFailed(blocked.id, error, blocked.type, block))
            return
        started = next((one for one in reversed(self._recent) if (one.method, one.url) == (method, url)), None)
        is_error = reason.startswith("NS_")
        if started and (is_error or "CORS" in reason):
            # Another refusal of that URL is about another request.
            self._recent.remove(started)
            if is_error:
                self._events.emit(events.RequestFailed(started.id, network_error(reason), started.type))
            else:
                self._fail_by_cors(started, cors_cause(reason))

    def explain_cors(self, url: str, reason: str, *, is_preflight: bool) -> None:
        """Firefox's main process gives the cause of a failure that it has just reported."""
        if started := self._cross_origin_failures.pop(url, None):
            self._fail_by_cors(started, cors_cause(reason, is_preflight=is_preflight))

    def _fail_by_cors(self, started: events.RequestStarted, cause: str | None) -> None:
        if cause:
            self._events.emit(events.RequestFailed(started.id, network_error(_CROSS_ORIGIN), started.type, None, cause))

    def _place_of(self, url: str) -> QueueEntry:
        places = self._expected.pop(url, deque())
        while places and places[0].deliver:
            places.popleft()
        place = places.popleft() if places else self._events.reserve()
        if places:
            self._expected[url] = places
        return place

    def _report(self, key: str, event: events.RequestStarted, has_body: bool) -> None:
        self._recent.append(event)
        if event.preflight_of is not None:
            self._events.emit(event)
            return
        place = self._place_of(event.url)

        def add_body(body: asyncio.Future[bytes]) -> None:
            event.body = None if body.exception() else body.result().decode(errors="replace")
            self._events.fill(place, event)

        self._read(key, "request").add_done_callback(add_body) if has_body else self._events.fill(place, event)

    def _answer(self, request: FollowedRequest, response: events.Response) -> None:
        key, kind = request.started.id, request.started.type
        if kind is ResourceType.WEBSOCKET:
            refused = events.SocketFailed(key, response.status, network_error("NS_ERROR_CORRUPTED_CONTENT"))
            self._events.emit(events.SocketAnswered(key, 101, response.headers) if response.status == 101 else refused)
            return
        self._events.emit(events.ResponseArrived(key, response.status, response.headers))
        self._events.emit(events.ResponseReceived(key, response, kind, request.navigation is not None))

    def _finish(self, params: Json) -> None:
        key = params["request"]["request"]
        request = self._open.pop(key)
        started, url = request.started, request.first_url
        if started.type is not ResourceType.WEBSOCKET:
            self._events.emit(
                events.DataReceived(
                    started.id, params["response"]["content"]["size"] or params["response"]["bodySize"] or 0
                )
            )
            read = functools.partial(self._read, key, "response")
            finished = events.RequestFinished(started.id, read, params["timestamp"] / 1000)
            others = sum(one.first_url == url for one in self._open.values())
            self.arrivals.after(url, others, lambda: self._events.emit(finished))

    def _end_unfollowed(self, request: FollowedRequest, params: Json) -> None:
        if self._open.get(params["request"]["request"]) is request and request.redirect:
            self._answer(request, request.redirect)
            self._finish(params)

    def _fail(self, request: FollowedRequest, name: str) -> None:
        started, error = request.started, network_error(name)
        if started.type is ResourceType.WEBSOCKET:
            self._events.emit(events.SocketFailed(started.id, None, error))
            return
        if request.navigation and self._documents:
            is_pending = self._documents.frames[started.frame].pending is request.navigation
            if is_pending and (error.kind is NetworkErrorKind.ABORTED or name == "NS_ERROR_ABORT"):
                self._documents.abort(started.frame)
                return
            request.navigation.error = error
        if name == _CROSS_ORIGIN and started.preflight_of is None:
            self._cross_origin_failures[started.url] = started
        self._events.emit(events.RequestFailed(started.id, error, started.type))

    def _read(self, key: str, part: str) -> asyncio.Future[bytes]:
        asked = self._connection.send("network.getData", request=key, dataType=part)
        return mapped(asked, lambda result: bytes_in(result["bytes"]))


def headers_in(message: Json) -> dict[str, str]:
    """A repeated header's values are on lines of their own."""
    headers: dict[str, str] = {}
    for header in message["headers"]:
        name, value = header["name"], text_in(header["value"])
        headers[name] = f"{headers[name]}\n{value}" if name in headers else value
    return headers


def _type_of(params: Json, headers: dict[str, str]) -> ResourceType:
    sent, names = params["request"], {name.lower(): value for name, value in headers.items()}
    if params["navigation"]:
        return ResourceType.DOCUMENT
    if "sec-websocket-version" in names:
        return ResourceType.WEBSOCKET
    if sent["method"] == "OPTIONS" and "access-control-request-method" in names:
        return ResourceType.PREFLIGHT
    other = ResourceType.EVENT_SOURCE if names.get("accept") == "text/event-stream" else ResourceType.OTHER
    return _BY_INITIATOR.get(sent["initiatorType"]) or _BY_DESTINATION.get(sent["destination"], other)


def _response(params: Json) -> events.Response:
    given, timings = params["response"], params["request"]["timings"]
    return events.Response(
        given["status"],
        headers_in(given),
        given["statusText"],
        given["mimeType"].partition(";")[0],
        given["protocol"],
        is_from_cache=given["fromCache"],
        # Firefox calls a service worker's response cached too, but has read no headers for it.
        is_from_worker=given["fromCache"] and not given["headersSize"],
        dns_seconds=max(timings["dnsEnd"] - timings["dnsStart"], 0) / 1000,
    )
