"""Puts extension/page-clock.js into each document and worker of a context, and moves them all together."""

from __future__ import annotations

import asyncio

from mycdp import page, runtime

from pytest_aite.drivers.chromium.connection import Json, Session
from pytest_aite.drivers.sources import CLOCK, clock_start, source_of


class Clock:
    def __init__(self, offset: float) -> None:
        self._offset_ms, self._advanced_ms = round(offset * 1000), 0.0
        self._worlds: dict[str, Session] = {}
        """The pages' and the workers' own, by their unique ids."""
        self._frame_sessions: list[Session] = []

    def install(self, session: Session, *, is_worker: bool) -> None:
        source = f"{source_of('page-clock.js')}\n{self._start()}"
        if is_worker:
            session.send(runtime.evaluate(source, silent=True))
        else:
            self._frame_sessions.append(session)
            session.send(page.add_script_to_evaluate_on_new_document(source, run_immediately=True))

    def follow(self, session: Session, method: str, params: Json) -> None:
        if method == "Runtime.executionContextCreated" and params["context"].get("auxData", {}).get("isDefault", True):
            self._worlds[params["context"]["uniqueId"]] = session
            if self._advanced_ms:
                # It may come out of the back-forward cache, with the time that it had then.
                self._catch_up(params["context"]["uniqueId"])
        elif method == "Runtime.executionContextDestroyed":
            self._worlds.pop(params["executionContextUniqueId"], None)
        elif method in ("Runtime.executionContextsCleared", "Inspector.targetCrashed"):
            self._worlds = {key: one for key, one in self._worlds.items() if one != session}

    def advance(self, seconds: float) -> list[asyncio.Future[None]]:
        self._advanced_ms += seconds * 1000
        for session in self._frame_sessions:
            session.send(page.add_script_to_evaluate_on_new_document(self._start()))
        return list(map(self._catch_up, self._worlds))

    def _start(self) -> str:
        return clock_start(self._offset_ms, self._advanced_ms)

    def _catch_up(self, world: str) -> asyncio.Future[None]:
        call = f"{CLOCK}?.advanceTo({self._advanced_ms})"
        return self._worlds[world].tell(runtime.evaluate(call, await_promise=True, unique_context_id=world))
