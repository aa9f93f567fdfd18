"""Keeps a copy of a context's cookies, for the cleanup of a test whose browser dies or hangs."""

from __future__ import annotations

import asyncio

from pytest_aite.browser import events
from pytest_aite.browser.context import Context
from pytest_aite.browser.page import Page
from pytest_aite.browser.storage_state import Cookie, StorageState


class CookieBackup:
    def __init__(self, context: Context) -> None:
        self.state = StorageState()
        self._context = context
        context.test.page_listeners.append(self._hear)

    def refresh(self) -> None:
        self._context.driver.cookies().add_done_callback(self._keep)

    def _keep(self, asked: asyncio.Future[list[Cookie]]) -> None:
        if not asked.cancelled() and not asked.exception():
            self.state = StorageState(tuple(cookie for cookie in asked.result() if not cookie.partition))

    def _hear(self, page: Page, event: events.Event) -> None:
        if isinstance(event, events.ResponseArrived) and "set-cookie" in map(str.lower, event.headers):
            self.refresh()
