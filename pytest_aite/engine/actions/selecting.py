"""`select`, for native selects and for ARIA comboboxes and listboxes."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable

from rapidfuzz import fuzz, process

from pytest_aite.browser.agent_types import Choices, SelectionState
from pytest_aite.browser.errors import BrowserError, ConnectionLost, DialogOpen
from pytest_aite.browser.input import Stroke, strokes_for
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.kept_values import require_held
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.actions.input.text_input import TextInput, change_once, focused_element, require_usable
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.values.texts import tidy
from pytest_aite.results import Reason

_MAX_OFFERED = 8
_MAX_ABBREVIATION = 3
_RETRY_SECONDS = 0.03
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")


@handles("select")
async def select(ctx: CommandContext) -> None:
    labels, actionability = list(dict.fromkeys(ctx.command.values)), Actionability(ctx)

    async def select_if_native() -> ElementHandle:
        chosen = await find_element(ctx, ctx.command.locator, "kind")
        if chosen.facts["kind"] != "select":
            return chosen
        await actionability.wait_until_actionable(chosen, is_for_keys=True)
        await before_action(ctx)
        outcome = await change_once(
            ctx, chosen, functools.partial(chosen.view.agent.select_native, chosen.choice(), labels)
        )
        require_usable(ctx, chosen, outcome["state"])
        if outcome["state"] == "single":
            raise _takes_one(chosen, labels)
        if outcome["state"] != "ready":
            raise _no_option(chosen, outcome["state"], outcome["label"], outcome.get("offered", []))
        return chosen

    control = await ctx.retry(select_if_native)
    if control.facts["kind"] == "select":
        await _require_selection(ctx, control, labels, bool)
    else:
        await _Widget(ctx, control, labels).select()


async def _require_selection(
    ctx: CommandContext, control: ElementHandle, labels: list[str], holds: Callable[[str], bool]
) -> None:
    """`holds` judges what a combobox shows. A native select tells its options."""

    async def read(current: CommandContext) -> SelectionState | None:
        selection = await current.answer(control.view.agent.read_selection(control.choice()), control.page)
        if selection:
            current.result.value = selection["shown"] if selection["chosen"] is None else ", ".join(selection["chosen"])
        return selection

    async def confirm(current: CommandContext) -> None:
        if (selection := await read(current)) is None:
            return
        chosen, found = selection["chosen"], current.result.value
        if holds(selection["shown"]) if chosen is None else {*map(_plain, chosen)} == {*map(_plain, labels)}:
            return
        message = f'{control.name} did not keep the selection: it shows "{found}"'
        raise RetryLater(Reason.MISMATCH, message, ", ".join(labels), found, retry_in=_RETRY_SECONDS)

    if ctx.command.statement.says("unverified"):
        with contextlib.suppress(BrowserError):
            await read(ctx)
    else:
        await require_held(ctx, control, confirm)


def _plain(label: str) -> str:
    return tidy(label).translate(_STRAIGHT_QUOTES).rstrip(":* ").casefold()


def _says(text: str, words: str) -> bool:
    return bool(words) and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text) is not None


def _takes_one(widget: ElementHandle, labels: list[str]) -> Failure:
    return Failure(Reason.MISMATCH, f"{widget.name} takes one option only", f"{len(labels)} options", "1 option")


def _no_option(widget: ElementHandle, state: str, label: str, offered: list[str]) -> RetryLater:
    if state == "disabled":
        return RetryLater(Reason.NOT_ENABLED, f'the option "{label}" of {widget.name} is disabled', retry_in=0.1)
    if state == "ambiguous":
        return RetryLater(Reason.AMBIGUOUS, f'{widget.name} has several options "{label}"', retry_in=0.1)
    nearest = [f'"{text}"' for text, _, _ in process.extract(label, offered, scorer=fuzz.ratio, limit=_MAX_OFFERED)]
    return RetryLater(
        Reason.NOT_FOUND, f'{widget.name} has no option "{label}"', candidates=nearest, retry_in=_RETRY_SECONDS
    )


class _Widget:
    """Works a combobox or a listbox as a person would: open it, filter or scroll it, and click the option."""

    def __init__(self, ctx: CommandContext, widget: ElementHandle, labels: list[str]) -> None:
        self._ctx, self._widget, self._labels = ctx, widget, labels
        self._is_first_look = True
        self._is_multiple = len(labels) > 1
        self._offered: dict[str, None] = {}
        self._shown_before = ""
        self._was_chosen = True
        self._clicked: list[str] = []
        """The whole texts of the options, which may say more than their labels."""
        self._reset()

    def _reset(self) -> None:
        self._actionability = Actionability(self._ctx)
        self._has_opened = self._has_filtered = False
        self._scroll_from_start = True

    async def select(self) -> None:
        ctx = self._ctx
        before = await ctx.answer(self._widget.view.agent.read_selection(self._widget.choice()))
        self._shown_before = _plain((before and before["shown"]) or "")
        stays_open = (await ctx.retry(self._open))["stays_open"]
        for label in await ctx.retry(self._unwanted):
            await self._one(label, wanted=False)
        for label in self._labels:
            await self._one(label, wanted=True)
        with contextlib.suppress(DialogOpen):
            await ctx.retry(self._confirm_and_close)
        if not stays_open:
            await _require_selection(ctx, self._widget, self._labels, self._shows_selection)

    def _shows_selection(self, text: str) -> bool:
        """It may show a choice in short, as "3 selected" or "+49", which must then be new and no other option."""
        shown, wanted = _plain(text), {*map(_plain, (*self._labels, *self._clicked))}
        others = [label for label in map(_plain, self._offered) if label not in wanted and _says(shown, label)]
        # "Pro" is not chosen where "Pro plus" is shown, and "Pro" is no other option there.
        if any(not any(_says(label, other) and _says(shown, label) for label in wanted) for other in others):
            return False
        if all(_says(shown, _plain(label)) for label in self._labels) or any(_says(one, shown) for one in wanted):
            return True
        is_short_form = any(map(str.isdigit, shown)) or 0 < len(shown) <= _MAX_ABBREVIATION
        shares_words = any(_says(one, word) for word in re.findall(r"\w{3,}", shown) for one in wanted)
        return self._was_chosen if shown == self._shown_before else is_short_form or shares_words

    async def _one(self, label: str, *, wanted: bool) -> None:
        await self._ctx.retry(lambda: self._set(label, wanted=wanted))
        self._reset()
        self._ctx.restart_clock()

    async def _read(self, labels: list[str]) -> Choices:
        choices = await self._ctx.answer(
            self._widget.view.agent.read_choices(self._widget.choice(), labels, is_first=self._is_first_look)
        )
        if choices is None:
            raise RetryLater(Reason.NOT_FOUND, f"{self._widget.name} went away", retry_in=_RETRY_SECONDS)
        self._is_first_look = False
        self._is_multiple |= choices["is_multiple"]
        self._offered |= dict.fromkeys(option["label"] for option in choices["options"])
        return choices

    async def _open(self, labels: list[str] | None = None) -> Choices:
        choices = await self._read(labels or self._labels)
        if choices["is_open"]:
            return choices
        if not self._has_opened:
            self._widget = await find_element(self._ctx, self._ctx.command.locator)
            await self._actionability.click(self._widget)
            self._has_opened = True
            await self._ctx.answer(self._widget.view.agent.next_turn())
            choices = await self._read(labels or self._labels)
        # Some open only once something is typed.
        if not choices["is_open"] and not choices["filter"]:
            message = f"a click on {self._widget.name} opened no list of options"
            raise RetryLater(Reason.NOT_FOUND, message, retry_in=_RETRY_SECONDS)
        return choices

    async def _unwanted(self) -> list[str]:
        choices = await self._read(self._labels)
        if len(self._labels) > 1 and choices["lists"] and not choices["is_multiple"]:
            raise _takes_one(self._widget, self._labels)
        unwanted = [option["label"] for option in choices["options"] if option["is_chosen"] and not option["wanted_as"]]
        return unwanted if choices["is_multiple"] else []

    async def _set(self, label: str, *, wanted: bool) -> None:
        choices = await self._open([label])
        found = [option for option in choices["options"] if option["wanted_as"]]
        if not found:
            await self._look_further(choices, label)
        if len(found) != 1 or not found[0]["is_enabled"]:
            state = "missing" if not found else "ambiguous" if len(found) > 1 else "disabled"
            raise _no_option(self._widget, state, label, list(self._offered))
        self._was_chosen &= found[0]["is_chosen"] == wanted
        self._clicked += [found[0]["label"]] * wanted
        # In a list of several choices a click on a chosen option would take it out.
        if (choices["is_multiple"] or choices["stays_open"]) and found[0]["is_chosen"] == wanted:
            return
        await self._actionability.click(self._widget.part(found[0]["id"], f'the option "{label}"', found[0]["label"]))
        if self._is_multiple:
            await self._ctx.answer(self._widget.view.agent.next_turn())

    async def _look_further(self, choices: Choices, label: str) -> None:
        ctx, agent = self._ctx, self._widget.view.agent
        if choices["filter"] and not self._has_filtered and label:
            text_input, field = (
                TextInput(ctx, strokes_for(label)),
                self._widget.part(choices["filter"], self._widget.name),
            )
            await ctx.retry(lambda: text_input.send_to(field, "replace"))
            self._has_filtered = True
        elif choices["lists"] and choices["options"]:
            has_moved = await ctx.answer(agent.scroll_list(choices["lists"][0], to_start=self._scroll_from_start))
            was_rewinding, self._scroll_from_start = self._scroll_from_start, False
            if has_moved or was_rewinding:
                waiting = _no_option(self._widget, "missing", label, list(self._offered))
                waiting.retry_in = 0
                raise waiting

    async def _confirm_and_close(self) -> None:
        try:
            choices = await self._ctx.answer(
                self._widget.view.agent.read_choices(self._widget.choice(), self._labels, is_first=False),
                self._widget.page,
            )
        except ConnectionLost:
            return
        if choices is None or self._widget.page.frames.main.pending_url is not None:
            return
        # A list that has closed, or that never says what is chosen, gives nothing to go by.
        telling = [option for option in choices["options"] if option["tells_choice"] and choices["is_open"]]
        is_verified = not self._ctx.command.statement.says("unverified")
        if is_verified and any(option["is_chosen"] != bool(option["wanted_as"]) for option in telling):
            found = ", ".join(option["label"] for option in choices["options"] if option["is_chosen"])
            message = f"{self._widget.name} did not take the selection"
            raise RetryLater(Reason.MISMATCH, message, ", ".join(self._labels), found, retry_in=_RETRY_SECONDS)
        if choices["is_expanded"] and self._is_multiple:
            await TextInput(self._ctx, [Stroke("Escape")]).send_to_focus(
                await focused_element(self._ctx), is_text=False
            )
