"""Firefox's `BrowserDriver`. It starts the session, and hands each event to its context or page."""

from __future__ import annotations

import asyncio
import json
import secrets

from pytest_aite.browser import events
from pytest_aite.browser.driver import ContextOptions, Listener
from pytest_aite.browser.errors import BrowserError, LaunchError
from pytest_aite.drivers.firefox import console_events, privileged, sandbox
from pytest_aite.drivers.firefox.connection import BidiConnection, Json, channel
from pytest_aite.drivers.firefox.context import FirefoxContext
from pytest_aite.drivers.firefox.emulation import privileged_settings
from pytest_aite.drivers.firefox.network_events import MAX_POST_BYTES, MAX_RESPONSE_BYTES
from pytest_aite.drivers.firefox.page import FirefoxPage
from pytest_aite.drivers.firefox.process import FirefoxProcess
from pytest_aite.drivers.firefox.shared_settings import SharedSettings
from pytest_aite.drivers.sources import PAGE_WORLD, source_of
from pytest_aite.drivers.starting import why_not_started
from pytest_aite.support.access import encoded_authorities

FIRST_VERSION = 153
_POLL_SECONDS = 0.02
_EVENTS = ["browsingContext", "network", "script", "input"]
_PROMPTS = {"default": "ignore", "beforeUnload": "ignore", "file": "dismiss"}


