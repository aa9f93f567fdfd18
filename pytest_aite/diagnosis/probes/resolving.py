"""Asks the system, each of its DNS servers and the reference server for a name."""

from __future__ import annotations

import contextlib
import ipaddress
import socket
import time
from typing import Any

import dns.exception
import dns.message
import dns.query
import dns.rcode
import dns.rdatatype
import dns.resolver

from pytest_aite.diagnosis.probe_results import DnsAnswer, HostProbe
from pytest_aite.diagnosis.probes.budget import Budget
from pytest_aite.support.urls import is_loopback

RESOLVE_SECONDS = 2.0
_MAX_SERVERS = 3
"""The system's resolver uses no more."""


def resolve(name: str, reading: HostProbe, reference: tuple[str, int] | None, budget: Budget) -> tuple[str, ...]:
    """The addresses that the system gives."""
    with contextlib.suppress(ValueError):
        return (str(ipaddress.ip_address(name)),)
    if is_loopback(name):
        return "127.0.0.1", "::1"
    seconds = budget.left(RESOLVE_SECONDS)

    def unanswered(source: str) -> DnsAnswer:
        return DnsAnswer(source, error=f"no answer within {seconds:.0f} s", seconds=seconds)

    system = reading.system = unanswered("the system")
    reading.servers = [unanswered(server) for server in _configured_servers()]
    jobs: list[tuple[Any, ...]] = [(_ask_system, name, system)]
    jobs += [(_ask_server, name, (answer.source, 53), answer, seconds) for answer in reading.servers]
    if reference:
        reading.reference = unanswered(f"the reference server {reference[0]}")
        jobs.append((_ask_server, name, reference, reading.reference, seconds))
    budget.run_all(jobs, seconds)
    return system.addresses


def _configured_servers() -> list[str]:
    try:
        return [str(server) for server in dns.resolver.Resolver().nameservers[:_MAX_SERVERS]]
    except (dns.exception.DNSException, ValueError):
        return []


def _ask_system(name: str, answer: DnsAnswer) -> None:
    began = time.monotonic()
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except socket.gaierror as error:
        answer.is_definite = error.errno != socket.EAI_AGAIN
        answer.error = "there is no such name" if answer.is_definite else "no server could tell"
    else:
        answer.addresses, answer.error = tuple(dict.fromkeys(str(one[4][0]) for one in found)), None
    answer.seconds = time.monotonic() - began


def _ask_server(name: str, server: tuple[str, int], answer: DnsAnswer, seconds: float) -> None:
    began = time.monotonic()
    try:
        for kind in (dns.rdatatype.A, dns.rdatatype.AAAA):
            query, left = dns.message.make_query(name, kind), began + seconds - time.monotonic()
            reply = dns.query.udp(query, server[0], max(left, 0.001), server[1])
            answer.addresses = tuple(str(item) for group in reply.answer if group.rdtype == kind for item in group)
            if answer.addresses or reply.rcode() != dns.rcode.NOERROR:
                break
    except dns.exception.Timeout:
        return
    except (OSError, dns.exception.DNSException) as error:
        answer.error = getattr(error, "strerror", None) or "its answer is broken"
    else:
        answer.is_definite = not answer.addresses and reply.rcode() in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN)
        failure = "there is no such name" if answer.is_definite else dns.rcode.to_text(reply.rcode())
        answer.error = None if answer.addresses else failure
    answer.seconds = time.monotonic() - began
