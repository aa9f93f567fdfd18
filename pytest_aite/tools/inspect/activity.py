"""What a page has logged, requested and changed, as lines of text."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_aite.browser.context import Context
from pytest_aite.results.records import API_TYPES, ERROR_TYPES, ConsoleMessage, RequestRecord, ResourceType

_OF_THE_APP = (ResourceType.DOCUMENT, ResourceType.RUNNER, ResourceType.WEBSOCKET, *API_TYPES)
_MAX_OF_A_KIND = 15
_MAX_CHANGED_LINES = 80
_MAX_BODY = 300


@dataclass(frozen=True)
class Moment:
    at: float
    view: Sequence[str]
    tabs: int
    downloads: int


def message_line(message: ConsoleMessage) -> str:
    place = f" ({message.source}:{message.line})" if message.source else ""
    return f"{message.kind}: {message.text}{place}"


def request_line(request: RequestRecord) -> str:
    hops = "".join(f"{hop.url} {hop.status}, then " for hop in request.redirects)
    if request.has_network_error or request.blocked:
        outcome = f"failed: {request.blocked or request.error}"
    else:
        outcome = str(request.status or ("pending" if request.ended is None else "cancelled"))
    took = f" in {(request.ended - request.began) * 1000:.0f} ms" if request.ended else ""
    body = f", with {request.body[:_MAX_BODY]}" if request.body else ""
    return f"{request.method} {hops}{request.url} {outcome}{took}{' (mocked)' * request.is_mocked}{body}"


def is_notable(request: RequestRecord) -> bool:
    """An image, a style or a script is only if it has failed."""
    has_failed = request.has_network_error or (request.status or 0) >= 400
    return request.kind in _OF_THE_APP or (has_failed and not request.url.endswith("/favicon.ico"))


def changes_between(before: Moment, after: Moment, context: Context) -> Iterator[str]:
    test = context.test
    if after.tabs != before.tabs:
        yield f"Open tabs: {after.tabs}, and before {before.tabs}. switchTab new goes to a new one."
    yield from (f"Dialog: {dialog}" for dialog in context.dialogs)
    groups = {
        "Message": [one.text for one in test.page_log.notices if one.at >= before.at],
        "Download": [one.name for one in list(test.downloads.all.values())[before.downloads :]],
        "Request": [request_line(one) for one in test.network.requests() if one.began >= before.at and is_notable(one)],
        "Console": [
            message_line(one) for one in test.console.messages() if one.at >= before.at and one.kind in ERROR_TYPES
        ],
    }
    for kind, lines in groups.items():
        yield from (f"{kind}: {line}" for line in list(dict.fromkeys(lines))[:_MAX_OF_A_KIND])
    difference = difflib.unified_diff(before.view, after.view, lineterm="", n=0)
    changed = [line for line in difference if line[:2] not in ("--", "++", "@@")]
    come, gone = ([f"{sign} {line[1:].strip()}" for line in changed if line[0] == sign] for sign in "+-")
    # What a new page or a dialog has taken away says little.
    shown = [*come[:_MAX_CHANGED_LINES], *gone[: _MAX_OF_A_KIND if len(gone) <= _MAX_OF_A_KIND else 0]]
    yield from shown
    if len(shown) < len(changed):
        yield f"In all, {len(come)} lines of the page have come and {len(gone)} have gone."
