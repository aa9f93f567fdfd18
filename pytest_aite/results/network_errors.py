"""Why a request got no response, whichever browser or library sent it."""

from __future__ import annotations

import errno
import socket
import ssl
from enum import Enum


class NetworkErrorKind(Enum):
    """A value is what run.json calls an error of that kind which Python has met."""

    ABORTED = "ABORTED"
    """The page gave the request up, or did not read its response."""
    OUT_OF_RESOURCES = "INSUFFICIENT_RESOURCES"
    OFFLINE = "INTERNET_DISCONNECTED"
    NETWORK_CHANGED = "NETWORK_CHANGED"
    UNREACHABLE = "ADDRESS_UNREACHABLE"
    NAME_NOT_FOUND = "NAME_NOT_RESOLVED"
    REFUSED = "CONNECTION_REFUSED"
    RESET = "CONNECTION_RESET"
    NO_RESPONSE = "EMPTY_RESPONSE"
    CUT_SHORT = "CONTENT_LENGTH_MISMATCH"
    TIMED_OUT = "TIMED_OUT"
    PROXY = "PROXY_CONNECTION_FAILED"
    NO_CONNECTION = "CONNECTION_FAILED"
    CERTIFICATE_DATE = "CERT_DATE_INVALID"
    CERTIFICATE_HOST = "CERT_COMMON_NAME_INVALID"
    CERTIFICATE_UNTRUSTED = "CERT_AUTHORITY_INVALID"
    CERTIFICATE = "CERT_INVALID"
    TLS = "SSL_PROTOCOL_ERROR"
    TOO_MANY_REDIRECTS = "TOO_MANY_REDIRECTS"
    BROKEN_RESPONSE = "INVALID_RESPONSE"
    WITHHELD = "BLOCKED_BY_RESPONSE"
    UNSAFE_PORT = "UNSAFE_PORT"
    BLOCKED = "BLOCKED_BY_CLIENT"
    OTHER = "FAILED"


_STORED_PREFIX = "ERR_"
_BY_ERRNO = {
    errno.ECONNREFUSED: NetworkErrorKind.REFUSED,
    errno.ECONNRESET: NetworkErrorKind.RESET,
    errno.ECONNABORTED: NetworkErrorKind.RESET,
    errno.EPIPE: NetworkErrorKind.RESET,
    errno.ENETUNREACH: NetworkErrorKind.UNREACHABLE,
    errno.EHOSTUNREACH: NetworkErrorKind.UNREACHABLE,
    errno.EADDRNOTAVAIL: NetworkErrorKind.UNREACHABLE,
    errno.ENETDOWN: NetworkErrorKind.OFFLINE,
    errno.EMFILE: NetworkErrorKind.OUT_OF_RESOURCES,
    None: NetworkErrorKind.NO_RESPONSE,
}
# OpenSSL's verification codes.
_BY_VERIFY_CODE = {
    **dict.fromkeys((9, 10), NetworkErrorKind.CERTIFICATE_DATE),
    **dict.fromkeys((62, 64), NetworkErrorKind.CERTIFICATE_HOST),
}


class NetworkError(str):
    """As a text it is the browser's own name for the error, which is shown and stored. Rules go by its `kind`."""

    kind: NetworkErrorKind
    description: str
    """As the browser's error page has it."""

    @classmethod
    def named(cls, name: str, kind: NetworkErrorKind, description: str = "") -> NetworkError:
        error = cls(name)
        error.kind, error.description = kind, description or name
        return error

    @classmethod
    def of(cls, kind: NetworkErrorKind, stored: str = "") -> NetworkError:
        return cls.named(_STORED_PREFIX + (stored or kind.value), kind)

    @classmethod
    def from_os_error(cls, error: OSError) -> NetworkError:
        if isinstance(error, ssl.SSLCertVerificationError):
            return cls.of(_BY_VERIFY_CODE.get(error.verify_code, NetworkErrorKind.CERTIFICATE_UNTRUSTED))
        if isinstance(error, ssl.SSLEOFError):
            return cls.of(NetworkErrorKind.NO_RESPONSE, "CONNECTION_CLOSED")
        if isinstance(error, ssl.SSLError):
            return cls.of(NetworkErrorKind.TLS)
        if isinstance(error, socket.gaierror):
            return cls.of(NetworkErrorKind.NAME_NOT_FOUND)
        if isinstance(error, TimeoutError):
            return cls.of(NetworkErrorKind.TIMED_OUT)
        if error.errno is None and not isinstance(error, ConnectionError):
            return cls.of(NetworkErrorKind.BROKEN_RESPONSE, "INVALID_HTTP_RESPONSE")
        return cls.of(_BY_ERRNO.get(error.errno, NetworkErrorKind.OTHER))


def kind_of(error: NetworkError | None) -> NetworkErrorKind | None:
    return error.kind if error else None
