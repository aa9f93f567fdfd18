"""What a tab's frames show, and where they are going."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.channels.pipe import Json, Session

# A page may ask for a navigation that never begins, and Chrome then says nothing more.
_REQUEST_SECONDS = 1.0


@dataclass(eq=False)
class Document:
    """The outcome of one load."""

    status: int | None = None
    error: str | None = None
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
    session: Session | None = None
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

    def arrive(self, frame: Json, *, is_restored: bool) -> None:
        self.url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
        self.loader, self.is_error_page = frame["loaderId"], "unreachableUrl" in frame
        self.parsed_at, self.is_loaded = None, is_restored
        self.arrivals += 1
        self.stay()


class Frames:
    def __init__(self, main_id: str) -> None:
        self.by_id: defaultdict[str, Frame] = defaultdict(Frame)
        self.main = self.by_id[main_id]
        self.documents: defaultdict[str, Document] = defaultdict(Document)

    def document_of(self, frame: Frame) -> Document:
        return self.documents[frame.loader]

    def take_stock(self, tree: Json) -> None:
        frame = self.by_id[tree["frame"]["id"]]
        # An event that has come meanwhile is the later word.
        if not frame.arrivals:
            frame.arrive(tree["frame"], is_restored=True)
        for child in tree.get("childFrames", ()):
            self.take_stock(child)

    def agents(self) -> list[Agent]:
        return [frame.agent for frame in self.by_id.values() if frame.agent and frame.agent.is_linked]

    def retire_agents(self, session: str, world: str | None = None) -> None:
        for frame in self.by_id.values():
            for agent in frame.agents:
                if agent.session.id == session and world in (None, agent.world["uniqueId"]):
                    agent.retire()
                    if agent is frame.agent:
                        frame.agent = None
                    else:
                        frame.counting_agent = None

    def follow(self, method: str, event: Json) -> bool:
        """Take in a protocol event, and say whether it changed anything."""
        match method:
            case "Page.frameRequestedNavigation" if event["disposition"] == "currentTab":
                self.by_id[event["frameId"]].request(event["url"])
            case "Page.frameStartedNavigating" if "samedocument" not in event["navigationType"].lower():
                self.by_id[event["frameId"]].begin(event["url"], event["loaderId"])
            case "Network.requestWillBeSent" if event["requestId"] == event.get("loaderId") and "frameId" in event:
                self.by_id[event["frameId"]].begin(event["request"]["url"], event["loaderId"])
            case "Network.responseReceived" if event["requestId"] == event.get("loaderId"):
                self.documents[event["loaderId"]].status = event["response"]["status"]
            case "Network.loadingFailed" if event.get("type") == "Document":
                self._note_failed_load(event)
            case "Page.frameNavigated":
                is_restored = event.get("type") == "BackForwardCacheRestore"
                self.by_id[event["frame"]["id"]].arrive(event["frame"], is_restored=is_restored)
            case "Page.navigatedWithinDocument":
                self.by_id[event["frameId"]].move_within(event["url"])
            case "Page.frameStoppedLoading":
                self.by_id[event["frameId"]].stop_loading()
            case "Page.domContentEventFired":
                self.main.parsed_at = time.monotonic()
            case "Page.loadEventFired":
                self.main.is_loaded = True
            case "Page.frameDetached" if event.get("reason") != "swap":
                self._remove(event["frameId"])
            case _:
                return False
        return True

    def _note_failed_load(self, event: Json) -> None:
        self.documents[event["requestId"]].error = event["errorText"]
        # A download or a 204 ends so. Any other failure goes on to Chrome's error page.
        if event["errorText"] == "net::ERR_ABORTED":
            for frame in self.by_id.values():
                frame.stay(event["requestId"])

    def _remove(self, frame_id: str) -> None:
        removed = self.by_id.pop(frame_id, None)
        for agent in removed.agents if removed else ():
            agent.retire()
        for agent in (agent for frame in self.by_id.values() for agent in frame.agents):
            agent.forget_frame(frame_id)
