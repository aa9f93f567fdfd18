"""What a URL suggests about its purpose."""

from __future__ import annotations

import re
from urllib.parse import parse_qs, unquote

from pytest_aite.support.urls import host_in, origin_of, parts_of

_TELEMETRY = set("beacon beacons telemetry pageview pageviews rum".split())
_TELEMETRY_HINTS = set("analytics collect metrics pixel track tracker tracking vitals".split())
_TELEMETRY_COMPANY = set("csp envelope event events log logs ping report stats".split())
_API_PREFIXES = {"api", "v"}
_TELEMETRY_FILES = set("gtag gtm fbevents adsbygoogle matomo piwik".split())
_TELEMETRY_HOSTS = set(
    """ads adservice amplitude clarity datadoghq doubleclick fonts fullstory googlesyndication googletagmanager hotjar
    ingest mixpanel newrelic plausible posthog segment sentry""".split()
)
_STANDING = re.compile(
    r"long.?poll|\bpolling\b|/poll(\?|$)|socket\.io|sockjs|comet|signalr|\bhmr\b|livereload|_ping\b|\bsse\b"
)
_SIGN_IN = re.compile(
    r"(?<![a-z])((log|sign).?(in|on)|sso|saml|oauth2?|authorize|authenticate|sessions?/new)(?![a-z])", re.IGNORECASE
)
_SIGN_OUT = re.compile(r"(log|sign).?(out|off)", re.IGNORECASE)
_WAYS_BACK = {"next", "returnto", "return_to", "returnurl", "return_url", "redirect_uri", "callbackurl"}
_VAGUE = set(
    """button check click data form from heading html index json link list load main open page read role script shown
    shows text that then this verify view with""".split()
)
_MAX_NAMED = 80


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def shares_a_word(url: str, text: str) -> bool:
    ours, theirs = (
        {word.removesuffix("s") for word in words_in(each) - _VAGUE if len(word) > 3}
        for each in (unquote(parts_of(url).path), text)
    )
    return bool(ours & theirs)


def is_telemetry(url: str, *, is_own: bool, is_write: bool) -> bool:
    """An app may have a page of analytics, events to save or parcels to track, so its own URLs need more."""
    path, host = words_in(parts_of(url).path) - _API_PREFIXES, words_in(host_in(url))
    hints, company = (path | host) & _TELEMETRY_HINTS, path & _TELEMETRY_COMPANY
    if path & (_TELEMETRY | _TELEMETRY_FILES) or (hints and len(hints | company) > 1 and path <= hints | company):
        return True
    if is_own:
        return is_write and bool(hints) and path <= hints
    return bool(host & (_TELEMETRY | _TELEMETRY_HOSTS) or "analytics" in hints or (is_write and (hints or company)))


def is_icon(url: str) -> bool:
    return bool(re.search(r"favicon|touch-icon|\.ico$|\.webmanifest$", parts_of(url).path))


def is_meant_to_stay_open(url: str) -> bool:
    return bool(_STANDING.search(url.lower()))


def is_sign_in(url: str) -> bool:
    parts = parts_of(url)
    return bool(_SIGN_IN.search(f"{parts.netloc}{parts.path}#{parts.fragment}"))


def is_sign_out(text: str) -> bool:
    return bool(_SIGN_OUT.search(text))


def names_a_way_back(url: str) -> bool:
    return bool(_WAYS_BACK & {name.lower() for name in parse_qs(parts_of(url).query)})


def named(url: str, page: str) -> str:
    """Short enough for a sentence: without the page's own origin, and without a long query."""
    parts = parts_of(url)
    origin = "" if parts[:2] == parts_of(page)[:2] else origin_of(url)
    query = f"?{parts.query}" if parts.query else ""
    text = f"{origin}{parts.path}{query if len(parts.path + query) <= _MAX_NAMED else '?…' * bool(query)}"
    return text if len(text) <= 2 * _MAX_NAMED else f"{text[: 2 * _MAX_NAMED]}…"
