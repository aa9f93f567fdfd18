"""The kind of each of Firefox's network errors, and Chrome's names for its reasons to block a request."""

from __future__ import annotations

import functools
import re

from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind

# The first that matches counts.
_PATTERNS = {
    NetworkErrorKind.ABORTED: "NS_BINDING_(ABORTED|CANCELLED_OLD_LOAD|RETARGETED)|NS_ERROR_PARSED_DATA_CACHED",
    NetworkErrorKind.OUT_OF_RESOURCES: "NS_ERROR_(OUT_OF_MEMORY|FILE_NO_DEVICE_SPACE|SOCKET_CREATE_FAILED)",
    NetworkErrorKind.OFFLINE: "NS_ERROR_OFFLINE",
    NetworkErrorKind.PROXY: ".*PROXY.*",
    NetworkErrorKind.NAME_NOT_FOUND: "NS_ERROR_(DEFINITIVE_)?UNKNOWN_HOST",
    NetworkErrorKind.REFUSED: "NS_ERROR_CONNECTION_REFUSED",
    NetworkErrorKind.RESET: "NS_ERROR_NET_RESET",
    NetworkErrorKind.NO_RESPONSE: "NS_ERROR_NET_(INTERRUPT|EMPTY_RESPONSE)",
    NetworkErrorKind.CUT_SHORT: "NS_ERROR_NET_PARTIAL_TRANSFER",
    NetworkErrorKind.TIMED_OUT: "NS_ERROR_NET_TIMEOUT.*",
    NetworkErrorKind.CERTIFICATE_DATE: ".*(EXPIRED|NOT_YET_VALID).*",
    NetworkErrorKind.CERTIFICATE_HOST: "SSL_ERROR_BAD_CERT_DOMAIN",
    NetworkErrorKind.CERTIFICATE_UNTRUSTED: ".*(UNKNOWN_ISSUER|UNTRUSTED|SELF_SIGNED|CA_CERT_USED_AS_END_ENTITY).*",
    NetworkErrorKind.CERTIFICATE: "(SEC|MOZILLA_PKIX)_ERROR_.*",
    NetworkErrorKind.TLS: "SSL_ERROR_.*|.*MODULE_SECURITY.*|NS_ERROR_NET_INADEQUATE_SECURITY",
    NetworkErrorKind.TOO_MANY_REDIRECTS: "NS_ERROR_REDIRECT_LOOP",
    NetworkErrorKind.BROKEN_RESPONSE: "NS_ERROR_(CORRUPTED_CONTENT|INVALID_CONTENT_ENCODING|NET_HTTP[23]_.*)",
    NetworkErrorKind.WITHHELD: "NS_ERROR_(XFO_VIOLATION|CSP_.*|DOM_CO[A-Z]P_FAILED|DOM_BAD_URI)",
    NetworkErrorKind.UNSAFE_PORT: "NS_ERROR_PORT_ACCESS_NOT_ALLOWED",
    NetworkErrorKind.BLOCKED: "NS_ERROR_CONTENT_BLOCKED",
}
_BLOCKS = {"BLOCKING_REASON_CONTENT_POLICY": "csp", "BLOCKING_REASON_MIXED_BLOCKED": "mixed-content"}
_CORS_CAUSES = {
    "MISSINGALLOWORIGIN": "MissingAllowOriginHeader",
    "ALLOWORIGINNOTMATCHINGORIGIN": "AllowOriginMismatch",
    "NOTSUPPORTINGCREDENTIALS": "WildcardOriginNotAllowed",
    "MISSINGALLOWCREDENTIALS": "InvalidAllowCredentials",
    "PREFLIGHTDIDNOTSUCCEED": "PreflightInvalidStatus",
    "METHODNOTFOUND": "MethodDisallowedByPreflightResponse",
    "MISSINGALLOWHEADERFROMPREFLIGHT": "HeaderDisallowedByPreflightResponse",
}


@functools.lru_cache(maxsize=100)
def network_error(name: str) -> NetworkError:
    """From a name such as `NS_ERROR_CONNECTION_REFUSED`."""
    kinds = (kind for kind, pattern in _PATTERNS.items() if re.fullmatch(pattern, name))
    return NetworkError.named(name, next(kinds, NetworkErrorKind.OTHER))


def block_in(reason: str) -> str | None:
    return next((name for prefix, name in _BLOCKS.items() if reason.startswith(prefix)), None)


def cors_cause(reason: str, *, is_preflight: bool = False) -> str | None:
    name = reason.removeprefix("BLOCKING_REASON_CORS")
    # Firefox also says this of a cross-origin request that has failed in the network.
    if name == "DIDNOTSUCCEED":
        return None
    cause = _CORS_CAUSES.get(name, name.capitalize())
    return f"Preflight{cause}" if is_preflight and "Preflight" not in cause else cause
