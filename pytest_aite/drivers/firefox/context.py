"""One user context: Firefox's `ContextDriver`."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from pytest_aite.browser import events
from pytest_aite.browser.driver import ContextOptions, Listener, PageOpened, Size
from pytest_aite.browser.errors import PageClosed, Unsupported
from pytest_aite.browser.network.routes import Interception, RequestHeld, Route
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.drivers.firefox import cookies
from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.emulation import commands_for, privileged_settings, start_of_clock
from pytest_aite.drivers.firefox.interception import BidiRoute, answer_challenge
from pytest_aite.drivers.firefox.network_events import RequestEvents
from pytest_aite.drivers.firefox.ordering import OrderedEvents
from pytest_aite.drivers.firefox.page import FirefoxPage
from pytest_aite.drivers.firefox.privileged import Privileged
from pytest_aite.drivers.firefox.shared_settings import SharedSettings
from pytest_aite.drivers.futures import all_done, mapped
from pytest_aite.drivers.sources import CLOCK, source_of
from pytest_aite.results.records import ResourceType
from pytest_aite.support.system import native

_NEXT_TASK = """new Promise((done) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = done;
  port2.postMessage(0);
})"""


class ContextOwner(Protocol):
    """What a context needs of its browser."""

    version: str
    connection: BidiConnection
    privileged: Privileged
    settings: SharedSettings

    def forget(self, context: str) -> None: ...


class FirefoxContext:
    def __init__(self, owner: ContextOwner, user_context: str, options: ContextOptions, listener: Listener) -> None:
        self.id, self.emit, self._owner, self._options = user_context, listener, owner, options
        self.connection, self.privileged = owner.connection, owner.privileged
        self.pages: dict[str, FirefoxPage] = {}
        self.of_workers = OrderedEvents()
        self.of_workers.start(lambda event: listener(events.WorkerEvent(event)))
        self._worker_requests = RequestEvents(self.connection, self.of_workers, None)
        self._partition = {"type": "storageKey", "userContext": user_context}
        self._front, self._has_workers = "", False
        self._interception, self._is_offline = Interception.NONE, False
        self._download_folder = options.downloads
        self._downloads: dict[str, Path] = {}
        self._challenged: set[tuple[str, int]] = set()
        self._advanced_ms = 0.0
        self._scripts: list[asyncio.Future[Json]] = []
        self._privileged_settings = privileged_settings(options, owner.version)

    def prepare(self) -> asyncio.Future[None]:
        wanted = self._options.emulation
        sent = [self._configure(command, **params) for command, params in commands_for(wanted)]
        if self._options.viewport:
            sent.append(self._fit_viewport(self._options.viewport))
        if wanted.clock_offset is not None:
            sent.append(self._start_clock(source_of("page-clock.js")))
        return all_done(*sent)

    def _configure(self, command: str, **params: object) -> asyncio.Future[Json]:
        return self.connection.send(command, userContexts=[self.id], **params)

    def show(self, page: str | None = None) -> asyncio.Future[None]:
        """Puts that tab in front, or the one that was last, and gives Firefox this context's settings."""
        self._front = page or (self._front if self._front in self.pages else "")
        return self._owner.settings.use(
            self.id,
            self._front,
            self._privileged_settings,
            holds_requests=self._interception in (Interception.NAVIGATIONS, Interception.REQUESTS),
            is_offline=self._is_offline,
        )

    def add_page(self, info: Json) -> FirefoxPage:
        page = FirefoxPage(
            self,
            info["context"],
            is_pop_up=info["originalOpener"] is not None,
            has_touch=bool(self._options.emulation.device),
        )
        if opener := self.pages.get(info["originalOpener"]):
            opener.events.emit(events.WindowOpened(info["url"]))
        self.pages[page.id] = page
        self.emit(PageOpened(page))
        return page

    def follow_request(self, page: FirefoxPage | None, method: str, params: Json) -> None:
        """With no page, it is a shared or a service worker's."""
        requests, ordered = (page.requests, page.events) if page else (self._worker_requests, self.of_workers)
        if method == "network.authRequired":
            answer_challenge(self.connection, params, self._options.access, self._challenged)
        elif method != "network.beforeRequestSent":
            requests.follow(method, params)
        elif (request := requests.begin(params)) and params["isBlocked"]:
            route = BidiRoute(self.connection, self.privileged, params["request"]["request"], request)
            is_navigation = request.type is ResourceType.DOCUMENT and self._interception is Interception.NAVIGATIONS
            is_asked = is_navigation or self._interception is Interception.REQUESTS
            ordered.emit(RequestHeld(route)) if is_asked else route.resume()

    @property
    def requests(self) -> list[RequestEvents]:
        return [self._worker_requests, *(page.requests for page in self.pages.values())]

    def follow_download(self, download: Json) -> None:
        """From privileged/downloads.mjs."""
        key, path, state = download["id"], Path(download["path"]), download["state"]
        if key not in self._downloads:
            self._downloads[key] = self._download_folder / key
            self.emit(events.DownloadStarted(key, path.name, lambda: self.privileged.call("cancelDownload", key)))
        if state == "completed":
            try:
                self._downloads[key].parent.mkdir(parents=True, exist_ok=True)
                native.retry_while_open(lambda: shutil.move(path, self._downloads[key]))
            except OSError:
                state = "canceled"
        self.emit(events.DownloadProgressed(key, state, download["received"], download["total"]))

    def note_worker(self, kind: str) -> None:
        self._has_workers = True
        if kind != "dedicated-worker":
            self.emit(events.WorkerEvent(events.WorkerStarted()))

    @property
    def _any_page(self) -> str:
        for page in self.pages:
            return page
        raise PageClosed("every tab that this test has used is closed")

    async def new_page(self) -> None:
        self._front = ""
        await self.show()
        self._front = (await self.connection.send("browsingContext.create", type="tab", userContext=self.id))["context"]
        self._owner.settings.note_front(self._front)
        # The first page would replace a new tab's blank one in its history, but not a wiped tab's.
        await self.connection.send("browsingContext.navigate", context=self._front, url="about:blank", wait="complete")

    def set_viewport(self, size: Size) -> None:
        self._fit_viewport(size)

    def _fit_viewport(self, size: Size) -> asyncio.Future[Json]:
        device, viewport = self._options.emulation.device, {"width": size[0], "height": size[1]}
        ratio = device.pixel_ratio if device else 1
        return self._configure("browsingContext.setViewport", viewport=viewport, devicePixelRatio=ratio)

    def set_download_folder(self, folder: Path) -> asyncio.Future[None]:
        self._download_folder = folder
        return all_done()

    def set_interception(self, interception: Interception) -> list[asyncio.Future[None]]:
        if interception is Interception.RESPONSES:
            raise Unsupported("Firefox cannot rewrite a response, so aite mutate needs Chromium")
        self._interception = interception
        return [self.show()]

    def set_offline(self, is_offline: bool) -> list[asyncio.Future[None]]:
        self._is_offline, changes = is_offline, []
        if is_offline and self._has_workers:
            changes.append(self.privileged.call("runInWorkers", 'globalThis[Symbol.for("aite.closeSockets")]()'))
        return [self.show(), *changes]

    def _start_clock(self, source: str = "") -> asyncio.Future[Json]:
        script = f"() => {{\n{source}\n{start_of_clock(self._options.emulation, self._advanced_ms)}}}"
        self._scripts.append(self._configure("script.addPreloadScript", functionDeclaration=script))
        return self._scripts[-1]

    def advance_clock(self, seconds: float) -> list[asyncio.Future[None]]:
        self._advanced_ms += seconds * 1000
        self._privileged_settings = privileged_settings(self._options, self._owner.version, self._advanced_ms)
        call = {"expression": f"{CLOCK}?.advanceTo({self._advanced_ms})", "awaitPromise": True}
        frames = [frame for page in self.pages.values() for frame in page.documents.frames]
        advancing = [self.connection.tell("script.evaluate", target={"context": frame}, **call) for frame in frames]
        in_workers = self.privileged.call("runInWorkers", call["expression"])
        return [all_done(self._start_clock()), self.show(), in_workers, *advancing]

    def flush_workers(self) -> list[asyncio.Future[None]]:
        if not self._has_workers:
            return []
        ran = self.privileged.call("runInWorkers", _NEXT_TASK)
        return [ordered.after(ran) for ordered in (self.of_workers, *(page.events for page in self.pages.values()))]

    def cookies(self) -> asyncio.Future[list[Cookie]]:
        return mapped(self.connection.send("storage.getCookies", partition=self._partition), cookies.cookies_in)

    def add_cookies(self, given: Sequence[Cookie]) -> asyncio.Future[None]:
        def add(cookie: Cookie) -> asyncio.Future[Json]:
            partition = self._partition | ({"sourceOrigin": cookie.partition} if cookie.partition else {})
            return self.connection.send("storage.setCookie", cookie=cookies.parameter_of(cookie), partition=partition)

        return all_done(*map(add, given))

    def delete_cookie(self, cookie: Cookie) -> asyncio.Future[None]:
        wanted = {"name": cookie.name, "domain": cookie.domain, "path": cookie.path}
        return self.connection.tell("storage.deleteCookies", filter=wanted, partition=self._partition)

    def clear_cookies(self) -> asyncio.Future[None]:
        return self.connection.tell("storage.deleteCookies", partition=self._partition)

    def clear_storage(self, origin: str, *, keeps_workers: bool = False) -> asyncio.Future[None]:
        if keeps_workers:
            raise Unsupported("Firefox cannot clear an origin's storage and keep its service workers")
        return self.privileged.call("clearStorage", self._any_page, origin)

    def clear_cache(self) -> asyncio.Future[None]:
        return self.privileged.call("clearCache")

    async def route_all(self, handler: Callable[[Route], None]) -> None:
        raise Unsupported("Firefox cannot hold all that a browser sends")

    def mute_sockets(self, on_message: Callable[[str], None]) -> None:
        raise Unsupported("Firefox cannot mute a page's sockets")

    async def stop_sending(self) -> None:
        raise Unsupported("Firefox cannot hold all that a browser sends")

    async def dispose(self) -> None:
        for key in self._downloads:
            self.privileged.call("cancelDownload", key)
        for added in self._scripts:
            self.connection.send("script.removePreloadScript", script=(await added)["script"])
        await self.connection.send("browser.removeUserContext", userContext=self.id)

    def detach(self) -> None:
        for page in list(self.pages):
            self.pages.pop(page).end()
        self._owner.forget(self.id)
