"""Turns Firefox's reports of what pages throw and log into neutral events."""

from __future__ import annotations

import time

from pytest_aite.browser import events
from pytest_aite.drivers.firefox.connection import Json
from pytest_aite.results.records import MAX_TEXT, ConsoleMessage, MessageType

_PREFIXES = {MessageType.EXCEPTION: "Uncaught ", MessageType.REJECTION: "Uncaught (in promise) "}


def reported(message: Json) -> events.MessageLogged:
    """From privileged/console.mjs."""
    kind, text = MessageType(message["kind"]), message["text"].removeprefix("uncaught exception: ")
    # Only its text tells which rejection has been handled after all.
    return _event(kind, _PREFIXES.get(kind, "") + text, message["source"], message["line"], key=text)


def violated(message: Json) -> events.MessageLogged:
    """From document.js."""
    blocked, directive = message["blocked"][:MAX_TEXT], message["directive"][:100]
    url = blocked if ":" in blocked else ""
    what = url or {"inline": "inline code", "eval": "eval"}.get(blocked, "an operation")
    return _event(MessageType.POLICY, f"{directive} forbids {what}", message["source"], message["line"], directive, url)


def _event(
    kind: MessageType, text: str, source: str, line: int, directive: str = "", url: str = "", key: object = None
) -> events.MessageLogged:
    place = source[:MAX_TEXT], line
    return events.MessageLogged(
        ConsoleMessage(kind, text[:MAX_TEXT], time.monotonic(), "", *place, directive, url, key)
    )
