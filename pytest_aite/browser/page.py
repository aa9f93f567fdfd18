"""One tab or pop-up: its frames, their agents, its mouse and its dialogs."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pytest_aite.browser import events
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent.messages import FROM_AGENT, AgentAnswer, AgentEvent, Joined
from pytest_aite.browser.agent_types import AgentOptions, PageRecord, Watch
from pytest_aite.browser.driver import AgentReady, ContextOptions, FileChooserOpened, FrameDriver, PageDriver
from pytest_aite.browser.errors import (
    BrowserError,
    ConnectionLost,
    Crashed,
    DialogOpen,
    NoAnswer,
    PageClosed,
    ProtocolError,
)
from pytest_aite.browser.frames import Document, Frames
from pytest_aite.browser.input import Mouse
from pytest_aite.browser.loop import ChangeSignal
from pytest_aite.browser.network.routes import RequestHeld
from pytest_aite.browser.storage_state import Cookie

T = TypeVar("T")
_HUNG_SECONDS = 2.0
_ONLY_COUNTING = AgentOptions(interceptsInput=False, isAttached=False, watch=None, scene=None)


@dataclass
class Dialog:
    page: Page
    kind: str
    message: str
    default_reply: str

    def __str__(self) -> str:
        names = {"beforeunload": "a leave-page prompt", "alert": "an alert"}
        return names.get(self.kind, f"a {self.kind}") + (f' "{" ".join(self.message.split())}"' if self.message else "")


HUNG = "the page does not answer: a script may be keeping it busy"


class PageOwner(Protocol):
    """What a page needs of its context."""

    options: ContextOptions
    changes: ChangeSignal
    dialogs: list[Dialog]

    @property
    def is_lost(self) -> bool: ...

    def agent_options(self, watch: Watch | None) -> AgentOptions: ...

    def record(self, page: Page, event: events.Event) -> None:
        """Before the page has taken the event in."""

    def announce(self, page: Page, event: events.Event) -> None:
        """After it has."""

    def hear_agent(self, event: AgentEvent) -> None: ...

    def hear_record(self, agent: str, record: PageRecord) -> None: ...


class Page:
    def __init__(self, driver: PageDriver, owner: PageOwner) -> None:
        self.driver, self.id, self.is_pop_up, self._owner = driver, driver.id, driver.is_pop_up, owner
        self.frames = Frames(self.id)
        self.mouse = Mouse(driver.send_input)
        self.opened_at = time.monotonic()
        self.is_closed = False
        self.is_closing = False
        self.has_crashed = False
        self.was_there = False
        """It was open before the test began."""
        self.file_chooser: FileChooserOpened | None = None
        """The one that it last opened."""
        self.first_watch: Watch | None = None
        """What a new document begins to watch at once, before its agent can be asked."""
        self.ready = driver.start(self._receive)

    @property
    def url(self) -> str:
        return self.frames.main.url or "about:blank"

    @property
    def is_out_of_reach(self) -> bool:
        return self.frames.main.pending_url is not None and not self.driver.can_read_while_navigating

    def raise_if_blocked(self) -> None:
        if self._owner.is_lost:
            raise ConnectionLost("the browser has closed")
        if self.has_crashed:
            raise Crashed("the page has crashed")
        if self.is_closed:
            raise PageClosed("the tab has closed")
        # A dialog also stops the other pages of its process.
        if self._owner.dialogs:
            dialog = self._owner.dialogs[0]
            raise DialogOpen(f"{dialog} is open" + ("" if dialog.page is self else f" in the tab at {dialog.page.url}"))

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
                    raise NoAnswer(HUNG)
                either: list[asyncio.Future[Any]] = [task, self._owner.changes.next()]
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            return task.result()
        finally:
            task.cancel()

    def forget_test(self) -> None:
        """Once it has been wiped."""
        self.mouse, self.file_chooser, self.opened_at = Mouse(self.driver.send_input), None, time.monotonic()
        self.frames.documents.clear()

    async def is_hung(self) -> bool:
        """Whether a script keeps it from answering. One that is being left is not asked."""
        try:
            self.raise_if_blocked()
            await self.unless_blocked(self.driver.flush_events(), _HUNG_SECONDS, lambda: self.frames.main.pending_url)
        except BrowserError as error:
            return isinstance(error, NoAnswer)
        return False

    async def keep_cookie(self, url: str, line: str) -> None:
        """From a Set-Cookie header. One that the browser refuses is dropped."""
        with contextlib.suppress(ProtocolError):
            await self.driver.set_cookie(url, Cookie.from_header(url, line))

    def _receive(self, event: events.Event) -> None:
        if isinstance(event, events.AgentMessage):
            self._hear_agent(event.payload)
            return
        self._owner.record(self, event)
        if self.frames.follow(event) or self._follow(event):
            self._owner.changes.fire()
        self._owner.announce(self, event)

    def _follow(self, event: events.Event) -> bool:
        """Whether the event changed anything."""
        match event:
            case AgentReady(is_count_only=True):
                self.frames.by_id[event.frame].counting_agent = Agent(event.driver, _ONLY_COUNTING)
            case AgentReady():
                self._adopt(event.frame, event.driver)
            case events.DialogOpened():
                self._owner.dialogs.append(Dialog(self, event.kind, event.message, event.default_reply))
            case events.DialogClosed():
                self._note_answer(is_accepted=event.is_accepted)
            case FileChooserOpened():
                self.file_chooser = event
            case events.DragStarted():
                self.mouse.is_dragging = True
            case events.PageCrashed() | events.PageRecovered():
                self.has_crashed = isinstance(event, events.PageCrashed)
            case events.PageEnded():
                self.is_closed = True
                self._drop_dialog()
            case _:
                return isinstance(event, RequestHeld | events.WindowOpened)
        return True

    def _hear_agent(self, payload: str) -> None:
        message = FROM_AGENT.validate_json(payload)
        if isinstance(message, AgentEvent):
            self._owner.hear_agent(message)
            return
        # Later records build on it, so it counts even if nobody waits for the answer any more.
        if isinstance(message, AgentAnswer) and isinstance(message.result, dict) and "record" in message.result:
            self._owner.hear_record(message.agent, message.result.pop("record"))
        for agent in (agent for frame in self.frames.by_id.values() for agent in frame.agents):
            if agent.name == message.agent:
                if isinstance(message, Joined):
                    agent.calls.open()
                    self._owner.changes.fire()
                else:
                    agent.calls.receive(message)

    def _adopt(self, frame_id: str, driver: FrameDriver) -> None:
        frame, hosts = self.frames.by_id[frame_id], self._owner.options.hosts
        if frame.agent:
            frame.agent.retire()
        if driver.reaches_any_host and (frame.is_error_page or hosts.refuses(frame.url)):
            frame.agent = None
            driver.dismiss()
            return
        if hosts.has_app_pages and self.frames.document_of(frame).status is None:
            _ask_status(self.frames.document_of(frame), driver)
        frame.agent = Agent(driver, self._owner.agent_options(self.first_watch if frame_id == self.id else None))

    def _note_answer(self, *, is_accepted: bool) -> None:
        dialog = self._drop_dialog()
        if dialog and dialog.kind == "beforeunload":
            if not is_accepted:
                self.frames.main.stay()
            elif self.frames.main.pending_url is None:
                self.frames.main.request(self.url)

    def _drop_dialog(self) -> Dialog | None:
        dialog = next((dialog for dialog in self._owner.dialogs if dialog.page is self), None)
        if dialog:
            self._owner.dialogs.remove(dialog)
        return dialog


def _ask_status(document: Document, driver: FrameDriver) -> None:
    """Its response came before we listened. The page answers this before its agent joins."""

    def note(asked: asyncio.Future[int | None]) -> None:
        if not asked.cancelled() and not asked.exception():
            document.status = document.status or asked.result()

    driver.response_status().add_done_callback(note)
