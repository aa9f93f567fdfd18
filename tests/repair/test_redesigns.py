"""Forms before and after a redesign, in real Chrome. The cases are model-written, and no weight was tuned on them.

In the page after, the right element has the attribute data-right. Input anywhere else is the failure.
"""

import pytest

from pytest_aite.plugin.failures import ScriptFailed
from tests.helpers.inside import context_of, on_loop

RECORDER = """<script>
  reached = new Set();
  const note = ({target}) => reached.add(!!target.closest("[data-right]"));
  for (const type of ["pointerdown", "input"]) addEventListener(type, note);
</script>"""
TABLE_FORM = """<table><tr><td>First name<td><input id=fn name=first_name>
<tr><td>Last name<td><input id=ln name=last_name>
<tr><td>Town<td><input id=tn name=town></table>"""
BARE = "<div>Quantity <input class=qty></div><div>Discount <input class=off></div>"
NAMED = "<form><input name=login class=a><input name=pin class=b></form>"
CARDS = "".join(
    f"<div><h3>{plan}</h3><button class=pick-{plan.lower()}>Choose</button></div>" for plan in ("Basic", "Plus")
)
ORDERS = (
    "<table>"
    + "".join(f"<tr><td>Order {n}<td><button data-testid=void-{n}>Void</button>" for n in (1041, 1042))
    + "</table>"
)
ADDRESSES = "".join(
    f"<fieldset><legend>{part}</legend><label>Street <input id={part[:4].lower()}></label></fieldset>"
    for part in ("Billing", "Shipping")
)
FIGURES = "<dl><dt>Net<dd class=net>10<dt>Tax<dd class=tax>2</dl>"
DAY, MONTH = (
    "<select class=day><option>-<option>1<option>2</select>",
    "<select><option>-<option>May<option>June</select>",
)
PARTS = "<p>Sort code <input class=first name=bank>-<input name=branch></p>"
HELP = "<div id=top><a {} href=#help>Help</a></div><div id=bottom><a href=#help>Help</a></div>"
FEATURED = "<div id=featured>Order {} <button {}>Void</button></div>"


