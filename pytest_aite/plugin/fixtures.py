"""The fixtures. A conftest may override each of them, at any scope."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from pytest_aite.plugin.state import run_of

if TYPE_CHECKING:
    from pytest_aite.browser.process import BridgeSettings
    from pytest_aite.config import AiteConfig
    from pytest_aite.plugin.api import Aite
    from pytest_aite.repair.locks import LockStore


@pytest.fixture(scope="session")
def aite_config(pytestconfig: pytest.Config) -> AiteConfig:
    """The config, from aite.config.json or [tool.aite]."""
    return run_of(pytestconfig).aite_config


@pytest.fixture
def aite_base_url(request: pytest.FixtureRequest, aite_config: AiteConfig) -> str | None:
    """What a relative URL joins: --aite-base-url, else pytest-base-url's value, else its app's or the config's."""
    named: str | None = request.config.getoption("aite_base_url")
    if not named and request.config.pluginmanager.hasplugin("base_url"):
        named = request.getfixturevalue("base_url")
    app = aite_config.app_of(request.path, run_of(request.config).paths.root)
    url = named or (aite_config.apps[app].url if app else aite_config.base_url)
    # Another fixture may use the URL before the test does.
    run_of(request.config).start_servers(request, aite_config, url)
    return url


@pytest.fixture(scope="session")
def aite_server(request: pytest.FixtureRequest, aite_config: AiteConfig) -> str:
    """Starts the config's servers, and gives the first one's URL. It is for fixtures of a wider scope than a test."""
    if not aite_config.server:
        pytest.fail('the config has no "server"', pytrace=False)
    run_of(request.config).start_servers(request, aite_config)
    return aite_config.server[0].url


@pytest.fixture
def aite_variant(request: pytest.FixtureRequest) -> str | None:
    """The name of the variant in which this test runs, or None if the config has none."""
    name: str | None = getattr(request, "param", None) or getattr(request.node, "variant", None)
    return name


@pytest.fixture
def aite_chrome(pytestconfig: pytest.Config, aite_config: AiteConfig) -> str:
    """The path of Chrome's executable."""
    from pytest_aite.drivers.launcher import find_chrome

    return find_chrome(pytestconfig.getoption("aite_chrome"), aite_config.chrome, "--aite-chrome")


@pytest.fixture
def aite_profile(pytestconfig: pytest.Config) -> str | None:
    """The profile for tests that have no `needs session`. None gives each a fresh context."""
    named: str | None = pytestconfig.getoption("aite_profile")
    return named


@pytest.fixture(scope="session")
def aite_bridge() -> BridgeSettings:
    """How the bridge to the extension listens: its port, and how long Chrome has to connect."""
    from pytest_aite.browser.process import BridgeSettings

    return BridgeSettings()


@pytest.fixture(scope="session")
def aite_lock_store(pytestconfig: pytest.Config) -> LockStore | None:
    """Where locks are kept. None, as under --aite-no-lock, turns locks and repair off."""
    from pytest_aite.repair.locks import LockStore

    return None if pytestconfig.getoption("aite_no_lock") else LockStore()


@pytest.fixture(scope="session")
def aite_freeze(pytestconfig: pytest.Config) -> bool:
    """Whether locks are frozen, as under --aite-freeze."""
    return bool(pytestconfig.getoption("aite_freeze"))


@pytest.fixture
def aite(
    request: pytest.FixtureRequest,
    aite_config: AiteConfig,
    aite_base_url: str | None,
    aite_bridge: BridgeSettings,
    aite_lock_store: LockStore | None,
    aite_freeze: bool,
    aite_profile: str | None,
    aite_variant: str | None,
) -> Iterator[Aite]:
    """A fresh browser context, in which a Python test runs scripts or single commands."""
    from pytest_aite.plugin.api import Aite

    run = run_of(request.config)
    options = run.options(request, aite_config, aite_base_url, aite_bridge, aite_profile)
    run.start_servers(request, aite_config, aite_base_url)
    browser = Aite(
        request, dataclasses.replace(options, variant=aite_variant, lock_store=aite_lock_store, is_frozen=aite_freeze)
    )
    yield browser
    browser.close()
