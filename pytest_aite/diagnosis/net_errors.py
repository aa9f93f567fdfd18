"""The layer to which each kind of network error belongs."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_aite.results.diagnosis import Blame, Layer
from pytest_aite.results.network_errors import NetworkError
from pytest_aite.results.network_errors import NetworkErrorKind as Kind


@dataclass(frozen=True)
class ErrorMeaning:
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
_TABLE = {
    Kind.OUT_OF_RESOURCES: ErrorMeaning(Layer.MACHINE, Blame.MACHINE, "resources ran out"),
    Kind.OFFLINE: ErrorMeaning(Layer.LINK, _NET, "this machine has no network"),
    Kind.NETWORK_CHANGED: ErrorMeaning(Layer.LINK, _NET, "this machine's network changed meanwhile"),
    Kind.UNREACHABLE: ErrorMeaning(Layer.ROUTE, _NET, "there is no way to the server", _NAME),
    Kind.NAME_NOT_FOUND: ErrorMeaning(Layer.DNS, _NET, "the host's name was not found"),
    Kind.REFUSED: ErrorMeaning(Layer.TCP, _APP, "nothing is listening at that address", _PATH),
    Kind.RESET: ErrorMeaning(Layer.TCP, _APP, "the connection was reset", _PATH),
    Kind.NO_RESPONSE: ErrorMeaning(Layer.TCP, _APP, "the server hung up with no response", _PATH),
    Kind.CUT_SHORT: ErrorMeaning(Layer.TCP, _APP, "the server hung up midway", _PATH),
    Kind.TIMED_OUT: ErrorMeaning(Layer.TCP, _NET, "the server never took the connection", _NAME),
    Kind.PROXY: ErrorMeaning(Layer.TCP, _NET, "the proxy did not let it through"),
    Kind.NO_CONNECTION: ErrorMeaning(Layer.TCP, _NET, "no connection could be made"),
    Kind.CERTIFICATE_DATE: ErrorMeaning(Layer.TLS, _NET, "the server's certificate is not valid at this time", _LINE),
    Kind.CERTIFICATE_HOST: ErrorMeaning(Layer.TLS, _NET, "the server's certificate is for another host", _LINE),
    Kind.CERTIFICATE_UNTRUSTED: ErrorMeaning(Layer.TLS, _NET, "the server's certificate is not trusted", _LINE),
    Kind.CERTIFICATE: ErrorMeaning(Layer.TLS, _NET, "the server's certificate was refused", _LINE),
    Kind.TLS: ErrorMeaning(Layer.TLS, _NET, "no secure connection could be agreed", _LINE),
    Kind.TOO_MANY_REDIRECTS: ErrorMeaning(Layer.HTTP, _APP, "it is redirected without end", _ALL),
    Kind.BROKEN_RESPONSE: ErrorMeaning(Layer.HTTP, _APP, "the response is broken", _ALL),
    Kind.WITHHELD: ErrorMeaning(Layer.BROWSER, _APP, "the browser withheld the response"),
    Kind.UNSAFE_PORT: ErrorMeaning(Layer.BROWSER, Blame.SCRIPT, "the browser does not connect to that port"),
    Kind.BLOCKED: ErrorMeaning(Layer.BROWSER, Blame.UNCLEAR, "the browser blocked it"),
}


def meaning_of(error: NetworkError | None) -> ErrorMeaning | None:
    return _TABLE.get(error.kind) if error else None
