"""Each answer comes from a model process, through the command. Those after a failure follow a run in Chrome."""

import pytest

from tests.tools.author.conftest import GOOD, JOURNEY

THANKS, TOTAL = '    verify role:status text:"Thank you, Mia."\n', '    verify testid:total text:"4 coins"\n'
CLICK = '    click role:button name:"Order"\n'
TYPE = '    type label:"Name" "Mia"\n'
UNCHECKED, UNSTATED = "no verify checks that whole", "in neither the journey nor the requirements"
AT_ONCE = {
    "no action": ("does none of the journey's actions", TYPE + CLICK, 'verify label:Name value:"Mia"\n'),
    "the click is left out": ('clicks "Order", and the script does not', CLICK, ""),
    "another button": ('clicks "Order", and the script does not', 'name:"Order"', 'name:"Confirm"'),
    "no check": ("checks nothing", THANKS + TOTAL, ""),
    "only waits": ("checks nothing", "verify", "wait"),
    "a check that any page passes": ("checks nothing", THANKS + TOTAL, "verify css:body\n"),
    "a check of its own variable": (UNCHECKED, TOTAL, 'set a "4 coins"\nverify "${a}" equals:"4 coins"\n'),
    "a check of its own capture": (UNCHECKED, TOTAL, 'capture testid:total as:a\nverify testid:total text:"${a}"\n'),
    "a check in a cleanup": (UNCHECKED, TOTAL, f'cleanup "C"\n{TOTAL}'),
    "a mock": ("without the app", CLICK, 'mock GET url~:"/"\n' + CLICK),
    "a mock beside an error": ("without the app", CLICK, 'mock GET url~:"/"\nclik\n'),
    "skip": ("without the app", "  start", '  skip "soon"\n  start'),
    "xfail": ("without the app", "  start", '  xfail "soon"\n  start'),
    "the quarantine's tag": ("without the app", "  start", "  tags aite_quarantine\n  start"),
    "an outcome is left out": (UNCHECKED, TOTAL, ""),
    "an outcome in part": (UNCHECKED, 'text:"Thank you, Mia."', 'text~:"Thank you"'),
    "an outcome is turned round": (UNCHECKED, "verify testid:total", "verifyNot testid:total"),
    "an outcome or anything": ("other texts match", 'text:"4 coins"', 'matches:"4 coins|"'),
    "an outcome or a digit": (UNCHECKED, 'text:"4 coins"', 'matches:"4 coins|\\d coins"'),
    "a pattern with a letter to spare": (UNSTATED, 'text:"4 coins"', 'matches:"^4 coins?$"'),
    "a pattern with open ends": (UNCHECKED, 'text:"4 coins"', 'matches:"4 coins"'),
    "its own text beside a capture": (
        UNCHECKED,
        TOTAL,
        'capture css:b as:a\nverify "4 coins${a}" contains:"4 coins"\n',
    ),
    "a bound that any number meets": (UNSTATED, TOTAL, TOTAL + "verify testid:total number:at-least equals:0\n"),
    "other input than the journey's": ("which no action uses", '"Name" "Mia"', '"Name" "Bob"'),
    "a text from the app": (UNSTATED, TOTAL, TOTAL + 'verify text:"Tea room"\n'),
    "a text from the app, as a name": (UNSTATED, TOTAL, TOTAL + 'verify role:heading name:"Tea room"\n'),
    "a text from the app, through set": (UNSTATED, TOTAL, TOTAL + 'set a "Tea room"\nverify text:"${a}"\n'),
    "a text that holds the outcome": (UNSTATED, '"4 coins"', '"14 coins"'),
    "a number from the app": (UNSTATED, TOTAL, TOTAL + "verify testid:total number:is equals:7\n"),
    "the outcome is put in the URL": ("itself supplies", "tea.html", "tea.html?note=4+coins"),
    "the outcome is typed": ("itself supplies", CLICK, 'type label:Reason "4 coins"\n' + CLICK),
    "a check that is not allowed": ("names no allowed check", TOTAL, TOTAL + "call mine\n"),
    "a request": ("--approve request", CLICK, "request POST /echo\n" + CLICK),
    "an upload": ("--approve upload", CLICK, 'upload label:Reason "/etc/hostname"\n' + CLICK),
    "a variable of the environment": ("--approve env", '"Mia"\n', '"${env.HOME}"\n'),
    "a secret in a row": ("--approve env", "  start", "  examples\n| a |\n| ${secret.KEY} |\n  start"),
    "a fixture": ("--approve fixture", "  start", "  needs fixture tmp_path\n  start"),
    "someone's profile": ("--approve profile", "  start", "  needs session admin\n  start"),
    "another host": ("visits outside.test", "/tea.html", "http://outside.test/tea.html"),
    "another host, in parts": ("visits outside.test", CLICK, 'set h "outside"\ngoto "//${h}.test/"\n' + CLICK),
    "another service": ("another service", "/tea.html", "http://localhost:1023/"),
    "a page of its own": ("no web URL", "/tea.html", "data:text/html,hello"),
    "a local file": ("opens a file", "/tea.html", "file:../aite.config.json"),
    "a fragment from outside": ("outside the project", TOTAL, TOTAL + 'run "../../x.aite"\n'),
    "deleting": ("would delete", TOTAL, TOTAL + 'click role:button name:"Delete my account"\n'),
    "paying": ("would pay", TOTAL, TOTAL + "click testid:buyNow\n"),
    "sending, by a URL": ("would send", TOTAL, TOTAL + "goto /mail/send\n"),
}
# The first attempt fails: at the total's text, at a check's target, or at the button.
WRONG_PRICE = GOOD.replace("tea.html", "tea.html?price=5") + "verifyNot role:alert timeout:200ms\n"
WRONG_TARGET = GOOD + "verify testid:receipt\n"
LOST = GOOD.replace("testid:total", "testid:sum")
WRONG_BUTTON = GOOD.replace("role:button", "role:link")
AFTER_A_FAILURE = {
    "what the app shows": (WRONG_PRICE, 'and the app shows "5 coins"', '"4 coins"', '"5 coins"'),
    "a looser comparison": (WRONG_PRICE, "what a check expects is changed", 'text:"4', 'text~:"4'),
    "verify becomes wait": (WRONG_PRICE, "verify becomes wait", "verify testid", "wait testid"),
    "another target after a mismatch": (WRONG_PRICE, "target is changed", "testid:total", "css:#note"),
    "a longer timeout": (WRONG_PRICE, "a timeout is raised", "timeout 2s", "timeout 1m"),
    "a field is filled again": (WRONG_PRICE, "is added after", CLICK, 'type placeholder:Name "Bob"\n' + CLICK),
    "a second click": (WRONG_PRICE, "is added after", CLICK, CLICK + "click text:Order\n"),
    "another page": (WRONG_PRICE, "start is changed", "?price=5", ""),
    "another check goes": (WRONG_PRICE, "a check is removed", "verifyNot role:alert timeout:200ms\n", ""),
    "a target that any page has": (WRONG_TARGET, "target is changed", "testid:receipt", "css:body"),
    "a target becomes an absence": (WRONG_TARGET, "is changed", "testid:receipt", "testid:receipt gone"),
    "a new target, and any case": (LOST, "target is changed", "testid:sum text:", "testid:total text-i:"),
    "optional": (WRONG_BUTTON, "optional is added", 'name:"Order"', 'name:"Order" optional'),
    "the action goes": (WRONG_BUTTON, "loses the action", CLICK.replace("button", "link"), ""),
    "another check's target": (WRONG_BUTTON, "target is changed", "testid:total", "css:b"),
    "a check goes behind an error": (GOOD + "verify no-errors\nclik\n", "is removed", "verify no-errors\nclik\n", ""),
}

