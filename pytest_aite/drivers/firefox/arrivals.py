"""Firefox's main process reports a response's end before the page has got it. This holds the report until it has."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable

_MAX_WAIT_SECONDS = 1.0
"""A page that has been left says no more, and one that does not read a long body never gets its end."""


class Arrivals:
    """By the URL that the page asked for."""

    def __init__(self) -> None:
        self._awaited = Counter[str]()
        self._held: list[tuple[str, Callable[[], None]]] = []

    def expect(self, url: str) -> None:
        self._awaited[url] += 1

    def note(self, url: str) -> None:
        self._awaited -= Counter([url])
        if held := next((one for one in self._held if one[0] == url), None):
            self._held.remove(held)
            held[1]()

    def after(self, url: str, others_open: int, report: Callable[[], None]) -> None:
        """`others_open` is how many more requests of that URL have not ended."""
        if self._awaited[url] <= others_open + sum(one[0] == url for one in self._held):
            report()
            return
        self._held.append(held := (url, report))
        asyncio.get_running_loop().call_later(_MAX_WAIT_SECONDS, lambda: self.note(url) if held in self._held else None)
