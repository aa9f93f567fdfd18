"""Chromium's `BrowserDriver`: its pipe, and the way in which the page agent gets into its pages."""

from __future__ import annotations

import asyncio
import contextlib

from mycdp import browser, extensions, runtime, target

from pytest_aite.browser import events
from pytest_aite.browser.driver import ContextOptions, Listener
from pytest_aite.browser.errors import BrowserError, ConnectionLost, LaunchError, ProtocolError
from pytest_aite.drivers.chromium.agent_loaders import AgentLoader, Extension, Injection
from pytest_aite.drivers.chromium.arguments import proxy_settings
from pytest_aite.drivers.chromium.clock import Clock
from pytest_aite.drivers.chromium.connection import BROWSER, CdpConnection, Json, Session
from pytest_aite.drivers.chromium.context import ChromiumContext
from pytest_aite.drivers.chromium.extension import OVERLAY, RECORDER, install_extension
from pytest_aite.drivers.chromium.process import ChromeProcess
from pytest_aite.drivers.chromium.sandbox import sandbox_fix, sandbox_refusal
from pytest_aite.drivers.chromium.settings import ContextSettings
from pytest_aite.drivers.chromium.workers import KINDS, Worker, keep_running
from pytest_aite.drivers.starting import why_not_started

_SHELL = "HeadlessChrome"
FIRST_VERSION_FOR_EXTENSION = 146
"""An older Chrome ignores `enableInIncognito`, so the extension would load and never run in a fresh context."""
PAGES_AND_WORKERS = target.TargetFilter([{"type": kind} for kind in ("page", *KINDS)])
_DOWNLOAD_STATES: dict[str, events.DownloadState] = {"completed": "completed", "canceled": "canceled"}