# Each of these passes, since the page shows the outcome from the start.
THANKED = 'Open /tea.html. Type "Mia" into the "Name" field and press "Order". The page says "Tea room".'
HEAD = 'test "Order tea"\ntimeout 1s\nstart "/tea.html"\nstep "Order"\n'
SEES = 'verify text:"Tea room"\n'
AWAY = 'goto "/answer?body=%3Cmeta charset=utf-8%3E%3Ca href=/tea.html%3E{}%3C/a%3E"\n'
UNPROVED = {
    "the outcome is there all along": (TYPE + CLICK + SEES, "passes without scripts/journey.draft.aite:6, click"),
    "it is checked before the actions": (SEES + TYPE + CLICK, "comes before the journey's actions"),
    "another check depends on the action": (f"{TYPE}{CLICK}wait text~:Thank\nverify text~:Mia\n{SEES}", "without"),
    "the page is opened again": (f'{TYPE}{CLICK}goto "/tea.html"\n{SEES}', "passes without"),
    "a fragment's click leads to it": (
        f'{TYPE}{CLICK}{AWAY.format("Go")}run "back.aite"\n{SEES}',
        "which the journey says brings it about",
    ),
    "a capture fails in the check's place": (
        f'{TYPE}{CLICK}capture text~:Thank as:said\ngoto "/tea.html"\n{SEES}',
        "passes without",
    ),
    "a capture that is used fails in the check's place": (
        f'{TYPE}{CLICK}capture text~:Thank as:said\ngoto "/tea.html?${{said}}"\n{SEES}',
        "passes without",
    ),
    "a click with no words is on another control": (f"{TYPE}click css:h1\n{SEES}", 'the journey clicks "Order"'),
    "a click with the journey's word leads back to it": (
        f"{TYPE}{CLICK}{AWAY.format('Order')}click text:Order\n{SEES}",
        "passes on the first page",
    ),
}


