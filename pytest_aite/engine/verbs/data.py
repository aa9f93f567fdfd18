"""`capture`, `mock` and `sleep`."""

from __future__ import annotations

import asyncio
import contextlib

from pytest_aite.browser.errors import TabClosed
from pytest_aite.browser.network import mocks
from pytest_aite.browser.network.journal import API_KINDS
from pytest_aite.engine.call import ANSWER_SECONDS, Call, Due, Recheck
from pytest_aite.engine.failure import NotYet
from pytest_aite.engine.page import Need
from pytest_aite.engine.targets.lookup import missing, only_match
from pytest_aite.engine.targets.search import Query, search
from pytest_aite.engine.targets.sketching import note_resolved
from pytest_aite.engine.values.numbers import read_number
from pytest_aite.engine.values.variables import CapturedText
from pytest_aite.engine.verbs.absence import account_for_gaps
from pytest_aite.language.kinds import format_duration
from pytest_aite.results import Reason

_MAX_LISTED = 5


async def capture(call: Call) -> None:
    readers = {"url": _url, "count": _count}
    call.output = await call.until(lambda: readers.get(call.command.statement.form, _fact)(call))
    call.result.value = str(call.output)


async def capture_number(call: Call) -> None:
    """For a check. It gives the number as a text."""

    async def attempt() -> str:
        query = Query(call.command.locator, ("number_text", "separators"), ignores_case=True)
        match = only_match(call, await search(call, query, Need.SETTLED))
        try:
            return str(read_number(match["number_text"], **match["separators"]))
        except ValueError as error:
            message = f"the text of {call.command.locator} is not one number: {error}"
            raise NotYet(Reason.MISMATCH, message, "one number", match["number_text"]) from None

    call.output = await call.until(attempt)


async def _url(call: Call) -> str:
    return str((await search(call, Query(), Need.SETTLED)).top.answer["url"])


async def _count(call: Call) -> str:
    survey = await search(call, Query(call.command.locator, limit=0, ignores_case=True), Need.SOUND)
    if survey.lacks_scope:
        raise missing(call, survey)
    account_for_gaps(call, survey)
    return str(survey.count())


async def _fact(call: Call) -> str:
    command, form = call.command, call.command.statement.form
    fact, attribute = "attribute" if form == "attr" else form, command.option("attr")
    read = (fact, "number_text") if form == "text" else (fact,)
    query = Query(command.locator, read, attribute=attribute, ignores_case=True, takes_restyled=form != "text")
    survey = await search(call, query, Need.SETTLED)
    value = (match := only_match(call, survey))[fact]
    await note_resolved(call, survey)
    if value is None:
        lack = f"has no attribute {attribute}" if attribute else "is no field: capture its text instead"
        raise NotYet(Reason.MISMATCH, f"{command.locator} {lack}")
    if form != "text" or match["number_text"] in ("", value):
        return str(value)
    text = CapturedText(value)
    text.as_number = match["number_text"]
    return text


async def mock(call: Call) -> None:
    command, context = call.command, call.context
    around, part = context.around, command.option("url~")
    response = command.option("status", 200), command.option("body", ""), command.option("delay", 0.0)
    around.mocks.append(added := mocks.Mock(command.statement.source, command.values[0], part, *response))
    pages = (session for tab in context.open_tabs for session in tab.page_sessions.values())
    enabling = [mocks.intercept(session, around.rewrite is not None) for session in pages]
    for session in around.shared_workers.values():
        # One that has stopped answers only at its next start.
        enabling += [mocks.intercept_in_worker(session)] * (session.id in around.workers)
    for enabled in enabling:
        with contextlib.suppress(TabClosed):
            await asyncio.wait_for(enabled, call.time_left + ANSWER_SECONDS)

    async def attempt() -> None:
        if not added.answered:
            made = [record for record in around.journal.requests() if record.kind in API_KINDS]
            found = ", ".join(dict.fromkeys(f"{record.method} {record.url}" for record in made[-_MAX_LISTED:]))
            message = "the mock answered no request, so the test did not try what it stands for"
            raise NotYet(
                Reason.MISMATCH, message, f"{added.method} …{part}…", found or "no request", awaits_traffic=True
            )

    if not command.statement.says("optional"):
        call.stage.rechecks.append(Recheck(call, lambda later: later.until(attempt), Due.TEST_END))


async def sleep(call: Call) -> None:
    seconds = call.command.values[0]
    call.warn(f"sleep {format_duration(seconds)}: wait for a condition instead")
    await asyncio.sleep(seconds)
