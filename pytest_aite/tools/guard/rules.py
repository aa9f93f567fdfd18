"""How one test has been weakened. This is a pure function of its two outlines."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterator

from pytest_aite.language.grammar import INCLUDE_HIDDEN
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.results.fingerprints import Entry
from pytest_aite.tools.guard.findings import ChangeKind, Weakening
from pytest_aite.tools.guard.meanings import Meaning
from pytest_aite.tools.guard.outlines import Header, Outline, OutlineLine, Role, Stretch, is_asserting_action
from pytest_aite.tools.guard.pairing import Pairing
from pytest_aite.tools.guard.timing import is_of_absence, of_order, of_timeout

Leniency = tuple[Meaning, tuple[str, ...]]
_UPSETTING = ("goto", "reload", "back", "forward", "request")
_MARKS = {"tags": 'the tag "{}" is dropped', "covers": 'it no longer covers "{}"', "posts": "posts is dropped{}"}


def weakenings(old: Outline, new: Outline) -> list[Weakening]:
    """The changes that are known to make a test easier to pass."""
    if old == new:
        return []
    findings = [*_of_headers(old, new), *_Lines(Pairing(old, new)).findings()]
    return [dataclasses.replace(finding, test=new.name) for finding in findings]


def additions(new: Outline, known: Collection[Leniency]) -> list[Weakening]:
    """What a new test brings in. `known` holds the lenient lines that the suite had."""
    added = (finding for leniency, finding in leniencies_in(new) if leniency not in known)
    return [dataclasses.replace(finding, test=new.name) for finding in added]


def leniencies_in(outline: Outline) -> Iterator[tuple[Leniency, Weakening]]:
    """Each lenient line, with what to say of it if it is new."""
    yield from (((header.meaning, ()), _added_header(header)) for header in _lenient_headers(outline))
    for move in outline.moves():
        if move.leniencies or move.keyword == "mock":
            yield (move.as_written, move.leniencies), _added(move)


def _lenient_headers(outline: Outline) -> list[Header]:
    return [header for header in outline.headers if header.meaning.keyword in ("dismiss", "mask")]


def _added_header(header: Header) -> Weakening:
    return Weakening(ChangeKind.OPTIONAL_ADDED, f"{header.meaning.keyword} is added", after=header.quote)


def _is_other_entry(was: Entry, now: Entry) -> bool:
    """A run adds a field's neighbours to an entry that lacks them, which only makes a repair stricter."""
    old, new = was.element, now.element
    if old and new and old.neighbours is None and new.neighbours is not None:
        return any(getattr(old, name) != getattr(new, name) for name in ("kind", "words", "testid", "id", "name"))
    return (old, was.longer_names) != (new, now.longer_names)


def _added(move: OutlineLine) -> Weakening:
    if move.keyword == "mock":
        return Weakening(ChangeKind.MOCK_ADDED, "a mock is added, changed or moved", after=move.quote)
    return Weakening(ChangeKind.OPTIONAL_ADDED, f"{move.leniencies[0]} is added", after=move.quote)


def _of_headers(old: Outline, new: Outline) -> Iterator[Weakening]:
    yield from (_added_header(header) for header in _lenient_headers(new) if header not in old.headers)
    if new.off and new.off != old.off and old.off != "skip":
        yield Weakening(ChangeKind.TEST_DISABLED, f"the test is marked {new.off}", after=new.head)
    for keyword, value in sorted(old.marks - new.marks - {("tags", QUARANTINE)}):
        yield Weakening(ChangeKind.TAG_DROPPED, _MARKS[keyword].format(value), after=new.head)
    if ("tags", QUARANTINE) in new.marks - old.marks:
        yield Weakening(ChangeKind.TEST_DISABLED, "the test is quarantined", after=new.head)
    # Another profile is reported for itself.
    if (old.start and old.start.meaning.rest) != (new.start and new.start.meaning.rest):
        before, after = (start.quote if start else None for start in (old.start, new.start))
        yield Weakening(ChangeKind.START_CHANGED, "start is changed", before, after or new.head)


