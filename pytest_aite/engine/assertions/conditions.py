"""The conditions that are judged from a search of the page. Judging is pure."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.script_urls import absolute
from pytest_aite.engine.locators.search import MAX_TEXTS, Match, Query, QueryResult
from pytest_aite.engine.values.numbers import read_number
from pytest_aite.engine.values.texts import fits, relation, shown, tidy
from pytest_aite.language.conditions import STATES
from pytest_aite.language.grammar import TEXT_KEYS, Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.support.urls import same_url, url_holds

_COMPARISONS = {"is": operator.eq, "at-least": operator.ge, "at-most": operator.le}
_EXACT = Context(prec=500)


@dataclass(frozen=True)
class MatchResult:
    holds: bool
    message: str
    """What to say if it does not hold."""
    wanted: str | None = None
    found: str | None = None
    not_applicable: bool = False
    """The question does not apply, so neither `verify` nor `verifyNot` passes."""


@dataclass(frozen=True)
class Condition:
    query: Query
    of_one: Callable[[Match], MatchResult] | None = None
    """For a condition that needs exactly one match."""
    of_all: Callable[[QueryResult], MatchResult] | None = None
    is_absence: bool = False
    is_ceiling: bool = False
    """It holds on a page that has not got its data yet, and so is judged on a settled one."""
    most: int | None = None
    """The greatest number of matches for which it holds."""
    is_met_by_any: bool = False
    """Of several matches, one that fits `of_one` is enough."""
    is_presence: bool = False
    """It is false only because nothing matches, so it fails as a lookup does."""
    needs_all_frames: bool = False
    """It speaks of all matches, so a frame that was not searched matters."""
    needs_sight_of: Callable[[Iterable[bool]], bool] | None = None
    """`any` or `all`: how many of its matches no opaque element may hide."""


def _text(ctx: CommandContext) -> Condition:
    key, wanted = _pair(ctx, *TEXT_KEYS, "matches")
    message = f"the text of {ctx.command.locator} does not {relation(key)}"
    fact = _text_fact(ctx)
    if _is_negated(ctx):
        key = {"text": "text-i", "text~": "text~i"}.get(key, key)
    return Condition(
        Query(ctx.command.locator, (fact,)),
        lambda match: MatchResult(fits(key, wanted, match[fact]), message, shown(wanted), match[fact]),
        is_met_by_any=[key for key, _ in ctx.command.locator.levels[-1]] == ["role"],
        needs_sight_of=all,
    )


def _is_negated(ctx: CommandContext) -> bool:
    return has_trait(ctx.command.statement.keyword, Trait.NEGATES)


def _text_fact(ctx: CommandContext) -> str:
    """What something covers is not seen, but neither is it gone."""
    return "text" if _is_negated(ctx) else "uncovered_text"


def _visible(ctx: CommandContext) -> Condition:
    if ctx.command.locator.includes_hidden and ctx.command.statement.says("visible"):
        return _visible_among_hidden(ctx)

    def judge(result: QueryResult) -> MatchResult:
        found = next((match["text"] for match in result.matches), "") or "visible" if result.count() else None
        wanted = ctx.command.locator.levels[-1][0][1] if ctx.command.statement.form == "shown" else "visible"
        return MatchResult(result.count() > 0, f"nothing matches {ctx.command.locator}", wanted, found)

    query = Query(ctx.command.locator, ("text",), takes_restyled=_is_negated(ctx))
    return Condition(query, of_all=judge, is_presence=True, needs_sight_of=any)


def _visible_among_hidden(ctx: CommandContext) -> Condition:
    """`include-hidden` lets a hidden element match, which does not make it visible."""
    locator = ctx.command.locator

    def judge(result: QueryResult) -> MatchResult:
        holds = any(match.is_visible for match in result.matches)
        return MatchResult(holds, f"{locator} is not visible", "visible", "visible" if holds else "hidden")

    query = Query(locator, ("is_visible",), limit=MAX_TEXTS)
    return Condition(query, of_all=judge, is_presence=True, needs_sight_of=any)


def _gone(ctx: CommandContext) -> Condition:
    def judge(result: QueryResult) -> MatchResult:
        return MatchResult(
            not result.count(), f"{ctx.command.locator} is still there", "gone", f"{result.count()} visible"
        )

    return Condition(_absence_of(ctx), of_all=judge, is_absence=True)


def _absence_of(ctx: CommandContext) -> Query:
    """It matches all that an action would. Under `verifyNot` it is a claim of presence, and no wider than one."""
    is_wide = not _is_negated(ctx)
    query = Query(ctx.command.locator, limit=0, takes_unreachable=True, takes_restyled=True)
    return dataclasses.replace(query, ignores_case=is_wide, searches_all_hosts=is_wide)


def _count(ctx: CommandContext) -> Condition:
    command = ctx.command
    exact = command.option("count")
    least, most = command.option("count-min", exact or 0), command.option("count-max", exact)
    bounds = [f"at least {least}"] * bool(least) + [f"at most {most}"] * (most is not None)
    if not bounds or (most is not None and least > most):
        message = "no count is " + " and ".join(bounds) if bounds else "count-min:0 would hold on any page"
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)
    wanted = " and ".join(bounds) if exact is None else str(exact)
    message = f"{command.locator} has a different number of matches"
    query = Query(command.locator) if most != 0 else _absence_of(ctx)

    def judge(result: QueryResult) -> MatchResult:
        holds = least <= result.count() and (most is None or result.count() <= most)
        return MatchResult(holds, message, wanted, str(result.count()))

    # As with absence, a row behind a dialog is there all the same.
    is_ceiling = exact is None and most is not None
    return Condition(
        dataclasses.replace(query, takes_unreachable=True) if is_ceiling and not least else query,
        of_all=judge,
        is_absence=most == 0,
        is_ceiling=is_ceiling,
        most=most,
        needs_all_frames=True,
        needs_sight_of=any if least else None,
    )


def _texts(ctx: CommandContext) -> Condition:
    wanted = [tidy(text) for text in (ctx.command.option("texts"), *ctx.command.values)]
    fact = _text_fact(ctx)

    def judge(result: QueryResult) -> MatchResult:
        found = [match[fact] for match in result.matches]
        more = f" and {result.count() - len(found)} more" if result.count() > len(found) else ""
        message = f"the texts of {ctx.command.locator} differ"
        return MatchResult(found == wanted and not more, message, _listed(wanted), _listed(found) + more)

    query = Query(ctx.command.locator, (fact,), limit=len(wanted) + 20)
    return Condition(query, of_all=judge, most=len(wanted), needs_all_frames=True, needs_sight_of=all)


def _listed(texts: list[str]) -> str:
    return " ".join(f'"{text}"' for text in texts)


def _state(ctx: CommandContext) -> Condition:
    wanted = next(state for state in STATES if ctx.command.statement.says(state))
    fact = {"disabled": "enabled", "unchecked": "checked"}.get(wanted, wanted)
    opposite = {"enabled": "disabled", "checked": "unchecked", "focused": "not focused"}[fact]

    def judge(match: Match) -> MatchResult:
        found = {True: fact, False: opposite, "mixed": "mixed", None: "nothing that can be checked"}[match[fact]]
        return MatchResult(
            found == wanted, f"{ctx.command.locator} is not {wanted}", wanted, found, match[fact] is None
        )

    return Condition(Query(ctx.command.locator, (fact,), takes_restyled=True), judge)


def _value(ctx: CommandContext) -> Condition:
    key, wanted = _pair(ctx, "value", "value~", "value-matches")
    locator = ctx.command.locator

    def judge(match: Match) -> MatchResult:
        if (found := match["value"]) is None:
            return MatchResult(
                False, f"{locator} is no field: check its text instead", shown(wanted), not_applicable=True
            )
        holds = fits(key, wanted, found, is_tidied=match["kind"] != "text")
        return MatchResult(holds, f"the value of {locator} does not {relation(key)}", shown(wanted), found)

    return Condition(Query(locator, ("value", "kind"), takes_restyled=True), judge)


def _attr(ctx: CommandContext) -> Condition:
    key, wanted = _pair(ctx, "equals", "contains", "matches")
    name, locator = ctx.command.option("attr"), ctx.command.locator

    def judge(match: Match) -> MatchResult:
        if (found := match["attribute"]) is None:
            return MatchResult(False, f"{locator} has no attribute {name}", shown(wanted))
        message = f"the attribute {name} of {locator} does not {relation(key)}"
        return MatchResult(fits(key, wanted, found, is_tidied=False), message, shown(wanted), found)

    return Condition(Query(locator, ("attribute",), attribute=name, takes_restyled=True), judge)


def _number(ctx: CommandContext) -> Condition:
    comparison, amount, locator = ctx.command.option("number"), ctx.command.option("equals"), ctx.command.locator

    def judge(match: Match) -> MatchResult:
        is_change = ctx.command.earlier is not None
        target = _EXACT.add(_earlier_number(ctx, match), amount) if is_change else amount
        wanted = f"{target}" if is_change or comparison == "is" else f"{comparison.replace('-', ' ')} {target}"
        try:
            found = read_number(text := match["number_text"], **match["separators"])
        except ValueError as error:
            return MatchResult(False, f"the text of {locator} is not one number: {error}", wanted, text, True)
        message = f"the number in {locator} " + (
            f"changed by {_EXACT.subtract(found, _earlier_number(ctx, match))}, not {amount}"
            if is_change
            else f"is {found}"
            + (f", {_EXACT.subtract(target, found)} short" * (comparison == "at-least" and found < target))
        )
        return MatchResult(_COMPARISONS.get(comparison, operator.eq)(found, target), message, wanted, text)

    return Condition(Query(locator, ("number_text", "separators")), judge, needs_sight_of=all)


def _earlier_number(ctx: CommandContext, match: Match) -> Decimal:
    try:
        return read_number(tidy(ctx.command.earlier or ""), **match["separators"])
    except ValueError as error:
        message = f"the variable {ctx.command.option('from')} is not one number: {error}"
        raise Failure(Reason.MISMATCH, message, "one number", ctx.command.earlier) from None


def _text_changes(ctx: CommandContext) -> Condition:
    locator = ctx.command.locator
    if locator not in ctx.session.texts_before_action:
        message = f"the text of {locator} before the last action is not known: set its variables before that action"
        raise Failure(Reason.PRE_STATE, message)
    before = ctx.session.texts_before_action[locator]
    message = f"the text of {locator} has not changed"
    return Condition(
        Query(locator, ("text",)),
        lambda match: MatchResult(match["text"] not in before, message, None, match["text"]),
    )


def _url(ctx: CommandContext) -> Condition:
    key, wanted = _pair(ctx, "url", "url~", "matches")

    def judge(result: QueryResult) -> MatchResult:
        found = result.top.answer["url"]
        full = absolute(ctx, wanted) if key == "url" else wanted
        test = {"url": same_url, "url~": url_holds}.get(key)
        holds = test(found, full) if test else fits(key, full, found)
        return MatchResult(holds, f"the URL does not {relation(key)}", shown(full), found)

    return Condition(Query(), of_all=judge)


def _title(ctx: CommandContext) -> Condition:
    key, wanted = _pair(ctx, "title", "title~")

    def judge(result: QueryResult) -> MatchResult:
        found = result.top.answer["title"]
        return MatchResult(fits(key, wanted, found), f"the title does not {relation(key)}", wanted, found)

    return Condition(Query(), of_all=judge)


def _pair(ctx: CommandContext, *keys: str) -> tuple[str, Any]:
    pair = ctx.command.one_of(*keys)
    assert pair, "the verb table requires one of these keys"
    return pair


CONDITIONS: dict[str, Callable[[CommandContext], Condition]] = {
    "text": _text,
    "shown": _visible,
    "visible": _visible,
    "gone": _gone,
    "count": _count,
    "texts": _texts,
    "state": _state,
    "value": _value,
    "attr": _attr,
    "number": _number,
    "number-change": _number,
    "text-changes": _text_changes,
    "url": _url,
    "title": _title,
}
