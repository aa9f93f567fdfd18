"""A shared or a service worker. It belongs to a context, and to none of its tabs."""

from __future__ import annotations

from mycdp import fetch, runtime, target

from pytest_aite.browser import events
from pytest_aite.drivers.chromium.connection import Json, Session
from pytest_aite.drivers.chromium.console_events import console_event
from pytest_aite.drivers.chromium.emulation import of_any_session, of_process, of_shared_worker
from pytest_aite.drivers.chromium.interception import (
    answer_challenge,
    held_request,
    holds_requests,
    intercept_in_worker,
    prepare_worker,
)
from pytest_aite.drivers.chromium.network_events import enable_network, network_event
from pytest_aite.drivers.chromium.settings import ContextSettings

KINDS = ("shared_worker", "service_worker")
_CHILDREN = target.TargetFilter([{"type": "worker"}])


def keep_running(session: Session) -> None:
    """For a worker that is no part of the app. Chrome holds it at each start, even once we have detached."""

    def resume(method: str, params: Json) -> None:
        if method == "Inspector.targetReloadedAfterCrash":
            session.send(runtime.run_if_waiting_for_debugger())

    session.connection.listeners[session.id] = resume
    session.send(runtime.run_if_waiting_for_debugger())


class Worker:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._settings: ContextSettings | None = None
        self._begin(session)
        prepare_worker(session)

    def serve(self, settings: ContextSettings | None) -> None:
        """In a persistent profile it outlives a test, and goes on to the next."""
        if self._settings and holds_requests(self._settings, in_worker=True):
            prepare_worker(self.session)
        self._settings = settings
        if settings:
            settings.emit(events.WorkerEvent(events.WorkerStarted()))
            settings.running_workers[self.session.id] = settings.shared_workers[self.session.id] = self.session
            if holds_requests(settings, in_worker=True):
                intercept_in_worker(self.session, settings)
            self._emulate(self.session, settings)

    def _emulate(self, session: Session, settings: ContextSettings) -> None:
        for command in (
            *of_any_session(settings),
            *of_process(settings.options.emulation),
            *of_shared_worker(settings),
        ):
            session.send(command)
        if settings.clock:
            settings.clock.install(session, is_worker=True)

    def start(self) -> None:
        self.session.send(runtime.run_if_waiting_for_debugger())

    def end(self) -> None:
        self._end(self.session.id)

    def _begin(self, session: Session) -> None:
        session.connection.listeners[session.id] = lambda method, params: self._receive(session, method, params)
        enable_network(session)
        session.send(runtime.enable())
        session.send(target.set_auto_attach(True, True, flatten=True, filter_=_CHILDREN))

    def _end(self, session: str) -> None:
        self.session.connection.end_session(session)
        if self._settings:
            self._note_stop(self._settings, session)
            self._settings.shared_workers.pop(session, None)

    def _note_stop(self, settings: ContextSettings, session: str) -> None:
        settings.running_workers.pop(session, None)
        # Chrome says no more of its open requests.
        if settings.running_workers.keys().isdisjoint(settings.shared_workers):
            settings.emit(events.WorkerEvent(events.WorkersStopped()))

    def _receive(self, session: Session, method: str, params: Json) -> None:
        settings = self._settings
        if settings and settings.clock:
            settings.clock.follow(session, method, params)
        match method:
            case "Target.attachedToTarget":
                child = Session(session.connection, params["sessionId"])
                self._begin(child)
                if settings:
                    self._emulate(child, settings)
                child.send(runtime.run_if_waiting_for_debugger())
            case "Target.detachedFromTarget":
                self._end(params["sessionId"])
            case "Inspector.targetCrashed" if settings:
                # So Chrome tells that it has stopped. The session stays for its next start.
                self._note_stop(settings, session.id)
            case "Inspector.targetReloadedAfterCrash":
                self.serve(settings)
                self.start()
            case "Fetch.requestPaused" if settings:
                if held := held_request(session, params, settings):
                    settings.emit(events.WorkerEvent(held))
            case "Fetch.authRequired" if settings:
                answer_challenge(session, params, settings)
            case "Fetch.requestPaused":
                session.send(fetch.continue_request(fetch.RequestId(params["requestId"])))
            case _ if settings and (found := network_event(session, method, params) or console_event(method, params)):
                settings.emit(events.WorkerEvent(found))
