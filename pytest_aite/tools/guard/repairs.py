"""Tells an accepted repair from an action that is aimed at another element."""

from __future__ import annotations

from pytest_aite.repair import words
from pytest_aite.repair.choice import Candidate, RepairOutcome, decide
from pytest_aite.results.fingerprints import Descriptor
from pytest_aite.tools.guard.outlines import OutlineLine

Level = tuple[tuple[str, str], ...]
_WORD_KEYS = ("name", "label", "placeholder", "text", "text-i")


def is_repair(was: OutlineLine, now: OutlineLine) -> bool:
    """A repair never changes a scope."""
    before, after = was.meaning.targets, now.meaning.targets
    return len(before) == len(after) and all(
        old == new or (old[1:] == new[1:] and _is_same_element(old[0], new[0], lost, found))
        for old, new, lost, found in zip(before, after, was.elements, now.elements, strict=True)
    )


def _is_same_element(old: Level, new: Level, lost: Descriptor | None, found: Descriptor | None) -> bool:
    """Whether a run would have repaired the one to the other. Without a lock, only the words can tell."""
    if lost is None or found is None:
        return _is_respelled(old, new)
    return decide(lost, [Candidate(found, key=0)]).outcome is RepairOutcome.REPAIRED


def _is_respelled(old: Level, new: Level) -> bool:
    """Only filler words, punctuation or a typo differ."""
    return [key for key, _ in old] == [key for key, _ in new] and all(
        was == now or (key in _WORD_KEYS and words.compare(was, now).change <= words.Change.HARMLESS)
        for (key, was), (_, now) in zip(old, new, strict=True)
    )
