"""How the app is reached: by the browser, by `request` and by the probes alike."""

from __future__ import annotations

import base64
import functools
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_aite.support.urls import host_in, is_loopback, normal_origin

if TYPE_CHECKING:
    import ssl

Credentials = tuple[str, str]


@dataclass(frozen=True)
class ProxyRoute:
    server: str
    bypass: tuple[str, ...] = ()
    credentials: Credentials | None = field(default=None, repr=False)

    @property
    def takes_loopback(self) -> bool:
        """A proxy on another machine could not reach this one's."""
        return is_loopback(host_in(self.server))

    def takes(self, url: str) -> bool:
        host = host_in(url)
        return (self.takes_loopback or not is_loopback(host)) and not any(fnmatch(host, one) for one in self.bypass)


@dataclass(frozen=True)
class Access:
    origins: frozenset[str] = frozenset()
    """The app's own. No other gets the headers or the credentials."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    credentials: Credentials | None = field(default=None, repr=False)
    proxy: ProxyRoute | None = None
    ca_file: Path | None = None
    ignores_https_errors: bool = False

    def tls_context(self) -> ssl.SSLContext:
        return _tls_context(self.ca_file, self.ignores_https_errors)

    def is_own(self, url: str) -> bool:
        return normal_origin(url) in self.origins

    def credentials_for(self, url: str, *, is_of_proxy: bool) -> Credentials | None:
        """The answer to a challenge."""
        if is_of_proxy:
            return self.proxy.credentials if self.proxy else None
        return self.credentials if self.is_own(url) else None

    def headers_for(self, url: str) -> dict[str, str]:
        return dict(self.headers) if self.is_own(url) else {}

    def headers_of_runner(self, url: str) -> dict[str, str]:
        """In lower case. The runner does not wait to be asked for the credentials."""
        basic = {"authorization": basic_auth(self.credentials)} if self.credentials and self.is_own(url) else {}
        return basic | {name.lower(): value for name, value in self.headers_for(url).items()}


@functools.cache
def _tls_context(ca_file: Path | None, ignores_errors: bool) -> ssl.SSLContext:
    import ssl

    context = ssl.create_default_context()
    if ca_file:
        context.load_verify_locations(cadata="".join(map(ssl.DER_cert_to_PEM_cert, authorities_in(ca_file))))
    if ignores_errors:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


@functools.cache
def encoded_authorities(ca_file: Path | None) -> list[str]:
    """In base64, as browsers take them."""
    return [base64.b64encode(one).decode() for one in authorities_in(ca_file)] if ca_file else []


def authorities_in(ca_file: Path) -> list[bytes]:
    """As DER. Raises OSError or ValueError."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    return [one.public_bytes(Encoding.DER) for one in x509.load_pem_x509_certificates(ca_file.read_bytes())]


def basic_auth(credentials: Credentials) -> str:
    return f"Basic {base64.b64encode(':'.join(credentials).encode()).decode()}"
