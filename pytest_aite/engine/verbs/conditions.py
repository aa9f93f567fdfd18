"""The conditions that are judged from a search of the page. Judging is pure."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

from pytest_aite.browser.network.urls import url_holds
from pytest_aite.engine.addresses import absolute, same_address
from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.targets.search import Match, Query, Survey
from pytest_aite.engine.values.numbers import read_number
from pytest_aite.engine.values.texts import fits, relation, shown, tidy
from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.language.verbs import STATES
from pytest_aite.results import Reason

_COMPARISONS = {"is": operator.eq, "at-least": operator.ge, "at-most": operator.le}
_EXACT = Context(prec=500)


@dataclass(frozen=True)
class Verdict:
    holds: bool
    complaint: str
    """What to say if it does not hold."""
    wanted: str | None = None
    found: str | None = None
    is_moot: bool = False
    """The question does not apply, so neither `verify` nor `verifyNot` passes."""


@dataclass(frozen=True)
class Condition:
    query: Query
    of_one: Callable[[Match], Verdict] | None = None
    """For a condition that needs exactly one match."""
    of_all: Callable[[Survey], Verdict] | None = None
    is_absence: bool = False
    is_presence: bool = False
    """It is false only because nothing matches, so it fails as a lookup does."""
    is_census: bool = False
    """It speaks of all matches, so a frame that was not searched matters."""
    needs_sight_of: Callable[[Iterable[bool]], bool] | None = None
    """`any` or `all`: how many of its matches no opaque element may hide."""


def _text(call: Call) -> Condition:
    key, wanted = _pair(call, *TEXT_KEYS, "matches")
    complaint = f"the text of {call.command.locator} does not {relation(key)}"
    fact = _text_fact(call)
    if _is_negated(call):
        key = {"text": "text-i", "text~": "text~i"}.get(key, key)
    return Condition(
        Query(call.command.locator, (fact,)),
        lambda match: Verdict(fits(key, wanted, match[fact]), complaint, shown(wanted), match[fact]),
        needs_sight_of=all,
    )


def _is_negated(call: Call) -> bool:
    return call.command.statement.keyword == "verifyNot"


def _text_fact(call: Call) -> str:
    """What something covers is not seen, but neither is it gone."""
    return "text" if _is_negated(call) else "uncovered_text"


def _visible(call: Call) -> Condition:
    def judge(survey: Survey) -> Verdict:
        found = next((match["text"] for match in survey.matches), "") or "visible" if survey.count() else None
        wanted = call.command.locator.levels[-1][0][1] if call.command.statement.form == "shown" else "visible"
        return Verdict(survey.count() > 0, f"nothing matches {call.command.locator}", wanted, found)

    query = Query(call.command.locator, ("text",), takes_restyled=_is_negated(call))
    return Condition(query, of_all=judge, is_presence=True, needs_sight_of=any)


def _gone(call: Call) -> Condition:
    def judge(survey: Survey) -> Verdict:
        return Verdict(
            not survey.count(), f"{call.command.locator} is still there", "gone", f"{survey.count()} visible"
        )

    return Condition(_absence_of(call), of_all=judge, is_absence=True)


def _absence_of(call: Call) -> Query:
    """It matches all that an action would. Under `verifyNot` it is a claim of presence, and no wider than one."""
    is_wide = not _is_negated(call)
    query = Query(call.command.locator, limit=0, takes_unreachable=True, takes_restyled=True)
    return dataclasses.replace(query, ignores_case=is_wide, searches_all_hosts=is_wide)


def _count(call: Call) -> Condition:
    wanted = call.command.option("count")
    complaint = f"{call.command.locator} has another number of matches"
    query = Query(call.command.locator) if wanted else _absence_of(call)

    def judge(survey: Survey) -> Verdict:
        return Verdict(survey.count() == wanted, complaint, str(wanted), str(survey.count()))

    return Condition(query, of_all=judge, is_absence=not wanted, is_census=True, needs_sight_of=any if wanted else None)


def _texts(call: Call) -> Condition:
    wanted = [tidy(text) for text in (call.command.option("texts"), *call.command.values)]
    fact = _text_fact(call)

    def judge(survey: Survey) -> Verdict:
        found = [match[fact] for match in survey.matches]
        more = f" and {survey.count() - len(found)} more" if survey.count() > len(found) else ""
        complaint = f"the texts of {call.command.locator} differ"
        return Verdict(found == wanted and not more, complaint, _listed(wanted), _listed(found) + more)

    query = Query(call.command.locator, (fact,), limit=len(wanted) + 20)
    return Condition(query, of_all=judge, is_census=True, needs_sight_of=all)


def _listed(texts: list[str]) -> str:
    return " ".join(f'"{text}"' for text in texts)


def _state(call: Call) -> Condition:
    wanted = next(state for state in STATES if call.command.statement.says(state))
    fact = {"disabled": "enabled", "unchecked": "checked"}.get(wanted, wanted)
    opposite = {"enabled": "disabled", "checked": "unchecked", "focused": "not focused"}[fact]

    def judge(match: Match) -> Verdict:
        found = {True: fact, False: opposite, "mixed": "mixed", None: "nothing that can be checked"}[match[fact]]
        return Verdict(found == wanted, f"{call.command.locator} is not {wanted}", wanted, found, match[fact] is None)

    return Condition(Query(call.command.locator, (fact,), takes_restyled=True), judge)


def _value(call: Call) -> Condition:
    key, wanted = _pair(call, "value", "value~", "value-matches")
    locator = call.command.locator

    def judge(match: Match) -> Verdict:
        if (found := match["value"]) is None:
            return Verdict(False, f"{locator} is no field: check its text instead", shown(wanted), is_moot=True)
        holds = fits(key, wanted, found, is_tidied=match["kind"] != "text")
        return Verdict(holds, f"the value of {locator} does not {relation(key)}", shown(wanted), found)

    return Condition(Query(locator, ("value", "kind"), takes_restyled=True), judge)


def _attr(call: Call) -> Condition:
    key, wanted = _pair(call, "equals", "contains", "matches")
    name, locator = call.command.option("attr"), call.command.locator

    def judge(match: Match) -> Verdict:
        if (found := match["attribute"]) is None:
            return Verdict(False, f"{locator} has no attribute {name}", shown(wanted))
        complaint = f"the attribute {name} of {locator} does not {relation(key)}"
        return Verdict(fits(key, wanted, found, is_tidied=False), complaint, shown(wanted), found)

    return Condition(Query(locator, ("attribute",), attribute=name, takes_restyled=True), judge)


def _number(call: Call) -> Condition:
    comparison, amount, locator = call.command.option("number"), call.command.option("equals"), call.command.locator

    def judge(match: Match) -> Verdict:
        is_change = call.command.earlier is not None
        target = _EXACT.add(_earlier_number(call, match), amount) if is_change else amount
        wanted = f"{target}" if is_change or comparison == "is" else f"{comparison.replace('-', ' ')} {target}"
        try:
            found = read_number(text := match["number_text"], **match["separators"])
        except ValueError as error:
            return Verdict(False, f"the text of {locator} is not one number: {error}", wanted, text, True)
        complaint = f"the number in {locator} " + (
            f"changed by {_EXACT.subtract(found, _earlier_number(call, match))}, not {amount}"
            if is_change
            else f"is {found}"
            + (f", {_EXACT.subtract(target, found)} short" * (comparison == "at-least" and found < target))
        )
        return Verdict(_COMPARISONS.get(comparison, operator.eq)(found, target), complaint, wanted, text)

    return Condition(Query(locator, ("number_text", "separators")), judge, needs_sight_of=all)


def _earlier_number(call: Call, match: Match) -> Decimal:
    try:
        return read_number(tidy(call.command.earlier or ""), **match["separators"])
    except ValueError as error:
        message = f"the variable {call.command.option('from')} is not one number: {error}"
        raise Failure(Reason.MISMATCH, message, "one number", call.command.earlier) from None


def _text_changes(call: Call) -> Condition:
    locator = call.command.locator
    if locator not in call.stage.texts_before_action:
        message = f"the text of {locator} before the last action is not known: set its variables before that action"
        raise Failure(Reason.PRE_STATE, message)
    before = call.stage.texts_before_action[locator]
    complaint = f"the text of {locator} has not changed"
    return Condition(
        Query(locator, ("text",)), lambda match: Verdict(match["text"] not in before, complaint, None, match["text"])
    )


def _url(call: Call) -> Condition:
    key, wanted = _pair(call, "url", "url~", "matches")

    def judge(survey: Survey) -> Verdict:
        found = survey.top.answer["url"]
        full = absolute(call, wanted) if key == "url" else wanted
        test = {"url": same_address, "url~": url_holds}.get(key)
        holds = test(found, full) if test else fits(key, full, found)
        return Verdict(holds, f"the address does not {relation(key)}", shown(full), found)

    return Condition(Query(), of_all=judge)


def _title(call: Call) -> Condition:
    key, wanted = _pair(call, "title", "title~")

    def judge(survey: Survey) -> Verdict:
        found = survey.top.answer["title"]
        return Verdict(fits(key, wanted, found), f"the title does not {relation(key)}", wanted, found)

    return Condition(Query(), of_all=judge)


def _pair(call: Call, *keys: str) -> tuple[str, Any]:
    pair = call.command.one_of(*keys)
    assert pair, "the verb table requires one of these keys"
    return pair


CONDITIONS: dict[str, Callable[[Call], Condition]] = {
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
