"""What the probes measured. A field that is None was not reached, or did not apply."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from pytest_aite.results.network_errors import NetworkError


@dataclass
class DnsAnswer:
    """One resolver's answer for a name."""

    source: str
    addresses: tuple[str, ...] = ()
    error: str | None = None
    is_definite: bool = False
    """It says that there is no such name, rather than failing to say."""
    seconds: float = 0.0


@dataclass
class IpRoute:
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
class ProbeOutcome:
    error: NetworkError | None = None
    detail: str = ""
    seconds: float = 0.0


@dataclass
class NetworkPath:
    """How far a connection to one address got."""

    address: str
    port: int
    route: IpRoute | None = None
    connect: ProbeOutcome | None = None
    handshake: ProbeOutcome | None = None
    certificate: Certificate | None = None
    fetch: ProbeOutcome | None = None
    status: int | None = None
    server_time: datetime | None = None

    @property
    def works(self) -> bool:
        steps = (self.connect, self.handshake, self.fetch)
        return bool(self.connect) and not any(step and step.error for step in steps) and (self.status or 0) < 400


@dataclass
class HostProbe:
    origin: str
    host: str
    unprobed: str | None = None
    """Why nothing was tried."""
    system: DnsAnswer | None = None
    servers: list[DnsAnswer] = field(default_factory=list)
    server_routes: list[IpRoute] = field(default_factory=list)
    reference: DnsAnswer | None = None
    way: NetworkPath | None = None
    other_way: NetworkPath | None = None
    """To the address that another resolver gave, where that differs from the system's."""
    other_source: str = ""


@dataclass
class MachineProbe:
    now: datetime
    free_disk: dict[str, int] = field(default_factory=dict)
    """Bytes, by what the folder is for."""
    free_memory: int | None = None
    interfaces: list[str] | None = None
    """Those that are up and have an address, loopback aside."""


@dataclass
class ProbeResults:
    machine: MachineProbe | None = None
    """None if probes are off."""
    hosts: list[HostProbe] = field(default_factory=list)
