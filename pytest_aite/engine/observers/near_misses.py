"""Looks for a missing target's words elsewhere, and makes a line that would find them. Each new target is tried."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator

from pytest_aite.browser.agent_types import Obstacle
from pytest_aite.browser.errors import BrowserError
from pytest_aite.diagnosis.page_facts import Miss, NearMiss
from pytest_aite.engine.context.command import NO_COMMAND
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import PINNED, Level, Locator
from pytest_aite.engine.locators.lookup import suits_verb
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Match, Query, search_as_it_is, search_other_tab
from pytest_aite.engine.locators.wording import levels_for, scopes_for, target_for
from pytest_aite.language.grammar import Family
from pytest_aite.language.printer import string_literal
from pytest_aite.language.prose import takes_password
from pytest_aite.repair.normalize import placeholder_for
from pytest_aite.results import Reason
from pytest_aite.support.urls import parts_of

_WORDS = ("name", "label", "placeholder", "text")
_BY_WORDS = ("name", "text-i", "placeholder")
_MAX_WORDS = 200


async def find_near_miss(
    ctx: CommandContext, failure: Failure, target: Locator | None, look_alike: str | None
) -> NearMiss | None:
    """Raises Failure or BrowserError."""
    if ctx.command is NO_COMMAND:
        return None
    finder = _NearMissFinder(ctx, target or Locator(((),)))
    if failure.reason is Reason.MISMATCH and not failure.is_absent:
        return finder.in_compared_text(failure)
    is_missing = failure.is_absent or failure.reason is Reason.NOT_VISIBLE
    if not target or not is_missing or failure.reason in (Reason.AMBIGUOUS, Reason.DRIFTED):
        return None
    if (behind := await finder.behind_obstacle()) or await finder.is_shown():
        return behind
    for find in (finder.in_other_case, finder.outside_scope, finder.in_other_tab):
        if found := await find():
            return found
    other_role = await finder.in_other_role()
    if other_role and other_role.is_telling:
        return other_role
    return await finder.in_longer_text() or (finder.renamed(look_alike) if look_alike else other_role)


class _NearMissFinder:
    def __init__(self, ctx: CommandContext, locator: Locator) -> None:
        self._ctx, self._locator, self._statement = ctx, locator, ctx.command.statement
        self._level = tuple(pair for pair in locator.levels[-1] if pair[0] != PINNED)
        worded: Iterator[tuple[str, str]] = (pair for pair in self._level if pair[0].rstrip("~i-") in _WORDS)
        self._key, self._words = next(worded, ("", ""))
        self._is_check = ctx.verb.family is Family.CHECK
        self._is_text_check = self._statement.form == "shown"

    def in_compared_text(self, failure: Failure) -> NearMiss | None:
        pair = next((one for one in self._statement.pairs if one.key in ("text", "text~", "value", "title")), None)
        wanted, found = failure.wanted, failure.found
        if not pair or not wanted or not found or wanted == found or wanted.casefold() != found.casefold():
            return None
        line = self._edited(pair.value.span.start, pair.value.span.end, string_literal(found))
        return NearMiss(Miss.CASE, f'the page has "{found}", which differs from "{wanted}" only in letter case', line)

    async def is_shown(self) -> bool:
        """As a target is that something covers."""
        return bool(await self._matches(self._locator))

    async def behind_obstacle(self) -> NearMiss | None:
        ctx = self._ctx
        for match in await self._matches(self._locator, takes_hidden=True):
            testid = ctx.options.config.testid_attribute
            if obstacle := await ctx.answer(match.view.agent.obstacle_to(match.facts["id"], testid)):
                return await self._past(obstacle)
        return None

    async def _past(self, obstacle: Obstacle) -> NearMiss:
        options = (Locator(tuple(tuple(map(tuple, level)) for level in levels)) for levels in obstacle["targets"])
        used, verb, name = await self._first_unique(options), obstacle["verb"], obstacle["name"]
        if obstacle["kind"] == "option":
            line = (f"select {used} {string_literal(name)}",) if used and not self._is_check else ()
            return NearMiss(Miss.CLOSED, f'"{name}" is an option of a closed drop-down', self._pasteable(line))
        first = "press Escape" if verb == "press" else f"{verb} {used}" if used else None
        lines = self._pasteable((first, self._statement.source) if first else ())
        if obstacle["kind"] == "dialog":
            dialog = f'the dialog "{name}"' if name else "a dialog"
            return NearMiss(Miss.DIALOG, f"{self._locator} is behind {dialog}, which is still open", lines)
        return NearMiss(Miss.CLOSED, f'{self._locator} is inside a closed menu or section, which "{name}" opens', lines)

    async def in_other_case(self) -> NearMiss | None:
        if not self._is_check or self._key not in ("text", "text~"):
            return None
        folded = self._with({self._key: {"text": "text-i", "text~": "text~i"}[self._key]})
        for match in (await self._matches(folded))[:1]:
            text = match["description"]["text"]
            at = text.lower().find(self._words.lower()) if self._key == "text~" else -1
            shown = text[at : at + len(self._words)] if at >= 0 else text
            fixed = self._with({}, shown)
            told = f'the page has "{shown}", which differs from "{self._words}" only in letter case'
            return NearMiss(Miss.CASE, told, await self._line_with(fixed))
        return None

    async def in_longer_text(self) -> NearMiss | None:
        if self._key not in ("text", "text-i") or not self._is_text_check:
            return None
        wider = self._with({"text": "text~", "text-i": "text~i"})
        for match in (await self._matches(wider))[:1]:
            text = match["description"]["text"]
            whole = f'"{text}"' if len(text) <= _MAX_WORDS else "a longer text"
            told = f'"{self._words}" is only a part of {whole}, and {self._key}: wants the whole'
            # "Saved" is also a part of "Not saved", so the line names all that is there.
            lines = await self._line_with(self._with({}, text)) if len(text) <= _MAX_WORDS else ()
            return NearMiss(Miss.PART, told, lines, is_telling=len(text) < 3 * len(self._words))
        return None

    async def outside_scope(self) -> NearMiss | None:
        if len(self._locator.levels) < 2 or not (self._key or {"testid", "has"} & dict(self._level).keys()):
            return None
        matches = await self._matches(Locator((self._level,)))
        # The same control in each row is what the scope is there for.
        if len(matches) != 1 or any(key == "has" for level in self._locator.levels[:-1] for key, _ in level):
            return None
        match, scope = matches[0], self._locator.up_to(len(self._locator.levels) - 1)
        own = next(scopes_for(match["description"]), None)
        frame = f"the frame {parts_of(match.view.answer['url']).path}" if match.view.parent else None
        place = f"in {frame or Locator((own,) if own else ())}" if frame or own else "elsewhere on the page"
        told = f"{Locator((self._level,))} is {place}, and not in {scope}"
        is_scope_there = bool(await self._matches(scope))
        lines = await self._line_with(Locator((self._level,)))
        return NearMiss(
            Miss.SCOPE,
            told,
            lines if is_scope_there or frame else (),
            is_scope_there and bool(frame or not self._is_check),
        )

    async def in_other_tab(self) -> NearMiss | None:
        ctx = self._ctx
        pages = ctx.context.open_pages
        for page in (page for page in reversed(pages) if page is not ctx.page):
            with contextlib.suppress(Failure, BrowserError):
                if not (await search_other_tab(ctx, page, self._query(self._locator))).count():
                    continue
                parts = parts_of(page.url)
                place = next(
                    (one for one in (parts.path, page.url) if sum(one in other.url for other in pages) == 1), page.url
                )
                is_new = [one for one in pages if one not in ctx.context.visited] == [page]
                switch = "new" if is_new else "main" if page is pages[0] else f"url~:{string_literal(place)}"
                lines = self._pasteable((f"switchTab {switch}", self._statement.source))
                return NearMiss(Miss.TAB, f"{self._locator} is in another tab, at {parts.path or page.url}", lines)
        return None

    async def in_other_role(self) -> NearMiss | None:
        role = dict(self._level).get("role")
        if not self._key or (self._key.startswith("text") and not role):
            return None
        scopes = self._locator.levels[:-1]
        for key in _BY_WORDS:
            matches = await self._matches(Locator((*scopes, ((key, self._words),))))
            for match in sorted(matches, key=lambda one: not one["description"]["is_control"])[:1]:
                found = match["description"]
                if not (fixed := await self._first_unique(Locator((*scopes, level)) for level in levels_for(found))):
                    continue
                is_field = self._key.startswith(("label", "placeholder")) or role in ("textbox", "combobox")
                # Words that are no control are no place for input, and a check may be about a page that never came.
                is_telling = not self._is_check and found["is_control"] and is_field == _is_field(found)
                told = f"nothing matches {self._locator}, but {target_for(found)} has the same words"
                fits = suits_verb(self._statement.keyword, found)
                lines = await self._line_with(fixed) if fits and (is_telling or not is_field) else ()
                return NearMiss(Miss.ROLE, told, lines, is_telling and fits)
        return None

    def renamed(self, look_alike: str) -> NearMiss:
        scopes = self._locator.up_to(len(self._locator.levels) - 1)
        told = f"nothing matches {self._locator}, which seems to be {look_alike} now"
        return NearMiss(Miss.RENAMED, told, self._with_target(look_alike + f" in {scopes}" * bool(scopes.levels)))

    def _with(self, keys: dict[str, str], words: str | None = None) -> Locator:
        level: Level = tuple(
            (keys.get(key, key), words if words is not None and key == self._key else value)
            for key, value in self._level
        )
        return dataclasses.replace(self._locator, levels=(*self._locator.levels[:-1], level))

    def _query(self, locator: Locator) -> Query:
        return Query(locator, ("description", "enabled"), ignores_case=not self._is_check, takes_restyled=True)

    async def _matches(self, locator: Locator, *, takes_hidden: bool = False) -> list[Match]:
        query = dataclasses.replace(self._query(locator), takes_hidden=takes_hidden, takes_unreachable=takes_hidden)
        return (await search_as_it_is(self._ctx, query, Readiness.ANY, None)).matches

    async def _first_unique(self, locators: Iterator[Locator]) -> Locator | None:
        for locator in locators:
            if len(await self._matches(locator)) == 1:
                return locator
        return None

    async def _line_with(self, locator: Locator) -> tuple[str, ...]:
        matches = await self._matches(locator)
        if not self._is_check and not all(one["enabled"] for one in matches):
            return ()
        count = len(matches)
        return self._with_target(str(locator)) if count == 1 or (count and self._is_text_check) else ()

    def _with_target(self, target: str) -> tuple[str, ...]:
        locators, targets = self._ctx.command.locators, self._statement.targets
        if self._locator not in locators or len(targets) != len(locators):
            return ()
        span = targets[locators.index(self._locator)].span
        return self._edited(span.start, span.end, target)

    def _edited(self, start: int, end: int, new: str) -> tuple[str, ...]:
        statement = self._statement
        text = statement.line_text
        return self._pasteable((text[statement.span.start : start] + new + text[end : statement.span.end],))

    def _pasteable(self, lines: tuple[str, ...]) -> tuple[str, ...]:
        """This run's token would fail in the next, and a line with a secret would be shown without it."""
        typed = self._ctx.test.typed_values
        for token in (text for text, word in typed.items() if word == placeholder_for("${unique}") and text.isalnum()):
            lines = tuple(line.replace(token, "${unique}") for line in lines)
        has_literal_password = takes_password(self._statement) and not self._statement.values[0].references()
        return () if has_literal_password or any(map(self._ctx.secrets.are_in, lines)) else lines


def _is_field(element: dict[str, object]) -> bool:
    return element["role"] not in ("button", "link", "tab", "menuitem", "option") and element["tag"] != "summary"
