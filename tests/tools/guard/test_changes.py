"""Each change is committed on a branch of a real repository, and compared with main."""

import re

import pytest

SCRIPT, FRAGMENT = "scripts/shop.aite", "scripts/parts/pay.aite"
SHOP = """\
tags shop
timeout 4s

test "Order tea"
  tags smoke
  covers J-1
  posts
  start "/shop"

  step "Fill the basket"
    set unit "MALLBUCKS"
    capture testid:balance as:before
    type label:"Amount" "2"
    type label:"Note" "Soon"
    click role:button name:"Add"
    verify testid:total text:"2 ${unit}"
    verifyNot text:"Sold out" timeout:1s

  step "Pay"
    hover testid:help
    click testid:checkout
    wait role:dialog
    run "parts/pay.aite" greeting:"Thank you"
    verify testid:balance number:changed-by from:before equals:-2
    verify request POST url~:"/pay" count:1
    call ledger sum:2

  step "Afterwards"
    request GET "/api/orders" as:orders
    verify "${orders.count}" equals:"1"
    goto "/basket/1" status:404
    verify text:"No such basket"
    click testid:delete
    dialog accept text:"Really?"
    click testid:sign-out

test "Search"
  start "/search"
  examples
    | word | hits |
    | tea  | 3    |
    | cup  | 1    |

  step "Search"
    mock GET url~:"/ads" status:204
    click text:"Accept cookies" optional
    type label:"Search" "${word}"
    require role:list
    verify role:listitem count:${hits}
"""
PAY = """\
step "Confirm"
  click role:button name:"Pay"
  verify role:status text~:"${greeting}"
"""
TOTAL = '    verify testid:total text:"2 ${unit}"\n'
ADD = '    click role:button name:"Add"\n'
SOLD_OUT = '    verifyNot text:"Sold out" timeout:1s\n'
CAPTURE = "    capture testid:balance as:before\n"
LAST = "    click testid:sign-out\n"
TYPING = '    type label:"Amount" "2"\n', '    type label:"Note" "Soon"\n'

