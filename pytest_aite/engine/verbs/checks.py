"""`verify`, `wait` and `require`."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Iterator

from mycdp import runtime

from pytest_aite.browser.errors import AgentGone, DialogOpen, TabClosed
from pytest_aite.engine.call import Call, Due, Recheck
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.page import Need, readable_tab, still_leaving
from pytest_aite.engine.settling import await_settled, require_content
from pytest_aite.engine.targets.lookup import missing, only_match
from pytest_aite.engine.targets.search import Query, Survey, frame_is_leaving, search
from pytest_aite.engine.targets.sketching import note_resolved
from pytest_aite.engine.values.texts import fits, relation, shown
from pytest_aite.engine.verbs.absence import account_for_gaps, confirm_absence
from pytest_aite.engine.verbs.conditions import CONDITIONS, Condition, Verdict
from pytest_aite.engine.verbs.records import RECORDS
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_text

_OWN_REASONS = {"wait": Reason.TIMEOUT, "require": Reason.PRE_STATE}
_UNMET = (Reason.MISMATCH, Reason.NOT_FOUND, Reason.NOT_VISIBLE, Reason.AMBIGUOUS)
_MAX_TOLD = 8000
_MAX_COVERED = 500
_IDLE_RETRY_SECONDS = 0.05
_BUSY_WORKER_SECONDS = 1.0


async def check(call: Call) -> None:
    statement, stage = call.command.statement, call.stage
    with _own_reason(call):
        if statement.form == "variable":
            if not (verdict := judge_variable(call)).holds:
                raise Failure(Reason.MISMATCH, verdict.complaint, verdict.wanted, verdict.found)
        elif statement.form in RECORDS:
            await call.until(lambda: _attempt_record(call))
        else:
            condition = CONDITIONS[statement.form](call)
            await call.until(lambda: _attempt(call, condition))
    if statement.form == "request":
        _count_again_later(call)
    elif statement.form == "value":
        stage.rechecks = [one for one in stage.rechecks if not (one.is_moot and await one.is_moot(one.call))]


@contextlib.contextmanager
def _own_reason(call: Call) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        if failure.reason in _UNMET:
            failure.reason = _OWN_REASONS.get(call.command.statement.keyword, failure.reason)
        raise


def _count_again_later(call: Call) -> None:
    stage, subject = call.stage, (call.command.values[0], call.command.option("url~"))

    async def recount(later: Call) -> None:
        with contextlib.suppress(NotYet, AgentGone, TabClosed, DialogOpen):
            await await_settled(later)
        if not (verdict := RECORDS["request"](later)).holds and not verdict.is_moot:
            with _own_reason(later):
                raise Failure(Reason.MISMATCH, f"{verdict.complaint}, by its end", verdict.wanted, verdict.found)

    # After another action, the script says anew what it expects of this request.
    stage.rechecks = [one for one in stage.rechecks if one.subject != subject or one.made_at > stage.last_action_at]
    if call.command.option("count") is not None:
        stage.rechecks.append(Recheck(call, recount, Due.STEP_END, subject))


def _judge_by_schema(call: Call, address: str) -> Verdict:
    from pytest_aite.apis.documents import DocumentError
    from pytest_aite.apis.validation import misfits

    command = call.command
    try:
        found = misfits(command.data, command.folder, address)
    except DocumentError as error:
        raise Failure(Reason.PRE_STATE, str(error), is_of_script=True) from None
    told = "\n".join(redact_text(call.stage.secrets.redact(one)[:_MAX_TOLD]) for one in found)
    return Verdict(not found, f"{command.statement.values[0].raw} does not fit the schema", address, told)


def judge_variable(call: Call) -> Verdict:
    if address := call.command.option("schema"):
        return _judge_by_schema(call, address)
    key, wanted = call.command.one_of("equals", "contains", "matches") or ("", "")
    found, name = call.command.values[0], call.command.statement.values[0].raw
    # A whole reply may hold credentials that the script never asked about.
    told = redact_text(call.stage.secrets.redact(found)[:_MAX_TOLD]) if found.startswith(("{", "[")) else found
    return Verdict(fits(key, wanted, found, is_tidied=False), f"{name} does not {relation(key)}", shown(wanted), told)


async def _attempt(call: Call, condition: Condition) -> None:
    is_about_elements = bool(condition.query.locator.levels)
    if condition.is_absence:
        need = Need.SOUND
    else:
        need = Need.GLIMPSE if is_about_elements and not condition.is_census else Need.SETTLED
    query = dataclasses.replace(
        condition.query, read=(*condition.query.read, "touched", *["cover"] * bool(condition.needs_sight_of))
    )
    survey = await search(call, query, need)
    # What a page showed before the input that is taking it away says nothing about that input.
    is_current = [one["touched"] or not one.view.is_leaving for one in survey.matches]
    if survey.tab.frames.main.heading_to is not None and not any(one["touched"] for one in survey.matches):
        raise still_leaving(survey.tab)
    if is_current and not any(is_current):
        raise frame_is_leaving(query.locator)
    if is_about_elements and (survey.lacks_scope or (condition.is_presence and not survey.count())):
        raise missing(call, survey, is_text_check=call.command.statement.form == "shown")
    verdict = condition.of_one(only_match(call, survey)) if condition.of_one else judge_all(condition, survey)
    if condition.needs_sight_of and survey.count() and (verdict.holds or condition.needs_sight_of is all):
        await _require_sight(call, survey, condition.needs_sight_of, need)
    # The page is described once it has settled, so that each run sees the same.
    if is_about_elements and (verdict.holds or not call.time_left):
        await note_resolved(call, survey)
    if not verdict.holds and call.command.statement.form == "texts" and not survey.count():
        raise missing(call, survey)
    if not verdict.holds:
        raise NotYet(Reason.MISMATCH, verdict.complaint, verdict.wanted, verdict.found)
    if condition.is_absence:
        require_content(survey)
        await _require_settled(call)
        await confirm_absence(call, survey)
    elif condition.is_census:
        account_for_gaps(call, survey)


async def _require_sight(call: Call, survey: Survey, enough: Callable[[Iterable[bool]], bool], need: Need) -> None:
    if enough is any and all(match.cover for match in survey.matches) and survey.count() > len(survey.matches):
        survey = await search(call, dataclasses.replace(survey.query, read=("cover",), limit=_MAX_COVERED), need)
    if not enough(not match.cover for match in survey.matches):
        cover = next((match.cover for match in survey.matches if match.cover), "it has just gone")
        raise NotYet(Reason.NOT_VISIBLE, f"{survey.query.locator} is on the page, but {cover}")


async def _require_settled(call: Call) -> None:
    """What was read before the page settled is read again."""
    if await await_settled(call):
        raise NotYet(Reason.TIMEOUT, "the page has only just settled", is_due=True)


def judge_all(condition: Condition, survey: Survey) -> Verdict:
    assert condition.of_all
    return condition.of_all(survey)


async def _attempt_record(call: Call) -> None:
    form = call.command.statement.form
    count = call.command.option("count")
    need = Need.SOUND if form == "no-errors" or count == 0 else Need.GLIMPSE if count is None else Need.SETTLED
    verdict = await judge_record(call, need)
    if verdict.holds and need is not Need.GLIMPSE and call.tab.url != "about:blank":
        await _require_settled(call)
    if not verdict.holds:
        retry_in = _IDLE_RETRY_SECONDS if form in ("network-idle", "download") else None
        raise NotYet(
            Reason.MISMATCH, verdict.complaint, verdict.wanted, verdict.found, retry_in=retry_in, awaits_traffic=True
        )


async def judge_record(call: Call, need: Need) -> Verdict:
    tab = readable_tab(call, need)
    if need is not Need.GLIMPSE and tab.url != "about:blank":
        await search(call, Query(), need)
        # The page's earlier events come before this answer.
        await call.answer(tab.session.send(runtime.evaluate("0")), tab, lambda: tab.frames.main.heading_to)
        if workers := [session.send(runtime.evaluate("0")) for session in call.context.around.workers.values()]:
            await asyncio.wait(workers, timeout=_BUSY_WORKER_SECONDS)
        readable_tab(call, need)
    return RECORDS[call.command.statement.form](call)
