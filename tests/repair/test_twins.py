"""Elements with the same words are told apart, and one that is removed is never repaired to its twin."""

import pytest

from pytest_aite.repair.choice import Candidate, RepairOutcome, decide, remember, with_addresses_counted
from pytest_aite.repair.normalize import Normalizer
from pytest_aite.results.fingerprints import Descriptor, ElementKind


def link(**facts):
    usual = {"kind": ElementKind.LINK, "tag": "a", "words": "Help", "href": "/help", "path": "div/ul/li"}
    return Descriptor(**{**usual, **facts})


def changed(element, **facts):
    return element.model_copy(update=facts)


def page_of(elements):
    return with_addresses_counted([Candidate(element, key) for key, element in enumerate(elements)])


def locked(*elements):
    page = page_of(elements)
    return remember(page[0], page)


def repaired_to(old, *elements):
    found = decide(old, page_of(elements))
    return found.best.candidate.key if found.outcome is RepairOutcome.REPAIRED else None


TOP = link(section="top", around="Shop | Sign in")
BOTTOM = link(section="bottom", around="Terms | Jobs", band=1)
BARE_TOP, BARE_BOTTOM = changed(TOP, section=""), changed(BOTTOM, section="", path="div/p")


@pytest.mark.parametrize(
    ("element", "twin", "unique"),
    [
        (TOP, BOTTOM, ("section",)),
        (BARE_TOP, BARE_BOTTOM, ("neighbours",)),
        (changed(TOP, words=""), changed(BOTTOM, words=""), ("section",)),
    ],
    ids=["section", "neighbours", "icons"],
)
def test_twins_are_told_apart(element, twin, unique):
    old = locked(element, twin)
    assert old.unique == unique
    assert repaired_to(old, twin, element) == 1
    assert repaired_to(old, twin) is None
    assert repaired_to(old, element) is None, "this may be the twin, which has inherited the place"
    assert repaired_to(old, twin, changed(twin, band=element.band)) is None
    assert decide(old, [Candidate(old)]).outcome is RepairOutcome.REPAIRED


def test_the_next_of_a_series_is_not_taken_for_having_inherited_the_neighbours():
    following = changed(BARE_TOP, around="Sign in | Jobs")
    assert repaired_to(locked(BARE_TOP, following), BARE_TOP, following) is None


@pytest.mark.parametrize("facts", [{"row": "Order #"}, {"href": "/orders/#"}, {"id": "void-#"}, {"heading": "Week #"}])
def test_a_section_does_not_tell_apart_what_may_differ_in_a_number(facts):
    first, second = changed(TOP, **facts), changed(BOTTOM, **facts)
    assert repaired_to(locked(first, second), first, second) is None


def test_a_new_twin_that_has_kept_less_is_no_close_rival():
    twin = changed(TOP, section="offers", path="div/div/ul/li")
    assert repaired_to(locked(TOP), twin, TOP) == 1


@pytest.mark.parametrize(
    "pair",
    [
        (TOP, changed(TOP, section="offers")),
        (changed(TOP, around="Shop | Jobs"), changed(TOP, section="offers", path="div/div/ul/li")),
    ],
    ids=["one clue", "clues on both sides"],
)
def test_twins_with_no_clear_winner_are_ambiguous(pair):
    assert decide(locked(TOP), page_of(pair)).outcome is RepairOutcome.AMBIGUOUS


def test_a_twin_at_the_other_end_of_the_page_is_no_close_rival():
    assert repaired_to(locked(TOP), changed(TOP, band=9), changed(TOP, band=1)) == 1


@pytest.mark.parametrize(("section", "found"), [("site-footer", 0), ("card-footer-#", None), ("offers", None)])
def test_a_footer_that_only_its_id_marks_moves_with_the_length_of_the_page(section, found):
    before = link(section=section, around="Terms | Jobs", band=6, href="")
    assert repaired_to(locked(before), changed(before, band=10)) == found


def test_a_new_card_in_the_elements_place_does_not_outmatch_it():
    fern = link(row="Boston fern", regions="main", band=2)
    pot, moved = changed(fern, row="Clay pot"), changed(fern, row="Boston fern on sale", band=4, path="div/div/ul/li")
    assert repaired_to(locked(fern), pot, moved) is None


def test_some_of_a_links_own_text_is_no_rival():
    old = link(words="Orders", id="orders", around="Account | Cart")
    part = changed(old, kind=ElementKind.OTHER, words="Your orders", href="", id="")
    page = [Candidate(changed(old, words="Returns and your orders"), 0), Candidate(part, 1, frozenset({0}))]
    assert decide(old, page).outcome is RepairOutcome.REPAIRED


def test_a_link_with_no_twin_may_move_within_its_part_of_the_page():
    before = link(regions="banner", around="Shop | Sign in")
    after = changed(before, band=5, around="Jobs | Blog")
    assert repaired_to(locked(before), after) == 0
    assert repaired_to(locked(before), changed(after, regions="contentinfo")) is None
    assert repaired_to(locked(before, after), after) is None


def test_a_lock_that_does_not_say_what_was_unique_gets_no_benefit_of_it():
    before = link(regions="banner", around="Shop | Sign in")
    assert repaired_to(before, changed(before, band=5, around="Jobs | Blog", section="top")) is None
    assert repaired_to(before, changed(before, section="top")) == 0


def test_twins_with_their_own_urls_may_come_to_be_punctuated_alike():
    poems, plays = link(words="More》", href="/poems"), link(words="More»", href="/plays")
    assert repaired_to(locked(poems, plays), plays, changed(poems, words="More»")) == 1
    assert repaired_to(locked(poems, plays), plays) is None


@pytest.mark.parametrize(("section", "stored"), [("panel-4711", "panel-#"), (":r1:", ""), ("of-ann-lee", "of-value_a")])
def test_a_section_holds_nothing_that_varies_or_was_typed(section, stored):
    facts = {**dict(TOP), "around": [], "top": 0, "section": section}
    assert Normalizer(values={"Ann Lee": "value_a"}).describe(facts).section == stored
