"""Keeps a page's events and answers in the order in which they happened.

Firefox's main process hears of a request later than of what the page says next, and gives its body later still. So a
request reserves its place, and what follows waits for it.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pytest_aite.browser.driver import Listener
from pytest_aite.browser.events import Event
from pytest_aite.drivers.futures import optional

T = TypeVar("T")
_MAX_WAIT_SECONDS = 1.0


@dataclass(eq=False)
class QueueEntry:
    deliver: Callable[[], object] | None = None
    """None while it is waited for."""


class OrderedEvents:
    """Nothing is delivered until there is a listener."""

    def __init__(self) -> None:
        self._listener: Listener | None = None
        self._places = deque[QueueEntry]()

    def start(self, listener: Listener) -> None:
        self._listener = listener
        # Whoever listens may not be ready for an event yet.
        asyncio.get_running_loop().call_soon(self._deliver)

    def emit(self, event: Event) -> None:
        self._add(lambda: self._tell(event))

    def reserve(self) -> QueueEntry:
        self._places.append(place := QueueEntry())
        asyncio.get_running_loop().call_later(_MAX_WAIT_SECONDS, self.fill, place, None)
        return place

    def fill(self, place: QueueEntry, event: Event | None) -> None:
        if place.deliver is None:
            place.deliver = lambda: self._tell(event) if event else None
            self._deliver()
        elif event:
            self.emit(event)

    def after(self, command: asyncio.Future[T]) -> asyncio.Future[T]:
        """Its outcome, once the events that came before it have been delivered."""
        result: asyncio.Future[T] = optional(command.get_loop().create_future())

        def settle() -> None:
            if command.cancelled():
                result.cancel()
            elif not result.done():
                error = command.exception()
                result.set_exception(error) if error else result.set_result(command.result())

        command.add_done_callback(lambda _: self._add(settle))
        return result

    def stop_waiting(self) -> None:
        for place in list(self._places):
            self.fill(place, None)

    def _tell(self, event: Event) -> None:
        assert self._listener
        self._listener(event)

    def _add(self, deliver: Callable[[], object]) -> None:
        self._places.append(QueueEntry(deliver))
        self._deliver()

    def _deliver(self) -> None:
        while self._listener and self._places and (deliver := self._places[0].deliver):
            self._places.popleft()
            deliver()
