"""What one test records and sets up in a context. None of it is meant to outlast that test."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_aite.browser import events
from pytest_aite.browser.agent.messages import AgentEvent
from pytest_aite.browser.agent_types import Json
from pytest_aite.browser.console import ConsoleLog
from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.network.inflight import NO_PAGE, InflightRequests
from pytest_aite.browser.network.log import NetworkLog
from pytest_aite.browser.network.mocks import Mock, answer
from pytest_aite.browser.network.rewriting import Rewrite
from pytest_aite.browser.network.routes import HeldRequest, Interception, RequestHeld, Route
from pytest_aite.browser.page import Page
from pytest_aite.browser.page_log import PageLog

_BLANK_PAGE = b'<!doctype html><link rel="icon" href="data:,">'


@dataclass
class TestScope:
    __test__ = False

    downloads: Downloads
    rewrite: Rewrite | None = None
    network: NetworkLog = field(default_factory=NetworkLog)
    inflight: InflightRequests = field(default_factory=InflightRequests)
    console: ConsoleLog = field(default_factory=ConsoleLog)
    page_log: PageLog = field(default_factory=PageLog)
    mocks: list[Mock] = field(default_factory=list)
    will_mock: bool = False
    is_offline: bool = False
    may_navigate: Callable[[Page, HeldRequest], bool] | None = None
    serves_blank_pages: bool = False
    """In place of every page, so that an origin's storage can be reached without running the app."""
    scene: Json | None = None
    """What a demo's overlay shows and masks, from the start of each document."""
    agent_listeners: list[Callable[[AgentEvent], None]] = field(default_factory=list)
    page_listeners: list[Callable[[Page, events.Event], None]] = field(default_factory=list)
    """They get each event of a page, once that has taken it in."""

    @property
    def interception(self) -> Interception:
        if self.rewrite or self.mocks:
            return Interception.RESPONSES if self.rewrite else Interception.REQUESTS
        if self.may_navigate or self.serves_blank_pages:
            return Interception.NAVIGATIONS
        return Interception.WORKER_SCRIPTS if self.will_mock else Interception.NONE

    def record(self, page: Page | None, event: events.Event) -> None:
        """Without a page, it is the event of a shared or a service worker."""
        page_id = page.id if page else NO_PAGE
        if isinstance(event, RequestHeld):
            self._route(page, event.route)
            return
        if isinstance(event, events.DialogOpened):
            self.page_log.dialog_at = time.monotonic()
        self.inflight.follow(page_id, event, is_leaving=bool(page and page.frames.main.pending_url is not None))
        self.network.follow(page_id, event)
        if self.is_offline and isinstance(event, events.RequestFailed | events.SocketFailed):
            self.network.note_mocked(event.id)
        if self.console.follow(page_id, event):
            self.inflight.changes.fire()

    def _route(self, page: Page | None, route: Route) -> None:
        if self.serves_blank_pages:
            route.fulfill(200, "OK", [("Content-Type", "text/html"), ("Cache-Control", "no-store")], _BLANK_PAGE)
        elif self.rewrite and route.response:
            self.rewrite.pass_on(route, route.response)
        elif page and self.may_navigate:
            route.resume() if self.may_navigate(page, route.request) else route.abort()
        else:
            if (mock := answer(self.mocks, route)) and route.request.id:
                self.network.note_mocked(route.request.id)
                if mock.delay:
                    self.inflight.loading.note_delayed(route.request.id)
            self.inflight.changes.fire()
