"""The commands for one browser context: Chromium's `ContextDriver`."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from mycdp import browser, network, storage, target

from pytest_aite.browser import events
from pytest_aite.browser.driver import PageOpened, Size
from pytest_aite.browser.errors import PageClosed
from pytest_aite.browser.network.routes import Interception, Route
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.drivers.chromium import outgoing
from pytest_aite.drivers.chromium.connection import BROWSER, CdpConnection, Json, Session
from pytest_aite.drivers.chromium.cookies import cookies_in, parameter_of
from pytest_aite.drivers.chromium.emulation import connection_state, grants, of_process
from pytest_aite.drivers.chromium.interception import intercept_in_page, intercept_in_worker
from pytest_aite.drivers.chromium.page import ChromiumPage
from pytest_aite.drivers.chromium.settings import ContextSettings
from pytest_aite.drivers.futures import mapped


class ChromiumContext:
    def __init__(
        self,
        connection: CdpConnection,
        context_id: str | None,
        settings: ContextSettings,
        on_detach: Callable[[], object],
    ) -> None:
        self.id = browser.BrowserContextID(context_id) if context_id else None
        """None for a persistent profile's own, or an app's."""
        self.settings, self._browser, self._on_detach = settings, Session(connection, BROWSER), on_detach
        self.pages: dict[str, ChromiumPage] = {}
        """The open ones, by their sessions' ids."""
        self._prepared = self.set_download_folder(settings.options.downloads)
        self._granted = list(map(self._browser.tell, grants(settings, self.id)))
        settings.on_session_end = self._emulate_again

    def _emulate_again(self) -> None:
        """The session that has ended may have been the one whose locale and time zone a renderer had."""
        for session in self._frame_sessions():
            for command in of_process(self.settings.options.emulation):
                session.send(command)

    def _frame_sessions(self) -> list[Session]:
        return [session for page in self.pages.values() for session in page.sessions.of_frames.values()]

    def set_download_folder(self, folder: Path) -> asyncio.Future[None]:
        return self._browser.tell(
            browser.set_download_behavior("allowAndName", self.id, str(folder), events_enabled=True)
        )

    def add_page(self, session: Session, info: Json, *, is_running: bool = False) -> None:
        if any(one.sessions.is_opening_unasked and one.id == info.get("openerId") for one in self.pages.values()):
            self._browser.send(target.close_target(target.TargetID(info["targetId"])))
            return
        self.pages[session.id] = ChromiumPage(session, info, self.settings, is_running=is_running)
        self.settings.emit(PageOpened(self.pages[session.id]))

    def remove_page(self, session: str) -> None:
        if page := self.pages.pop(session, None):
            page.sessions.end()

    def has_frame(self, frame: str) -> bool:
        return any(frame == page.id or frame in page.sessions.worlds.sessions for page in self.pages.values())

    def begin_download(self, params: Json) -> None:
        key, name = params["guid"], params["suggestedFilename"]
        self.settings.emit(
            events.DownloadStarted(key, name, lambda: self._browser.send(browser.cancel_download(key, self.id)))
        )

    @property
    def _any_page(self) -> Session:
        """Chrome takes some commands about a context only through one of its pages."""
        for page in self.pages.values():
            return page.session
        raise PageClosed("every tab that this test has used is closed")

    async def new_page(self) -> None:
        await self._browser.send(target.create_target("about:blank", browser_context_id=self.id))
        if not self.settings.options.hosts.has_app_pages:
            await asyncio.gather(self._prepared, *self._granted)

    def set_viewport(self, size: Size) -> None:
        self.settings.viewport = size
        for page in self.pages.values():
            page.sessions.fit_viewport()

    def set_interception(self, interception: Interception) -> list[asyncio.Future[None]]:
        settings = self.settings
        if interception is settings.interception:
            return []
        settings.interception = interception
        enabling = [intercept_in_page(session, settings) for session in self._frame_sessions()]
        for session in settings.shared_workers.values() if settings.intercepts_in_workers else ():
            # One that has stopped answers only at its next start.
            enabling += [intercept_in_worker(session, settings)] * (session.id in settings.running_workers)
        return enabling

    def set_offline(self, is_offline: bool) -> list[asyncio.Future[None]]:
        self.settings.is_offline = is_offline
        sessions = [*self._frame_sessions(), *self.settings.running_workers.values()]
        return [session.tell(connection_state(is_offline=is_offline)) for session in sessions]

    def advance_clock(self, seconds: float) -> list[asyncio.Future[None]]:
        assert self.settings.clock
        return self.settings.clock.advance(seconds)

    def flush_workers(self) -> list[asyncio.Future[None]]:
        return [session.flush_events() for session in self.settings.running_workers.values()]

    def cookies(self) -> asyncio.Future[list[Cookie]]:
        return mapped(self._browser.send(storage.get_cookies(self.id)), cookies_in)

    def add_cookies(self, cookies: Sequence[Cookie]) -> asyncio.Future[None]:
        return self._browser.tell(storage.set_cookies(list(map(parameter_of, cookies)), self.id))

    def delete_cookie(self, cookie: Cookie) -> asyncio.Future[None]:
        return self._any_page.tell(network.delete_cookies(cookie.name, domain=cookie.domain, path=cookie.path))

    def clear_cookies(self) -> asyncio.Future[None]:
        return self._any_page.tell(network.clear_browser_cookies())

    def clear_storage(self, origin: str, *, keeps_workers: bool = False) -> asyncio.Future[None]:
        return self._any_page.tell(
            storage.clear_data_for_origin(origin, "local_storage,indexeddb" if keeps_workers else "all")
        )

    def clear_cache(self) -> asyncio.Future[None]:
        # Turning the cache off also empties the renderer's own.
        is_off = self.settings.intercepts_in_workers
        switches = network.set_cache_disabled(True), network.set_cache_disabled(is_off)
        return self._any_page.tell(*switches, network.clear_browser_cache())

    async def route_all(self, handler: Callable[[Route], None]) -> None:
        await outgoing.route_all(self._browser, handler)

    def mute_sockets(self, on_message: Callable[[str], None]) -> None:
        outgoing.mute_sockets(self._any_page, on_message)

    async def stop_sending(self) -> None:
        await outgoing.stop_sending(
            [page.sessions for page in self.pages.values()], [*self.settings.shared_workers.values()]
        )

    async def dispose(self) -> None:
        if self.id:
            await self._browser.send(target.dispose_browser_context(self.id))

    def detach(self) -> None:
        self.settings.on_session_end = lambda: None
        if self._granted and not self.id:
            self._browser.send(browser.reset_permissions())
        for session in list(self.pages):
            self.remove_page(session)
        self._on_detach()
