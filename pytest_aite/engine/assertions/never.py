"""`verifyNot`: the condition must be false in every frame that is drawn until the timeout."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Awaitable, Callable

from pytest_aite.browser.agent.messages import AgentEvent
from pytest_aite.browser.agent_types import SearchAnswer
from pytest_aite.browser.errors import AgentGone, PageClosed
from pytest_aite.engine.assertions.absence import confirm_absence
from pytest_aite.engine.assertions.conditions import CONDITIONS, Condition, MatchResult
from pytest_aite.engine.assertions.events import EVENT_CONDITIONS
from pytest_aite.engine.assertions.verify import match_all, match_events, match_variable
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.lookup import account_for_skipped_frames, missing, only_match
from pytest_aite.engine.locators.readiness import Readiness, not_allowed, require_ready
from pytest_aite.engine.locators.search import MAX_TEXTS, FrameResult, QueryResult, search_as_it_is, top_search
from pytest_aite.engine.locators.settling import await_settled, require_content
from pytest_aite.engine.locators.virtual_lists import list_holding, require_all_drawn
from pytest_aite.results import Reason

_MAX_JUDGED = 200
_FIRST_WATCH = 0


@handles("verifyNot")
async def verify_not(ctx: CommandContext) -> None:
    form = ctx.command.statement.form
    if form == "variable":
        _refuse_if_held(match_variable(ctx))
        return
    ctx.is_watching = True
    watch = _EventWatch(ctx) if form in EVENT_CONDITIONS else _PageWatch(ctx, CONDITIONS[form](ctx))
    try:
        # The time counts from when the page can be read, so a slow navigation does not shorten the watch.
        await ctx.retry(lambda: _when_settled(ctx, watch.begin))
        ctx.restart_clock()
        await ctx.retry(lambda: _watch_out(ctx, watch))
        ctx.restart_clock()
        await ctx.retry(lambda: _when_settled(ctx, watch.conclude))
    finally:
        watch.end()


async def _when_settled(ctx: CommandContext, look: Callable[[], Awaitable[None]]) -> None:
    """The watch goes on while the page settles."""
    await look()
    while ctx.page.url != "about:blank" and await await_settled(ctx):
        await look()


async def _watch_out(ctx: CommandContext, watch: _EventWatch | _PageWatch) -> None:
    is_over = not ctx.time_left
    with contextlib.suppress(RetryLater, AgentGone, PageClosed):
        await watch.look()
    if not is_over:
        raise RetryLater(Reason.TIMEOUT, "", awaits_traffic=isinstance(watch, _EventWatch))


def _refuse_if_held(match_result: MatchResult) -> None:
    if match_result.holds:
        wanted = match_result.wanted and f"not {match_result.wanted}"
        raise Failure(Reason.MISMATCH, "the condition held, if only for a moment", wanted, match_result.found)


def _at_once(failure: RetryLater, ctx: CommandContext) -> RetryLater:
    """The watch has had its time, so what is missing now is not waited for."""
    ctx.deadline = 0
    return failure


class _EventWatch:
    def __init__(self, ctx: CommandContext) -> None:
        self._ctx = ctx

    async def begin(self) -> None:
        _refuse_if_held(await match_events(self._ctx, Readiness.OK_STATUS))

    async def look(self) -> None:
        _refuse_if_held(await match_events(self._ctx, Readiness.ANY))

    async def conclude(self) -> None:
        match_result = await match_events(self._ctx, Readiness.OK_STATUS)
        _refuse_if_held(match_result)
        if match_result.not_applicable:
            message = "it is too early to tell, as this is still under way"
            raise RetryLater(Reason.TIMEOUT, message, found=match_result.found, awaits_traffic=True)

    def end(self) -> None:
        pass


class _PageWatch:
    def __init__(self, ctx: CommandContext, condition: Condition) -> None:
        self._ctx, self._condition = ctx, condition
        limit = MAX_TEXTS if condition.is_met_by_any else _MAX_JUDGED if condition.of_one else condition.query.limit
        # A count means what it means to `verify`, or a check and its opposite could both pass.
        is_loose = condition.is_absence or not condition.needs_all_frames
        self._query = dataclasses.replace(
            condition.query,
            limit=limit,
            takes_unreachable=is_loose,
            prefers_reachable=condition.of_one is not None and not condition.is_met_by_any,
        )
        if not condition.is_absence and not condition.needs_all_frames and condition.query.locator.levels:
            self._query = dataclasses.replace(self._query, ignores_case=True, searches_all_hosts=True)
        self._watched: dict[int, tuple[QueryResult, FrameResult]] = {}
        self._reports: list[AgentEvent] = []
        ctx.context.test.agent_listeners.append(self._hear)
        self._first_search = top_search(ctx, self._query)
        ctx.page.first_watch = {"search": self._first_search, "watching": {"token": _FIRST_WATCH, "mode": "frames"}}

    async def begin(self) -> None:
        # A page that is still loading is watched already, unless it is the one that is being left.
        self._judge_reports()
        if self._ctx.page.frames.main.pending_url is None:
            await self.look()
        result = await self._search(Readiness.OK_STATUS)
        require_ready(result.top.answer["state"])
        self._judge(result)
        if result.query.locator.levels:
            require_content(result)

    async def look(self) -> None:
        self._judge_reports()
        self._judge(await self._search(Readiness.ANY))
        self._judge_reports()

    async def conclude(self) -> None:
        ctx = self._ctx
        result = await self._search(Readiness.OK_STATUS)
        require_ready(result.top.answer["state"])
        self._judge(result)
        # Each frame's earlier reports came before its answer.
        self._judge_reports()
        try:
            if result.query.locator.levels and result.lacks_scope:
                raise missing(ctx, result)
            judge = None if self._condition.is_met_by_any and result.count() else self._condition.of_one
            match_result = judge(only_match(ctx, result)) if judge else None
            if ctx.command.statement.form == "texts" and not result.count():
                raise missing(ctx, result)
        except RetryLater as failure:
            raise _at_once(failure, ctx) from None
        if match_result and match_result.not_applicable:
            raise Failure(Reason.MISMATCH, match_result.message, match_result.wanted, match_result.found)
        try:
            if self._condition.is_presence:
                await confirm_absence(ctx, result, self._holds_in)
            elif result.query.locator.levels:
                account_for_skipped_frames(ctx, result)
                await self._search_undrawn_rows(result)
        except RetryLater as failure:
            raise _at_once(failure, ctx) if failure.reason is Reason.MISMATCH else failure from None

    def end(self) -> None:
        self._ctx.context.test.agent_listeners.remove(self._hear)
        for page in self._ctx.context.pages:
            page.first_watch = None

    async def _search_undrawn_rows(self, result: QueryResult) -> None:
        condition = self._condition
        if condition.is_met_by_any and (holder := await list_holding(self._ctx, result, self._holds_in)):
            message = f"{result.query.locator} has the text: it shows when {holder} is scrolled"
            raise RetryLater(Reason.MISMATCH, message, found="a row that was not rendered")
        if condition.needs_all_frames and (condition.most is None or result.count() <= condition.most):
            await require_all_drawn(self._ctx, result)

    def _holds_in(self, result: QueryResult) -> bool:
        if judge := self._condition.of_one:
            return any(judge(match).holds for match in result.matches)
        return match_all(self._condition, result).holds

    def _hear(self, event: AgentEvent) -> None:
        if event.name == "seen" and "answer" in event.data:
            self._reports.append(event)

    async def _search(self, need: Readiness) -> QueryResult:
        result = await search_as_it_is(self._ctx, self._query, need, "frames")
        self._watched |= {view.token: (result, view) for view in result.top.walk()}
        return result

    def _judge_reports(self) -> None:
        reports, self._reports = self._reports, []
        for report in reports:
            if report.data["token"] == _FIRST_WATCH:
                self._judge_first_look(report.data["answer"])
            elif watched := self._watched.get(report.data["token"]):
                result, view = watched
                view.answer = report.data["answer"]
                if view.answer["state"] != "unstyled":
                    self._judge(result)

    def _judge_first_look(self, answer: SearchAnswer) -> None:
        """It is the top frame's alone, which does not tell what is absent or how many there are."""
        page, condition = self._ctx.page, self._condition
        needs_all = condition.is_absence or condition.needs_all_frames or "index:" in str(self._query.locator)
        if page.frames.main.agent and not (answer["frames"] and needs_all):
            self._judge(
                QueryResult(
                    self._query, page, FrameResult(page.frames.main.agent, self._first_search, _FIRST_WATCH, answer)
                )
            )

    def _judge(self, result: QueryResult) -> None:
        state, condition = result.top.answer["state"], self._condition
        # Half a page shows what is there, but not what is absent or how many there are.
        if state != "ready" and (state != "parsing" or condition.is_absence or condition.needs_all_frames):
            return
        if condition.of_one:
            for view in (view for view in result.top.walk() if view.is_count_only and view.answer["kept"][-1]):
                message = (
                    f"{result.query.locator} is in a frame that may not be read: {not_allowed(view.answer['url'])}"
                )
                raise Failure(Reason.NOT_ALLOWED, message)
            for match in result.matches:
                _refuse_if_held(condition.of_one(match))
        else:
            _refuse_if_held(match_all(condition, result))
