"""How a browser's process is started."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pytest_aite.config import AiteConfig
from pytest_aite.config.browser_options import BrowserName
from pytest_aite.support.access import ProxyRoute
from pytest_aite.support.hosts import Hosts


@dataclass(frozen=True)
class BridgeSettings:
    port: int = 0
    """The loopback port to listen on. 0 takes a free one."""
    connect_timeout: float = 30.0
    """Seconds for Chrome to start and its extension to connect."""


@dataclass(frozen=True)
class ExternalOptions:
    """A browser or an app that has windows of its own. It has a command or a URL."""

    folder: Path
    command: tuple[str, ...] = ()
    address: str | None = None


@dataclass(frozen=True)
class LaunchOptions:
    program: str
    arguments: tuple[str, ...] = ()
    headed: bool = False
    hosts: Hosts = field(default_factory=Hosts)
    bridge: BridgeSettings = field(default_factory=BridgeSettings)
    profile: Path | None = None
    """A persistent profile that the caller has claimed."""
    records: bool = False
    """A person has the controls, and the agent tells what they do."""
    films: bool = False
    external: ExternalOptions | None = None
    has_touch: bool = False
    ca_file: Path | None = None
    ignores_https_errors: bool = False
    proxy: ProxyRoute | None = None
    """Only for a persistent profile. Any other context has its own."""
    browser: BrowserName = "chromium"
    preferences: tuple[tuple[str, bool | int | str], ...] = ()
    """Firefox's."""
    is_for_one_user: bool = False
    """Only one of its tabs can have the focus, so each user of a test needs a process."""
    user: int = 0
    """Tells those processes apart."""


def external_launch(config: AiteConfig, root: Path) -> LaunchOptions | None:
    """For the config's `launch` or `connect`."""
    if not config.launch and not config.connect:
        return None
    external = ExternalOptions(root, tuple(config.launch or ()), config.connect)
    # A URL may hold a token.
    name = config.launch[0] if config.launch else urlsplit(config.connect or "").netloc.rpartition("@")[2]
    return LaunchOptions(name, external.command[1:], hosts=Hosts(has_app_pages=True), external=external)
