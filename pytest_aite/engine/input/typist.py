"""Gets keys, and changes that take no keys, to a field exactly once."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.errors import AgentGone
from pytest_aite.browser.keyboard import Stroke
from pytest_aite.browser.tab import Tab
from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.input.delivery import Delivery, after_input, before_action
from pytest_aite.engine.input.reach import Chosen
from pytest_aite.engine.page import Need
from pytest_aite.engine.settling import settle_new_document
from pytest_aite.engine.targets.search import Query, search
from pytest_aite.language.keys import MODIFIERS
from pytest_aite.results import Reason

_RETRY_SECONDS = 0.1
_KEYS_AT_ONCE = 32


class Typist:
    """Sends each stroke until it lands, and never after that."""

    def __init__(self, call: Call, strokes: list[Stroke], *, is_secret: bool = False, is_progress: bool = True) -> None:
        """Keys that each attempt sends anew are no progress: if they gave it time, a command might never end."""
        self.left = strokes
        self.has_begun = False
        self.is_cut_short = False
        self.value_before: str | None = None
        self._call, self.is_secret, self._is_progress = call, is_secret, is_progress
        self._may_hurry = False

    async def send_to(self, chosen: Chosen, purpose: str) -> None:
        """One attempt. `purpose` is "press", or "replace" to type over the content."""

        async def arm(token: int) -> None:
            params: Json = {"token": token, "count": len(self.left), "isSecret": self.is_secret}
            params |= {"choice": chosen.choice(), "purpose": "resume" if self.has_begun else purpose}
            focus = await self._call.ask(chosen.view.agent, "focusForKeys", params)
            if focus["state"] == "picked":
                raise NotYet(Reason.NOT_ENABLED, f"{chosen.name} keeps changing its type", retry_in=0)
            require_usable(self._call, chosen, focus["state"])
            if not self.has_begun:
                self.value_before = focus["value"]
            # Keys that strayed into another frame and back would land out of order.
            self._may_hurry = focus["is_free_text"] and not self.has_begun and len(chosen.tab.frames.by_id) == 1

        await self._send(chosen.tab, chosen.view.agent, arm)

    async def send_to_focus(self, focused: Chosen, *, is_text: bool) -> None:
        """One attempt. The keys follow the focus, wherever in that frame it goes."""

        async def arm(token: int) -> None:
            params = {"token": token, "count": len(self.left), "isText": is_text, "isSecret": self.is_secret}
            params["hasBegun"] = self.has_begun
            await self._call.ask(focused.view.agent, "awaitKeysAtFocus", params)

        if not self.has_begun:
            self.value_before = focused.facts["value"]
        await self._send(focused.tab, focused.view.agent, arm)

    def _next_strokes(self, sent: int) -> list[Stroke]:
        """Keys that are sent at once give the page's timers no turn, so only the letters of one word are."""
        strokes = self.left[sent : sent + (_KEYS_AT_ONCE if self._may_hurry else 1)]
        return strokes[: next((at for at, one in enumerate(strokes, 1) if not one.key.isalnum()), None)]

    async def _send(self, tab: Tab, agent: Agent, arm: Callable[[int], Awaitable[None]]) -> None:
        call = self._call
        while self.left and not self.is_cut_short:
            with Delivery(call, tab, agent) as delivery:
                if not self.has_begun:
                    await before_action(call)
                await arm(delivery.token)
                sent = 0
                while sent < len(self.left):
                    strokes = self._next_strokes(sent)
                    if call.stage.presenter:
                        strokes = strokes[:1]
                        await call.stage.presenter.between_keys(call, is_secret=self.is_secret)
                    events = (event for stroke in strokes for event in stroke.events())
                    await delivery.handled(asyncio.gather(*map(tab.session.send, events)))
                    sent += len(strokes)
                    if delivery.refusal or delivery.is_cut_short or not agent.is_linked:
                        break
                    if sent < len(self.left):
                        # On a busy machine Chrome lets the next key overtake a timer that the last one has set.
                        with contextlib.suppress(AgentGone):
                            await delivery.handled(agent.ask("dueTimers"))
                        if delivery.is_cut_short or not agent.is_linked:
                            break
                # The guards let a lone modifier pass without a word.
                is_modifier = self.left[0].key in MODIFIERS
                await delivery.account_for(0 if is_modifier else sent)
            landed = sent if is_modifier else delivery.landed
            self.left, self.is_cut_short = self.left[landed:], delivery.is_cut_short
            self.has_begun |= landed > 0
            if landed and self._is_progress:
                # Typing a long text is no waiting.
                call.restart_clock()
            if self.left and delivery.refusal == "full":
                await call.ask(agent, "awaitNextBox")
            elif self.left and not self.is_cut_short and delivery.refusal != "reformatting":
                call.result.retries += 1
                raise NotYet(Reason.NOT_ENABLED, "the page keeps moving the focus away", retry_in=0 if landed else 0.02)
        if self.left:
            reason = Reason.NAVIGATION if tab.is_closed else Reason.DIALOG
            raise Failure(reason, "the page stopped the typing before its end")
        await after_input(call, tab, agent)


def require_usable(call: Call, chosen: Chosen, state: str) -> None:
    if state == "replaced":
        call.result.retries += 1
        raise NotYet(Reason.TIMEOUT, f"{chosen.name} keeps being replaced", retry_in=0)
    if state in ("read-only", "unfocusable"):
        cause = "is read-only" if state == "read-only" else "does not take the focus"
        raise NotYet(Reason.NOT_ENABLED, f"{chosen.name} {cause}", retry_in=_RETRY_SECONDS)


async def focused_element(call: Call) -> Chosen:
    survey = await search(call, Query(), Need.SETTLED, "stir")
    view = survey.top
    while (focus := await call.ask(view.agent, "readFocus"))["is_frame"]:
        inner = next((child for child in view.children if child.holder and child.holder["id"] == focus["id"]), None)
        if inner is None:
            gap = next(iter(view.gaps), None)
            cause = f": {gap}" if gap else ""
            raise NotYet(
                gap.reason if gap else Reason.NOT_VISIBLE, f"the focus is in a frame that cannot be read{cause}"
            )
        view = inner
    await settle_new_document(call, view.agent)
    return Chosen("the focused element", survey.tab, view, focus, is_searched=False)


async def change_once(call: Call, chosen: Chosen, method: str, params: Json) -> Json:
    """Ask the agent for a change that must not be asked for again if its answer is lost."""
    with Delivery(call, chosen.tab, chosen.view.agent) as delivery:
        answer = chosen.view.agent.ask(method, {**params, "token": delivery.token})
        with contextlib.suppress(AgentGone):
            await delivery.handled(asyncio.shield(answer))
        if answer.done() and not answer.exception() and answer.result()["state"] != "ready":
            return dict(answer.result())
        await delivery.account_for(1)
    await after_input(call, chosen.tab, chosen.view.agent)
    return {"state": "ready" if delivery.landed else "replaced"}
