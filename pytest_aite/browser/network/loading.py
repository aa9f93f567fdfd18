"""The scripts and fetches that a page must have got before it counts as settled."""

from __future__ import annotations

import re
import time
from collections import Counter
from dataclasses import dataclass

from pytest_aite.browser import events
from pytest_aite.results.records import API_TYPES, ResourceType
from pytest_aite.support.urls import without_cache_busters

MAX_OPEN_SECONDS = 2.0
_TYPES = (ResourceType.SCRIPT, *API_TYPES)
_STREAM_TYPE = re.compile(r"event-stream|nd-?json|stream\+json|json-?(l|seq)|x-mixed-replace")
_UNREAD_SECONDS = 0.25
"""Chrome never reports the end of a no-store response that the page does not read."""
_ROUNDS_OF_ONE_URL = 4
_ROUNDS_OF_LIKE_URLS = 8
"""More requests than these in a row, each after the last has ended, are polling once they have gone on for 2 s."""
_REACTION_SECONDS = 0.25
"""A request that begins so soon after an action may be its own, whatever polls the same URL."""


@dataclass
class Load:
    method: str
    url: str
    page: str
    """Empty for a worker that belongs to no one tab."""
    same: int
    """It is equal for requests with one URL and body."""
    like: int
    """It is equal for requests whose URLs differ only in ids and query values."""
    rounds: tuple[int, int]
    is_poll: bool
    until: float
    is_answered: bool = False
    is_unbuffered: bool = False
    is_delayed_by_mock: bool = False


class Loading:
    def __init__(self) -> None:
        self.ended = 0
        """How many that counted have ended. The page needs a moment after each."""
        self._open: dict[str, Load] = {}
        self._rounds: Counter[int] = Counter()
        self._first_began: dict[int, float] = {}
        self._polls: set[int] = set()
        self._acted_at = 0.0
        self._overdue_writes: dict[str, int] = {}
        self._stay_open: set[int] = set()
        self._like_stay_open: Counter[int] = Counter()

    def pending(self, page: str) -> list[Load]:
        self._drop_overdue()
        return [load for load in self._open.values() if load.page in (page, "") and not load.is_poll]

    def note_action(self) -> None:
        """What polls now goes on polling. Any other request may be asked for again by this action."""
        self._polls &= {key for load in self._open.values() for key in (load.same, load.like)}
        self._rounds, self._first_began, self._acted_at = Counter(), {}, time.monotonic()

    def note_delayed(self, key: str) -> None:
        if load := self._open.get(key):
            load.is_delayed_by_mock = True

    def begin(self, page: str, event: events.RequestStarted) -> None:
        now = time.monotonic()
        is_reaction = now - self._acted_at < _REACTION_SECONDS
        is_sent_into_frame = event.type is ResourceType.DOCUMENT and event.frame != page and event.has_user_gesture
        if (event.type not in _TYPES and not is_sent_into_frame) or event.redirect:
            return
        self._drop_overdue()
        same = hash((event.method, without_cache_busters(event.url), event.body))
        like = hash((event.method, re.sub(r"(?<==)[^&]*|\w*\d\w*", "", event.url)))
        if same in self._stay_open or self._like_stay_open[like] > 1:
            return
        rounds = self._rounds[same] + 1, self._rounds[like] + 1
        for key, count, most in zip((same, like), rounds, (_ROUNDS_OF_ONE_URL, _ROUNDS_OF_LIKE_URLS), strict=True):
            if now - self._first_began.setdefault(key, now) > MAX_OPEN_SECONDS and count > most:
                self._polls.add(key)
        is_poll, until = not is_reaction and not self._polls.isdisjoint((same, like)), now + MAX_OPEN_SECONDS
        self._open[event.id] = Load(event.method, event.url, page, same, like, rounds, is_poll, until)

    def answer(self, event: events.ResponseReceived, *, is_unbuffered: bool) -> None:
        # A slow Save is no long poll, and the next one is waited for.
        self._stay_open.discard(self._overdue_writes.pop(event.id, 0))
        if load := self._open.get(event.id):
            load.is_answered, load.is_unbuffered = True, is_unbuffered
            self.receive(event.id)
            if _STREAM_TYPE.search(event.response.mime_type) or event.response.status == 204:
                self.end(event.id)

    def receive(self, key: str) -> None:
        if (load := self._open.get(key)) and load.is_unbuffered:
            load.until = time.monotonic() + _UNREAD_SECONDS

    def end(self, key: str) -> None:
        self._drop_overdue()
        if load := self._open.pop(key, None):
            self._count(load)

    def _count(self, load: Load) -> None:
        self.ended += not load.is_poll
        for key, count in zip((load.same, load.like), load.rounds, strict=True):
            self._rounds[key] = max(self._rounds[key], count)

    def _drop_overdue(self) -> None:
        now = time.monotonic()
        for key in [key for key, load in self._open.items() if load.until <= now]:
            load = self._open.pop(key)
            self._count(load)
            if not load.is_answered and load.same not in self._stay_open:
                self._stay_open.add(load.same)
                # A long poll may carry a cursor. One that is a POST shares its URL with ordinary calls.
                self._like_stay_open[load.like] += load.method == "GET"
                self._overdue_writes |= {} if load.method == "GET" else {key: load.same}
