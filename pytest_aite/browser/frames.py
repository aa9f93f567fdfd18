"""What a page's frames show, and where they are going."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass

from pytest_aite.browser import events
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.driver import AgentEnded, FrameDriver
from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind
from pytest_aite.results.records import ResourceType

# A page may ask for a navigation that never begins, and the browser then says nothing more.
_REQUEST_SECONDS = 1.0


@dataclass(eq=False)
class Document:
    """The outcome of one load."""

    status: int | None = None
    error: NetworkError | None = None
    is_expected: bool = False
    """A `status:` allowed its error status."""

    @property
    def proves_no_absence(self) -> bool:
        """A form that comes back as a 401 or 422 is an ordinary page."""
        return self.status is not None and (self.status == 404 or self.status >= 500) and not self.is_expected


@dataclass
class Frame:
    url: str = ""
    loader: str = ""
    is_error_page: bool = False
    agent: Agent | None = None
    counting_agent: Agent | None = None
    """On a host that is not allowed. It tells how many elements match, and nothing else."""
    arrivals: int = 0
    """Counts navigations that ended here, also within a document."""
    parsed_at: float | None = None
    is_loaded: bool = True
    _destination: str | None = None
    _next_loader: str | None = None
    _requested_at: float | None = None

    @property
    def pending_url(self) -> str | None:
        """Where a pending navigation leads."""
        has_lapsed = self._requested_at is not None and time.monotonic() - self._requested_at > _REQUEST_SECONDS
        return None if has_lapsed else self._destination

    @property
    def agents(self) -> list[Agent]:
        return [agent for agent in (self.agent, self.counting_agent) if agent]

    def request(self, url: str) -> None:
        if self._next_loader is None:
            self._destination, self._requested_at = url, time.monotonic()

    def begin(self, url: str, loader: str) -> None:
        self._destination, self._next_loader, self._requested_at = url, loader, None

    def stay(self, loader: str | None = None) -> None:
        """The pending navigation is over, or only the one with this loader."""
        if loader is None or loader == self._next_loader:
            self._destination = self._next_loader = self._requested_at = None

    def stop_loading(self) -> None:
        self.is_loaded = True
        # The old document's load may end just after it asked for the next.
        if self._requested_at is None:
            self.stay()

    def move_within(self, url: str) -> None:
        self.url = url
        self.arrivals += 1
        if self._next_loader is None or self._destination == url:
            self.stay()

    def arrive(self, event: events.NavigationCommitted) -> None:
        self.url, self.loader, self.is_error_page = event.url, event.loader, event.is_error_page
        self.parsed_at, self.is_loaded = None, event.is_restored
        self.arrivals += 1
        self.stay()


class Frames:
    def __init__(self, main_id: str) -> None:
        self.by_id: defaultdict[str, Frame] = defaultdict(Frame)
        self.main = self.by_id[main_id]
        self.documents: defaultdict[str, Document] = defaultdict(Document)

    def document_of(self, frame: Frame) -> Document:
        return self.documents[frame.loader]

    def agents(self) -> list[Agent]:
        return [frame.agent for frame in self.by_id.values() if frame.agent and frame.agent.is_linked]

    def follow(self, event: events.Event) -> bool:
        """Whether the event changed anything."""
        match event:
            case events.NavigationRequested():
                self.by_id[event.frame].request(event.url)
            case events.NavigationStarted(is_within_document=False) | events.RequestStarted(is_navigation=True):
                self.by_id[event.frame].begin(event.url, event.loader)
            case events.ResponseReceived(is_navigation=True):
                self.documents[event.id].status = event.response.status
            case events.RequestFailed(type=ResourceType.DOCUMENT):
                self._note_failed_load(event)
            case events.NavigationCommitted():
                self.by_id[event.frame].arrive(event)
            # An event that has come meanwhile is the later word.
            case events.FrameFound(navigation) if not self.by_id[navigation.frame].arrivals:
                self.by_id[navigation.frame].arrive(navigation)
            case events.NavigatedWithinDocument():
                self.by_id[event.frame].move_within(event.url)
            case events.FrameStoppedLoading():
                self.by_id[event.frame].stop_loading()
            case events.DomContentLoaded():
                self.main.parsed_at = time.monotonic()
            case events.Loaded():
                self.main.is_loaded = True
            case events.FrameDetached():
                self._remove(event.frame)
            case AgentEnded():
                self._retire(event.driver)
            case _:
                return False
        return True

    def _note_failed_load(self, event: events.RequestFailed) -> None:
        self.documents[event.id].error = event.error
        # A download or a 204 ends so. Any other failure goes on to the browser's error page.
        if event.error.kind is NetworkErrorKind.ABORTED:
            for frame in self.by_id.values():
                frame.stay(event.id)

    def _retire(self, driver: FrameDriver) -> None:
        for frame in self.by_id.values():
            for agent in (agent for agent in frame.agents if agent.driver is driver):
                agent.retire()
                if agent is frame.agent:
                    frame.agent = None
                else:
                    frame.counting_agent = None

    def _remove(self, frame_id: str) -> None:
        removed = self.by_id.pop(frame_id, None)
        for agent in removed.agents if removed else ():
            agent.retire()
        for agent in (agent for frame in self.by_id.values() for agent in frame.agents):
            agent.forget_frame(frame_id)
