"""What requests share in a test that has no browser, or has lost it."""

from __future__ import annotations

import re
import urllib.request
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from pytest_aite.browser.network.log import NetworkLog
from pytest_aite.browser.network.rewriting import Rewrite
from pytest_aite.browser.storage_state import StorageState
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.urls import host_of, is_loopback

if TYPE_CHECKING:
    from pytest_aite.browser.context import Context

_BARE_DOMAIN = re.compile(r";\s*domain\s*=\s*\.?[^.;]*(?=;|$)", re.IGNORECASE)
"""As for Chrome, a domain with no dot means the host itself."""


class ApiRequestContext:
    def __init__(self, hosts: Hosts, mutation: tuple[str, str] | None) -> None:
        self.hosts, self.network = hosts, NetworkLog()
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

    def apply(self, state: StorageState) -> None:
        for cookie in state.cookies:
            parts = [f"{cookie.name}={cookie.value}", f"Path={cookie.path}"]
            parts += [f"Domain={cookie.domain}"] * cookie.domain.startswith(".") + ["Secure"] * cookie.is_secure
            self.keep_cookie(f"https://{cookie.domain.lstrip('.')}/", "; ".join(parts))

    async def hand_over(self, context: Context) -> None:
        """A Python test may go on in a browser."""
        for url, line in self._received:
            await context.page.keep_cookie(url, line)
        for record in self.network.requests():
            context.test.network.add(record)
        if self.rewrite and context.test.rewrite:
            context.test.rewrite.applied += self.rewrite.applied


def _request_for(url: str) -> urllib.request.Request:
    """Chrome sends a secure cookie to loopback too."""
    is_secure = is_loopback(host_of(url) or "")
    return urllib.request.Request(re.sub("^http:", "https:", url, flags=re.IGNORECASE) if is_secure else url)
