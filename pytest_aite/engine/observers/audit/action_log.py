"""What each action since the last `start` or `goto` did to the page. It is kept only in a test that audits."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pytest_aite.audit.facts import Control, PageSnapshot
from pytest_aite.audit.visit import Action
from pytest_aite.browser import events
from pytest_aite.browser.driver import FileChooserOpened
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.page import Page
from pytest_aite.diagnosis.relevance import THROWN
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.observers.audit.idle import LOADING_SECONDS, IdleWaiter, Reading, read
from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.results.records import ResourceType
from pytest_aite.support.secrets import HIDDEN

if TYPE_CHECKING:
    from pytest_aite.browser.agent.client import Agent
    from pytest_aite.browser.context import Context

REACTION_SECONDS = 1.0
"""How long an action that seems to have done nothing is watched."""
_OUTER_EVENTS = (events.DialogOpened, events.WindowOpened, FileChooserOpened, events.DownloadRequested)
_MAX_STEPS = 200
_FRESH_SECONDS = 0.05


@dataclass
class _Open:
    """A step whose outcome has not been read yet."""

    ctx: CommandContext
    step: Action
    began: float
    pages: int


class ActionLog:
    def __init__(self) -> None:
        self.idle = IdleWaiter()
        self.steps: list[Action] = []
        self.since = 0.0
        self.frozen_for = 0.0
        self._open: _Open | None = None
        self._context: Context | None = None
        self._latest: tuple[float, PageSnapshot] | None = None

    async def begin(self, ctx: CommandContext) -> None:
        """Before each command."""
        keyword = ctx.command.statement.keyword
        family = VERBS[keyword].family if keyword in VERBS else None
        if ctx.context is not self._context:
            self._context = ctx.context
            ctx.context.test.page_listeners.append(self._hear)
        latest, self._latest = self._latest, None
        if has_trait(keyword, Trait.OPENS_URL):
            self.steps, self.since, self.frozen_for, self._open = [], time.monotonic(), 0, None
        elif (
            family in (Family.INPUT, Family.NAVIGATION) or has_trait(keyword, Trait.SWITCHES_TAB)
        ) and ctx.page.url != "about:blank":
            # A page that cannot be read is for the command itself to complain of.
            with contextlib.suppress(Failure, BrowserError):
                is_fresh = latest and time.monotonic() - latest[0] < _FRESH_SECONDS
                before = latest[1] if latest and is_fresh else await self.look(ctx, PageSnapshot)
                self._latest = None
                if family is not Family.WINDOW:
                    step = Action(keyword, _value_of(ctx), None, before, before)
                    self._open = _Open(ctx, step, time.monotonic(), len(ctx.context.pages))
            ctx.restart_clock()

    async def note_target(self, ctx: CommandContext, agent: Agent, element: int) -> None:
        if self._is_ahead(ctx) and self._open and agent is ctx.page.frames.main.agent:
            facts = await ctx.answer(agent.read_control(element))
            self._open.step.control = Control.model_validate(facts) if facts else None

    async def note_start(self, ctx: CommandContext) -> None:
        """Scrolling to a control, and pointing at it, are no effects of pressing it."""
        if self._is_ahead(ctx) and self._open and self._open.step.is_click:
            self._open.step.before = self._noted(await read(ctx, PageSnapshot))
            self._open.began = time.monotonic()

    async def look(
        self, ctx: CommandContext, kind: type[Reading], seconds: float = LOADING_SECONDS, linger: float = 0
    ) -> Reading:
        """The idle page, and at least `linger` after the last action. Raises Failure or BrowserError."""
        pending, self._open = self._open, None
        if pending and not _has_acted(pending.ctx):
            pending = None

        def is_early(reading: PageSnapshot) -> bool:
            self._noted(reading)
            elapsed = time.monotonic() - ctx.session.last_action_at
            return bool(pending and elapsed < REACTION_SECONDS and _seems_idle(self._outcome(pending, reading)))

        self._open = pending
        try:
            reading = await self.idle.await_idle(ctx, kind, seconds=seconds, is_early=is_early)
        finally:
            # Behind one of the browser's dialogs, the outcome is still to come.
            self._open = pending if ctx.context.dialogs else None
        if pending:
            self.steps = [*self.steps[-_MAX_STEPS:], self._outcome(pending, reading)]
        if (left := ctx.session.last_action_at + linger - time.monotonic()) > 0:
            await asyncio.sleep(left)
            reading = await self.idle.await_idle(ctx, kind, seconds=seconds, is_early=lambda reading: False)
        self._latest = (time.monotonic(), self._noted(reading))
        return reading

    @property
    def before_last_click(self) -> PageSnapshot | None:
        """If the last action was a click, and its outcome is still unread."""
        return self._open.step.before if self._open and self._open.step.is_click else None

    def _noted(self, reading: Reading) -> Reading:
        self.frozen_for = max(self.frozen_for, reading.frozen_for)
        return reading

    def _is_ahead(self, ctx: CommandContext) -> bool:
        return self._open is not None and self._open.ctx is ctx and not ctx.has_acted

    def _hear(self, page: Page, event: events.Event) -> None:
        if self._open and isinstance(event, _OUTER_EVENTS):
            self._open.step.has_outer_effect = True

    def _outcome(self, pending: _Open, after: PageSnapshot) -> Action:
        context = pending.ctx.context
        made = (one for one in context.test.network.requests() if one.began >= pending.began)
        return dataclasses.replace(
            pending.step,
            after=after,
            has_thrown=any(one.at >= pending.began and one.kind in THROWN for one in context.test.console.messages()),
            requests=[
                one
                for one in made
                if one.kind not in (ResourceType.IMAGE, ResourceType.FONT) and "favicon" not in one.url
            ],
            has_outer_effect=pending.step.has_outer_effect or len(context.pages) != pending.pages,
        )


def _has_acted(ctx: CommandContext) -> bool:
    """`check` leaves a checked box alone, and an optional click may be skipped."""
    return ctx.has_acted or not ctx.is_input or has_trait(ctx.command.statement.keyword, Trait.HAS_NO_RECEIPT)


def _value_of(ctx: CommandContext) -> str:
    if ctx.command.statement.keyword == "press":
        return str(ctx.command.values[0].key)
    value = next(iter(ctx.command.values), "")
    return HIDDEN if ctx.secrets.are_in(str(value)) else str(value)


def _seems_idle(step: Action) -> bool:
    control, before, after = step.control, step.before, step.after
    is_meant_to_act = (
        step.is_click or step.is_enter or step.verb == "select" or (step.value == "Escape" and before.dialogs)
    )
    now = control and after.control(control.id)
    has_switched = control and now and control.is_checked != now.is_checked
    is_same = (before.document, before.url, before.text, before.shown) == (
        after.document,
        after.url,
        after.text,
        after.shown,
    )
    return bool(is_meant_to_act and is_same and not has_switched and not step.has_outer_effect)
