"""The page as targets, each of which leads to its element alone, with the state of its controls."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from pytest_aite.browser.agent_types import Json, PageView
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, failure_for
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import FrameResult, Query, search
from pytest_aite.engine.locators.settling import settled_page
from pytest_aite.engine.locators.sharing import SharedReading
from pytest_aite.engine.locators.snapshot_lines import LineWriter

_MAX_MATCHES = 10_000
_MAX_SECONDS = 8
"""For reading one frame, and again for trying the targets on the others."""
_CANDIDATES = 3
_AT_ONCE = 50
"""Their answers, of `_MAX_MATCHES` each, still fit into one message."""


async def snapshot(ctx: CommandContext, own_words: Sequence[str] = (), kept: Sequence[str] = ()) -> list[str]:
    """Lines to print. Raises Failure if the page cannot be read.

    `own_words` count as the same in each run. An item of a long list is not left out if it has one of `kept`.
    """
    try:
        # A page that never settles is read as it is.
        with contextlib.suppress(Failure):
            await ctx.retry(lambda: settled_page(ctx))
        return await ctx.retry(lambda: _Snapshot(ctx, list(own_words), list(kept)).lines())
    except BrowserError as error:
        raise failure_for(error) from None


@dataclass
class _SnapshotLine:
    frame: FrameResult
    facts: Json
    depth: int
    holder: _SnapshotLine | None
    """That of its frame."""
    locator: Locator | None = None

    @property
    def candidates(self) -> list[Locator]:
        return [Locator.of_levels(levels) for levels in self.facts.get("targets", ())]


class _Snapshot:
    def __init__(self, ctx: CommandContext, own_words: list[str], kept: list[str]) -> None:
        self._ctx, self._own_words, self._kept, self._reading = ctx, own_words, kept, SharedReading(ctx)
        self._views: dict[str, PageView] = {}

    async def lines(self) -> list[str]:
        result = await search(self._ctx, Query(), Readiness.NAVIGATED, None)
        top, testid = result.top, self._ctx.options.config.testid_attribute
        most = _CANDIDATES if top.children else 1
        for frame in top.walk():
            asked = frame.agent.page_view(testid, self._own_words, self._kept, most, _MAX_SECONDS * 1000)
            self._views[frame.agent.name] = cast("PageView", await result.page.unless_blocked(asked, 3 * _MAX_SECONDS))
        entries = list(self._entries(top, None))
        is_cut = any(view["is_cut"] for view in self._views.values())
        if top.children:
            is_cut |= not await self._try_on_all_frames(entries)
        else:
            for entry in entries:
                entry.locator = next(iter(entry.candidates), None)
        notes = [str(skipped) for skipped in result.skipped_frames]
        notes += ["what is behind the open dialog or menu is left out"] * self._views[top.agent.name]["has_covered"]
        notes += ["more is left out, since the page is too large"] * is_cut
        writer = LineWriter(self._ctx.secrets.redact)
        lines = (writer.line(entry.facts, entry.locator, entry.depth) for entry in entries)
        head = f"# {top.answer['title'] or '(no title)'} at {top.answer['url']}"
        return [head, *(line for line in lines if line.strip()), *(f"# {note}" for note in notes)]

    def _entries(self, frame: FrameResult, holder: _SnapshotLine | None) -> Iterator[_SnapshotLine]:
        children = {child.holder["id"]: child for child in frame.children if child.holder}
        for facts in self._views[frame.agent.name]["entries"]:
            yield (entry := _SnapshotLine(frame, facts, facts["depth"] + (holder.depth + 1 if holder else 0), holder))
            if facts["kind"] == "frame" and facts["id"] in children:
                yield from self._entries(children[facts["id"]], entry)

    async def _try_on_all_frames(self, entries: list[_SnapshotLine]) -> bool:
        """Whether there was time for all."""
        # A frame's own target comes first, since it may be the scope of others.
        frames = [[entry] for entry in entries if entry.facts["kind"] == "frame"]
        others = [entry for entry in entries if entry.facts["kind"] != "frame" and entry.candidates]
        try:
            async with asyncio.timeout(_MAX_SECONDS):
                for some in [*frames, *(others[at : at + _AT_ONCE] for at in range(0, len(others), _AT_ONCE))]:
                    outcomes = await asyncio.gather(*map(self._choose, some), return_exceptions=True)
                    if error := next((one for one in outcomes if one), None):
                        raise error
        except TimeoutError:
            return False
        return True

    async def _choose(self, entry: _SnapshotLine) -> None:
        own, candidates = entry.facts["id"], entry.candidates
        scope = entry.holder and entry.holder.locator
        in_frame = [Locator((*scope.levels, *one.levels)) for one in candidates[:1]] if scope else []
        # Each is known to match in its own frame, though maybe the words within the element.
        for locator in [*candidates, *in_frame]:
            found = await self._matches(locator)
            if len(found) == 1 and found[0][0] == entry.frame.agent.name and not _is_counted(locator):
                entry.locator = locator
                return
        for locator in candidates[:1] if entry.facts["kind"] != "text" else ():
            *scopes, level = locator.levels
            level = tuple(pair for pair in level if pair[0] != "index")
            found = await self._matches(Locator((*scopes, level)))
            places = [at for at, one in enumerate(found, 1) if one[0] == entry.frame.agent.name]
            places = [at for at in places if found[at - 1][1] == own or len(places) == 1]
            entry.locator = Locator((*scopes, (*level, ("index", places[0])))) if places else None

    async def _matches(self, locator: Locator) -> list[tuple[str, int]]:
        query = Query(locator, limit=_MAX_MATCHES, ignores_case=True, takes_restyled=True, shared=self._reading)
        return [match.identity for match in (await search(self._ctx, query, Readiness.ANY, None)).matches]


def _is_counted(locator: Locator) -> bool:
    """Its `index:` was counted in one frame."""
    return "index" in dict(locator.levels[-1])
