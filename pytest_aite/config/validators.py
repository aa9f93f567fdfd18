"""The URLs, hosts and durations that a config may name. Each function raises ValueError."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from pytest_aite.language.kinds import parse_duration
from pytest_aite.support.text import quote


def checked_base_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"{quote(url)} is not a URL such as http://127.0.0.1:8000")
    return url.strip()


def without_password(url: str) -> str:
    if urlsplit(url.strip()).password:
        raise ValueError("it holds a password, and the config must hold no credential: use --aite-base-url")
    return checked_base_url(url)


def seconds_in(given: object) -> object:
    """A duration, or a number of seconds."""
    if isinstance(given, bool) or (isinstance(given, int | float) and given >= 1000):
        raise ValueError('a number counts seconds, and not milliseconds: write a duration such as "30s"')
    return parse_duration(given) if isinstance(given, str) else given


def dns_server(text: str) -> tuple[str, int]:
    """The address and the port in `10.0.0.53`, `10.0.0.53:5353`, `::1` or `[::1]:5353`."""
    try:
        parts = urlsplit(f"//[{text}]" if text.count(":") > 1 and "[" not in text else f"//{text}")
        return str(ipaddress.ip_address(parts.hostname or "")), parts.port or 53
    except ValueError:
        raise ValueError(f"{quote(text)} is not an IP address such as 10.0.0.53 or 10.0.0.53:5353") from None
