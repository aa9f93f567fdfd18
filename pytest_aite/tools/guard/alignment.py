"""Tells which action of a changed test is which of the old one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pytest_aite.language.grammar import Family
from pytest_aite.language.verbs import VERBS
from pytest_aite.tools.guard.meanings import Meaning
from pytest_aite.tools.guard.outlines import OutlineLine, Stretch

_MAX_CELLS = 1_000_000
_SAME_ACTION, _EDITED_ACTION, _KEPT_CHECK = 2, 1, 4


def align(old: Sequence[Stretch], new: Sequence[Stretch]) -> dict[int, int]:
    """From old stretches to new ones, in order, keeping as many checks after their actions as can be."""
    shared = min(len(old), len(new))
    head = next((at for at in range(1, shared) if _gist(old[at]) != _gist(new[at])), shared)
    tail = next((at for at in range(shared - head) if _gist(old[~at]) != _gist(new[~at])), shared - head)
    pairs = {at: at for at in range(head)} | {len(old) + ~at: len(new) + ~at for at in range(tail)}
    middle = _best_pairs(old[head : len(old) - tail], new[head : len(new) - tail])
    return dict(sorted((pairs | {head + was: head + now for was, now in middle}).items()))


def _gist(stretch: Stretch) -> tuple[Meaning | None, list[Meaning]]:
    return stretch.action.meaning if stretch.action else None, [check.meaning for check in stretch.checks]


def _best_pairs(old: Sequence[Stretch], new: Sequence[Stretch]) -> list[tuple[int, int]]:
    surplus = Counter(one.action.meaning for one in old if one.action)
    surplus.subtract(one.action.meaning for one in new if one.action)
    checks_before, checks_now = (
        [Counter(hash(one.meaning) for one in it.checks) for it in side] for side in (old, new)
    )

    def worth(was: int, now: int) -> int:
        before, after = old[was].action, new[now].action
        assert before
        assert after
        is_same = before.meaning == after.meaning
        # An action that is still there, or was there before, has been moved and not edited.
        if not is_same and not (_is_edit(before, after) and surplus[before.meaning] > 0 > surplus[after.meaning]):
            return 0
        kept = (checks_before[was] & checks_now[now]).total()
        return (_SAME_ACTION if is_same else _EDITED_ACTION) + _KEPT_CHECK * kept

    if len(old) * len(new) > _MAX_CELLS:
        return [(at, at) for at in range(min(len(old), len(new))) if worth(at, at)]
    best = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for was in reversed(range(len(old))):
        for now in reversed(range(len(new))):
            best[was][now] = max(best[was + 1][now], best[was][now + 1], best[was + 1][now + 1] + worth(was, now))
    pairs, was, now = [], 0, 0
    while was < len(old) and now < len(new):
        if (gain := worth(was, now)) and best[was][now] == best[was + 1][now + 1] + gain:
            pairs.append((was, now))
            was, now = was + 1, now + 1
        elif best[was][now] == best[was + 1][now]:
            was += 1
        else:
            now += 1
    return pairs


def _is_edit(before: OutlineLine, after: OutlineLine) -> bool:
    """Input may get another target, as by `aite accept`. A changed `start` has a rule of its own."""
    was, now = before.meaning, after.meaning
    if was.keyword != now.keyword:
        return False
    is_input = VERBS[was.keyword].family is Family.INPUT and was.rest == now.rest
    # A dialog's answer may gain a check of its text.
    has_grown = was.keyword == "dialog" and set(was.rest) <= set(now.rest)
    return was.keyword == "start" or (was.profile == now.profile and (is_input or has_grown))
