"""The changes to one test that need a review: all but those that are known to be harmless."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from pytest_aite.language.grammar import TEXT_KEYS
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.tools.guard.findings import ChangeKind, Weakening
from pytest_aite.tools.guard.outlines import Outline, OutlineLine, Role, is_asserting_action
from pytest_aite.tools.guard.pairing import FILLING, Pairing
from pytest_aite.tools.guard.repairs import is_repair
from pytest_aite.tools.guard.rules import weakenings
from pytest_aite.tools.guard.timing import of_timeout

_ONLY_LOOK = ("verify", "verifyNot", "require", "capture")


def changes_to_review(old: Outline, new: Outline) -> list[Weakening]:
    """A line that is named as a weakening is not named again."""
    if old == new:
        return []
    named = weakenings(old, new)
    befores, afters = {one.before for one in named} - {None}, {one.after for one in named} - {None, new.head}
    others = [
        dataclasses.replace(one, test=new.name)
        for one in (*_of_headers(old, new), *_of_lines(Pairing(old, new)))
        if one.before not in befores and one.after not in afters
    ]
    return [*named, *dict.fromkeys(others)]


def _of_headers(old: Outline, new: Outline) -> Iterator[Weakening]:
    for form in sorted({header.meaning.form for header in (*old.headers, *new.headers)}):
        before, after = ([one for one in side.headers if one.meaning.form == form] for side in (old, new))
        if before != after:
            was, now = (
                next((one.quote for one in side if one not in other), side[0].quote if side else None)
                for side, other in ((before, after), (after, before))
            )
            how = "changed" if before and after else "added" if after else "removed"
            yield Weakening(ChangeKind.HEADER_CHANGED, f"a header is {how}", was, now)
    for keyword, value in sorted(new.marks - old.marks):
        if keyword != "covers" and value != QUARANTINE:
            what = f'the tag "{value}"' if value else keyword
            yield Weakening(
                ChangeKind.HEADER_CHANGED, f"{what} is added, which may keep the test from a run", after=new.head
            )
    if old.off == new.off == "xfail" and old.stretches != new.stretches:
        message = "an xfail test is changed, and may now fail for another reason"
        yield Weakening(ChangeKind.TEST_DISABLED, message, after=new.head)


def _of_lines(pairing: Pairing) -> Iterator[Weakening]:
    kept, lost, gained = list(pairing.kept), list(pairing.lost), list(pairing.gained)
    for at, wait in [one for one in lost if one[1].keyword == "wait"]:
        as_check = [dataclasses.replace(wait.meaning, keyword=keyword) for keyword in ("verify", "require")]
        twins = (one for one in gained if one[0] == pairing.stretches.get(at) and one[1].meaning in as_check)
        if (twin := next(twins, None)) and not of_timeout(wait, twin[1]):
            lost.remove((at, wait))
            gained.remove(twin)
            kept.append((wait, twin[1]))
    for was, now in kept:
        yield from _of_kept_line(was, now, pairing.stretches)
    yield from _of_order(pairing, kept)
    # `weakenings` names each lost check, and a line that has crossed an action is told once, as lost.
    moved = {move.meaning for _, move in lost}
    for move in (move for _, move in lost if move.role is not Role.CHECK):
        change = ChangeKind.ACTION_LOST if move.role is Role.ACTION else ChangeKind.OTHER
        yield Weakening(change, f"this {move.keyword} line is removed, moved or changed", move.quote)
    yield from _of_new_lines(pairing.new, kept, [move for _, move in gained if move.meaning not in moved])


def _of_kept_line(was: OutlineLine, now: OutlineLine, stretches: dict[int, int]) -> Iterator[Weakening]:
    def finding(change: ChangeKind, message: str) -> Weakening:
        return Weakening(change, message, was.quote, now.quote)

    if was.meaning.targets != now.meaning.targets and not is_repair(was, now):
        yield finding(ChangeKind.TARGET_CHANGED, "an action's target is changed, and the lock shows no repair")
    elif was.meaning.rest != now.meaning.rest and not _gains_a_check(was, now):
        yield finding(ChangeKind.OTHER, "a line is changed")
    elif was.paths.digests != now.paths.digests and now.meaning.form == "looks-like":
        yield finding(ChangeKind.EXPECTED_CHANGED, "a baseline image is changed, added or removed")
    elif was.paths.digests != now.paths.digests:
        files = " or ".join(now.paths.from_root) or "a file that the line names"
        yield finding(ChangeKind.FILE_CHANGED, f"{files}, or a file that it refers to, is changed")
    elif was.variables != now.variables:
        yield finding(ChangeKind.EXPECTED_CHANGED, "a variable that a Python check may read is changed")
    elif {stretches.get(at) for at in was.captured_after} != now.captured_after:
        yield finding(ChangeKind.OTHER, "a value that a line uses is captured at another time")
    elif was.watches_until is not None and stretches.get(was.watches_until, 0) > (now.watches_until or 0):
        yield finding(ChangeKind.CHECK_MOVED, "the step over which requests are counted ends sooner")
    elif (was.is_cleanup, was.is_concurrent) != (now.is_cleanup, now.is_concurrent):
        yield finding(ChangeKind.OTHER, "a line is moved into or out of a cleanup or a together block")
    elif was.timeout.is_default != now.timeout.is_default and was.keyword not in ("mock", "sleep", "together"):
        message = "a timeout replaces the default, or the default replaces one, and only a run knows the default"
        yield Weakening(ChangeKind.TIMEOUT, message, was.timeout.source, now.timeout.source or now.quote)
    elif was.timeout != now.timeout and now.is_optional and now.role is Role.ACTION:
        yield finding(ChangeKind.TIMEOUT, "an optional action has less time, and may now be skipped")


def _gains_a_check(was: OutlineLine, now: OutlineLine) -> bool:
    return was.keyword == "dialog" and was.meaning.rest == tuple(
        pair for pair in now.meaning.rest if pair[0] not in TEXT_KEYS
    )


def _of_order(pairing: Pairing, kept: list[tuple[OutlineLine, OutlineLine]]) -> Iterator[Weakening]:
    before, after = ({id(move): at for at, move in enumerate(side.moves())} for side in (pairing.old, pairing.new))
    earlier: list[OutlineLine] = []
    latest = -1
    for was, now in sorted(kept, key=lambda pair: before[id(pair[0])]):
        crossed = (one for one in earlier if after[id(one)] > after[id(now)]) if after[id(now)] < latest else ()
        if any(not _commute(now, one) for one in crossed):
            yield Weakening(ChangeKind.OTHER, "a line now comes before one that it followed", was.quote, now.quote)
        earlier.append(now)
        latest = max(latest, after[id(now)])


def _commute(one: OutlineLine, other: OutlineLine) -> bool:
    if one.keyword in FILLING and other.keyword in FILLING:
        # Without a target, keys go wherever the focus is.
        return all((one.meaning.targets, other.meaning.targets)) and one.meaning.targets != other.meaning.targets
    return one.keyword in _ONLY_LOOK and other.keyword in _ONLY_LOOK


def _of_new_lines(
    new: Outline, kept: list[tuple[OutlineLine, OutlineLine]], gained: list[OutlineLine]
) -> Iterator[Weakening]:
    """Ahead of an old line, a new line may only look. A fragment's callers go on after it."""
    old_ones, new_ones = {id(now): was for was, now in kept}, set(map(id, gained))
    next_check: OutlineLine | None = None
    is_followed = new.is_fragment
    for move in reversed(list(new.moves())):
        was = old_ones.get(id(move))
        is_longer = move.keyword == "verifyNot" and (not was or was.timeout != move.timeout)
        if is_longer and next_check and next_check.keyword != "verifyNot" and of_timeout(next_check, move):
            yield Weakening(
                ChangeKind.TIMEOUT, "a long verifyNot gives the app more time before a check", after=move.quote
            )
        elif id(move) in new_ones and "unverified" in move.leniencies:
            yield Weakening(ChangeKind.OPTIONAL_ADDED, "unverified is added", after=move.quote)
        elif id(move) in new_ones and move.keyword not in _ONLY_LOOK and (next_check or is_followed):
            yield Weakening(ChangeKind.OTHER, f"a new {move.keyword} line comes before older lines", after=move.quote)
        if was and (was.role is Role.CHECK or (is_asserting_action(was.meaning) and not was.is_cleanup)):
            next_check = move
        is_followed |= bool(was and not was.is_cleanup)
