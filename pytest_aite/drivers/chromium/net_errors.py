"""The kind of each of Chrome's network errors."""

from __future__ import annotations

import functools
import re

from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind

# The first that matches counts.
_PATTERNS = {
    NetworkErrorKind.ABORTED: "ABORTED",
    NetworkErrorKind.OUT_OF_RESOURCES: "INSUFFICIENT_RESOURCES|OUT_OF_MEMORY|FILE_NO_SPACE",
    NetworkErrorKind.OFFLINE: "INTERNET_DISCONNECTED",
    NetworkErrorKind.NETWORK_CHANGED: "NETWORK_CHANGED",
    NetworkErrorKind.UNREACHABLE: "ADDRESS_UNREACHABLE|NETWORK_ACCESS_DENIED",
    NetworkErrorKind.NAME_NOT_FOUND: "NAME_NOT_RESOLVED|NAME_RESOLUTION_FAILED|DNS_.*",
    NetworkErrorKind.REFUSED: "CONNECTION_REFUSED",
    NetworkErrorKind.RESET: "CONNECTION_(RESET|ABORTED)",
    NetworkErrorKind.NO_RESPONSE: "EMPTY_RESPONSE|CONNECTION_CLOSED",
    NetworkErrorKind.CUT_SHORT: "CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED.*",
    NetworkErrorKind.TIMED_OUT: "(CONNECTION_)?TIMED_OUT",
    NetworkErrorKind.PROXY: "(PROXY|TUNNEL|SOCKS)_.*",
    NetworkErrorKind.NO_CONNECTION: "CONNECTION_FAILED|SOCKET_.*",
    NetworkErrorKind.CERTIFICATE_DATE: "CERT_DATE_INVALID",
    NetworkErrorKind.CERTIFICATE_HOST: "CERT_COMMON_NAME_INVALID",
    NetworkErrorKind.CERTIFICATE_UNTRUSTED: "CERT_AUTHORITY_INVALID",
    NetworkErrorKind.CERTIFICATE: "CERT.*",
    NetworkErrorKind.TLS: "(BAD_)?SSL_.*|TLS.*",
    NetworkErrorKind.TOO_MANY_REDIRECTS: "TOO_MANY_REDIRECTS",
    NetworkErrorKind.BROKEN_RESPONSE: (
        "INVALID_(HTTP_RESPONSE|RESPONSE|REDIRECT|CHUNKED.*)|HTTP2_.*|CONTENT_DECODING.*|RESPONSE_HEADERS.*"
    ),
    NetworkErrorKind.WITHHELD: "BLOCKED_BY_(RESPONSE|ORB|CSP).*",
    NetworkErrorKind.UNSAFE_PORT: "UNSAFE_PORT",
    NetworkErrorKind.BLOCKED: "BLOCKED_.*|UNSAFE_REDIRECT",
}


@functools.lru_cache(maxsize=100)
def network_error(text: str) -> NetworkError:
    """From a text such as `net::ERR_CONNECTION_REFUSED`. Chrome gives none for a request that it has blocked."""
    name = text.removeprefix("net::") or "ERR_BLOCKED_BY_CLIENT"
    kinds = (kind for kind, pattern in _PATTERNS.items() if re.fullmatch(f"ERR_({pattern})", name))
    return NetworkError.named(name, next(kinds, NetworkErrorKind.OTHER), text)


def socket_error(sentence: str) -> tuple[int | None, NetworkError]:
    """Its status and its error. Chrome has only a sentence for a WebSocket that fails."""
    status, named = re.search(r"response code: (\d{3})", sentence), re.search(r"net::(\w+)", sentence)
    closed = "ERR_ABORTED" if "is closed before" in sentence else "ERR_EMPTY_RESPONSE" if "closed" in sentence else None
    return int(status[1]) if status else None, network_error(named[1] if named else closed or "ERR_INVALID_RESPONSE")
