"""`verify`, `wait` and `require`."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
from collections.abc import Callable, Iterable

from rapidfuzz import fuzz, process

from pytest_aite.browser.errors import AgentGone, DialogOpen, PageClosed
from pytest_aite.engine.assertions.absence import confirm_absence
from pytest_aite.engine.assertions.conditions import CONDITIONS, Condition, MatchResult
from pytest_aite.engine.assertions.events import EVENT_CONDITIONS
from pytest_aite.engine.assertions.polling import own_reason
from pytest_aite.engine.context.command_context import CommandContext, Due, Recheck
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.fingerprinting import note_resolved
from pytest_aite.engine.locators.lookup import account_for_skipped_frames, missing, only_match
from pytest_aite.engine.locators.readiness import Readiness, readable_page, still_leaving
from pytest_aite.engine.locators.search import MAX_TEXTS, Match, Query, QueryResult, frame_is_leaving, search
from pytest_aite.engine.locators.settling import await_settled, require_content
from pytest_aite.engine.locators.virtual_lists import require_all_drawn
from pytest_aite.engine.values.texts import fits, relation, shown
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_text

_MAX_TOLD = 8000
_MAX_COVERED = 500
_MAX_TRIED = 20
_IDLE_RETRY_SECONDS = 0.05
_BUSY_WORKER_SECONDS = 1.0


@handles("verify", "wait", "require")
async def verify(ctx: CommandContext) -> None:
    statement = ctx.command.statement
    with own_reason(ctx):
        if statement.form == "variable":
            if not (match_result := match_variable(ctx)).holds:
                raise Failure(Reason.MISMATCH, match_result.message, match_result.wanted, match_result.found)
        elif statement.form in EVENT_CONDITIONS:
            await ctx.retry(lambda: _attempt_events(ctx))
        else:
            condition = CONDITIONS[statement.form](ctx)
            await ctx.retry(lambda: _attempt(ctx, condition))
    if statement.form == "request":
        _count_again_later(ctx)
    elif statement.form == "value":
        ctx.rechecks[:] = [one for one in ctx.rechecks if not (one.is_moot and await one.is_moot(one.ctx))]


def _count_again_later(ctx: CommandContext) -> None:
    session, subject = ctx.session, (ctx.command.values[0], ctx.command.option("url~"))

    async def recount(later: CommandContext) -> None:
        with contextlib.suppress(RetryLater, AgentGone, PageClosed, DialogOpen):
            await await_settled(later)
        if not (match_result := EVENT_CONDITIONS["request"](later)).holds and not match_result.not_applicable:
            with own_reason(later):
                raise Failure(
                    Reason.MISMATCH, f"{match_result.message}, by its end", match_result.wanted, match_result.found
                )

    # After another action, the script says anew what it expects of this request.
    ctx.rechecks[:] = [one for one in ctx.rechecks if one.subject != subject or one.made_at > session.last_action_at]
    if ctx.command.option("count") is not None:
        ctx.rechecks.append(Recheck(ctx, recount, Due.STEP_END, subject))


def _match_schema(ctx: CommandContext, address: str) -> MatchResult:
    from pytest_aite.support.schema.documents import DocumentError
    from pytest_aite.support.schema.validation import misfits

    command = ctx.command
    try:
        found = misfits(command.data, command.folder, address)
    except DocumentError as error:
        raise Failure(Reason.PRE_STATE, str(error), is_of_script=True) from None
    told = "\n".join(redact_text(ctx.secrets.redact(one)[:_MAX_TOLD]) for one in found)
    return MatchResult(not found, f"{command.statement.values[0].raw} does not fit the schema", address, told)


def match_variable(ctx: CommandContext) -> MatchResult:
    if address := ctx.command.option("schema"):
        return _match_schema(ctx, address)
    key, wanted = ctx.command.one_of("equals", "contains", "matches") or ("", "")
    found, name = ctx.command.values[0], ctx.command.statement.values[0].raw
    # A whole response may hold credentials that the script never asked about.
    told = redact_text(ctx.secrets.redact(found)[:_MAX_TOLD]) if found.startswith(("{", "[")) else found
    return MatchResult(
        fits(key, wanted, found, is_tidied=False), f"{name} does not {relation(key)}", shown(wanted), told
    )


async def _attempt(ctx: CommandContext, condition: Condition) -> None:
    is_about_elements = bool(condition.query.locator.levels)
    if condition.is_absence or condition.is_ceiling:
        need = Readiness.OK_STATUS
    else:
        need = Readiness.ANY if is_about_elements and not condition.needs_all_frames else Readiness.NAVIGATED
    query = dataclasses.replace(
        condition.query, read=(*condition.query.read, "touched", *["cover"] * bool(condition.needs_sight_of))
    )
    result = await search(ctx, query, need)
    if condition.is_met_by_any and result.count() > 1:
        await _attempt_each(ctx, condition, need)
        return
    # What a page showed before the input that is taking it away says nothing about that input.
    is_current = [one["touched"] or not one.view.is_leaving for one in result.matches]
    if result.page.frames.main.pending_url is not None and not any(one["touched"] for one in result.matches):
        raise still_leaving(result.page)
    if is_current and not any(is_current):
        raise frame_is_leaving(query.locator)
    if is_about_elements and (result.lacks_scope or (condition.is_presence and not result.count())):
        raise missing(ctx, result, is_text_check=ctx.command.statement.form == "shown")
    match_result = condition.of_one(only_match(ctx, result)) if condition.of_one else match_all(condition, result)
    if condition.needs_sight_of and result.count() and (match_result.holds or condition.needs_sight_of is all):
        await _require_sight(ctx, result, condition.needs_sight_of, need)
    # The page is described once it has settled, so that each run sees the same.
    if is_about_elements and (match_result.holds or not ctx.time_left):
        await note_resolved(ctx, result)
    if not match_result.holds and ctx.command.statement.form == "texts" and not result.count():
        raise missing(ctx, result)
    if not match_result.holds:
        raise RetryLater(Reason.MISMATCH, match_result.message, match_result.wanted, match_result.found)
    if condition.is_absence:
        require_content(result)
        await _require_settled(ctx)
        await confirm_absence(ctx, result)
    elif condition.needs_all_frames:
        if condition.is_ceiling:
            require_content(result)
            await _require_settled(ctx)
        if condition.most is not None:
            await require_all_drawn(ctx, result)
        account_for_skipped_frames(ctx, result)


async def _attempt_each(ctx: CommandContext, condition: Condition, need: Readiness) -> None:
    """Finding covers is costly, so it is done only for the matches whose text fits."""
    assert condition.of_one
    locator, (fact,) = condition.query.locator, condition.query.read
    matches = (await search(ctx, dataclasses.replace(condition.query, read=("text",), limit=MAX_TEXTS), need)).matches
    judged = [condition.of_one(Match(match.view, {**match.facts, fact: match["text"]})) for match in matches]
    wanted = next((one.wanted for one in judged), None)
    nearest = process.extractOne(wanted or "", [one.found or "" for one in judged], scorer=fuzz.ratio)
    message = f"none of the {len(judged)} matches of {locator} has the text"
    obstacle = RetryLater(Reason.MISMATCH, message, wanted, nearest[0] if nearest else None)
    for index in [index for index, one in enumerate(judged, 1) if one.holds][:_MAX_TRIED]:
        one = dataclasses.replace(locator, levels=(*locator.levels[:-1], (*locator.levels[-1], ("index", index))))
        try:
            return await _attempt(
                ctx, dataclasses.replace(condition, query=dataclasses.replace(condition.query, locator=one))
            )
        except RetryLater as other:
            obstacle = other
    raise obstacle


async def _require_sight(
    ctx: CommandContext, result: QueryResult, enough: Callable[[Iterable[bool]], bool], need: Readiness
) -> None:
    if enough is any and all(match.cover for match in result.matches) and result.count() > len(result.matches):
        result = await search(ctx, dataclasses.replace(result.query, read=("cover",), limit=_MAX_COVERED), need)
    if not enough(not match.cover for match in result.matches):
        cover = next((match.cover for match in result.matches if match.cover), "it has just gone")
        raise RetryLater(Reason.NOT_VISIBLE, f"{result.query.locator} is on the page, but {cover}")


async def _require_settled(ctx: CommandContext) -> None:
    """What was read before the page settled is read again."""
    if await await_settled(ctx):
        raise RetryLater(Reason.TIMEOUT, "the page has only just settled", is_due=True)


def match_all(condition: Condition, result: QueryResult) -> MatchResult:
    assert condition.of_all
    return condition.of_all(result)


async def _attempt_events(ctx: CommandContext) -> None:
    form = ctx.command.statement.form
    count = ctx.command.option("count")
    need = (
        Readiness.OK_STATUS
        if form == "no-errors" or count == 0
        else Readiness.ANY
        if count is None
        else Readiness.NAVIGATED
    )
    match_result = await match_events(ctx, need)
    if match_result.holds and need is not Readiness.ANY and ctx.page.url != "about:blank":
        await _require_settled(ctx)
    if not match_result.holds:
        retry_in = _IDLE_RETRY_SECONDS if form in ("network-idle", "download") else None
        raise RetryLater(
            Reason.MISMATCH,
            match_result.message,
            match_result.wanted,
            match_result.found,
            retry_in=retry_in,
            awaits_traffic=True,
        )


async def match_events(ctx: CommandContext, need: Readiness) -> MatchResult:
    page = readable_page(ctx, need)
    if need is not Readiness.ANY and page.url != "about:blank":
        await search(ctx, Query(), need)
        # The page's earlier events come before this answer.
        await ctx.answer_unless(lambda: page.frames.main.pending_url, page.driver.flush_events(), page)
        if workers := ctx.context.driver.flush_workers():
            await asyncio.wait(workers, timeout=_BUSY_WORKER_SECONDS)
        readable_page(ctx, need)
    return EVENT_CONDITIONS[ctx.command.statement.form](ctx)
