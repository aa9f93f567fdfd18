"""The project, the app and the model with which an authoring command works."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import (
    AiteConfig,
    App,
    ConfigError,
    Model,
    checked_base_url,
    find_root,
    load_config,
)
from pytest_aite.drivers.launcher import launch_by_config
from pytest_aite.language.errors import ScriptError
from pytest_aite.support.errors import UserError
from pytest_aite.support.system import native
from pytest_aite.support.terminal import errors_as_text
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.explore.models import ExploreError


@dataclass
class AuthoringProject:
    root: Path
    config: AiteConfig
    model: Model
    app_name: str | None
    chrome: str | None
    given_url: str | None

    @property
    def app(self) -> App | None:
        return self.config.app_named(self.app_name) if self.app_name else None

    @property
    def base_url(self) -> str | None:
        return self.given_url or (self.app.url if self.app else self.config.base_url)

    @property
    def folder(self) -> Path:
        return self.root / (self.app.folder(self.app_name or "") if self.app else "scripts")

    def profile_or(self, given: str | None) -> str | None:
        """The one that is given, or else the app's. Raises ConfigError."""
        if profile := given or (self.app.profile if self.app else None):
            self.config.profile_named(profile)
        return profile

    def use_model(self, **given: object) -> None:
        self.model = self.model.model_copy(update={key: value for key, value in given.items() if value is not None})

    def conversation(self, guarded: Iterable[Path] = ()) -> Conversation:
        return Conversation(self.root, self.config, self.model, self.app_name, guarded)

    def pytest_arguments(self) -> list[str]:
        options = {"base-url": self.base_url, "chrome": self.chrome}
        return [f"--aite-{name}={value}" for name, value in options.items() if value]

    def launch(self) -> LaunchOptions:
        return launch_by_config(self.config, self.root, self.chrome)


@contextlib.contextmanager
def open_project(
    app: str | None = None, chrome: str | None = None, base_url: str | None = None
) -> Iterator[AuthoringProject]:
    # So that a model or a browser is ended, and what there is gets saved.
    for number in native.ENDING_SIGNALS:
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    native.accept_termination()
    with errors_as_text(AuthoringError, ConfigError, ExploreError, LaunchError, ScriptError, OSError):
        root = find_root(Path.cwd())
        config = load_config(root)
        try:
            url = checked_base_url(base_url) if base_url else None
        except ValueError as error:
            raise UserError(f"--base-url: {error}") from None
        name = app or (next(iter(config.apps)) if len(config.apps) == 1 else None)
        if name:
            config.app_named(name)
        yield AuthoringProject(root, config, config.model, name, chrome, url)
