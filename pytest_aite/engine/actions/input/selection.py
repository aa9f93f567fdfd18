"""Compares what a select or a drop-down holds with what was asked for."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable

from rapidfuzz import fuzz, process

from pytest_aite.browser.agent_types import Choices, ListOption, SelectionState
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.actions.input.actionability import ElementHandle
from pytest_aite.engine.actions.input.kept_values import require_held
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.values.texts import tidy
from pytest_aite.results import Reason

_MIN_LIKENESS = 70
_MAX_OFFERED = 8
_RETRY_SECONDS = 0.03
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")


async def require_selection(
    ctx: CommandContext, control: ElementHandle, labels: list[str], holds: Callable[[list[str]], bool]
) -> None:
    """`holds` judges what a combobox shows. A native select tells its options."""

    async def read(current: CommandContext) -> SelectionState | None:
        selection = await current.answer(control.view.agent.read_selection(control.choice()), control.page)
        if selection:
            current.result.value = (
                " ".join(selection["shown"]) if selection["chosen"] is None else ", ".join(selection["chosen"])
            )
        return selection

    async def confirm(current: CommandContext) -> None:
        if (selection := await read(current)) is None:
            return
        chosen, found = selection["chosen"], current.result.value
        others = [tag for tag in selection["tags"] if not _is_tag_for(tag, labels)]
        if (
            holds(selection["shown"]) and not others
            if chosen is None
            else {*map(plain, chosen)} == {*map(plain, labels)}
        ):
            return
        message = f'{control.name} did not keep the selection: it shows "{found}"'
        raise RetryLater(Reason.MISMATCH, message, ", ".join(labels), found, retry_in=_RETRY_SECONDS)

    if ctx.command.statement.says("unverified"):
        with contextlib.suppress(BrowserError):
            await read(ctx)
    else:
        await require_held(ctx, control, confirm)


def plain(label: str) -> str:
    return tidy(label).translate(_STRAIGHT_QUOTES).rstrip(":* ").casefold()


def _is_tag_for(tag: str, labels: list[str]) -> bool:
    """A tag may shorten its option, add to it, or count those for which there is no room."""
    shown = plain(tag).rstrip(".…")
    is_count = re.fullmatch(r"\W*\d+\W*(more|selected)?", shown) is not None
    return is_count or any(
        label.startswith(shown) or says(label, shown) or says(shown, label) for label in map(plain, labels)
    )


def says(text: str, words: str) -> bool:
    return bool(words) and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text) is not None


def is_ticked(option: ListOption, choices: Choices, tags: list[str]) -> bool:
    """As one of several. A list that does not say that it takes several may call the highlighted option selected."""
    has_tag = any(plain(tag) == plain(option["label"]) for tag in tags)
    return option["is_chosen"] and (choices["is_multiple"] or has_tag)


def takes_one(widget: ElementHandle, labels: list[str]) -> Failure:
    return Failure(Reason.MISMATCH, f"{widget.name} takes one option only", f"{len(labels)} options", "1 option")


def no_option(widget: ElementHandle, state: str, label: str, offered: list[str]) -> RetryLater:
    if state == "disabled":
        return RetryLater(Reason.NOT_ENABLED, f'the option "{label}" of {widget.name} is disabled', retry_in=0.1)
    if state == "ambiguous":
        return RetryLater(Reason.AMBIGUOUS, f'{widget.name} has several options "{label}"', retry_in=0.1)
    alike = process.extract(
        label, offered, scorer=fuzz.WRatio, processor=str.casefold, limit=_MAX_OFFERED, score_cutoff=_MIN_LIKENESS
    )
    nearest, message = [f'"{text}"' for text, _, _ in alike], f'{widget.name} has no option "{label}"'
    if offered and not nearest:
        listed = ", ".join(f'"{text}"' for text in offered[:_MAX_OFFERED])
        message += f"; it offers {listed}" + f" and {len(offered) - _MAX_OFFERED} more" * (len(offered) > _MAX_OFFERED)
    return RetryLater(Reason.NOT_FOUND, message, candidates=nearest, retry_in=_RETRY_SECONDS)
