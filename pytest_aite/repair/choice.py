"""Chooses among a page's elements, or refuses to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pytest_aite.repair.objections import OWN_MARKS, Purpose, why_doubtful, why_never
from pytest_aite.repair.scoring import (
    DRIFTED,
    MARGIN,
    REPAIRED,
    kind_likeness,
    own_words,
    parts_of,
    score,
    score_out_of_place,
    shared_attributes,
)
from pytest_aite.repair.twins import are_twins, as_far_as_twins_remain, outmatches, with_twins_noted
from pytest_aite.repair.words import essence
from pytest_aite.results.fingerprints import Descriptor, ElementKind, Fingerprint

MAX_LOOK_ALIKES = 8
_EPSILON = 1e-9


@dataclass(frozen=True)
class Candidate:
    element: Descriptor
    key: object = None
    """How the caller knows it."""
    ancestors: frozenset[object] = frozenset()
    """The keys of the candidates that it is in."""
    is_enabled: bool = True
    neighbours: tuple[Descriptor, ...] | None = None

    def is_nested_with(self, other: Candidate) -> bool:
        return self.key in other.ancestors or other.key in self.ancestors


class RepairOutcome(StrEnum):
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
    outcome: RepairOutcome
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
    element = next((one for one in page if one.key == chosen.key), chosen).element
    others = [
        one
        for one in _plausible(element, page)
        if one.key != chosen.key and one.key not in chosen.ancestors and not _is_wrapper(one, chosen)
    ]
    element = with_twins_noted(element, [one.element for one in others])
    scored = [(score(element, one.element), one.element) for one in others]
    alike = [other for value, other in sorted(scored, key=lambda pair: -pair[0]) if value >= DRIFTED - MARGIN]
    look_alikes = tuple(dict.fromkeys(map(_fingerprint_of, alike)))[:MAX_LOOK_ALIKES]
    neighbours = None if chosen.neighbours is None else tuple(map(_marks_of, chosen.neighbours))
    return Descriptor(**{**dict(element), "look_alikes": look_alikes, "neighbours": neighbours})


def _fingerprint_of(element: Descriptor) -> Fingerprint:
    return Fingerprint(**{name: getattr(element, name) for name in Fingerprint.model_fields})


def _marks_of(element: Descriptor) -> Fingerprint:
    return Fingerprint(**{name: getattr(element, name) for name in ("kind", "shape", *OWN_MARKS)})


def decide(old: Descriptor, page: Sequence[Candidate], purpose: Purpose | None = None) -> Decision:
    purpose = purpose or Purpose()
    page = _plausible(old, page)
    old = as_far_as_twins_remain(old, [one.element for one in page])
    scored = sorted((Scored(one, score(old, one.element)) for one in page), key=lambda one: -one.score)
    ranked: list[Scored] = []
    refusal = ""
    for one in scored:
        # Close rivals may yet fall behind, so all of them are needed.
        if one.score < DRIFTED - MARGIN or (len(ranked) > 2 and _is_settled(old, ranked)):
            break
        if why := why_never(old, one.candidate.element, purpose):
            refusal = refusal or (
                f'"{own_words(one.candidate.element)}" was ruled out: {why}' if one.score >= DRIFTED else ""
            )
        elif (same := next((other for other in ranked if _is_wrapper(one.candidate, other.candidate)), None)) is None:
            ranked.append(one)
        elif kind_likeness(old, one.candidate.element) > kind_likeness(old, same.candidate.element):
            # The wrapper stands where the element stood, but the control in it is what is meant.
            ranked[ranked.index(same)] = Scored(one.candidate, same.score)
    best, runner_up = (*ranked[:1], *_rivals(old, ranked), None, None)[:2]
    if best is None or best.score < DRIFTED:
        return Decision(RepairOutcome.NOT_FOUND, why=refusal)
    if not best.candidate.is_enabled:
        return Decision(
            RepairOutcome.NOT_FOUND, why=f'"{own_words(best.candidate.element)}" is like it, but is disabled'
        )
    if runner_up and best.score - runner_up.score < MARGIN - _EPSILON:
        return Decision(RepairOutcome.AMBIGUOUS, best, runner_up)
    why = why_doubtful(old, best.candidate.element, purpose)
    if why or best.score < REPAIRED:
        return Decision(RepairOutcome.DRIFTED, best, runner_up, why or "too much about it has changed")
    return Decision(RepairOutcome.REPAIRED, best, runner_up)


def _is_settled(old: Descriptor, ranked: Sequence[Scored]) -> bool:
    """Whether no candidate further down the list can become the runner-up."""
    return _as_rival(old, ranked[0], ranked[-1]) == ranked[-1]


def _rivals(old: Descriptor, ranked: Sequence[Scored]) -> list[Scored]:
    rivals = (_as_rival(old, ranked[0], one) for one in ranked[1:])
    return sorted(filter(None, rivals), key=lambda one: -one.score)


def _as_rival(old: Descriptor, leader: Scored, one: Scored) -> Scored | None:
    """The candidate with the score that it has beside the leader, or None if it is no other element."""
    first, other = leader.candidate, one.candidate
    if leader.score < REPAIRED:
        return one
    # Some of a link's text, or the box round it, shares its words without being a second link.
    is_part = other.element.kind is ElementKind.OTHER and other.is_nested_with(first)
    if is_part and old.kind is first.element.kind is ElementKind.LINK and old.href and old.href == first.element.href:
        return None
    if outmatches(old, first.element, other.element):
        return Scored(other, score_out_of_place(old, other.element))
    return one


def _plausible(old: Fingerprint, page: Sequence[Candidate]) -> list[Candidate]:
    """Nothing reaches a threshold without some of the words or an attribute, and that is quick to tell."""
    words = {word for text in (old.words, old.placeholder, old.beside) for word in essence(text)}
    joined = "".join(essence(own_words(old)))

    def is_plausible(new: Fingerprint) -> bool:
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
    return one.is_nested_with(other) and are_twins(one.element, other.element)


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
