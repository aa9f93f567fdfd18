"""`type` and `press`."""

from __future__ import annotations

import contextlib

from pytest_aite.browser.errors import AgentGone, DialogOpen, TabClosed
from pytest_aite.browser.keyboard import Stroke, strokes_for
from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.input.delivery import before_action
from pytest_aite.engine.input.holding import require_held
from pytest_aite.engine.input.reach import Chosen, Reach, choose
from pytest_aite.engine.input.typed_field import TypedField, select_all
from pytest_aite.engine.input.typist import Typist, change_once, focused_element, require_usable
from pytest_aite.results import Reason
from pytest_aite.support.secrets import MIN_SECRET_LENGTH

_TYPED_KINDS = ("text", "editor", "custom")
_FORMATS = {"date": "2031-04-09", "time": "14:30", "datetime-local": "2031-04-09T14:30", "month": "2031-04"}
_FORMATS |= {"week": "2031-W15", "color": "#ff8800", "range": "a value on one of its steps"}


async def press(call: Call) -> None:
    chord = call.command.values[0]
    typist, reach = Typist(call, [Stroke(chord.key, chord.held)]), Reach(call)

    async def require_leave(chosen: Chosen) -> None:
        if chord.key in ("Enter", "Space", " "):
            await call.require_leave_to_press(chosen.view.agent, chosen.facts["id"])

    async def attempt() -> None:
        if not call.command.locators:
            focused = await focused_element(call)
            await require_leave(focused)
            await typist.send_to_focus(focused, is_text=False)
            return
        chosen = await choose(call, call.command.locator)
        await require_leave(chosen)
        await reach.rest_on(chosen, is_for_keys=True)
        await typist.send_to(chosen, "press")

    await call.until(attempt)


async def type_text(call: Call) -> None:
    text = call.command.values[0].replace("\r\n", "\n")
    typist = Typist(call, strokes_for(text) or [Stroke("Delete")], is_secret=call.stage.secrets.are_in(text))
    filling = _Filling(call, typist, text)
    chosen = await call.until(filling.of_target if call.command.locators else filling.at_focus)
    if chosen.facts["kind"] not in (*_TYPED_KINDS, "picked") or typist.is_cut_short:
        return
    adds = bool(text) and not call.command.locators
    field = TypedField(chosen, text, typist.value_before or "", is_secret=typist.is_secret, adds=adds)
    if call.command.statement.says("unverified"):
        with contextlib.suppress(AgentGone, TabClosed, DialogOpen):
            await field.read(call)
    else:
        await require_held(
            call,
            chosen,
            field.confirm,
            again=lambda: not adds and not field.is_code,
            lasting=field.confirm_not_emptied,
        )


class _Filling:
    def __init__(self, call: Call, typist: Typist, text: str) -> None:
        self._call, self._typist, self._text = call, typist, text
        self._reach = Reach(call)
        self._chosen: Chosen | None = None

    async def at_focus(self) -> Chosen:
        call, typist = self._call, self._typist
        chosen = await focused_element(call)
        kind = chosen.facts["kind"]
        self._note_password(chosen)
        if not typist.has_begun:
            takes_no_text = kind == "other" and (chosen.facts["is_body"] or chosen.facts["is_pressed"])
            if takes_no_text or (not self._text and kind not in (*_TYPED_KINDS, "picked")):
                raise NotYet(Reason.NOT_FOUND, "no field has the focus: name one, or use press for a page's shortcuts")
            require_usable(call, chosen, "read-only" if chosen.facts["is_read_only"] else "ready")
        if kind == "picked" and not typist.has_begun:
            await self._set_picked(chosen)
        elif self._text:
            await typist.send_to_focus(chosen, is_text=True)
        else:
            await typist.send_to(chosen, "replace")
        return chosen

    async def of_target(self) -> Chosen:
        call, typist = self._call, self._typist
        if self._chosen and typist.has_begun:
            if not self._chosen.view.agent.is_linked:
                raise Failure(Reason.NAVIGATION, f"the page was left with {len(typist.left)} keys to go")
            await typist.send_to(self._chosen, "replace")
            return self._chosen
        facts = ("kind", "is_textarea", "has_key_field", "is_password")
        chosen = self._chosen = await choose(call, call.command.locator, *facts)
        self._note_password(chosen)
        kind = chosen.facts["kind"]
        if kind not in (*_TYPED_KINDS, "picked"):
            hint = {"select": ": use select", "combobox": ": use select", "file": ": use upload"}.get(kind, "")
            raise NotYet(Reason.NOT_ENABLED, f"{chosen.name} is no field that takes text{hint}")
        await self._reach.rest_on(chosen, is_for_keys=True)
        if kind == "picked":
            await self._set_picked(chosen)
            return chosen
        if kind == "editor" or chosen.facts["is_textarea"]:
            await select_all(call, chosen)
        if chosen.facts["has_key_field"] and "\n" in self._text:
            params = {"choice": chosen.choice(), "text": self._text, "isSecret": self._typist.is_secret}
            if (await change_once(call, chosen, "pasteLines", params))["state"] == "ready":
                return chosen
        await typist.send_to(chosen, "replace")
        return chosen

    def _note_password(self, chosen: Chosen) -> None:
        if chosen.facts["is_password"] and (values := self._call.command.typed_variables) and self._text:
            self._typist.is_secret = True
            for value in (value for value in values if len(value.strip()) >= MIN_SECRET_LENGTH):
                self._call.stage.secrets.add(value)

    async def _set_picked(self, chosen: Chosen) -> None:
        call = self._call
        await before_action(call)
        params = {"choice": chosen.choice(), "text": self._text, "isSecret": self._typist.is_secret}
        outcome = await change_once(call, chosen, "setPicked", params)
        require_usable(call, chosen, outcome["state"])
        if outcome["state"] == "refused":
            message = f"{chosen.name} is a {outcome['type']} field, which takes {_FORMATS[outcome['type']]}"
            raise Failure(Reason.MISMATCH, message, self._text)
