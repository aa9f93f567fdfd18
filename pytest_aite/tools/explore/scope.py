"""Where the explorer may go, and what it may do there."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from pytest_aite.audit.facts import Control, PageSnapshot
from pytest_aite.audit.safety import (
    destructive_actions_of_control,
    destructive_actions_of_request,
    destructive_actions_of_text,
)
from pytest_aite.config import AiteConfig
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.url_purposes import is_sign_in
from pytest_aite.support.urls import host_of, is_loopback, origin_of, parts_of
from pytest_aite.tools.explore.models import ExploreError

_DOINGS = {"delete": "delete something", "pay": "pay", "send": "send something", "sign-out": "sign out"}
_OF_ACCOUNTS = re.compile(r"(/(users?|accounts?|auth\w*|sessions?|identity|members?|sso|oauth2?|-))+/$", re.IGNORECASE)
"""A sign-in page's folder of such a name holds only a small part of the app."""
NEEDS_SUBMIT = "it would submit data: give --submit"


def as_chrome_spells(url: str) -> str:
    parts, host = parts_of(url), host_of(url) or ""
    port = f":{parts.port}" if parts.port not in (None, {"http": 80, "https": 443}[parts.scheme]) else ""
    netloc = (f"[{host}]" if ":" in host else host) + port
    return parts._replace(netloc=netloc, path=quote(parts.path or "/", "/%:@!$&'()*+,;=~[]")).geturl()


def usual_prefix(url: str) -> str:
    """The URL's own path, the folder of a file, or the app to which a sign-in page belongs."""
    path = parts_of(url).path
    last, folder = path.rstrip("/").rpartition("/")[2], posixpath.dirname(path.rstrip("/")).rstrip("/") + "/"
    if is_sign_in(f"/{last}") or re.search(r"/sessions?/new/?$", path):
        return _OF_ACCOUNTS.sub("/", folder)
    return folder if "." in last and not path.endswith("/") else path


def prefix_holding(prefix: str, url: str) -> str:
    """The longest beginning of the prefix under which the URL lies."""
    return posixpath.commonpath([prefix, parts_of(url).path or "/"]).rstrip("/") + "/"


@dataclass
class ExploreScope:
    start: str
    prefix: str
    """It may widen once, when a sign-in page has led out of it."""
    config: AiteConfig
    submits: bool
    """Otherwise it sends no write, except to sign in."""

    def __post_init__(self) -> None:
        host = host_of(self.start) or ""
        if not is_loopback(host) and not Hosts().including(self.config.allow or ()).allows(host):
            raise ExploreError(
                f'the host {host} is not allowed: if it is yours to test, add it to "allow" in the config'
            )
        if not self.holds(self.start):
            raise ExploreError(f"{parts_of(self.start).path} does not lie under the prefix {self.prefix}")

    @property
    def is_local(self) -> bool:
        return is_loopback(host_of(self.start) or "")

    def holds(self, url: str) -> bool:
        path, prefix = posixpath.normpath(unquote(parts_of(url).path) or "/"), unquote(self.prefix).rstrip("/")
        return origin_of(url) == origin_of(self.start) and f"{path}/".startswith(f"{prefix}/")

    def objection_to_control(self, control: Control, snapshot: PageSnapshot) -> str | None:
        return self._objection(
            destructive_actions_of_control(control, snapshot), f"{control.name} {unquote(control.url or '')}"
        )

    def objection_to_words(self, words: str) -> str | None:
        return self._objection(destructive_actions_of_text(words), words)

    def objection_to_request(self, method: str, url: str, body: str = "") -> str | None:
        is_start = (method, url) == ("GET", self.start.partition("#")[0])
        return None if is_start else self._objection(destructive_actions_of_request(method, url, body), unquote(url))

    def _objection(self, actions: set[str], words: str) -> str | None:
        if any(avoided.casefold() in words.casefold() for avoided in self.config.explore.avoid):
            return "the config says to avoid it"
        if action := min(actions.difference(self.config.explore.allow), default=None):
            return f"it may {_DOINGS[action]}"
        # A plain link can delete too.
        return NEEDS_SUBMIT if actions - {"sign-out"} and not self.submits else None
