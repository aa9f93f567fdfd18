"""The page as targets, each of which was tried and leads to its element alone."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterator

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.call import Call, failure_for
from pytest_aite.engine.command import Locator
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.page import Need
from pytest_aite.engine.targets.lookup import outline
from pytest_aite.engine.targets.search import Match, Query, search
from pytest_aite.engine.targets.sharing import SharedReading
from pytest_aite.engine.targets.wording import levels_for, scopes_for
from pytest_aite.language.printer import string_literal

_MAX_MATCHES = 10_000
_MAX_TEXT = 300
_AT_ONCE = 50
"""Their answers, of `_MAX_MATCHES` each, still fit into one message."""


async def snapshot(call: Call, *, with_texts: bool = False) -> list[str]:
    """Lines to print. What is no target is a comment. `with_texts` adds the text that a target does not tell."""
    try:
        return await call.until(lambda: _Snapshot(call).lines(with_texts))
    except BrowserError as error:
        return [f"# {failure_for(error).message}"]
    except Failure as failure:
        return [f"# {failure.message}"]


class _Snapshot:
    def __init__(self, call: Call) -> None:
        self._call, self._reading = call, SharedReading(call)
        self._tried: dict[Locator, asyncio.Task[list[tuple[str, int]]]] = {}

    async def lines(self, with_texts: bool) -> list[str]:
        survey = await search(self._call, Query(), Need.SETTLED, None)
        lines = [f"# {survey.top.answer['title'] or '(no title)'} at {survey.top.answer['url']}"]
        async for entry, locator in self._targets(await outline(self._call, Query())):
            text = entry.facts["text"]
            is_untold = with_texts and 0 < len(text) <= _MAX_TEXT and text not in dict(locator.levels[-1]).values()
            lines.append(f"{locator} text:{string_literal(text)}" if is_untold else str(locator))
        return [*dict.fromkeys(lines), *(f"# {gap}" for gap in survey.gaps)]

    async def _targets(self, entries: list[Match]) -> AsyncIterator[tuple[Match, Locator]]:
        for start in range(0, len(entries), _AT_ONCE):
            some = entries[start : start + _AT_ONCE]
            locators = await asyncio.gather(*map(self._locator, some), return_exceptions=True)
            for entry, locator in zip(some, locators, strict=True):
                if isinstance(locator, BaseException):
                    raise locator
                if locator:
                    yield entry, locator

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
        return [match.identity for match in (await search(self._call, query, Need.GLIMPSE, None)).matches]


def _candidates(entry: Match) -> Iterator[Locator]:
    levels = list(levels_for(entry.facts))
    # A bare role or tag is unique only by luck, so it is for an element that has no words.
    worded = [level for level in levels if level[-1][0] not in ("role", "css") or level[-1][1] in ("alert", "status")]
    for level in worded or levels:
        yield Locator((level,))
        yield from (Locator((scope, level)) for scope in scopes_for(entry.facts))
