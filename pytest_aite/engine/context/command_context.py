"""One command while it runs, and the one loop in which commands wait."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pytest_aite.browser import errors
from pytest_aite.browser.input import Point
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.command import Command
from pytest_aite.engine.context.failure import Failure, RetryLater, failure_for
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.lock_slots import LockSlot
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.grammar import Family, Verb
from pytest_aite.language.plan import Line
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import CommandResult, Repair

if TYPE_CHECKING:
    from pytest_aite.browser.agent.client import Agent
    from pytest_aite.browser.context import Context
    from pytest_aite.browser.page import Page

T = TypeVar("T")

_DISMISS_POLL_SECONDS = 0.1
ANSWER_SECONDS = 5.0
"""The least time that a busy page gets for a question, however near the deadline is."""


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


@dataclass(frozen=True, slots=True)
class SearchedFrame:
    agent: str
    url: str
    matches: list[int]
    children: dict[int, SearchedFrame]
    """By the agent's numbers for their iframes."""


class CommandObserver:
    """Hears what a command does to the page. These run on the browser's loop, and may raise Failure to stop it.

    One that takes time adds that to `ctx.deadline`. `Observer` has the hooks between commands too.
    """

    async def before_command(self, ctx: CommandContext) -> None:
        pass

    def on_search(self, ctx: CommandContext, locator: Locator, top: SearchedFrame) -> None:
        """A page that is ready has been searched."""

    def on_written_password(self, ctx: CommandContext) -> None:
        """The command is about to put a text that stands in the script into a password field."""

    def on_wait(self, ctx: CommandContext, cause: str) -> None:
        pass

    async def while_waiting(self, ctx: CommandContext) -> bool:
        """After each attempt that has not succeeded. Whether the next is to be made at once."""
        return False

    async def on_element(self, ctx: CommandContext, agent: Agent, element: int) -> None:
        """An action has found its element."""

    async def on_repair(self, ctx: CommandContext, repair: Repair, proposal: Locator) -> None:
        pass

    async def before_page_change(self, ctx: CommandContext) -> None:
        """Before the command scrolls, or does anything else that shows."""

    async def before_move(self, ctx: CommandContext, point: Point) -> bool:
        """Whether it has taken time, so that the element must be found in its place again."""
        return False

    async def after_move(self, ctx: CommandContext, *, will_click: bool) -> None:
        pass

    async def before_activation(self, ctx: CommandContext, agent: Agent, element: int, *, is_key: bool) -> None:
        """Before a left click, Enter or Space."""

    async def before_accepting(self, ctx: CommandContext, question: str) -> None:
        """Before a confirm or a prompt is accepted."""

    async def before_input(self, ctx: CommandContext) -> None:
        """Just before the action takes effect."""

    async def before_key(self, ctx: CommandContext, *, is_secret: bool) -> bool:
        """Whether it wants to hear of the next key too. Otherwise several may be sent at once."""
        return False

    async def on_drag(self, ctx: CommandContext, point: Point) -> None:
        pass


@dataclass
class RunningTest:
    """What all the commands of one test share."""

    options: RunOptions
    observers: Sequence[CommandObserver]
    timeout: float
    artifacts: Artifacts
    file: str
    """The one beside which its baselines are kept."""
    masks: list[Locator] = field(default_factory=list)
    typed_values: dict[str, str] = field(default_factory=dict)
    """What must not get into a lock, each with the word that stands for it there."""
    rechecks: defaultdict[UserSession, list[Recheck]] = field(default_factory=lambda: defaultdict(list))
    dismissals: list[Locator] = field(default_factory=list)
    """The targets of its `dismiss` headers."""
    has_only_requests: bool = False
    """The lines that are being run need no page."""
    backs_up_cookies: bool = False
    is_in_cleanup: bool = False

    @property
    def is_stopping(self) -> bool:
        """Something has interrupted it, so its cleanups have little time, no screenshot and no diagnosis."""
        return self.options.worker.pool.wait_limits.deadline is not None


class CommandContext:
    def __init__(
        self, test: RunningTest, session: UserSession, command: Command, timeout: float, result: CommandResult
    ) -> None:
        self.test, self.session, self.command, self.timeout, self.result = test, session, command, timeout, result
        self.options, self.secrets = test.options, test.options.worker.secrets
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
        assert self.session.context, "the runner opens a context before any command that needs one"
        return self.session.context

    @property
    def page(self) -> Page:
        return self.context.page

    @property
    def verb(self) -> Verb:
        return VERBS[self.command.statement.keyword]

    @property
    def is_input(self) -> bool:
        return self.verb.family is Family.INPUT

    @property
    def rechecks(self) -> list[Recheck]:
        return self.test.rechecks[self.session]

    def for_another(self, command: Command, timeout: float) -> CommandContext:
        """For a command that this one runs, and that is in no result."""
        return CommandContext(self.test, self.session, command, timeout, CommandResult(file="", line=0, source=""))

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

    async def notify(self, hook: Callable[[CommandObserver], Awaitable[bool | None]]) -> bool:
        """Calls the hook of each observer in turn. Whether any answered True."""
        return any([await hook(observer) for observer in self.test.observers])

    def note_wait(self, cause: str) -> None:
        for observer in self.test.observers:
            observer.on_wait(self, cause)

    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Make attempts until one does not raise RetryLater. The last begins no earlier than the deadline."""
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
            if waiting.is_due or await self.notify(lambda observer: observer.while_waiting(self)):
                continue
            if is_last:
                raise await _explained(waiting)
            self.note_wait(waiting.message)
            if self.has_looked_unwatched and not self.is_watching:
                self.is_watching = True
                continue
            pause = self.time_left if waiting.retry_in is None else min(waiting.retry_in, self.time_left)
            # An agent tells of a change only if that is one for the command's own target.
            pause = min(pause, _DISMISS_POLL_SECONDS) if self.test.dismissals else pause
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