class _Lines:
    def __init__(self, pairing: Pairing) -> None:
        self._old, self._new, self._pairs = pairing.old, pairing.new, pairing.stretches
        self._kept, self._lost, self._gained = pairing.kept, pairing.lost, pairing.gained
        self._by_stretch = pairing.by_stretch

    def findings(self) -> Iterator[Weakening]:
        for was, now in self._kept:
            yield from self._of_kept_line(was, now)
        yield from self._of_edited_input()
        for was_stretch, now_stretch, kept in self._by_stretch:
            yield from of_order(was_stretch, now_stretch, kept)
        for at, move in self._lost:
            if move.role is Role.CHECK:
                yield self._of_lost_check(at, move)
            elif move.role is Role.ACTION and (finding := self._of_lost_action(at, move)):
                yield finding
        last_check = max((self._pairs.get(at, 0) for at in self._checked_stretches()), default=-1)
        for at, move in self._gained:
            if move.is_optional or move.keyword == "mock" or INCLUDE_HIDDEN in move.leniencies:
                yield _added(move)
            elif at <= last_check and self._upsets(move):
                message = "a new navigation or request, or a repeated action, comes before a check"
                yield Weakening(ChangeKind.CHECK_MOVED, message, after=move.quote)
            elif move.keyword == "together" and at <= last_check:
                yield Weakening(
                    ChangeKind.CHECK_MOVED, "lines that ran in order now run at the same time", after=move.quote
                )
            elif move.keyword == "sleep" and at <= last_check:
                yield Weakening(ChangeKind.TIMEOUT, "a sleep gives the app more time before a check", after=move.quote)

    def _upsets(self, move: OutlineLine) -> bool:
        if move.role is not Role.ACTION or any(lost.meaning == move.meaning for _, lost in self._lost):
            return False
        return move.keyword in _UPSETTING or any(was.meaning == move.meaning for was, _ in self._kept)

    def _checked_stretches(self) -> list[int]:
        return [at for at, stretch in enumerate(self._old.stretches) if _asserts(stretch)]

    def _of_kept_line(self, was: OutlineLine, now: OutlineLine) -> Iterator[Weakening]:
        quotes = was.quote, now.quote
        is_other = was.paths.as_written != now.paths.as_written and was.paths.from_root != now.paths.from_root
        if is_other and was.meaning.rest == now.meaning.rest:
            change = ChangeKind.START_CHANGED if was.keyword == "start" else ChangeKind.ACTION_LOST
            yield Weakening(change, "another file of the same name is used", *quotes)
        if was.status != now.status:
            yield Weakening(ChangeKind.STATUS_CHANGED, "a status: is changed", *quotes)
        for word in (word for word in now.leniencies if word not in was.leniencies):
            yield Weakening(ChangeKind.OPTIONAL_ADDED, f"{word} is added", *quotes)
        # What is only hidden now counts as absent, or is left out of a count or a text.
        is_stricter = was.meaning.form in ("visible", "shown") and not is_of_absence(was.meaning)
        if INCLUDE_HIDDEN in was.leniencies and INCLUDE_HIDDEN not in now.leniencies and not is_stricter:
            yield Weakening(ChangeKind.TARGET_CHANGED, f"{INCLUDE_HIDDEN} is dropped", *quotes)
        if finding := of_timeout(was, now):
            yield finding
        if was.role is not Role.CHECK and not is_asserting_action(was.meaning):
            return
        if now.is_cleanup and not was.is_cleanup:
            yield Weakening(ChangeKind.CHECK_MOVED, "a check is moved into a cleanup, which may be skipped", *quotes)
        if (was.watches_from and self._pairs.get(was.watches_from, now.watches_from)) != now.watches_from:
            yield Weakening(ChangeKind.CHECK_MOVED, "the step that a check looks back over begins elsewhere", *quotes)
        if {self._pairs.get(at) for at in was.captured_after} != now.captured_after:
            yield Weakening(
                ChangeKind.EXPECTED_CHANGED, "a value that a check uses is captured at another time", *quotes
            )
        # A renamed or moved test has other keys, and so has no entries until it is run.
        is_gone = was.lock_key == now.lock_key or was.entry not in self._new.stored.values()
        is_gone &= self._old.head.file == self._new.head.file
        if was.entry and (_is_other_entry(was.entry, now.entry) if now.entry else is_gone):
            yield Weakening(
                ChangeKind.LOCK_CHANGED, "a check's lock entry is " + ("changed" if now.entry else "gone"), *quotes
            )

    def _of_edited_input(self) -> Iterator[Weakening]:
        """A check of what is shown fails if the new input misses. One of absence passes all the more."""
        old, new = self._old.stretches, self._new.stretches
        for at, now in self._pairs.items():
            before, after = old[at].action, new[now].action
            if before and after and before.meaning != after.meaning and before.keyword not in ("start", "dialog"):
                checks = next((stretch.checks for stretch in old[at:] if stretch.checks), [])
                if checks and all(is_of_absence(check.meaning) for check in checks):
                    message = "an action is changed, and only checks of absence follow it"
                    yield Weakening(ChangeKind.ACTION_LOST, message, before.quote, after.quote)

    def _of_lost_check(self, at: int, check: OutlineLine) -> Weakening:
        was, here = check.meaning, self._pairs.get(at)
        if twin := next((move for _, move in self._gained if move.meaning == was), None):
            action = self._old.stretches[at].action
            if action and all(move.meaning != action.meaning for move in self._new.moves()):
                return Weakening(ChangeKind.ACTION_LOST, "a check loses the action before it", action.quote, twin.quote)
            return Weakening(
                ChangeKind.CHECK_MOVED, "a check crosses an action, and now follows another", check.quote, twin.quote
            )
        near = [move for place, move in self._gained if here in (place, None) and move.role is not Role.ACTION]
        for move in near:
            if dataclasses.replace(move.meaning, keyword=was.keyword) == was:
                return Weakening(
                    ChangeKind.CHECK_DEMOTED, f"{was.keyword} becomes {move.keyword}", check.quote, move.quote
                )
        moved = {move.meaning for _, move in self._lost}
        rivals = [move for move in near if move.keyword == was.keyword and move.meaning not in moved]
        rivals.sort(key=lambda move: (move.as_written != check.as_written, move.meaning.targets != was.targets))
        if not rivals:
            is_comment = any(check.quote.text in comment for comment in self._new.comments)
            what = "a capture that a check uses" if was.keyword == "capture" else "a check"
            return Weakening(
                ChangeKind.CHECK_REMOVED, f"{what} is {'commented out' if is_comment else 'removed'}", check.quote
            )
        return _of_changed_check(check, rivals[0])

    def _of_lost_action(self, at: int, action: OutlineLine) -> Weakening | None:
        if is_asserting_action(action.meaning):
            near = (move for _, move in self._gained if move.keyword == action.keyword)
            if rival := next(near, None):
                return _of_changed_check(action, rival)
            return Weakening(
                ChangeKind.CHECK_REMOVED, f"a {action.keyword}, which checks its answer, is removed", action.quote
            )
        is_needed = any(other >= at for other in self._checked_stretches())
        if not is_needed or action.is_optional or action.keyword == "start":
            return None
        if twin := next((move for _, move in self._gained if move.meaning == action.meaning), None):
            return Weakening(ChangeKind.CHECK_MOVED, "an action is moved across a check", action.quote, twin.quote)
        alike = (
            move
            for _, move in self._gained
            if (move.keyword, move.meaning.targets) == (action.keyword, action.meaning.targets)
        )
        if other := next(alike, None):
            return Weakening(
                ChangeKind.ACTION_LOST, "an action before a check gets another value", action.quote, other.quote
            )
        return Weakening(ChangeKind.ACTION_LOST, "a check loses the action before it", action.quote)


def _asserts(stretch: Stretch) -> bool:
    return bool(stretch.checks or (stretch.action and is_asserting_action(stretch.action.meaning)))


def _of_changed_check(before: OutlineLine, after: OutlineLine) -> Weakening:
    was, now = before.meaning, after.meaning
    how = ", through a variable" * (before.as_written == after.as_written and was.profile == now.profile)
    if was == now:
        return Weakening(ChangeKind.CHECK_MOVED, "a check crosses an action", before.quote, after.quote)
    # The words of `verify text:"…"` are what it expects.
    if was.profile != now.profile or (was.targets != now.targets and was.form != "shown"):
        return Weakening(ChangeKind.TARGET_CHANGED, f"a check's target is changed{how}", before.quote, after.quote)
    if dict(was.rest).get("status") != dict(now.rest).get("status"):
        return Weakening(ChangeKind.STATUS_CHANGED, "a status: is changed", before.quote, after.quote)
    return Weakening(ChangeKind.EXPECTED_CHANGED, f"what a check expects is changed{how}", before.quote, after.quote)
