"""One command while it runs, and the one loop in which commands wait."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pytest_aite.browser import errors
from pytest_aite.browser.file_server import FileServers
from pytest_aite.engine.context.command import Command, Level, Locator
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.lock_slots import LockSlot
from pytest_aite.engine.context.observer import Presenter
from pytest_aite.engine.observers.drawing import Highlight
from pytest_aite.language.grammar import Family
from pytest_aite.language.plan import Line
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import CommandResult, Reason, Repair
from pytest_aite.support.secrets import Secrets

if TYPE_CHECKING:
    from pytest_aite.browser.agent.client import Agent
    from pytest_aite.browser.context import Context
    from pytest_aite.browser.page import Page
    from pytest_aite.engine.context.api_requests import ApiRequestContext
    from pytest_aite.engine.context.cookies import CookieBackup
    from pytest_aite.engine.observers.audit.action_log import ActionLog

T = TypeVar("T")

ANSWER_SECONDS = 5.0
"""The least time that a busy page gets for a question, however near the deadline is."""
_REASONS = {
    errors.Crashed: Reason.CRASHED,
    errors.DialogOpen: Reason.DIALOG,
    errors.NoAnswer: Reason.TIMEOUT,
    errors.BadSelector: Reason.NOT_FOUND,
    errors.AgentGone: Reason.NAVIGATION,
    errors.PageClosed: Reason.NAVIGATION,
    errors.ConnectionLost: Reason.CONNECTION_LOST,
}


@dataclass(frozen=True)
class RepairedLocator:
    """What a repaired target means for the rest of the test."""

    scopes: tuple[Level, ...]
    levels: tuple[Level, ...]
    element: tuple[str, int]
    repair: Repair


class Due(Enum):
    NEXT_ACTION = auto()
    """Or the end of the step, if that comes first."""
    STEP_END = auto()
    TEST_END = auto()


@dataclass(eq=False)
class Recheck:
    """What a command that has passed must still find true later."""

    ctx: CommandContext
    work: Callable[[CommandContext], Awaitable[None]]
    due: Due
    subject: object = None
    """A later check of the same subject takes its place, once an action has come between."""
    is_moot: Callable[[CommandContext], Awaitable[bool]] | None = None
    """Asked after a check of a value, with which the script may have said what the control is to hold now."""
    after_typing: Callable[[CommandContext], Awaitable[None]] | None = None
    """What is left of it once the script goes on to type into another field."""
    made_at: float = field(default_factory=time.monotonic)
    line: tuple[Line, CommandResult] | None = None
    """The script's own, also where a Python check ran the command."""


@dataclass
class Stage:
    """What one test's commands share."""

    base_url: str | None
    testid_attribute: str
    secrets: Secrets
    files: FileServers
    chrome_arguments: tuple[str, ...] = ()
    profile: str | None = None
    objection_to: Callable[[str], str | None] | None = None
    """Given the words on a control or in a dialog, it tells why that may not be pressed."""
    context: Context | None = None
    desk: ApiRequestContext | None = None
    """In place of a context, while the test has only sent requests, or once a cleanup has found that unusable."""
    cookie_backup: CookieBackup | None = None
    is_in_cleanup: bool = False
    is_stopping: bool = False
    """Something has stopped the test, and its cleanups have little time."""
    trail: ActionLog | None = None
    presenter: Presenter | None = None
    asked_url: str | None = None
    """That of the last `start` or `goto`."""
    last_action_began_at: float = 0.0
    last_action_at: float = 0.0
    settled_at: object = None
    """The document, the last action and the count of ended requests when the page was last found settled."""
    rechecks: list[Recheck] = field(default_factory=list)
    texts_before_action: dict[Locator, list[str]] = field(default_factory=dict)
    typed_values: dict[str, str] = field(default_factory=dict)
    """What must not get into a lock, each with the word that stands for it there."""
    repaired_locators: dict[Level, RepairedLocator] = field(default_factory=dict)
    after_dialog: Callable[[], Awaitable[None]] | None = None
    """The rest of a navigation that a dialog has interrupted."""
    picture: asyncio.Task[bytes] | None = None
    """One that is being taken while the next command looks for its element."""
    repair_pictures: list[tuple[Repair, bytes, list[Highlight]]] = field(default_factory=list)


