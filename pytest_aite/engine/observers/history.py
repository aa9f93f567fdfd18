"""Keeps, for each line of a test, when it ran, what it waited for, and the page as its searches saw it."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command import NO_COMMAND
from pytest_aite.engine.context.command_context import CommandContext, SearchedFrame
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.observer import Numbers, Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.language.prose import without_password
from pytest_aite.results import CommandResult, StepResult
from pytest_aite.support.secrets import Secrets

if TYPE_CHECKING:
    from pytest_aite.browser.page_log import DocumentLog, PageLog
    from pytest_aite.browser.scope import TestScope

_MAX_WAITS = 20
_MIN_PASSWORD = 6


@dataclass(slots=True)
class FrameState:
    """One frame at one moment."""

    agent: str
    url: str
    names: str
    document: DocumentLog | None
    snapshots: int
    """How many of the document's make up this state."""
    children: dict[int, FrameState]
    at: float = field(default_factory=time.monotonic)
    screenshot: bytes | None = None
    """For the canvases that could not be read."""

    @classmethod
    def of(cls, frame: SearchedFrame, log: PageLog) -> FrameState:
        document = log.documents.get(frame.agent)
        children = {holder: cls.of(child, log) for holder, child in frame.children.items()}
        count = len(document.snapshots) if document else 0
        return cls(frame.agent, frame.url, log.names.get(frame.agent, ""), document, count, children)

    def walk(self) -> Iterator[FrameState]:
        yield self
        for child in self.children.values():
            yield from child.walk()


@dataclass(eq=False)
class LineRecord:
    """Times are `time.monotonic()`."""

    line: Line
    session: UserSession
    began: float
    ended: float | None = None
    step: PlannedStep | None = None
    result: CommandResult | None = None
    scope: TestScope | None = None
    first: FrameState | None = None
    """The first look at the document on which it acted or ended."""
    last: FrameState | None = None
    """The last look before its input, or before its end if it sent none."""
    after: FrameState | None = None
    """The last look after its input, or the page at its failure."""
    targets: dict[Locator, SearchedFrame] = field(default_factory=dict)
    waits: list[tuple[float, str]] = field(default_factory=list)
    acted_at: float | None = None
    password: str | None = None
    """One that is written out in the line."""

    @property
    def source(self) -> str:
        return without_password(self.line.statement, is_known=self.password is not None)


class LineHistory(Observer):
    def __init__(self, options: RunOptions) -> None:
        self._pool, self._secrets = options.worker.pool, options.worker.secrets
        self.records: list[LineRecord] = []
        """Those of the script's lines and of sign-ins, in the order in which they ended."""
        self.planned: list[Line] = []
        self._running: dict[UserSession, LineRecord] = {}

    def before_run(self, lines: Sequence[Line]) -> None:
        self.planned += lines

    def before_dispatch(self, line: Line, session: UserSession) -> None:
        record = self._running[session] = LineRecord(line, session, time.monotonic())
        record.scope = session.context.test if session.context else None

    def on_search(self, ctx: CommandContext, locator: Locator, top: SearchedFrame) -> None:
        if not (record := self._running.get(ctx.session)):
            return
        state = FrameState.of(top, ctx.context.test.page_log)
        if record.acted_at is not None:
            record.after = state
            return
        record.last = state
        if not record.first or record.first.agent != state.agent:
            record.first = state
        if locator in ctx.command.locators:
            record.targets[locator] = top

    def on_wait(self, ctx: CommandContext, cause: str) -> None:
        record = self._running.get(ctx.session)
        if record and cause and len(record.waits) < _MAX_WAITS and cause not in (one for _, one in record.waits[-1:]):
            record.waits.append((time.monotonic(), cause))

    def on_written_password(self, ctx: CommandContext) -> None:
        if record := self._running.get(ctx.session):
            record.password = ctx.command.values[0]

    def secrets(self) -> Secrets:
        """The run's, and the passwords that the script holds. One that is a plain word may be the page's own too."""
        passwords = {one.password or "" for one in self.records}
        if not (telling := [one for one in passwords if len(one) >= _MIN_PASSWORD and not one.isalpha()]):
            return self._secrets
        secrets = Secrets()
        for value in (*self._secrets.values, *telling):
            secrets.add(value)
        return secrets

    async def before_input(self, ctx: CommandContext) -> None:
        if (record := self._running.get(ctx.session)) and record.acted_at is None:
            record.acted_at = time.monotonic()

    def after_line(
        self, step: PlannedStep, line: Line, session: UserSession, result: CommandResult, numbers: Numbers
    ) -> None:
        record = self._running.pop(session, None)
        if not record or record.line is not line:
            record = LineRecord(line, session, time.monotonic())
        record.step, record.result, record.ended = step, result, time.monotonic()
        record.scope = session.context.test if session.context else record.scope
        self.records.append(record)

    def on_failure(self, outcome: Outcome, step: StepResult, numbers: Numbers) -> None:
        record = self.record_of(outcome.result)
        if record and outcome.ctx.session.context and not outcome.is_page_hung:
            record.after = self._pool.run(self.look(outcome.ctx)) or record.after

    def record_of(self, result: CommandResult) -> LineRecord | None:
        return next((record for record in reversed(self.records) if record.result is result), None)

    async def look(self, ctx: CommandContext) -> FrameState | None:
        """The page as it is now, recorded whole."""
        from pytest_aite.engine.locators.capture import take_screenshot
        from pytest_aite.engine.locators.readiness import Readiness
        from pytest_aite.engine.locators.search import Query, search_as_it_is

        ctx, state = ctx.for_another(NO_COMMAND, 0), None
        with contextlib.suppress(Failure, BrowserError):
            result = await search_as_it_is(ctx, Query(records_whole=True), Readiness.ANY, None)
            state = FrameState.of(result.top.as_searched(), ctx.context.test.page_log)
            if state.document and state.document.has_unread_canvas:
                state.screenshot = await take_screenshot(ctx.context, ctx.secrets)
        return state
