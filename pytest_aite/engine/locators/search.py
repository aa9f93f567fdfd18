"""Searches every frame of a tab, and joins the answers in the order in which the page is drawn."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.agent_types import Facts, FrameHolder, Json, RecordingLevel, Search, SearchAnswer, Watching
from pytest_aite.browser.errors import AgentGone, NoAnswer, PageClosed, ProtocolError
from pytest_aite.browser.frames import Frame
from pytest_aite.browser.page import Page
from pytest_aite.engine.context.command_context import CommandContext, SearchedFrame
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.locator import PINNED, Level, Locator
from pytest_aite.engine.locators.readiness import Readiness, not_allowed, readable_page, require_ready, top_agent
from pytest_aite.engine.locators.sharing import SharedReading
from pytest_aite.results import Reason

WatchMode = Literal["change", "stir", "frames"] | None
MAX_LISTED = 10
MAX_TEXTS = 20_000
"""How many matches of a bare role are read for one that has a text."""
_MAX_FRAME_DEPTH = 20
_MAX_WHEEL_DEPTH = 2
_TEXTS = ("text", "uncovered_text", "number_text")
_tokens = itertools.count(1)


@dataclass(frozen=True)
class Query:
    locator: Locator = field(default_factory=Locator)
    read: tuple[str, ...] = ()
    limit: int = MAX_LISTED
    attribute: str | None = None
    ignores_case: bool = False
    takes_restyled: bool = False
    takes_unreachable: bool = False
    prefers_reachable: bool = False
    takes_hidden: bool = False
    searches_all_hosts: bool = False
    """For absence. It enters every drawn frame, and what a dialog keeps from being scrolled to."""
    shared: SharedReading | None = None
    records_whole: bool = False
    """For a trace: each frame's whole DOM is recorded anew."""


@dataclass
class SkippedFrame:
    """A visible frame that could not be searched."""

    url: str
    cause: str
    is_loading: bool
    is_scope: bool
    is_in_scope: bool = True
    reason: Reason = Reason.NAVIGATION

    def __str__(self) -> str:
        return f"the frame at {self.url} was not searched, because {self.cause}"


@dataclass
class FrameResult:
    """One frame's answer."""

    agent: Agent
    search: Search
    token: int
    answer: SearchAnswer
    parent: FrameResult | None = None
    holder: FrameHolder | None = None
    """What the parent said of the iframe."""
    is_leaving: bool = False
    """It, or a frame round it, has a pending navigation."""
    is_count_only: bool = False
    """Its host is not allowed."""
    children: list[FrameResult] = field(default_factory=list)
    skipped_frames: list[SkippedFrame] = field(default_factory=list)

    def walk(self) -> Iterator[FrameResult]:
        yield self
        for child in self.children:
            yield from child.walk()

    def as_searched(self) -> SearchedFrame:
        children = {one.holder["id"]: one.as_searched() for one in self.children if one.holder}
        return SearchedFrame(
            self.agent.name, self.answer["url"], [one["id"] for one in self.answer["matches"]], children
        )

    def runs(self, depth: int | None) -> Iterator[tuple[FrameResult, int, int]]:
        """Stretches of matches in page order: a level's before its `index:`, or with None the target's after it."""
        total = self.answer["kept"][-1] if depth is None else self.answer["counts"][depth]
        done = 0
        for child in self.children:
            assert child.holder
            before = min(total, child.holder["kept_before"] if depth is None else child.holder["before"][depth])
            yield self, done, max(done, before)
            yield from child.runs(depth)
            done = max(done, before)
        yield self, done, total


