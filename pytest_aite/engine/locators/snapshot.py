"""The page as targets, each of which was tried and leads to its element alone."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Iterator

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, failure_for
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Match, Query, search
from pytest_aite.engine.locators.settling import settled_page
from pytest_aite.engine.locators.sharing import SharedReading
from pytest_aite.engine.locators.wording import levels_for, scopes_for
from pytest_aite.language.printer import string_literal

_MAX_MATCHES = 10_000
_MAX_TEXT = 300
_LONG_LIST = 200
_FIRST_ITEMS = 5
_MAX_SECONDS = 10
_AT_ONCE = 50
"""Their answers, of `_MAX_MATCHES` each, still fit into one message."""


async def snapshot(ctx: CommandContext, *, with_texts: bool = False) -> list[str]:
    """Lines to print. What is no target is a comment. `with_texts` adds the text that a target does not tell.

    Raises Failure if the page cannot be read.
    """
    try:
        # A page that never settles is read as it is.
        with contextlib.suppress(Failure):
            await ctx.retry(lambda: settled_page(ctx))
        return await ctx.retry(lambda: _Snapshot(ctx).lines(with_texts))
    except BrowserError as error:
        raise failure_for(error) from None


class _Snapshot:
    def __init__(self, ctx: CommandContext) -> None:
        self._ctx, self._reading = ctx, SharedReading(ctx)
        self._is_cut = False
        self._tried: dict[Locator, asyncio.Task[list[tuple[str, int]]]] = {}

    async def lines(self, with_texts: bool) -> list[str]:
        result = await search(self._ctx, Query(), Readiness.NAVIGATED, None)
        lines = [f"# {result.top.answer['title'] or '(no title)'} at {result.top.answer['url']}"]
        outlines = [
            (view, await self._ctx.answer(view.agent.short_outline(view.search, _LONG_LIST, _FIRST_ITEMS)))
            for view in result.top.walk()
        ]
        entries = [Match(view, entry) for view, outline in outlines for entry in outline["entries"]]
        locators = await self._locators(entries)
        for entry, locator in zip(entries, locators, strict=False):
            if locator:
                text = entry.facts["text"]
                is_told = text in dict(locator.levels[-1]).values() or not 0 < len(text) <= _MAX_TEXT
                lines.append(f"{locator} text:{string_literal(text)}" if with_texts and not is_told else str(locator))
        notes = [str(skipped) for skipped in result.skipped_frames]
        if items := sum(outline["items_left_out"] for _, outline in outlines):
            notes.append(f"{items:,} items are left out: of a long list, the first {_FIRST_ITEMS} are shown")
        if self._is_cut or len(locators) < len(entries) or any(outline["is_cut"] for _, outline in outlines):
            notes.append("more is left out, since the page is too large")
        return [*dict.fromkeys(lines), *(f"# {note}" for note in notes)]

    async def _locators(self, entries: list[Match]) -> list[Locator | None]:
        """For as many of the first entries as the time allows."""
        locators: list[Locator | None] = []
        deadline = time.monotonic() + _MAX_SECONDS
        while len(locators) < len(entries) and time.monotonic() < deadline:
            some = [asyncio.create_task(self._locator(one)) for one in entries[len(locators) :][:_AT_ONCE]]
            try:
                await asyncio.wait(some, timeout=deadline - time.monotonic())
                locators += [task.result() if task.done() else None for task in some]
                self._is_cut |= not all(task.done() for task in some)
            finally:
                for task in some:
                    task.cancel()
                await asyncio.gather(*some, return_exceptions=True)
        return locators

    async def _locator(self, entry: Match) -> Locator | None:
        ambiguous = None
        for locator in _candidates(entry):
            if locator not in self._tried:
                self._tried[locator] = asyncio.create_task(self._matches(locator))
            found = await self._tried[locator]
            if found == [entry.identity]:
                return locator
            if entry.identity in found and not ambiguous:
                ambiguous = Locator(((*locator.levels[0], ("index", found.index(entry.identity) + 1)),))
        return ambiguous

    async def _matches(self, locator: Locator) -> list[tuple[str, int]]:
        query = Query(locator, limit=_MAX_MATCHES, ignores_case=True, takes_restyled=True, shared=self._reading)
        return [match.identity for match in (await search(self._ctx, query, Readiness.ANY, None)).matches]


def _candidates(entry: Match) -> Iterator[Locator]:
    levels = list(levels_for(entry.facts))
    # A bare role or tag is unique only by luck, so it is for an element that has no words.
    worded = [level for level in levels if level[-1][0] not in ("role", "css") or level[-1][1] in ("alert", "status")]
    for level in worded or levels:
        yield Locator((level,))
        yield from (Locator((scope, level)) for scope in scopes_for(entry.facts))
