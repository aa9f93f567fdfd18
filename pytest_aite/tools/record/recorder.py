"""One recording session. All of it runs on the browser's event loop, and takes events in their order."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import time
from collections.abc import Awaitable, Callable

from mycdp import dom, runtime

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.channels.messages import AgentEvent
from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.tab import Page
from pytest_aite.config.defaults import DEFAULT_VIEWPORT
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.tools.record.models import UserAction
from pytest_aite.tools.record.script_writer import DraftWriter
from pytest_aite.tools.record.snapshots import SnapshotTaker
from pytest_aite.tools.record.store import Store
from pytest_aite.tools.record.toolbar import Toolbar

_CLICKS = ("click", "rightClick", "check", "uncheck")
_READING_SECONDS = 2.0
_LIKE_WIDTH = 64
Work = Callable[[], Awaitable[None] | None]


class Recorder:
    def __init__(self, performer: CommandRunner, store: Store) -> None:
        """The performer has opened the first page."""
        self._performer, self._store, self._context = performer, store, performer.reading().context
        self._began = time.monotonic()
        self._scribe = DraftWriter(store.draft, self._reading, store.script.parent, performer.setting.base_url)
        self._camera = SnapshotTaker(store, self._reading, self._clock)
        self._toolbar = Toolbar(store, performer.setting.config.testid_attribute)
        self._queue: list[tuple[float, Work]] = []
        self._shown: dict[Agent, Json] = {}
        self._closed: set[Page] = set()
        self._dialogs: dict[Page, str] = {}
        self._asked_by_page: set[Page] = set()
        self._starts: dict[Page, Json | None] = {}
        self._is_stopped = False

    def _clock(self) -> float:
        return time.monotonic() - self._began

    def _reading(self) -> CommandContext:
        ctx = self._performer.reading()
        ctx.timeout = _READING_SECONDS
        ctx.restart_clock()
        return ctx

    async def stop(self) -> None:
        self._is_stopped = True
        self._context.around.changes.fire()

    async def run(self) -> None:
        """Until the person finishes, closes the last tab, or `stop` is called. Raises OSError."""
        context, around = self._context, self._context.around
        around.listeners.append(self._hear)
        around.observers.append(self._observe)
        await self._scribe.note_arrival(context.tab, context.tab.url, None)
        camera = asyncio.create_task(self._camera.run())
        try:
            while not (self._toolbar.is_finished or self._is_stopped or context.pipe.is_lost) and context.open_pages:
                change = around.changes.next()
                await self._catch_up()
                if camera.done():
                    camera.result()
                if not self._toolbar.is_finished:
                    self._show_toolbar()
                    await asyncio.wait([change], timeout=0.5)
            await self._catch_up()
        finally:
            camera.cancel()
            around.listeners.remove(self._hear)
            around.observers.remove(self._observe)

    async def _catch_up(self) -> None:
        for tab in [tab for tab in self._context.tabs if tab.is_closed and tab not in self._closed]:
            self._closed.add(tab)
            self._later(functools.partial(self._scribe.note_closing, tab))
        has_news = bool(self._queue)
        while self._queue:
            self._scribe.seconds, work = self._queue.pop(0)
            if pending := work():
                await pending
        if has_news:
            self._store.save_draft()

    def _later(self, work: Work) -> None:
        self._queue.append((self._clock(), work))
        self._context.around.changes.fire()

    def _show_toolbar(self) -> None:
        agents = {agent: tab for tab in self._context.open_pages for agent in tab.frames.agents()}
        self._shown = {agent: state for agent, state in self._shown.items() if agent in agents}
        for agent, tab in agents.items():
            state = self._toolbar.state(is_top=agent is tab.frames.main.agent)
            if self._shown.get(agent) != state:
                self._shown[agent] = state
                agent.ask("showState", state)

    def _hear(self, event: AgentEvent) -> None:
        frames = ((tab, frame.agent) for tab in self._context.tabs for frame in tab.frames.by_id.values())
        found = next(((tab, agent) for tab, agent in frames if agent and agent.name == event.agent), None)
        if event.name == "recorded" and found:
            tab, agent = found
            deed = UserAction.model_validate(event.data)
            self._later(lambda: self._take(tab, agent, deed))

    async def _take(self, tab: Page, agent: Agent, deed: UserAction) -> None:
        if deed.verb == "toolbar":
            if deed.wish == "review":
                await self._camera.take("quiet")
            self._toolbar.grant(deed.wish, deed.values, self._scribe.seconds)
            return
        is_ours = self._context.around.viewport is not None
        if deed.viewport and is_ours and tab is self._context.tabs[0] and not self._store.draft.lines:
            is_usual = abs(deed.viewport[0] - DEFAULT_VIEWPORT[0]) <= _LIKE_WIDTH
            self._store.draft.viewport = None if is_usual else deed.viewport
        await self._scribe.note_deed(tab, agent, deed)
        if deed.verb != "leave":
            self._toolbar.note_deed()
            self._camera.note_input(is_click=deed.verb in _CLICKS)

    def _observe(self, tab: Page, session: Session, method: str, event: Json) -> None:
        if method.startswith("Network."):
            self._store.exchanges.follow(session, method, event, self._clock())
        is_main = event.get("frameId", event.get("frame", {}).get("id")) == tab.id
        match method:
            case "Page.javascriptDialogOpening":
                self._dialogs[tab] = event["type"]
            case "Page.javascriptDialogClosed" if kind := self._dialogs.pop(tab, None):
                self._later(lambda: self._scribe.note_answer(kind, event))
            case "Page.fileChooserOpened" if "backendNodeId" in event:
                self._later(lambda: _watch_chooser(tab, event))
            case "Page.frameRequestedNavigation" if is_main and event["disposition"] == "currentTab":
                self._asked_by_page.add(tab)
            case "Page.frameStartedNavigating" if is_main:
                self._starts[tab] = None if tab in self._asked_by_page else event
                self._asked_by_page.discard(tab)
            case "Page.frameNavigated" | "Page.navigatedWithinDocument" if is_main:
                start, url = self._starts.pop(tab, None), tab.url
                self._asked_by_page.discard(tab)
                self._later(lambda: self._scribe.note_arrival(tab, url, start))


async def _watch_chooser(tab: Page, event: Json) -> None:
    agent = tab.frames.by_id[event["frameId"]].agent
    if agent:
        with contextlib.suppress(BrowserError):
            node = dom.BackendNodeId(event["backendNodeId"])
            found = await agent.session.send(dom.resolve_node(backend_node_id=node, execution_context_id=agent.context))
            handle = runtime.RemoteObjectId(found["object"]["objectId"])
            await agent.session.send(
                runtime.call_function_on("function () { aiteRecorder.watchChooser(this); }", handle)
            )
