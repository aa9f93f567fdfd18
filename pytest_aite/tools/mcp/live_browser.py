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
from pytest_aite.engine.standalone import SETTLE, open_page, read_snapshot, run_command, standalone_browser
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
        self._runner: TestRunner | None = None
        self._secrets: set[str] = set()
        self._cleanups = contextlib.ExitStack()

    def close(self) -> None:
        self._secrets |= self._runner.commands.options.worker.secrets.values if self._runner else set()
        self._runner = None
        self._cleanups.close()

    def open(self, url: str | None, profile: str | None) -> ToolResponse:
        self.close()
        if profile:
            self._config.profile_named(profile)
        launch = self._launch()
        if not (url := url or (None if launch.external else self._base_url)) and not launch.external:
            raise ConfigError("give a URL, since the config has no base URL")
        runner = self._cleanups.enter_context(
            standalone_browser(self._root, self._config, launch, self._base_url, profile, hosts_from_config=True)
        )
        for secret in self._secrets:
            runner.commands.options.worker.secrets.add(secret)
        self._runner = runner
        if failed := open_page(runner, url):
            return self._failure(runner, failed)
        run_command(runner.commands, SETTLE)
        return self.snapshot("")

    def snapshot(self, words: str) -> ToolResponse:
        commands = self._opened().commands
        try:
            first, *others = read_snapshot(commands)
        except Failure as failure:
            why = printable(fit_to_show(failure.message, commands.options.worker.secrets))
            return ToolResponse(f"failed: {failure.reason}\n{untrusted('Why', why)}", is_error=True)
        lines = [first, *(line for line in others if words.casefold() in line.casefold())]
        return ToolResponse(untrusted("The page, as targets,", "\n".join(map(printable, lines))))

    def attempt(self, command: str) -> ToolResponse:
        runner = self._opened()
        commands = runner.commands
        # A fragment may have been edited since it was last read.
        commands.options.worker.linker = linker_for(self._root, self._config)
        step = step_of([command], "command", 1, commands.linker, commands.variables.names())
        own = [line for line in step.lines if not line.via]
        if len(own) != 1 or any(map(_is_too_long, own)):
            return ToolResponse(f"Give one command, which waits for {_MAX_SECONDS} s at most.", is_error=True)
        runner.result.steps.clear()
        result = runner.run_steps([step])[-1].commands[0]
        if failed := next((one for _, one in runner.result.failures()), None):
            return self._failure(runner, failed)
        said = [*([f"value: {result.value}"] if result.value is not None else []), *result.warnings]
        return ToolResponse("\n".join([result.status, *([untrusted("What it read", "\n".join(said))] if said else [])]))

    def _opened(self) -> TestRunner:
        if not self._runner:
            raise ConfigError("no page is open: call open_page first")
        return self._runner

    def _failure(self, runner: TestRunner, failed: CommandResult) -> ToolResponse:
        folder = runner.commands.options.run_folder
        # Its screenshot's file is a passing one.
        reason = render_reason(failed.model_copy(update={"picture": None}), Paths(self._root, folder, self._root))
        account = "\n".join([*([likely_line(failed.diagnosis)] if failed.diagnosis else []), *reason])
        reply = ToolResponse(f"failed: {failed.reason}\n{untrusted('Why', account)}", is_error=True)
        if failed.picture:
            reply.add_screenshot(folder / failed.picture)
        return reply


def _is_too_long(line: Line) -> bool:
    waits = [value for value in line.statement.all_values() if value.kind is kinds.DURATION]
    return any(value.references() or kinds.parse_duration(value.raw) > _MAX_SECONDS for value in waits)
