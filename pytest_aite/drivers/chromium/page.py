"""The commands for one tab: Chromium's `PageDriver`."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Sequence
from typing import Any

from mycdp import browser, dom, emulation, network, page, runtime, target

from pytest_aite.browser.agent_types import Box
from pytest_aite.browser.driver import History, Listener, NavigationResult, Size
from pytest_aite.browser.errors import ProtocolError
from pytest_aite.browser.input import InputAction
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.drivers.chromium.connection import BROWSER, Json, Session
from pytest_aite.drivers.chromium.cookies import cookies_in, setting_of
from pytest_aite.drivers.chromium.net_errors import network_error
from pytest_aite.drivers.chromium.page_sessions import PageSessions
from pytest_aite.drivers.chromium.settings import ContextSettings
from pytest_aite.drivers.chromium.world import evaluate_in
from pytest_aite.drivers.futures import mapped


class ChromiumPage:
    def __init__(self, session: Session, info: Json, settings: ContextSettings, *, is_running: bool) -> None:
        self.id: str = info["targetId"]
        self.session, self.is_pop_up = session, "openerId" in info
        self.sessions = PageSessions(session, settings, is_pop_up=self.is_pop_up)
        self._bridge, self._is_running = settings.loader.bridge, is_running
        self._browser = Session(session.connection, BROWSER)
        self._is_shell, self._is_visible = settings.is_shell, True

    @property
    def can_read_while_navigating(self) -> bool:
        """Only the bridge leads to a page that is being left."""
        return self._bridge is not None and self._bridge.is_connected

    def start(self, listener: Listener) -> asyncio.Future[None]:
        return self.sessions.start(listener, is_running=self._is_running)

    def navigate(self, url: str) -> asyncio.Future[NavigationResult]:
        def convert(result: Json) -> NavigationResult:
            error = network_error(result["errorText"]) if result.get("errorText") else None
            return NavigationResult(result.get("loaderId"), error, bool(result.get("isDownload")))

        return mapped(self.session.send(page.navigate(url)), convert)

    def reload(self) -> None:
        self.session.send(page.reload())

    def stop_loading(self) -> None:
        self.session.send(page.stop_loading())

    def history(self) -> asyncio.Future[History]:
        def convert(result: Json) -> History:
            entries = result["entries"]
            return History(
                result["currentIndex"],
                [entry["url"] for entry in entries],
                lambda index: self.session.tell(page.navigate_to_history_entry(entries[index]["id"])),
            )

        return mapped(self.session.send(page.get_navigation_history()), convert)

    async def title(self) -> str:
        try:
            info = (await self._browser.send(target.get_target_info(target.TargetID(self.id))))["targetInfo"]
        except ProtocolError:
            return ""
        title, url = str(info["title"]), info["url"].rstrip("/")
        # Chrome gives the URL for a page with no title.
        return "" if title.rstrip("/") in (url, url.partition("://")[2]) else title

    def bring_to_front(self) -> None:
        self.session.send(page.bring_to_front())

    def set_visible(self, is_visible: bool) -> asyncio.Future[None]:
        was_visible, self._is_visible = self._is_visible, is_visible
        # Emulated focus keeps a tab visible behind another.
        emulated = self.session.tell(emulation.set_focus_emulation_enabled(is_visible))
        if not self._is_shell or is_visible == was_visible:
            return emulated
        return mapped(asyncio.ensure_future(self._fit_window()), lambda _: None)

    async def _fit_window(self) -> None:
        """The shell gives each tab a window, which no other hides."""
        found = await self._browser.send(browser.get_window_for_target(target.TargetID(self.id)))
        bounds = browser.Bounds(window_state=browser.WindowState("normal" if self._is_visible else "minimized"))
        await self._browser.send(browser.set_window_bounds(browser.WindowID(found["windowId"]), bounds))

    def forget_history(self) -> asyncio.Future[None]:
        return self.session.tell(page.reset_navigation_history())

    async def evaluate(self, expression: str) -> Any:
        return await evaluate_in(self.session, expression)

    def close(self, *, runs_before_unload: bool = False) -> asyncio.Future[None]:
        if runs_before_unload:
            return self.session.tell(page.close())
        return self._browser.tell(target.close_target(target.TargetID(self.id)))

    def send_input(self, actions: Sequence[InputAction]) -> asyncio.Future[None]:
        return self.session.tell(
            *(command for action in actions for command in self.sessions.devices.commands_for(action))
        )

    def handle_dialog(self, *, accepts: bool, reply: str = "") -> asyncio.Future[None]:
        return self.session.tell(page.handle_java_script_dialog(accepts, reply))

    def flush_events(self) -> asyncio.Future[None]:
        return self.session.flush_events()

    def stop_scripts(self) -> None:
        for session in self.sessions.of_frames.values():
            session.send(runtime.terminate_execution())

    async def add_counting_agent(self, frame: str) -> None:
        await self.sessions.worlds.add_counting_agent(frame)

    def screenshot(self, area: Box | None = None) -> asyncio.Future[bytes]:
        clip = page.Viewport(area[0], area[1], area[2] - area[0], area[3] - area[1], 1) if area else None
        taken = self.session.send(
            page.capture_screenshot("png", clip=clip, capture_beyond_viewport=bool(area), optimize_for_speed=True)
        )
        return mapped(taken, lambda result: base64.b64decode(result["data"]))

    def start_screencast(self, quality: int, size: Size) -> asyncio.Future[None]:
        return self.session.tell(page.start_screencast("jpeg", quality, *size))

    def stop_screencast(self) -> None:
        self.session.send(page.stop_screencast())

    def set_content(self, html: str) -> asyncio.Future[None]:
        transparent = emulation.set_default_background_color_override(dom.RGBA(0, 0, 0, 0))
        return self.session.tell(transparent, page.set_document_content(page.FrameId(self.id), html))

    def cookies_for(self, urls: Sequence[str]) -> asyncio.Future[list[Cookie]]:
        return mapped(self.session.send(network.get_cookies(list(urls))), cookies_in)

    def set_cookie(self, url: str, cookie: Cookie) -> asyncio.Future[None]:
        return self.session.tell(setting_of(url, cookie))
