"""Why a target has no match, or too many."""

from __future__ import annotations

import dataclasses
import re

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.locator import PINNED, Level, Locator
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import MAX_LISTED, FrameResult, Match, Query, QueryResult, search
from pytest_aite.engine.locators.wording import Description, in_words, target_for
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.repair.words import Change, compare, essence
from pytest_aite.results import Reason

_MAX_NEAREST = 5
_MIN_LIKENESS = 70
_LOOK_ALIKE = 70
_TYPO = 85
_MIN_PARTIAL = 80
_STEM = 4
_TYPED_ROLES = ("textbox", "searchbox", "spinbutton", "combobox", "slider")
_CHECKED_ROLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_ROLES_BY_VERB = {"select": ("combobox", "listbox", "button"), "check": _CHECKED_ROLES, "uncheck": _CHECKED_ROLES}
_SAME_ROLE_BONUS = 25
_MAX_COMPARED = 300


def only_match(ctx: CommandContext, result: QueryResult) -> Match:
    """Raises RetryLater."""
    if result.count() == 1:
        return result.matches[0]
    raise ambiguous(ctx, result) if result.count() else missing(ctx, result)


def ambiguous(ctx: CommandContext, result: QueryResult) -> RetryLater:
    message = f"{result.query.locator} matches {result.count()} elements: add a scope with in, or index:"

    async def explain() -> Failure:
        query = dataclasses.replace(result.query, read=("description",), limit=MAX_LISTED)
        matches = (await search(ctx, query, Readiness.ANY, None)).matches[:MAX_LISTED]
        listed = [f"index:{at} {in_words(match['description'])}" for at, match in enumerate(matches, 1)]
        return Failure(Reason.AMBIGUOUS, message, candidates=listed)

    return RetryLater(Reason.AMBIGUOUS, message, explain=explain)


def missing(ctx: CommandContext, result: QueryResult, *, is_text_check: bool = False) -> RetryLater:
    """With `is_text_check`, text that is nowhere on the page is a mismatch with the nearest text."""
    whole = result.query.locator
    depth = next(depth for depth in range(len(whole.levels)) if not result.count(depth))
    locator = whole.up_to(depth + 1)
    what = str(locator) if locator == whole else f"the scope {locator}"
    unsearched = "".join(f"; {skipped}" for skipped in result.skipped_frames)

    async def explain() -> Failure:
        query = dataclasses.replace(result.query, locator=locator, read=("obstacle", "drawn"), limit=MAX_LISTED)
        hidden = await search(
            ctx, dataclasses.replace(query, takes_hidden=True, takes_unreachable=True), Readiness.ANY, None
        )
        obstacle, is_drawn = next(filter(None, map(_obstacle_of, hidden.matches)), ("", True))
        if not is_drawn:
            return Failure(Reason.NOT_VISIBLE, f"{what} is on the page, but {obstacle}{unsearched}", is_absent=True)
        if is_text_check and locator == whole:
            key, wanted = locator.levels[-1][0]
            texts = [entry["text"] for entry in await _nearest_to(ctx, locator) if entry["text"]]
            where = f" in {whole.up_to(depth)}" if depth else ""
            message = f"no text{where} {'contains' if '~' in key else 'equals'} what is wanted{unsearched}"
            return Failure(Reason.MISMATCH, message, wanted, texts[0] if texts else None, is_absent=True)
        before_index = sum(view.answer["counts"][depth] for view in result.top.walk())
        hint = f", since there are only {before_index}" if before_index else f": it is rendered, but {obstacle}"
        message = f"nothing matches {what}{hint if before_index or obstacle else ''}{unsearched}"
        if locator == whole and not obstacle and not any(skipped.is_loading for skipped in result.skipped_frames):
            # Its nearest things are listed later, if it is not repaired.
            return Failure(Reason.NOT_FOUND, message, is_absent=True, lost=whole)
        return Failure(Reason.NOT_FOUND, message, candidates=await nearest_targets(ctx, locator), is_absent=True)

    reason = Reason.MISMATCH if is_text_check and locator == whole else Reason.NOT_FOUND
    return RetryLater(reason, f"nothing matches {what}{unsearched}", is_absent=True, explain=explain)


async def nearest_targets(ctx: CommandContext, locator: Locator) -> list[str]:
    # The dialog "Invite member" is not a candidate for the button "Invite" that was sought inside it.
    scopes = {dict(level).get("role") for level in locator.levels[:-1]} - {None, dict(locator.levels[-1]).get("role")}
    near = (entry for entry in await _nearest_to(ctx, locator) if entry["role"] not in scopes)
    return list(dict.fromkeys(map(target_for, near)))[:_MAX_NEAREST]


async def look_alike_of(ctx: CommandContext, locator: Locator) -> Match | None:
    """The one thing in the scope that is much like a missing target."""
    level, entries = locator.levels[-1], await _entries_in_scope(ctx, locator)
    words = tuple(pair for pair in level if pair[0] != "role")
    role = dict(level).get("role")
    scored = [(_likeness(words, entry.facts), entry) for entry in entries if role in (None, entry.facts["role"])]
    score, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return best if score >= _LOOK_ALIKE and sum(other == score for other, _ in scored) == 1 else None


