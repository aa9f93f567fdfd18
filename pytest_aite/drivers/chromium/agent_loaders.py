"""The two ways in which the page agent gets into every document."""

from __future__ import annotations

import asyncio
import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mycdp import page, runtime

from pytest_aite.drivers.chromium.connection import Json, Session
from pytest_aite.drivers.chromium.extension import NAME
from pytest_aite.drivers.sources import PAGE_WORLD, agent_source, source_of

if TYPE_CHECKING:
    from pytest_aite.drivers.chromium.bridge import Bridge

BINDING = "tellRunner"
"""The function in the agent's world whose calls come up the pipe."""
COUNTING_WORLD = f"{NAME}-count"


def _bind(session: Session, world: str = NAME) -> None:
    session.send(runtime.add_binding(BINDING, execution_context_name=world))


def make_counting_world(session: Session, frame_id: str) -> asyncio.Future[Json]:
    """For a frame on a host that is not allowed, into which no agent gets by itself."""
    _bind(session, COUNTING_WORLD)
    return session.send(page.create_isolated_world(page.FrameId(frame_id), COUNTING_WORLD))


@dataclass(frozen=True)
class Extension:
    origin: str
    bridge: Bridge

    def prepare(self, session: Session, *, has_document: bool) -> None:
        _bind(session)
        session.send(page.add_script_to_evaluate_on_new_document(source_of(*PAGE_WORLD), run_immediately=has_document))

    def owns(self, context: Json) -> bool:
        return bool(context["origin"] == self.origin)


@dataclass
class Injection:
    """For a browser that loads no extension."""

    extras: tuple[str, ...]
    blocks_pop_ups: bool = True
    bridge = None

    @functools.cached_property
    def _sources(self) -> dict[str | None, str]:
        """By world."""
        own = source_of(*PAGE_WORLD, "page-world.js", *["pop-up-blocker.js"] * self.blocks_pop_ups)
        return {NAME: agent_source(self.extras), None: own}

    def prepare(self, session: Session, *, has_document: bool) -> None:
        _bind(session)
        for world, source in self._sources.items():
            # A pop-up's first document is there already, and its opener may write in it.
            session.send(page.add_script_to_evaluate_on_new_document(source, world, run_immediately=has_document))

    def owns(self, context: Json) -> bool:
        return bool(context["name"] == NAME)


AgentLoader = Extension | Injection
