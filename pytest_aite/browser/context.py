"""A browser context: cookies, storage and pages that no other context shares."""

from __future__ import annotations

import asyncio
import contextlib

from pytest_aite.browser import events
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent.messages import AgentEvent
from pytest_aite.browser.agent_types import AgentOptions, PageRecord, Watch
from pytest_aite.browser.driver import BrowserDriver, ContextDriver, ContextOptions, PageOpened, Size
from pytest_aite.browser.errors import BrowserError, ConnectionLost, PageClosed
from pytest_aite.browser.leftovers import Leftovers
from pytest_aite.browser.loop import ChangeSignal
from pytest_aite.browser.page import Dialog, Page
from pytest_aite.browser.scope import TestScope
from pytest_aite.support.urls import origin_of

_DIALOG_SECONDS = 5.0
_BROWSER_SECONDS = 3.0
_MAX_STRAY_DIALOGS = 5
_COPYING = ("write", "writeText", "copy", "cut")


class Context:
    driver: ContextDriver

    def __init__(self, browser: BrowserDriver, options: ContextOptions, test: TestScope) -> None:
        self._browser, self.options, self.hosts = browser, options, options.hosts
        self.test = test
        """Pages look it up for each event, so it may be replaced between tests."""
        self.viewport = options.viewport
        self.intercepts_input = True
        """The agents let through only the input that they were told to expect."""
        self.is_closing = False
        """The shell crashes if the window of a context that is going is changed."""
        self.leftovers = Leftovers()
        self.has_copied = False
        self._has_old_assets = False
        self.uses = 1
        """How many tests it has served, with this one."""
        self.changes = ChangeSignal()
        """Fires on anything that could end a wait for a page."""
        self.dialogs: list[Dialog] = []
        self.pages: list[Page] = []
        """In the order of opening, with the closed ones."""
        self.visited: list[Page] = []
        """The pages that have been current, the latest last."""

    async def connect(self) -> None:
        self.driver = await self._browser.new_context(self.options, self._receive)
        await self.update_interception()

    async def begin_test(self, test: TestScope) -> None:
        """After a wipe."""
        self.test, self.uses, self._has_old_assets = test, self.uses + 1, True
        self.driver.set_download_folder(test.downloads.folder)
        await self.update_interception()

    async def forget_assets(self) -> None:
        """Those that earlier tests have left in the cache. Without a connection, they would make a difference."""
        if self._has_old_assets:
            self._has_old_assets = False
            await self.driver.clear_cache()

    @property
    def is_lost(self) -> bool:
        return self._browser.is_lost

    @property
    def open_pages(self) -> list[Page]:
        return [page for page in self.pages if not page.is_closed]

    @property
    def page(self) -> Page:
        """The current one."""
        if self.is_lost:
            raise ConnectionLost("the browser has closed")
        for page in reversed(self.visited):
            if not page.is_closed:
                return page
        raise PageClosed("every tab that this test has used is closed")

    def visit(self, page: Page) -> None:
        self.visited = [*(other for other in self.visited if other is not page), page]

    def show_current_page(self) -> list[asyncio.Future[None]]:
        """The tabs that were current before are hidden. Other people's windows stay as they are."""
        pages = [page for page in self.visited if not page.is_closed]
        for page in pages[-1:]:
            page.driver.bring_to_front()
        if self.options.is_recorded or self.hosts.has_app_pages:
            return []
        return [page.driver.set_visible(page is pages[-1]) for page in pages]

    async def new_page(self) -> None:
        """It becomes the current one."""
        count = len(self.pages)
        await self.driver.new_page()
        while len(self.pages) == count and not self.is_lost:
            await asyncio.wait([self.changes.next()])
        if self.pages:
            self.visit(self.pages[-1])
        await self.page.ready

    async def close_pages(self, kept: Page | None = None) -> None:
        while (others := [page for page in self.open_pages if page is not kept]) and not self.is_lost:
            closed = self.changes.next()
            for page in others:
                page.driver.close()
            await asyncio.wait([closed], timeout=0.5)

    async def keep_one_page(self, *, is_new: bool = False) -> None:
        """Closes all but the current page, or all but a new one."""
        if is_new:
            await self.stop_scripts()
            await self.new_page()
        await self.close_pages(self.page)

    async def update_interception(self, seconds: float | None = None) -> None:
        """Call it once the test has got a mock or a navigation filter."""
        for enabled in self.driver.set_interception(self.test.interception):
            with contextlib.suppress(PageClosed):
                await asyncio.wait_for(enabled, seconds)

    async def clear_storage_state(self, url: str | None) -> None:
        """All cookies, and what the site at this URL has stored."""
        await self.driver.clear_cookies()
        if url:
            await self.driver.clear_storage(origin_of(url))

    async def is_page_hung(self) -> bool:
        with contextlib.suppress(BrowserError):
            return await self.page.is_hung()
        return False

    async def is_browser_hung(self) -> bool:
        """No page's process has a part in reading cookies."""
        try:
            await asyncio.wait_for(self.driver.cookies(), _BROWSER_SECONDS)
        except (BrowserError, TimeoutError) as error:
            return isinstance(error, TimeoutError)
        return False

    async def stop_scripts(self) -> None:
        """Ends an endless loop, so that a screenshot can be taken and the cleanups can run."""
        for page in self.open_pages:
            page.driver.stop_scripts()

    async def dismiss_dialogs(self) -> None:
        """After a failure, so that a screenshot can be taken and the cleanups can run."""
        for _ in range(_MAX_STRAY_DIALOGS):
            if self.dialogs:
                with contextlib.suppress(BrowserError, TimeoutError):
                    await asyncio.wait_for(self.dialogs[0].page.driver.handle_dialog(accepts=False), _DIALOG_SECONDS)

    async def resize(self, viewport: Size) -> None:
        self.viewport = viewport
        self.driver.set_viewport(viewport)

    async def set_intercepts_input(self, intercepts: bool) -> None:
        self.intercepts_input = intercepts
        for agent in self.agents():
            agent.let_all_input_through(not intercepts)

    def agents(self) -> list[Agent]:
        return [agent for page in self.open_pages for agent in page.frames.agents()]

    def stop_watching(self) -> None:
        """No agent goes on watching its frame, or expecting input."""
        frames = (frame for page in self.open_pages for frame in page.frames.by_id.values())
        for agent in (agent for frame in frames for agent in frame.agents if agent.is_linked):
            agent.stop_watching()

    def agent_options(self, watch: Watch | None) -> AgentOptions:
        attached, scene = self.options.is_attached, self.test.scene
        return AgentOptions(interceptsInput=self.intercepts_input, isAttached=attached, watch=watch, scene=scene)

    def record(self, page: Page, event: events.Event) -> None:
        self.leftovers.follow(event)
        self.test.record(page, event)

    def announce(self, page: Page, event: events.Event) -> None:
        if isinstance(event, events.PageEnded) and page in self.visited and not (self.is_lost or self.is_closing):
            self.show_current_page()
        for listener in self.test.page_listeners:
            listener(page, event)

    def hear_record(self, agent: str, record: PageRecord) -> None:
        self.test.page_log.add(agent, record)

    def hear_agent(self, event: AgentEvent) -> None:
        if event.name == "notice":
            self.test.page_log.add_notice(event.data)
            return
        if event.name == "lasting" and event.data.get("call") in _COPYING:
            self.has_copied = True
        elif event.name == "lasting":
            self.leftovers.note(f"a call of {event.data.get('call')}")
        for listener in self.test.agent_listeners:
            listener(event)
        self.changes.fire()

    def _receive(self, event: events.Event) -> None:
        match event:
            case events.WorkerEvent():
                self.leftovers.note("a shared or a service worker")
                self.test.record(None, event.event)
                return
            case PageOpened():
                self.pages.append(Page(event.driver, self))
            case events.DownloadStarted():
                self.test.downloads.begin(event)
            case events.DownloadProgressed():
                self.test.downloads.progress(event)
        self.changes.fire()