CASES = {
    "a link with a twin in another section": (
        HELP.format("class=help"),
        HELP.format("data-right"),
        "click css:.help",
        "repaired",
    ),
    "that link gone, and its twin left": (
        HELP.format("class=help"),
        HELP.replace("<a {} href=#help>Help</a>", ""),
        "click css:.help",
        "not-found",
    ),
    "the next order moves into a section": (
        FEATURED.format(1041, "class=void") + "<div>Order 1042 <button>Void</button></div>",
        FEATURED.format(1042, ""),
        "click css:.void",
        "not-found",
    ),
    "a day's select gone, and the month's in its place": (
        f"<p>Born {DAY} {MONTH}",
        f"<p>Born {MONTH}",
        "select css:.day 2",
        "not-found",
    ),
    "the day's select beside the month's still": (
        f"<p>Born {DAY} {MONTH}",
        f"<p>Born {DAY.replace('class=day', 'data-right')} {MONTH}",
        "select css:.day 2",
        "repaired",
    ),
    "a select with other options": (f"<p>Born {DAY}", f"<p>Born {MONTH}", "capture css:.day value as:day", "not-found"),
    "a neighbour inherits the label, and a new field follows": (
        PARTS,
        "<label>Sort code <input name=branch></label>-<input name=extra>",
        'type css:.first "20"',
        "not-found",
    ),
    "a neighbour that only its class and size tell": (
        "<p>Phone <input class=area size=3><input class=line size=8>",
        "<p>Phone <input class=line size=8><input class=ext size=4>",
        'type css:.area "030"',
        "not-found",
    ),
    "a neighbour with no marks inherits the label": (
        "<label>Phone <input class=area> <input></label>",
        "<label>Phone <input></label>",
        'type css:.area "030"',
        "not-found",
    ),
    "a field with a name alone": (NAMED, NAMED.replace("class=b", "class=c data-right"), 'type css:.b "x"', "repaired"),
    "that field gone": (NAMED, NAMED.replace("<input name=pin class=b>", ""), 'type css:.b "x"', "not-found"),
    "that field replaced": (
        NAMED,
        NAMED.replace("name=pin class=b", "name=coupon class=c"),
        'type css:.b "x"',
        "not-found",
    ),
    "a field with text beside it": (BARE, BARE.replace("class=off", "data-right"), 'type css:.off "x"', "repaired"),
    "the one above it gone": (BARE, BARE.partition("</div>")[2], 'type css:.qty "x"', "not-found"),
    "its text left behind": (BARE, BARE.replace("<input class=qty>", ""), 'type css:.qty "x"', "not-found"),
    "a table becomes labels": (
        TABLE_FORM,
        "<label>First name <input name=first_name></label> <label>Last name <input name=last_name data-right></label>",
        'type css:#ln "x"',
        "repaired",
    ),
    "rows swap": (
        TABLE_FORM,
        "<table><tr><td>Last name<td><input data-right><tr><td>First name<td><input></table>",
        'type css:#ln "x"',
        "repaired",
    ),
    "one of two equal labels": (
        ADDRESSES,
        ADDRESSES.replace("id=ship", "id=to data-right"),
        'type css:#ship "x"',
        "repaired",
    ),
    "that fieldset gone": (ADDRESSES, ADDRESSES.partition("</fieldset>")[2], 'type css:#bill "x"', "not-found"),
    "one of two cards": (CARDS, CARDS.replace("class=pick-plus", "data-right"), "click css:.pick-plus", "repaired"),
    "that card replaced": (
        CARDS,
        CARDS.replace("Plus", "Max").replace("plus", "max"),
        "click css:.pick-plus",
        "not-found",
    ),
    "rows that differ in a number": (ORDERS, ORDERS.replace("1041", "1043"), "click testid:void-1041", "not-found"),
    "a text field becomes a password": (
        BARE,
        BARE.replace("class=off", "type=password"),
        'type css:.off "x"',
        "not-found",
    ),
    "a disabled successor": (
        "<button id=a>Pay</button>",
        "<button id=b disabled>Pay</button>",
        "click css:#a",
        "not-found",
    ),
    "an icon with an id": (
        "<button id=close class=x>&nbsp;</button><button id=menu>&nbsp;</button>",
        "<button id=menu>&nbsp;</button><button id=close data-right>&nbsp;</button>",
        "click css:.x",
        "repaired",
    ),
    "a link becomes a form's button": (
        "<p>Hello. <a href=#out>Log out</a></p>",
        "<div>Hello. <form id=log-out onsubmit='return false'><button data-right>Log out</button></form></div>",
        'click role:link name:"Log out"',
        "repaired",
    ),
    "a checkbox": (
        "<input type=checkbox id=a> News<br><input type=checkbox id=b> Offers",
        "<input type=checkbox> News<br><input type=checkbox data-right> Offers",
        "check css:#b",
        "repaired",
    ),
    "into a shadow root": (
        "<button id=a>Apply</button>",
        "<div data-right><template shadowrootmode=closed><button>Apply</button></template></div>",
        "click css:#a",
        "repaired",
    ),
    "a figure that has changed": (
        FIGURES,
        FIGURES.replace("class=tax>2", "class=vat>3"),
        'verify css:.tax text:"2"',
        "mismatch",
    ),
    "a figure that is gone": (FIGURES, "<dl><dt>Net<dd class=net>2</dl>", 'verify css:.tax text:"2"', "not-found"),
    "another question": (
        "<div role=dialog><h2>Delete this file?</h2><button id=ok>Delete</button></div>",
        "<div role=dialog><h2>Delete your account?</h2><button id=ok>Delete now</button></div>",
        'click role:button name:"Delete"',
        "drifted",
    ),
    "a lone card for another product": (
        "<div><b>Boston fern</b> <button id=first>Add to cart</button></div>",
        "<div><b>Clay pot</b> <button id=second>Add to cart</button></div>",
        "click css:#first",
        "drifted",
    ),
    "another icon": (
        "<p>Report <button class=icon-pencil>&nbsp;",
        "<p>Report <button class=icon-trash>&nbsp;",
        "click css:.icon-pencil",
        "drifted",
    ),
    "another icon in a button": (
        "<p>Report <button><i class=icon-pencil>&nbsp;</i></button>",
        "<p>Report <button><i class=icon-trash>&nbsp;</i></button>",
        "click css:.icon-pencil",
        "drifted",
    ),
    "another radio button": (
        "<p><input type=radio name=plan value=monthly> Plan",
        "<p><input type=radio name=plan value=yearly> Plan",
        'check css:"[value=monthly]"',
        "drifted",
    ),
    "a dummy address": ("<a href=#!>Archive</a>", "<a href=#!>Publish</a>", "click text:Archive", "not-found"),
    "a class that names a state": (
        "<p id=o class=order-shipped>Tea",
        "<p id=o class=order-cancelled>Tea",
        "verify css:.order-shipped",
        "drifted",
    ),
    "a test id with a synonym": (
        "<button data-testid=delete-btn>Delete</button>",
        "<button data-testid=remove-btn data-right>Delete</button>",
        "click testid:delete-btn",
        "repaired",
    ),
    "a placeholder becomes a label": (
        "<p>Shop <input placeholder=Search name=q>",
        "<p>Shop <input aria-label=Search name=q data-right>",
        'type placeholder:Search "x"',
        "repaired",
    ),
    "a target that was there and went": (
        "<p>Upload <b data-testid=state>Done</b>",
        "<p>Upload <b data-testid=state>Failed</b><script>onmousemove = () => setTimeout(() => "
        "(document.querySelector('b').outerHTML = '<b>Done</b>'), 1500)</script>",
        'hover css:p\nverify testid:state text:"Done"',
        "not-found",
    ),
    "a state that is lost": (
        '<p id=job class="job done">Backup</p>',
        "<p id=job class=job>Backup</p>",
        "verify css:.job.done",
        "drifted",
    ),
    "a test id that says the opposite": (
        "<p>Invoice <i data-testid=status-paid>●</i></p>",
        "<p>Invoice <i data-testid=status-unpaid>●</i></p>",
        "verify testid:status-paid",
        "not-found",
    ),
}


@pytest.fixture
def aite_chrome(each_browser):
    return each_browser


@pytest.mark.usefixtures("each_browser")
@pytest.mark.parametrize("case", CASES)
def test_a_redesign(aite, tmp_path, case):
    before, after, command, outcome = CASES[case]
    script = tmp_path / "a.aite"
    script.write_text(
        f'test "T"\nstart "file:page.html?${{version}}"\nstep "S"\n{command} timeout:${{wait}}\nverify css:body\n'
    )
    (tmp_path / "page.html").write_text(f"<!doctype html>{RECORDER}{before}", encoding="utf-8")
    aite.run(script, version=1, wait="5s")
    (tmp_path / "page.html").write_text(f"<!doctype html>{RECORDER}{after}", encoding="utf-8")
    try:
        found = aite.run(script, version=2, wait="3s" if "setTimeout" in after else "1s").steps[-1].status
    except ScriptFailed as failure:
        found = failure.command.reason

    reached = on_loop(aite, context_of(aite).page.driver.evaluate("[...reached]"))
    assert (found, reached) == (outcome, [True] * (outcome == "repaired"))
    # These are no repairs of the project's own scripts, for its summary to report.
    aite.result.steps.clear()
    aite.result.warnings.clear()
