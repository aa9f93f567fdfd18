"""Chooses among a page's elements, or refuses to."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pytest_aite.descriptors import Descriptor, Sketch
from pytest_aite.repair.scoring import (
    ATTRIBUTES,
    DRIFTED,
    MARGIN,
    REPAIRED,
    compare_words,
    has_moved_far,
    is_known_by_name,
    kind_likeness,
    leads_alone_to_same_address,
    own_words,
    parts_of,
    score,
    shared_attributes,
)
from pytest_aite.repair.steady import VARIES
from pytest_aite.repair.words import Change, compare, essence, is_opposed, overlap

MAX_LOOK_ALIKES = 8
_TELLING = ("words", "beside", "placeholder", *ATTRIBUTES, "row", "heading", "regions")
_EPSILON = 1e-9


@dataclass(frozen=True)
class Candidate:
    element: Descriptor
    key: object = None
    """How the caller knows it."""
    ancestors: frozenset[object] = frozenset()
    """The keys of the candidates that it lies in."""
    is_enabled: bool = True

    def is_nested_with(self, other: Candidate) -> bool:
        return self.key in other.ancestors or other.key in self.ancestors


class Outcome(StrEnum):
    REPAIRED = "repaired"
    DRIFTED = "drifted"
    AMBIGUOUS = "ambiguous"
    NOT_FOUND = "not-found"


@dataclass(frozen=True)
class Scored:
    candidate: Candidate
    score: float


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    best: Scored | None = None
    runner_up: Scored | None = None
    why: str = ""
    """What kept the best from being a repair."""


def with_addresses_counted(page: Sequence[Candidate]) -> list[Candidate]:
    links = Counter(one.element.href for one in page if one.element.href)
    shared = {"shares_address": True}
    return [
        Candidate(one.element.model_copy(update=shared), one.key, one.ancestors, one.is_enabled)
        if links[one.element.href] > 1
        else one
        for one in page
    ]


def remember(chosen: Candidate, page: Sequence[Candidate]) -> Descriptor:
    """The element's descriptor, with those of the others that could one day be taken for it."""
    element = chosen.element
    others = [one for one in _plausible(element, page) if one.key != chosen.key and not _is_wrapper(one, chosen)]
    scored = [(score(element, one.element), one.element) for one in others]
    alike = [other for value, other in sorted(scored, key=lambda pair: -pair[0]) if value >= DRIFTED - MARGIN]
    sketches = dict.fromkeys(Sketch(**{name: getattr(other, name) for name in Sketch.model_fields}) for other in alike)
    return Descriptor(**{**dict(element), "look_alikes": tuple(sketches)[:MAX_LOOK_ALIKES]})


def decide(old: Descriptor, page: Sequence[Candidate], *, doubt: str = "") -> Decision:
    """With a `doubt`, the outcome is at best drifted."""
    scored = sorted((Scored(one, score(old, one.element)) for one in _plausible(old, page)), key=lambda one: -one.score)
    ranked: list[Scored] = []
    refusal = ""
    for one in scored:
        if one.score < DRIFTED - MARGIN or len(ranked) > 2:
            break
        if why := why_never(old, one.candidate.element):
            refusal = refusal or (
                f'"{own_words(one.candidate.element)}" was ruled out: {why}' if one.score >= DRIFTED else ""
            )
        elif (same := next((other for other in ranked if _is_wrapper(one.candidate, other.candidate)), None)) is None:
            ranked.append(one)
        elif kind_likeness(old, one.candidate.element) > kind_likeness(old, same.candidate.element):
            # The wrapper stands where the element stood, but the control in it is what is meant.
            ranked[ranked.index(same)] = Scored(one.candidate, same.score)
    best, runner_up = (*ranked, None, None)[:2]
    if best is None or best.score < DRIFTED:
        return Decision(Outcome.NOT_FOUND, why=refusal)
    if not best.candidate.is_enabled:
        return Decision(Outcome.NOT_FOUND, why=f'"{own_words(best.candidate.element)}" is like it, but is disabled')
    if runner_up and best.score - runner_up.score < MARGIN - _EPSILON:
        return Decision(Outcome.AMBIGUOUS, best, runner_up)
    why = doubt or why_doubtful(old, best.candidate.element)
    if why or best.score < REPAIRED:
        return Decision(Outcome.DRIFTED, best, runner_up, why or "too much about it has changed")
    return Decision(Outcome.REPAIRED, best, runner_up)


def _plausible(old: Sketch, page: Sequence[Candidate]) -> list[Candidate]:
    """Nothing reaches a threshold without some of the words or an attribute, and that is quick to tell."""
    words = {word for text in (old.words, old.placeholder, old.beside) for word in essence(text)}
    joined = "".join(essence(own_words(old)))

    def is_plausible(new: Sketch) -> bool:
        if not kind_likeness(old, new):
            return False
        theirs = essence(own_words(new)) + essence(new.beside)
        is_near = (
            bool(joined)
            and abs(len(joined) - len("".join(essence(own_words(new))))) <= 3
            and _begin_or_end_alike(joined, theirs)
        )
        is_marked_alike = not words and not {*parts_of(old.testid or old.id)}.isdisjoint(parts_of(new.testid or new.id))
        return not words.isdisjoint(theirs) or is_near or is_marked_alike or bool(shared_attributes(old, new))

    return [one for one in page if is_plausible(one.element)]


