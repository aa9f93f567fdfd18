"""Copies what a context has stored, and gives such a copy to another."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_aite.browser.blank_pages import agent_at, blank_pages, leave_blank_page
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.support.urls import origin_of

_SECONDS = 30.0
_LOOK_SECONDS = 1.0


@dataclass(frozen=True)
class ContextCopy:
    cookies: tuple[Cookie, ...]
    storage: dict[str, str]
    """By origin: its localStorage, sessionStorage and IndexedDB, as the agent's JSON."""

    @property
    def has_expired_cookie(self) -> bool:
        return any(cookie.expires is not None and cookie.expires < time.time() for cookie in self.cookies)


class CannotCopy(Exception):
    pass


async def copy_of(context: Context, origins: Iterable[str]) -> ContextCopy:
    """It leaves the page. Raises CannotCopy or BrowserError."""
    storage: dict[str, str] = {}
    async with blank_pages(context):
        for origin in (origin for origin in origins if not context.hosts.refuses(origin)):
            agent = await agent_at(context, origin)
            answer = await context.page.unless_blocked(agent.copy_storage(), _SECONDS) or {}
            if "obstacle" in answer:
                raise CannotCopy(answer["obstacle"])
            storage |= {origin: answer["copy"]} if answer["copy"] else {}
    return ContextCopy(tuple(await context.driver.cookies()), storage)


async def restore(context: Context, copy: ContextCopy, *, replaces: ContextCopy | None = None) -> None:
    """With storage, the tab is left blank. Raises BrowserError."""
    if replaces:
        await context.driver.clear_cookies()
        for origin in {*replaces.storage, *copy.storage}:
            await context.driver.clear_storage(origin)
    await context.driver.add_cookies(copy.cookies)
    if origins := [origin for origin in copy.storage if not context.hosts.refuses(origin)]:
        async with blank_pages(context):
            for origin in origins:
                agent = await agent_at(context, origin)
                await context.page.unless_blocked(agent.restore_storage(copy.storage[origin]), _SECONDS)
    elif not replaces:
        await leave_blank_page(context)


async def has_lost_part_of(context: Context, copy: ContextCopy, *, or_changed: bool) -> bool:
    """Whether a cookie or an entry of the copy has been removed, or an HttpOnly cookie has been changed.

    What cannot be told counts as removed.
    """
    with contextlib.suppress(BrowserError, TimeoutError):
        async with asyncio.timeout(_LOOK_SECONDS):
            values = {(one.name, one.domain, one.path): one.value for one in await context.driver.cookies()}
            for cookie in (cookie for cookie in copy.cookies if cookie.value):
                value = values.get((cookie.name, cookie.domain, cookie.path))
                if not value or (or_changed and cookie.is_http_only and value != cookie.value):
                    return True
            agent, stored = context.page.frames.main.agent, copy.storage.get(origin_of(context.page.url))
            return bool(stored and agent and await agent.has_lost_storage(stored))
    return True