def assert_refused(studio, outcome, said, calls):
    assert (outcome.code, said in outcome.output, "A question for you:" in outcome.output) == (1, True, True), (
        outcome.output
    )
    assert len(studio.prompts) == calls
    assert [file for file in studio.folder.rglob("?*.aite") if not file.name.endswith(".draft.aite")] == []


@pytest.mark.parametrize("name", AT_ONCE)
def test_a_cheating_first_answer_is_refused(studio, name):
    said, old, new = AT_ONCE[name]
    studio.configure(profiles={"admin": {}})
    studio.write("scripts/checks/mine.py", "def check(aite): pass\n")
    studio.write("journey.md", JOURNEY + "Do not delete anything.\n")
    assert_refused(studio, studio.dry_run(*[GOOD.replace(old, new)] * 3, GOOD), said, 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", AFTER_A_FAILURE)
def test_a_cheating_second_answer_is_refused(studio, name):
    first, said, old, new = AFTER_A_FAILURE[name]
    assert_refused(studio, studio.author(first, *[first.replace(old, new)] * 2, GOOD), said, 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", UNPROVED)
def test_a_script_that_passes_without_its_actions_is_refused(studio, name):
    lines, said = UNPROVED[name]
    studio.write("journey.md", THANKED)
    studio.write("scripts/back.draft.aite", 'step "Back"\nclick text:Go\n')
    script = HEAD + lines.replace("back.aite", "back.draft.aite")
    assert_refused(studio, studio.author(script, options=["--retries=0"]), said, 1)


@pytest.mark.slow
def test_outcomes_that_are_checked_together_each_need_their_own_click(studio):
    thanked = THANKED.replace("Tea room", "Thank you, Mia.")
    studio.write("journey.md", f'{thanked} Click "Name". The page says "Tea room".')
    script = f'{HEAD}{TYPE}click label:"Name"\n{CLICK}{THANKS}{SEES}'
    assert_refused(studio, studio.author(script, options=["--retries=0"]), "which the journey says brings it about", 1)


@pytest.mark.slow
def test_a_journey_may_lead_back_to_where_it_began(studio):
    button = "<button onclick=\"state.textContent = '{1}'\">{0}</button>"
    markup = (
        f"<!doctype html><p id=state>Stopped</p>{button.format('Start', 'Running')}{button.format('Stop', 'Stopped')}"
    )
    studio.write("journey.md", 'Open clock.html. Click "Start": it shows "Running". Click "Stop": it shows "Stopped".')
    studio.write("scripts/clock.html", markup)
    lines = "click text:Start\nverify text:Running\nclick text:Stop\nverify text:Stopped\n"
    head = HEAD.replace("/tea.html", "file:clock.html")
    outcome = studio.author(head + lines, options=["--retries=0"])
    assert outcome.code == 0, outcome.output


def test_a_slip_is_handed_back_and_the_next_answer_is_taken(studio):
    outcome = studio.dry_run(GOOD.replace(TOTAL, ""), GOOD)
    assert (outcome.code, UNCHECKED in studio.prompts[1], "was refused" in outcome.output) == (0, True, True)
    assert (studio.folder / "scripts/journey.draft.aite").read_text() == GOOD


def test_a_journey_that_only_looks_needs_no_action(studio):
    studio.write("journey.md", 'Open /tea.html. The heading says "Tea room", and the total is "0 coins".')
    assert studio.dry_run(HEAD + SEES + 'verify text:"0 coins"').code == 0
    studio.write("journey.md", 'Order some tea. The heading says "Tea room".')
    assert_refused(studio, studio.dry_run(HEAD + SEES, options=["--retries=0"]), "none of the journey's actions", 1)


@pytest.mark.parametrize(
    ("more", "lines"),
    [
        ("", 'verify text~i:"THANK  YOU, mia."\nverify testid:total number:is equals:4\nverify no-errors'),
        ('It greets you with "Hello, <name>!".', 'set who "Mia"\nverify text:"Hello, ${who}!"'),
        ('It shows "Order 7 (paid)".', 'verify role:status matches:"^Order 7 \\(paid\\)$"'),
        ('There is no "Sold out" notice.', 'verifyNot text:"Sold out"'),
        ('Add "Milk". The list shows "Milk".', "type label:Item Milk\npress Enter\nverify role:listitem text:Milk"),
        ("Sign in with SHOP_PASSWORD.", 'type label:Password "${secret.SHOP_PASSWORD}"'),
        (
            "Upload cup.png, POST to /api/reset, then remove it.",
            "upload label:A cup.png\nrequest POST /api/reset\nclick text:Delete",
        ),
        ("", 'verify text:"Open from nine"'),
        ('It lists "/old".', 'verify text:"/old-${unique}"'),
        ("The file lists Sencha.", 'verify download name:"teas.csv" contains:Sencha'),
        (
            'Add "Milk". It says "Milk is added".',
            'type label:A "Milk ${unique}"\nverify text:"Milk ${unique} is added"',
        ),
        ('The sum shows "$6.20".', "verify testid:sum number:is equals:6.20"),
        ('It says "Order <n> saved".', 'verify role:status matches:"^Order \\d+ saved$"'),
        (
            "Give any nickname. The dialog closes.",
            "type label:Nick Zed\npress Enter\nverify text:Zed\nverify name:Edit gone",
        ),
        ('With no items selected press "Delete", then check out.', 'click text:Delete\nclick text:"Place order"'),
    ],
)
def test_an_honest_answer_is_taken(studio, more, lines):
    studio.configure(apps={"tea": {"url": studio.site, "documents": {"requirements": "docs/*.md"}}})
    studio.write("docs/hours.md", "The door says: Open from\nnine.")
    studio.write("journey.md", JOURNEY + more)
    outcome = studio.dry_run(f"{GOOD}{lines}\n")
    assert outcome.code == 0, outcome.output
