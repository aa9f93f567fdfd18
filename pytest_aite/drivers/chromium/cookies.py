"""Cookies, to and from Chrome's protocol."""

from __future__ import annotations

from mycdp import network

from pytest_aite.browser.storage_state import Cookie
from pytest_aite.drivers.chromium.connection import CdpCommand, Json


def cookies_in(result: Json) -> list[Cookie]:
    return [
        Cookie(
            one["name"],
            one["value"],
            one["domain"],
            one["path"],
            is_secure=one["secure"],
            is_http_only=one["httpOnly"],
            same_site=one.get("sameSite"),
            expires=None if one["session"] else one["expires"],
            partition=one.get("partitionKey", {}).get("topLevelSite"),
            is_cross_site=one.get("partitionKey", {}).get("hasCrossSiteAncestor", False),
        )
        for one in result["cookies"]
    ]


def parameter_of(cookie: Cookie) -> network.CookieParam:
    partition = network.CookiePartitionKey(cookie.partition, cookie.is_cross_site) if cookie.partition else None
    return network.CookieParam(
        cookie.name,
        cookie.value,
        domain=cookie.domain,
        path=cookie.path,
        secure=cookie.is_secure,
        http_only=cookie.is_http_only,
        same_site=network.CookieSameSite(cookie.same_site) if cookie.same_site else None,
        expires=None if cookie.expires is None else network.TimeSinceEpoch(cookie.expires),
        partition_key=partition,
    )


def setting_of(url: str, cookie: Cookie) -> CdpCommand:
    return network.set_cookie(
        cookie.name,
        cookie.value,
        url=url,
        domain=cookie.domain or None,
        path=cookie.path,
        secure=cookie.is_secure,
        http_only=cookie.is_http_only,
        same_site=network.CookieSameSite(cookie.same_site) if cookie.same_site else None,
        expires=None if cookie.expires is None else network.TimeSinceEpoch(cookie.expires),
    )
