"""From a test's browser options to what its contexts and its requests are given."""

from __future__ import annotations

import time
from pathlib import Path

from pytest_aite.browser.emulation import Emulation
from pytest_aite.browser.errors import LaunchError
from pytest_aite.config import ConfigError, chrome_arguments
from pytest_aite.config.browser_options import BrowserOptions, Proxy
from pytest_aite.config.environment import expanded, variable
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.language.devices import device_named
from pytest_aite.support.access import Access, Credentials, ProxyRoute, authorities_in
from pytest_aite.support.secrets import Secrets
from pytest_aite.support.urls import normal_origin


def emulation_of(given: BrowserOptions, *, needs_clock: bool = False) -> Emulation:
    """The clock starts now."""
    offset = 0.0 if needs_clock else None
    if start := given.clock:
        from zoneinfo import ZoneInfo

        zone = start.tzinfo or (ZoneInfo(given.timezone) if given.timezone else None)
        offset = start.replace(tzinfo=zone).timestamp() - time.time()
    return Emulation(
        device_named(given.device) if given.device else None,
        given.locale,
        given.timezone,
        given.color_scheme,
        given.reduced_motion,
        given.geolocation,
        frozenset([*given.permissions, *["geolocation"] * bool(given.geolocation)]),
        offset,
    )


def access_of(given: BrowserOptions, options: RunOptions, first_url: str | None) -> Access:
    """Where the config names no URL, the app is at the test's first. Raises LaunchError."""
    config, secrets, auth = options.config, options.worker.secrets, given.http_auth
    urls = [options.base_url or first_url, *(server.url for server in config.server)]
    try:
        return Access(
            frozenset(normal_origin(url) for url in urls if url and (auth or given.headers)),
            tuple(_headers(given.headers, secrets).items()),
            _credentials(auth.user, auth.password_env, "http_auth", secrets) if auth else None,
            _route(given.proxy, secrets) if given.proxy else None,
            _checked_ca_file(options.worker.root / Path(given.ca_file).expanduser()) if given.ca_file else None,
            given.ignore_https_errors or "--ignore-certificate-errors" in chrome_arguments(config),
        )
    except ConfigError as error:
        raise LaunchError(f"{error}.") from None


def _headers(given: dict[str, str], secrets: Secrets) -> dict[str, str]:
    headers = {name: value.strip() for name, value in expanded(given, "headers", secrets).items()}
    if broken := next((name for name, value in headers.items() if not value.isprintable()), None):
        raise ConfigError(f"the value of the header {broken} holds a line break or a control character")
    return headers


def _route(proxy: Proxy, secrets: Secrets) -> ProxyRoute:
    return ProxyRoute(proxy.server, tuple(proxy.bypass), _credentials(proxy.user, proxy.password_env, "proxy", secrets))


def _credentials(user: str | None, name: str | None, key: str, secrets: Secrets) -> Credentials | None:
    if user is None or name is None:
        return None
    secrets.add(password := variable(name, key))
    return user, password


def _checked_ca_file(path: Path) -> Path:
    try:
        authorities_in(path)
    except OSError as error:
        raise ConfigError(f"the ca_file {path} cannot be read: {error.strerror}") from None
    except ValueError:
        raise ConfigError(f"the ca_file {path} holds no certificate in the PEM format") from None
    return path