def is_renaming(locator: Locator, found: Description) -> bool:
    """Words were only added or dropped, or a few letters changed. Delete card has not become Edit card."""
    level = tuple(pair for pair in locator.levels[-1] if pair[0] not in ("role", PINNED))
    if any(key in ("has", "index", "css", "xpath") for key, _ in level):
        return False
    wanted = " ".join(value for _, value in level)
    said = found["testid"] if "testid" in dict(level) else found["name"] or found["text"] or found["placeholder"]
    ours, theirs = set(essence(wanted)), set(essence(said))
    is_close = (ours and theirs and (ours <= theirs or theirs <= ours)) or fuzz.ratio(
        wanted.lower(), said.lower()
    ) >= _TYPO
    return bool(is_close) and compare(wanted, said).change is not Change.OPPOSED


def suits_verb(keyword: str, found: Description) -> bool:
    """Whether a line with this verb could be meant for such an element."""
    role = found["role"]
    if has_trait(keyword, Trait.TYPES):
        return found["tag"] != "select" and (role in _TYPED_ROLES or (found["tag"] == "input" and not role))
    if keyword in _ROLES_BY_VERB:
        return role in _ROLES_BY_VERB[keyword]
    return not has_trait(keyword, Trait.ACTIVATES) or found["is_control"] or not role


async def _nearest_to(ctx: CommandContext, locator: Locator) -> list[Description]:
    return _nearest(locator.levels[-1], await _entries_in_scope(ctx, locator))


async def _entries_in_scope(ctx: CommandContext, locator: Locator) -> list[Match]:
    return await outline(ctx, Query(locator.up_to(len(locator.levels) - 1), ignores_case=True))


def _obstacle_of(match: Match) -> tuple[str, bool] | None:
    view: FrameResult | None = match.view
    while view and view.holder:
        if not view.holder["visible"]:
            return "its frame is hidden", False
        view = view.parent
    if match["obstacle"]:
        return match["obstacle"], match["drawn"]
    return ("its frame is inert or aria-hidden", True) if match.view.search["rules"]["isOutOfReach"] else None


async def outline(ctx: CommandContext, scope: Query) -> list[Match]:
    """What is worth naming in the scope, or on the whole page if it has no levels."""
    result = await search(ctx, dataclasses.replace(scope, read=(), limit=0), Readiness.ANY, None)
    return [
        Match(view, entry) for view in result.top.walk() for entry in await ctx.answer(view.agent.outline(view.search))
    ]


def _nearest(level: Level, entries: list[Match]) -> list[Description]:
    """The role decides the order, but only words make an element near."""
    words = tuple(pair for pair in level if pair[0] != "role")
    near = (entry.facts for entry in entries if _likeness(words, entry.facts) >= _MIN_LIKENESS)
    return sorted(near, key=lambda entry: -_likeness(level, entry))


def _likeness(level: Level, entry: Description) -> float:
    scores = [0.0]
    for key, value in level:
        if key in ("role", "index", PINNED):
            continue
        is_markup = key in ("testid", "css", "xpath")
        fields = ("testid", "html_id", "html_class") if is_markup else ("text", "name", "label", "placeholder")
        wanted = value.casefold()[:_MAX_COMPARED]
        for field in ("text",) if key.startswith("text") else fields:
            text = entry[field].casefold()[:_MAX_COMPARED]
            is_part = ("~" in key or key == "has") and len(text) > len(wanted)
            part = fuzz.partial_ratio(wanted, text, score_cutoff=_MIN_PARTIAL) if is_part else 0
            scores.append(max(part, _similarity(wanted, text)))
    role = dict(level).get("role")
    has_role = role in (entry["role"], entry["scope"] and "has" in dict(level) and entry["scope"]["role"])
    return max(scores) + (_SAME_ROLE_BONUS if role and has_role else 0)


def _similarity(wanted: str, text: str) -> float:
    """Few letters in common may be chance, as in Images and Pages. Most words in common are not."""
    ours, theirs = (set(re.findall(r"\w+", one)) for one in (wanted, text))
    shared = sum(len(word) for word in ours & theirs if len(word) > 2)
    most = max(sum(map(len, ours)), sum(map(len, theirs)))
    is_within = bool(wanted) and re.search(rf"(?<!\w){re.escape(wanted)}", text) is not None
    by_words = _MIN_LIKENESS if shared and (shared * 2 >= most or theirs <= ours) else 0
    is_close = wanted[:_STEM] == text[:_STEM] or OSA.normalized_similarity(wanted, text) * 100 >= _MIN_LIKENESS
    by_letters = fuzz.ratio(wanted, text) if is_close and (wanted[:1] == text[:1] or len(wanted) > _STEM + 1) else 0
    return max(by_letters, _TYPO if is_within else by_words)


async def read_texts(ctx: CommandContext, locator: Locator) -> list[str]:
    """The texts of the matches, at once."""
    return [match["text"] for match in (await search(ctx, Query(locator, ("text",)), Readiness.ANY, None)).matches]


def account_for_skipped_frames(ctx: CommandContext, result: QueryResult) -> None:
    """A frame that was not searched fails a check of absence that covers it. For a count it is a warning."""
    for skipped in result.skipped_frames:
        if (
            skipped.is_scope
            or (skipped.is_in_scope and result.query.searches_all_hosts)
            or (skipped.is_loading and ctx.time_left)
        ):
            raise RetryLater(skipped.reason, str(skipped), retry_in=0.1)
    for skipped in result.skipped_frames:
        ctx.warn(str(skipped))
