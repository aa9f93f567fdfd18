"""The disk, the memory, the interfaces and the routes. None of this sends a packet."""

from __future__ import annotations

import contextlib
import ipaddress
import shutil
import socket
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil

from pytest_aite.diagnosis.probe_results import IpRoute, MachineProbe

_DISCARD_PORT = 9
_ARP_COMPLETE = 0x2


def read_machine(results: Path) -> MachineProbe:
    reading = MachineProbe(datetime.now(UTC))
    for purpose, folder in (("results", results), ("temporary files", Path(tempfile.gettempdir()))):
        with contextlib.suppress(OSError):
            reading.free_disk[purpose] = shutil.disk_usage(folder).free
    with contextlib.suppress(OSError):
        reading.free_memory = psutil.virtual_memory().available
    with contextlib.suppress(OSError):
        up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
        reading.interfaces = sorted({name for name, address in _own_addresses() if name in up and _is_usable(address)})
    return reading


def _own_addresses() -> list[tuple[str, str]]:
    families = (socket.AF_INET, socket.AF_INET6)
    listed = psutil.net_if_addrs().items()
    return [(name, one.address.partition("%")[0]) for name, some in listed for one in some if one.family in families]


def _is_usable(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return not parsed.is_loopback and not parsed.is_link_local


def route_to(address: str) -> IpRoute:
    """Ask after trying the address, since only then has the gateway been asked for its hardware address."""
    route = IpRoute(address)
    try:
        # Connecting a datagram socket only looks the route up.
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as lookup:
            lookup.connect((address, _DISCARD_PORT))
            own = lookup.getsockname()[0]
    except OSError as error:
        route.error = error.strerror or str(error)
        return route
    route.interface = next((name for name, other in _own_addresses() if other == own), None)
    if ":" not in address and own != address and not ipaddress.ip_address(address).is_loopback:
        with contextlib.suppress(OSError, ValueError):
            route.gateway = _gateway_for(address)
            neighbours = [row for row in _table("arp") if row[0] == route.gateway]
            route.is_gateway_silent = bool(neighbours) and not any(
                int(row[2], 16) & _ARP_COMPLETE for row in neighbours
            )
    return route


def _gateway_for(address: str) -> str | None:
    wanted = int.from_bytes(socket.inet_aton(address), sys.byteorder)
    fitting = [row for row in _table("route") if wanted & int(row[7], 16) == int(row[1], 16)]
    best = max(fitting, key=lambda row: (int(row[7], 16).bit_count(), -int(row[6])), default=None)
    return socket.inet_ntoa(int(best[2], 16).to_bytes(4, sys.byteorder)) if best and int(best[2], 16) else None


def _table(name: str) -> list[list[str]]:
    """One of Linux's network tables. Raises OSError elsewhere."""
    return [line.split() for line in Path("/proc/net", name).read_text().splitlines()[1:]]
