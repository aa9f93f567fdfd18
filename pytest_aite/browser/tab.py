"""One tab or pop-up, with the sessions of its cross-site frames and workers."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from mycdp import audits, emulation, input_, log, network, page, runtime, target

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.carriers import BINDING, COUNTING_WORLD, Carrier, Injection, start_counting_agent
from pytest_aite.browser.channels.messages import FROM_AGENT, AgentEvent, Joined
from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.browser.console import ConsoleLog
from pytest_aite.browser.errors import BrowserError, ConnectionLost, Crashed, DialogOpen, NoAnswer, PageClosed
from pytest_aite.browser.frames import Document, Frames
from pytest_aite.browser.loop import ChangeSignal
from pytest_aite.browser.mouse import Mouse
from pytest_aite.browser.network import gating, mocks, rewriting
from pytest_aite.browser.network.journal import NetworkLog
from pytest_aite.browser.network.traffic import InflightRequests
from pytest_aite.support.hosts import Hosts

T = TypeVar("T")
_CHILDREN = target.TargetFilter([{"type": "iframe"}, {"type": "worker"}])
# Chrome holds recent replies in the page's process, so that a failed one can be asked for.
_BUFFER_BYTES = 1_000_000
_MAX_REPLY_BYTES = 200_000
# A request's body is only hashed, to tell a retry from another call to the same address.
_MAX_POST_BYTES = 20_000
_OWN_STATUS = "performance.getEntriesByType('navigation')[0]?.responseStatus"


@dataclass
class Dialog:
    tab: Page
    kind: str
    message: str
    default_reply: str

    def __str__(self) -> str:
        names = {"beforeunload": "a leave-page prompt", "alert": "an alert"}
        return names.get(self.kind, f"a {self.kind}") + (f' "{" ".join(self.message.split())}"' if self.message else "")


@dataclass
class Surroundings:
    """What the tabs of one context share."""

    carrier: Carrier
    hosts: Hosts
    viewport: tuple[int, int] | None
    """None leaves a window's size as it is."""
    rewrite: rewriting.Rewrite | None = None
    gate: Callable[[Page, Json], bool] | None = None
    """Whether a request of the page's may be sent."""
    scene: Json | None = None
    """What a demo's overlay shows and masks, from the start of each document."""
    is_guarded: bool = True
    is_attached: bool = False
    """The browser is someone else's."""
    is_recorded: bool = False
    """A person uses the window, with the system's own file chooser and drags."""
    changes: ChangeSignal = field(default_factory=ChangeSignal)
    """Fires on anything that could end a wait for the page."""
    traffic: InflightRequests = field(default_factory=InflightRequests)
    journal: NetworkLog = field(default_factory=NetworkLog)
    console: ConsoleLog = field(default_factory=ConsoleLog)
    dialogs: list[Dialog] = field(default_factory=list)
    mocks: list[mocks.Mock] = field(default_factory=list)
    workers: dict[str, Session] = field(default_factory=dict)
    """Those of every kind that are running, by their sessions' ids."""
    shared_workers: dict[str, Session] = field(default_factory=dict)
    """The shared and the service workers, whose requests pass no page."""
    listeners: list[Callable[[AgentEvent], None]] = field(default_factory=list)
    observers: list[Callable[[Page, Session, str, Json], None]] = field(default_factory=list)
    """They get each protocol event, once it has been taken in."""

    def hear(self, event: AgentEvent) -> None:
        for listener in self.listeners:
            listener(event)
        self.changes.fire()

    def record(self, tab: str, method: str, event: Json, *, is_leaving: bool = False) -> None:
        self.traffic.follow(tab, method, event, is_leaving=is_leaving)
        if self.console.follow(tab, method, event):
            self.traffic.changes.fire()

    def answer_by_mock(self, session: Session, paused: Json) -> None:
        if (mock := mocks.answer(self.mocks, session, paused)) and "networkId" in paused:
            self.journal.note_mocked(paused["networkId"])
            if mock.delay:
                self.traffic.loading.note_delayed(paused["networkId"])
        self.traffic.changes.fire()


