"""The settings that hold in all of Firefox. It serves one context at a time, and has that one's."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.privileged import Privileged
from pytest_aite.drivers.futures import optional


class SharedSettings:
    def __init__(self, connection: BidiConnection, privileged: Privileged) -> None:
        self._connection, self._privileged = connection, privileged
        self.context = ""
        """The one that is in use."""
        self._current: Json = {"intercept": False, "offline": False}
        self._intercept: asyncio.Future[Json] | None = None
        self._changing: list[asyncio.Future[object]] = []

    def use(
        self,
        context: str,
        front: str,
        privileged: Json,
        *,
        holds_requests: bool,
        is_offline: bool,
    ) -> asyncio.Future[None]:
        """Sends what differs. Done when all that was sent so far holds."""
        self.context, send = context, self._connection.send
        self._change("privileged", privileged, lambda: self._privileged.call("useSettings", privileged))
        self._change("intercept", holds_requests, lambda: self._hold_requests(holds_requests))
        conditions = {"type": "offline"} if is_offline else None
        self._change(
            "offline", is_offline, lambda: send("emulation.setNetworkConditions", networkConditions=conditions)
        )
        if front:
            self._change("front", front, lambda: send("browsingContext.activate", context=front))
        self._changing = [one for one in self._changing if not one.done()]
        return optional(_wait_for(list(self._changing)))

    def note_front(self, page: str | None) -> None:
        """Firefox has put that tab in front by itself, or one that is not known."""
        self._current["front"] = page

    def _change(self, name: str, value: object, send: Callable[[], Awaitable[object]]) -> None:
        if self._current.get(name) != value:
            self._current[name] = value
            self._changing.append(optional(send()))

    async def _toggle_intercept(self) -> None:
        added, self._intercept = self._intercept, None
        if added:
            await self._connection.send("network.removeIntercept", intercept=(await added)["intercept"])
        else:
            self._intercept = self._connection.send("network.addIntercept", phases=["beforeRequestSent"])
            await self._intercept

    def _hold_requests(self, holds: bool) -> Awaitable[object]:
        # A cache or a service worker would answer before we were asked.
        cache = self._connection.send("network.setCacheBehavior", cacheBehavior="bypass" if holds else "default")
        return asyncio.gather(self._toggle_intercept(), cache, self._privileged.call("bypassWorkers", holds))


async def _wait_for(changes: list[asyncio.Future[object]]) -> None:
    for change in changes:
        await asyncio.shield(change)
