"""Why a candidate is never chosen, or is at most proposed, however well it scores."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pytest_aite.repair.normalize import VARIES
from pytest_aite.repair.scoring import (
    ATTRIBUTES,
    FIELDS,
    compare_words,
    has_moved_far,
    is_known_by_name,
    is_same_link,
    kind_likeness,
    leads_alone_to_same_address,
    parts_of,
    shared_attributes,
)
from pytest_aite.repair.twins import are_twins, is_where_no_twin_was
from pytest_aite.repair.words import Change, compare, essence, is_opposed, overlap
from pytest_aite.results.fingerprints import Descriptor, ElementKind, Fingerprint

OWN_MARKS = ("testid", "id", "name", "placeholder", "options", "words")
"""What a field takes along when it moves into another's place."""
_TELLING = ("words", "beside", "placeholder", *ATTRIBUTES, "row", "heading", "regions")
_STATE_WORD = re.compile(
    r"\w{3,}ed|\w{4,}ing|active|current|open|done|complete|success|error|fail|failure|warn|danger|(in)?valid|(un)?paid"
    r"|ready|empty|new|(un)?read|dirty|online|offline|sent|busy|draft|live|overdue|is|has|on|off|ok"
)


@dataclass(frozen=True)
class Purpose:
    """What the script's line says beyond the element."""

    is_check: bool = False
    marks: frozenset[str] = frozenset()
    """The words in the ids, classes and attribute values that its target names."""
    doubt: str = ""
    """If set, the outcome is at best drifted."""
    reads: bool = False
    """It checks or captures the element's text."""


def why_never(old: Descriptor, new: Descriptor, purpose: Purpose) -> str:
    words = compare_words(old, new)
    if words and words.change is Change.OPPOSED:
        return "its words have changed their meaning"
    for name in ("testid", "id", "name"):
        if why := _why_attribute_tells_apart(old, new, name, purpose):
            return why
    if any(not _is_nearer(old, other, new) for other in old.look_alikes) or _is_a_neighbour(old, new):
        return "it was already there as another element"
    if old.options and new.options and set(old.options.split()).isdisjoint(new.options.split()):
        return "it has other options"
    has_twins = any(are_twins(old, other) for other in old.look_alikes)
    if has_twins and _is_in_another_row(old, new):
        return "it is in another row"
    return ""


def _is_a_neighbour(old: Descriptor, new: Descriptor) -> bool:
    """A neighbour may inherit the place, the caption and even the label of a field that is removed."""
    has_its_shape = new.shape != old.shape and any(other.shape == new.shape for other in old.neighbours or ())
    if old.peers > 1 and (new.peers < old.peers or has_its_shape) and not _is_known_by_own_mark(old, new):
        return True
    marks = ((name, getattr(new, name)) for name in OWN_MARKS)
    changed = [(name, mark) for name, mark in marks if mark and VARIES not in mark and mark != getattr(old, name)]
    return any(getattr(other, name) == mark for other in old.neighbours or () for name, mark in changed)


def _is_known_by_own_mark(old: Descriptor, new: Descriptor) -> bool:
    """Words count only if the neighbours had their own, since a field with none may have inherited the label."""
    others = old.neighbours or ()
    kept = (name for name in OWN_MARKS if getattr(old, name) and getattr(old, name) == getattr(new, name))
    return any(
        all(getattr(other, name) != getattr(old, name) and (other.words or name != "words") for other in others)
        for name in kept
    )


def _why_attribute_tells_apart(old: Descriptor, new: Descriptor, name: str, purpose: Purpose) -> str:
    one, other = getattr(old, name), getattr(new, name)
    if not one or not other or one == other:
        return ""
    # A button's own words say what it does, whatever its markup is called.
    if (purpose.is_check or not old.words) and is_opposed(" ".join(parts_of(one)), " ".join(parts_of(other))):
        return f"its {name} says the opposite"
    is_of_a_series = re.sub(r"\d+", VARIES, one) == re.sub(r"\d+", VARIES, other) and re.search(r"\d", one)
    if is_of_a_series and (old.is_in_list or old.look_alikes or not old.words or name != "id"):
        return f"its {name} is that of another of its kind"
    was_around, is_around = (set(essence(f"{side.row} {side.heading} {side.around}")) for side in (old, new))
    if (set(parts_of(one)) - set(parts_of(other))) & (was_around - is_around):
        return f"what its {name} stood for is gone"
    return ""