def enable_network(session: Session) -> None:
    session.send(network.enable(_BUFFER_BYTES, _MAX_REPLY_BYTES, _MAX_POST_BYTES))


class Page:
    def __init__(self, session: Session, info: Json, around: Surroundings, *, is_running: bool = False) -> None:
        self.id: str = info["targetId"]
        self.session = session
        self.frames = Frames(self.id)
        self.mouse = Mouse(session)
        self.opened_at = time.monotonic()
        self.is_closed = False
        self.is_closing = False
        self.has_crashed = False
        self.is_opening_unasked = False
        """The window that it last opened is one that a pop-up blocker would have stopped."""
        self.chooser: tuple[Session, Json] | None = None
        """The file chooser that the page last opened."""
        self.first_watch: Json | None = None
        """What a new document begins to watch at once, before its agent can be asked."""
        self.page_sessions: dict[str, Session] = {}
        self._workers: dict[str, Session] = {}
        self._catching_up: list[asyncio.Task[Json]] = []
        self._around, self.is_pop_up = around, "openerId" in info
        self.was_there = False
        """It was open before the test began."""
        self.ready = (
            asyncio.ensure_future(self._catch_up(session, "page")) if is_running else self._follow(session, "page")
        )

    @property
    def url(self) -> str:
        return self.frames.main.url or "about:blank"

    @property
    def is_out_of_reach(self) -> bool:
        """Only the bridge leads to a page that is being left."""
        bridge = self._around.carrier.bridge
        return self.frames.main.pending_url is not None and not (bridge and bridge.is_connected)

    def raise_if_blocked(self) -> None:
        if self.session.pipe.is_lost:
            raise ConnectionLost("Chrome has closed")
        if self.has_crashed:
            raise Crashed("the page has crashed")
        if self.is_closed:
            raise PageClosed("the tab has closed")
        # A dialog also stops the other tabs of its process.
        if self._around.dialogs:
            dialog = self._around.dialogs[0]
            raise DialogOpen(f"{dialog} is open" + ("" if dialog.tab is self else f" in the tab at {dialog.tab.url}"))

    async def unless_blocked(
        self, work: Awaitable[T], seconds: float, or_until: Callable[[], object] = bool
    ) -> T | None:
        """The work's result, or None once `or_until` holds. A page behind a dialog would never answer."""
        task = asyncio.ensure_future(work)
        # A `gather` that is cancelled ends with an exception, which asyncio would log.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        deadline = time.monotonic() + seconds
        try:
            while not task.done():
                self.raise_if_blocked()
                if or_until():
                    return None
                if (left := deadline - time.monotonic()) <= 0:
                    raise NoAnswer("the page does not answer: a script may be keeping it busy")
                either: list[asyncio.Future[object]] = [task, self._around.changes.next()]  # type: ignore[list-item]
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            return task.result()
        finally:
            task.cancel()

    def fit_viewport(self) -> None:
        if self._around.viewport:
            self.session.send(emulation.set_device_metrics_override(*self._around.viewport, 1, False))

    def close(self) -> None:
        """Take note that Chrome has closed it."""
        self.is_closed = True
        for session in [*self.page_sessions, *self._workers]:
            self._end(session)
        self._drop_dialog()
        self._around.traffic.end_tab(self.id)

    async def _catch_up(self, session: Session, kind: str) -> Json:
        """For a page that was loaded before we came, and so has sent no events."""
        with contextlib.suppress(BrowserError):
            session.pipe.listeners[session.id] = lambda method, event: self._receive(session, method, event)
            session.send(page.enable())
            self.frames.take_stock((await session.send(page.get_frame_tree()))["frameTree"])
            return await self._follow(session, kind, is_running=True)
        return {}

    def _follow(self, session: Session, kind: str, *, is_running: bool = False) -> asyncio.Future[Json]:
        """Chrome holds a new page until the last of these commands, so that nothing it does is missed."""
        session.pipe.listeners[session.id] = lambda method, event: self._receive(session, method, event)
        enable_network(session)
        if kind == "worker":
            self._around.workers[session.id] = self._workers[session.id] = session
        else:
            self.page_sessions[session.id] = session
            session.send(page.enable(self._around.is_recorded or None))
            session.send(audits.enable())
            session.send(log.enable())
            session.send(page.set_intercept_file_chooser_dialog(not self._around.is_recorded))
            if self._around.mocks or self._around.rewrite:
                mocks.intercept(session, self._around.rewrite is not None)
            elif self._around.gate:
                gating.intercept(session)
        session.send(runtime.enable())
        if kind != "worker":
            self._around.carrier.prepare(session, has_document=self.is_pop_up or is_running)
        if kind == "page" and not self._around.is_recorded:
            self.fit_viewport()
            session.send(emulation.set_focus_emulation_enabled(True))
            session.send(input_.set_intercept_drags(True))
        session.send(target.set_auto_attach(True, True, flatten=True, filter_=_CHILDREN))
        return session.send(runtime.run_if_waiting_for_debugger())

    def _receive(self, session: Session, method: str, event: Json) -> None:
        if method == "Runtime.bindingCalled" and event["name"] == BINDING:
            self._hear_agent(event["payload"])
            return
        self._around.record(self.id, method, event, is_leaving=self.frames.main.pending_url is not None)
        # Only the top session's load events are the tab's.
        is_ours = session is self.session or not method.endswith("EventFired")
        has_moved = is_ours and self.frames.follow(method, event)
        if self._react(session, method, event) or has_moved:
            self._around.changes.fire()
        self._around.journal.follow(session, self.id, method, event)
        for observer in self._around.observers:
            observer(self, session, method, event)

    def _react(self, session: Session, method: str, event: Json) -> bool:
        match method:
            case "Runtime.executionContextCreated" if self._around.carrier.owns(event["context"]):
                self._adopt(event["context"]["auxData"]["frameId"], session, event["context"])
            case "Runtime.executionContextCreated" if event["context"]["name"] == COUNTING_WORLD:
                frame = self.frames.by_id[event["context"]["auxData"]["frameId"]]
                frame.counting_agent = start_counting_agent(session, event["context"])
            case "Runtime.executionContextCreated" if "frameId" in (about := event["context"].get("auxData", {})):
                self.frames.by_id[about["frameId"]].session = session
                return False
            case "Runtime.executionContextDestroyed":
                self.frames.retire_agents(session.id, event["executionContextUniqueId"])
            case "Runtime.executionContextsCleared":
                self.frames.retire_agents(session.id)
            case "Page.frameNavigated":
                self._note_arrival(session, event["frame"]["id"])
            case "Page.javascriptDialogOpening":
                self._around.dialogs.append(
                    Dialog(self, event["type"], event["message"], event.get("defaultPrompt", ""))
                )
            case "Page.javascriptDialogClosed":
                self._note_answer(is_accepted=event["result"])
            case "Page.windowOpen" if isinstance(self._around.carrier, Injection):
                self.is_opening_unasked = not event["userGesture"] and self._around.carrier.blocks_pop_ups
            case "Page.fileChooserOpened":
                self.chooser = (session, event)
            case "Input.dragIntercepted":
                self.mouse.dragged = event["data"]
            case "Fetch.requestPaused" if self._around.rewrite and rewriting.is_reply(event):
                rewriting.pass_on(self._around.rewrite, session, event)
            case "Fetch.requestPaused" if self._around.gate:
                gating.settle(session, event, may_pass=self._around.gate(self, event))
            case "Fetch.requestPaused":
                self._around.answer_by_mock(session, event)
            case "Target.attachedToTarget":
                child, kind = Session(session.pipe, event["sessionId"]), event["targetInfo"]["type"]
                if self._around.hosts.has_app_pages and kind == "iframe" and not event["waitingForDebugger"]:
                    self._catching_up.append(asyncio.create_task(self._catch_up(child, kind)))
                else:
                    self._follow(child, kind)
            case "Target.detachedFromTarget":
                self._end(event["sessionId"])
            case "Inspector.targetCrashed":
                self.has_crashed |= session is self.session
                self.frames.retire_agents(session.id)
            case "Inspector.targetReloadedAfterCrash" if session is self.session:
                self.has_crashed = False
            case _:
                return False
        return True

    def _hear_agent(self, payload: str) -> None:
        message = FROM_AGENT.validate_json(payload)
        if isinstance(message, AgentEvent):
            self._around.hear(message)
            return
        for agent in (agent for frame in self.frames.by_id.values() for agent in frame.agents):
            if agent.name == message.agent:
                if isinstance(message, Joined):
                    agent.exchange.open()
                    self._around.changes.fire()
                else:
                    agent.exchange.receive(message)

    def _adopt(self, frame_id: str, session: Session, world: Json) -> None:
        frame, around = self.frames.by_id[frame_id], self._around
        if frame.agent:
            frame.agent.retire()
        # An injected agent also gets where the extension has no permission.
        if isinstance(around.carrier, Injection) and (frame.is_error_page or around.hosts.refuses(frame.url)):
            frame.agent = None
            session.send(runtime.evaluate("aite.dismiss()", unique_context_id=world["uniqueId"], silent=True))
            return
        if around.hosts.has_app_pages and self.frames.document_of(frame).status is None:
            _ask_status(self.frames.document_of(frame), session, world)
        orders: Json = {"isGuarded": around.is_guarded, "watch": self.first_watch if frame_id == self.id else None}
        orders |= {"isLent": around.is_attached, "scene": around.scene}
        frame.agent = Agent(session, world, around.carrier.bridge, orders)

    def _note_arrival(self, session: Session, frame_id: str) -> None:
        # An agent that outlives a navigation, in a window that was kept or restored, has lost its port.
        frame = self.frames.by_id[frame_id]
        if counting := frame.counting_agent:
            self.frames.retire_agents(counting.session.id, counting.world["uniqueId"])
        agent, frame.session = frame.agent, session
        if agent and agent.session is session:
            self._adopt(frame_id, session, agent.world)
        elif agent:
            self.frames.retire_agents(agent.session.id, agent.world["uniqueId"])

    def _note_answer(self, *, is_accepted: bool) -> None:
        dialog = self._drop_dialog()
        if dialog and dialog.kind == "beforeunload":
            destination = self.frames.main.pending_url
            if not is_accepted:
                self.frames.main.stay()
            elif destination is None:
                self.frames.main.request(self.url)

    def _drop_dialog(self) -> Dialog | None:
        dialog = next((dialog for dialog in self._around.dialogs if dialog.tab is self), None)
        if dialog:
            self._around.dialogs.remove(dialog)
        return dialog

    def _end(self, session: str) -> None:
        for sessions in (self.page_sessions, self._workers, self._around.workers):
            sessions.pop(session, None)
        self.frames.retire_agents(session)
        self.session.pipe.end_session(session)


def _ask_status(document: Document, session: Session, world: Json) -> None:
    """Its reply came before we listened. The page answers this before its agent joins."""

    def note(asked: asyncio.Future[Json]) -> None:
        if not asked.cancelled() and not asked.exception():
            document.status = document.status or asked.result()["result"].get("value") or None

    question = runtime.evaluate(_OWN_STATUS, unique_context_id=world["uniqueId"], silent=True)
    session.send(question).add_done_callback(note)
