"""What the pages and workers of one context go by."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_aite.browser.driver import ContextOptions, Listener, Size
from pytest_aite.browser.network.routes import Interception
from pytest_aite.drivers.chromium.agent_loaders import AgentLoader
from pytest_aite.drivers.chromium.clock import Clock
from pytest_aite.drivers.chromium.connection import Session


@dataclass
class ContextSettings:
    options: ContextOptions
    loader: AgentLoader
    emit: Listener
    viewport: Size | None
    is_shell: bool = False
    version: str = ""
    clock: Clock | None = None
    is_offline: bool = False
    interception: Interception = Interception.NONE
    running_workers: dict[str, Session] = field(default_factory=dict)
    """Those of every kind, by their sessions' ids."""
    shared_workers: dict[str, Session] = field(default_factory=dict)
    """The shared and the service workers, whose requests pass no page."""

    on_session_end: Callable[[], None] = lambda: None
    challenged: set[tuple[str, str]] = field(default_factory=set)
    """The requests that have been given credentials, each with who asked."""

    @property
    def intercepts_in_workers(self) -> bool:
        return self.interception in (Interception.REQUESTS, Interception.RESPONSES)
