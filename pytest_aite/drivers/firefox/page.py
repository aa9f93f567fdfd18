"""One tab: Firefox's `PageDriver`."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol, TypeVar

from pytest_aite.browser import events
from pytest_aite.browser.agent_types import Box
from pytest_aite.browser.driver import (
    AgentEnded,
    AgentReady,
    FileChooserOpened,
    History,
    Listener,
    NavigationResult,
    Size,
)
from pytest_aite.browser.errors import PageClosed, ProtocolError, Unsupported
from pytest_aite.browser.input import InputAction, MouseDown, Stroke, Tap
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.drivers.firefox import console_events, cookies, screenshots
from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.documents import PageDocuments
from pytest_aite.drivers.firefox.input import BidiInput
from pytest_aite.drivers.firefox.net_errors import network_error
from pytest_aite.drivers.firefox.network_events import RequestEvents
from pytest_aite.drivers.firefox.ordering import OrderedEvents
from pytest_aite.drivers.firefox.privileged import Privileged
from pytest_aite.drivers.firefox.sandbox import AGENT_CHANNEL, NAME, NEXT_TASK, SharedFileInput, plain, value_of
from pytest_aite.drivers.futures import all_done, mapped, optional
from pytest_aite.results.network_errors import NetworkErrorKind
from pytest_aite.support.urls import host_in

T = TypeVar("T")


class TabOwner(Protocol):
    """What a tab needs of its context."""

    connection: BidiConnection
    privileged: Privileged

    def show(self, page: str | None = None) -> asyncio.Future[None]: ...

    def cookies(self) -> asyncio.Future[list[Cookie]]: ...

    def add_cookies(self, cookies: Sequence[Cookie]) -> asyncio.Future[None]: ...


class FirefoxPage:
    can_read_while_navigating = True

    def __init__(self, owner: TabOwner, page: str, *, is_pop_up: bool, has_touch: bool) -> None:
        self.id, self.is_pop_up, self._owner = page, is_pop_up, owner
        self._connection, self._privileged = owner.connection, owner.privileged
        self.events = OrderedEvents()
        self.documents = PageDocuments(self._connection, self.events, page)
        self.requests = RequestEvents(self._connection, self.events, self.documents)
        self._input = BidiInput(self._connection, page, self._run, has_touch=has_touch)
        self._dialog_frame, self._has_touch = page, has_touch
        self._has_crashed = self._has_ended = False

    def start(self, listener: Listener) -> asyncio.Future[None]:
        self.events.start(listener)
        if not self.documents.frames[self.id].sandbox:
            self.documents.find_sandbox(self.id)
        return self._privileged.call("release", self.id)

    def receive(self, method: str, params: Json) -> None:
        match method:
            case "script.message" if params["channel"] == AGENT_CHANNEL:
                self.events.emit(events.AgentMessage(params["data"]["value"]))
            case "script.message":
                self._hear_document(params["source"], json.loads(params["data"]["value"]))
            case "browsingContext.userPromptOpened":
                self._dialog_frame = params["context"]
                self.events.emit(events.DialogOpened(params["type"], params["message"], params.get("defaultValue", "")))
            case "browsingContext.userPromptClosed":
                self.events.emit(events.DialogClosed(params["accepted"], params.get("userText", "")))
            case "input.fileDialogOpened":
                file_input = SharedFileInput(self._connection, params["context"], params["element"]["sharedId"])
                self.events.emit(FileChooserOpened(file_input, params["multiple"]))
            # In place of a crashed page, Firefox opens a blank one and then one of its own.
            case _ if (params.get("url") or "").startswith(("about:tabcrashed", *["about:blank"] * self._has_crashed)):
                pass
            case _:
                if self._has_crashed and method == "browsingContext.navigationCommitted":
                    self._has_crashed = False
                    self.events.emit(events.PageRecovered())
                self.documents.follow(method, params)

    def _hear_document(self, source: Json, message: Json) -> None:
        frame = source["context"]
        match message["type"]:
            case "document":
                self.documents.add_sandbox(frame, source["realm"])
            case "navigate":
                self.events.emit(events.NavigationRequested(frame, message["url"]))
            case "request":
                self.requests.expect(message["url"])
            case "arrival":
                self.requests.arrivals.note(message["url"])
            case "refused":
                self.requests.note_refusal(frame, message["method"], message["url"], message["reason"])
            case "message":
                self.events.emit(console_events.reported(message))
            case "handled":
                self.events.emit(events.RejectionHandled(message["text"]))
            case "violation":
                self.events.emit(console_events.violated(message))
            case "drag":
                self._input.is_dragging = True
                self.events.emit(events.DragStarted())

    def note_crash(self) -> None:
        self._has_crashed = True
        self.events.stop_waiting()
        self.events.emit(events.PageCrashed())
        self.documents.end_sandboxes()

    def end(self) -> None:
        self._has_ended = True
        self.events.stop_waiting()
        self.documents.end_sandboxes()
        self.events.emit(events.PageEnded())

    def _in_order(self, work: Awaitable[T]) -> asyncio.Future[T]:
        async def run() -> T:
            try:
                return await work
            except ProtocolError:
                if self._has_ended:
                    raise PageClosed("the page has closed") from None
                raise

        return self.events.after(optional(run()))

    def _once_shown(self, command: Callable[[], Awaitable[T]]) -> asyncio.Future[T]:
        async def run() -> T:
            await self._owner.show()
            return await command()

        return self._in_order(run())

    def _run(self, expression: str) -> asyncio.Future[Json]:
        target = {"context": self.id, "sandbox": NAME}
        return self._connection.send("script.evaluate", expression=expression, target=target, awaitPromise=True)

    def navigate(self, url: str) -> asyncio.Future[NavigationResult]:
        return self._once_shown(lambda: self._navigate(url))

    async def _navigate(self, url: str) -> NavigationResult:
        main, refusal = self.documents.frames[self.id], None
        before = main.last
        try:
            await self._connection.send("browsingContext.navigate", context=self.id, url=url, wait="none")
        except ProtocolError as error:
            refusal = network_error(str(error).rpartition(" ")[2])
            if main.last is before and refusal.kind is NetworkErrorKind.OTHER:
                raise
        if (started := main.last) is before or not started:
            return NavigationResult(None, refusal)
        return NavigationResult(started.loader, started.error or refusal, started.is_download)

    def reload(self) -> None:
        self._once_shown(lambda: self._connection.send("browsingContext.reload", context=self.id))

    def stop_loading(self) -> None:
        self._privileged.call("stopLoading", self.id)

    def history(self) -> asyncio.Future[History]:
        def convert(found: Json) -> History:
            def go_to(index: int) -> asyncio.Future[None]:
                step = {"context": self.id, "delta": index - found["index"]}
                return self._once_shown(lambda: self._connection.tell("browsingContext.traverseHistory", **step))

            return History(found["index"], found["urls"], go_to)

        return mapped(self._privileged.call("history", self.id), convert)

    async def title(self) -> str:
        with contextlib.suppress(ProtocolError):
            return str(await self._privileged.call("title", self.id))
        return ""

    def bring_to_front(self) -> None:
        self._owner.show(self.id)

    def forget_history(self) -> asyncio.Future[None]:
        return self._privileged.call("forgetHistory", self.id)

    def set_visible(self, is_visible: bool) -> asyncio.Future[None]:
        """Only the tab in front is visible."""
        return self._once_shown(lambda: all_done(self._run(NEXT_TASK)))

    async def evaluate(self, expression: str) -> Any:
        given = {"expression": expression, "target": {"context": self.id}, "awaitPromise": True}
        return plain(await value_of(self.events.after(self._connection.send("script.evaluate", **given))))

    def close(self, *, runs_before_unload: bool = False) -> asyncio.Future[None]:
        return self._connection.tell("browsingContext.close", context=self.id, promptUnload=runs_before_unload)

    def send_input(self, actions: Sequence[InputAction]) -> asyncio.Future[None]:
        if any(isinstance(action, MouseDown | Stroke | Tap) for action in actions):
            self.requests.note_gesture()
        return self._in_order(self._send_input(actions, self._owner.show()))

    async def _send_input(self, actions: Sequence[InputAction], shown: Awaitable[None]) -> None:
        await self._input.send(actions, shown)
        # After a page's last control, Tab goes on to Firefox's own toolbar.
        if any(isinstance(action, Stroke) and action.key in ("Tab", "F6") for action in actions):
            await self._privileged.call("focusPage")

    def handle_dialog(self, *, accepts: bool, reply: str = "") -> asyncio.Future[None]:
        answer = {"context": self._dialog_frame, "accept": accepts, "userText": reply}
        return self._in_order(self._connection.tell("browsingContext.handleUserPrompt", **answer))

    def flush_events(self) -> asyncio.Future[None]:
        async def flush() -> None:
            # A document that has gone meanwhile has nothing more to report.
            with contextlib.suppress(ProtocolError):
                await self._run(NEXT_TASK)

        return self._in_order(flush())

    def stop_scripts(self) -> None:
        self._privileged.call("stopScripts")

    async def add_counting_agent(self, frame: str) -> None:
        if (state := self.documents.frames.get(frame)) and (sandbox := state.sandbox):
            # A frame with no host of its own has an agent that reads it, and there is room for only one.
            self.events.emit(AgentEnded(sandbox))
            sandbox.dismiss()
            self.events.emit(AgentReady(frame, sandbox, is_count_only=True))
            # The agent joins before this answer.
            await self.events.after(all_done())
            await sandbox.flush_events()

    def screenshot(self, area: Box | None = None) -> asyncio.Future[bytes]:
        if self._has_touch and not area:
            return optional(screenshots.of_phone(self._connection, self.id, self._run))
        return screenshots.of_page(self._connection, self.id, area)

    def start_screencast(self, quality: int, size: Size) -> asyncio.Future[None]:
        raise Unsupported("Firefox cannot record a video")

    def stop_screencast(self) -> None:
        raise Unsupported("Firefox cannot record a video")

    def set_content(self, html: str) -> asyncio.Future[None]:
        raise Unsupported("Firefox cannot draw a page on a transparent background")

    def cookies_for(self, urls: Sequence[str]) -> asyncio.Future[list[Cookie]]:
        def choose(found: list[Cookie]) -> list[Cookie]:
            return [cookie for cookie in found if any(cookies.is_sent_to(cookie, url) for url in urls)]

        return mapped(self._owner.cookies(), choose)

    def set_cookie(self, url: str, cookie: Cookie) -> asyncio.Future[None]:
        async def judge_and_set(cookie: Cookie) -> None:
            if not cookies.is_for_host(cookie, url):
                raise ProtocolError(f"{url} may not set the cookie {cookie.name}")
            await self._owner.add_cookies([cookie])

        return optional(judge_and_set(dataclasses.replace(cookie, domain=cookie.domain or host_in(url))))
