"""`type` and `press`."""

from __future__ import annotations

import contextlib

from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.errors import AgentGone, DialogOpen, TabClosed
from pytest_aite.browser.keyboard import SELECT_ALL_MODIFIER, Stroke, strokes_for
from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.input.delivery import before_action
from pytest_aite.engine.input.holding import require_held
from pytest_aite.engine.input.reach import Chosen, Reach, choose
from pytest_aite.engine.input.typist import Typist, change_once, focused_element, require_usable
from pytest_aite.engine.values.secrets import HIDDEN
from pytest_aite.engine.values.typed_text import editor_holds, field_contains, field_holds
from pytest_aite.results import Reason

_TYPED_KINDS = ("text", "editor", "custom")
_FORMATS = {"date": "2031-04-09", "time": "14:30", "datetime-local": "2031-04-09T14:30", "month": "2031-04"}
_FORMATS |= {"week": "2031-W15", "color": "#ff8800", "range": "a value on one of its steps"}
_RETRY_SECONDS = 0.1
_MIN_SECRET_LENGTH = 4
_MAX_QUOTED = 80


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
    is_secret = call.stage.secrets.are_in(text)
    typist = Typist(call, strokes_for(text) or [Stroke("Delete")], is_secret=is_secret)
    filling = _Filling(call, typist, text, is_secret)
    chosen = await call.until(filling.of_target if call.command.locators else filling.at_focus)
    if chosen.facts["kind"] not in (*_TYPED_KINDS, "picked") or typist.is_cut_short:
        return
    adds = bool(text) and not call.command.locators
    confirmation = _Confirmation(chosen, text, typist.value_before or "", is_secret=is_secret, adds=adds)
    if call.command.statement.says("unverified"):
        with contextlib.suppress(AgentGone, TabClosed, DialogOpen):
            await confirmation.read(call)
    else:
        await require_held(
            call,
            chosen,
            confirmation.confirm,
            again=lambda: not adds and not confirmation.is_code,
            lasting=confirmation.confirm_not_emptied,
        )


class _Filling:
    def __init__(self, call: Call, typist: Typist, text: str, is_secret: bool) -> None:
        self._call, self._typist, self._text, self._is_secret = call, typist, text, is_secret
        self._reach = Reach(call)
        self._chosen: Chosen | None = None

    async def at_focus(self) -> Chosen:
        call, typist = self._call, self._typist
        chosen = await focused_element(call)
        kind = chosen.facts["kind"]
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
        chosen = self._chosen = await choose(call, call.command.locator, "kind", "is_textarea", "has_key_field")
        kind = chosen.facts["kind"]
        if kind not in (*_TYPED_KINDS, "picked"):
            hint = {"select": ": use select", "combobox": ": use select", "file": ": use upload"}.get(kind, "")
            raise NotYet(Reason.NOT_ENABLED, f"{chosen.name} is no field that takes text{hint}")
        await self._reach.rest_on(chosen, is_for_keys=True)
        if kind == "picked":
            await self._set_picked(chosen)
            return chosen
        if kind == "editor" or chosen.facts["is_textarea"]:
            await _select_all(call, chosen)
        if chosen.facts["has_key_field"] and "\n" in self._text:
            params = {"choice": chosen.choice(), "text": self._text, "isSecret": self._is_secret}
            if (await change_once(call, chosen, "pasteLines", params))["state"] == "ready":
                return chosen
        await typist.send_to(chosen, "replace")
        return chosen

    async def _set_picked(self, chosen: Chosen) -> None:
        call = self._call
        await before_action(call)
        params = {"choice": chosen.choice(), "text": self._text, "isSecret": self._is_secret}
        outcome = await change_once(call, chosen, "setPicked", params)
        require_usable(call, chosen, outcome["state"])
        if outcome["state"] == "refused":
            message = f"{chosen.name} is a {outcome['type']} field, which takes {_FORMATS[outcome['type']]}"
            raise Failure(Reason.MISMATCH, message, self._text)


