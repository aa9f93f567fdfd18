"""The rules about the way to a server, from what the browser met and from the probes."""

from __future__ import annotations

import contextlib
import dataclasses
import ipaddress
from collections.abc import Iterator

from pytest_aite.diagnosis.findings import NETWORK, LayerFinding, span
from pytest_aite.diagnosis.net_errors import meaning_of
from pytest_aite.diagnosis.probe_results import DnsAnswer, HostProbe, IpRoute, MachineProbe, NetworkPath, ProbeOutcome
from pytest_aite.results.diagnosis import Blame, Layer, LayerState
from pytest_aite.results.network_errors import NetworkErrorKind, kind_of
from pytest_aite.results.records import RequestRecord
from pytest_aite.support.urls import host_in, is_loopback

LATE_DNS_SECONDS = 1.0
_SERVER_ERRORS = (NetworkErrorKind.REFUSED, NetworkErrorKind.RESET, NetworkErrorKind.NO_RESPONSE)


def layers_used(request: RequestRecord, reading: HostProbe | None) -> list[Layer]:
    if request.is_cached or request.is_mocked or (request.blocked and request.status is None):
        return []
    if kind_of(request.error) is NetworkErrorKind.UNSAFE_PORT:
        return []
    host = host_in(request.url)
    address = request.address or (reading.way.address if reading and reading.way else host)
    used = [Layer.TCP, *([] if is_loopback(address) else [Layer.LINK, Layer.ROUTE])]
    used += [Layer.TLS] if request.url.startswith(("https:", "wss:")) else []
    with contextlib.suppress(ValueError):
        ipaddress.ip_address(host)
        return used
    return used if is_loopback(host) else [*used, Layer.DNS]


def layers_cleared(request: RequestRecord) -> tuple[Layer, ...]:
    """Those that this request has shown to work."""
    known = meaning_of(request.error)
    is_reached = request.status is not None or request.sends > 0 or bool(request.preflight and request.preflight.status)
    if is_reached:
        return tuple(layer for layer in NETWORK if not known or layer is not known.layer)
    return known.clears if known else ()


def seen_working(layer: Layer, request: RequestRecord) -> LayerFinding:
    host = host_in(request.url)
    at = f" at {request.address}" if request.address not in (None, host) else ""
    texts = {
        Layer.DNS: f"{host} was found{at}",
        Layer.TCP: f"{host} took the connection",
        Layer.TLS: f"{host} is {request.security}" if request.security else f"the connection to {host} was secured",
    }
    return LayerFinding(layer, LayerState.OK, texts.get(layer, f"{host} was reached"))


def slow_name(request: RequestRecord, fault: LayerFinding) -> Iterator[LayerFinding]:
    """The browser's own timing may show that a slow request was waiting for its host's name."""
    if request.ended and request.dns_seconds > (request.ended - request.began) / 2:
        text = f"finding {host_in(request.url)} took {span(request.dns_seconds)}"
        yield LayerFinding(Layer.DNS, fault.state, text, Blame.NETWORK, request)


def probe_findings(
    reading: HostProbe, machine: MachineProbe, request: RequestRecord, fault: LayerFinding | None
) -> Iterator[LayerFinding]:
    """A probe's fault explains the request's only in a layer that the request did not get through."""
    cleared, used = layers_cleared(request), layers_used(request, reading)
    for found in _read(reading, machine):
        if found.layer not in (*used, Layer.HTTP):
            continue
        if not found.is_fault:
            yield found
        elif fault and fault.is_fault and (found.layer in NETWORK and found.layer not in cleared):
            state = LayerState.SUSPECT if LayerState.SUSPECT in (found.state, fault.state) else LayerState.FAILED
            whose = "" if reading.host in found.text or state is LayerState.FAILED else f"for {reading.host}, "
            yield dataclasses.replace(found, state=state, text=whose + found.text, about=request)
        elif found.layer is not Layer.TLS:
            # Python trusts other authorities than Chrome does, so its doubts alone are not told.
            yield LayerFinding(
                found.layer, LayerState.OK, f"afterwards, without the browser, {found.text}", is_remark=True
            )
    if fault and fault.is_fault and reading.way and reading.other_way and _is_better(reading.other_way, reading.way):
        text = (
            f"the system gives {reading.way.address} for {reading.host}, which does not serve it, but "
            f"{reading.other_source} gives {reading.other_way.address}, which does"
        )
        yield LayerFinding(Layer.DNS, fault.state, text, Blame.NETWORK, request)


def _is_better(other: NetworkPath, own: NetworkPath) -> bool:
    """Resolvers may rightly differ, so an answer is wrong only if another one gets further."""

    def progress(way: NetworkPath) -> int:
        # A certificate that only Python distrusts still shows that this is the host.
        is_host = not way.handshake or kind_of(way.handshake.error) in (None, NetworkErrorKind.CERTIFICATE_UNTRUSTED)
        return 0 if not way.connect or way.connect.error else 1 if not is_host else 3 if way.works else 2

    is_other_sound = progress(other) >= 2 and not (other.fetch and other.fetch.error) and (other.status or 0) < 400
    return own.connect is not None and is_other_sound and progress(other) > progress(own)


