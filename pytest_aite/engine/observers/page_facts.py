"""Reads from the page, and from the test's history, what may explain a failure."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_aite.browser.agent_types import FieldMessage
from pytest_aite.browser.errors import BrowserError
from pytest_aite.diagnosis.page_facts import FailureFacts, PastAction
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.outcome import Highlights, Outcome
from pytest_aite.engine.locators.readiness import Readiness, top_agent
from pytest_aite.engine.locators.search import Query, search_as_it_is
from pytest_aite.engine.observers.history import LineHistory, LineRecord
from pytest_aite.engine.observers.near_misses import find_near_miss
from pytest_aite.language.grammar import Family, Trait
from pytest_aite.results import Status
from pytest_aite.results.records import PageNotice

_MAX_ALTERNATIVES = 30
_ACTIVATING_KEYS = ("enter", "space")
_FIELDS = ("textbox", "combobox", "spinbutton", "searchbox", "listbox", "checkbox", "switch", "slider")


async def read_page_facts(outcome: Outcome, history: LineHistory) -> FailureFacts:
    """As much as the page lets be seen."""
    ctx, failure, highlights = outcome.ctx, outcome.failure, outcome.highlights or Highlights()
    assert failure
    records = [record for record in history.records if record.session is ctx.session]
    target = failure.lost or next(iter(ctx.command.locators), None)
    facts = FailureFacts(
        failure.message,
        failure.wanted,
        failure.found,
        tuple(failure.candidates),
        str(target or ""),
        failure.is_absent,
        text=highlights.text,
        actions=tuple(_actions(records)),
        notices=tuple(ctx.session.context.test.page_log.notices) if ctx.session.context else (),
    )
    if not ctx.session.context or outcome.is_page_hung:
        return facts
    with contextlib.suppress(Failure, BrowserError):
        if failure.is_absent and target and (kind := _kind_of(target)):
            facts = replace(facts, alternatives=await _alternatives(ctx, target, kind), kind=kind)
    with contextlib.suppress(Failure, BrowserError):
        headings = await ctx.answer(top_agent(ctx.page).read_headings())
        facts = replace(facts, heading=headings["page"], dialog=headings["dialog"])
        if facts.actions and facts.actions[-1].may_submit:
            facts = replace(facts, has_reacted=await _has_reacted(ctx, facts.actions[-1].at))
        fields = [await ctx.answer(agent.read_invalid_fields()) for agent in ctx.page.frames.agents()]
        facts = replace(
            facts,
            invalid_fields=tuple(_notice(one) for some in fields for one in some["marked"]),
            unfit_fields=tuple(_notice(one) for some in fields for one in some["unmarked"]),
        )
    with contextlib.suppress(Failure, BrowserError):
        facts = replace(facts, near_miss=await find_near_miss(ctx, failure, target, highlights.look_alike))
    return facts


def _kind_of(target: Locator) -> str:
    selectors = dict(target.levels[-1])
    is_field = selectors.get("role") in _FIELDS or any(key.startswith(("label", "placeholder")) for key in selectors)
    return "field" if is_field else selectors.get("role", "")


async def _alternatives(ctx: CommandContext, target: Locator, kind: str) -> tuple[str, ...] | None:
    """None if there are too many to read."""
    names: list[str] = []
    for role in _FIELDS if kind == "field" else (kind,):
        locator = Locator((*target.levels[:-1], (("role", role),)))
        query = Query(locator, ("description",), ignores_case=True, takes_restyled=True, limit=_MAX_ALTERNATIVES)
        result = await search_as_it_is(ctx, query, Readiness.ANY, None)
        if result.count() > _MAX_ALTERNATIVES:
            return None
        names += (one["description"]["name"] or one["description"]["label"] for one in result.matches)
    return tuple(dict.fromkeys(filter(None, (name.rstrip(" :*\u2009") for name in names))))


def _notice(message: FieldMessage) -> PageNotice:
    return PageNotice("error", **message)


def _actions(records: Sequence[LineRecord]) -> Iterator[PastAction]:
    acted = [at for at, record in enumerate(records) if record.acted_at is not None]
    for start, end in zip(acted, [*acted[1:], len(records)], strict=False):
        line, at = records[start].line, records[start].acted_at or 0
        is_key = line.statement.keyword == "press" and line.statement.values[0].raw.lower() in _ACTIVATING_KEYS
        passed = (one.line for one in records[start + 1 : end] if one.result and one.result.status != Status.FAILED)
        checked = tuple(one.statement.source for one in passed if one.family is Family.CHECK)
        may_submit = is_key or (line.has(Trait.ACTIVATES) and not line.has(Trait.FILLS))
        result = records[start].result
        has_failed = result is not None and result.status == Status.FAILED
        yield PastAction(at, records[start].source, may_submit, checked, has_failed)


async def _has_reacted(ctx: CommandContext, since: float) -> bool:
    context, frames = ctx.context, ctx.page.frames
    has_opened = any(page.opened_at >= since or page.is_closed for page in context.pages[1:])
    has_dialog_or_file = context.test.page_log.dialog_at >= since or bool(ctx.page.file_chooser)
    if has_opened or has_dialog_or_file or context.test.downloads.of_step:
        return True
    agents, ms = frames.agents(), (time.monotonic() - since) * 1000
    return len(agents) < len(frames.by_id) or any([await ctx.answer(agent.has_reacted(ms)) for agent in agents])
