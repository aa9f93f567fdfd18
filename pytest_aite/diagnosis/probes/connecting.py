"""Connects to an address, shakes hands and fetches, as far as it gets."""

from __future__ import annotations

import contextlib
import http.client
import socket
import ssl
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from cryptography import x509

from pytest_aite.diagnosis.probe_results import Certificate, NetworkPath, ProbeOutcome
from pytest_aite.diagnosis.probe_targets import ProbeTarget
from pytest_aite.diagnosis.probes.budget import Budget
from pytest_aite.diagnosis.probes.machine import route_to
from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind, kind_of
from pytest_aite.support.access import Access
from pytest_aite.support.system.host import IS_WINDOWS
from pytest_aite.support.urls import host_in, parts_of, request_target

STEP_SECONDS = 2.0
_MAX_ADDRESSES = 2
_WINDOWS_CONNECT_SECONDS = 2.25
"""Windows reports a refused connection only once it has tried again for 2 s."""


def walk(way: NetworkPath, addresses: tuple[str, ...], target: ProbeTarget, budget: Budget) -> None:
    with contextlib.ExitStack() as stack:
        line = _connect(way, addresses, budget)
        way.route = route_to(way.address)
        if line is None:
            return
        stack.enter_context(line)
        path = request_target(parts_of(target.url)) if target.may_fetch else None
        if target.is_secure:
            line = _shake_hands(way, line, target, budget)
            if line is None:
                return
            stack.enter_context(line)
            # A server that has not proved who it is learns nothing of the address, but may tell its time.
            if way.handshake and way.handshake.error:
                with contextlib.suppress(OSError):
                    _get(way, line, target, "/" if target.is_allowed else None, budget)
                return
        began = time.monotonic()
        try:
            way.status = _get(way, line, target, path, budget)
            way.fetch = ProbeOutcome(seconds=time.monotonic() - began) if path else None
        except OSError as error:
            way.fetch = ProbeOutcome(NetworkError.from_os_error(error), seconds=time.monotonic() - began)


def _connect(way: NetworkPath, addresses: tuple[str, ...], budget: Budget) -> socket.socket | None:
    """One address of each family is tried, as a browser falls back from one to the other."""
    by_family = {":" in address: address for address in reversed(addresses)}
    tried = sorted(by_family.values(), key=addresses.index)[:_MAX_ADDRESSES]
    seconds = _WINDOWS_CONNECT_SECONDS if IS_WINDOWS else STEP_SECONDS / len(tried)
    for address in tried:
        began = time.monotonic()
        try:
            line = socket.create_connection((address, way.port), budget.left(seconds))
        except OSError as error:
            # That one family has no route says less than what the other met.
            if way.connect is None or kind_of(way.connect.error) is NetworkErrorKind.UNREACHABLE:
                way.address, way.connect = (
                    address,
                    ProbeOutcome(NetworkError.from_os_error(error), seconds=time.monotonic() - began),
                )
        else:
            way.address, way.connect = address, ProbeOutcome(seconds=time.monotonic() - began)
            return line
    return None


def _shake_hands(way: NetworkPath, line: socket.socket, target: ProbeTarget, budget: Budget) -> ssl.SSLSocket | None:
    context, host, began = target.access.tls_context(), host_in(target.url), time.monotonic()
    try:
        try:
            line.settimeout(budget.left(STEP_SECONDS))
            secure = context.wrap_socket(line, server_hostname=host)
            way.handshake = ProbeOutcome(detail=secure.version() or "", seconds=time.monotonic() - began)
        except ssl.SSLCertVerificationError as error:
            way.handshake = ProbeOutcome(NetworkError.from_os_error(error), error.verify_message)
            context = Access(ignores_https_errors=True).tls_context()
            again = socket.create_connection((way.address, way.port), budget.left(STEP_SECONDS))
            secure = context.wrap_socket(again, server_hostname=host)
    except OSError as error:
        way.handshake = way.handshake or ProbeOutcome(
            NetworkError.from_os_error(error), getattr(error, "reason", None) or ""
        )
        return None
    with contextlib.suppress(ValueError):
        way.certificate = _read_certificate(secure.getpeercert(binary_form=True) or b"")
    return secure


def _read_certificate(encoded: bytes) -> Certificate:
    certificate = x509.load_der_x509_certificate(encoded)
    lists = (one.value for one in certificate.extensions if isinstance(one.value, x509.SubjectAlternativeName))
    names = tuple(str(name.value) for listed in lists for name in listed)
    valid = (certificate.not_valid_before_utc, certificate.not_valid_after_utc)
    return Certificate(names, certificate.issuer.rfc4514_string(), *valid)


def _get(way: NetworkPath, line: socket.socket, target: ProbeTarget, path: str | None, budget: Budget) -> int | None:
    """With no cookies, following no redirect, and reading no body. Raises OSError."""
    if path is None:
        return None
    line.settimeout(budget.left(STEP_SECONDS))
    authority = parts_of(target.url).netloc.rpartition("@")[2]
    headers = {"host": authority, "user-agent": "pytest-aite probe", "accept": "*/*", "connection": "close"}
    if not (way.handshake and way.handshake.error):
        headers |= target.access.headers_of_runner(target.url)
    lines = [f"GET {path} HTTP/1.1", *(f"{name.title()}: {value}" for name, value in headers.items()), "", ""]
    line.sendall("\r\n".join(lines).encode())
    with http.client.HTTPResponse(line) as reply:
        try:
            reply.begin()
            # http.client skips only 100, and reads no second head while it holds one.
            while reply.status < HTTPStatus.OK:
                reply.headers = None  # type: ignore[assignment]
                reply.begin()
        except http.client.HTTPException as error:
            raise error if isinstance(error, OSError) else OSError("its response is broken") from None
        with contextlib.suppress(ValueError):
            told = parsedate_to_datetime(reply.headers.get("Date", ""))
            way.server_time = told if told.tzinfo and "Age" not in reply.headers else None
        return reply.status
