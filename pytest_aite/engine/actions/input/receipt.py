"""Sends input once, and learns from the input interceptors in the page where it went."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable
from types import TracebackType

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent.messages import AgentEvent
from pytest_aite.browser.errors import AgentGone, DialogOpen, NoAnswer, PageClosed, ProtocolError
from pytest_aite.browser.page import Page
from pytest_aite.engine.context.command_context import ANSWER_SECONDS, CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.lookup import read_texts
from pytest_aite.results import Reason

_tokens = itertools.count(1)


class InputReceipt:
    """While it is entered, it hears what the input interceptors report."""

    def __init__(self, ctx: CommandContext, page: Page, agent: Agent) -> None:
        self.token = next(_tokens)
        self.landed = 0
        self.refusal: str | None = None
        self.is_cut_short = False
        """The input raised a dialog or closed the tab."""
        self.is_flushed = False
        """The agent has answered since the input was handled."""
        self._ctx, self._page, self._agent = ctx, page, agent
        self._context = ctx.context

    def __enter__(self) -> InputReceipt:
        self._context.test.agent_listeners.append(self._hear)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._context.test.agent_listeners.remove(self._hear)

    def _hear(self, event: AgentEvent) -> None:
        if event.name == "landed" and event.data.get("token") == self.token:
            self.landed += event.data["count"]
            self._ctx.has_acted = True
        elif event.name == "refused":
            self.refusal = self.refusal or str(event.data.get("cause"))

    async def handled(self, sent: Awaitable[object]) -> None:
        try:
            await self._ctx.answer(sent, self._page)
        except (DialogOpen, PageClosed):
            self.is_cut_short = True
        except ProtocolError:
            # Chrome says so of input whose page went away as it was handled. The interceptor knows if it landed.
            pass

    async def account_for(self, sent: int) -> None:
        """Returns once it is known how much of the input landed. Raises Failure if that cannot be known."""
        if self.landed >= sent:
            return
        # Its reports come before this answer.
        disarmed = self._agent.disarm()
        limit = time.monotonic() + ANSWER_SECONDS
        while self.landed < sent and not (disarmed.done() and not disarmed.exception()) and time.monotonic() < limit:
            if self.refusal and disarmed.done():
                break
            if self._page.has_crashed or self._context.is_lost:
                break
            wakers = [self._context.changes.next(), *([] if disarmed.done() else [disarmed])]
            await asyncio.wait(wakers, timeout=limit - time.monotonic(), return_when=asyncio.FIRST_COMPLETED)
        is_heard = self.is_flushed = disarmed.done() and not disarmed.exception()
        if self.landed >= sent:
            return
        if not self.is_cut_short and (self.refusal or is_heard):
            if self.refusal or all(frame.agent for frame in self._page.frames.by_id.values()):
                return
            raise Failure(Reason.NOT_VISIBLE, "a frame that cannot be read came in the way and may have got the input")
        if self.landed and self.is_cut_short:
            return
        if not self._page.is_closed:
            self._page.raise_if_blocked()
        raise Failure(
            Reason.NAVIGATION,
            "the page went out of reach as the input was sent. It may have arrived, so it is not sent again",
        )


async def before_action(ctx: CommandContext) -> None:
    """Call this as late as can be before an action takes effect."""
    if ctx.has_acted:
        return
    await ctx.notify(lambda observer: observer.before_page_change(ctx))
    await ctx.notify(lambda observer: observer.before_input(ctx))
    remembered = {}
    for locator in ctx.to_remember:
        try:
            remembered[locator] = await read_texts(ctx, locator)
        except (Failure, AgentGone) as error:
            if isinstance(error, RetryLater) and ctx.page.url != "about:blank" and ctx.time_left:
                raise
            remembered[locator] = []
    ctx.session.texts_before_action = remembered
    if ctx.session.context:
        ctx.context.test.inflight.loading.note_action()
    ctx.session.last_action_began_at = ctx.session.last_action_at = time.monotonic()


async def after_input(ctx: CommandContext, page: Page, agent: Agent | None = None, *, is_flushed: bool = False) -> None:
    """Wait until what the input did at once has been reported: a navigation, a request, an error."""
    if is_flushed:
        ctx.session.last_action_at = time.monotonic()
        return
    barrier = agent.disarm() if agent and agent.is_linked else (agent or page).driver.flush_events()

    def is_navigating() -> bool:
        # Chrome holds back questions to a page that is being left.
        return any(frame.pending_url and frame.agent is agent for frame in page.frames.by_id.values())

    with contextlib.suppress(DialogOpen, PageClosed, ProtocolError, NoAnswer, AgentGone):
        await ctx.answer_unless(lambda: page.frames.main.pending_url or is_navigating(), barrier, page)
    ctx.session.last_action_at = time.monotonic()
