"""An app that `launch` starts, or a browser that `connect` names. Its windows are one test's tabs."""

from __future__ import annotations

import asyncio
import contextlib
import re
import select
from pathlib import Path

from mycdp import browser, page, runtime, target

from pytest_aite.browser.app_command import PORT_ARGUMENT
from pytest_aite.browser.carriers import Injection
from pytest_aite.browser.channels.pipe import BROWSER, Json, Session
from pytest_aite.browser.channels.wire import Wire
from pytest_aite.browser.chrome import PAGES_AND_WORKERS, Chrome
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError, ConnectionLost, NoAnswer
from pytest_aite.browser.process import ChromeProcess
from pytest_aite.browser.tab import Page
from pytest_aite.browser.workers import KINDS, keep_running

_LISTENING = re.compile(r"DevTools listening on (ws://\S+)\n")
_POLL_SECONDS = 0.02
_LEAVING_SECONDS = 5.0


class ForeignBrowser(Chrome):
    def __init__(self, process: ChromeProcess) -> None:
        super().__init__(process)
        assert process.launch.foreign
        self.carrier = Injection(self._extras, blocks_pop_ups=False)
        self._address = process.launch.foreign.address
        self._is_taking_stock = True

    async def _connect(self) -> None:
        wire = await Wire.open(self._address or await self._announced_address(), self.pipe)
        self._cleanups.push_async_callback(wire.closed)
        self._cleanups.push_async_callback(self._quit)
        self.pipe.listeners[BROWSER] = self._receive
        self.version = (await self.pipe.send(browser.get_version()))["product"].rpartition("/")[2]

    async def _announced_address(self) -> str:
        while True:
            # The app holds the other end, and never writes to it.
            has_ended = bool(select.select([self.process.pipe], [], [], 0)[0])
            if found := _LISTENING.search(self.process.log()):
                return found[1]
            if has_ended:
                raise ConnectionLost
            await asyncio.sleep(_POLL_SECONDS)

    def _why_not_started(self, error: Exception) -> str:
        if not self._address:
            said = super()._why_not_started(error)
            if isinstance(error, TimeoutError) and not _LISTENING.search(self.process.log()):
                said += (
                    f"\nIt opened no debugging port. It must pass its last argument, {PORT_ARGUMENT}, on to the app."
                )
            return said
        cause = "it did not answer in time" if isinstance(error, TimeoutError) else getattr(error, "reason", error)
        place = self.process.launch.program
        return f"no browser can be reached at {place}: {cause}. Start it with --remote-debugging-port."

    async def new_context(
        self, viewport: tuple[int, int] | None, downloads: Path, mutation: tuple[str, str] | None = None
    ) -> Context:
        context = self._contexts[None] = Context(self.pipe, None, self._surroundings(viewport, mutation), downloads)
        context.around.is_attached = self._address is not None
        self.pipe.send(browser.set_download_behavior("allowAndName", None, str(downloads), events_enabled=True))
        try:
            async with asyncio.timeout(self.process.launch.bridge.connect_timeout):
                await self._take_windows(context)
        except TimeoutError:
            is_silent = any(not tab.ready.done() for tab in context.tabs)
            lack = "has no page yet" if context.tabs else "has not been opened"
            lack = "does not answer: a dialog may be open in it" if is_silent else lack
            raise NoAnswer(f"the window of {self.process.launch.program} {lack}") from None
        return context

    async def _take_windows(self, context: Context) -> None:
        await self.pipe.send(target.set_auto_attach(True, True, flatten=True, filter_=PAGES_AND_WORKERS))
        self._is_taking_stock = False
        for tab in context.tabs:
            tab.was_there = True
        if is_own := context.around.is_attached and not context.tabs:
            await self.pipe.send(target.create_target("about:blank"))
        # Until its first page arrives a window is empty, and everything is absent from it.
        while not any(is_own or tab.frames.main.url for tab in context.tabs) and not self.pipe.is_lost:
            await asyncio.wait([context.around.changes.next()])
        await asyncio.gather(*(tab.ready for tab in context.tabs))
        context.tabs.sort(key=lambda tab: tab.url == "about:blank")
        if context.tabs:
            context.visit(context.tabs[0])
        context.tab.raise_if_blocked()

    def _receive(self, method: str, event: Json) -> None:
        if method != "Target.attachedToTarget":
            super()._receive(method, event)
            return
        context, info, session = self._contexts.get(None), event["targetInfo"], Session(self.pipe, event["sessionId"])
        is_anothers = self._address and self._is_taking_stock and self.process.launch.hosts.refuses(info["url"])
        if info["type"] in KINDS and is_anothers:
            keep_running(session)
        elif info["type"] in KINDS:
            self._add_worker(session, info, context)
        elif context and not is_anothers and not info["url"].startswith(("devtools:", "chrome")):
            context.add_tab(session, info, is_running=not event["waitingForDebugger"])
        else:
            session.send(runtime.run_if_waiting_for_debugger())
            self.pipe.send(target.detach_from_target(target.SessionID(session.id)))

    async def close_context(self, context: Context) -> None:
        """Someone else's pages must take a person's input again."""
        if context.around.is_attached:
            context.around.is_guarded, context.around.scene = False, None
            for dialog in context.around.dialogs:
                dialog.tab.session.send(page.handle_java_script_dialog(False))
            leaving = [self._hand_back(tab, context) for tab in context.open_pages]
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*leaving), _LEAVING_SECONDS)
        for tab in context.open_pages:
            tab.close()
        self._contexts.clear()

    async def _hand_back(self, tab: Page, context: Context) -> None:
        with contextlib.suppress(BrowserError):
            if tab.is_pop_up and not tab.was_there and not context.tabs[0].is_closed:
                await self.pipe.send(target.close_target(target.TargetID(tab.id)))
            else:
                await asyncio.gather(*(agent.ask("leave") for agent in tab.frames.agents()))

    async def _quit(self) -> None:
        if self._address:
            self.pipe.close()
        else:
            await super()._quit()
