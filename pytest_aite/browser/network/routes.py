"""A request that the browser holds until it is told what to do with it."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from pytest_aite.browser.events import Event
from pytest_aite.results.records import ResourceType


class Interception(Enum):
    """Which requests are held. Each holds more than the one before."""

    NONE = auto()
    WORKER_SCRIPTS = auto()
    """Only as far as the driver needs it to hold a worker's requests later."""
    NAVIGATIONS = auto()
    REQUESTS = auto()
    RESPONSES = auto()


@dataclass(frozen=True)
class HeldRequest:
    method: str
    url: str
    type: ResourceType = ResourceType.OTHER
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    frame: str = ""
    id: str | None = None
    """As in its network events."""


@dataclass(frozen=True)
class HeldResponse:
    status: int
    """0 if the request has failed."""
    status_text: str
    headers: Sequence[tuple[str, str]]


class Route(Protocol):
    request: HeldRequest
    response: HeldResponse | None

    def resume(self) -> None: ...

    def abort(self) -> None:
        """An aborted navigation leaves the page as it is."""

    def fail(self) -> None:
        """As a broken connection would."""

    def fulfill(self, status: int, status_text: str, headers: Sequence[tuple[str, str]], body: bytes) -> None: ...

    def read_body(self) -> asyncio.Future[bytes]:
        """The response's."""


@dataclass(slots=True)
class RequestHeld(Event):
    route: Route
