"""Asks a server whether it still accepts a stored state's cookies. One request costs far less than opening a page."""

from __future__ import annotations

import asyncio
import dataclasses
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pytest_aite.browser.storage_state import Cookie
from pytest_aite.support.access import Access

if TYPE_CHECKING:
    from pytest_aite.support.http import HttpResponse

_SECONDS = 5.0
_REFUSALS = (301, 302, 303, 307, 308, 401, 403, 404)
_JWT_START = "eyJ"
_OTHER_CHARACTERS = str.maketrans(string.digits + "abcdefABCDEF", "1234567890bcdefaBCDEFA")


@dataclass(frozen=True)
class SessionProbe:
    url: str
    user_agent: str
    """The browser's, since a server may end a session that another one presents."""
    cookies: tuple[Cookie, ...]
    """Those that go to the URL."""

    async def is_accepted(self, access: Access) -> bool:
        return await self._status(self.cookies, access) == 200

    async def tells_guests_apart(self, access: Access) -> bool:
        """A server may check only that a cookie is there, or that a token is signed, and serve an ended session."""
        if not self.cookies or any(_JWT_START in cookie.value for cookie in self.cookies):
            return False
        unknown = [dataclasses.replace(one, value=one.value.translate(_OTHER_CHARACTERS)) for one in self.cookies]
        return (
            await self._status((), access) in _REFUSALS
            and await self._status(unknown, access) in _REFUSALS
            and await self.is_accepted(access)
        )

    async def _status(self, cookies: Sequence[Cookie], access: Access) -> int | None:
        from pytest_aite.support.http import fetch

        headers = {"accept": "text/html", "user-agent": self.user_agent} | access.headers_of_runner(self.url)
        if cookies:
            headers["cookie"] = "; ".join(f"{cookie.name}={cookie.value}" for cookie in cookies)
        try:
            async with asyncio.timeout(_SECONDS):
                return (await fetch("GET", self.url, None, _OneRequest(headers), access, reads=False)).status
        except (OSError, ValueError):
            return None


@dataclass(frozen=True)
class _OneRequest:
    headers: dict[str, str]

    async def headers_for(self, url: str, *, has_body: bool) -> dict[str, str]:
        return self.headers

    def note_sent(self) -> None:
        pass

    async def may_follow(self, url: str, response: HttpResponse) -> bool:
        return False
