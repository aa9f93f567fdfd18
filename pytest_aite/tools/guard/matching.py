"""Tells which test of a changed suite is which of the old one, whatever their names and files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from pytest_aite.tools.guard.findings import Weakening
from pytest_aite.tools.guard.outlines import Outline
from pytest_aite.tools.guard.rules import weakenings

Judge = Callable[[Outline, Outline], list[Weakening]]
_MAX_PAIRS = 250_000
_LEAST_LIKENESS = 0.3
_TRIED_IN_FULL = 5


class Matching:
    """One to one, so that two old tests cannot both be vouched for by one."""

    def __init__(self, old: Sequence[Outline], new: Sequence[Outline], judge: Judge = weakenings) -> None:
        self._judge = judge
        self.pairs: list[tuple[Outline, Outline]] = []
        self._old, self._new = {id(one): one for one in old}, {id(one): one for one in new}
        self._in_groups(lambda one: (one.head.file, one.name), self._take_unharmed)
        self._in_groups(lambda one: (one.name, one), self._take_in_order)
        self._in_groups(lambda one: one, self._take_in_order)
        self._in_groups(lambda one: (one.head.file, one.test_name), self._take_likest)
        self._in_groups(lambda one: one.test_name, self._take_likest)
        self._in_groups(lambda one: None, lambda old, new: self._take_likest(old, new, _LEAST_LIKENESS))
        self.deleted, self.added = list(self._old.values()), list(self._new.values())

    def _in_groups(
        self, key: Callable[[Outline], Hashable], take: Callable[[list[Outline], list[Outline]], None]
    ) -> None:
        groups: defaultdict[Hashable, tuple[list[Outline], list[Outline]]] = defaultdict(lambda: ([], []))
        for side, outlines in enumerate((self._old, self._new)):
            for outline in outlines.values():
                groups[outline.is_fragment, key(outline)][side].append(outline)
        for old, new in groups.values():
            take(old, new)

    def _take(self, old: Outline, new: Outline) -> None:
        if id(old) in self._old and id(new) in self._new:
            self.pairs.append((self._old.pop(id(old)), self._new.pop(id(new))))

    def _take_in_order(self, old: list[Outline], new: list[Outline]) -> None:
        for was, now in zip(old, new, strict=False):
            self._take(was, now)

    def _take_unharmed(self, old: list[Outline], new: list[Outline]) -> None:
        for was, now in zip(old, new, strict=False):
            if not self._judge(was, now):
                self._take(was, now)

    def _take_likest(self, old: list[Outline], new: list[Outline], least: float = 0) -> None:
        if len(old) * len(new) > _MAX_PAIRS:
            self._take_in_order(old, new)
            return
        lines = {id(one): {hash(move.meaning) for move in one.moves()} for one in (*old, *new)}

        def likeness(was: Outline, now: Outline) -> tuple[float, bool, int]:
            before, after = lines[id(was)], lines[id(now)]
            return len(before & after) / (len(before) or 1), was.name == now.name, -len(after - before)

        ranked = {id(was): sorted(new, key=lambda now: likeness(was, now), reverse=True) for was in old}
        for was in old:
            free = [now for now in ranked[id(was)] if id(now) in self._new][:_TRIED_IN_FULL]
            if unharmed := next((now for now in free if not self._judge(was, now)), None):
                self._take(was, unharmed)
        left = [(was, now) for was in old if id(was) in self._old for now in new if likeness(was, now)[0] >= least]
        for was, now in sorted(left, key=lambda pair: likeness(*pair), reverse=True):
            self._take(was, now)
