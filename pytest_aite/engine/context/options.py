"""What a test is run with."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig
from pytest_aite.config.browser_options import BrowserName, BrowserOptions
from pytest_aite.config.defaults import DEFAULT_TIMEOUT
from pytest_aite.engine.context.worker import WorkerState
from pytest_aite.repair.locks import LockStore
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.urls import host_of, is_loopback


@dataclass(frozen=True)
class RunOptions:
    worker: WorkerState
    config: AiteConfig
    launch: Callable[[BrowserName | None], LaunchOptions]
    """Asked only when a browser is needed. It may raise LaunchError."""
    run_folder: Path
    base_url: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    screenshots_all_steps: bool = True
    traces: Literal["failures", "all", "off"] = "off"
    last_passes: Path | None = None
    """The folder that holds a record of each test's last pass."""
    lock_store: LockStore | None = None
    is_frozen: bool = False
    profile: str | None = None
    """For tests with no `needs session`."""
    variant: str | None = None
    own_browser_options: BrowserOptions = field(default_factory=BrowserOptions)
    """What a Python test has asked for."""
    updates_baselines: bool = False
    refreshes_auth: bool = False
    reuses_contexts: bool = False
    """A test may get the context of an earlier one, once that has been wiped."""
    mutation: tuple[str, str] | None = None
    """A text of the app's responses, and what it is rewritten to."""
    may_write_locks: bool = True
    trusts_named_hosts: bool = True
    """With no `allow` in the config, the hosts that scripts name are allowed."""
    needs_assertion: bool = True
    opens_sessions_first: bool = False
    """Each user's browser is started before the first step."""
    audits_all_actions: bool = False
    """Even in a test with no `healthy` condition."""
    contributed_checks: Callable[[], dict[str, Callable[..., object]]] = dict
    contributed_rules: Callable[[], Iterable[object]] = list

    def browser_options(self) -> BrowserOptions:
        of_variant = self.config.variants.get(self.variant or "", BrowserOptions())
        return self.config.browser_options.overlaid(of_variant).overlaid(self.own_browser_options)

    def hosts(self) -> Hosts:
        named = self.worker.named_hosts
        takes_all = self.config.allow is None and self.trusts_named_hosts
        allowed = named if takes_all else {*(self.config.allow or ()), *filter(is_loopback, named)}
        base = host_of(self.base_url or "")
        return Hosts().including([*allowed, *([base] if base else [])])

    def launch_with_hosts(self, browser: BrowserName | None = None) -> LaunchOptions:
        launch = self.launch(browser or self.browser_options().browser)
        return dataclasses.replace(launch, hosts=launch.hosts.including(self.hosts().patterns))
