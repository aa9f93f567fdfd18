"""Changes between two actions that let a check look at another moment."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from pytest_aite.language.kinds import format_duration
from pytest_aite.tools.guard.findings import ChangeKind, Weakening
from pytest_aite.tools.guard.meanings import Meaning
from pytest_aite.tools.guard.outlines import OutlineLine, Role, Stretch


def is_of_absence(check: Meaning) -> bool:
    is_few = ("count", "0") in check.rest or "count-max" in dict(check.rest)
    return check.keyword == "verifyNot" or check.form in ("gone", "no-errors", "healthy") or is_few


def of_timeout(was: OutlineLine, now: OutlineLine) -> Weakening | None:
    if was.timeout == now.timeout or was.keyword in ("mock", "sleep", "together"):
        return None
    quotes = was.timeout.source, now.timeout.source or now.quote
    try:
        before, after = float(was.timeout.value), float(now.timeout.value)
    except ValueError:
        return Weakening(ChangeKind.TIMEOUT, "a timeout is changed, and only a run can tell to what", *quotes)
    is_watch = was.keyword == "verifyNot"
    what = "a verifyNot's timeout is shortened" if is_watch else "a timeout is raised"
    message = f"{what} from {format_duration(before)} to {format_duration(after)}"
    return Weakening(ChangeKind.TIMEOUT, message, *quotes) if (after < before if is_watch else after > before) else None


def of_order(old: Stretch, new: Stretch, kept: list[tuple[OutlineLine, OutlineLine]]) -> Iterator[Weakening]:
    """`kept` pairs the lines that both have."""
    for was, now in kept:
        if was.role is not Role.CHECK:
            continue
        before, after = _ahead_of(was, old), _ahead_of(now, new)
        gone, come = _beyond(before, after), _beyond(after, before)
        # These pass, or are read, at once. So what has been awaited before them decides.
        is_instant = is_of_absence(was.meaning) or was.keyword in ("capture", "request")
        if is_instant and (lost := [move for move in gone if move.keyword == "wait" or _is_in(move, new)]):
            yield Weakening(ChangeKind.CHECK_MOVED, "a check no longer comes after this line", lost[0].quote, now.quote)
        for move in come:
            is_new = not _is_in(move, old) or _condition(move) == _condition(was)
            is_same_subject = is_new and move.meaning.targets == was.meaning.targets and move.role is Role.CHECK
            is_delayed = was.keyword in ("verifyNot", "capture")
            is_longer = was.keyword != "verifyNot" and of_timeout(was, move) is not None
            is_twin = _condition(move) == _condition(was)
            if (move.keyword == "wait" and (is_delayed or is_longer or is_twin)) or (
                is_same_subject and move.keyword != "verifyNot" and (is_longer or was.keyword == "verifyNot")
            ):
                yield Weakening(
                    ChangeKind.TIMEOUT, "a new line gives the app more time before a check", now.quote, move.quote
                )
            elif was.keyword == "capture" and not is_new and move.role is Role.CHECK:
                yield Weakening(ChangeKind.CHECK_MOVED, "a capture now comes after this check", was.quote, move.quote)


def _condition(move: OutlineLine) -> Meaning:
    """A wait that becomes a check still waits."""
    return dataclasses.replace(move.meaning, keyword="verify") if move.keyword in ("wait", "require") else move.meaning


def _ahead_of(move: OutlineLine, stretch: Stretch) -> tuple[OutlineLine, ...]:
    return stretch.moves[: next(at for at, other in enumerate(stretch.moves) if other is move)]


def _is_in(move: OutlineLine, stretch: Stretch) -> bool:
    return any(_condition(other) == _condition(move) for other in stretch.moves)


def _beyond(moves: tuple[OutlineLine, ...], others: tuple[OutlineLine, ...]) -> list[OutlineLine]:
    known = set(map(_condition, others))
    return [move for move in moves if _condition(move) not in known and move.keyword not in ("mock", "sleep")]
