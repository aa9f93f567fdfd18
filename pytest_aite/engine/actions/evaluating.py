"""`evaluate`, which only Python can ask for."""

from __future__ import annotations

import json
import re

from pytest_aite.browser.errors import AgentError, AgentGone, NoAnswer
from pytest_aite.engine.actions.input.receipt import after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.language.inline import EVALUATE
from pytest_aite.language.kinds import format_duration
from pytest_aite.results import Reason

# It is given the function, so that the function sees none of its names.
_CALL = """(async (given, values) => JSON.stringify(await (typeof given === "function" ? given(...values) : given),
  (_, value) => {
    const isOdd = [Node, Window, Map, Set, Function].some((kind) => value instanceof kind) || Object.is(value, NaN);
    if (isOdd || Math.abs(typeof value === "number" && value) === Infinity)
      throw new TypeError(`JSON cannot hold its result's ${value.constructor.name}: ${value}`);
    return value;
  }))"""


@handles("capture", form=EVALUATE)
async def evaluate(ctx: CommandContext) -> None:
    function, arguments = ctx.command.values

    async def readable() -> None:
        await search(ctx, Query(), Readiness.NAVIGATED)
        await before_action(ctx)

    await ctx.retry(readable)
    page, code = ctx.page, re.sub(r";\s*$", "", function)
    # It runs once, since it may change the page.
    try:
        expression = f"{_CALL}((\n{code}\n), JSON.parse({json.dumps(arguments)}))"
        text = await page.unless_blocked(page.driver.evaluate(expression), ctx.timeout)
    except NoAnswer:
        message = f"the function did not end within {format_duration(ctx.timeout)}"
        raise Failure(Reason.TIMEOUT, message) from None
    except AgentGone:
        raise Failure(Reason.NAVIGATION, "the page was left before the function had ended") from None
    except AgentError as error:
        raise Failure(Reason.CHECK_FAILED, f"the function threw {error}") from None
    await after_input(ctx, page)
    ctx.output = None if text is None else json.loads(text)
