"""Looks at this machine, and at the hosts with which a failing step had trouble, within one budget."""

from __future__ import annotations

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_aite.diagnosis.probe_results import DnsAnswer, HostProbe, NetworkPath, ProbeResults
from pytest_aite.diagnosis.probe_targets import ProbeTarget
from pytest_aite.diagnosis.probes.budget import Budget
from pytest_aite.diagnosis.probes.chrome_settings import is_proxied, mapped
from pytest_aite.diagnosis.probes.machine import read_machine, route_to
from pytest_aite.support.access import Access
from pytest_aite.support.urls import host_in, is_loopback, parts_of

BUDGET_SECONDS = 5.0
_SPARE_SECONDS = 0.2


@dataclass(frozen=True)
class ProbeSettings:
    results: Path
    chrome_arguments: tuple[str, ...] = ()
    """They may send a name or a connection elsewhere, and the probes must go where Chrome went."""
    reference_dns: tuple[str, int] | None = None
    access: Access = field(default_factory=Access)


def probe(targets: Sequence[ProbeTarget], settings: ProbeSettings) -> ProbeResults:
    budget = Budget(time.monotonic() + BUDGET_SECONDS - _SPARE_SECONDS)
    readings = ProbeResults(
        read_machine(settings.results), [HostProbe(one.origin, host_in(one.url)) for one in targets]
    )
    pairs = zip(targets, readings.hosts, strict=True)
    budget.run_all([(_probe_host, target, reading, settings, budget) for target, reading in pairs])
    # A probe that is past the budget may still write to its reading.
    return copy.deepcopy(readings)


def _probe_host(target: ProbeTarget, reading: HostProbe, settings: ProbeSettings, budget: Budget) -> None:
    # These load dnspython and cryptography, which a failure with a healthy network does not need.
    from pytest_aite.diagnosis.probes.connecting import walk
    from pytest_aite.diagnosis.probes.resolving import resolve

    parts, host = parts_of(target.url), reading.host
    port = parts.port or (443 if target.is_secure else 80)
    arguments = settings.chrome_arguments if target.is_of_browser else ()
    target, proxy = replace(target, access=settings.access), settings.access.proxy
    if proxy.takes(target.url) if proxy else not is_loopback(host) and is_proxied(target.url, arguments):
        reading.unprobed = "it is reached through a proxy"
        return
    name, port = mapped(host, port, arguments)
    if name is None:
        reading.system = DnsAnswer("Chrome's --host-resolver-rules", error="there is no such name", is_definite=True)
        return
    addresses = resolve(name, reading, settings.reference_dns, budget)
    if name != host and reading.system is None:
        reading.system = DnsAnswer("Chrome's --host-resolver-rules", addresses)
    if not addresses:
        reading.server_routes = [route_to(answer.source) for answer in reading.servers]
        return
    reading.way = NetworkPath(addresses[0], port)
    walks = [(walk, reading.way, (target.address,) if target.address in addresses else addresses, target, budget)]
    others = (one for one in (reading.reference, *reading.servers) if one and one.addresses)
    if other := next((one for one in others if set(one.addresses).isdisjoint(addresses)), None):
        reading.other_way, reading.other_source = NetworkPath(other.addresses[0], port), other.source
        walks.append((walk, reading.other_way, other.addresses, target, budget))
    budget.run_all(walks)
