"""Replaces one text in the app's responses, to prove that a script notices."""

from __future__ import annotations

import asyncio
import html
import json
import re
from dataclasses import dataclass

from pytest_aite.browser.network.routes import HeldResponse, Route

_TEXT_TYPE = re.compile(r"text/(?!event-stream)|json|javascript|xml")
_STALE_HEADERS = ("content-length", "content-encoding", "etag", "last-modified", "cache-control", "set-cookie")


@dataclass
class Rewrite:
    old: str
    new: str
    applied: int = 0

    def apply(self, body: bytes, content_type: str) -> bytes:
        if not _TEXT_TYPE.search(content_type.lower()):
            return body
        spellings = dict(
            reversed(list(zip(_spellings(self.old, content_type), _spellings(self.new, content_type), strict=True)))
        )
        either = b"|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        body, count = re.subn(either, lambda found: spellings[found[0]], body)
        self.applied += count
        return body

    def pass_on(self, route: Route, response: HeldResponse) -> None:
        """Lets the response go on to the page, rewritten if it holds the text."""
        content_type = next((value for name, value in response.headers if name.lower() == "content-type"), "")
        if not response.status or 300 <= response.status < 400 or not _TEXT_TYPE.search(content_type.lower()):
            route.resume()
            return

        def answer(read: asyncio.Future[bytes]) -> None:
            body = b"" if read.cancelled() or read.exception() else read.result()
            if (changed := self.apply(body, content_type)) == body:
                route.resume()
                return
            kept = [(name, value) for name, value in response.headers if name.lower() not in _STALE_HEADERS]
            route.fulfill(response.status, response.status_text or "Rewritten", kept, changed)

        route.read_body().add_done_callback(answer)


def _spellings(text: str, content_type: str) -> list[bytes]:
    """The one that is safe for this type comes first, since a plain old text may get a new one that needs escaping."""
    in_json = [json.dumps(text, ensure_ascii=is_ascii)[1:-1] for is_ascii in (False, True)]
    in_html = [html.escape(text), html.escape(text, quote=False), html.escape(text).replace("&#x27;", "&#39;")]
    first = in_json if re.search("json|javascript", content_type) else in_html if "ml" in content_type else []
    return [one.encode(errors="replace") for one in (*first, text, *in_json, *in_html)]
