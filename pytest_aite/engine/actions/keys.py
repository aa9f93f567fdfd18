"""`type`, `press` and `paste`."""

from __future__ import annotations

import contextlib
import functools

from pytest_aite.browser.errors import AgentGone, DialogOpen, PageClosed
from pytest_aite.browser.input import SHORTCUT_MODIFIER, Stroke, on_this_system, strokes_for
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.kept_values import require_held
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.actions.input.sliders import move_slider
from pytest_aite.engine.actions.input.text_input import TextInput, change_once, focused_element, require_usable
from pytest_aite.engine.actions.input.typed_field import TypedField, select_all
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.results import Reason
from pytest_aite.support.secrets import MIN_SECRET_LENGTH

_TYPED_KINDS = ("text", "editor", "custom")
_FORMATS = {"date": "2031-04-09", "time": "14:30", "datetime-local": "2031-04-09T14:30", "month": "2031-04"}
_FORMATS |= {"week": "2031-W15", "color": "#ff8800", "range": "a value on one of its steps"}


@handles("press")
async def press(ctx: CommandContext) -> None:
    chord = ctx.command.values[0]
    stroke = Stroke(on_this_system([chord.key])[0], on_this_system(chord.held))

    async def attempt(text_input: TextInput, *, is_first: bool) -> None:
        is_targeted = is_first and bool(ctx.command.locators)
        element = await _key_target(ctx) if is_targeted else await focused_element(ctx)
        if chord.key in ("Enter", "Space", " "):
            await ctx.notify(
                lambda observer: observer.before_activation(ctx, element.view.agent, element.facts["id"], is_key=True)
            )
        await (
            text_input.send_to(element, "press") if is_targeted else text_input.send_to_focus(element, is_text=False)
        )

    # The later presses go wherever the earlier ones have moved the focus.
    for count in range(ctx.command.option("times", 1)):
        await ctx.retry(functools.partial(attempt, TextInput(ctx, [stroke]), is_first=not count))


@handles("paste")
async def paste(ctx: CommandContext) -> None:
    text = ctx.command.values[0]
    text_input = TextInput(ctx, [Stroke("v", (SHORTCUT_MODIFIER,))], is_secret=ctx.secrets.are_in(text))

    async def attempt() -> None:
        element = await _key_target(ctx, "is_password") if ctx.command.locators else await focused_element(ctx)
        _note_password(ctx, text_input, element)
        agent = element.view.agent
        agent.driver.give_user_activation()
        if not await ctx.answer(agent.write_clipboard(text)):
            raise RetryLater(Reason.NOT_ENABLED, "the browser does not let this page use the clipboard", retry_in=0.1)
        try:
            agent.watch_paste()
            await (
                text_input.send_to(element, "press")
                if ctx.command.locators
                else text_input.send_to_focus(element, is_text=False)
            )
            await _require_taken(ctx, element, text_input)
        finally:
            # The clipboard outlasts the test, and with a window it is the system's own.
            if agent.is_linked:
                agent.write_clipboard("")

    await ctx.retry(attempt)


async def _require_taken(ctx: CommandContext, element: ElementHandle, text_input: TextInput) -> None:
    """A page that has asked a question or gone on to another has taken it."""
    with contextlib.suppress(AgentGone, PageClosed, DialogOpen):
        if not text_input.is_cut_short and await ctx.answer(element.view.agent.was_paste_ignored(), element.page):
            raise Failure(Reason.MISMATCH, f"{element.name} is no field, and the page did not take the paste")


async def _key_target(ctx: CommandContext, *facts: str) -> ElementHandle:
    """Keys need no pointer, so it is only brought into view."""
    element, actionability = await find_element(ctx, ctx.command.locator, *facts), Actionability(ctx)
    if (await actionability.hit_points(element, is_for_keys=True)).top["inView"] is None:
        await actionability.scroll(element, "center")
    return element


def _note_password(ctx: CommandContext, text_input: TextInput, element: ElementHandle) -> None:
    if element.facts["is_password"] and not ctx.command.typed_variables:
        for observer in ctx.test.observers:
            observer.on_written_password(ctx)
    if element.facts["is_password"] and (values := ctx.command.typed_variables) and ctx.command.values[0]:
        text_input.is_secret = True
        for value in (value for value in values if len(value.strip()) >= MIN_SECRET_LENGTH):
            ctx.secrets.add(value)


