"""Keeps an action log for each session of a test that audits, and runs the condition `healthy`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.context.observer import Observer, observer_of
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.plan import Line

if TYPE_CHECKING:
    from pytest_aite.browser.agent.client import Agent
    from pytest_aite.engine.observers.audit.action_log import ActionLog

_HEALTHY = "healthy"


class Auditor(Observer):
    """While it is active, each action waits for the page to be idle, so that an audit can judge what it did.

    It imports the rules late, since most tests audit nothing.
    """

    def __init__(self, options: RunOptions) -> None:
        self._options, self._is_active = options, options.audits_all_actions
        self.logs: dict[UserSession, ActionLog] = {}
        self.added_rules: list[object] = []

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Meanwhile actions follow each other as they do in a test with no audit."""
        was_active, self._is_active = self._is_active, False
        logs, self.logs = self.logs, {}
        try:
            yield
        finally:
            self._is_active, self.logs = was_active, logs

    def before_run(self, lines: Sequence[Line]) -> None:
        self._is_active |= any(line.statement.form == _HEALTHY for line in lines)

    def before_dispatch(self, line: Line, session: UserSession) -> None:
        if line.statement.form == _HEALTHY:
            # pytest's hooks run on the test's thread.
            self._is_active, self.added_rules = True, list(self._options.contributed_rules())

    async def before_command(self, ctx: CommandContext) -> None:
        if self._is_active and ctx.session.context:
            from pytest_aite.engine.observers.audit.action_log import ActionLog

            if ctx.session not in self.logs:
                self.logs[ctx.session] = ActionLog()
            await self.logs[ctx.session].begin(ctx)

    async def on_element(self, ctx: CommandContext, agent: Agent, element: int) -> None:
        if log := self.logs.get(ctx.session):
            await log.note_target(ctx, agent, element)

    async def before_input(self, ctx: CommandContext) -> None:
        if log := self.logs.get(ctx.session):
            await log.note_start(ctx)


@handles("verify", "verifyNot", "wait", "require", form=_HEALTHY)
async def healthy(ctx: CommandContext) -> None:
    from pytest_aite.engine.observers.audit.healthy import judge_health

    auditor = observer_of(ctx.test.observers, Auditor)
    await judge_health(ctx, auditor.logs[ctx.session], auditor.added_rules)
