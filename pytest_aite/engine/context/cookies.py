"""Carries cookies between Chrome and the runner."""

from __future__ import annotations

import asyncio
import contextlib
import time
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mycdp import network, storage

from pytest_aite.browser.errors import ProtocolError

if TYPE_CHECKING:
    from pytest_aite.browser.channels.pipe import Json, Session
    from pytest_aite.browser.context import Context
    from pytest_aite.browser.tab import Page


class CookieBackup:
    """A copy of a context's cookies, for the cleanup of a test whose browser dies or hangs."""

    def __init__(self, context: Context) -> None:
        self.cookies: list[Json] = []
        self._context = context
        context.around.observers.append(self._hear)

    def refresh(self) -> None:
        self._context.pipe.send(storage.get_cookies(self._context.id)).add_done_callback(self._keep)

    def _keep(self, asked: asyncio.Future[Json]) -> None:
        if not asked.cancelled() and not asked.exception():
            self.cookies = [cookie for cookie in asked.result()["cookies"] if "partitionKey" not in cookie]

    def _hear(self, tab: Page, session: Session, method: str, event: Json) -> None:
        if method == "Network.responseReceivedExtraInfo" and "set-cookie" in map(str.lower, event["headers"]):
            self.refresh()


async def give_to_chrome(tab: Page, url: str, line: str) -> None:
    """Chrome judges the cookie as it would its own. http.cookies would drop one with an attribute that it lacks."""
    (name, _, value), *rest = (part.strip().partition("=") for part in line.split(";"))
    attributes = {key.strip().lower(): text.strip() for key, _, text in rest}
    expires = None
    with contextlib.suppress(ValueError, KeyError):
        expires = parsedate_to_datetime(attributes["expires"]).timestamp()
    with contextlib.suppress(ValueError, KeyError):
        expires = time.time() + int(attributes["max-age"])
    same_site = attributes.get("samesite", "").capitalize()
    command = network.set_cookie(
        name.strip(),
        value.strip(),
        url=url,
        domain=f".{attributes['domain'].lstrip('.')}" if "." in attributes.get("domain", "") else None,
        path=attributes.get("path") or urlsplit(url).path.rpartition("/")[0] or "/",
        secure="secure" in attributes,
        http_only="httponly" in attributes,
        same_site=network.CookieSameSite(same_site) if same_site in ("Strict", "Lax", "None") else None,
        expires=None if expires is None else network.TimeSinceEpoch(max(expires, 1)),
    )
    with contextlib.suppress(ProtocolError):
        await tab.session.send(command)
