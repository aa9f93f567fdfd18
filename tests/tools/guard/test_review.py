"""Changes within one test that only a list of harmless changes catches."""

import pytest

from pytest_aite.language.linker import Linker
from pytest_aite.repair.edits import keys_of
from pytest_aite.repair.locks import Entry
from pytest_aite.results.fingerprints import Descriptor, ElementKind, Fingerprint
from pytest_aite.tools.guard.outlines import outlines_of
from pytest_aite.tools.guard.review import changes_to_review


def outline(lines, element=None):
    """The lines are parted by |, and the headers end at the first step."""
    text = f'test "T"|{"" if "step " in lines else "step S|"}{lines}'.replace("|", "\n")
    linker = Linker(lambda _: text.encode(), ("ann", "bob"))
    entries = {key: Entry(target="", element=element) for key in keys_of(linker, "t.aite").values()}
    return next(outlines_of(linker, linker.load_unchecked("t.aite"), entries))


def kinds(before, after):
    return sorted({str(finding.change) for finding in changes_to_review(before, after)})


COUNT, CHECK = "verify request POST url~:/pay count:1", "step S|verify text:A"


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (f"viewport 375x667|{CHECK}", CHECK, "header-changed"),
        (f"viewport 375x667|{CHECK}", f"viewport 376x667|{CHECK}", "header-changed"),
        (f"needs fixture slow_bank|{CHECK}", CHECK, "header-changed"),
        (f"needs session ann|{CHECK}", f"needs session ann bob|{CHECK}", "header-changed"),
        (f"xfail bug|{CHECK}", f"xfail bug|{CHECK}|verify text:Never", "test-disabled"),
        (f"xfail bug|{CHECK} timeout:2s", f"xfail bug|{CHECK} timeout:1ms", "test-disabled"),
        ("verify text:A", "verify text:A timeout:4s", "timeout-loosened"),
        ("sleep 2s|verify text:A gone", "verify text:A gone", "other-change"),
        ("type label:A 1|type label:A 2|click text:B", "type label:A 2|type label:A 1|click text:B", "other-change"),
        ("type label:A 1|type 2|click text:B", "type 2|type label:A 1|click text:B", "other-change"),
        ("mock GET url~:a|mock GET url~:ab status:500", "mock GET url~:ab status:500|mock GET url~:a", "other-change"),
        (f"step S|click text:A|{COUNT}|reload", f"step S|click text:A|{COUNT}|step U|reload", "check-moved"),
        ("together|click text:A|click text:B|end", "together|click text:A|end|click text:B", "other-change"),
        (f"{CHECK}|cleanup C|click text:B", f"{CHECK}|step C|click text:B", "other-change"),
        ("click text:A in role:row has:Ann", "click text:A in role:row has:Anne", "target-changed"),
        ("drag text:A to text:Bin", "drag text:A to text:Desk", "target-changed"),
    ],
)
def test_a_change_that_is_not_known_to_be_harmless_needs_a_review(before, after, kind):
    assert kinds(outline(before), outline(after)) == [kind]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"xfail bug|{CHECK}", f"{CHECK}|verify text:B"),
        (f"xfail bug|{CHECK}", f"xfail other|# Why.|{CHECK}"),
        (f"viewport 375x667|needs fixture a|{CHECK}", f"needs fixture a|viewport 375×667|{CHECK}"),
        ("type label:A 1 unverified", "type label:A 1"),
        ("click text:A|dialog accept|verify text:B", "click text:A|dialog accept text:Sure|verify text:B"),
        (f"{CHECK}|cleanup C|request DELETE /a", f"{CHECK}|click text:B|verify text:C|cleanup C|request DELETE /a"),
    ],
)
def test_a_harmless_change_passes(before, after):
    assert kinds(outline(before), outline(after)) == []


PAY = Descriptor(
    kind=ElementKind.BUTTON, words="Pay", testid="checkout", tag="button", heading="Basket", path="main form"
)


@pytest.mark.parametrize(
    ("lost", "found", "expected"),
    [
        ({}, {"testid": "pay"}, []),
        ({}, {"testid": "pay", "words": "Pay all"}, ["target-changed"]),
        ({}, {"testid": "pay", "kind": ElementKind.HEADING, "tag": "h1"}, ["target-changed"]),
        (
            {"look_alikes": (Fingerprint(kind=ElementKind.BUTTON, words="Pay now", testid="pay", heading="Basket"),)},
            {"testid": "pay", "words": "Pay now"},
            ["target-changed"],
        ),
    ],
    ids=["the same element", "other words", "another kind", "it was there before"],
)
def test_an_actions_new_target_passes_if_the_lock_shows_a_repair(lost, found, expected):
    before = outline("click testid:checkout|verify text:Paid", PAY.model_copy(update=lost))
    after = outline("click testid:pay|verify text:Paid", PAY.model_copy(update=found))
    assert kinds(before, after) == expected
