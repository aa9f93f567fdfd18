"""Sends input once, and learns from the guards in the page where it went."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable
from types import TracebackType

from mycdp import runtime

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.channels.messages import Event
from pytest_aite.browser.errors import AgentGone, DialogOpen, NoAnswer, ProtocolError, TabClosed
from pytest_aite.browser.tab import Tab
from pytest_aite.engine.call import ANSWER_SECONDS, Call
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.targets.lookup import read_texts
from pytest_aite.results import Reason

_tokens = itertools.count(1)


class Delivery:
    """While it is entered, it hears what the guards report."""

    def __init__(self, call: Call, tab: Tab, agent: Agent) -> None:
        self.token = next(_tokens)
        self.landed = 0
        self.refusal: str | None = None
        self.is_cut_short = False
        """The input raised a dialog or closed the tab."""
        self._call, self._tab, self._agent = call, tab, agent
        self._around = call.context.around

    def __enter__(self) -> Delivery:
        self._around.listeners.append(self._hear)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._around.listeners.remove(self._hear)

    def _hear(self, event: Event) -> None:
        if event.name == "landed" and event.data.get("token") == self.token:
            self.landed += event.data["count"]
            self._call.has_acted = True
        elif event.name == "refused":
            self.refusal = self.refusal or str(event.data.get("cause"))

    async def handled(self, sent: Awaitable[object]) -> None:
        try:
            await self._call.answer(sent, self._tab)
        except (DialogOpen, TabClosed):
            self.is_cut_short = True
        except ProtocolError:
            # Chrome says so of input whose page went away as it was handled. The guard knows if it landed.
            pass

    async def account_for(self, sent: int) -> None:
        """Returns once it is known how much of the input landed. Raises Failure if that cannot be known."""
        if self.landed >= sent:
            return
        # Its reports come before this answer.
        disarmed = self._agent.ask("disarm")
        limit = time.monotonic() + ANSWER_SECONDS
        while self.landed < sent and not (disarmed.done() and not disarmed.exception()) and time.monotonic() < limit:
            if self.refusal and disarmed.done():
                break
            if self._tab.has_crashed or self._tab.session.pipe.is_lost:
                break
            wakers = [self._around.changes.next(), *([] if disarmed.done() else [disarmed])]
            await asyncio.wait(wakers, timeout=limit - time.monotonic(), return_when=asyncio.FIRST_COMPLETED)
        if self.landed >= sent:
            return
        is_heard = disarmed.done() and not disarmed.exception()
        if not self.is_cut_short and (self.refusal or is_heard):
            if self.refusal or all(frame.agent for frame in self._tab.frames.by_id.values()):
                return
            raise Failure(Reason.NOT_VISIBLE, "a frame that cannot be read came in the way and may have got the input")
        if self.landed and self.is_cut_short:
            return
        if not self._tab.is_closed:
            self._tab.raise_if_blocked()
        raise Failure(
            Reason.NAVIGATION,
            "the page went out of reach as the input was sent. It may have arrived, so it is not sent again",
        )


async def before_action(call: Call) -> None:
    """Call this as late as can be before an action takes effect."""
    if call.has_acted:
        return
    await call.await_picture()
    if call.stage.trail:
        await call.stage.trail.note_start(call)
    remembered = {}
    for locator in call.to_remember:
        try:
            remembered[locator] = await read_texts(call, locator)
        except (Failure, AgentGone) as error:
            if isinstance(error, NotYet) and call.tab.url != "about:blank" and call.time_left:
                raise
            remembered[locator] = []
    call.stage.texts_before_action = remembered
    if call.stage.context:
        call.context.around.traffic.loading.note_action()
    call.stage.last_action_began_at = call.stage.last_action_at = time.monotonic()


async def after_input(call: Call, tab: Tab, agent: Agent | None = None) -> None:
    """Wait until what the input did at once has been reported: a navigation, a request, an error."""
    session = agent.session if agent else tab.session
    barrier = agent.ask("disarm") if agent and agent.is_linked else session.send(runtime.evaluate("0"))

    def is_navigating() -> bool:
        # Chrome holds back questions to a page that is being left.
        return any(frame.heading_to and frame.agent is agent for frame in tab.frames.by_id.values())

    with contextlib.suppress(DialogOpen, TabClosed, ProtocolError, NoAnswer, AgentGone):
        await call.answer(barrier, tab, lambda: tab.frames.main.heading_to or is_navigating())
    call.stage.last_action_at = time.monotonic()
