"""The requests that checks count and wait for."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass
from weakref import WeakValueDictionary

from pytest_aite.browser import events
from pytest_aite.browser.loop import ChangeSignal
from pytest_aite.browser.network.loading import Loading
from pytest_aite.results.network_errors import NetworkErrorKind
from pytest_aite.results.records import ResourceType

NO_PAGE = ""
"""In place of a page's id, for a shared or a service worker."""


@dataclass
class StepRequest:
    method: str
    url: str
    frame: str
    loader: str
    page: str
    kind: ResourceType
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
            (one.method, one.url) for one in self.of_step if one.page and (one.is_served_by_worker or one.is_unanswered)
        )
        made = []
        for request in self.of_step:
            if not request.page and relayed[request.method, request.url]:
                relayed[request.method, request.url] -= 1
            else:
                made.append(request)
        return made

    def follow(self, page: str, event: events.Event, *, is_leaving: bool = False) -> None:
        match event:
            case events.RequestStarted():
                self._begin(page, event)
            case events.ResponseReceived(response=response) if request := self.open.get(event.id):
                request.status, request.is_served_by_worker = response.status, response.is_from_worker
                is_unbuffered = _is_unbuffered(event)
                self.loading.answer(event, is_unbuffered=is_unbuffered)
                # An event stream stays open by design.
                if is_unbuffered or response.mime_type == "text/event-stream":
                    self._close(event.id)
            case events.DataReceived():
                self.loading.receive(event.id)
                return
            case events.ResponseArrived() if request := self._recent.get(event.id):
                request.status = request.status or (event.status if event.status >= 400 else None)
            case events.RequestFailed():
                if request := self._recent.get(event.id):
                    # It is also called aborted if the page does not read the response, or is being left.
                    is_harmless = event.error.kind is NetworkErrorKind.ABORTED and (request.status or is_leaving)
                    request.error = None if is_harmless else event.error
                self._end(event.id)
            case events.RequestFinished():
                self._end(event.id)
            case events.NavigationCommitted():
                self._end_those_of_old_document(page, event)
            case events.FrameDetached():
                self._end(*(key for key, request in self.open.items() if request.frame == event.frame))
            case events.PageEnded() | events.WorkersStopped():
                self._end(*(key for key, request in self.open.items() if request.page == page))
            case _:
                return
        self.changes.fire()

    def _begin(self, page: str, event: events.RequestStarted) -> None:
        hop = self.open.get(event.id) if event.redirect else None
        if hop and event.redirect:
            hop.status, hop.is_open = event.redirect.status, False
        if event.preflight_of is not None or not event.url.startswith("http"):
            return
        request = StepRequest(event.method.upper(), event.url, event.frame, event.loader, page, event.type)
        self.of_step.append(request)
        if hop:
            hop.redirected_to = request
        self._recent[event.id] = request
        # A worker's own script may end before the driver has begun to follow that worker.
        if request.loader or event.type not in (ResourceType.SCRIPT, ResourceType.OTHER):
            self.open[event.id] = request
            self.loading.begin(page, event)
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

    def _end_those_of_old_document(self, page: str, new: events.NavigationCommitted) -> None:
        """The browser says no more about them."""
        earlier = {key: request for key, request in self.open.items() if request.loader != new.loader}
        self._end(
            *(key for key, old in earlier.items() if (old.page == page if new.is_main else old.frame == new.frame))
        )


def _is_unbuffered(event: events.ResponseReceived) -> bool:
    """Chrome ends a no-store fetch only when the page reads its body."""
    response = event.response
    is_no_store = event.type is ResourceType.FETCH and "no-store" in (response.header("cache-control") or "")
    return is_no_store and (response.header("content-length") is not None or response.status == 204)
