"""A running browser, which opens and closes contexts."""

from __future__ import annotations

import asyncio
import contextlib

from pytest_aite.browser.blank_pages import agent_at, blank_pages
from pytest_aite.browser.context import Context
from pytest_aite.browser.driver import BrowserDriver, ContextOptions, Size
from pytest_aite.browser.emulation import Emulation
from pytest_aite.browser.errors import BrowserError, ConnectionLost, NoAnswer, ProtocolError
from pytest_aite.browser.page import Page
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.browser.scope import TestScope
from pytest_aite.browser.wiping import obstacle_to_wiping, wipe
from pytest_aite.support.access import Access

_NEW_CONTEXT_SECONDS = 60.0
_CLOSE_SECONDS = 10.0
_LEAVING_SECONDS = 5.0
_WIPE_SECONDS = 2.0
_MAX_WIPED = 4
_MAX_USES = 100
"""A renderer that is never replaced keeps growing."""


class Browser:
    def __init__(self, launch: LaunchOptions, driver: BrowserDriver) -> None:
        self.launch, self.driver = launch, driver
        self._wiped: list[Context] = []
        self.has_used_clipboard = False
        """All its contexts share one."""

    async def wiped_context(
        self, viewport: Size | None, test: TestScope, emulation: Emulation, access: Access, *, uses_http: bool
    ) -> Context | None:
        """One that an earlier test has used, if there is one that fits."""
        for context in reversed(self._wiped):
            is_sound = not obstacle_to_wiping(context) and not context.leftovers.origins
            is_alike = (context.viewport, context.options.emulation, context.options.access) == (
                viewport,
                emulation,
                access,
            )
            if is_sound and is_alike and not (uses_http and context.leftovers.requires_https):
                self._wiped.remove(context)
                await context.begin_test(test)
                return context
        return None

    async def keep_context(self, context: Context) -> str | None:
        """Wipes it for a later test. If that cannot be done it is closed, and the reason is given."""
        try:
            obstacle = await asyncio.wait_for(wipe(context), _WIPE_SECONDS) if context.uses < _MAX_USES else "its age"
        except (BrowserError, TimeoutError):
            obstacle = "a page that could not be left"
        if obstacle:
            await self.close_context(context)
            return obstacle
        self.has_used_clipboard, context.has_copied = self.has_used_clipboard or context.has_copied, False
        self._wiped.append(context)
        if len(self._wiped) > _MAX_WIPED:
            await self.close_context(self._wiped.pop(0))
        return None

    async def forget_assets(self) -> None:
        """Those that its wiped contexts have cached."""
        try:
            await asyncio.wait_for(asyncio.gather(*(one.driver.clear_cache() for one in self._wiped)), _WIPE_SECONDS)
        except (BrowserError, TimeoutError):
            self.driver.disconnect()

    async def new_context(
        self, viewport: Size | None, test: TestScope, emulation: Emulation | None = None, access: Access | None = None
    ) -> Context:
        """With one page. In a persistent profile it is the profile's own, of which there is one at a time."""
        launch = self.launch
        is_attached = bool(launch.external and launch.external.address)
        options = ContextOptions(
            launch.hosts,
            test.downloads.folder,
            viewport,
            is_attached,
            launch.records,
            emulation or Emulation(),
            access or Access(),
        )
        context = Context(self.driver, options, test)
        await (self._take_windows(context) if launch.external else self._open_first_page(context))
        return context

    async def clear_clipboard(self, context: Context) -> None:
        """Before a test's first page, so that it cannot find what another has copied."""
        async with blank_pages(context):
            agent = await agent_at(context, "http://localhost")
            agent.driver.give_user_activation()
            if not await context.page.unless_blocked(agent.write_clipboard(""), _CLOSE_SECONDS):
                raise ProtocolError("the browser refuses to empty the clipboard, which may hold another test's text")
        self.has_used_clipboard = False

    async def _open_first_page(self, context: Context) -> None:
        try:
            async with asyncio.timeout(_NEW_CONTEXT_SECONDS):
                await context.connect()
                await context.new_page()
                if self.launch.profile:
                    # What an earlier test or an earlier release of the app left there could make this one pass.
                    await context.driver.clear_cache()
        except TimeoutError:
            self.driver.disconnect()
            raise ConnectionLost("the browser does not answer") from None

    async def _take_windows(self, context: Context) -> None:
        try:
            async with asyncio.timeout(self.launch.bridge.connect_timeout):
                await context.connect()
                await _await_windows(context)
        except TimeoutError:
            is_silent = any(not page.ready.done() for page in context.pages)
            lack = "has no page yet" if context.pages else "has not been opened"
            lack = "does not answer: a dialog may be open in it" if is_silent else lack
            raise NoAnswer(f"the window of {self.launch.program} {lack}") from None

    async def close_context(self, context: Context) -> None:
        context.is_closing = True
        self.has_used_clipboard |= context.has_copied
        if context.options.is_attached:
            await _hand_back(context)
        elif not self.launch.external:
            try:
                closing = context.close_pages() if self.launch.profile else context.driver.dispose()
                await asyncio.wait_for(closing, _CLOSE_SECONDS)
            except BrowserError:
                pass
            except TimeoutError:
                # A browser that hangs is given up, and the next test starts another.
                self.driver.disconnect()
        context.driver.detach()


async def _await_windows(context: Context) -> None:
    for page in context.pages:
        page.was_there = True
    if context.options.is_attached and not context.pages:
        await context.new_page()
    # Until its first page arrives a window is empty, and everything is absent from it.
    while not (context.visited or any(page.frames.main.url for page in context.pages) or context.is_lost):
        await asyncio.wait([context.changes.next()])
    await asyncio.gather(*(page.ready for page in context.pages))
    context.pages.sort(key=lambda page: page.url == "about:blank")
    if context.pages:
        context.visit(context.pages[0])
    context.page.raise_if_blocked()


async def _hand_back(context: Context) -> None:
    """Someone else's pages must take a person's input again."""

    async def leave(page: Page) -> None:
        with contextlib.suppress(BrowserError):
            if page.is_pop_up and not page.was_there and not context.pages[0].is_closed:
                await page.driver.close()
            else:
                await asyncio.gather(*(agent.leave() for agent in page.frames.agents()))

    context.intercepts_input, context.test.scene = False, None
    for dialog in context.dialogs:
        dialog.page.driver.handle_dialog(accepts=False)
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*map(leave, context.open_pages)), _LEAVING_SECONDS)