def _read(reading: HostProbe, machine: MachineProbe) -> Iterator[LayerFinding]:
    system, way = reading.system, reading.way
    is_denied = any(one and one.is_definite for one in (system, *reading.servers))
    if not (system and system.error and is_denied):
        yield from _link(machine)
    if system:
        yield from _names(reading, system)
    if way:
        yield from _way(reading, way, machine)
    elif reading.server_routes and not is_denied and all(map(_route_trouble, reading.server_routes)):
        text = f"the DNS server cannot be reached: {_route_trouble(reading.server_routes[0])}"
        yield LayerFinding(Layer.ROUTE, LayerState.FAILED, text, Blame.NETWORK)


def _link(machine: MachineProbe) -> Iterator[LayerFinding]:
    if machine.interfaces:
        yield LayerFinding(Layer.LINK, LayerState.OK, f"up, with an address: {', '.join(machine.interfaces[:4])}")
    elif machine.interfaces is not None:
        yield LayerFinding(
            Layer.LINK, LayerState.FAILED, "this machine has no network interface that is up", Blame.NETWORK
        )


def _names(reading: HostProbe, system: DnsAnswer) -> Iterator[LayerFinding]:
    others = [one for one in (*reading.servers, reading.reference) if one]
    if system.error:
        knowing = next((one for one in others if one.addresses and one.seconds < LATE_DNS_SECONDS), None)
        text = f"{system.source} cannot find {reading.host}: {system.error}"
        hint = f", though {knowing.source} knows it" if knowing else ""
        yield LayerFinding(Layer.DNS, LayerState.FAILED, text + hint, Blame.NETWORK)
    elif system.seconds >= LATE_DNS_SECONDS:
        yield LayerFinding(
            Layer.DNS, LayerState.FAILED, f"finding {reading.host} takes {span(system.seconds)}", Blame.NETWORK
        )
    else:
        yield LayerFinding(Layer.DNS, LayerState.OK, _said(system))
    yield from (LayerFinding(Layer.DNS, LayerState.OK, _said(one), is_remark=True) for one in others)


def _said(answer: DnsAnswer) -> str:
    addresses = ", ".join(answer.addresses[:3])
    return f"{answer.source}: {answer.error or f'{addresses} in {span(answer.seconds)}'}"


def _route_trouble(route: IpRoute) -> str | None:
    if route.error:
        return f"there is no route to {route.address}"
    return f"the gateway {route.gateway} does not answer" if route.is_gateway_silent else None


def _way(reading: HostProbe, way: NetworkPath, machine: MachineProbe) -> Iterator[LayerFinding]:
    if not way.connect or not way.route:
        return
    place = f"{f'[{way.address}]' if ':' in way.address else way.address}:{way.port}"
    trouble = way.connect.error and _route_trouble(way.route)
    if trouble or kind_of(way.connect.error) is NetworkErrorKind.UNREACHABLE:
        yield LayerFinding(Layer.ROUTE, LayerState.FAILED, trouble or f"{way.address} cannot be reached", Blame.NETWORK)
        return
    via = f" and the gateway {way.route.gateway}" if way.route.gateway else ""
    yield LayerFinding(
        Layer.ROUTE, LayerState.OK, f"{way.address} is behind {way.route.interface or 'an interface'}{via}"
    )
    if way.connect.error:
        yield _failed(Layer.TCP, f"a connection to {place}", way.connect)
        return
    yield LayerFinding(Layer.TCP, LayerState.OK, f"a new connection to {place} took {span(way.connect.seconds)}")
    if way.handshake:
        yield from _handshake(reading, way, way.handshake, machine)
    if way.fetch:
        known = meaning_of(way.fetch.error)
        met = (
            "no answer"
            if kind_of(way.fetch.error) is NetworkErrorKind.TIMED_OUT
            else known.meaning
            if known
            else way.fetch.error
        )
        text = f"fetched again without the browser or its cookies: {met or way.status}"
        yield LayerFinding(Layer.HTTP, LayerState.OK, text, is_remark=True)


def _handshake(
    reading: HostProbe, way: NetworkPath, outcome: ProbeOutcome, machine: MachineProbe
) -> Iterator[LayerFinding]:
    certificate = way.certificate
    if not outcome.error:
        yield LayerFinding(
            Layer.TLS, LayerState.OK, f"a new handshake with {reading.host} succeeded ({outcome.detail})"
        )
    elif kind_of(outcome.error) is NetworkErrorKind.TIMED_OUT:
        yield LayerFinding(Layer.TLS, LayerState.FAILED, f"{reading.host} does not answer the handshake", Blame.NETWORK)
    elif kind_of(outcome.error) in _SERVER_ERRORS:
        yield _failed(Layer.TCP, f"a handshake with {reading.host}", outcome)
    elif not certificate:
        yield _failed(Layer.TLS, f"a handshake with {reading.host}", outcome)
    if certificate:
        dates = f"{certificate.valid_from:%Y-%m-%d} to {certificate.valid_to:%Y-%m-%d}"
        when = "has expired" if machine.now > certificate.valid_to else "is not valid yet"
        state = "" if certificate.valid_from <= machine.now <= certificate.valid_to else f"{when}: it "
        text = f"the certificate {state}is for {', '.join(certificate.names[:4])}, {dates}, from {certificate.issuer}"
        yield LayerFinding(Layer.TLS, LayerState.OK, text[:400], is_remark=True)


def _failed(layer: Layer, what: str, outcome: ProbeOutcome) -> LayerFinding:
    known = meaning_of(outcome.error)
    blame = Blame.APP if kind_of(outcome.error) in _SERVER_ERRORS else Blame.NETWORK
    return LayerFinding(layer, LayerState.FAILED, f"{what} fails: {known.meaning if known else outcome.error}", blame)
