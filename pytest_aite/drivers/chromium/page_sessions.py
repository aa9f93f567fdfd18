"""Follows one tab through the sessions of its cross-site frames and workers, and reports neutral events."""

from __future__ import annotations

import asyncio
import contextlib

from mycdp import audits, dom, emulation, input_, log, overlay, page, runtime, target

from pytest_aite.browser import events
from pytest_aite.browser.driver import FileChooserOpened, Listener
from pytest_aite.browser.errors import BrowserError
from pytest_aite.drivers.chromium.agent_loaders import BINDING, Injection
from pytest_aite.drivers.chromium.connection import Json, Session
from pytest_aite.drivers.chromium.console_events import console_event
from pytest_aite.drivers.chromium.emulation import metrics, of_any_session, of_frame, of_pop_up, of_process
from pytest_aite.drivers.chromium.input import InputDevices
from pytest_aite.drivers.chromium.interception import answer_challenge, held_request, holds_requests, intercept_in_page
from pytest_aite.drivers.chromium.network_events import enable_network, network_event
from pytest_aite.drivers.chromium.page_events import committed, page_event
from pytest_aite.drivers.chromium.settings import ContextSettings
from pytest_aite.drivers.chromium.world import FileInputNode
from pytest_aite.drivers.chromium.worlds import Worlds
from pytest_aite.drivers.futures import mapped

_CHILDREN = target.TargetFilter([{"type": "iframe"}, {"type": "worker"}])