def _is_nearer(old: Descriptor, look_alike: Fingerprint, new: Descriptor) -> bool:
    """Whether the candidate sides with the element and never with the look-alike, where those two differ.

    Position is left out, because the next row moves into the place of one that is removed.
    """
    votes = 0
    for name in _TELLING:
        ours, theirs, found = (getattr(side, name) for side in (old, look_alike, new))
        # A redesign may strip attributes, so lacking one that the look-alike had proves nothing.
        if ours == theirs or (name in ATTRIBUTES and not ours and not found):
            continue
        # Twins that were punctuated differently may have been made alike, and their URLs still tell them apart.
        if name == "words" and look_alike.href and is_same_link(old, new) and are_twins(old, look_alike):
            continue
        lead = _likeness(name, ours, found) - _likeness(name, theirs, found)
        if lead < 0 and found and name not in ("heading", "regions"):
            return False
        votes += (lead > 0) - (lead < 0)
    if votes:
        return votes > 0
    if old.kind != look_alike.kind:
        return old.kind == new.kind
    return are_twins(old, look_alike) and is_where_no_twin_was(old, new)


def _likeness(name: str, one: str, other: str) -> float:
    if one == other:
        return 1.0
    return 0.0 if name in ATTRIBUTES or not one or not other else 0.9 * overlap(one, other)


def _is_in_another_row(old: Descriptor, new: Descriptor) -> bool:
    return bool(old.row) and compare(old.row, new.row).change > Change.HARMLESS


def why_doubtful(old: Descriptor, new: Descriptor, purpose: Purpose) -> str:
    return (
        purpose.doubt
        or _doubt_of_element(old, new)
        or _doubt_of_setting(old, new)
        or _doubt_of_marks(old, new, purpose)
    )


def _doubt_of_element(old: Descriptor, new: Descriptor) -> str:
    words = compare_words(old, new)
    if old.page != new.page:
        return f"it is on another page ({old.page} → {new.page})"
    if (
        words
        and words.change > Change.HARMLESS
        and not (leads_alone_to_same_address(old, new) or is_known_by_name(old, new))
    ):
        return "its words have changed"
    is_bare = old.kind in FIELDS and not old.words and not old.placeholder
    if is_bare and old.neighbours is None and new.peers and old.name != new.name and not shared_attributes(old, new):
        return "only its place tells what it is, and the lock does not know which fields were beside it"
    if kind_likeness(old, new) < 0.5:
        return "it is another kind of element"
    leads_elsewhere = old.href and new.href and old.href != new.href
    if leads_elsewhere and has_moved_far(old, new) and not shared_attributes(old, new):
        return "it is in another place and leads to another URL"
    if VARIES in old.words and not shared_attributes(old, new):
        return "its words hold a date or a number that cannot be compared"
    return ""


def _doubt_of_setting(old: Descriptor, new: Descriptor) -> str:
    """Delete means another thing under another question, and Add to cart in another card."""
    is_in_dialog = "dialog" in old.regions
    if is_in_dialog != ("dialog" in new.regions):
        return "it has moved into or out of a dialog"
    if old.is_in_list and _is_in_another_row(old, new):
        return "its row has changed"
    if is_in_dialog or not (shared_attributes(old, new) or old.kind is ElementKind.LINK):
        for what, one, other in (("heading", old.heading, new.heading), ("neighbouring text", old.row, new.row)):
            if one and other and compare(one, other).change > Change.HARMLESS:
                return f"its {what} has changed ({one} → {other})"
    return ""


def _doubt_of_marks(old: Descriptor, new: Descriptor, purpose: Purpose) -> str:
    """Where an element's words say nothing, its class or test id is what says what it is."""
    before, after = ({*parts_of(f"{side.testid} {side.id} {side.name} {side.classes}")} for side in (old, new))
    lost = purpose.marks - after
    if purpose.is_check and any(map(_STATE_WORD.fullmatch, lost)):
        return "the selector names a state that it no longer has"
    # Text beside a field or a figure is its caption. Beside an icon it is what the icon acts on.
    has_caption = old.kind in FIELDS or (
        old.kind in (ElementKind.OTHER, ElementKind.HEADING) and bool(old.beside) and purpose.reads
    )
    is_mute = not (old.words or has_caption) or (old.kind is ElementKind.BUTTON and old.is_in_list and not old.row)
    if is_mute and lost & before and after - before and not shared_attributes(old, new):
        return "only its markup told what it is, and that has other words now"
    return ""