class CommandContext:
    def __init__(self, stage: Stage, command: Command, timeout: float, result: CommandResult) -> None:
        self.stage, self.command, self.timeout, self.result = stage, command, timeout, result
        self.restart_clock()
        self.to_remember: list[Locator] = []
        """Targets whose text a later `wait T text-changes` compares with."""
        self.slots: dict[Locator, LockSlot] = {}
        self.absence_slot: LockSlot | None = None
        self.output: Any = None
        """The value for the variable that the command sets."""
        self.is_skipped = False
        self.has_acted = False
        """Some of its input has reached the page."""
        self.has_awaited_arrivals = self.has_scrolled_to_hidden = False
        self.is_watching = False
        """Agents report when to look again. Most commands need one look, and so that one is made without."""
        self.has_looked_unwatched = False

    def restart_clock(self) -> None:
        self.deadline = time.monotonic() + self.timeout

    @property
    def time_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def context(self) -> Context:
        assert self.stage.context, "the player opens a context before any command that needs one"
        return self.stage.context

    @property
    def page(self) -> Page:
        return self.context.page

    @property
    def is_input(self) -> bool:
        return VERBS[self.command.statement.keyword].family is Family.INPUT

    def warn(self, warning: str) -> None:
        if warning not in self.result.warnings:
            self.result.warnings.append(warning)

    async def answer(self, work: Awaitable[T], page: Page | None = None) -> T:
        """Awaits what a page has to answer. Raises BrowserError if it is blocked or too busy."""
        return cast("T", await self.answer_unless(bool, work, page))

    async def answer_unless(
        self, gives_up: Callable[[], object], work: Awaitable[T], page: Page | None = None
    ) -> T | None:
        page = page or self.page
        try:
            return await page.unless_blocked(work, max(self.time_left, ANSWER_SECONDS), gives_up)
        except errors.NoAnswer:
            if page.is_out_of_reach:
                raise errors.AgentGone(f"{page.frames.main.pending_url} has not answered yet") from None
            raise

    def require_leave_for(self, words: str) -> None:
        if self.stage.objection_to and (objection := self.stage.objection_to(words)):
            raise Failure(Reason.NOT_ALLOWED, objection)

    async def require_leave_to_press(self, agent: Agent, element: int) -> None:
        if self.stage.objection_to:
            asked = agent.text_of_activation(element, is_key=self.command.statement.keyword == "press")
            self.require_leave_for(await self.answer(asked))

    async def await_picture(self) -> None:
        """The last step's picture must not show what this command does."""
        if self.stage.picture:
            await asyncio.wait([self.stage.picture])

    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Make attempts until one does not raise NotYet. The last begins no earlier than the deadline."""
        context = self.context
        while True:
            is_last = not self.time_left
            page_change, traffic_change = context.changes.next(), context.test.inflight.changes.next()
            try:
                return await attempt()
            except RetryLater as obstacle:
                waiting = obstacle
            except (errors.AgentGone, errors.PageClosed) as error:
                self.page.raise_if_blocked()
                waiting = RetryLater(failure_for(error).reason, str(error), retry_in=0.05)
            if waiting.is_due:
                continue
            if is_last:
                raise await _explained(waiting)
            if self.has_looked_unwatched and not self.is_watching:
                self.is_watching = True
                continue
            pause = self.time_left if waiting.retry_in is None else min(waiting.retry_in, self.time_left)
            wakers = [page_change, traffic_change] if waiting.awaits_traffic else [page_change]
            await asyncio.wait(wakers, timeout=pause, return_when=asyncio.FIRST_COMPLETED)


async def _explained(waiting: RetryLater) -> Failure:
    plain = Failure(
        waiting.reason, waiting.message, waiting.wanted, waiting.found, waiting.candidates, waiting.is_absent
    )
    try:
        return await waiting.explain() if waiting.explain else plain
    except (RetryLater, errors.ConnectionLost, errors.NoAnswer):
        return plain


def failure_for(error: errors.BrowserError) -> Failure:
    reason = _REASONS.get(type(error), Reason.INTERNAL)
    hint = ': answer it with "dialog accept" or "dialog dismiss"' if reason is Reason.DIALOG else ""
    return Failure(reason, f"{error}{hint}", is_page_hung=isinstance(error, errors.NoAnswer))
