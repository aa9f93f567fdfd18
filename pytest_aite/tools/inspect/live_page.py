"""An open page on which a model tries commands. Each answer is a `Report`, which can cross to another process."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError
from pytest_aite.config.scripts import linker_for
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.locators.capture import take_screenshot
from pytest_aite.engine.locators.readiness import top_agent
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import UNIQUE, read_snapshot, snapshot_or_reason
from pytest_aite.language import kinds
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.inline import step_of
from pytest_aite.language.plan import Line
from pytest_aite.report.terminal import Paths, likely_line, render_reason
from pytest_aite.results import CommandResult
from pytest_aite.results.records import ERROR_TYPES
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.text import printable
from pytest_aite.tools.inspect.activity import Moment, changes_between, is_notable, message_line, request_line

MAX_SECONDS = 120
_STILL_SECONDS, _LEAST_SECONDS, _MOST_SECONDS = 0.3, 0.6, 2.0
"""A page may answer an action on a timer, so what has changed is read once it has been still for a moment."""


class Report(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    status: str = ""
    """Our own words."""
    text: str = ""
    """It holds the page's words."""
    is_error: bool = False
    failed: CommandResult | None = None
    screenshot: bytes | None = None


class LivePage:
    """Its methods are for one thread at a time. They raise BrowserError or LaunchError."""

    def __init__(self, runner: TestRunner, file: str, script: Sequence[str]) -> None:
        """Commands count as standing in `file`. `script` has the lines that have led to this page."""
        self._runner, self._file, self._script = runner, file, list(script)
        self._before: Moment | None = None

    @property
    def _context(self) -> Context:
        commands = self._runner.commands
        commands.sessions.open(commands.session)
        assert commands.session.context
        return commands.session.context

    def _shown(self, lines: Iterable[str]) -> str:
        commands = self._runner.commands
        secrets, unique = commands.options.worker.secrets, commands.variables.unique
        return "\n".join(printable(fit_to_show(line, secrets)).replace(unique, UNIQUE) for line in lines)

    def view(self, kept: Sequence[str] = ()) -> Report:
        try:
            return Report(text="\n".join(map(printable, read_snapshot(self._runner.commands, kept))))
        except Failure as failure:
            return Report(status=f"failed: {failure.reason}", text=self._shown([failure.message]), is_error=True)

    def attempt(self, command: str, *, tells_changes: bool = False) -> Report:
        runner = self._runner
        commands, worker = runner.commands, runner.commands.options.worker
        # A fragment may have been edited since it was last read.
        worker.linker = linker_for(worker.root, commands.options.config)
        try:
            step = step_of([command], self._file, len(self._script) + 1, commands.linker, commands.variables.names())
        except ScriptError as error:
            return Report(status=str(error), is_error=True)
        own = [line for line in step.lines if not line.via]
        if len(own) != 1 or any(map(_is_too_long, own)):
            return Report(status=f"Give one command, which waits for {MAX_SECONDS} s at most.", is_error=True)
        if tells_changes := tells_changes and any(line.may_change_page for line in step.lines):
            self.begin_changes()
        count = len(runner.result.steps)
        results = [one for done in runner.run_steps([step]) for one in done.commands]
        del runner.result.steps[count:]
        if failed := next((one for one in results if one.reason), None):
            return self.failure(failed)
        self._script.append(f"    {command.strip()}")
        result = results[-len(step.lines)]
        said = [*([f"value: {result.value}"] if result.value is not None else []), *result.warnings]
        changes = self.changes().text or "Nothing has changed." if tells_changes else ""
        return Report(status=result.status, text="\n".join(filter(None, [self._shown(said), changes])))

    def failure(self, failed: CommandResult) -> Report:
        options = self._runner.commands.options
        paths = Paths(options.worker.root, options.run_folder, options.worker.root)
        # Its screenshot's file is a passing one.
        reason = render_reason(failed.model_copy(update={"picture": None}), paths)
        text = self._shown([*([likely_line(failed.diagnosis)] if failed.diagnosis else []), *reason])
        report = Report(status=f"failed: {failed.reason}", text=text, is_error=True, failed=failed)
        with contextlib.suppress(OSError):
            report.screenshot = (options.run_folder / failed.picture).read_bytes() if failed.picture else None
        return report

    def begin_changes(self) -> Report:
        self._before = self._moment()
        return Report()

    def changes(self) -> Report:
        """Since `begin_changes`."""
        assert self._before
        self._runner.commands.options.worker.pool.run(self._await_stillness())
        return Report(text=self._shown(changes_between(self._before, self._moment(), self._context)))

    def _moment(self) -> Moment:
        is_blocked = self._before and self._context.dialogs
        view = self._before.view if self._before and is_blocked else snapshot_or_reason(self._runner.commands)
        return Moment(time.monotonic(), view, len(self._context.open_pages), len(self._context.test.downloads.all))

    async def _await_stillness(self) -> None:
        ctx = self._runner.commands.blank_context()
        while (elapsed := time.monotonic() - ctx.session.last_action_at) < _MOST_SECONDS and not ctx.context.dialogs:
            with contextlib.suppress(Failure, BrowserError):
                if await ctx.answer(top_agent(ctx.page).still_for()) >= _STILL_SECONDS and elapsed >= _LEAST_SECONDS:
                    return
            await asyncio.sleep(0.05)

    def screenshot(self) -> Report:
        worker, context = self._runner.commands.options.worker, self._context
        if context.dialogs:
            return Report(status="failed: dialog", text=self._shown([f"{context.dialogs[0]} is open"]), is_error=True)
        return Report(screenshot=worker.pool.run(take_screenshot(context, worker.secrets)))

    def console(self, *, only_errors: bool = False) -> Report:
        messages = self._context.test.console.messages()
        return Report(
            text=self._shown(message_line(one) for one in messages if one.kind in ERROR_TYPES or not only_errors)
        )

    def requests(self, *, with_assets: bool = False) -> Report:
        made = self._context.test.network.requests()
        return Report(text=self._shown(request_line(one) for one in made if with_assets or is_notable(one)))

    def script(self) -> Report:
        """The lines that have worked."""
        redact = self._runner.commands.options.worker.secrets.redact
        return Report(text="".join(f"{redact(line)}\n" for line in self._script))


def _is_too_long(line: Line) -> bool:
    waits = [value for value in line.statement.all_values() if value.kind is kinds.DURATION]
    return any(value.references() or kinds.parse_duration(value.raw) > MAX_SECONDS for value in waits)
