"""Moves a slider that a page has drawn itself to a value, with the keys that a person would use."""

from __future__ import annotations

import contextlib
import math

from pytest_aite.browser.agent_types import SliderState
from pytest_aite.browser.input import Stroke
from pytest_aite.engine.actions.input.actionability import ElementHandle
from pytest_aite.engine.actions.input.kept_values import require_held
from pytest_aite.engine.actions.input.text_input import TextInput
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.results import Reason

_KEYS = (("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown"))
_MAX_PRESSES = 1000
_MAX_ROUNDS = 4


async def move_slider(ctx: CommandContext, slider: ElementHandle, text: str) -> None:
    wanted = math.nan
    with contextlib.suppress(ValueError):
        wanted = float(text)
    state = await _read(ctx, slider)
    if not state["least"] <= wanted <= state["most"] and not ctx.command.statement.says("unverified"):
        message = f"{slider.name} is a slider, which takes a number from {state['least']:g} to {state['most']:g}"
        raise Failure(Reason.MISMATCH, message, text, f"{state['now']:g}")
    for keys in _KEYS if math.isfinite(wanted) else ():
        await _approach(ctx, slider, keys, min(max(wanted, state["least"]), state["most"]))

    async def confirm(current: CommandContext) -> None:
        if (now := await current.answer(slider.view.agent.read_slider(slider.choice()), slider.page)) is None:
            return
        current.result.value = found = f"{now['now']:g}"
        if not math.isclose(now["now"], wanted, abs_tol=1e-9) and not ctx.command.statement.says("unverified"):
            raise RetryLater(Reason.MISMATCH, f"the slider {slider.name} stops at {found}", text, found, retry_in=0.1)

    await require_held(ctx, slider, confirm)


async def _approach(ctx: CommandContext, slider: ElementHandle, keys: tuple[str, str], wanted: float) -> None:
    """One press tells how far a key moves it, and which way."""
    now, step = (await _read(ctx, slider))["now"], None
    for _ in range(_MAX_ROUNDS):
        steps = (wanted - now) / step if step else math.copysign(1, wanted - now)
        if math.isclose(now, wanted, abs_tol=1e-9) or not (count := min(round(abs(steps)), _MAX_PRESSES)):
            return
        text_input = TextInput(ctx, [Stroke(keys[steps < 0])] * count)
        await ctx.retry(lambda: text_input.send_to(slider, "press"))  # noqa: B023 - called at once.
        before, now = now, (await _read(ctx, slider))["now"]
        if now == before:
            return
        step = (now - before) / math.copysign(count, steps)


async def _read(ctx: CommandContext, slider: ElementHandle) -> SliderState:
    if (state := await ctx.answer(slider.view.agent.read_slider(slider.choice()))) is None:
        raise Failure(Reason.MISMATCH, f"the slider {slider.name} does not tell its value: use drag or press")
    return state
