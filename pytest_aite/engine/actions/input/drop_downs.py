"""Chooses in a combobox or a listbox that a page has drawn itself."""

from __future__ import annotations

import contextlib
import functools
import re

from pytest_aite.browser.agent_types import Choices
from pytest_aite.browser.errors import ConnectionLost, DialogOpen
from pytest_aite.browser.input import Stroke, strokes_for
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.selection import is_ticked, no_option, plain, require_selection, says, takes_one
from pytest_aite.engine.actions.input.text_input import TextInput, focused_element
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.locators.virtual_lists import MAX_SCREENS
from pytest_aite.results import Reason

_MAX_ABBREVIATION = 3
_RETRY_SECONDS = 0.03


def _items_in(pieces: list[str]) -> set[str]:
    return {item.strip() for piece in pieces for item in piece.split(",")}


def _counts(piece: str, labels: list[str], shown: str) -> bool:
    """As "2 selected" does, or "Fig +1" for those that it does not name."""
    counts = {len(labels), sum(not says(shown, label) for label in labels)}
    is_rest = "+" in piece or "more" in piece or "other" in piece
    rest = re.sub("|".join(map(re.escape, labels)), "", piece)
    return [int(number) for number in re.findall(r"\d+", rest)][:1] in (
        [count] for count in counts if is_rest or count == len(labels)
    )


