"""What the probes measured. A field that is None was not reached, or did not apply."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Answer:
    """One resolver's answer for a name."""

    source: str
    addresses: tuple[str, ...] = ()
    error: str | None = None
    is_definite: bool = False
    """It says that there is no such name, rather than failing to say."""
    seconds: float = 0.0


@dataclass
class Route:
    address: str
    error: str | None = None
    interface: str | None = None
    gateway: str | None = None
    is_gateway_silent: bool = False


@dataclass
class Certificate:
    names: tuple[str, ...]
    issuer: str
    valid_from: datetime
    valid_to: datetime


@dataclass
class Outcome:
    error: str | None = None
    """Under Chrome's name for it."""
    detail: str = ""
    seconds: float = 0.0


@dataclass
class Way:
    """How far a connection to one address got."""

    address: str
    port: int
    route: Route | None = None
    connect: Outcome | None = None
    handshake: Outcome | None = None
    certificate: Certificate | None = None
    fetch: Outcome | None = None
    status: int | None = None
    server_time: datetime | None = None

    @property
    def works(self) -> bool:
        steps = (self.connect, self.handshake, self.fetch)
        return bool(self.connect) and not any(step and step.error for step in steps) and (self.status or 0) < 400


@dataclass
class HostReading:
    origin: str
    host: str
    unprobed: str | None = None
    """Why nothing was tried."""
    system: Answer | None = None
    servers: list[Answer] = field(default_factory=list)
    server_routes: list[Route] = field(default_factory=list)
    reference: Answer | None = None
    way: Way | None = None
    other_way: Way | None = None
    """To the address that another resolver gave, where that differs from the system's."""
    other_source: str = ""


@dataclass
class MachineReading:
    now: datetime
    free_disk: dict[str, int] = field(default_factory=dict)
    """Bytes, by what the folder is for."""
    free_memory: int | None = None
    interfaces: list[str] | None = None
    """Those that are up and have an address, loopback aside."""


@dataclass
class Readings:
    machine: MachineReading | None = None
    """None if probes are off."""
    hosts: list[HostReading] = field(default_factory=list)
