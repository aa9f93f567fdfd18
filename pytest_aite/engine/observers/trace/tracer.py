"""Gathers what a trace needs while the pages are open. Nothing is parsed or written for a test that needs none."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.observer import Numbers, Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.observers.history import LineHistory
from pytest_aite.engine.observers.trace.assets import AssetLog, KnownAssets
from pytest_aite.results import Status, StepResult, TestResult

if TYPE_CHECKING:
    from pytest_aite.browser.pool import Pool
    from pytest_aite.results.traces import Trace

_KNOWN_ASSETS: weakref.WeakKeyDictionary[Pool, KnownAssets] = weakref.WeakKeyDictionary()


class Tracer(Observer):
    def __init__(self, options: RunOptions, history: LineHistory) -> None:
        self._options, self._history, self._pool = options, history, options.worker.pool
        self._assets = AssetLog(_KNOWN_ASSETS.setdefault(self._pool, KnownAssets()))
        self._last: dict[UserSession, CommandContext] = {}
        self._is_wanted = False

    async def before_command(self, ctx: CommandContext) -> None:
        if self._options.traces != "off" and (context := ctx.session.context):
            self._last[ctx.session] = ctx
            if self._assets.follow not in context.test.page_listeners:
                context.test.page_listeners.append(self._assets.follow)

    def on_failure(self, outcome: Outcome, step: StepResult, numbers: Numbers) -> None:
        if self._last and not outcome.is_page_hung:
            self._pool.run(self._assets.read_all())

    def before_closing(self, *, has_failed: bool) -> None:
        self._is_wanted = self._options.traces == "all" or (has_failed and self._options.traces == "failures")
        if not self._is_wanted or self._pool.wait_limits.deadline is not None:
            return
        for session, ctx in self._last.items():
            last = next((one for one in reversed(self._history.records) if one.session is session), None)
            if session.context and last and last.result and last.result.status is not Status.FAILED:
                last.after = self._pool.run(self._history.look(ctx)) or last.after
                self._pool.run(self._assets.read_all())

    def take(self, result: TestResult) -> Trace | None:
        is_wanted, self._is_wanted = self._is_wanted, False
        if not is_wanted or not self._history.records:
            return None
        from pytest_aite.engine.observers.trace.building import build_trace

        return build_trace(result, self._history, self._assets, self._options)