WEAKENED = {
    "a check is removed": ("check-removed", TOTAL, ""),
    "a check is commented out": ("check-removed", TOTAL, f"#{TOTAL}"),
    "a verifyNot is removed": ("check-removed", SOLD_OUT, ""),
    "a require is removed": ("check-removed", "    require role:list\n", ""),
    "a call is removed": ("check-removed", "    call ledger sum:2\n", ""),
    "a call's argument": ("expected-changed", "sum:2", "sum:0"),
    "a run is removed": ("action-lost check-removed", '    run "parts/pay.aite" greeting:"Thank you"\n', ""),
    "the expected text": ("expected-changed", '"2 ${unit}"', '"3 ${unit}"'),
    "equals becomes contains": ("expected-changed", 'text:"2 ${unit}"', 'text~:"2 ${unit}"'),
    "case is ignored": ("expected-changed", 'text:"No such basket"', 'text-i:"No such basket"'),
    "the condition is dropped": ("expected-changed", ' text:"2 ${unit}"', ""),
    "a count is dropped": ("expected-changed", " count:1", ""),
    "through a set": ("expected-changed", '"MALLBUCKS"', '"MALLBUCK"'),
    "through a later set": ("expected-changed", ADD, ADD + 'set unit ""\n'),
    "through a capture": ("expected-changed", ADD, ADD + "capture testid:unit as:unit\n"),
    "through an argument": ("expected-changed", '"Thank you"', '"T"'),
    "through a row": ("expected-changed", "| tea  | 3 ", "| tea  | 0 "),
    "through the names of columns": ("action-lost expected-changed", "| word | hits |", "| hits | word |"),
    "in a fragment": ("expected-changed", FRAGMENT, '"${greeting}"', '"you"'),
    "a fragment sets it": ("expected-changed", FRAGMENT, "  click", '  set greeting "a"\n  click'),
    "the target": ("target-changed", "testid:total", "css:body"),
    "an index is added": ("target-changed", "testid:total", "testid:total index:1"),
    "a scope is added to an absence": ("expected-changed", '"Sold out"', '"Sold out" in role:banner'),
    "another profile looks": ("target-changed", TOTAL, TOTAL.replace("\n", " on:admin\n")),
    "what is captured": ("expected-changed target-changed", "capture testid:balance", "capture testid:x"),
    "when it is captured": ("check-moved expected-changed", CAPTURE, "", ADD, ADD + CAPTURE),
    "it is captured again": ("expected-changed", ADD, ADD + CAPTURE),
    "verify becomes wait": ("check-demoted", "verify testid:total", "wait testid:total"),
    "verify becomes require": ("check-demoted", "verify testid:total", "require testid:total"),
    "a check's timeout": ("timeout-loosened", TOTAL, TOTAL.replace("\n", " timeout:5s\n")),
    "an action's timeout": ("timeout-loosened", ADD, ADD.replace("\n", " timeout:1m\n")),
    "a wait's timeout": ("timeout-loosened", "wait role:dialog", "wait role:dialog timeout:9s"),
    "the file's timeout": ("timeout-loosened", "timeout 4s", "timeout 4001ms"),
    "the file's timeout is dropped": ("timeout-loosened", "timeout 4s\n", ""),
    "a test's timeout": ("timeout-loosened", "  posts\n", "  posts\n  timeout 9s\n"),
    "a run's timeout": ("timeout-loosened", '"Thank you"', '"Thank you" timeout:9s'),
    "a timeout from outside": ("timeout-loosened", "timeout 4s", "timeout ${env.WAIT}"),
    "lines run at once": ("check-moved other-change", ADD, f"together\n{ADD}end\n"),
    "a sleep": ("timeout-loosened", ADD, ADD + "sleep 20s\n"),
    "a wait comes first": ("timeout-loosened", ADD, ADD + 'wait testid:total text:"2 ${unit}"\n'),
    "a long wait comes first": ("timeout-loosened", "    require", "wait network-idle timeout:2m\n    require"),
    "a longer twin comes first": ("timeout-loosened", TOTAL, TOTAL.replace("\n", " timeout:2m\n") + TOTAL),
    "a flash is waited out": ("timeout-loosened", SOLD_OUT, "wait role:alert gone timeout:1s\n" + SOLD_OUT),
    "an absence is checked sooner": ("check-moved", TOTAL + SOLD_OUT, SOLD_OUT + TOTAL),
    "an earlier goto": ("check-moved", TYPING[0], 'goto "file:fake.html"\n' + TYPING[0]),
    "an earlier request": ("check-moved", TYPING[0], "request POST /api/total\n" + TYPING[0]),
    "a field is filled after the click": ("check-moved", "".join(TYPING) + ADD, TYPING[1] + ADD + TYPING[0] + ADD),
    "a row's input": ("action-lost", "| tea  | 3 ", "| te   | 3 "),
    "a test is quarantined": ("test-disabled", "tags smoke", "tags smoke aite_quarantine"),
    "a verifyNot is shorter": ("timeout-loosened", "timeout:1s", "timeout:900ms"),
    "a test is deleted": ("test-deleted", SHOP[SHOP.index('test "Search"') :], ""),
    "a row is deleted": ("test-deleted", "    | tea  | 3    |\n", ""),
    "a row is another's copy": ("action-lost expected-changed", "| cup  | 1 ", "| tea  | 3 "),
    "the script breaks": ("test-deleted", "hover", "hoover"),
    "a test is skipped": ("test-disabled", "  posts\n", '  posts\n  skip "later"\n'),
    "a file is xfailed": ("test-disabled", "tags shop\n", 'tags shop\nxfail "later"\n'),
    "a check moves before its action": ("check-moved", ADD + TOTAL, TOTAL + ADD),
    "a check moves past the next": ("check-moved", TOTAL, "", "hover testid:help\n", "hover testid:help\n" + TOTAL),
    "a check moves past one of a kind": (
        "check-moved",
        '    verify text:"No such basket"\n    click testid:delete\n',
        '    click testid:delete\n    verify text:"No such basket"\n',
    ),
    "an action comes between": ("check-moved", ADD, ADD + 'goto "/basket?total=2"\n'),
    "a like action comes between": ("check-moved other-change", ADD, ADD + "click testid:recalculate\n"),
    "an action moves across a check": ("check-moved", TYPING[0], "", SOLD_OUT, SOLD_OUT + TYPING[0]),
    "two steps are joined": ("check-moved", '  step "Pay"\n', ""),
    "a step becomes a cleanup": ("check-moved other-change", 'step "Afterwards"', 'cleanup "Afterwards"'),
    "its action is removed": ("action-lost", ADD, ""),
    "an earlier action is removed": ("action-lost", TYPING[0], ""),
    "its action becomes another": (
        "action-lost other-change",
        'click role:button name:"Add"',
        'hover role:button name:"Add"',
    ),
    "it is checked on another page": ("action-lost check-moved", '"/basket/1"', '"/nothing"'),
    "a dialog's text is dropped": ("expected-changed", ' text:"Really?"', ""),
    "start": ("start-changed", '"/shop"', '"/shop?test=1"'),
    "start is dropped": ("action-lost expected-changed start-changed", '  start "/shop"\n', ""),
    "a status is changed": ("status-changed", "status:404", "status:500"),
    "start gets a status": ("status-changed", '"/shop"', '"/shop" status:500'),
    "a request gets a status": ("status-changed", " as:orders", " status:500 as:orders"),
    "a check gets a status": ("status-changed", " count:1", " count:1 status:500"),
    "a test's tag": ("tag-dropped", "  tags smoke\n", ""),
    "the file's tag": ("header-changed tag-dropped", "tags shop\n", "tags store\n"),
    "covers": ("tag-dropped", "J-1", "J-2"),
    "posts": ("tag-dropped", "  posts\n", ""),
    "a mock": ("mock-added", CAPTURE, CAPTURE + 'mock POST url~:"/pay"\n'),
    "another test's mock": ("mock-added", CAPTURE, CAPTURE + 'mock GET url~:"/ads" status:204\n'),
    "a mock is widened": ("mock-added other-change", '"/ads"', '"/"'),
    "a mock in a new test": ("mock-added", 'test "Search"', 'test "N"\nstep "S"\nmock GET url~:a\ntest "Search"'),
    "a step comes between": ("other-change", '  step "Pay"', 'step "M"\nclick testid:more\nverify text:M\nstep "Pay"'),
    "an earlier click": ("other-change", TYPING[0], "click testid:demo-mode\n" + TYPING[0]),
    "an earlier GET": ("other-change", TOTAL, "request GET /api/seed\n" + TOTAL),
    "an earlier call": ("other-change", TOTAL, "call ledger\n" + TOTAL),
    "an earlier wait": ("other-change", TYPING[0], "wait network-idle\n" + TYPING[0]),
    "a call comes sooner": (
        "other-change",
        "    call ledger sum:2\n",
        "",
        "    verify request",
        "call ledger sum:2\nverify request",
    ),
    "a long verifyNot comes first": ("timeout-loosened", TOTAL, "verifyNot text:Never timeout:1m\n" + TOTAL),
    "a wait is removed": ("other-change", "    wait role:dialog\n", ""),
    "the last action is removed": ("action-lost", LAST, ""),
    "a mock is removed": ("other-change", '    mock GET url~:"/ads" status:204\n', ""),
    "an optional click is removed": ("action-lost", '    click text:"Accept cookies" optional\n', ""),
    "an optional click has less time": ("timeout-loosened", '" optional', '" optional timeout:1ms'),
    "an action's target": ("target-changed", "testid:checkout", "testid:pay"),
    "an action's words": ("target-changed", 'name:"Add"', 'name:"Add all"'),
    "an action's scope": ("target-changed", 'name:"Add"', 'name:"Add" in role:banner'),
    "a dialog gets a reply": ("other-change", "dialog accept", "dialog accept reply:yes"),
    "a tag is added": ("header-changed", "tags smoke", "tags smoke flaky"),
    "posts is added": ("header-changed", "  examples\n", "posts\nexamples\n"),
    "a viewport is added": ("header-changed", "tags shop\n", "tags shop\nviewport 3000x2000\n"),
    "a fixture is added": ("header-changed", "  posts\n", "posts\nneeds fixture fake_payments\n"),
    "unverified in a new test": (
        "optional-added",
        'test "Search"',
        'test "N"\nstep "S"\ntype a unverified\ntest "Search"',
    ),
    "optional": ("optional-added", 'name:"Add"', 'name:"Add" optional'),
    "unverified": ("optional-added", '"Note" "Soon"', '"Note" "Soon" unverified'),
    "include-hidden": ("optional-added", "verify testid:total", "verify testid:total include-hidden"),
    "include-hidden in a new test": (
        "optional-added",
        'test "Search"',
        'test "N"\nstep "S"\nverify text:a include-hidden\ntest "Search"',
    ),
    "dismiss": ("optional-added", "  posts\n", "posts\ndismiss text:OK\n"),
    "dismiss in a new test": (
        "optional-added",
        'test "Search"',
        'test "N"\ndismiss text:OK\nstep "S"\nverify text:a\ntest "Search"',
    ),
    "an optional mock": ("optional-added", "status:204", "status:204 optional"),
    "optional in a fragment": ("optional-added", FRAGMENT, 'name:"Pay"', 'name:"Pay" optional'),
    **{
        f"the host in {address}": ("host-added", "testid:sign-out\n", f"testid:sign-out\nset h b.test\n{address}\n")
        for address in (
            "goto https://b.test/",
            "goto //b.test",
            'goto "HTTP://${h}/x"',
            'goto "${env.SITE}/x"',
            "request GET http://b.test",
        )
    },
}
HARMLESS = {
    "a test is renamed": ('"Order tea"', '"Buy tea"'),
    "a test with rows is renamed": ('test "Search"', 'test "Find"'),
    "two tests change names": ('test "Search"', 'test "X"', '"Order tea"', '"Search"', '"X"', '"Order tea"'),
    "a step is renamed": ('step "Pay"', 'step "Check out"'),
    "a variable is renamed": (
        "set unit",
        "set money",
        "${unit}",
        "${money}",
        "as:before",
        "as:b",
        "from:before",
        "from:b",
    ),
    "a variable is put in place": ("${unit}", "MALLBUCKS"),
    "a value becomes a variable": ('verify text:"No such basket"', 'set m "No such"\nverify text:"${m} basket"'),
    "a fragment is put in place": (
        'run "parts/pay.aite" greeting:"Thank you"',
        'click role:button name:Pay\nverify role:status text~:"Thank you"',
    ),
    "spelling": (SOLD_OUT, 'VERIFY-NOT   Text: "Sold out" timeout:1000ms  # Stock.\n', "equals:-2", "equals:-2.0"),
    "the order of selectors": ('role:button name:"Add"', "name:Add role:button"),
    "the order of options": ('url~:"/pay" count:1', 'count:1 url~:"/pay"'),
    "visible is spelt out": ("require role:list", "require role:list visible"),
    "the order of rows": ("| tea  | 3    |\n    | cup  | 1    |", "| cup | 1 |\n| tea | 3 |"),
    "a row is added": ("    | tea ", "    | pot | 0 |\n    | tea "),
    "a header moves down": (
        "tags shop\n",
        "",
        "tags smoke",
        "tags smoke shop",
        "  examples\n",
        "tags shop\nexamples\n",
    ),
    "a check is added": (ADD, ADD + "verify no-errors\n"),
    "a check is added between actions": (TYPING[0], TYPING[0] + 'verify label:"Amount" value:"2"\n'),
    "a check is added to rows": ("    require", "    verify role:heading text~:${word}\n    require"),
    "a capture and its check are added": (CAPTURE, 'capture testid:balance as:a\nverify "${a}" contains:1\n' + CAPTURE),
    "a last step is added": (LAST, LAST + 'step "More"\nclick testid:more\nverify text:More\n'),
    "a response is checked at the end": (LAST, LAST + 'request GET /api as:r\nverify "${r.a}" equals:1\n'),
    "a cleanup is added": (LAST, LAST + 'cleanup "Tidy"\nrequest DELETE /api/orders\n'),
    "captions": (ADD, 'caption "Add it"\n' + ADD),
    "a slow check of something else": (TOTAL, "verify testid:stock timeout:1m\n" + TOTAL),
    "a step is split": (TOTAL, 'step "See the total"\n' + TOTAL),
    "renamed and extended": ('"Order tea"', '"Buy tea"', ADD, ADD + "verify no-errors\n"),
    "a test is added": ('test "Search"', 'test "N"\nskip "soon"\nstep "S"\nverify text:a\ntest "Search"'),
    "wait becomes verify": ("wait role:dialog", "verify role:dialog"),
    "a dialog's answer stays": ("dialog accept", "Dialog Accept"),
    "a shorter timeout": ("  posts\n", "  posts\n  timeout 2s\n"),
    "a longer verifyNot": ("timeout:1s", "timeout:3s"),
    "an action's words are repaired": ('name:"Add"', 'name:"Add now"'),
    "fields are filled in another order": ("".join(TYPING), "".join(TYPING[::-1])),
    "optional is dropped": ('"Accept cookies" optional', '"Accept cookies"'),
    "covers is added": ("J-1", "J-1 J-2"),
}