class ChromiumBrowser:
    def __init__(self, process: ChromeProcess) -> None:
        self.process = process
        self.connection = CdpConnection(lambda: self._tell_contexts(events.Disconnected()))
        self.version, self._is_shell = "", False
        self._extras = RECORDER * process.launch.records + OVERLAY * process.launch.films
        self.loader: AgentLoader = Injection(self._extras)
        self._contexts: dict[str | None, ChromiumContext] = {}
        self._workers: dict[str, Worker] = {}
        self._cleanups = contextlib.AsyncExitStack()

    @property
    def is_too_old_for_extension(self) -> bool:
        major = self.version.partition(".")[0]
        return major.isdecimal() and int(major) < FIRST_VERSION_FOR_EXTENSION

    async def connect(self) -> None:
        """Raises LaunchError. Call `close` either way."""
        launch = self.process.launch
        try:
            async with asyncio.timeout(launch.bridge.connect_timeout):
                await self._connect()
        except (ConnectionLost, ProtocolError, OSError) as error:
            if refusal := sandbox_refusal(self.process.log()):
                cause = f'{launch.program} could not be started: this system blocks its sandbox ("{refusal}").'
                raise LaunchError(cause, sandbox_fix(refusal, is_app=launch.external is not None)) from None
            raise LaunchError(self._why_not_started(error)) from None

    async def _connect(self) -> None:
        await asyncio.get_running_loop().create_connection(lambda: self.connection, sock=self.process.pipe)
        self._cleanups.push_async_callback(self._quit)
        self.connection.listeners[BROWSER] = self._receive
        product, _, self.version = (await self.connection.send(browser.get_version()))["product"].rpartition("/")
        self._is_shell = product == _SHELL
        if not self._is_shell and not self.is_too_old_for_extension:
            await self._load_extension()
        await self.connection.send(target.set_auto_attach(True, True, flatten=True, filter_=PAGES_AND_WORKERS))

    async def _load_extension(self) -> None:
        from pytest_aite.drivers.chromium.bridge import Bridge

        launch, folder, bridge = self.process.launch, self.process.extension, Bridge()
        port = await bridge.start(launch.bridge.port)
        self._cleanups.push_async_callback(bridge.close)
        install_extension(folder, launch.hosts, port, bridge.token, self.process.scratch, self._extras)
        # A browser that refuses it gets the agent injected.
        with contextlib.suppress(ProtocolError):
            loaded = await self.connection.send(extensions.load_unpacked(str(folder), enable_in_incognito=True))
            self.loader = Extension(f"chrome-extension://{loaded['id']}", bridge)
            await bridge.greeted.wait()

    def _why_not_started(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            cause = "its extension did not connect in time" if self.loader.bridge else "it did not answer in time"
        else:
            cause = "it ended at once" if isinstance(error, ConnectionLost) else str(error)
        return why_not_started(self.process.launch, cause, self.process.log())

    @property
    def name(self) -> str:
        return "chromium-headless-shell" if self._is_shell else "chromium"

    @property
    def is_lost(self) -> bool:
        return self.connection.is_lost

    async def new_context(self, options: ContextOptions, listener: Listener) -> ChromiumContext:
        if not self.process.launch.profile:
            proxy = options.access.proxy
            created = await self.connection.send(
                target.create_browser_context(None, *proxy_settings(proxy) if proxy else ())
            )
            return self._add_context(created["browserContextId"], options, listener)
        context = self._add_context(None, options, listener)
        for worker in self._workers.values():
            worker.serve(context.settings)
        return context

    def _add_context(self, key: str | None, options: ContextOptions, listener: Listener) -> ChromiumContext:
        settings = ContextSettings(options, self.loader, listener, options.viewport, self._is_shell, self.version)
        if (offset := options.emulation.clock_offset) is not None:
            settings.clock = Clock(offset)

        def forget() -> None:
            for session in list(settings.shared_workers):
                self._workers[session].serve(None)
            self._contexts.pop(key, None)

        context = self._contexts[key] = ChromiumContext(self.connection, key, settings, forget)
        return context

    def disconnect(self) -> None:
        self.connection.close()

    def stop(self) -> None:
        self.process.stop()

    async def close(self) -> None:
        await self._cleanups.aclose()

    async def _quit(self) -> None:
        # Chrome loses cookies when it is signalled.
        with contextlib.suppress(BrowserError, TimeoutError):
            await asyncio.wait_for(self.connection.send(browser.close()), 2)
        self.connection.close()
        await asyncio.sleep(0)

    def _tell_contexts(self, event: events.Event) -> None:
        for context in list(self._contexts.values()):
            context.settings.emit(event)

    def _receive(self, method: str, event: Json) -> None:
        match method:
            case "Target.attachedToTarget":
                session = Session(self.connection, event["sessionId"])
                key = None if self.process.launch.profile else event["targetInfo"].get("browserContextId")
                context = self._contexts.get(key)
                if event["targetInfo"]["type"] in KINDS:
                    self._add_worker(session, event["targetInfo"], context)
                elif context:
                    context.add_page(session, event["targetInfo"])
                else:
                    session.send(runtime.run_if_waiting_for_debugger())
            case "Target.detachedFromTarget":
                if worker := self._workers.pop(event["sessionId"], None):
                    worker.end()
                self.connection.listeners.pop(event["sessionId"], None)
                for context in self._contexts.values():
                    context.remove_page(event["sessionId"])
            case "Browser.downloadWillBegin":
                self._note_download(event)
            case "Browser.downloadProgress":
                state = _DOWNLOAD_STATES.get(event["state"], "running")
                sizes = int(event["receivedBytes"]), int(event["totalBytes"])
                self._tell_contexts(events.DownloadProgressed(event["guid"], state, *sizes))

    def _add_worker(self, session: Session, info: Json, context: ChromiumContext | None) -> None:
        if info["url"].startswith("chrome"):
            keep_running(session)
            return
        worker = self._workers[session.id] = Worker(session)
        worker.serve(context.settings if context else None)
        worker.start()

    def _note_download(self, event: Json) -> None:
        contexts = list(self._contexts.values())
        # The frame that began it may be gone already.
        for context in ([one for one in contexts if one.has_frame(event["frameId"])] or contexts)[-1:]:
            context.begin_download(event)