class PageSessions:
    def __init__(self, top: Session, settings: ContextSettings, *, is_pop_up: bool) -> None:
        self.top, self._settings, self._is_pop_up = top, settings, is_pop_up
        self.of_frames: dict[str, Session] = {}
        """The top one too."""
        self.devices = InputDevices()
        self.worlds = Worlds(settings.loader, lambda event: self._emit(event))
        self.is_opening_unasked = False
        """The window that it last opened is one that a pop-up blocker would have stopped."""
        self._of_workers: dict[str, Session] = {}
        self._catching_up: list[asyncio.Task[None]] = []
        self._emit: Listener = lambda event: None

    def start(self, listener: Listener, *, is_running: bool) -> asyncio.Future[None]:
        self._emit = listener
        return asyncio.ensure_future(self._catch_up(self.top, "page")) if is_running else self._follow(self.top, "page")

    def end(self) -> None:
        for session in {self.top.id, *self.of_frames, *self._of_workers}:
            self._end(session)
        self._emit(events.PageEnded())

    def fit_viewport(self) -> None:
        if self._settings.viewport:
            self.top.send(metrics(self._settings.viewport, self._settings.options.emulation.device))

    def _listen(self, session: Session) -> None:
        session.connection.listeners[session.id] = lambda method, params: self._receive(session, method, params)

    async def _catch_up(self, session: Session, kind: str) -> None:
        """For a page that was loaded before we came, and so has sent no events."""
        with contextlib.suppress(BrowserError):
            self._listen(session)
            session.send(page.enable())
            trees = [(await session.send(page.get_frame_tree()))["frameTree"]]
            for tree in trees:
                self._emit(events.FrameFound(committed(tree["frame"], is_restored=True)))
                trees += tree.get("childFrames", ())
            await self._follow(session, kind, is_running=True)

    def _follow(self, session: Session, kind: str, *, is_running: bool = False) -> asyncio.Future[None]:
        """Chrome holds a new page until the last of these commands, so that nothing it does is missed."""
        settings, is_recorded = self._settings, self._settings.options.is_recorded
        self._listen(session)
        enable_network(session)
        if kind == "worker":
            settings.running_workers[session.id] = self._of_workers[session.id] = session
        else:
            self.of_frames[session.id] = session
            session.send(page.enable(is_recorded or None))
            session.send(audits.enable())
            session.send(log.enable())
            session.send(page.set_intercept_file_chooser_dialog(not is_recorded))
            if holds_requests(settings):
                intercept_in_page(session, settings)
        session.send(runtime.enable())
        wanted = settings.options.emulation
        for command in (*of_any_session(settings), *(() if kind == "worker" else of_frame(settings))):
            session.send(command)
        for command in of_pop_up(wanted) if kind == "page" and self._is_pop_up else ():
            session.send(command)
        of_renderer = [] if kind == "worker" else list(map(session.send, of_process(wanted)))
        if kind != "worker":
            settings.loader.prepare(session, has_document=self._is_pop_up or is_running)
        if settings.clock:
            settings.clock.install(session, is_worker=kind == "worker")
        if kind == "page" and not is_recorded:
            self.fit_viewport()
            session.send(emulation.set_focus_emulation_enabled(True))
            session.send(input_.set_intercept_drags(True))
            # Chrome holds a mouse move back until the next frame, except while this overlay is on. It draws nothing.
            session.tell(dom.enable(), overlay.enable())
        session.send(target.set_auto_attach(True, True, flatten=True, filter_=_CHILDREN))
        resumed = session.tell(runtime.run_if_waiting_for_debugger())
        # A first page has its renderer to itself, so a refusal means that the browser does not know the value.
        is_first = kind == "page" and not self._is_pop_up and not is_running
        return mapped(asyncio.gather(resumed, *of_renderer), lambda _: None) if is_first and of_renderer else resumed

    def _receive(self, session: Session, method: str, params: Json) -> None:
        if method == "Runtime.bindingCalled" and params["name"] == BINDING:
            self._emit(events.AgentMessage(params["payload"]))
        elif event := (
            network_event(session, method, params)
            or page_event(method, params, is_top=session is self.top)
            or console_event(method, params)
        ):
            self._emit(event)
            self._keep_up(session, event, params)
        else:
            self._follow_targets(session, method, params)

    def _keep_up(self, session: Session, event: events.Event, params: Json) -> None:
        match event:
            case events.NavigationCommitted():
                self.worlds.navigated(session, event.frame)
                for command in of_process(self._settings.options.emulation) if self._is_pop_up else ():
                    session.send(command)
            case events.FrameDetached():
                self.worlds.forget(event.frame)
            case events.WindowOpened() if isinstance(loader := self._settings.loader, Injection):
                self.is_opening_unasked = not params["userGesture"] and loader.blocks_pop_ups
            case events.ScreencastFrame():
                session.send(page.screencast_frame_ack(params["sessionId"]))

    def _follow_targets(self, session: Session, method: str, params: Json) -> None:
        if self._settings.clock:
            self._settings.clock.follow(session, method, params)
        match method:
            case "Runtime.executionContextCreated":
                self.worlds.created(session, params["context"])
            case "Runtime.executionContextDestroyed":
                self.worlds.end(session.id, params["executionContextUniqueId"])
            case "Runtime.executionContextsCleared":
                self.worlds.end(session.id)
            case "Page.fileChooserOpened":
                node, world = params.get("backendNodeId"), self.worlds.of_frame.get(params["frameId"])
                file_input = FileInputNode(session, dom.BackendNodeId(node), world) if node else None
                self._emit(FileChooserOpened(file_input, params["mode"] == "selectMultiple"))
            case "Input.dragIntercepted":
                self.devices.dragged = params["data"]
                self._emit(events.DragStarted())
            case "Fetch.requestPaused" if held := held_request(session, params, self._settings):
                self._emit(held)
            case "Fetch.authRequired":
                answer_challenge(session, params, self._settings)
            case "Target.attachedToTarget":
                child, kind = Session(session.connection, params["sessionId"]), params["targetInfo"]["type"]
                if self._settings.options.hosts.has_app_pages and kind == "iframe" and not params["waitingForDebugger"]:
                    self._catching_up.append(asyncio.create_task(self._catch_up(child, kind)))
                else:
                    self._follow(child, kind)
            case "Target.detachedFromTarget":
                self._end(params["sessionId"])
            case "Inspector.targetCrashed":
                if session is self.top:
                    self._emit(events.PageCrashed())
                self.worlds.end(session.id)
            case "Inspector.targetReloadedAfterCrash" if session is self.top:
                self._emit(events.PageRecovered())

    def _end(self, session: str) -> None:
        for sessions in (self.of_frames, self._of_workers, self._settings.running_workers):
            sessions.pop(session, None)
        self.worlds.end(session)
        self.top.connection.end_session(session)
        self._settings.on_session_end()