@dataclass(frozen=True)
class Match:
    view: FrameResult
    facts: Facts

    def __getitem__(self, fact: str) -> Any:
        if fact in _TEXTS:
            # An iframe's text is that of the page in it.
            shown = [view for view in self.view.children if view.holder and view.holder["id"] == self.facts["id"]]
            return shown[0].answer["text"] if shown else self.facts[fact]
        return self.facts[fact]

    @property
    def cover(self) -> str:
        """Why it cannot be seen, if an opaque element hides it or its frame."""
        view: FrameResult | None = self.view
        while view and view.holder and not view.holder["cover"]:
            view = view.parent
        return str(view.holder["cover"] if view and view.holder else self.facts["cover"])

    @property
    def is_visible(self) -> bool:
        """With the frames round it."""
        view: FrameResult | None = self.view
        while view and view.holder and view.holder["visible"]:
            view = view.parent
        return bool(self.facts["is_visible"]) and not (view and view.holder)

    @property
    def identity(self) -> tuple[str, int]:
        return self.view.agent.name, self.facts["id"]


@dataclass
class QueryResult:
    query: Query
    page: Page
    top: FrameResult

    def count(self, depth: int = -1) -> int:
        return sum(view.answer["kept"][depth] for view in self.top.walk())

    @property
    def matches(self) -> list[Match]:
        runs = self.top.runs(None) if self.query.locator.levels else ()
        return [Match(view, facts) for view, start, end in runs for facts in view.answer["matches"][start:end]]

    @property
    def skipped_frames(self) -> list[SkippedFrame]:
        return [skipped for view in self.top.walk() for skipped in view.skipped_frames]

    @property
    def lacks_scope(self) -> bool:
        return len(self.query.locator.levels) > 1 and not self.count(-2)


async def search(ctx: CommandContext, query: Query, need: Readiness, watching: WatchMode = "change") -> QueryResult:
    """Raises RetryLater while the page cannot be read. With `watching`, the agents report when to look again."""
    slot = ctx.slots.get(query.locator)
    if slot and slot.may_write and slot.entry and not slot.is_noted:
        query = dataclasses.replace(query, read=(*query.read, gist_fact(ctx)))
    if watching and not ctx.is_watching:
        watching, ctx.has_looked_unwatched = None, True
    result = await search_as_it_is(ctx, query, need, watching, needs_ready=True)
    require_ready(result.top.answer["state"])
    if slot and not query.takes_hidden and result.count():
        slot.has_matched = True
    if need is not Readiness.ANY and query.locator.levels and any(match.view.is_leaving for match in result.matches):
        raise frame_is_leaving(query.locator)
    return result


def gist_fact(ctx: CommandContext) -> str:
    return "input_gist" if ctx.is_input else "gist"


def frame_is_leaving(locator: Locator) -> RetryLater:
    return RetryLater(Reason.NAVIGATION, f"{locator} is in a frame whose next page has not answered yet", retry_in=0.25)


async def search_as_it_is(
    ctx: CommandContext, query: Query, need: Readiness, watching: WatchMode, *, needs_ready: bool = False
) -> QueryResult:
    """With `needs_ready`, a page that is not ready tells only that."""
    page = readable_page(ctx, need)
    searcher = _Searcher(ctx, page, query, watching, needs_ready)
    result = await searcher.run()
    # A caption names a control only where no frame has one with that label.
    if len({view.answer["is_by_caption"] for view in result.top.walk() if any(view.answer["counts"][-1:])}) > 1:
        searcher.ignores_captions = True
        result = await searcher.run()
    for depth, level in enumerate(query.locator.levels):
        # Each frame has applied `index:` to its own matches, which is right unless several frames have some.
        index = dict(level).get("index")
        if index and sum(bool(view.answer["counts"][depth]) for view in result.top.walk()) > 1:
            searcher.picks[depth] = _pick(result.top, depth, index)
            result = await searcher.run()
    # A navigation may have begun while the page was asked.
    if readable_page(ctx, need) is not page or not result.top.agent.is_linked:
        raise AgentGone("the page was left")
    if not query.shared and (result.top.answer["state"] == "ready" or query.records_whole):
        top = result.top.as_searched()
        for observer in ctx.test.observers:
            observer.on_search(ctx, query.locator, top)
    return result


async def search_other_tab(ctx: CommandContext, page: Page, query: Query) -> QueryResult:
    return await _Searcher(ctx, page, query, None).run()