class DropDown:
    """Works a combobox or a listbox as a person would: open it, filter or scroll it, and click the option."""

    def __init__(self, ctx: CommandContext, widget: ElementHandle, labels: list[str]) -> None:
        self._ctx, self._widget, self._labels = ctx, widget, labels
        self._is_first_look = True
        self._is_multiple = len(labels) > 1
        self._offered: dict[str, None] = {}
        self._shown_before: list[str] = []
        self._filter: str | None = None
        """A part of a label that was typed to find its option. A field that still holds it has taken no choice."""
        self._was_chosen = True
        self._clicked: list[str] = []
        """The whole texts of the options, which may say more than their labels."""
        self._reset()

    def _reset(self) -> None:
        self._actionability = Actionability(self._ctx)
        self._has_opened = self._has_filtered = False
        self._next_filter: str | None = None
        self._scroll_from_start, self._screens = True, 0

    async def select(self) -> None:
        ctx = self._ctx
        before = await ctx.answer(self._widget.view.agent.read_selection(self._widget.choice()))
        self._shown_before = list(map(plain, before["shown"] if before else []))
        stays_open = (await ctx.retry(self._open))["stays_open"]
        await self._remove_tags()
        for label in await ctx.retry(self._unwanted):
            await self._one(label, wanted=False)
        for label in self._labels:
            await self._one(label, wanted=True)
        with contextlib.suppress(DialogOpen):
            await ctx.retry(self._confirm_and_close)
        if not stays_open:
            await require_selection(ctx, self._widget, self._labels, self._shows_selection)

    async def _remove_tags(self) -> None:
        """A list often leaves out what is chosen already, so that only its tag can be taken away."""
        ctx, agent, tags = self._ctx, self._widget.view.agent, await self._tags()
        choices = await self._read(self._labels)
        listed = {plain(option["label"]) for option in choices["options"] if option["is_chosen"]}
        if all(plain(tag) in listed for tag in tags):
            return
        self._is_multiple = True
        while tags:
            text_input = TextInput(ctx, [Stroke("Backspace")])
            field = self._widget.part(choices["filter"] or choices["widget"], self._widget.name)
            await ctx.retry(functools.partial(text_input.send_to, field, "press"))
            await ctx.answer(agent.next_turn())
            before, tags = tags, await self._tags()
            if tags == before:
                break
        self._reset()

    async def _tags(self) -> list[str]:
        selection = await self._ctx.answer(self._widget.view.agent.read_selection(self._widget.choice()))
        return selection["tags"] if selection else []

    def _shows_selection(self, texts: list[str]) -> bool:
        """It may show a choice in short, as "3 selected" or "+49", which must then be new and no other option."""
        pieces, labels = list(map(plain, texts)), list(map(plain, self._labels))
        shown, wanted = " ".join(pieces), {*labels, *map(plain, self._clicked)}
        others = [label for label in map(plain, self._offered) if label not in wanted and says(shown, label)]
        # "Pro" is not chosen where "Pro plus" is shown, and "Pro" is no other option there.
        if any(not any(says(label, other) and says(shown, label) for label in wanted) for other in others):
            return False
        items, before = _items_in(pieces), _items_in(self._shown_before)
        new = [piece for piece in pieces if piece not in self._shown_before]
        # An earlier choice that is no longer among the options, in "Red, Blue".
        if any(item in before and not any(says(one, item) for one in wanted) for item in _items_in(new)):
            return False
        if not new:
            return self._was_chosen or all(label in items or label in pieces or label == shown for label in labels)
        if self._filter in new:
            return False
        if all(says(shown, label) for label in labels):
            return True
        if len(labels) > 1:
            return any(_counts(piece, labels, shown) for piece in new)
        is_short = (any(says(one, piece) for one in wanted) or len(piece) <= _MAX_ABBREVIATION for piece in new)
        return any(is_short) or any(_counts(piece, labels, shown) for piece in new)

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
        if choices["widget"] != self._widget.facts["id"]:
            # The text that the script has named may go as soon as the list opens.
            self._widget = self._widget.part(choices["widget"], self._widget.name)
        self._is_multiple |= choices["is_multiple"]
        self._offered |= dict.fromkeys(option["label"] for option in choices["options"])
        return choices

    async def _open(self, labels: list[str] | None = None) -> Choices:
        choices = await self._read(labels or self._labels)
        if choices["is_open"]:
            return choices
        if not self._has_opened:
            if self._widget.is_searched:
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
        # Not every drop-down says that it takes several, so what it shows in the end decides.
        if len(self._labels) > 1 and choices["stays_open"] and not choices["is_multiple"]:
            raise takes_one(self._widget, self._labels)
        tags = await self._tags()
        others = (option for option in choices["options"] if not option["wanted_as"])
        return [option["label"] for option in others if is_ticked(option, choices, tags)]

    async def _set(self, label: str, *, wanted: bool) -> None:
        choices = await self._open([label])
        found = [option for option in choices["options"] if option["wanted_as"]]
        if not found:
            await self._look_further(choices, label)
        if len(found) != 1 or not found[0]["is_enabled"]:
            state = "missing" if not found else "ambiguous" if len(found) > 1 else "disabled"
            raise no_option(self._widget, state, label, list(self._offered))
        self._was_chosen &= found[0]["is_chosen"] == wanted
        self._clicked += [found[0]["label"]] * wanted
        # In a list of several choices a click on a chosen option would take it out.
        if is_ticked(found[0], choices, await self._tags()) == wanted or (
            choices["stays_open"] and found[0]["is_chosen"] == wanted
        ):
            return
        await self._actionability.click(self._widget.part(found[0]["id"], f'the option "{label}"', found[0]["label"]))
        if self._is_multiple:
            await self._ctx.answer(self._widget.view.agent.next_turn())

    async def _look_further(self, choices: Choices, label: str) -> None:
        ctx, agent = self._ctx, self._widget.view.agent
        if choices["filter"] and not self._has_filtered and label:
            part = label[:-1].rstrip() if len(label) > _MAX_ABBREVIATION + 1 else label
            self._filter, self._has_filtered = plain(part) if part != label else None, True
            # It may filter by something other than what it shows, or find only whole words.
            self._next_filter = "" if choices["options"] else label
            await self._type_filter(choices["filter"], part)
        elif (
            self._next_filter is not None
            and choices["filter"]
            and not choices["options"]
            and ctx.time_left < ctx.timeout / 2
        ):
            text, self._next_filter, self._scroll_from_start = self._next_filter, None, True
            await self._type_filter(choices["filter"], text)
        elif choices["lists"] and choices["options"]:
            has_moved = await ctx.answer(agent.scroll_list(choices["lists"][0], to_start=self._scroll_from_start))
            was_rewinding, self._scroll_from_start = self._scroll_from_start, False
            if has_moved and self._screens < MAX_SCREENS:
                # Scrolling through a long list is no waiting.
                self._screens += 1
                ctx.restart_clock()
            if has_moved or was_rewinding:
                waiting = no_option(self._widget, "missing", label, list(self._offered))
                waiting.retry_in = 0
                raise waiting

    async def _type_filter(self, field: int, text: str) -> None:
        text_input = TextInput(self._ctx, strokes_for(text) or [Stroke("Delete")])
        await self._ctx.retry(lambda: text_input.send_to(self._widget.part(field, self._widget.name), "replace"))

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
        tags = await self._tags()
        is_verified = not self._ctx.command.statement.says("unverified") and (choices["is_multiple"] or not tags)
        if is_verified and any(option["is_chosen"] != bool(option["wanted_as"]) for option in telling):
            found = ", ".join(option["label"] for option in choices["options"] if option["is_chosen"])
            message = f"{self._widget.name} did not take the selection"
            raise RetryLater(Reason.MISMATCH, message, ", ".join(self._labels), found, retry_in=_RETRY_SECONDS)
        if choices["is_expanded"] and (self._is_multiple or tags):
            await TextInput(self._ctx, [Stroke("Escape")]).send_to_focus(
                await focused_element(self._ctx), is_text=False
            )
