"""Runs a command, and if a target is not found, tries once to repair it."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Literal, cast

from pytest_aite.browser.errors import ConnectionLost, NoAnswer
from pytest_aite.engine.context.command import Command
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import PageHandler
from pytest_aite.engine.context.locator import PINNED, Level, Locator
from pytest_aite.engine.context.lock_slots import LockSlot
from pytest_aite.engine.context.session import RepairedLocator
from pytest_aite.engine.locators.fingerprinting import ElementKey, Fingerprinter
from pytest_aite.engine.locators.lookup import nearest_targets
from pytest_aite.engine.locators.proposing import propose
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Match
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.repair.choice import Decision, RepairOutcome, Scored, change_in_words, decide
from pytest_aite.repair.scoring import own_words
from pytest_aite.repair.words import essence
from pytest_aite.results import Reason, Repair
from pytest_aite.results.fingerprints import Descriptor, ElementKind

_ROLES_OF_KINDS = {
    ElementKind.BUTTON: ("button",),
    ElementKind.LINK: ("link",),
    ElementKind.TEXT_FIELD: ("textbox", "searchbox", "spinbutton"),
}


async def with_repair(ctx: CommandContext, handler: PageHandler) -> None:
    _follow_earlier_repair(ctx)
    while True:
        try:
            return await handler(ctx)
        except Failure as failure:
            if failure.lost is None:
                raise
            with contextlib.suppress(RetryLater, ConnectionLost, NoAnswer):
                if await _repair(ctx, failure, failure.lost):
                    ctx.restart_clock()
                    continue
                failure.candidates = await nearest_targets(ctx, failure.lost)
            raise


async def _repair(ctx: CommandContext, failure: Failure, lost: Locator) -> bool:
    """Whether the command may go on with a new target. Raises a Failure that says more, if there is one."""
    slot = ctx.slots.pop(lost, None)
    old = slot and slot.entry and slot.entry.element
    # What was there a moment ago has not been redesigned, and input is never sent twice.
    if not slot or not old or slot.has_matched or ctx.has_acted:
        return False
    fingerprinter = Fingerprinter(ctx, slot, lost)
    decision = decide(old, await fingerprinter.like(old, Readiness.OK_STATUS), slot.purpose)
    if decision.best is None:
        failure.message += f"; not repaired: {decision.why or 'nothing is like what it was'}"
        failure.is_past_repair = True
        return False
    where = cast("ElementKey", decision.best.candidate.key)
    proposal = await propose(ctx, fingerprinter, lost, where)
    if proposal is None:
        return False
    repair = await _record(ctx, slot, lost, proposal, decision, fingerprinter)
    if decision.outcome is RepairOutcome.AMBIGUOUS:
        reason = Reason.AMBIGUOUS if failure.reason is Reason.NOT_FOUND else failure.reason
        listed = [f"{proposal} ({repair.score})", f"{repair.runner_up} ({repair.runner_up_score})"]
        message = f"nothing matches {lost}, and two elements are about as like what it was"
        raise Failure(reason, message, candidates=listed, instead=proposal)
    if decision.outcome is RepairOutcome.DRIFTED:
        message = f"nothing matches {lost}, and what is most like it was not taken: {decision.why}"
        raise Failure(Reason.DRIFTED, message, instead=proposal)
    await ctx.notify(lambda observer: observer.on_repair(ctx, repair, proposal))
    ctx.command = _with_locator(ctx, lost, proposal)
    ctx.session.repaired_locators[lost.levels[-1]] = RepairedLocator(
        lost.levels[:-1], proposal.levels[len(lost.levels) - 1 :], (where.agent, where.id), repair
    )
    return True


async def _record(
    ctx: CommandContext, slot: LockSlot, lost: Locator, proposal: Locator, decision: Decision, first: Fingerprinter
) -> Repair:
    assert decision.best
    old = slot.entry and slot.entry.element
    assert old
    # Its descriptor is taken as the new target's own would be, so that `aite accept` can put it in the lock.
    fingerprinter = Fingerprinter(ctx, slot, proposal)
    if len(proposal.levels) == len(lost.levels):
        fingerprinter.last_reading = first.last_reading
    where = cast("ElementKey", decision.best.candidate.key)
    chosen = await fingerprinter.one(Match(first.views[where.agent], {"id": where.id})) or decision.best.candidate
    second, redact = decision.runner_up, ctx.secrets.redact
    entry = await fingerprinter.entry(chosen)
    repair = Repair(
        outcome=cast('Literal["repaired", "drifted", "ambiguous"]', decision.outcome.value),
        target=redact(str(lost)),
        proposal=redact(str(proposal)),
        score=round(decision.best.score, 2),
        runner_up=redact(_in_words(second)) if second else None,
        runner_up_score=round(second.score, 2) if second else None,
        change=redact(change_in_words(old, decision.best.candidate.element)),
        number=slot.number,
        script=slot.script,
        key=slot.key,
        old=old,
        new=entry.element,
        new_target=entry.target,
    )
    ctx.result.add_repair(repair)
    return repair


def _in_words(scored: Scored) -> str:
    element = scored.candidate.element
    return f'the {element.kind} "{own_words(element)}"' + (f' near "{element.row}"' if element.row else "")


def _with_locator(ctx: CommandContext, old: Locator, new: Locator) -> Command:
    new = dataclasses.replace(new, includes_hidden=old.includes_hidden)
    return dataclasses.replace(ctx.command, locators=[new if one == old else one for one in ctx.command.locators])


def _follow_earlier_repair(ctx: CommandContext) -> None:
    """The old target is absent from the start, so a check of its absence would prove nothing."""
    statement = ctx.command.statement
    is_count = statement.form == "count" and (ctx.command.option("count") == 0 or statement.option("count-max"))
    if not ctx.command.locators or not (
        is_count or has_trait(statement.keyword, Trait.NEGATES) or statement.form == "gone"
    ):
        return
    old = ctx.command.locator
    repaired = ctx.session.repaired_locators.get(old.levels[-1])
    if repaired is None:
        meant = (
            one for one in ctx.session.repaired_locators.values() if _names_as_it_was(old.levels[-1], one.repair.old)
        )
        if other := next(meant, None):
            pinned = (*old.levels[-1], (PINNED, other.element))
            ctx.command = _with_locator(ctx, old, Locator((*old.levels[:-1], pinned)))
    else:
        # A scope that the proposal added is for the one row, and this check may be about them all.
        levels = repaired.levels if repaired.scopes == old.levels[:-1] else repaired.levels[-1:]
        new, redact = Locator((*old.levels[:-1], *levels)), ctx.secrets.redact
        facts = {
            "target": redact(str(old)),
            "proposal": redact(str(new)),
            "number": 0,
            "key": None,
            "old": None,
            "new": None,
            "picture": None,
        }
        ctx.result.add_repair(
            repaired.repair.model_copy(update={**facts, "change": "as repaired earlier in this test"})
        )
        # The new target may name the element by words that have changed since, where the old one did not.
        if all(key in ("testid", "css", "xpath", "role") for key, _ in old.levels[-1]):
            new = Locator((*new.levels[:-1], (*new.levels[-1], (PINNED, repaired.element))))
        ctx.command = _with_locator(ctx, old, new)


def _names_as_it_was(level: Level, element: Descriptor | None) -> bool:
    """Whether another spelling of a target would have matched the element before the redesign."""
    if element is None:
        return False
    words = essence(element.words)
    fits: dict[str, Callable[[str], bool]] = {
        "role": lambda role: role in _ROLES_OF_KINDS.get(element.kind, (role,)),
        "testid": lambda testid: testid == element.testid,
        "css": lambda css: css in (f"#{element.id}", *(f".{name}" for name in element.classes.split())),
        **dict.fromkeys(("name", "label", "text", "text-i"), lambda text: essence(text) == words),
    }
    return any(key != "role" for key, _ in level) and all(key in fits and fits[key](value) for key, value in level)
