"""An app that `launch` starts, or a browser that `connect` names. Its windows are one test's tabs."""

from __future__ import annotations

import asyncio
import re
import select

from mycdp import browser, runtime, target

from pytest_aite.browser.driver import ContextOptions, Listener
from pytest_aite.browser.errors import ConnectionLost
from pytest_aite.drivers.chromium.agent_loaders import Injection
from pytest_aite.drivers.chromium.app_command import PORT_ARGUMENT
from pytest_aite.drivers.chromium.browser import PAGES_AND_WORKERS, ChromiumBrowser
from pytest_aite.drivers.chromium.connection import BROWSER, Json, Session
from pytest_aite.drivers.chromium.context import ChromiumContext
from pytest_aite.drivers.chromium.process import ChromeProcess
from pytest_aite.drivers.chromium.websocket import WebSocketTransport
from pytest_aite.drivers.chromium.workers import KINDS, keep_running

_LISTENING = re.compile(r"DevTools listening on (ws://\S+)\n")
_POLL_SECONDS = 0.02


class ExternalChromium(ChromiumBrowser):
    def __init__(self, process: ChromeProcess) -> None:
        super().__init__(process)
        assert process.launch.external
        self.loader = Injection(self._extras, blocks_pop_ups=False)
        self._address = process.launch.external.address
        self._is_taking_stock = True

    async def _connect(self) -> None:
        wire = await WebSocketTransport.open(self._address or await self._announced_address(), self.connection)
        self._cleanups.push_async_callback(wire.closed)
        self._cleanups.push_async_callback(self._quit)
        self.connection.listeners[BROWSER] = self._receive
        self.version = (await self.connection.send(browser.get_version()))["product"].rpartition("/")[2]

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

    async def new_context(self, options: ContextOptions, listener: Listener) -> ChromiumContext:
        context = self._add_context(None, options, listener)
        await self.connection.send(target.set_auto_attach(True, True, flatten=True, filter_=PAGES_AND_WORKERS))
        self._is_taking_stock = False
        return context

    def _receive(self, method: str, event: Json) -> None:
        if method != "Target.attachedToTarget":
            super()._receive(method, event)
            return
        context, info, session = (
            self._contexts.get(None),
            event["targetInfo"],
            Session(self.connection, event["sessionId"]),
        )
        is_anothers = self._address and self._is_taking_stock and self.process.launch.hosts.refuses(info["url"])
        if info["type"] in KINDS and is_anothers:
            keep_running(session)
        elif info["type"] in KINDS:
            self._add_worker(session, info, context)
        elif context and not is_anothers and not info["url"].startswith(("devtools:", "chrome")):
            context.add_page(session, info, is_running=not event["waitingForDebugger"])
        else:
            session.send(runtime.run_if_waiting_for_debugger())
            self.connection.send(target.detach_from_target(target.SessionID(session.id)))

    async def _quit(self) -> None:
        if self._address:
            self.connection.close()
        else:
            await super()._quit()
