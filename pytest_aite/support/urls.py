"""URLs: their parts, and how scripts spell them."""

from __future__ import annotations

import ipaddress
import re
from urllib.parse import SplitResult, quote, unquote, urlsplit

from pytest_aite.support.text import quote as quoted

_URL_MARKS = "%/:=&?~+!$,;'@()*[]"
_CACHE_BUSTER = re.compile(r"(?<==)(\d{10,13}|0\.\d{6,})(?=&|$)")


_DEFAULT_PORTS = {"http": 80, "https": 443}


def request_target(parts: SplitResult) -> str:
    """The path and the query, as they stand in a request's first line."""
    return quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), _URL_MARKS, errors="surrogateescape")


def url_holds(url: str, part: str) -> bool:
    """A script may spell a URL as it is typed or as it is sent."""
    # A value's own & or = is encoded, and must not be taken for the query's.
    decode = _unquote_but_marks if re.search("%(26|3D|23)", part, re.IGNORECASE) else unquote
    return part in url or decode(part) in decode(url) or decode(part) in decode(url.replace("+", " "))


def without_cache_busters(url: str) -> str:
    return _CACHE_BUSTER.sub("", url)


def _unquote_but_marks(text: str) -> str:
    return unquote(re.sub("%(26|3D|23)", lambda mark: f"%25{mark[1].upper()}", text, flags=re.IGNORECASE))


def host_pattern(text: str) -> str:
    """The host in a name or a URL, as Chrome spells it. A port runs no part."""
    try:
        host = urlsplit(text.strip() if "://" in text else f"//{text.strip()}").hostname or ""
        wildcard, name = ("*.", host[2:]) if host.startswith("*.") else ("", host)
        name = name.encode("idna").decode()
    except ValueError:
        name = ""
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:.]+", name):
        raise ValueError(f"{quoted(text)} is not a host such as shop.example or *.shop.example")
    return wildcard + name


def host_of(url: str) -> str | None:
    """The host of an http or https URL."""
    url = url.removeprefix("blob:")
    try:
        is_web = url.lower().startswith(("http://", "https://"))
        # Chrome reads a backslash as a slash, so the host ends there.
        host = host_pattern(url.replace("\\", "/")) if is_web else None
    except ValueError:
        return None
    return None if host and "*" in host else host


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def parts_of(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        # A page may name its code as it likes, and `[hidden]` before the host is not a URL to the parser.
        found = re.match(r"(?:([^:/?#]*)://(?:[^/?#]*@)?([^/?#]*))?([^?#]*)\??([^#]*)#?(.*)", url, re.DOTALL)
        assert found
        return SplitResult(*found.groups(""))


def host_in(url: str) -> str:
    return host_of(re.sub(r"(?<=://)[^/]*@", "", re.sub(r"^ws", "http", url))) or ""


def origin_of(url: str) -> str:
    parts = parts_of(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def normal_origin(url: str) -> str:
    """As a browser spells it."""
    parts, host = parts_of(url), host_in(url)
    port = f":{parts.port}" if parts.port not in (None, _DEFAULT_PORTS.get(parts.scheme)) else ""
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def is_same_site(url: str, other: str) -> bool:
    one, two = (host_in(each).split(".") for each in (url, other))
    # Under `co.uk` and its like, a site's name has three labels.
    is_deep = len(one) > 2 and len(one[-1]) == 2 and len(one[-2]) <= 3
    return one == two or (not one[-1].isdigit() and one[-2 - is_deep :] == two[-2 - is_deep :])


def same_url(one: str, other: str) -> bool:
    return _normal(one) == _normal(other)


def _normal(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    query = [[unquote(side.replace("+", " ")) for side in pair.split("=", 1)] for pair in parts.query.split("&")]
    path = [unquote(segment) for segment in (parts.path or "/").split("/")]
    return (
        parts.scheme,
        host_of(url),
        parts.port or _DEFAULT_PORTS.get(parts.scheme),
        path,
        query,
        unquote(parts.fragment),
    )