class FirefoxBrowser:
    name = "firefox"

    def __init__(self, process: FirefoxProcess) -> None:
        self.process, self.version = process, ""
        self.connection = BidiConnection(self._receive, self._note_lost)
        self.privileged = privileged.Privileged(self.connection)
        self.settings = SharedSettings(self.connection, self.privileged)
        self._contexts: dict[str, FirefoxContext] = {}
        self._frames: dict[str, tuple[FirefoxContext, FirefoxPage]] = {}
        """Main frames too."""
        self._downloads: dict[str, str] = {}
        """Each one's context."""
        self._tab_of_workers = ""

    @property
    def is_lost(self) -> bool:
        return self.connection.is_lost

    async def connect(self) -> None:
        launch = self.process.launch
        try:
            async with asyncio.timeout(launch.bridge.connect_timeout):
                await self.connection.open(await self._await_port())
                await self._start_session()
        except LaunchError:
            raise
        except (BrowserError, OSError) as error:
            cause = "it did not answer in time" if isinstance(error, TimeoutError) else str(error)
            raise LaunchError(why_not_started(launch, cause, self.process.watched.log())) from None

    async def _await_port(self) -> int:
        while not (port := self.process.port()):
            if not self.process.watched.is_running():
                raise OSError("it ended at once")
            await asyncio.sleep(_POLL_SECONDS)
        return port

    async def _start_session(self) -> None:
        launch, send, secret = self.process.launch, self.connection.send, f"aite-{secrets.token_hex(16)}"
        wanted = {"acceptInsecureCerts": launch.ignores_https_errors, "unhandledPromptBehavior": _PROMPTS}
        self.version = (await send("session.new", capabilities={"alwaysMatch": wanted}))["capabilities"][
            "browserVersion"
        ]
        if int(self.version.partition(".")[0]) < FIRST_VERSION:
            raise LaunchError(
                f"{launch.program} is Firefox {self.version}.", f"Upgrade it to {FIRST_VERSION} or newer."
            )
        authorities = encoded_authorities(launch.ca_file)
        self._tab_of_workers = await self.privileged.start(
            self.process.modules, secret, authorities, is_headed=launch.headed
        )
        channels = [channel(sandbox.AGENT_CHANNEL), channel(sandbox.DOCUMENT_CHANNEL)]
        downloads = {"type": "allowed", "destinationFolder": str(self.process.downloads)}
        await asyncio.gather(
            send("session.subscribe", events=_EVENTS),
            send(
                "script.addPreloadScript",
                functionDeclaration=sandbox.preload_script(secret),
                arguments=channels,
                sandbox=sandbox.NAME,
            ),
            send(
                "script.addPreloadScript",
                functionDeclaration=f"() => {{\n{source_of(*PAGE_WORLD, 'firefox/page-sockets.js')}}}",
            ),
            send("network.addIntercept", phases=["authRequired"]),
            send("network.addDataCollector", dataTypes=["request"], maxEncodedDataSize=MAX_POST_BYTES),
            send("network.addDataCollector", dataTypes=["response"], maxEncodedDataSize=MAX_RESPONSE_BYTES),
            send("browser.setDownloadBehavior", downloadBehavior=downloads),
        )

    async def new_context(self, options: ContextOptions, listener: Listener) -> FirefoxContext:
        privileged_settings(options, self.version)  # Refuse what Firefox lacks before anything is made.
        key = (await self.connection.send("browser.createUserContext"))["userContext"]
        context = self._contexts[key] = FirefoxContext(self, key, options, listener)
        await context.prepare()
        return context

    def forget(self, context: str) -> None:
        self._contexts.pop(context, None)
        self._frames = {frame: owners for frame, owners in self._frames.items() if owners[0].id != context}

    def disconnect(self) -> None:
        self.connection.abort()

    async def close(self) -> None:
        await self.connection.close()

    def stop(self) -> None:
        self.process.stop()

    def _note_lost(self) -> None:
        for context in list(self._contexts.values()):
            for page in context.pages.values():
                page.events.stop_waiting()
            context.emit(events.Disconnected())

    def _receive(self, method: str, params: Json) -> None:
        frame: str = params.get("source", params).get("context", "")
        context, page = self._frames.get(frame, (None, None))
        in_use = self._contexts.get(self.settings.context)
        match method:
            case "script.message" if params["channel"] == privileged.CHANNEL:
                self._hear_parent(json.loads(params["data"]["value"]), in_use)
            case "script.realmCreated":
                if in_use and params["type"].endswith("worker"):
                    in_use.note_worker(params["type"])
            case "script.realmDestroyed":
                for one in (one for some in self._contexts.values() for one in some.pages.values()):
                    one.documents.end_realm(params["realm"])
            case "browsingContext.contextCreated":
                self._add_frame(params)
            case "browsingContext.contextDestroyed":
                self._remove_frame(params)
            case _ if method.startswith("network."):
                if owner := context or (in_use if frame == self._tab_of_workers else None):
                    owner.follow_request(page, method, params)
                elif params["isBlocked"]:
                    self.connection.send("network.failRequest", request=params["request"]["request"])
            case _ if page:
                page.receive(method, params)

    def _hear_parent(self, message: Json, in_use: FirefoxContext | None) -> None:
        context, page = self._frames.get(message.get("context", ""), (in_use, None))
        match message["type"]:
            case "crash" if page:
                page.note_crash()
            case "waiting" if context:
                for requests in context.requests:
                    requests.note_waiting(message["url"])
            case "cors" if context:
                for requests in context.requests:
                    requests.explain_cors(message["url"], message["reason"], is_preflight=message["is_preflight"])
            case "download":
                # One whose context has gone must not count for the next test.
                if owner := self._contexts.get(
                    self._downloads.setdefault(message["id"], context.id if context else "")
                ):
                    owner.follow_download(message)
                else:
                    self.privileged.call("cancelDownload", message["id"])
            case "late-message" if page:
                page.events.emit(console_events.reported(message))
            case "worker-message" if context:
                context.of_workers.emit(console_events.reported(message))

    def _add_frame(self, info: Json) -> None:
        if owners := self._frames.get(info["parent"]):
            self._frames[info["context"]] = owners
        elif not info["parent"] and (context := self._contexts.get(info["userContext"])):
            self._frames[info["context"]] = context, context.add_page(info)

    def _remove_frame(self, info: Json) -> None:
        for child in info["children"] or ():
            self._remove_frame(child)
        if owners := self._frames.pop(info["context"], None):
            context, page = owners
            if page.id != info["context"]:
                page.documents.remove(info["context"])
            elif context.pages.pop(page.id, None):
                self.settings.note_front(None)
                page.end()