class _Confirmation:
    def __init__(self, chosen: Chosen, text: str, before: str, *, is_secret: bool, adds: bool) -> None:
        self._chosen, self._text, self._before, self._is_secret, self._adds = chosen, text, before, is_secret, adds
        self.is_code = False
        """It went into several boxes, which a page empties if the code is wrong."""
        self._copied: tuple[list[str], str | None] | None = None
        """What the editor showed when it was last asked for all its text, and its answer."""

    async def read(self, call: Call) -> Json | None:
        field = await call.answer(self._chosen.view.agent.ask("readField", self._chosen.choice()), self._chosen.tab)
        if field is None or (value := field["values"][0]) is None:
            return None
        self.is_code = field["is_code"]
        if self._is_secret and len(value) >= _MIN_SECRET_LENGTH and value != self._before:
            call.stage.secrets.add(value)
        call.result.value = HIDDEN if self._is_secret else value
        return dict(field)

    async def confirm(self, call: Call) -> None:
        field, name, text = await self.read(call), self._chosen.name, self._text
        if field is None or not field["is_shown"] or await self._holds(call, field):
            return
        found = call.result.value or ""
        is_short = len(found) <= _MAX_QUOTED and "\n" not in found
        holds = f'holds "{found}"' if is_short else "holds another text"
        if not text:
            message = f"{name} was not cleared"
        elif 0 <= field["max_length"] < len(text):
            message = f"{name} {holds}: the field takes at most {field['max_length']} characters"
        else:
            message = f"{name} {holds if found else 'is empty'}" + ", and not what was typed" * is_short
        raise NotYet(Reason.MISMATCH, message, text, found, retry_in=_RETRY_SECONDS)

    async def confirm_not_emptied(self, call: Call) -> None:
        """Typing into another field may rightly change this one, as with two units of one measure."""
        field = await call.answer(self._chosen.view.agent.ask("readField", self._chosen.choice()), self._chosen.tab)
        if (
            field
            and field["is_shown"]
            and self._text.strip()
            and field["values"][0] == ""
            and not field["is_typed_last"]
        ):
            raise NotYet(Reason.MISMATCH, f"{self._chosen.name} is empty", self._text, "", retry_in=_RETRY_SECONDS)

    async def _holds(self, call: Call, field: Json) -> bool:
        text, kind, value = self._text, self._chosen.facts["kind"], field["values"][0]
        if kind == "picked":
            return bool(value) == bool(text) and text.lower().replace(" ", "t").startswith(value.lower())
        if kind != "editor":
            return (field_contains if self._adds else field_holds)(text, value, self._before, field["decimal"])
        # Old lines may have scrolled out of an editor that takes its keys through a hidden field.
        may_hide_lines = self._chosen.facts.get("has_key_field", False) and "\n" in text
        readings = [" ".join(one.split()) if may_hide_lines else one for one in field["values"]]
        typed = " ".join(text.split()) if may_hide_lines else text
        looks_right = any(editor_holds(typed, one, may_hold_more=self._adds) for one in readings)
        if self._adds or not text or (looks_right and not may_hide_lines):
            return looks_right
        if self._copied is None or (self._copied[0] != field["values"] and not looks_right):
            self._copied = field["values"], await self._all_of_editor(call)
        if (whole := self._copied[1]) is None:
            return looks_right
        call.result.value = HIDDEN if self._is_secret else whole
        return editor_holds(text, whole)

    async def _all_of_editor(self, call: Call) -> str | None:
        """An editor may draw only some of its lines. It gives them all to the clipboard."""
        chosen = self._chosen
        await _select_all(call, chosen)
        copied: str | None = await call.ask(chosen.view.agent, "copiedFrom", chosen.facts["id"])
        await Typist(call, [Stroke("ArrowRight")], is_progress=False).send_to(chosen, "press")
        return copied


async def _select_all(call: Call, chosen: Chosen) -> None:
    """An editor keeps a selection of its own, which only its select-all is sure to set."""
    await Typist(call, [Stroke("a", (SELECT_ALL_MODIFIER,))], is_progress=False).send_to(chosen, "press")
    await call.ask(chosen.view.agent, "nextTurn" if chosen.facts["kind"] == "editor" else "dueTimers")
