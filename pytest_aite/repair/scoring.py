"""How like a remembered element a candidate is, from 0 to 1."""

from __future__ import annotations

import functools
import itertools
import re

from rapidfuzz.distance import Indel

from pytest_aite.repair.normalize import VARIES
from pytest_aite.repair.words import Change, Comparison, changes_weighty_word, compare, essence, overlap
from pytest_aite.results.fingerprints import Descriptor, ElementKind, Fingerprint

REPAIRED = 0.85
MARGIN = 0.15
"""How far a repair must be ahead of the next candidate."""
DRIFTED = 0.60

WEIGHTS = {
    "words": 0.52,  # More than all the rest, which together cannot reach DRIFTED.
    "kind": 0.08,
    "attributes": 0.07,
    "context": 0.13,
    "style": 0.02,
    "position": 0.18,  # With context, enough to put a twin in the footer more than MARGIN behind.
}

_HARMLESS_WORDS = 0.97
_VOUCHED_WORDS = 0.92
"""For new words on an element that a URL or a name vouches for."""
_VOUCHED_OTHER_WORDS = 0.78
"""If no word is left, it takes nearly everything else to be the same."""
_REWORDED_FLOOR = 0.3
_REWORDED_SPAN = 0.45
# An element that has kept its id or test id may have moved anywhere. A link with no twin may have moved too.
_PLACE_OF_SAME_MARK = 0.65
# A script names an attribute because it is there, and seldom cares which. One that changed says little.
_CHANGED_ATTRIBUTE = 0.3
_BY_BAND_DISTANCE = (1.0, 0.9, 0.45, 0.1)
_PRESSED = {ElementKind.BUTTON, ElementKind.LINK, ElementKind.CHOICE}
_PLAIN = {ElementKind.HEADING, ElementKind.OTHER}
FIELDS = {ElementKind.TEXT_FIELD, ElementKind.PASSWORD, ElementKind.SELECT, ElementKind.FILE, ElementKind.SLIDER}
_PAGE_PARTS = {"footer": {"contentinfo", "footer"}, "header": {"banner", "header"}, "menu": {"navigation"}}
ATTRIBUTES = ("testid", "id", "name", "href")


def own_words(element: Fingerprint) -> str:
    return element.words or element.placeholder or element.beside


def compare_words(old: Fingerprint, new: Fingerprint) -> Comparison | None:
    """None if the element has no words by which to know it."""
    if old.words and new.words:
        return compare(old.words, new.words)
    # A placeholder may have become a label, or a label a placeholder.
    if (old.words or old.placeholder) and (new.words or new.placeholder):
        pairs = itertools.product((old.words, old.placeholder), (new.words, new.placeholder))
        return min((compare(one, other) for one, other in pairs if one and other), key=lambda found: found.change)
    one, other = old.words or old.beside or old.placeholder, new.words or new.beside or new.placeholder
    return compare(one, other) if one and other else None


def shared_attributes(old: Fingerprint, new: Fingerprint) -> list[str]:
    """Those that are the same, and hold nothing that varies."""
    values = ((name, getattr(old, name), getattr(new, name)) for name in ATTRIBUTES)
    return [name for name, one, other in values if one and one == other and VARIES not in one]


def leads_alone_to_same_address(old: Descriptor, new: Descriptor) -> bool:
    is_alone = "href" in shared_attributes(old, new) and not old.shares_address and not new.shares_address
    return is_alone and not changes_weighty_word(old.words, new.words)


def kind_likeness(old: Fingerprint, new: Fingerprint) -> float:
    if old.kind == new.kind:
        return 1.0
    kinds = {old.kind, new.kind}
    if kinds <= _PRESSED or kinds <= _PLAIN:
        return 0.7
    return 0.3 if kinds <= _PRESSED | _PLAIN or kinds == {ElementKind.SELECT, ElementKind.TEXT_FIELD} else 0.0


def is_in_footer(element: Fingerprint) -> bool:
    return "contentinfo" in element.regions


def _page_part(element: Descriptor) -> str:
    """The footer, the header or a menu, also on pages that name them without marking them as landmarks."""
    names = {*element.regions.split(), *element.path.split("/"), *parts_of(element.section)}
    return next((part for part, known_as in _PAGE_PARTS.items() if names & known_as), "")


def kept_neighbours(old: Descriptor, new: Descriptor) -> set[str]:
    """The sides, of before and after, on which the text is the same."""
    sides = zip(("before", "after"), old.around.split(" | "), new.around.split(" | "), strict=False)
    return {side for side, one, other in sides if VARIES not in one and one and essence(one) == essence(other)}


def is_same_link(old: Descriptor, new: Descriptor) -> bool:
    return leads_alone_to_same_address(old, new) and essence(old.words) == essence(new.words)


def _may_have_moved(old: Descriptor, new: Descriptor) -> bool:
    if {"testid", "id"} & {*shared_attributes(old, new)}:
        return True
    # If nothing else had its words or its URL, the candidate is not a twin that has outlived it.
    if "words" not in old.unique or not is_same_link(old, new):
        return False
    # A link that turns up in another part of the page may be a new one.
    part = _page_part(old)
    return part == _page_part(new) and bool(part or kept_neighbours(old, new))


def _bands_between(old: Descriptor, new: Descriptor) -> int:
    """A footer moves with the length of the page."""
    return 0 if _is_at_foot(old) and _is_at_foot(new) else abs(old.band - new.band)


