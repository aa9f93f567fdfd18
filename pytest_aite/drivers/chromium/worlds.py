"""Keeps track of the agent's world in each frame of a page."""

from __future__ import annotations

from pytest_aite.browser.driver import AgentEnded, AgentReady, Listener
from pytest_aite.drivers.chromium.agent_loaders import COUNTING_WORLD, AgentLoader, make_counting_world
from pytest_aite.drivers.chromium.connection import Json, Session
from pytest_aite.drivers.chromium.world import World
from pytest_aite.drivers.sources import agent_source


class Worlds:
    def __init__(self, loader: AgentLoader, emit: Listener) -> None:
        self._loader, self._emit = loader, emit
        self.of_frame: dict[str, World] = {}
        self._counting: dict[str, World] = {}
        self.sessions: dict[str, Session] = {}
        """By frame."""

    def created(self, session: Session, description: Json) -> None:
        frame = description.get("auxData", {}).get("frameId")
        if self._loader.owns(description):
            world = self.of_frame[frame] = World(session, description, self._loader.bridge)
            self._emit(AgentReady(frame, world))
        elif description["name"] == COUNTING_WORLD:
            world = self._counting[frame] = World(session, description, None)
            world.run(f"{agent_source()}aite.dismiss()")
            self._emit(AgentReady(frame, world, is_count_only=True))
        elif frame:
            self.sessions[frame] = session

    def end(self, session: str, unique_id: str | None = None) -> None:
        """All of a session, or that one."""
        for worlds in (self.of_frame, self._counting):
            for frame, world in list(worlds.items()):
                if world.session.id == session and unique_id in (None, world.unique_id):
                    del worlds[frame]
                    self._emit(AgentEnded(world))

    def navigated(self, session: Session, frame: str) -> None:
        """An agent that outlives a navigation, in a window that was kept or restored, has lost its port."""
        self.sessions[frame] = session
        if counting := self._counting.get(frame):
            self.end(counting.session.id, counting.unique_id)
        world = self.of_frame.get(frame)
        if world and world.session is session and not world.is_dismissed:
            self._emit(AgentReady(frame, world))
        elif world:
            self.end(world.session.id, world.unique_id)

    def forget(self, frame: str) -> None:
        for known in (self.of_frame, self._counting, self.sessions):
            known.pop(frame, None)

    async def add_counting_agent(self, frame: str) -> None:
        if session := self.sessions.get(frame):
            await make_counting_world(session, frame)
            # The agent joins before this answer.
            await session.flush_events()
