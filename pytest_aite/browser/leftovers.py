"""What a test has left in its context, and whether a wipe can remove all of it. This is a pure function of events."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_aite.browser import events
from pytest_aite.results.network_errors import NetworkErrorKind
from pytest_aite.results.records import ResourceType
from pytest_aite.support.urls import origin_of, parts_of

_ASSETS = (ResourceType.SCRIPT, ResourceType.STYLESHEET, ResourceType.IMAGE, ResourceType.FONT)
_MAY_OUTLIVE_PAGE = (
    ResourceType.FETCH,
    ResourceType.BEACON,
    ResourceType.CSP_REPORT,
    ResourceType.PREFETCH,
    ResourceType.OTHER,
)
_LASTING_HEADERS = {
    "www-authenticate": "HTTP authentication",
    "proxy-authenticate": "HTTP authentication",
    "accept-ch": "client hints",
    "set-login": "a login status",
    "secure-session-registration": "a device-bound session",
}
_SAME_FOR_ALL = {"accept-encoding", "accept", "origin", ""}
_HASHED = re.compile(r"[.\-](?=\d*[a-z])(?=[a-z]*\d)[0-9a-z]{8,}(\.\w+)+$", re.IGNORECASE)
"""A bundler's hash in the file's name."""
_MIN_LIFETIME = 3600
"""Seconds. One that has expired would come back as a 304, which a new context never sees."""


@dataclass
class Leftovers:
    obstacle: str | None = None
    """The first thing that no wipe covers."""
    origins: dict[str, None] = field(default_factory=dict)
    """Those whose documents have been shown."""
    is_cache_personal: bool = False
    """The HTTP cache may hold more than static assets that are the same for every user."""
    requires_https: bool = False
    """A server has asked for HSTS. That cannot be undone, and matters only to a later URL with http:."""
    has_opener_policy: bool = False
    _requests: dict[str, events.RequestStarted] = field(default_factory=dict)
    _unanswered: set[str] = field(default_factory=set)
    _early: dict[str, events.ResponseArrived] = field(default_factory=dict)
    """The network may report a response before the page has reported its request."""
    _top_origin: str = ""

    def note(self, obstacle: str) -> None:
        self.obstacle = self.obstacle or obstacle

    def note_unanswered(self) -> None:
        """Once the page has been left. The response to a beacon could still set a cookie."""
        for early in self._early.values():
            self._follow_response(early.id, early.status, early.headers)
        self.is_cache_personal |= bool(self._unanswered)
        if any(self._requests[key].type in _MAY_OUTLIVE_PAGE for key in self._unanswered):
            self.note("a request that may outlive its page")

    def follow(self, event: events.Event) -> None:
        match event:
            case events.NavigationCommitted():
                self._follow_document(event)
            case events.RequestStarted() if event.url.startswith("http"):
                self._follow_request(event)
            case events.ResponseArrived() if event.id not in self._requests:
                self._early[event.id] = event
            case events.ResponseArrived():
                self._follow_response(event.id, event.status, event.headers)
            case events.ResponseReceived() if event.id in self._requests:
                self._follow_response(event.id, event.response.status, event.response.headers)
            case events.RequestFailed() if event.error.kind is not NetworkErrorKind.ABORTED:
                self._unanswered.discard(event.id)
            case events.SocketAnswered():
                self._follow_response("", event.status, event.headers)
            case events.PageCrashed():
                self.note("a crash")

    def _follow_document(self, event: events.NavigationCommitted) -> None:
        url = event.url.removeprefix("blob:")
        if not url.startswith("http"):
            if not url.startswith(("about:", "data:", "null/")) and url:
                self.note("a page that is not on the web")
            return
        origin = origin_of(url)
        self._top_origin = origin if event.is_main else self._top_origin
        if origin != self._top_origin:
            self.note("a frame from another origin, whose storage may be partitioned")
        elif not event.is_error_page:
            self.origins[origin] = None

    def _follow_request(self, event: events.RequestStarted) -> None:
        if event.redirect:
            self._follow_response(event.id, event.redirect.status, event.redirect.headers)
        if event.preflight_of is not None:
            self.note("a CORS preflight, which the browser remembers")
        if "@" in parts_of(event.url).netloc:
            self.note("HTTP authentication")
        self._requests[event.id] = event
        self._unanswered.add(event.id)
        if early := self._early.pop(event.id, None):
            self.follow(early)

    def _follow_response(self, key: str, status: int, given: Mapping[str, str]) -> None:
        headers = {name.lower(): value.lower() for name, value in given.items()}
        for name in headers.keys() & _LASTING_HEADERS.keys():
            self.note(_LASTING_HEADERS[name])
        if headers.get("origin-agent-cluster") == "?0":
            self.note("a page that opts out of its origin's agent cluster")
        self.requires_https |= "strict-transport-security" in headers
        self.has_opener_policy |= "cross-origin-opener-policy" in headers
        if status >= 200:
            self._unanswered.discard(key)
            self.is_cache_personal |= not may_stay_cached(self._requests.get(key), status, headers)


def may_stay_cached(request: events.RequestStarted | None, status: int, headers: Mapping[str, str]) -> bool:
    """Whether the response is not stored at all, or is a static asset. `headers` are in lower case."""
    rules = {rule.strip().partition("=")[0] for rule in re.split(r"[,\n]", headers.get("cache-control", ""))}
    has_lifetime = "max-age" in rules or "expires" in headers
    if "no-store" in rules or (request and request.method not in ("GET", "HEAD")):
        return True
    # Without a lifetime, no error is used again, and no redirect but a permanent one.
    if not has_lifetime and (status in (302, 303, 307) or (status >= 400 and status != 410)):
        return True
    varies_by = {name.strip() for name in re.split(r"[,\n]", headers.get("vary", ""))}
    is_personal = "private" in rules or "set-cookie" in headers or not varies_by <= _SAME_FOR_ALL
    if request is None or is_personal or status not in (200, 304):
        return False
    is_asset = request.type in _ASSETS or (
        request.type is ResourceType.OTHER and "image/" in headers.get("content-type", "")
    )
    lifetime, age = (
        re.search(r"(?<![\w-])max-age=(\d{1,15})", headers.get("cache-control", "")),
        headers.get("age", "0"),
    )
    is_fresh = lifetime and age.isdecimal() and int(lifetime[1]) - int(age) >= _MIN_LIFETIME and "no-cache" not in rules
    is_shared = _HASHED.search(parts_of(request.url).path) or not rules.isdisjoint(("public", "immutable"))
    return bool(is_asset and is_fresh and is_shared)
