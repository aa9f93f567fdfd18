"""A running Chrome, with its pipe connected and a way to get the page agent into its pages."""

from __future__ import annotations

import asyncio
import contextlib
from pathlib import Path

from mycdp import browser, extensions, runtime, target

from pytest_aite.browser.carriers import Carrier, Extension, Injection
from pytest_aite.browser.channels.pipe import BROWSER, Json, Pipe, Session
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError, ConnectionLost, LaunchError, ProtocolError
from pytest_aite.browser.extension import OVERLAY, RECORDER, install_extension
from pytest_aite.browser.network.rewriting import Rewrite
from pytest_aite.browser.process import ChromeProcess
from pytest_aite.browser.sandbox import sandbox_fix, sandbox_refusal
from pytest_aite.browser.tab import Surroundings
from pytest_aite.browser.workers import KINDS, Worker, keep_running
from pytest_aite.support.system.host import has_display

_SHELL = "HeadlessChrome"
FIRST_VERSION_FOR_EXTENSION = 146
"""An older Chrome ignores `enableInIncognito`, so the extension would load and never run in a fresh context."""
_CLOSE_SECONDS = 10.0
PAGES_AND_WORKERS = target.TargetFilter([{"type": kind} for kind in ("page", *KINDS)])
_NEW_CONTEXT_SECONDS = 60.0


class Chrome:
    def __init__(self, process: ChromeProcess) -> None:
        self.process = process
        self.pipe = Pipe(self._wake_contexts)
        self.version = ""
        self._extras = RECORDER * process.launch.records + OVERLAY * process.launch.films
        self.carrier: Carrier = Injection(self._extras)
        self._contexts: dict[str | None, Context] = {}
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
                raise LaunchError(cause, sandbox_fix(refusal, is_app=launch.foreign is not None)) from None
            raise LaunchError(self._why_not_started(error)) from None

    async def _connect(self) -> None:
        await asyncio.get_running_loop().create_unix_connection(lambda: self.pipe, sock=self.process.pipe)
        self._cleanups.push_async_callback(self._quit)
        self.pipe.listeners[BROWSER] = self._receive
        product, _, self.version = (await self.pipe.send(browser.get_version()))["product"].rpartition("/")
        if product != _SHELL and not self.is_too_old_for_extension:
            await self._load_extension()
        await self.pipe.send(target.set_auto_attach(True, True, flatten=True, filter_=PAGES_AND_WORKERS))

    async def _load_extension(self) -> None:
        from pytest_aite.browser.channels.bridge import Bridge

        launch, folder, bridge = self.process.launch, self.process.extension, Bridge()
        port = await bridge.start(launch.bridge.port)
        self._cleanups.push_async_callback(bridge.close)
        install_extension(folder, launch.hosts, port, bridge.token, self.process.scratch, self._extras)
        # A browser that refuses it gets the agent injected.
        with contextlib.suppress(ProtocolError):
            loaded = await self.pipe.send(extensions.load_unpacked(str(folder), enable_in_incognito=True))
            self.carrier = Extension(f"chrome-extension://{loaded['id']}", bridge)
            await bridge.greeted.wait()

    def _why_not_started(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            cause = "its extension did not connect in time" if self.carrier.bridge else "it did not answer in time"
        else:
            cause = "it ended at once" if isinstance(error, ConnectionLost) else str(error)
        if self.process.launch.headed and not has_display():
            cause = "there is no display for its window: set DISPLAY, or run it with no window"
        program, said = self.process.launch.program, self.process.last_words()
        return f"{program} could not be started: {cause}." + (f" It said:\n{said}" if said else "")

    async def new_context(
        self, viewport: tuple[int, int] | None, downloads: Path, mutation: tuple[str, str] | None = None
    ) -> Context:
        """In a persistent profile it is the profile's own, of which there is one at a time."""
        launch = self.process.launch
        around = self._surroundings(viewport, mutation)
        try:
            async with asyncio.timeout(_NEW_CONTEXT_SECONDS):
                created = (
                    None
                    if launch.profile
                    else (await self.pipe.send(target.create_browser_context()))["browserContextId"]
                )
                context = self._contexts[created] = Context(self.pipe, created, around, downloads)
                for worker in self._workers.values() if launch.profile else ():
                    worker.serve(around)
                await context.open_first_tab()
        except TimeoutError:
            self.pipe.close()
            raise ConnectionLost("Chrome does not answer") from None
        return context

    def _surroundings(self, viewport: tuple[int, int] | None, mutation: tuple[str, str] | None) -> Surroundings:
        launch, rewrite = self.process.launch, Rewrite(*mutation) if mutation else None
        return Surroundings(self.carrier, launch.hosts, viewport, rewrite, is_recorded=launch.records)

    async def close_context(self, context: Context) -> None:
        try:
            await asyncio.wait_for(context.dispose(), _CLOSE_SECONDS)
        except BrowserError:
            pass
        except TimeoutError:
            # A Chrome that hangs is given up, and the next test starts another.
            self.pipe.close()
        for tab in context.open_pages:
            tab.close()
        for session in list(context.around.shared_workers):
            self._workers[session].serve(None)
        self._contexts.pop(context.id, None)

    async def close(self) -> None:
        await self._cleanups.aclose()

    async def _quit(self) -> None:
        # Chrome loses cookies when it is signalled.
        with contextlib.suppress(BrowserError, TimeoutError):
            await asyncio.wait_for(self.pipe.send(browser.close()), 2)
        self.pipe.close()
        await asyncio.sleep(0)

    def _wake_contexts(self) -> None:
        for context in self._contexts.values():
            context.around.changes.fire()

    def _receive(self, method: str, event: Json) -> None:
        match method:
            case "Target.attachedToTarget":
                session = Session(self.pipe, event["sessionId"])
                key = None if self.process.launch.profile else event["targetInfo"].get("browserContextId")
                context = self._contexts.get(key)
                if event["targetInfo"]["type"] in KINDS:
                    self._add_worker(session, event["targetInfo"], context)
                elif context:
                    context.add_tab(session, event["targetInfo"])
                else:
                    session.send(runtime.run_if_waiting_for_debugger())
            case "Target.detachedFromTarget":
                if worker := self._workers.pop(event["sessionId"], None):
                    worker.end()
                self.pipe.listeners.pop(event["sessionId"], None)
                for context in self._contexts.values():
                    context.remove_tab(event["sessionId"])
            case "Browser.downloadWillBegin":
                self._note_download(event)
            case "Browser.downloadProgress":
                for context in self._contexts.values():
                    context.downloads.progress(event)
                self._wake_contexts()

    def _add_worker(self, session: Session, info: Json, context: Context | None) -> None:
        if info["url"].startswith("chrome"):
            keep_running(session)
            return
        worker = self._workers[session.id] = Worker(session)
        worker.serve(context.around if context else None)
        worker.start()

    def _note_download(self, event: Json) -> None:
        contexts = list(self._contexts.values())
        owners = [one for one in contexts if any(event["frameId"] in tab.frames.by_id for tab in one.tabs)]
        # The frame that began it may be gone already.
        for context in (owners or contexts)[-1:]:
            context.downloads.begin(event)
            context.around.changes.fire()