@handles("type")
async def type_text(ctx: CommandContext) -> None:
    text = ctx.command.values[0].replace("\r\n", "\n")
    text_input = TextInput(ctx, strokes_for(text) or [Stroke("Delete")], is_secret=ctx.secrets.are_in(text))
    filling = _Filling(ctx, text_input, text)
    element = await ctx.retry(filling.of_target if ctx.command.locators else filling.at_focus)
    if element.facts["kind"] == "slider":
        await move_slider(ctx, element, text)
    if element.facts["kind"] not in (*_TYPED_KINDS, "picked") or text_input.is_cut_short:
        return
    adds = bool(text) and not ctx.command.locators
    field = TypedField(element, text, text_input.value_before or "", is_secret=text_input.is_secret, adds=adds)
    if ctx.command.statement.says("unverified"):
        with contextlib.suppress(AgentGone, PageClosed, DialogOpen):
            await field.read(ctx)
    else:
        await require_held(
            ctx,
            element,
            field.confirm,
            again=lambda: not adds and not field.is_code,
            lasting=field.confirm_not_emptied,
        )


class _Filling:
    def __init__(self, ctx: CommandContext, text_input: TextInput, text: str) -> None:
        self._ctx, self._text_input, self._text = ctx, text_input, text
        self._actionability = Actionability(ctx)
        self._element: ElementHandle | None = None

    async def at_focus(self) -> ElementHandle:
        ctx, text_input = self._ctx, self._text_input
        element = await focused_element(ctx)
        kind = element.facts["kind"]
        _note_password(ctx, text_input, element)
        if kind == "slider":
            return element
        if not text_input.has_begun:
            takes_no_text = kind == "other" and (element.facts["is_body"] or element.facts["is_pressed"])
            if takes_no_text or (not self._text and kind not in (*_TYPED_KINDS, "picked")):
                raise RetryLater(
                    Reason.NOT_FOUND, "no field has the focus: name one, or use press for a page's shortcuts"
                )
            require_usable(ctx, element, "read-only" if element.facts["is_read_only"] else "ready")
        if kind == "picked" and not text_input.has_begun:
            await self._set_picked(element)
        elif self._text:
            await text_input.send_to_focus(element, is_text=True)
        else:
            await text_input.send_to(element, "replace")
        return element

    async def of_target(self) -> ElementHandle:
        ctx, text_input = self._ctx, self._text_input
        if self._element and text_input.has_begun:
            if not self._element.view.agent.is_linked:
                raise Failure(Reason.NAVIGATION, f"the page was left with {len(text_input.left)} keys to go")
            await text_input.send_to(self._element, "replace")
            return self._element
        facts = ("kind", "is_textarea", "has_key_field", "is_password", "aim_for_keys")
        element = self._element = await find_element(ctx, ctx.command.locator, *facts)
        _note_password(ctx, text_input, element)
        kind = element.facts["kind"]
        if kind not in (*_TYPED_KINDS, "picked", "slider"):
            hint = {"select": ": use select", "combobox": ": use select", "file": ": use upload"}.get(kind, "")
            raise RetryLater(Reason.NOT_ENABLED, f"{element.name} is no field that takes text{hint}")
        await self._actionability.wait_until_actionable(element, is_for_keys=True)
        if kind == "picked":
            await self._set_picked(element)
        if kind in ("picked", "slider"):
            return element
        if kind == "editor" or element.facts["is_textarea"]:
            await select_all(ctx, element)
        if element.facts["has_key_field"] and "\n" in self._text:
            paste = functools.partial(
                element.view.agent.paste_lines, element.choice(), self._text, is_secret=text_input.is_secret
            )
            if (await change_once(ctx, element, lambda token: paste(token=token)))["state"] == "ready":
                return element
        await text_input.send_to(element, "replace")
        return element

    async def _set_picked(self, element: ElementHandle) -> None:
        ctx = self._ctx
        await before_action(ctx)
        change = functools.partial(
            element.view.agent.set_picked, element.choice(), self._text, is_secret=self._text_input.is_secret
        )
        outcome = await change_once(ctx, element, lambda token: change(token=token))
        require_usable(ctx, element, outcome["state"])
        if outcome["state"] == "refused":
            message = f"{element.name} is a {outcome['type']} field, which takes {_FORMATS[outcome['type']]}"
            raise Failure(Reason.MISMATCH, message, self._text)
