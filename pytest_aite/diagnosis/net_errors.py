"""The layer to which each of Chrome's network errors belongs."""

from __future__ import annotations

import errno
import re
import socket
import ssl
from dataclasses import dataclass

from pytest_aite.results.diagnosis import Blame, Layer


@dataclass(frozen=True)
class NetError:
    pattern: str
    layer: Layer
    blame: Blame
    meaning: str
    clears: tuple[Layer, ...] = ()
    """The layers that must have worked for it to come about."""


_NAME = (Layer.DNS,)
_PATH = (Layer.LINK, Layer.ROUTE, *_NAME)
_LINE = (*_PATH, Layer.TCP)
_ALL = (*_LINE, Layer.TLS)
_APP, _NET = Blame.APP, Blame.NETWORK
# The first that matches counts.
_TABLE = (
    NetError("INSUFFICIENT_RESOURCES|OUT_OF_MEMORY|FILE_NO_SPACE", Layer.MACHINE, Blame.MACHINE, "resources ran out"),
    NetError("INTERNET_DISCONNECTED", Layer.LINK, _NET, "this machine has no network"),
    NetError("NETWORK_CHANGED", Layer.LINK, _NET, "this machine's network changed meanwhile"),
    NetError("ADDRESS_UNREACHABLE|NETWORK_ACCESS_DENIED", Layer.ROUTE, _NET, "there is no way to the server", _NAME),
    NetError("NAME_NOT_RESOLVED|NAME_RESOLUTION_FAILED|DNS_.*", Layer.DNS, _NET, "the host's name was not found"),
    NetError("CONNECTION_REFUSED", Layer.TCP, _APP, "nothing is listening at that address", _PATH),
    NetError("CONNECTION_(RESET|ABORTED)", Layer.TCP, _APP, "the connection was reset", _PATH),
    NetError("EMPTY_RESPONSE|CONNECTION_CLOSED", Layer.TCP, _APP, "the server hung up with no reply", _PATH),
    NetError("CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED.*", Layer.TCP, _APP, "the server hung up midway", _PATH),
    NetError("(CONNECTION_)?TIMED_OUT", Layer.TCP, _NET, "the server never took the connection", _NAME),
    NetError("(PROXY|TUNNEL|SOCKS)_.*", Layer.TCP, _NET, "the proxy did not let it through"),
    NetError("CONNECTION_FAILED|SOCKET_.*", Layer.TCP, _NET, "no connection could be made"),
    NetError("CERT_DATE_INVALID", Layer.TLS, _NET, "the server's certificate is not valid at this time", _LINE),
    NetError("CERT_COMMON_NAME_INVALID", Layer.TLS, _NET, "the server's certificate is for another host", _LINE),
    NetError("CERT_AUTHORITY_INVALID", Layer.TLS, _NET, "the server's certificate is not trusted", _LINE),
    NetError("CERT.*", Layer.TLS, _NET, "the server's certificate was refused", _LINE),
    NetError("(BAD_)?SSL_.*|TLS.*", Layer.TLS, _NET, "no secure connection could be agreed", _LINE),
    NetError("TOO_MANY_REDIRECTS", Layer.HTTP, _APP, "it is redirected without end", _ALL),
    NetError(
        "INVALID_(HTTP_RESPONSE|RESPONSE|REDIRECT|CHUNKED.*)|HTTP2_.*|CONTENT_DECODING.*|RESPONSE_HEADERS.*",
        *(Layer.HTTP, _APP, "the reply is broken", _ALL),
    ),
    NetError("BLOCKED_BY_(RESPONSE|ORB|CSP).*", Layer.BROWSER, _APP, "the browser withheld the reply"),
    NetError("UNSAFE_PORT", Layer.BROWSER, Blame.SCRIPT, "Chrome does not connect to that port"),
    NetError("BLOCKED_.*|UNSAFE_REDIRECT", Layer.BROWSER, Blame.UNCLEAR, "the browser blocked it"),
)
_BY_ERRNO = {
    errno.ECONNREFUSED: "CONNECTION_REFUSED",
    errno.ECONNRESET: "CONNECTION_RESET",
    errno.EPIPE: "CONNECTION_RESET",
    errno.ENETUNREACH: "ADDRESS_UNREACHABLE",
    errno.EHOSTUNREACH: "ADDRESS_UNREACHABLE",
    errno.EADDRNOTAVAIL: "ADDRESS_UNREACHABLE",
    errno.ENETDOWN: "INTERNET_DISCONNECTED",
    errno.EMFILE: "INSUFFICIENT_RESOURCES",
    None: "EMPTY_RESPONSE",
}
# OpenSSL's verification codes.
_BY_VERIFY_CODE = {9: "DATE_INVALID", 10: "DATE_INVALID", 62: "COMMON_NAME_INVALID", 64: "COMMON_NAME_INVALID"}


def net_error(name: str | None) -> NetError | None:
    return next((row for row in _TABLE if re.fullmatch(f"ERR_({row.pattern})", name or "")), None)


def name_for(error: OSError) -> str:
    """What Chrome would call an error of Python's."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"ERR_CERT_{_BY_VERIFY_CODE.get(error.verify_code, 'AUTHORITY_INVALID')}"
    if isinstance(error, ssl.SSLError):
        return "ERR_CONNECTION_CLOSED" if isinstance(error, ssl.SSLEOFError) else "ERR_SSL_PROTOCOL_ERROR"
    if isinstance(error, socket.gaierror):
        return "ERR_NAME_NOT_RESOLVED"
    if isinstance(error, TimeoutError):
        return "ERR_TIMED_OUT"
    is_broken_reply = error.errno is None and not isinstance(error, ConnectionError)
    return "ERR_INVALID_HTTP_RESPONSE" if is_broken_reply else f"ERR_{_BY_ERRNO.get(error.errno, 'FAILED')}"
