"""`capture`, `mock` and `sleep`."""

from __future__ import annotations

import asyncio

from pytest_aite.browser.network import mocks
from pytest_aite.engine.actions.bodies import read_file
from pytest_aite.engine.context.command_context import ANSWER_SECONDS, CommandContext, Due, Recheck
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.context.variables import CapturedText
from pytest_aite.engine.locators.fingerprinting import note_resolved
from pytest_aite.engine.locators.lookup import account_for_skipped_frames, missing, only_match
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.values.numbers import read_number
from pytest_aite.language.kinds import format_duration
from pytest_aite.results import Reason
from pytest_aite.results.records import API_TYPES

_MAX_LISTED = 5


@handles("capture")
async def capture(ctx: CommandContext) -> None:
    readers = {"url": _url, "count": _count}
    ctx.output = await ctx.retry(lambda: readers.get(ctx.command.statement.form, _fact)(ctx))
    ctx.result.value = str(ctx.output)


async def capture_number(ctx: CommandContext) -> None:
    """For a check. It gives the number as a text."""

    async def attempt() -> str:
        query = Query(ctx.command.locator, ("number_text", "separators"), ignores_case=True)
        match = only_match(ctx, await search(ctx, query, Readiness.NAVIGATED))
        try:
            return str(read_number(match["number_text"], **match["separators"]))
        except ValueError as error:
            message = f"the text of {ctx.command.locator} is not one number: {error}"
            raise RetryLater(Reason.MISMATCH, message, "one number", match["number_text"]) from None

    ctx.output = await ctx.retry(attempt)


async def _url(ctx: CommandContext) -> str:
    return str((await search(ctx, Query(), Readiness.NAVIGATED)).top.answer["url"])


async def _count(ctx: CommandContext) -> str:
    result = await search(ctx, Query(ctx.command.locator, limit=0, ignores_case=True), Readiness.OK_STATUS)
    if result.lacks_scope:
        raise missing(ctx, result)
    account_for_skipped_frames(ctx, result)
    return str(result.count())


async def _fact(ctx: CommandContext) -> str:
    command, form = ctx.command, ctx.command.statement.form
    fact, attribute = "attribute" if form == "attr" else form, command.option("attr")
    read = (fact, "number_text") if form == "text" else (fact,)
    query = Query(command.locator, read, attribute=attribute, ignores_case=True, takes_restyled=form != "text")
    result = await search(ctx, query, Readiness.NAVIGATED)
    value = (match := only_match(ctx, result))[fact]
    await note_resolved(ctx, result)
    if value is None:
        lack = f"has no attribute {attribute}" if attribute else "is no field: capture its text instead"
        raise RetryLater(Reason.MISMATCH, f"{command.locator} {lack}")
    if form != "text" or match["number_text"] in ("", value):
        return str(value)
    text = CapturedText(value)
    text.as_number = match["number_text"]
    return text


@handles("mock")
async def mock(ctx: CommandContext) -> None:
    command, context = ctx.command, ctx.context
    test, part = context.test, command.option("url~")
    response = command.option("status", 200), command.option("body", ""), command.option("delay", 0.0)
    added = mocks.Mock(
        command.statement.source, command.values[0], part, *response, aborts=command.statement.says("abort")
    )
    if path := command.option("file"):
        _, added.body, kind = read_file(command.folder / path.replace("\\", "/"))
        added.content_type = f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
    test.mocks.append(added)
    await context.update_interception(ctx.time_left + ANSWER_SECONDS)

    async def attempt() -> None:
        if not added.answered:
            made = [record for record in test.network.requests() if record.kind in API_TYPES]
            found = ", ".join(dict.fromkeys(f"{record.method} {record.url}" for record in made[-_MAX_LISTED:]))
            message = "the mock answered no request, so the test did not try what it stands for"
            raise RetryLater(
                Reason.MISMATCH, message, f"{added.method} …{part}…", found or "no request", awaits_traffic=True
            )

    if not command.statement.says("optional"):
        ctx.rechecks.append(Recheck(ctx, lambda later: later.retry(attempt), Due.TEST_END))


@handles("sleep")
async def sleep(ctx: CommandContext) -> None:
    seconds = ctx.command.values[0]
    ctx.warn(f"sleep {format_duration(seconds)}: wait for a condition instead")
    await asyncio.sleep(seconds)
