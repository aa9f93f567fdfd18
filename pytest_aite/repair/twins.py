"""Tells apart elements that have the same words, such as one link in the header and in the footer."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_aite.repair.normalize import VARIES
from pytest_aite.repair.scoring import has_moved_far, is_at_other_end, kept_neighbours, own_words, shared_attributes
from pytest_aite.repair.words import essence, overlap
from pytest_aite.results.fingerprints import Descriptor, Fingerprint, Trait

_DECISIVE_CLUES = 2
"""One may be chance."""


def are_twins(one: Fingerprint, other: Fingerprint) -> bool:
    return essence(own_words(one)) == essence(own_words(other))


def with_twins_noted(element: Descriptor, others: Sequence[Descriptor]) -> Descriptor:
    """Only the names of what sets it apart are kept, so a lock gains no text of other elements."""
    unique = _unique_traits(element, others)
    # The length of a list varies between runs, and is not stored where it would decide nothing.
    copies = _count_copies(element, [element, *others]) if unique and "words" not in unique else 0
    return element.model_copy(update={"unique": unique, "copies": copies})


def as_far_as_twins_remain(old: Descriptor, page: Sequence[Descriptor]) -> Descriptor:
    """With one of them missing, a twin may have moved into the element's place, so the place proves nothing."""
    if not old.copies:
        return old
    # A candidate from another lock comes without its page, and brings its own count.
    copies = max([_count_copies(old, page), *(one.copies for one in page)])
    return old if copies >= old.copies else old.model_copy(update={"unique": ()})


def _count_copies(element: Descriptor, page: Sequence[Descriptor]) -> int:
    return sum(one.kind == element.kind and are_twins(element, one) for one in page)


def _unique_traits(element: Descriptor, others: Sequence[Descriptor]) -> tuple[Trait, ...]:
    twins = [other for other in others if are_twins(element, other)]
    if not twins:
        return ("words",)
    if _may_be_a_record(element) or VARIES in element.id + element.section:
        return ()
    traits: list[Trait] = []
    if element.section and all(twin.section != element.section for twin in twins):
        traits.append("section")
    # A twin with the same ancestors is the next of a series, and would inherit the neighbours.
    if element.around and all(twin.path != element.path and twin.around != element.around for twin in twins):
        traits.append("neighbours")
    return tuple(traits)


def _may_be_a_record(element: Descriptor) -> bool:
    """The next order can move into the place of this one, and the numbers that differ are not stored."""
    texts = (getattr(element, name) for name in ("words", "beside", "row", "heading", "testid", "name", "href"))
    return (element.is_in_list and bool(element.row)) or any(VARIES in text for text in texts)


def is_where_no_twin_was(old: Descriptor, new: Descriptor) -> bool:
    has_its_section = "section" in old.unique and old.section == new.section
    has_its_neighbours = "neighbours" in old.unique and (old.around, old.path) == (new.around, new.path)
    return are_twins(old, new) and (has_its_section or has_its_neighbours)


def outmatches(old: Descriptor, leader: Descriptor, rival: Descriptor) -> bool:
    """Whether the leader has stayed in place and kept all that its twin has kept, and clearly more."""
    if not are_twins(leader, rival) or _may_be_a_record(old) or has_moved_far(old, leader) or old.href != leader.href:
        return False
    # A new card may have taken the place, and pushed down the element, whose own card has changed a little.
    for name in ("row", "heading", "around"):
        was, ours, theirs = (getattr(side, name) for side in (old, leader, rival))
        if was and overlap(was, theirs) > overlap(was, ours):
            return False
    kept, kept_by_rival = _clues(old, leader), _clues(old, rival)
    return kept > kept_by_rival and len(kept - kept_by_rival) >= _DECISIVE_CLUES


def _clues(old: Descriptor, new: Descriptor) -> set[str]:
    """What a candidate has kept of the element."""
    texts = ("section", "row", "heading", "path")
    kept = {name: bool(getattr(old, name)) and getattr(old, name) == getattr(new, name) for name in texts}
    kept["regions"] = old.regions == new.regions
    kept |= {"height": not has_moved_far(old, new), "end of the page": not is_at_other_end(old, new)}
    names = (name for name, is_kept in kept.items() if is_kept)
    return {*names, *shared_attributes(old, new), *kept_neighbours(old, new)}
