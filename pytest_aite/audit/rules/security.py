"""Keys in URLs, plain HTTP, and windows that can reach their opener."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from pytest_aite.audit.purposes import plain
from pytest_aite.audit.rule import Fault, Severity, rule
from pytest_aite.audit.visit import Visit
from pytest_aite.support.urls import host_in, is_loopback, is_same_site, origin_of, parts_of

_GRAVE_NAME = re.compile(r"pass(word|wd)|pwd|(client|api|app)?.?secret(.?key)?|private.?key", re.IGNORECASE)
_KEY_NAME = re.compile(r"(x.)?(api|access|auth|session|refresh).?(key|token|id)|token|key|jwt", re.IGNORECASE)
_GRAVE_VALUE = re.compile(
    r"sk_(live|test)_\w{8,}|AKIA[A-Z0-9]{16}$|gh[pousr]_\w{20,}|glpat-[\w-]{20}|xox[bp]-[\w-]{10,}"
)
_MIN_KEY = 12


def _addresses(visit: Visit) -> Iterator[tuple[str, int]]:
    page = visit.page
    yield from ((link.url or "", link.id) for link in page.links)
    yield from ((one.text, one.id) for one in (*page.form_actions, *page.embedded))
    yield from ((one.url, one.id) for one in (*page.images, *page.media))
    yield from ((one.first_url, 0) for one in visit.requests)


@rule("key-in-url", "high", "A URL holds a key or a password")
def key_in_url(visit: Visit) -> Iterator[Fault]:
    for url, element in _addresses(visit):
        parts = parts_of(url)
        for name, value in parse_qsl(parts.query) if host_in(url) else ():
            is_grave = _GRAVE_NAME.fullmatch(name) or _GRAVE_VALUE.match(value)
            is_key = _KEY_NAME.fullmatch(name) and len(value) >= _MIN_KEY and re.search(r"\d", value)
            if is_grave or is_key:
                # Another site's key may be one that is meant to be public, and a token may be good for one use.
                is_doubtful = name.lower() in ("key", "token") or not is_same_site(url, visit.page.url)
                severity = None if is_grave else Severity.LOW if is_doubtful else Severity.MEDIUM
                place = visit.named(url.partition("?")[0])
                yield Fault(f'{place} is given "{name}" in its address', plain(f"{place} {name}"), element, severity)


@rule("plain-http", "medium", "Something is sent over plain HTTP")
def plain_http(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    links, seen = {link.id for link in page.links}, set()
    for url, element in [(page.url, 0), *sorted(_addresses(visit), key=lambda use: use[1] in links)]:
        host = host_in(url)
        if url.startswith(("http:", "ws:")) and host and not is_loopback(host) and host not in seen:
            seen.add(host)
            yield Fault(f"{origin_of(url)} is not encrypted", host, element, Severity.LOW if element in links else None)


@rule("blank-opener", "medium", "A link gives another site a hold on this tab")
def blank_opener(visit: Visit) -> Iterator[Fault]:
    """Browsers cut the tie by themselves unless the link asks for it."""
    for link in visit.page.links:
        rel = set(link.rel.split())
        if link.opens_tab and "opener" in rel and not rel & {"noopener", "noreferrer"}:
            is_own = origin_of(link.url or "") == origin_of(visit.page.url)
            message = f'{link.label} has target="_blank" and rel="opener"'
            yield Fault(message, plain(link.label), link.id, Severity.LOW if is_own else None)
