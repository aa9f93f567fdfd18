"""Gets keys, and changes that take no keys, to a field exactly once."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent_types import FieldChange
from pytest_aite.browser.errors import AgentGone
from pytest_aite.browser.input import Stroke
from pytest_aite.browser.page import Page
from pytest_aite.engine.actions.input.actionability import ElementHandle
from pytest_aite.engine.actions.input.receipt import InputReceipt, after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.locators.focus import focused_frame
from pytest_aite.engine.locators.settling import settle_new_document
from pytest_aite.language.keys import MODIFIERS
from pytest_aite.results import Reason

_RETRY_SECONDS = 0.1
_KEYS_AT_ONCE = 32


class TextInput:
    """Sends each stroke until it lands, and never after that."""

    def __init__(
        self, ctx: CommandContext, strokes: list[Stroke], *, is_secret: bool = False, is_progress: bool = True
    ) -> None:
        """Keys that each attempt sends anew are no progress: if they gave it time, a command might never end."""
        self.left = strokes
        self.has_begun = False
        self.is_cut_short = False
        self.value_before: str | None = None
        self._ctx, self.is_secret, self._is_progress = ctx, is_secret, is_progress
        self._may_hurry = self._has_no_timers = False

    async def send_to(self, element: ElementHandle, purpose: str) -> None:
        """One attempt. `purpose` is "press", or "replace" to type over the content."""

        async def arm(token: int) -> None:
            given = element.choice(), token, len(self.left), "resume" if self.has_begun else purpose
            focus = await self._ctx.answer(element.view.agent.focus_for_keys(*given, is_secret=self.is_secret))
            if focus["state"] == "picked":
                raise RetryLater(Reason.NOT_ENABLED, f"{element.name} keeps changing its type", retry_in=0)
            require_usable(self._ctx, element, focus["state"])
            if not self.has_begun:
                self.value_before = focus["value"]
            # Keys that strayed into another frame and back would land out of order.
            self._may_hurry = focus["is_free_text"] and not self.has_begun and len(element.page.frames.by_id) == 1
            self._has_no_timers = focus["has_no_timers"]

        await self._send(element.page, element.view.agent, arm)

    async def send_to_focus(self, focused: ElementHandle, *, is_text: bool) -> None:
        """One attempt. The keys follow the focus, wherever in that frame it goes."""

        async def arm(token: int) -> None:
            facts = {"is_text": is_text, "is_secret": self.is_secret, "has_begun": self.has_begun}
            await self._ctx.answer(focused.view.agent.await_keys_at_focus(token, len(self.left), **facts))

        if not self.has_begun:
            self.value_before = focused.facts["value"]
        await self._send(focused.page, focused.view.agent, arm)

    def _next_strokes(self, sent: int) -> list[Stroke]:
        """Keys that are sent at once give the page's timers no turn, so with timers only one word's letters are."""
        strokes = self.left[sent : sent + (_KEYS_AT_ONCE if self._may_hurry else 1)]
        if self._has_no_timers:
            return strokes
        return strokes[: next((at for at, one in enumerate(strokes, 1) if not one.key.isalnum()), None)]

    async def _send(self, page: Page, agent: Agent, arm: Callable[[int], Awaitable[None]]) -> None:
        ctx, is_flushed = self._ctx, False
        while self.left and not self.is_cut_short:
            with InputReceipt(ctx, page, agent) as receipt:
                if not self.has_begun:
                    await before_action(ctx)
                await arm(receipt.token)
                sent = 0
                while sent < len(self.left):
                    strokes = self._next_strokes(sent)
                    if await ctx.notify(lambda observer: observer.before_key(ctx, is_secret=self.is_secret)):
                        strokes = strokes[:1]
                    await receipt.handled(page.driver.send_input(strokes))
                    sent += len(strokes)
                    if receipt.refusal or receipt.is_cut_short or not agent.is_linked:
                        break
                    if sent < len(self.left):
                        # On a busy machine Chrome lets the next key overtake a timer that the last one has set.
                        with contextlib.suppress(AgentGone):
                            await receipt.handled(agent.due_timers())
                        if receipt.is_cut_short or not agent.is_linked:
                            break
                # The input interceptors let a lone modifier pass without a word.
                is_modifier = self.left[0].key in MODIFIERS
                await receipt.account_for(0 if is_modifier else sent)
            is_flushed = receipt.is_flushed
            landed = sent if is_modifier else receipt.landed
            self.left, self.is_cut_short = self.left[landed:], receipt.is_cut_short
            self.has_begun |= landed > 0
            if landed and self._is_progress:
                # Typing a long text is no waiting.
                ctx.restart_clock()
            if self.left and receipt.refusal == "full":
                await ctx.answer(agent.await_next_box())
            elif self.left and not self.is_cut_short and receipt.refusal != "reformatting":
                ctx.result.retries += 1
                raise RetryLater(
                    Reason.NOT_ENABLED, "the page keeps moving the focus away", retry_in=0 if landed else 0.02
                )
        if self.left:
            reason = Reason.NAVIGATION if page.is_closed else Reason.DIALOG
            raise Failure(reason, "the page stopped the typing before its end")
        await after_input(ctx, page, agent, is_flushed=is_flushed)


def require_usable(ctx: CommandContext, element: ElementHandle, state: str) -> None:
    if state == "replaced":
        ctx.result.retries += 1
        raise RetryLater(Reason.TIMEOUT, f"{element.name} keeps being replaced", retry_in=0)
    if state in ("read-only", "unfocusable"):
        cause = "is read-only" if state == "read-only" else "does not take the focus"
        raise RetryLater(Reason.NOT_ENABLED, f"{element.name} {cause}", retry_in=_RETRY_SECONDS)


async def focused_element(ctx: CommandContext) -> ElementHandle:
    page, view, focus = await focused_frame(ctx)
    await settle_new_document(ctx, view.agent)
    return ElementHandle("the focused element", page, view, focus, is_searched=False)


async def change_once(
    ctx: CommandContext, element: ElementHandle, change: Callable[[int], asyncio.Future[FieldChange]]
) -> FieldChange:
    """Ask the agent for a change that must not be asked for again if its answer is lost. `change` gets a token."""
    with InputReceipt(ctx, element.page, element.view.agent) as receipt:
        element.view.agent.driver.give_user_activation()
        answer = change(receipt.token)
        with contextlib.suppress(AgentGone):
            await receipt.handled(asyncio.shield(answer))
        if answer.done() and not answer.exception() and answer.result()["state"] != "ready":
            return answer.result()
        await receipt.account_for(1)
    await after_input(ctx, element.page, element.view.agent)
    return {"state": "ready" if receipt.landed else "replaced"}
