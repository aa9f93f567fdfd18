"""Tells which lines of a changed test are kept, lost and gained."""

from __future__ import annotations

from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import verbs_with
from pytest_aite.tools.guard.alignment import align
from pytest_aite.tools.guard.outlines import Outline, OutlineLine, Stretch

FILLING = verbs_with(Trait.FILLS)


class Pairing:
    def __init__(self, old: Outline, new: Outline) -> None:
        self.old, self.new = old, new
        self.stretches = align(old.stretches, new.stretches)
        self.kept: list[tuple[OutlineLine, OutlineLine]] = []
        self.by_stretch: list[tuple[Stretch, Stretch, list[tuple[OutlineLine, OutlineLine]]]] = []
        """Each pair of stretches, with the lines that both have after their actions."""
        self.lost: list[tuple[int, OutlineLine]] = []
        self.gained: list[tuple[int, OutlineLine]] = []
        """Each with the number of its stretch."""
        self._pair_up()

    def _pair_up(self) -> None:
        old, new = self.old.stretches, self.new.stretches
        for at, stretch in enumerate(old):
            if at in self.stretches:
                self._pair_within(at, stretch, new[self.stretches[at]])
            else:
                self.lost += [(at, move) for move in (stretch.action, *stretch.moves) if move]
        for at in sorted(set(range(len(new))) - set(self.stretches.values())):
            self.gained += [(at, move) for move in (new[at].action, *new[at].moves) if move]
        for at, move in list(self.lost):
            # A form's fields may be filled in another order.
            if move.keyword in FILLING and not old[at].checks:
                checked = [other for other in self.stretches if not _only_fills(old[other])]
                first = max((self.stretches[other] for other in checked if other < at), default=0)
                last = min((self.stretches[other] for other in checked if other > at), default=len(new))
                same = (one for one in self.gained if one[1].meaning == move.meaning and first < one[0] < last)
                if twin := next(same, None):
                    self.lost.remove((at, move))
                    self.gained.remove(twin)
                    self.kept.append((move, twin[1]))

    def _pair_within(self, at: int, old: Stretch, new: Stretch) -> None:
        if old.action and new.action:
            self.kept.append((old.action, new.action))
        free, waiting, first = list(new.moves), list(old.moves), len(self.kept)
        for needs_all_equal in (True, False):
            for move in list(waiting):
                twins = (one for one in free if one.meaning == move.meaning and (one == move or not needs_all_equal))
                if twin := next(twins, None):
                    waiting, free = (
                        [one for one in side if one is not it] for side, it in ((waiting, move), (free, twin))
                    )
                    self.kept.append((move, twin))
        self.by_stretch.append((old, new, self.kept[first:]))
        self.lost += [(at, move) for move in waiting]
        self.gained += [(self.stretches[at], move) for move in free]


def _only_fills(stretch: Stretch) -> bool:
    return stretch.action is not None and stretch.action.keyword in FILLING and not stretch.checks