def _begin_or_end_alike(joined: str, words: tuple[str, ...]) -> bool:
    other = "".join(words)
    return other[:2] == joined[:2] or other[-2:] == joined[-2:]


def _is_wrapper(one: Candidate, other: Candidate) -> bool:
    """Two nested elements with the same words are one thing."""
    return one.is_nested_with(other) and essence(own_words(one.element)) == essence(own_words(other.element))


def why_never(old: Descriptor, new: Descriptor) -> str:
    words = compare_words(old, new)
    if words and words.change is Change.OPPOSED:
        return "its words have changed their meaning"
    for name in ("testid", "id", "name"):
        if why := _why_attribute_tells_apart(old, new, name):
            return why
    if any(not _is_nearer(old, other, new) for other in old.look_alikes):
        return "it was already there as another element"
    has_twins = any(essence(own_words(other)) == essence(own_words(old)) for other in old.look_alikes)
    if has_twins and _is_in_another_row(old, new):
        return "it is in another row"
    return ""


def _why_attribute_tells_apart(old: Descriptor, new: Descriptor, name: str) -> str:
    one, other = getattr(old, name), getattr(new, name)
    if not one or not other or one == other:
        return ""
    if is_opposed(" ".join(parts_of(one)), " ".join(parts_of(other))):
        return f"its {name} says the opposite"
    is_of_a_series = re.sub(r"\d+", VARIES, one) == re.sub(r"\d+", VARIES, other) and re.search(r"\d", one)
    if is_of_a_series and (old.is_in_list or old.look_alikes or not old.words or name != "id"):
        return f"its {name} is that of another of its kind"
    was_around, is_around = (set(essence(f"{side.row} {side.heading} {side.around}")) for side in (old, new))
    if (set(parts_of(one)) - set(parts_of(other))) & (was_around - is_around):
        return f"what its {name} stood for is gone"
    return ""


def _is_nearer(old: Sketch, look_alike: Sketch, new: Sketch) -> bool:
    """Whether the candidate sides with the element and never with the look-alike, where those two differ.

    Position is left out, because the next row moves into the place of one that is removed.
    """
    votes = 0
    for name in _TELLING:
        ours, theirs, found = (getattr(side, name) for side in (old, look_alike, new))
        if ours == theirs:
            continue
        lead = _likeness(name, ours, found) - _likeness(name, theirs, found)
        if lead < 0 and found and name not in ("heading", "regions"):
            return False
        votes += (lead > 0) - (lead < 0)
    return votes > 0 or (votes == 0 and old.kind == new.kind != look_alike.kind)


def _likeness(name: str, one: str, other: str) -> float:
    if one == other:
        return 1.0
    return 0.0 if name in ATTRIBUTES or not one or not other else 0.9 * overlap(one, other)


def _is_in_another_row(old: Descriptor, new: Descriptor) -> bool:
    return bool(old.row) and compare(old.row, new.row).change > Change.HARMLESS


def why_doubtful(old: Descriptor, new: Descriptor) -> str:
    words = compare_words(old, new)
    if old.page != new.page:
        return f"it is on another page ({old.page} → {new.page})"
    if (
        words
        and words.change > Change.HARMLESS
        and not (leads_alone_to_same_address(old, new) or is_known_by_name(old, new))
    ):
        return "its words have changed"
    if kind_likeness(old, new) < 0.5:
        return "it is another kind of element"
    if old.is_in_list and _is_in_another_row(old, new):
        return "its row has changed"
    leads_elsewhere = old.href and new.href and old.href != new.href
    if leads_elsewhere and has_moved_far(old, new) and not shared_attributes(old, new):
        return "it is in another place and leads to another address"
    if VARIES in old.words and not shared_attributes(old, new) and old.is_in_list:
        return "its words hold a date or a number that cannot be compared"
    if ("dialog" in old.regions) != ("dialog" in new.regions):
        return "it has moved into or out of a dialog"
    return ""


def change_in_words(old: Descriptor, new: Descriptor) -> str:
    labels = {
        "words": "text",
        "placeholder": "placeholder",
        "beside": "text beside it",
        "kind": "kind",
        "testid": "test id",
    }
    labels |= {"id": "id", "name": "name attribute", "href": "address", "classes": "class"}
    changes = [
        f"{label} changed: {getattr(old, name) or '(none)'} → {getattr(new, name) or '(none)'}"
        for name, label in labels.items()
        if getattr(old, name) != getattr(new, name)
    ]
    has_moved = (old.path, old.heading, old.regions) != (new.path, new.heading, new.regions)
    return "; ".join([*changes, *["it has moved"] * has_moved]) or "the markup round it changed"
