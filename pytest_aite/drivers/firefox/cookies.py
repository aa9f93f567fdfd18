"""Cookies, to and from WebDriver BiDi."""

from __future__ import annotations

from pytest_aite.browser.storage_state import Cookie
from pytest_aite.drivers.firefox.connection import Json, text_in, text_value
from pytest_aite.support.urls import host_in, is_loopback, parts_of

_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None"}


def cookies_in(result: Json) -> list[Cookie]:
    return [
        Cookie(
            one["name"],
            text_in(one["value"]),
            one["domain"],
            one["path"],
            is_secure=one["secure"],
            is_http_only=one["httpOnly"],
            same_site=_SAME_SITE.get(one["sameSite"]),
            expires=one.get("expiry"),
        )
        for one in result["cookies"]
    ]


def parameter_of(cookie: Cookie) -> Json:
    given = {"name": cookie.name, "value": text_value(cookie.value), "domain": cookie.domain, "path": cookie.path}
    flags = {"secure": cookie.is_secure, "httpOnly": cookie.is_http_only}
    expiry = {} if cookie.expires is None else {"expiry": int(cookie.expires)}
    return {**given, **flags, **expiry, "sameSite": (cookie.same_site or "default").lower()}


def is_for_host(cookie: Cookie, url: str) -> bool:
    host = host_in(url)
    is_ours = cookie.goes_to(host) if cookie.domain.startswith(".") else cookie.domain == host
    return is_ours and (not cookie.is_secure or url.startswith("https:") or is_loopback(host))


def is_sent_to(cookie: Cookie, url: str) -> bool:
    """BiDi gives all of a context's cookies, and does not choose by URL."""
    path = parts_of(url).path or "/"
    return is_for_host(cookie, url) and (path == cookie.path or path.startswith(f"{cookie.path.removesuffix('/')}/"))