def _is_at_foot(element: Descriptor) -> bool:
    """Many footers are marked only by an id. One with a number in it is a card's."""
    return is_in_footer(element) or ("footer" in parts_of(element.section) and VARIES not in element.section)


def has_moved_far(old: Descriptor, new: Descriptor) -> bool:
    return _bands_between(old, new) > 1


def is_at_other_end(old: Descriptor, new: Descriptor) -> bool:
    return _bands_between(old, new) >= len(_BY_BAND_DISTANCE)


def features(old: Descriptor, new: Descriptor) -> dict[str, float | None]:
    """None where there is nothing to compare."""
    bands = _bands_between(old, new)
    height = _BY_BAND_DISTANCE[bands] if bands < len(_BY_BAND_DISTANCE) else 0.0
    position = 0.8 * height + 0.2 * Indel.normalized_similarity(old.path.split("/"), new.path.split("/"))
    context = _context(old, new)
    floor = _PLACE_OF_SAME_MARK if _may_have_moved(old, new) else 0.0
    return {
        "words": _words(old, new),
        "kind": kind_likeness(old, new),
        "attributes": _attributes(old, new),
        "context": None if context is None else max(context, floor),
        "style": _share(old.classes.split(), new.classes.split()),
        "position": max(position, floor),
    }


def score(old: Descriptor, new: Descriptor) -> float:
    return _weighted(features(old, new))


def score_out_of_place(old: Descriptor, new: Descriptor) -> float:
    """For a candidate whose twin is in the element's place."""
    return _weighted({**features(old, new), "context": 0.0, "position": 0.0})


def _weighted(parts: dict[str, float | None]) -> float:
    known = {name: value for name, value in parts.items() if value is not None}
    return sum(WEIGHTS[name] * value for name, value in known.items()) / sum(WEIGHTS[name] for name in known)


def _words(old: Descriptor, new: Descriptor) -> float:
    comparison, shared = compare_words(old, new), shared_attributes(old, new)
    leads_alone = leads_alone_to_same_address(old, new)
    # An icon or a bare field is known by its attributes, which then take the place of its words.
    if comparison is None:
        is_wordless = not (old.words or new.words)
        if leads_alone or (is_wordless and "href" in shared and _is_known_by_address(old)) or set(shared) - {"href"}:
            return 1.0 if is_wordless else _VOUCHED_OTHER_WORDS if shared == ["href"] else _VOUCHED_WORDS
        return _REWORDED_FLOOR if _share(parts_of(old.testid or old.id), parts_of(new.testid or new.id)) else 0.0
    if comparison.change <= Change.HARMLESS:
        return 1.0 if comparison.change is Change.NONE else _HARMLESS_WORDS
    if comparison.change is Change.OPPOSED:
        return 0.0
    if leads_alone or is_known_by_name(old, new):
        return _VOUCHED_WORDS if comparison.overlap or set(shared) - {"href"} else _VOUCHED_OTHER_WORDS
    if comparison.change is Change.UNRELATED:
        return _REWORDED_FLOOR if set(shared) - {"href"} else 0.0
    return _REWORDED_FLOOR + _REWORDED_SPAN * comparison.overlap


def _is_known_by_address(icon: Descriptor) -> bool:
    """Its URL is all that it has, and any twin that it had was in another kind of place."""
    is_set_apart = not icon.shares_address or "section" in icon.unique or "neighbours" in icon.unique
    return is_set_apart and not (icon.testid or icon.id or icon.name)


def is_known_by_name(old: Fingerprint, new: Fingerprint) -> bool:
    """A field with no label keeps its `name`, though the text beside it is reworded."""
    is_bare = old.kind in FIELDS and not old.words and not old.placeholder
    return is_bare and "name" in shared_attributes(old, new) and overlap(old.beside, new.words or new.beside) > 0


def _attributes(old: Fingerprint, new: Fingerprint) -> float | None:
    pairs = [(getattr(old, name), getattr(new, name)) for name in ATTRIBUTES]
    likeness = [1.0 if one == other else _similar(one, other) for one, other in pairs if one and other]
    return max(likeness, default=None)


def _similar(one: str, other: str) -> float:
    return _CHANGED_ATTRIBUTE + (1 - _CHANGED_ATTRIBUTE) * 0.8 * (_share(parts_of(one), parts_of(other)) or 0)


@functools.lru_cache(maxsize=50_000)
def parts_of(identifier: str) -> tuple[str, ...]:
    """The words in `saveDraft-button` or `/help/contact`."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", identifier).casefold()))


def _context(old: Descriptor, new: Descriptor) -> float | None:
    # A footer repeats the links of the rest of the page, neighbours and all.
    if is_in_footer(old) != is_in_footer(new) and old.band != new.band:
        return 0.0
    pairs = [(old.row, new.row), (old.heading, new.heading)]
    likeness = [_kept(one, other) for one, other in pairs if essence(one) and essence(other)]
    if old.around or new.around:
        likeness.append(_kept(old.around, new.around))
    if (regions := _share(old.regions.split(), new.regions.split())) is not None:
        likeness.append(regions)
    return (max(likeness) + sum(likeness) / len(likeness)) / 2 if likeness else None


def _kept(old: str, new: str) -> float:
    """One neighbour that stayed is good evidence, though the other changed."""
    return min(1.0, 1.6 * overlap(old.replace("|", " "), new.replace("|", " ")))


def _share(one: list[str] | tuple[str, ...], other: list[str] | tuple[str, ...]) -> float | None:
    return 2 * len({*one} & {*other}) / (len({*one}) + len({*other})) if one and other else None
