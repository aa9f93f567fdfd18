"""A page is locked, redesigned at random, and searched. To repair to any other element is the failure."""

import dataclasses
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_aite.repair import scoring
from pytest_aite.repair.choice import Candidate, RepairOutcome, decide, remember, with_addresses_counted
from pytest_aite.repair.normalize import Normalizer
from pytest_aite.results.fingerprints import ElementKind

WORDS = [
    "Save",
    "Save draft",
    "Don't save",
    "Delete",
    "Delete all",
    "Remove",
    "Pay 5",
    "Pay 50",
    "Work phone",
    "Home phone",
    "",
]
ROWS = ["", "Ann", "Anna", "Bob Ng", "Order 1041", "Order 1042"]


@dataclass(frozen=True)
class Thing:
    key: int
    kind: ElementKind = ElementKind.BUTTON
    words: str = ""
    row: str = ""
    heading: str = "Profile"
    testid: str = ""
    name: str = ""
    href: str = ""
    classes: str = "button"
    path: str = "main/form"


def page_of(things, url="http://127.0.0.1/team"):
    normalizer, texts = Normalizer(url), ["", *(thing.words for thing in things), ""]
    facts = [
        {
            **dataclasses.asdict(thing),
            **dict.fromkeys(("id", "beside", "placeholder"), ""),
            "tag": "x",
            "regions": "main",
            "around": [texts[at], texts[at + 2]],
            "top": 40 * at,
            "is_in_list": bool(thing.row),
        }
        for at, thing in enumerate(things)
    ]
    return with_addresses_counted([Candidate(normalizer.describe(one), one["key"]) for one in facts])


def decision(before, after, at=0, **page):
    locked = page_of(before)
    return decide(remember(locked[at], locked), page_of(after, **page))


@st.composite
def pages(draw):
    def thing(key):
        return Thing(
            key,
            draw(st.sampled_from([ElementKind.BUTTON, ElementKind.BUTTON, ElementKind.LINK, ElementKind.TEXT_FIELD])),
            draw(st.sampled_from(WORDS)),
            draw(st.sampled_from(ROWS)),
            draw(st.sampled_from(["Profile", "Billing"])),
            draw(st.sampled_from(["", "action", f"action-{key}", "abcdefghijklmn"[key] + "-control"])),
            draw(st.sampled_from(["", "", f"field{key}"])),
        )

    return [thing(key) for key in range(draw(st.integers(1, 14)))]


CHANGES = {
    "rename": lambda thing: dataclasses.replace(thing, testid=thing.testid and f"new-{thing.testid}"),
    "strip": lambda thing: dataclasses.replace(thing, testid=""),
    "add a filler": lambda thing: dataclasses.replace(thing, words=thing.words and f"{thing.words} now"),
    "wrap": lambda thing: dataclasses.replace(thing, path=f"{thing.path}/div/span"),
    "restyle": lambda thing: dataclasses.replace(thing, classes="control primary"),
}


@given(pages(), st.data())
@settings(max_examples=600)
def test_no_redesign_leads_to_another_element(before, data):
    at = data.draw(st.integers(0, len(before) - 1))
    after = list(before)
    for name in data.draw(st.lists(st.sampled_from(sorted(CHANGES)), max_size=3)):
        changed = data.draw(st.sets(st.integers(0, len(before) - 1)) | st.just(range(len(before))))
        after = [CHANGES[name](thing) if thing.key in changed else thing for thing in after]
    deleted = data.draw(st.sets(st.integers(0, len(before) - 1), max_size=3) | st.just({at}))
    after = [thing for thing in after if thing.key not in deleted]
    found = decision(before, data.draw(st.just(after) | st.permutations(after)), at)
    assert found.outcome is not RepairOutcome.REPAIRED or found.best.candidate.key == at


SAVE, CANCEL = Thing(0, words="Save", testid="save"), Thing(1, words="Cancel")


@pytest.mark.parametrize("change", CHANGES)
def test_each_harmless_change_is_repaired(change):
    assert decision([SAVE, CANCEL], [CHANGES[change](SAVE), CANCEL]).outcome is RepairOutcome.REPAIRED


def test_the_weights_sum_to_one_and_nothing_but_words_can_reach_a_threshold():
    assert sum(scoring.WEIGHTS.values()) == pytest.approx(1)
    assert 1 - scoring.WEIGHTS["words"] < scoring.DRIFTED


def test_the_same_place_alone_is_nothing():
    assert decision([SAVE, CANCEL], [Thing(2, words="Publish"), CANCEL]).outcome is RepairOutcome.NOT_FOUND


def test_another_page_is_at_most_drifted_but_another_id_is_the_same_page():
    locked = page_of([SAVE], "http://127.0.0.1:1/team/41")
    old = remember(locked[0], locked)
    assert decide(old, page_of([SAVE], "https://shop.test/team/7?tab=2")).outcome is RepairOutcome.REPAIRED
    assert decide(old, page_of([SAVE], "http://127.0.0.1:1/billing/41")).outcome is RepairOutcome.DRIFTED


def test_two_new_equals_are_ambiguous():
    assert decision([SAVE], [Thing(2, words="Save"), Thing(3, words="Save")]).outcome is RepairOutcome.AMBIGUOUS


def test_a_wrapper_is_no_rival_and_a_disabled_element_is_not_chosen():
    (old,), (inner, outer) = page_of([SAVE]), page_of([SAVE, dataclasses.replace(SAVE, key=9, kind=ElementKind.CHOICE)])
    inner = dataclasses.replace(inner, ancestors=frozenset({9}))
    assert decide(old.element, [outer, inner]).outcome is RepairOutcome.REPAIRED
    assert decide(old.element, [dataclasses.replace(inner, is_enabled=False), outer]).outcome is RepairOutcome.NOT_FOUND


def test_new_words_on_a_link_count_only_if_it_alone_leads_there():
    link = Thing(0, ElementKind.LINK, "Help", href="http://127.0.0.1/help")
    reworded, other = dataclasses.replace(link, words="Support"), dataclasses.replace(link, key=1, words="Questions")
    assert decision([link, CANCEL], [reworded, CANCEL]).outcome is RepairOutcome.REPAIRED
    assert decision([link, other], [reworded]).outcome is not RepairOutcome.REPAIRED


@pytest.mark.parametrize(
    ("scores", "outcome"),
    [
        ([0.85], RepairOutcome.REPAIRED),
        ([0.84], RepairOutcome.DRIFTED),
        ([0.60], RepairOutcome.DRIFTED),
        ([0.59], RepairOutcome.NOT_FOUND),
        ([0.95, 0.80], RepairOutcome.REPAIRED),
        ([0.95, 0.81], RepairOutcome.AMBIGUOUS),
    ],
)
def test_the_thresholds_are_those_of_the_manual(monkeypatch, scores, outcome):
    (same,), given_out = page_of([SAVE]), iter(scores)
    monkeypatch.setattr("pytest_aite.repair.choice.score", lambda old, new: next(given_out))
    assert decide(same.element, [dataclasses.replace(same, key=at) for at in range(len(scores))]).outcome is outcome


def test_a_look_alike_that_lost_its_test_id_is_not_taken_for_the_removed_element():
    removed, other = Thing(0, words="Delete all"), Thing(1, words="Delete all", testid="action")
    found = decision([removed, other], [Thing(1, words="Delete all now")])
    assert found.outcome is RepairOutcome.NOT_FOUND
