"""The live browser in which an agent tries commands."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import AiteConfig, ConfigError
from pytest_aite.config.scripts import linker_for
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import SETTLE, open_page, standalone_browser
from pytest_aite.language import kinds
from pytest_aite.language.inline import step_of
from pytest_aite.language.plan import Line
from pytest_aite.report.terminal import Paths, likely_line, render_reason
from pytest_aite.results import CommandResult
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.text import printable
from pytest_aite.tools.mcp.responses import ToolResponse, untrusted

_MAX_SECONDS = 120


class LiveBrowser:
    """Its methods are for one thread at a time. They raise ConfigError, LaunchError or ScriptError."""

    def __init__(
        self, root: Path, config: AiteConfig, launch: Callable[[], LaunchOptions], base_url: str | None
    ) -> None:
        self._root, self._config, self._launch, self._base_url = root, config, launch, base_url
        self._player: TestRunner | None = None
        self._secrets: set[str] = set()
        self._cleanups = contextlib.ExitStack()

    def close(self) -> None:
        self._secrets |= self._player.performer.stage.secrets.values if self._player else set()
        self._player = None
        self._cleanups.close()

    def open(self, url: str | None, profile: str | None) -> ToolResponse:
        self.close()
        if profile:
            self._config.profile_named(profile)
        launch = self._launch()
        if not (url := url or (None if launch.external else self._base_url)) and not launch.external:
            raise ConfigError("give an address, since the config has no base URL")
        player = self._cleanups.enter_context(
            standalone_browser(self._root, self._config, launch, self._base_url, profile)
        )
        player.performer.setting.trusts_named_hosts = False
        for secret in self._secrets:
            player.performer.stage.secrets.add(secret)
        self._player = player
        if failed := open_page(player, url):
            return self._failure(player, failed)
        (settling,) = step_of([SETTLE], "", 1, player.performer.linker, ()).lines
        player.performer.perform(settling, CommandResult(file="", line=1, source=""))
        return self.snapshot("")

    def snapshot(self, words: str) -> ToolResponse:
        performer = self._opened().performer
        try:
            first, *others = performer.read_snapshot(with_texts=True)
        except Failure as failure:
            why = printable(fit_to_show(failure.message, performer.stage.secrets))
            return ToolResponse(f"failed: {failure.reason}\n{untrusted('Why', why)}", is_error=True)
        lines = [first, *(line for line in others if words.casefold() in line.casefold())]
        return ToolResponse(untrusted("The page, as targets,", "\n".join(map(printable, lines))))

    def attempt(self, command: str) -> ToolResponse:
        player = self._opened()
        performer = player.performer
        # A fragment may have been edited since it was last read.
        performer.linker = performer.setting.shared.linker = linker_for(self._root, self._config)
        step = step_of([command], "command", 1, performer.linker, performer.variables.names())
        own = [line for line in step.lines if not line.via]
        if len(own) != 1 or any(map(_is_too_long, own)):
            return ToolResponse(f"Give one command, which waits for {_MAX_SECONDS} s at most.", is_error=True)
        player.result.steps.clear()
        result = player.play([step])[-1].commands[0]
        if failed := next((one for _, one in player.result.failures()), None):
            return self._failure(player, failed)
        said = [*([f"value: {result.value}"] if result.value is not None else []), *result.warnings]
        return ToolResponse("\n".join([result.status, *([untrusted("What it read", "\n".join(said))] if said else [])]))

    def _opened(self) -> TestRunner:
        if not self._player:
            raise ConfigError("no page is open: call open_page first")
        return self._player

    def _failure(self, player: TestRunner, failed: CommandResult) -> ToolResponse:
        folder = player.performer.setting.run_folder
        # Its picture's file is a passing one.
        reason = render_reason(failed.model_copy(update={"picture": None}), Paths(self._root, folder, self._root))
        account = "\n".join([*([likely_line(failed.diagnosis)] if failed.diagnosis else []), *reason])
        reply = ToolResponse(f"failed: {failed.reason}\n{untrusted('Why', account)}", is_error=True)
        if failed.picture:
            reply.add_picture(folder / failed.picture)
        return reply


def _is_too_long(line: Line) -> bool:
    waits = [value for value in line.statement.all_values() if value.kind is kinds.DURATION]
    return any(value.references() or kinds.parse_duration(value.raw) > _MAX_SECONDS for value in waits)
