"""A shared or a service worker. It belongs to a context, and to none of its tabs."""

from __future__ import annotations

from mycdp import fetch, runtime, target

from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.browser.network import mocks
from pytest_aite.browser.tab import Surroundings, enable_network

KINDS = ("shared_worker", "service_worker")
_NO_TAB = ""
_CHILDREN = target.TargetFilter([{"type": "worker"}])


def keep_running(session: Session) -> None:
    """For a worker that is no part of the app. Chrome holds it at each start, even once we have detached."""

    def resume(method: str, event: Json) -> None:
        if method == "Inspector.targetReloadedAfterCrash":
            session.send(runtime.run_if_waiting_for_debugger())

    session.pipe.listeners[session.id] = resume
    session.send(runtime.run_if_waiting_for_debugger())


class Worker:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._around: Surroundings | None = None
        self._begin(session)
        mocks.prepare_worker(session)

    def serve(self, around: Surroundings | None) -> None:
        """In a persistent profile it outlives a test, and goes on to the next."""
        if self._around and self._around.mocks:
            mocks.prepare_worker(self.session)
        self._around = around
        if around:
            around.workers[self.session.id] = around.shared_workers[self.session.id] = self.session
            if around.mocks:
                mocks.intercept_in_worker(self.session)

    def start(self) -> None:
        self.session.send(runtime.run_if_waiting_for_debugger())

    def end(self) -> None:
        self._end(self.session.id)

    def _begin(self, session: Session) -> None:
        session.pipe.listeners[session.id] = lambda method, event: self._receive(session, method, event)
        enable_network(session)
        session.send(runtime.enable())
        session.send(target.set_auto_attach(True, True, flatten=True, filter_=_CHILDREN))

    def _end(self, session: str) -> None:
        self.session.pipe.end_session(session)
        if self._around:
            self._note_stop(self._around, session)
            self._around.shared_workers.pop(session, None)

    def _note_stop(self, around: Surroundings, session: str) -> None:
        around.workers.pop(session, None)
        # Chrome says no more of its open requests.
        if around.workers.keys().isdisjoint(around.shared_workers):
            around.traffic.end_tab(_NO_TAB)

    def _receive(self, session: Session, method: str, event: Json) -> None:
        around = self._around
        match method:
            case "Target.attachedToTarget":
                child = Session(session.pipe, event["sessionId"])
                self._begin(child)
                child.send(runtime.run_if_waiting_for_debugger())
            case "Target.detachedFromTarget":
                self._end(event["sessionId"])
            case "Inspector.targetCrashed" if around:
                # So Chrome tells that it has stopped. The session stays for its next start.
                self._note_stop(around, session.id)
            case "Inspector.targetReloadedAfterCrash":
                self.serve(around)
                self.start()
            case "Fetch.requestPaused" if around:
                around.answer_by_mock(session, event)
            case "Fetch.requestPaused":
                session.send(fetch.continue_request(fetch.RequestId(event["requestId"])))
            case _ if around:
                around.record(_NO_TAB, method, event)
                around.journal.follow(session, _NO_TAB, method, event)
