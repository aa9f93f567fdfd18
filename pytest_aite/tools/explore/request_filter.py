"""Judges each request that the page makes while it is explored, and keeps their rate."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from pytest_aite.audit.safety import destructive_actions_of_url
from pytest_aite.audit.writes import is_reading, method_meant
from pytest_aite.browser import events
from pytest_aite.browser.network import mocks
from pytest_aite.browser.network.routes import HeldRequest, Route
from pytest_aite.browser.page import Page
from pytest_aite.results.records import ResourceType
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.url_purposes import is_sign_in, is_telemetry
from pytest_aite.support.urls import is_same_site, origin_of, parts_of
from pytest_aite.tools.explore.scope import NEEDS_SUBMIT, ExploreScope

_ACTING_KINDS = (ResourceType.DOCUMENT, ResourceType.XHR, ResourceType.FETCH, ResourceType.BEACON, ResourceType.OTHER)
"""An image or a script may be called "delete" and do nothing."""
_UNANSWERED_KINDS = (ResourceType.BEACON, ResourceType.CSP_REPORT)
_RENEWAL_PATH = re.compile(r"(auth|oauth2?|session|jwt|token)[/_-](refresh|renew)|refresh[_-]?token", re.IGNORECASE)
_RENEWAL_BODY = re.compile(r"grant_type\W{1,4}refresh_token")
_SIGN_IN_STEP = re.compile(r"(?<![a-z])(auth|callback|csrf|sessions?|token)(?![a-z])|[?&#]code=", re.IGNORECASE)


@dataclass(frozen=True)
class Stopped:
    method: str
    url: str
    reason: str
    follows_action: bool
    """Otherwise the page sent it by itself."""
    at: float = field(default_factory=time.monotonic)


class RequestFilter:
    def __init__(self, scope: ExploreScope, rate: float | None) -> None:
        self.hosts = Hosts()
        self.has_identity = False
        self.is_signing_in = False
        self.is_running_login: Callable[[], bool] = lambda: False
        """A profile's `login` is the user's own script, and may send what it likes."""
        self.has_acted = False
        self.stopped: list[Stopped] = []
        self.unnoticed: list[Stopped] = []
        """Those that were stopped in a way that the page cannot tell from success."""
        self.turned_back: list[str] = []
        """URLs outside the scope, to which the tab was on its way."""
        self.popped_up: list[str] = []
        self.loaded_at = 0.0
        """When the tab last got a new document."""
        self._scope, self._interval, self._due = scope, 1 / rate if rate else 0, 0.0
        self._page_url = ""
        self._sent_unprompted: set[tuple[str, str]] = set()

    def forget(self) -> None:
        self.has_acted, self.stopped, self.unnoticed, self.turned_back, self.popped_up = False, [], [], [], []

    def lets_navigate(self, page: Page, request: HeldRequest) -> bool:
        url = request.url
        is_outside = self.hosts.refuses(url) if self.is_signing_in else not self._scope.holds(url)
        if is_outside and request.frame == page.id:
            self.turned_back += [url] * (not page.is_pop_up)
            return False
        return True

    def route(self, route: Route) -> None:
        request = route.request
        match self.decide(request) if request.url.startswith("http") else RouteDecision.SEND:
            case RouteDecision.SEND:
                route.resume()
            case RouteDecision.ABORT:
                route.abort()
            case RouteDecision.ANSWER:
                mocks.answer([mocks.Mock("", request.method, "", 200, "{}", 0)], route)

    def decide(self, request: HeldRequest) -> RouteDecision:
        url, body, kind, scope = request.url, request.body, request.type, self._scope
        method = method_meant(request.method, url, request.headers)
        writes = not is_reading(method, url, body)
        is_held = writes and not scope.submits
        if not is_held and (self.is_signing_in or kind not in _ACTING_KINDS):
            return RouteDecision.SEND
        may_be_telemetry = (
            kind is not ResourceType.DOCUMENT and method != "DELETE" and "delete" not in destructive_actions_of_url(url)
        )
        if may_be_telemetry and is_telemetry(url, is_own=is_same_site(url, scope.start), is_write=writes):
            if is_held and not (self.is_signing_in and is_sign_in(url)):
                self.unnoticed.append(Stopped(method, url, NEEDS_SUBMIT, follows_action=False))
                return RouteDecision.ANSWER
            return RouteDecision.SEND
        if is_held and self._is_for_signing_in(url, body, kind):
            return RouteDecision.SEND
        if not (reason := scope.objection_to_request(method, url, body) or (NEEDS_SUBMIT if is_held else None)):
            return RouteDecision.SEND
        self._note(method, url, reason, is_unanswered=kind in _UNANSWERED_KINDS)
        return RouteDecision.ABORT

    def note_message(self, url: str) -> None:
        self._note("A message to", url, NEEDS_SUBMIT, is_unanswered=False)

    def _note(self, method: str, url: str, reason: str, *, is_unanswered: bool) -> None:
        # A page that writes on a timer would otherwise seem to answer every click with that.
        key = (method, url.partition("?")[0])
        if not self.has_acted and reason == NEEDS_SUBMIT:
            self._sent_unprompted.add(key)
        follows_action = self.has_acted and key not in self._sent_unprompted
        stopped = Stopped(method, url, reason, follows_action)
        (self.unnoticed if is_unanswered else self.stopped).append(stopped)

    def _is_for_signing_in(self, url: str, body: str, kind: str) -> bool:
        """The app's own pages also load meanwhile, and what they send by themselves is no part of it."""
        if not self.is_signing_in:
            is_renewal = _RENEWAL_PATH.search(parts_of(url).path) or _RENEWAL_BODY.search(body)
            return self.has_identity and not self.has_acted and bool(is_renewal)
        if kind in _UNANSWERED_KINDS:
            return False
        is_abroad = origin_of(self._page_url) != origin_of(self._scope.start)
        is_named_so = any(is_sign_in(one) or _SIGN_IN_STEP.search(one) for one in (url, self._page_url))
        return self.has_acted or self.is_running_login() or is_abroad or is_named_so or "grant_type" in body

    def observe(self, page: Page, event: events.Event) -> None:
        if isinstance(event, events.WindowOpened):
            self.popped_up.append(event.url)
        # What a new page sends as it loads is its own doing, though a click has led to it.
        elif isinstance(event, events.NavigationCommitted) and event.frame == page.id and not page.is_pop_up:
            self.has_acted, self._page_url, self.loaded_at = False, page.url, time.monotonic()
        elif isinstance(event, events.NavigatedWithinDocument) and event.frame == page.id and self.is_signing_in:
            self.has_acted, self._page_url = False, event.url
        elif isinstance(event, events.RequestSent):
            host = event.headers.get("Host") or event.headers.get(":authority", "")
            if origin_of(self._scope.start).endswith(f"//{host}"):
                self.count()

    def count(self) -> None:
        self._due = max(self._due, time.monotonic()) + self._interval

    def delay(self) -> float:
        """Seconds until the requests so far are within the rate."""
        return max(0.0, self._due - time.monotonic())


class RouteDecision(Enum):
    SEND = auto()
    ABORT = auto()
    ANSWER = auto()
    """It is not sent, and the page is told that it succeeded."""
