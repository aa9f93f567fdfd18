"""Reads what a field or an editor has made of a typed text."""

from __future__ import annotations

from pytest_aite.browser.agent_types import FieldState
from pytest_aite.browser.input import SHORTCUT_MODIFIER, Stroke
from pytest_aite.engine.actions.input.actionability import ElementHandle
from pytest_aite.engine.actions.input.text_input import TextInput
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.values.typed_text import editor_holds, field_contains, field_holds
from pytest_aite.results import Reason
from pytest_aite.support.secrets import HIDDEN, MIN_SECRET_LENGTH

_RETRY_SECONDS = 0.1
_MAX_QUOTED = 80


class TypedField:
    def __init__(self, element: ElementHandle, text: str, before: str, *, is_secret: bool, adds: bool) -> None:
        self._element, self._text, self._before, self._is_secret, self._adds = element, text, before, is_secret, adds
        self._wanted = HIDDEN if is_secret else text
        self.is_code = False
        """It went into several boxes, which a page empties if the code is wrong."""
        self._copied: tuple[list[str], str | None] | None = None
        """What the editor showed when it was last asked for all its text, and its answer."""

    async def read(self, ctx: CommandContext) -> FieldState | None:
        field = await self._facts(ctx)
        if field is None or (value := field["values"][0]) is None:
            return None
        self.is_code = field["is_code"]
        if self._is_secret and len(value) >= MIN_SECRET_LENGTH and value != self._before:
            ctx.secrets.add(value)
        ctx.result.value = HIDDEN if self._is_secret else value
        return field

    async def confirm(self, ctx: CommandContext) -> None:
        field, name, text = await self.read(ctx), self._element.name, self._text
        if field is None or not field["is_shown"] or await self._holds(ctx, field):
            return
        found = ctx.result.value or ""
        is_short = len(found) <= _MAX_QUOTED and "\n" not in found
        holds = f'holds "{found}"' if is_short else "holds another text"
        if not text:
            message = f"{name} was not cleared"
        elif 0 <= field["max_length"] < len(text):
            message = f"{name} {holds}: the field takes at most {field['max_length']} characters"
        else:
            message = f"{name} {holds if found else 'is empty'}" + ", and not what was typed" * is_short
        raise RetryLater(Reason.MISMATCH, message, self._wanted, found, retry_in=_RETRY_SECONDS)

    async def confirm_not_emptied(self, ctx: CommandContext) -> None:
        """Typing into another field may rightly change this one, as with two units of one measure."""
        field = await self._facts(ctx)
        if (
            field
            and field["is_shown"]
            and self._text.strip()
            and field["values"][0] == ""
            and not field["is_typed_last"]
        ):
            raise RetryLater(
                Reason.MISMATCH, f"{self._element.name} is empty", self._wanted, "", retry_in=_RETRY_SECONDS
            )

    async def _facts(self, ctx: CommandContext) -> FieldState | None:
        element = self._element
        facts: FieldState | None = await ctx.answer(element.view.agent.read_field(element.choice()), element.page)
        return facts

    async def _holds(self, ctx: CommandContext, field: FieldState) -> bool:
        text, kind, value = self._text, self._element.facts["kind"], field["values"][0]
        if kind == "picked":
            return bool(value) == bool(text) and text.lower().replace(" ", "t").startswith(value.lower())
        if kind != "editor":
            return (field_contains if self._adds else field_holds)(text, value, self._before, field["decimal"])
        # Old lines may have scrolled out of an editor that takes its keys through a hidden field.
        may_hide_lines = self._element.facts.get("has_key_field", False) and "\n" in text
        readings = [" ".join(one.split()) if may_hide_lines else one for one in field["values"]]
        typed = " ".join(text.split()) if may_hide_lines else text
        looks_right = any(editor_holds(typed, one, may_hold_more=self._adds) for one in readings)
        if self._adds or not text or (looks_right and not may_hide_lines):
            return looks_right
        if self._copied is None or (self._copied[0] != field["values"] and not looks_right):
            self._copied = field["values"], await self._all_of_editor(ctx)
        if (whole := self._copied[1]) is None:
            return looks_right
        ctx.result.value = HIDDEN if self._is_secret else whole
        return editor_holds(text, whole)

    async def _all_of_editor(self, ctx: CommandContext) -> str | None:
        """An editor may draw only some of its lines. It gives them all to the clipboard."""
        element = self._element
        await select_all(ctx, element)
        copied: str | None = await ctx.answer(element.view.agent.copied_from(element.facts["id"]))
        await TextInput(ctx, [Stroke("ArrowRight")], is_progress=False).send_to(element, "press")
        return copied


async def select_all(ctx: CommandContext, element: ElementHandle) -> None:
    """An editor keeps a selection of its own, which only its select-all is sure to set."""
    await TextInput(ctx, [Stroke("a", (SHORTCUT_MODIFIER,))], is_progress=False).send_to(element, "press")
    agent = element.view.agent
    await ctx.answer(agent.next_turn() if element.facts["kind"] == "editor" else agent.due_timers())
