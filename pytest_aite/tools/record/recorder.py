"""One recording session. All of it runs on the browser's event loop, and takes events in their order."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import time
from collections.abc import Awaitable, Callable

from pytest_aite.browser import events
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent.messages import AgentEvent
from pytest_aite.browser.agent_types import Json
from pytest_aite.browser.driver import FileChooserOpened, FileInput
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.page import Page
from pytest_aite.config.defaults import DEFAULT_VIEWPORT
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.tools.record.models import UserAction
from pytest_aite.tools.record.outcomes import POLL_SECONDS, WATCH_SECONDS, OutcomeWatch
from pytest_aite.tools.record.script_writer import DraftWriter
from pytest_aite.tools.record.snapshots import SnapshotTaker
from pytest_aite.tools.record.store import Store
from pytest_aite.tools.record.toolbar import Toolbar

_CLICKS = ("click", "rightClick", "check", "uncheck")
_READING_SECONDS = 2.0
_LAST_OUTCOME_SECONDS = 1.5
_LIKE_WIDTH = 64
Work = Callable[[], Awaitable[None] | None]


class Recorder:
    def __init__(self, commands: CommandRunner, store: Store) -> None:
        """The performer has opened the first page."""
        self._commands, self._store, self._context = commands, store, commands.blank_context().context
        self._began = time.monotonic()
        self._writer = DraftWriter(store.draft, self._reading, store.script.parent, commands.options.base_url)
        self._snapshots = SnapshotTaker(store, self._reading, self._clock)
        self._toolbar = Toolbar(store, commands.options.config.testid_attribute)
        self._queue: list[tuple[float, Work]] = []
        self._shown: dict[Agent, Json] = {}
        self._closed: set[Page] = set()
        self._dialogs: dict[Page, str] = {}
        self._asked_by_page: set[Page] = set()
        self._starts: dict[Page, events.NavigationStarted | None] = {}
        self._is_stopped = False
        self._watch: OutcomeWatch | None = None
        self._looked_at = 0.0

    def _clock(self) -> float:
        return time.monotonic() - self._began

    def _reading(self) -> CommandContext:
        ctx = self._commands.blank_context()
        ctx.timeout = _READING_SECONDS
        ctx.restart_clock()
        return ctx

    async def stop(self) -> None:
        self._is_stopped = True
        self._context.changes.fire()

    async def run(self) -> None:
        """Until the person finishes, closes the last tab, or `stop` is called. Raises OSError."""
        context = self._context
        context.test.agent_listeners.append(self._hear)
        context.test.page_listeners.append(self._observe)
        await self._writer.note_arrival(context.page, context.page.url, None)
        snapshots = asyncio.create_task(self._snapshots.run())
        try:
            while not (self._toolbar.is_finished or self._is_stopped or context.is_lost) and context.open_pages:
                change = context.changes.next()
                await self._catch_up()
                if snapshots.done():
                    snapshots.result()
                if not self._toolbar.is_finished:
                    self._show_toolbar()
                    await self._look_at_outcome()
                    await asyncio.wait([change], timeout=POLL_SECONDS)
            await self._catch_up()
            await self._await_last_outcome()
        finally:
            snapshots.cancel()
            context.test.agent_listeners.remove(self._hear)
            context.test.page_listeners.remove(self._observe)

    async def _catch_up(self) -> None:
        for page in [page for page in self._context.pages if page.is_closed and page not in self._closed]:
            self._closed.add(page)
            self._later(functools.partial(self._writer.note_closing, page))
        has_news = bool(self._queue)
        while self._queue:
            self._writer.seconds, work = self._queue.pop(0)
            if pending := work():
                await pending
        if has_news:
            self._store.save_draft()

    async def _await_last_outcome(self) -> None:
        """The person may finish before the page has answered."""
        while self._watch and self._clock() - self._watch.began < _LAST_OUTCOME_SECONDS and self._context.open_pages:
            await asyncio.sleep(POLL_SECONDS)
            await self._catch_up()
            await self._look_at_outcome()
        await self._look_at_outcome(is_final=True)

    async def _look_at_outcome(self, *, is_final: bool = False) -> None:
        watch, page, line = self._watch, self._writer.current_page, next(reversed(self._store.draft.lines), None)
        if not (watch and page and line and (agent := page.frames.main.agent)) or page.is_closed:
            return
        is_due = self._clock() - self._looked_at >= POLL_SECONDS and self._clock() - watch.began < WATCH_SECONDS
        if not (is_due or is_final) or page.frames.main.pending_url:
            return
        self._looked_at = self._clock()
        with contextlib.suppress(BrowserError, Failure):
            outcome = await self._reading().answer(agent.outcome_since(watch.shown), page)
            # Otherwise it may be that of a later action.
            if not self._queue:
                watch.note(outcome, line, self._store.draft.secrets(), is_final=is_final)

    def _later(self, work: Work) -> None:
        self._queue.append((self._clock(), work))
        self._context.changes.fire()

    def _show_toolbar(self) -> None:
        agents = {agent: page for page in self._context.open_pages for agent in page.frames.agents()}
        self._shown = {agent: state for agent, state in self._shown.items() if agent in agents}
        for agent, page in agents.items():
            state = self._toolbar.state(is_top=agent is page.frames.main.agent)
            if self._shown.get(agent) != state:
                self._shown[agent] = state
                agent.show_state(state)

    def _hear(self, event: AgentEvent) -> None:
        frames = ((page, frame.agent) for page in self._context.pages for frame in page.frames.by_id.values())
        found = next(((page, agent) for page, agent in frames if agent and agent.name == event.agent), None)
        if event.name == "recorded" and found:
            page, agent = found
            action = UserAction.model_validate(event.data)
            self._later(lambda: self._take(page, agent, action))

    async def _take(self, page: Page, agent: Agent, action: UserAction) -> None:
        if action.verb == "toolbar":
            if action.wish == "review":
                await self._snapshots.take("quiet")
            self._watch = None if action.wish == "undo" else self._watch
            self._toolbar.grant(action.wish, action.values, self._writer.seconds)
            return
        is_ours = self._context.viewport is not None
        if action.viewport and is_ours and page is self._context.pages[0] and not self._store.draft.lines:
            is_usual = abs(action.viewport[0] - DEFAULT_VIEWPORT[0]) <= _LIKE_WIDTH
            self._store.draft.viewport = None if is_usual else action.viewport
        await self._writer.note_action(page, agent, action)
        if action.verb != "leave":
            # What a frame showed says nothing of the page round it.
            shown = action.shown if action.viewport else None
            shown = self._watch.shown if action.verb == "doubleClick" and self._watch else shown
            self._watch = None if shown is None else OutcomeWatch(shown, self._writer.seconds)
            self._toolbar.note_action()
            self._snapshots.note_input(is_click=action.verb in _CLICKS)

    def _observe(self, page: Page, event: events.Event) -> None:
        match event:
            case events.NetworkEvent():
                self._store.exchanges.follow(event, self._clock())
            case events.DialogOpened():
                self._dialogs[page] = event.kind
            case events.DialogClosed() if kind := self._dialogs.pop(page, None):
                self._later(functools.partial(self._writer.note_answer, kind, event))
            case FileChooserOpened(file_input) if file_input:
                self._later(functools.partial(_watch_chooser, file_input))
            case events.NavigationRequested(frame=page.id):
                self._asked_by_page.add(page)
            case events.NavigationStarted(frame=page.id):
                self._starts[page] = None if page in self._asked_by_page else event
                self._asked_by_page.discard(page)
            case events.NavigationCommitted(frame=page.id) | events.NavigatedWithinDocument(frame=page.id):
                start, url = self._starts.pop(page, None), page.url
                self._asked_by_page.discard(page)
                self._later(lambda: self._writer.note_arrival(page, url, start))


async def _watch_chooser(file_input: FileInput) -> None:
    with contextlib.suppress(BrowserError):
        await file_input.pass_to_agent("aiteRecorder.watchChooser")