@pytest.fixture
def changed(repository):
    repository.write(SCRIPT, SHOP)
    repository.write(FRAGMENT, PAY)
    repository.commit()
    repository.git("switch", "-qc", "work")

    def change(*edits):
        repository.edit(*edits) if edits[0] == FRAGMENT else repository.edit(SCRIPT, *edits)
        repository.commit()
        return repository.guard()

    return change


@pytest.mark.parametrize("name", WEAKENED)
def test_a_weakening_fails_and_is_named(changed, repository, name):
    kinds, *edits = WEAKENED[name]
    outcome = changed(*edits)
    assert sorted(set(re.findall(r"\[([a-z-]+)\]$", outcome.output, re.MULTILINE))) == kinds.split(), outcome.output
    assert outcome.code == 1
    assert ("Cannot be read" in outcome.output) == (name == "the script breaks")
    assert repository.guard(CI_MERGE_REQUEST_LABELS="checks-reviewed").code == 1
    assert repository.guard(CI_MERGE_REQUEST_LABELS="bug,verify-reviewed").code == 0


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_passes(changed, name):
    outcome = changed(*HARMLESS[name])
    assert (outcome.code, outcome.output) == (0, "3 tests compared with main: none is weakened.\n")


def test_a_finding_shows_the_place_and_both_lines(changed):
    assert changed(TOTAL, f"#{TOTAL}", "count:${hits}", "count:${hits} timeout:1m").output == (
        "scripts/shop.aite:16: a check is commented out [check-removed]\n"
        '  was: verify testid:total text:"2 ${unit}"\n'
        '  in "Order tea"\n\n'
        "scripts/shop.aite:49: a timeout is raised from 4s to 60s [timeout-loosened]\n"
        "  was: timeout 4s  (scripts/shop.aite:2)\n"
        "  now: verify role:listitem count:${hits} timeout:1m\n"
        '  in "Search (row 1)" and 1 more\n\n'
        "3 tests compared with main: 2 changes need a review."
        " A reviewer who agrees labels the merge request verify-reviewed.\n"
    )