def _pick(top: FrameResult, depth: int, index: int) -> tuple[str, int] | None:
    places = [(view.agent.name, at) for view, start, end in top.runs(depth) for at in range(start, end)]
    return places[index - (index > 0)] if abs(index) <= len(places) else None


def _level(level: Level, agent: str) -> Json:
    selectors = [{"key": key, "value": value} for key, value in level if key not in ("index", PINNED)]
    owner, element = dict(level).get(PINNED, ("", None))
    return {"selectors": selectors, "index": dict(level).get("index"), "pinned": element if owner == agent else None}


def top_search(ctx: CommandContext, query: Query) -> Search:
    return _Searcher(ctx, ctx.page, query, None).request("", None, None)


@dataclass
class _Searcher:
    ctx: CommandContext
    page: Page
    query: Query
    watching: WatchMode
    needs_ready: bool = False
    ignores_captions: bool = False
    picks: dict[int, tuple[str, int] | None] = field(default_factory=dict)

    async def run(self) -> QueryResult:
        return QueryResult(self.query, self.page, await self._view(top_agent(self.page), None, None, 0))

    def request(self, agent: str, parent: FrameResult | None, holder: FrameHolder | None) -> Search:
        query = self.query
        is_out_of_reach = parent and holder and (parent.search["rules"]["isOutOfReach"] or not holder["reachable"])
        return {
            "levels": [_level(level, agent) for level in query.locator.levels],
            "rules": {
                "testid": self.ctx.options.config.testid_attribute,
                "ignoresCase": query.ignores_case,
                "takesRestyled": query.takes_restyled,
                "takesUnreachable": query.takes_unreachable or query.locator.includes_hidden,
                "prefersReachable": query.prefers_reachable,
                "takesHidden": query.takes_hidden or query.locator.includes_hidden,
                "readsHidden": query.locator.includes_hidden,
                "ignoresCaptions": self.ignores_captions,
                "ignoresScrollLock": query.searches_all_hosts,
                "isOutOfReach": bool(is_out_of_reach),
            },
            "inside": holder["inside"] if holder else [depth == 0 for depth in range(len(query.locator.levels) + 1)],
            "picks": {depth: pick[1] if pick and pick[0] == agent else None for depth, pick in self.picks.items()},
            "read": query.read,
            "readsPage": bool(holder and holder["is_match"] and any(fact in _TEXTS for fact in query.read)),
            "limits": holder and holder["limits"],
            "needsReady": self.needs_ready and parent is None,
            "limit": query.limit,
            "attribute": query.attribute,
        }

    async def _view(
        self,
        agent: Agent,
        parent: FrameResult | None,
        holder: FrameHolder | None,
        depth: int,
        *,
        is_count_only: bool = False,
    ) -> FrameResult:
        request, token = self.request(agent.name, parent, holder), next(_tokens)
        request["limit"] *= not is_count_only
        if not is_count_only:
            agent.keep_whole(self.ctx.secrets.values)
        answer = await self._look(agent, request, token)
        if had_new_roots := answer["needs_sweep"] and await self._sweep(agent):
            answer = await self._look(agent, request, token)
        for _ in range(_MAX_WHEEL_DEPTH):
            if answer["needs_wheel"]:
                await self.ctx.answer(agent.try_wheel(), self.page)
                answer = await self._look(agent, request, token)
        is_leaving = any(frame.pending_url and agent in frame.agents for frame in self.page.frames.by_id.values())
        view = FrameResult(
            agent, request, token, answer, parent, holder, is_leaving or bool(parent and parent.is_leaving)
        )
        view.is_count_only = is_count_only
        if had_new_roots and answer["needs_sweep"]:
            view.skipped_frames.append(
                SkippedFrame(answer["url"], "it keeps making closed shadow roots", is_loading=True, is_scope=True)
            )
        children = (self._child(view, frame, depth + 1) for frame in answer["frames"])
        for child in await asyncio.gather(*children, return_exceptions=True):
            if isinstance(child, BaseException):
                raise child
            if isinstance(child, SkippedFrame):
                view.skipped_frames.append(child)
            else:
                view.children.append(child)
        return view

    async def _look(self, agent: Agent, request: Search, token: int) -> SearchAnswer:
        if self.query.shared:
            return await self.query.shared.look(self.page, agent, request)
        watching = Watching(token=token, mode=self.watching) if self.watching else None
        of_dom: RecordingLevel = "whole" if self.query.records_whole else "changes"
        recording = "names" if self.ctx.options.traces == "off" else of_dom
        return await self.ctx.answer(agent.query(request, watching, recording), self.page)

    async def _sweep(self, agent: Agent) -> bool:
        if self.query.shared:
            return await self.query.shared.sweep(self.page, agent)
        return await self.ctx.answer(agent.sweep_closed_roots(), self.page)

    async def _counting_agent(self, frame: Frame, frame_id: str) -> Agent | None:
        if not frame.counting_agent and frame.pending_url is None:
            with contextlib.suppress(ProtocolError, PageClosed):
                await self.ctx.answer(self.page.driver.add_counting_agent(frame_id), self.page)
        return frame.counting_agent if frame.counting_agent and frame.counting_agent.is_linked else None

    async def _child(self, parent: FrameResult, holder: FrameHolder, depth: int) -> FrameResult | SkippedFrame:
        # Chrome holds back questions to a page while it navigates.
        main = self.page.frames.main
        frame_id = await self.ctx.answer_unless(
            lambda: main.pending_url, parent.agent.frame_id(holder["id"]), self.page
        )
        frame = self.page.frames.by_id.get(frame_id or "")
        url = (frame and (frame.pending_url or frame.url)) or holder["address"] or "about:blank"
        is_in_scope = holder["inside"][max(len(self.query.locator.levels) - 1, 0)]
        loading = SkippedFrame(url, "it has not loaded", True, holder["is_scope"], is_in_scope)
        final = dataclasses.replace(loading, is_loading=False)
        agent = frame.agent if frame and frame.agent and frame.agent.is_linked else None
        is_refused = not agent and self.ctx.context.hosts.refuses(url)
        is_count_only = is_refused or (parent.is_count_only and not url.startswith("http"))
        if frame and is_refused and not self.query.searches_all_hosts:
            return dataclasses.replace(final, cause=not_allowed(url), reason=Reason.NOT_ALLOWED)
        if frame and frame.is_error_page and frame.pending_url is None:
            return dataclasses.replace(final, cause="it shows the browser's error page")
        if depth > _MAX_FRAME_DEPTH:
            return dataclasses.replace(final, cause=f"it is over {_MAX_FRAME_DEPTH} frames deep")
        is_put_off = holder["is_lazy"] and not (frame and (frame.url.removeprefix("about:blank") or frame.pending_url))
        if is_put_off and holder["address"] and self.query.searches_all_hosts:
            await self.ctx.answer(parent.agent.load_lazy_frame(holder["id"]))
            return loading
        try:
            if frame and frame_id and is_count_only:
                agent = await self._counting_agent(frame, frame_id)
            if not frame or not agent:
                return final if is_put_off else loading
            view = await self._view(agent, parent, holder, depth, is_count_only=is_count_only)
        except AgentGone:
            return loading
        except NoAnswer:
            return dataclasses.replace(loading, cause="it does not answer")
        if view.answer["state"] == "unstyled":
            return loading
        if view.answer["state"] != "ready" or frame.pending_url is not None:
            view.skipped_frames.append(loading)
        elif holder["is_lazy"] and view.answer["url"] == "about:blank":
            return final
        elif (document := self.page.frames.document_of(frame)).proves_no_absence:
            # A missing advert was searched all the same. A server's error may stand in the place of the target.
            skipped = dataclasses.replace(final, cause=f"it came with status {document.status}")
            view.skipped_frames.append(dataclasses.replace(skipped, is_in_scope=is_in_scope and document.status != 404))
        return view
