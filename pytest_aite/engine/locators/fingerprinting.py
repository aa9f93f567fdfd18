"""Reads descriptors from the page, and remembers the element that a target has led to."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pytest_aite.browser.agent_types import Json, SeenElement
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.lock_slots import LockSlot
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import FrameResult, Match, Query, QueryResult, gist_fact, search
from pytest_aite.repair.buffer import SECRET_IN_LOCK
from pytest_aite.repair.choice import Candidate, remember, with_addresses_counted
from pytest_aite.repair.normalize import VARIES, Normalizer
from pytest_aite.repair.scoring import own_words, parts_of
from pytest_aite.repair.words import essence
from pytest_aite.results.fingerprints import Descriptor, ElementKind, Entry


@dataclass(frozen=True)
class ElementKey:
    """A candidate's key."""

    agent: str
    id: int


class Fingerprinter:
    def __init__(self, ctx: CommandContext, slot: LockSlot, locator: Locator) -> None:
        self._ctx, self._slot, self._locator = ctx, slot, locator
        base_path = urlsplit(ctx.options.base_url or "").path.rstrip("/")

        def redact(text: str) -> str:
            return ctx.secrets.redact(text, SECRET_IN_LOCK) if ctx.secrets.values else text

        self.normalizer = Normalizer(ctx.page.url, base_path, str(locator), ctx.test.typed_values, slot.omits, redact)
        self.views: dict[str, FrameResult] = {}
        self._last_one: tuple[FrameResult, SeenElement] | None = None
        self.last_reading: tuple[list[str], list[tuple[FrameResult, SeenElement]]] | None = None
        """The words that were sought, and what was found. Reading a large page twice would double the time."""

    async def one(self, match: Match) -> Candidate | None:
        seen = await self._ctx.answer(
            match.view.agent.fingerprint_one(match["id"], match.view.search["rules"], is_for_input=self._ctx.is_input)
        )
        self._last_one = (match.view, seen) if seen else None
        return self._candidate(match.view, seen) if seen else None

    async def like(self, element: Descriptor, need: Readiness) -> list[Candidate]:
        """The elements in the target's scope that have anything in common with this one."""
        hints = {**hints_for(element), "omitsWords": "words" in self._slot.omits}
        if self.last_reading is None or self.last_reading[0] != hints["words"]:
            scope = Query(self._locator.up_to(len(self._locator.levels) - 1), limit=0, ignores_case=True)
            fingerprints = []
            for view in (await search(self._ctx, scope, need, None)).top.walk():
                found = await self._ctx.answer(view.agent.fingerprint_candidates(view.search, hints))
                fingerprints += [(view, seen) for seen in found]
            self.last_reading = hints["words"], fingerprints
        return with_addresses_counted([self._candidate(view, seen) for view, seen in self.last_reading[1]])

    async def entry(self, chosen: Candidate) -> Entry:
        return self.entry_of(remember(chosen, await self.like(chosen.element, Readiness.ANY)))

    def entry_again(self) -> Entry | None:
        """The last entry, made anew if what was read holds a secret."""
        assert self._last_one
        assert self.last_reading
        readings = [self._last_one, *self.last_reading[1]]
        texts = [self.normalizer.page, str(self._locator), *(str(seen) for _, seen in readings)]
        if not any(map(self._ctx.secrets.are_in, texts)):
            return None
        self.normalizer = dataclasses.replace(self.normalizer)
        chosen, *others = (self._candidate(view, seen) for view, seen in readings)
        return self.entry_of(remember(chosen, with_addresses_counted(others)))

    def entry_of(self, element: Descriptor | None) -> Entry:
        return Entry(target=self.normalizer.without_values(str(self._locator)), element=element)

    def _candidate(self, view: FrameResult, seen: SeenElement) -> Candidate:
        name = view.agent.name
        self.views[name] = view
        element = self.normalizer.describe({**seen["facts"], "kind": ElementKind(seen["facts"]["kind"])})
        ancestors = frozenset(ElementKey(name, above) for above in seen["ancestors"])
        near = seen.get("neighbours")
        neighbours = None if near is None else tuple(self._candidate(view, other).element for other in near)
        return Candidate(element, ElementKey(name, seen["key"]), ancestors, seen["is_enabled"], neighbours)


def hints_for(element: Descriptor) -> Json:
    """Lets the agent leave out what could not score. A typo leaves the start or the end of a word whole."""
    words = [word for text in (element.words, element.placeholder, element.beside) for word in essence(text)]
    plain = [word for word in words if word != VARIES and not word.startswith("value_")]
    pieces = {piece for word in plain for piece in ((word[:2], word[-3:]) if len(plain) == 1 else (word[:4],))}
    marks = [
        element.testid,
        element.id,
        element.name.partition("=")[0],
        re.split("[?@]", element.href)[0].rpartition("/")[2],
    ]
    marks += [] if own_words(element) else parts_of(element.testid or element.id)
    return {
        "tag": element.tag,
        "words": sorted(pieces or ([""] if words else [])),
        "marks": [mark for mark in marks if mark and VARIES not in mark] + ["/"] * bool(element.href and not marks[3]),
    }


async def note_resolved(ctx: CommandContext, result: QueryResult) -> None:
    """Call this once a target has matched, and before anything is done to its element."""
    slot = ctx.slots.get(result.query.locator)
    if slot is None or slot.is_noted:
        return
    slot.is_noted = True
    if not slot.may_write:
        return
    fingerprinter = Fingerprinter(ctx, slot, result.query.locator)
    # The page may move on meanwhile. That is no reason to fail, and the next run tries again.
    with contextlib.suppress(BrowserError, RetryLater):
        if result.count() > 1:
            slot.fresh = None if slot.entry and slot.entry.element is None else fingerprinter.entry_of(None)
        elif _is_news(slot, fingerprinter.normalizer, result.matches[0].facts.get(gist_fact(ctx))) and (
            chosen := await fingerprinter.one(result.matches[0])
        ):
            slot.fresh, slot.make_again = await fingerprinter.entry(chosen), fingerprinter.entry_again


def _is_news(slot: LockSlot, normalizer: Normalizer, gist: Json | None) -> bool:
    """Its surroundings may change freely. But old words that are now another element's must not be kept."""
    if slot.entry is None:
        return True
    if (old := slot.entry.element) is None or gist is None:
        return False
    if gist["has_neighbours"] and old.neighbours is None:
        return True
    words = normalizer.words("" if "words" in slot.omits else gist["words"])
    before, now = ([word for word in essence(text) if word.isalpha()] for text in (old.words, words))
    return (old.kind, old.page, before) != (gist["kind"], normalizer.page_path, now)
