"""A test's own cookies, storage and tabs."""

from __future__ import annotations

import asyncio
import contextlib
from pathlib import Path
from urllib.parse import urlsplit

from mycdp import browser, network, runtime, storage, target

from pytest_aite.browser.channels.pipe import Json, Pipe, Session
from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.errors import BrowserError, ConnectionLost, NoAnswer, PageClosed
from pytest_aite.browser.tab import Page, Surroundings

_HUNG_SECONDS = 2.0


class Context:
    def __init__(self, pipe: Pipe, context_id: str | None, around: Surroundings, downloads: Path) -> None:
        self.pipe, self.around, self.hosts = pipe, around, around.hosts
        self.id = browser.BrowserContextID(context_id) if context_id else None
        """None for a persistent profile's own."""
        self.downloads = Downloads(downloads, self._cancel_download)
        self.tabs: list[Page] = []
        """In the order of opening, with the closed ones."""
        self.visited: list[Page] = []
        """The tabs that have been current, the latest last."""

    @property
    def open_pages(self) -> list[Page]:
        return [tab for tab in self.tabs if not tab.is_closed]

    @property
    def tab(self) -> Page:
        if self.pipe.is_lost:
            raise ConnectionLost("Chrome has closed")
        for tab in reversed(self.visited):
            if not tab.is_closed:
                return tab
        raise PageClosed("every tab that this test has used is closed")

    def _cancel_download(self, guid: str) -> None:
        self.pipe.send(browser.cancel_download(guid, self.id))

    def visit(self, tab: Page) -> None:
        self.visited = [*(other for other in self.visited if other is not tab), tab]

    async def open_first_tab(self) -> None:
        folder = str(self.downloads.folder)
        behaviour = self.pipe.send(browser.set_download_behavior("allowAndName", self.id, folder, events_enabled=True))
        await self.pipe.send(target.create_target("about:blank", browser_context_id=self.id))
        await behaviour
        while not self.tabs and not self.pipe.is_lost:
            await asyncio.wait([self.around.changes.next()])
        if self.tabs:
            self.visit(self.tabs[0])
        await self.tab.ready
        if self.id is None:
            # What an earlier test or an earlier release of the app left there could make this one pass.
            await self.tab.session.send(network.clear_browser_cache())

    async def forget_session(self, url: str | None) -> None:
        """All cookies, and what the site at this address has stored."""
        await self.tab.session.send(network.clear_browser_cookies())
        if url:
            parts = urlsplit(url)
            await self.tab.session.send(storage.clear_data_for_origin(f"{parts.scheme}://{parts.netloc}", "all"))

    async def dispose(self) -> None:
        if self.id:
            await self.pipe.send(target.dispose_browser_context(self.id))
        while self.id is None and self.open_pages and not self.pipe.is_lost:
            closed = self.around.changes.next()
            for tab in self.open_pages:
                self.pipe.send(target.close_target(target.TargetID(tab.id)))
            await asyncio.wait([closed], timeout=0.5)

    async def keep_one_tab(self, *, is_new: bool = False) -> None:
        """Closes all but the current tab, or all but a new one."""
        if is_new:
            await self.stop_scripts()
            count = len(self.tabs)
            await self.pipe.send(target.create_target("about:blank", browser_context_id=self.id))
            while len(self.tabs) == count and not self.pipe.is_lost:
                await asyncio.wait([self.around.changes.next()])
            self.visit(self.tabs[-1])
            await self.tab.ready
        kept = self.tab
        while len(self.open_pages) > 1 and not self.pipe.is_lost:
            closed = self.around.changes.next()
            for tab in (tab for tab in self.open_pages if tab is not kept):
                self.pipe.send(target.close_target(target.TargetID(tab.id)))
            await asyncio.wait([closed], timeout=0.5)

    async def is_page_hung(self) -> bool:
        """Whether a script keeps the current page from answering. One that is being left is not asked."""
        with contextlib.suppress(BrowserError):
            tab = self.tab
            tab.raise_if_blocked()
            try:
                asked = tab.session.send(runtime.evaluate("0", silent=True))
                await tab.unless_blocked(asked, _HUNG_SECONDS, lambda: tab.frames.main.pending_url is not None)
            except NoAnswer:
                return True
        return False

    async def stop_scripts(self) -> None:
        """Ends an endless loop, so that a picture can be taken and the cleanups can run."""
        for tab in self.open_pages:
            for session in tab.page_sessions.values():
                session.send(runtime.terminate_execution())

    async def resize(self, viewport: tuple[int, int]) -> None:
        self.around.viewport = viewport
        for tab in self.open_pages:
            tab.fit_viewport()

    async def set_guarded(self, is_guarded: bool) -> None:
        self.around.is_guarded = is_guarded
        self.tell_agents("setOpen", not is_guarded)

    def add_tab(self, session: Session, info: Json, *, is_running: bool = False) -> None:
        if any(tab.is_opening_unasked and tab.id == info.get("openerId") for tab in self.open_pages):
            self.pipe.send(target.close_target(target.TargetID(info["targetId"])))
            return
        self.tabs.append(Page(session, info, self.around, is_running=is_running))
        self.around.changes.fire()

    def remove_tab(self, session: str) -> None:
        for tab in self.open_pages:
            if tab.session.id == session:
                tab.close()
                self.around.changes.fire()

    def stand_down(self) -> None:
        """No guard stays armed, and no frame goes on watching."""
        for agent in (
            agent for tab in self.open_pages for frame in tab.frames.by_id.values() for agent in frame.agents
        ):
            if agent.is_linked:
                agent.ask("standDown")

    def tell_agents(self, method: str, params: object = None) -> list[asyncio.Future[object]]:
        return [agent.ask(method, params) for tab in self.open_pages for agent in tab.frames.agents()]
