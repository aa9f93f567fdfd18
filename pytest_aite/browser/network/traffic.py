"""The requests that checks count and wait for."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass
from weakref import WeakValueDictionary

from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.loop import ChangeSignal
from pytest_aite.browser.network.loading import Loading


@dataclass
class StepRequest:
    method: str
    url: str
    frame: str
    loader: str
    tab: str
    """Empty for a shared or a service worker's."""
    status: int | None = None
    error: str | None = None
    is_open: bool = True
    is_served_by_worker: bool = False
    redirected_to: StepRequest | None = None

    @property
    def last_hop(self) -> StepRequest:
        return self.redirected_to.last_hop if self.redirected_to else self

    @property
    def is_unanswered(self) -> bool:
        return self.is_open and self.status is None

    @property
    def has_failed(self) -> bool:
        return self.error is not None or (self.status or 0) >= 400


class InflightRequests:
    def __init__(self) -> None:
        self.changes = ChangeSignal()
        self.loading = Loading()
        self.of_step: list[StepRequest] = []
        self.open: dict[str, StepRequest] = {}
        self._recent: WeakValueDictionary[str, StepRequest] = WeakValueDictionary()
        self.quiet_since = time.monotonic()

    def made_in_step(self) -> list[StepRequest]:
        """A request that a service worker passes on is reported by the page and by the worker, and is one."""
        relayed = Counter(
            (one.method, one.url) for one in self.of_step if one.tab and (one.is_served_by_worker or one.is_unanswered)
        )
        made = []
        for request in self.of_step:
            if not request.tab and relayed[request.method, request.url]:
                relayed[request.method, request.url] -= 1
            else:
                made.append(request)
        return made

    def follow(self, tab: str, method: str, event: Json, *, is_leaving: bool = False) -> None:
        match method:
            case "Network.requestWillBeSent":
                self._begin(tab, event)
            case "Network.responseReceived" if request := self.open.get(event["requestId"]):
                request.status = event["response"]["status"]
                request.is_served_by_worker = event["response"].get("fromServiceWorker", False)
                is_unbuffered = _is_unbuffered(event)
                self.loading.answer(event, is_unbuffered=is_unbuffered)
                # An event stream stays open by design.
                if is_unbuffered or event["response"].get("mimeType") == "text/event-stream":
                    self._close(event["requestId"])
            case "Network.dataReceived":
                self.loading.receive(event["requestId"])
                return
            # This alone tells the status of a reply that the page may not read.
            case "Network.responseReceivedExtraInfo" if request := self._recent.get(event["requestId"]):
                request.status = request.status or (event["statusCode"] if event["statusCode"] >= 400 else None)
            case "Network.loadingFailed":
                if request := self._recent.get(event["requestId"]):
                    # Chrome also calls it aborted if the page does not read the response, or is being left.
                    is_harmless = event["errorText"] == "net::ERR_ABORTED" and (request.status or is_leaving)
                    request.error = None if is_harmless else event["errorText"].removeprefix("net::") or "blocked"
                self._end(event["requestId"])
            case "Network.loadingFinished":
                self._end(event["requestId"])
            case "Page.frameNavigated":
                self._end_those_of_old_document(tab, event["frame"])
            case "Page.frameDetached" if event.get("reason") != "swap":
                self._end(*(key for key, request in self.open.items() if request.frame == event["frameId"]))
            case _:
                return
        self.changes.fire()

    def end_tab(self, tab: str) -> None:
        self._end(*(key for key, request in self.open.items() if request.tab == tab))
        self.changes.fire()

    def _begin(self, tab: str, event: Json) -> None:
        sent = event["request"]
        if hop := self.open.get(event["requestId"]) if "redirectResponse" in event else None:
            hop.status, hop.is_open = event["redirectResponse"]["status"], False
        if event["initiator"]["type"] == "preflight" or not sent["url"].startswith("http"):
            return
        request = StepRequest(
            sent["method"].upper(), sent["url"], event.get("frameId", ""), event.get("loaderId", ""), tab
        )
        self.of_step.append(request)
        if hop:
            hop.redirected_to = request
        self._recent[event["requestId"]] = request
        # A worker's own script may end in a session that was not yet followed.
        if request.loader or event.get("type") not in ("Script", "Other"):
            self.open[event["requestId"]] = request
            self.loading.begin(tab, event)
        else:
            request.is_open = False

    def _end(self, *keys: str) -> None:
        for key in keys:
            self.loading.end(key)
            self._close(key)

    def _close(self, key: str) -> None:
        if request := self.open.pop(key, None):
            request.is_open = False
            self.quiet_since = time.monotonic()

    def _end_those_of_old_document(self, tab: str, frame: Json) -> None:
        """Chrome says no more about them."""
        is_main = "parentId" not in frame
        ours = {key: request for key, request in self.open.items() if request.loader != frame["loaderId"]}
        self._end(*(key for key, old in ours.items() if (old.tab == tab if is_main else old.frame == frame["id"])))


def _is_unbuffered(event: Json) -> bool:
    """Chrome ends a no-store fetch only when the page reads its body."""
    headers = {name.lower(): value for name, value in event["response"].get("headers", {}).items()}
    is_no_store = event.get("type") == "Fetch" and "no-store" in headers.get("cache-control", "")
    has_known_size = "content-length" in headers or event["response"]["status"] == 204
    return is_no_store and has_known_size
