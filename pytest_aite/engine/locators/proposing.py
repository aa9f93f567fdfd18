"""A new target for the element that a repair has chosen."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.locator import Level, Locator
from pytest_aite.engine.locators.fingerprinting import ElementKey, Fingerprinter
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.locators.wording import Description, levels_for, scopes_for
from pytest_aite.language.grammar import Family
from pytest_aite.language.verbs import VERBS
from pytest_aite.repair.normalize import Normalizer

_MAX_MATCHES = 10_000


async def propose(
    ctx: CommandContext, fingerprinter: Fingerprinter, lost: Locator, where: ElementKey
) -> Locator | None:
    """It keeps the old target's scopes, and was tried: it leads to that element alone."""
    view = fingerprinter.views[where.agent]
    description = await ctx.answer(view.agent.describe(where.id, view.search["rules"]))
    if description is None:
        return None
    selectors = await ctx.answer(view.agent.selectors_for(where.id))
    by_position = None
    for levels in _options(ctx, fingerprinter.normalizer, lost.levels[-1], description, selectors):
        locator = Locator((*lost.levels[:-1], *levels))
        query = Query(locator, limit=_MAX_MATCHES, ignores_case=True, takes_restyled=True)
        found = [ElementKey(*match.identity) for match in (await search(ctx, query, Readiness.ANY, None)).matches]
        if found == [where]:
            return locator
        if where in found and by_position is None:
            by_position = Locator((*locator.levels[:-1], (*levels[-1], ("index", found.index(where) + 1))))
    return by_position


def _options(
    ctx: CommandContext, normalizer: Normalizer, old: Level, description: Description, selectors: list[str]
) -> Iterator[tuple[Level, ...]]:
    def is_steady(level: Level) -> bool:
        texts = [(key, str(value)) for key, value in level]
        marks = [mark for key, text in texts if key == "css" for mark in re.findall(r"[\w\\:-]+", text)]
        are_words_steady = all(normalizer.words(text) == text for key, text in texts if key != "css")
        return are_words_steady and all(normalizer.identifier(mark, keeps_small_numbers=True) == mark for mark in marks)

    *plain, by_place = ((("css", selector),) for selector in selectors)
    # An attribute that is checked or captured must not be what finds the element.
    marks = {"id": "#", "name": "[name=", "classes": "."}
    plain = [
        level for level in plain if not any(marks[field] in level[0][1] for field in normalizer.omits & marks.keys())
    ]
    has_testid = description["testid"] and "testid" not in normalizer.omits
    by_testid: list[Level] = [(("testid", description["testid"]),)] if has_testid else []
    by_words = [level for level in levels_for(description) if level[-1][0] not in ("css", "testid", "role")]
    # Words in a check's target would be a new assertion, and those that are captured are data.
    if VERBS[ctx.command.statement.keyword].family is Family.CHECK or "words" in normalizer.omits:
        by_words = []
    was_by_testid = any(key == "testid" for key, _ in old)
    levels = [*by_testid, *by_words, *plain] if was_by_testid else [*by_words, *by_testid, *plain]
    steady = list(filter(is_steady, levels))
    yield from ((level,) for level in steady)
    yield from ((scope, level) for scope in filter(is_steady, scopes_for(description)) for level in steady)
    yield (by_place,)
