"""What a snapshot shows, and that its targets hold in another run of the same page."""

from urllib.parse import quote

import pytest

from pytest_aite.engine.standalone import read_snapshot
from tests.helpers.snapshots import targets_in

FORM = """<h1>Order</h1><form aria-label="Address">
<label>Name <input value="Mia" required></label>
<label>Email <input aria-invalid="true" placeholder="you@example.test"></label>
<label>Word <input type="password" value="hunter22"></label>
<label>Card <input autocomplete="cc-number" value="4111111111111111"></label>
<label><input type="checkbox" checked> Gift wrap</label>
<label for=size>Size</label> <select id=size><option>Small<option selected>Large</select>
<label>Heat <input type="range" min="1" max="5" value="2"></label>
<h2>Story</h2><div contenteditable="true">Once</div>
<details><summary>More</summary><input aria-label="Hidden away"></details>
<div style="cursor: pointer">Pick one</div><button disabled>Send</button></form>"""
CHANGING = """<nav><a href="#a">Cart ({n})</a> <a href="#b">Inbox <span>{n}</span></a> <a href="#c">{n} comments</a>
<button id="ember{n}{n}" class="css-{n}xk2f icon-close" style="width: 20px; height: 20px"></button></nav>
<p>Saved at 1{n}:05 by Mia</p><p>{n} minutes ago</p><a href="#d">Report 2031-03-0{n}</a>
<table><tr><td>10{n}42<td>March {n}, 2031<td>Tea<td><button data-testid="edit-{n}">Edit</button>
<tr><td>10{n}43<td>March {n}, 2031<td>Milk<td><button>Edit</button></table>
<a href="#e">Draft k{n}f9x2ab</a><a href="#f">Build 3f9a{n}c2e77b</a>
<button>10 per page</button><button>25 per page</button><button>Pay ${n}0.50</button><a href="#g">Alerts {n}</a>"""


@pytest.fixture
def aite_chrome(each_browser):
    return each_browser


@pytest.fixture
def lines_of(each_browser, aite):
    def lines_of(markup, *commands):
        aite.do('goto "${url}"', *commands, url=f"/answer?body={quote(f'<!doctype html>{markup}')}")
        return read_snapshot(aite._runner.commands)[1:]

    return lines_of


def test_each_control_is_shown_with_its_state(lines_of):
    assert lines_of(FORM) == [
        'role:heading name:"Order"',
        '# form "Address"',
        '  label:"Name"  # textbox, value "Mia", required',
        '  label:"Email"  # textbox, empty, placeholder "you@example.test", invalid',
        '  label:"Word"  # password, filled',
        '  label:"Card"  # textbox, filled',
        '  label:"Gift wrap"  # checkbox, checked',
        '  label:"Size"  # select, value "Large", options "Small" "Large"',
        '  label:"Heat"  # slider, value "2", from "1" to "5"',
        '  role:heading name:"Story"',
        '  label:"Story"  # rich text, value "Once"',
        '  text:"More"  # clickable, collapsed',
        '  text:"Pick one"  # clickable',
        '  role:button name:"Send"  # disabled',
    ]


def test_no_target_holds_a_count_a_time_or_a_generated_id(lines_of, aite):
    first, second = (targets_in("\n".join(lines_of(CHANGING.format(n=number)))) for number in (3, 7))
    assert first == second
    assert first == [
        'role:link name~:"Cart"',
        'role:link name~:"Inbox"',
        'role:link name~:"comment"',
        'css:"button.icon-close"',
        'text~:"Saved at"',
        'role:link name~:"Report"',
        'role:button name:"Edit" in role:row has:"Tea"',
        'role:button name:"Edit" in role:row has:"Milk"',
        'role:link name~:"Draft"',
        'role:link name~:"Build"',
        'role:button name:"10 per page"',
        'role:button name:"25 per page"',
        'role:button name~:"Pay"',
        'role:link name~:"Alerts"',
    ]
    aite.do(*(f"verify {target} count:1" for target in first))


def test_what_the_test_has_made_unique_is_named_by_its_variable(lines_of):
    markup = '<input onkeyup="link.textContent = value"><a id=link href="#a"></a>'
    assert lines_of(markup, 'type role:textbox "Tea ${unique}"')[1] == 'role:link name:"Tea ${unique}"'


@pytest.mark.parametrize(
    "markup",
    [
        '<button>Save</button><dialog aria-label="Sure?"><button>Save</button></dialog>'
        "<script>document.querySelector('dialog').showModal()</script>",
        '<main aria-hidden="true"><button>Save</button></main>'
        '<div role="dialog" aria-label="Sure?"><button>Save</button></div>',
    ],
)
def test_what_is_behind_a_dialog_is_left_out(lines_of, markup):
    assert lines_of(markup) == [
        '# dialog "Sure?"',
        '  role:button name:"Save"',
        "# what is behind the open dialog or menu is left out",
    ]


@pytest.mark.parametrize(
    "item",
    [
        "<tr><td><label for={name}>{name}</label><td><input id={name}>",
        '<li><a href="#{name}">{name}</a>',
        "<div><span>{name}</span><input></div>",
        "<div><label>Line {number} <input></label></div>",
    ],
)
def test_a_long_form_and_a_long_menu_are_not_shortened(lines_of, item):
    names = [one + other for one in "ABCDEF" for other in "uvwxy"]
    items = "".join(item.format(name=name, number=number) for number, name in enumerate(names))
    last = "<div><span></span><button>Save</button></div>"
    lines = lines_of(f"<table>{items}</table>{last}" if item.startswith("<tr") else f"<div>{items}{last}</div>")
    assert sum("# textbox" in line or "role:link" in line for line in lines) == len(names)
    assert lines[-1].strip() == 'role:button name:"Save"'
