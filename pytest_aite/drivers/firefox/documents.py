"""Follows the navigations of one page's frames, and the agent's sandbox in each."""

from __future__ import annotations

import asyncio
import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from pytest_aite.browser import events
from pytest_aite.browser.driver import AgentEnded, AgentReady
from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.ordering import OrderedEvents
from pytest_aite.drivers.firefox.sandbox import NAME, Sandbox
from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind
from pytest_aite.results.records import ResourceType

_ERROR_PAGES = ("about:neterror", "about:certerror", "about:blocked", "about:httpsonlyerror")
_loaders = (f"load-{number}" for number in itertools.count(1))


@dataclass
class Navigation:
    loader: str
    """Firefox uses its own id again for a navigation to the URL of one that was aborted."""
    url: str
    has_request: bool = False
    error: NetworkError | None = None
    is_download: bool = False


@dataclass
class FollowedFrame:
    loader: str = ""
    pending: Navigation | None = None
    last: Navigation | None = None
    """The latest that has started, also once it is over."""
    sandbox: Sandbox | None = None
    is_announced: bool = False
    assets: set[str] = field(default_factory=set)
    """The URLs of the images, scripts and stylesheets that its document has asked for."""


class PageDocuments:
    def __init__(self, connection: BidiConnection, ordered: OrderedEvents, main: str) -> None:
        self._connection, self._events, self._main = connection, ordered, main
        self.frames: defaultdict[str, FollowedFrame] = defaultdict(FollowedFrame)

    def follow(self, method: str, params: Json) -> None:
        frame, emit = params["context"], self._events.emit
        match method.removeprefix("browsingContext."):
            # A leave-page prompt counts as a start, with no URL.
            case "navigationStarted" if params.get("url"):
                self._start(frame, params["url"])
            case "navigationCommitted":
                self._commit(frame, params["url"])
            case "fragmentNavigated" | "historyUpdated":
                emit(events.NavigatedWithinDocument(frame, params["url"]))
            case "navigationFailed" if (pending := self.frames[frame].pending) and not pending.error:
                self.abort(frame)
            case "downloadWillBegin":
                emit(events.DownloadRequested())
                if (last := self.frames[frame].last) and last.url == params["url"]:
                    last.is_download = True
                    self.abort(frame)
            case "domContentLoaded" if frame == self._main:
                emit(events.DomContentLoaded())
            case "load" if not self.frames[frame].pending:
                emit(events.Loaded() if frame == self._main else events.FrameStoppedLoading(frame))
            case "load" if frame == self._main:
                emit(events.Loaded())

    def navigation_for_request(self, frame: str, url: str) -> Navigation:
        pending = self.frames[frame].pending
        navigation = pending if pending and not pending.has_request else self._start(frame, url)
        navigation.has_request = True
        return navigation

    def abort(self, frame: str) -> None:
        """The frame stays on its document."""
        state = self.frames[frame]
        if pending := state.pending:
            state.pending, pending.error = None, NetworkError.named("NS_BINDING_ABORTED", NetworkErrorKind.ABORTED)
            self._events.emit(events.RequestFailed(pending.loader, pending.error, ResourceType.DOCUMENT))
            self._announce(frame)

    def add_sandbox(self, frame: str, realm: str) -> None:
        """A new document's comes before its navigation is committed, when its URL is not known yet."""
        state = self.frames[frame]
        if not (state.sandbox and state.sandbox.realm == realm):
            self._end_sandbox(state)
            state.assets.clear()
            state.sandbox, state.is_announced = Sandbox(self._connection, self._events, frame, realm), False
            if not state.pending:
                self._announce(frame)

    def find_sandbox(self, frame: str) -> None:
        """A pop-up's first document tells of itself before Firefox has given the pop-up an id."""

        def add(asked: asyncio.Future[Json]) -> None:
            if not asked.exception() and frame in self.frames and not self.frames[frame].sandbox:
                self.add_sandbox(frame, asked.result()["realm"])

        target = {"context": frame, "sandbox": NAME}
        self._connection.send("script.evaluate", expression="0", target=target, awaitPromise=False).add_done_callback(
            add
        )

    def end_realm(self, realm: str) -> None:
        for state in self.frames.values():
            if state.sandbox and state.sandbox.realm == realm:
                self._end_sandbox(state)

    def end_sandboxes(self) -> None:
        for state in self.frames.values():
            self._end_sandbox(state)

    def remove(self, frame: str) -> None:
        self.frames.pop(frame, None)
        self._events.emit(events.FrameDetached(frame))

    def _start(self, frame: str, url: str) -> Navigation:
        state = self.frames[frame]
        navigation = state.pending = state.last = Navigation(next(_loaders), url)
        self._events.emit(events.NavigationStarted(frame, url, navigation.loader))
        return navigation

    def _commit(self, frame: str, url: str) -> None:
        state, is_error_page = self.frames[frame], url.startswith(_ERROR_PAGES)
        navigation = state.pending or (state.last if is_error_page else None) or Navigation(next(_loaders), url)
        state.loader, state.pending = navigation.loader, None
        url = navigation.url if is_error_page else url
        self._events.emit(events.NavigationCommitted(frame, url, state.loader, frame == self._main, is_error_page))
        if state.sandbox:
            # A frame's first page may keep the window of the blank one before it, and so its sandbox.
            state.is_announced = state.sandbox.is_dismissed
            self._announce(frame)
        else:
            self.find_sandbox(frame)

    def _announce(self, frame: str) -> None:
        state = self.frames[frame]
        if state.sandbox and not state.is_announced:
            state.is_announced = True
            self._events.emit(AgentReady(frame, state.sandbox))

    def _end_sandbox(self, state: FollowedFrame) -> None:
        if state.sandbox:
            self._events.emit(AgentEnded(state.sandbox))
        state.sandbox = None
