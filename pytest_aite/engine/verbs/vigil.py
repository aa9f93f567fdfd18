"""`verifyNot`: the condition must be false in every frame that is drawn until the timeout."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Awaitable, Callable

from pytest_aite.browser.channels.messages import Event
from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.errors import AgentGone, TabClosed
from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import Failure, NotYet
from pytest_aite.engine.page import Need, not_allowed, require_ready
from pytest_aite.engine.settling import await_settled, require_content
from pytest_aite.engine.targets.lookup import missing, only_match
from pytest_aite.engine.targets.search import Survey, View, search_as_it_is, top_search
from pytest_aite.engine.verbs.absence import account_for_gaps, confirm_absence
from pytest_aite.engine.verbs.checks import judge_all, judge_record, judge_variable
from pytest_aite.engine.verbs.conditions import CONDITIONS, Condition, Verdict
from pytest_aite.engine.verbs.records import RECORDS
from pytest_aite.results import Reason

_MAX_JUDGED = 200
_FIRST_WATCH = 0


async def verify_not(call: Call) -> None:
    form = call.command.statement.form
    if form == "variable":
        _refuse_if_held(judge_variable(call))
        return
    call.is_watching = True
    vigil = _RecordVigil(call) if form in RECORDS else _PageVigil(call, CONDITIONS[form](call))
    try:
        # The time counts from when the page can be read, so a slow navigation does not shorten the watch.
        await call.until(lambda: _when_settled(call, vigil.begin))
        call.restart_clock()
        await call.until(lambda: _watch_out(call, vigil))
        call.restart_clock()
        await call.until(lambda: _when_settled(call, vigil.conclude))
    finally:
        vigil.end()


async def _when_settled(call: Call, look: Callable[[], Awaitable[None]]) -> None:
    """The watch goes on while the page settles."""
    await look()
    while call.tab.url != "about:blank" and await await_settled(call):
        await look()


async def _watch_out(call: Call, vigil: _RecordVigil | _PageVigil) -> None:
    is_over = not call.time_left
    with contextlib.suppress(NotYet, AgentGone, TabClosed):
        await vigil.look()
    if not is_over:
        raise NotYet(Reason.TIMEOUT, "", awaits_traffic=isinstance(vigil, _RecordVigil))


def _refuse_if_held(verdict: Verdict) -> None:
    if verdict.holds:
        wanted = verdict.wanted and f"not {verdict.wanted}"
        raise Failure(Reason.MISMATCH, "the condition held, if only for a moment", wanted, verdict.found)


def _at_once(failure: NotYet, call: Call) -> NotYet:
    """The watch has had its time, so what is missing now is not waited for."""
    call.deadline = 0
    return failure


class _RecordVigil:
    def __init__(self, call: Call) -> None:
        self._call = call

    async def begin(self) -> None:
        _refuse_if_held(await judge_record(self._call, Need.SOUND))

    async def look(self) -> None:
        _refuse_if_held(await judge_record(self._call, Need.GLIMPSE))

    async def conclude(self) -> None:
        verdict = await judge_record(self._call, Need.SOUND)
        _refuse_if_held(verdict)
        if verdict.is_moot:
            message = "it is too early to tell, as this is still under way"
            raise NotYet(Reason.TIMEOUT, message, found=verdict.found, awaits_traffic=True)

    def end(self) -> None:
        pass


class _PageVigil:
    def __init__(self, call: Call, condition: Condition) -> None:
        self._call, self._condition = call, condition
        limit = _MAX_JUDGED if condition.of_one else condition.query.limit
        # A count means what it means to `verify`, or a check and its opposite could both pass.
        is_loose = condition.is_absence or not condition.is_census
        self._query = dataclasses.replace(
            condition.query, limit=limit, takes_unreachable=is_loose, prefers_reachable=condition.of_one is not None
        )
        if not condition.is_absence and not condition.is_census and condition.query.locator.levels:
            self._query = dataclasses.replace(self._query, ignores_case=True, searches_all_hosts=True)
        self._watched: dict[int, tuple[Survey, View]] = {}
        self._reports: list[Event] = []
        call.context.around.listeners.append(self._hear)
        self._first_search = top_search(call, self._query)
        call.tab.first_watch = {"search": self._first_search, "watching": {"token": _FIRST_WATCH, "mode": "frames"}}

    async def begin(self) -> None:
        # A page that is still loading is watched already, unless it is the one that is being left.
        self._judge_reports()
        if self._call.tab.frames.main.heading_to is None:
            await self.look()
        survey = await self._survey(Need.SOUND)
        require_ready(survey.top.answer["state"])
        self._judge(survey)
        if survey.query.locator.levels:
            require_content(survey)

    async def look(self) -> None:
        self._judge_reports()
        self._judge(await self._survey(Need.GLIMPSE))
        self._judge_reports()

    async def conclude(self) -> None:
        call = self._call
        survey = await self._survey(Need.SOUND)
        require_ready(survey.top.answer["state"])
        self._judge(survey)
        # Each frame's earlier reports came before its answer.
        self._judge_reports()
        try:
            if survey.query.locator.levels and survey.lacks_scope:
                raise missing(call, survey)
            verdict = self._condition.of_one and self._condition.of_one(only_match(call, survey))
            if call.command.statement.form == "texts" and not survey.count():
                raise missing(call, survey)
        except NotYet as failure:
            raise _at_once(failure, call) from None
        if verdict and verdict.is_moot:
            raise Failure(Reason.MISMATCH, verdict.complaint, verdict.wanted, verdict.found)
        if self._condition.is_presence:
            try:
                await confirm_absence(call, survey)
            except NotYet as failure:
                raise _at_once(failure, call) if failure.reason is Reason.MISMATCH else failure from None
        elif survey.query.locator.levels:
            account_for_gaps(call, survey)

    def end(self) -> None:
        self._call.context.around.listeners.remove(self._hear)
        for tab in self._call.context.tabs:
            tab.first_watch = None

    def _hear(self, event: Event) -> None:
        if event.name == "seen" and "answer" in event.data:
            self._reports.append(event)

    async def _survey(self, need: Need) -> Survey:
        survey = await search_as_it_is(self._call, self._query, need, "frames")
        self._watched |= {view.token: (survey, view) for view in survey.top.walk()}
        return survey

    def _judge_reports(self) -> None:
        reports, self._reports = self._reports, []
        for report in reports:
            if report.data["token"] == _FIRST_WATCH:
                self._judge_first_look(report.data["answer"])
            elif watched := self._watched.get(report.data["token"]):
                survey, view = watched
                view.answer = report.data["answer"]
                if view.answer["state"] != "unstyled":
                    self._judge(survey)

    def _judge_first_look(self, answer: Json) -> None:
        """It is the top frame's alone, which does not tell what is absent or how many there are."""
        tab, condition = self._call.tab, self._condition
        needs_all = condition.is_absence or condition.is_census or "index:" in str(self._query.locator)
        if tab.frames.main.agent and not (answer["frames"] and needs_all):
            self._judge(Survey(self._query, tab, View(tab.frames.main.agent, self._first_search, _FIRST_WATCH, answer)))

    def _judge(self, survey: Survey) -> None:
        state, condition = survey.top.answer["state"], self._condition
        # Half a page shows what is there, but not what is absent or how many there are.
        if state != "ready" and (state != "parsing" or condition.is_absence or condition.is_census):
            return
        if condition.of_one:
            for view in (view for view in survey.top.walk() if view.is_count_only and view.answer["kept"][-1]):
                message = (
                    f"{survey.query.locator} is in a frame that may not be read: {not_allowed(view.answer['url'])}"
                )
                raise Failure(Reason.NOT_ALLOWED, message)
            for match in survey.matches:
                _refuse_if_held(condition.of_one(match))
        else:
            _refuse_if_held(judge_all(condition, survey))
