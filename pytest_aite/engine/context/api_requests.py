"""What requests share in a test that has no browser, or has lost it."""

from __future__ import annotations

import re
import urllib.request
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from pytest_aite.browser.network.journal import NetworkLog
from pytest_aite.browser.network.rewriting import Rewrite
from pytest_aite.engine.context.cookies import give_to_chrome
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.urls import host_of, is_loopback

if TYPE_CHECKING:
    from pytest_aite.browser.channels.pipe import Json
    from pytest_aite.browser.context import Context

_BARE_DOMAIN = re.compile(r";\s*domain\s*=\s*\.?[^.;]*(?=;|$)", re.IGNORECASE)
"""As for Chrome, a domain with no dot means the host itself."""


class ApiRequestContext:
    def __init__(self, hosts: Hosts, mutation: tuple[str, str] | None) -> None:
        self.hosts, self.journal = hosts, NetworkLog()
        self.rewrite = Rewrite(*mutation) if mutation else None
        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        self._received: list[tuple[str, str]] = []

    def cookie_header(self, url: str) -> str:
        request = _request_for(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")

    def keep_cookie(self, url: str, line: str) -> None:
        headers = Message()
        headers["Set-Cookie"] = _BARE_DOMAIN.sub("", line)
        reply: Any = SimpleNamespace(info=lambda: headers)
        self._jar.extract_cookies(reply, _request_for(url))
        self._received.append((url, line))

    def take_over(self, cookies: list[Json]) -> None:
        """They are Chrome's, as its protocol gives them."""
        for cookie in cookies:
            domain = cookie["domain"]
            parts = [f"{cookie['name']}={cookie['value']}", f"Path={cookie['path']}"]
            parts += [f"Domain={domain}"] * domain.startswith(".") + ["Secure"] * cookie["secure"]
            self.keep_cookie(f"https://{domain.lstrip('.')}/", "; ".join(parts))

    async def hand_over(self, context: Context) -> None:
        """A Python test may go on in a browser."""
        for url, line in self._received:
            await give_to_chrome(context.tab, url, line)
        for record in self.journal.requests():
            context.around.journal.add(record)
        if self.rewrite and context.around.rewrite:
            context.around.rewrite.applied += self.rewrite.applied


def _request_for(url: str) -> urllib.request.Request:
    """Chrome sends a secure cookie to loopback too."""
    is_secure = is_loopback(host_of(url) or "")
    return urllib.request.Request(re.sub("^http:", "https:", url, flags=re.IGNORECASE) if is_secure else url)
