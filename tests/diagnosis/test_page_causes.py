"""What a failure says of a page whose network is healthy. The pages and the causes are model-written."""

import itertools
import re
import shutil
from types import SimpleNamespace

import pytest

from tests.engine.trust.conftest import url_of
from tests.helpers.project import SHELL

SAVE = 'click role:button name:"Save"'
SAVED = 'verify text:"Saved"'


@pytest.fixture
def aite_chrome():
    return shutil.which(SHELL)


@pytest.fixture
def failure_of(aite, tmp_path):
    numbers = itertools.count()

    def failure_of(markup, *commands):
        """None if they pass."""
        script = tmp_path / f"{next(numbers)}.aite"
        script.write_text('test "T"\nstart "${page}"\nstep "S"\n' + "\n".join(commands), encoding="utf-8")
        try:
            aite.run(script, page=url_of(markup))
        except AssertionError as error:
            return SimpleNamespace(**dict(error.command), told=str(error))
        finally:
            # These failures are no part of the project's own run.
            aite.result.steps.clear()
            aite.result.warnings.clear()

    return failure_of


def soon(command):
    return f"{command} timeout:400ms"


def form(fields, on_submit=""):
    return f'<form onsubmit="event.preventDefault(); {on_submit}">{fields}<p><button>Save</button></form><p id=out></p>'


def toast(attributes, text, ms=150):
    return f"""<button onclick="out.innerHTML = `<div {attributes}>{text}</div>`;
      setTimeout(() => out.replaceChildren(), {ms})">Save</button><div id=out></div>"""


CAUSES = {
    "the browser's validation": (
        form("<label>Email <input type=email required></label>"),
        f'The browser blocked the submit of `{SAVE}`: the empty field "Email" says "Please fill out this field."',
    ),
    "a hidden required field": (
        form("<input name=team required hidden>"),
        f'The browser blocked the submit of `{SAVE}`: the hidden empty field "team" says',
    ),
    "the app's validation, tied by ARIA": (
        form(
            "<label>Age <input id=age value=7 aria-describedby=why></label><span id=why></span>",
            "age.ariaInvalid = true; why.textContent = 'At least 18'",
        ),
        f'The app refused the form after `{SAVE}`: the field "Age" says "At least 18".',
    ),
    "the app's validation, by a red text under the field": (
        form(
            "<div><label>Town <input value=Rome></label></div>"
            "<div><label>Code <input value=x></label><div id=why style='color: #d00'></div></div>",
            "why.textContent = 'Five digits, please'",
        ),
        f'The app refused the form after `{SAVE}`: the field "Code" says "Five digits, please".',
    ),
    "an alert that has gone": (
        toast("role=alert", "Could not reach the ledger"),
        f'After `{SAVE}` the page showed the error "Could not reach the ledger", which has gone again.',
    ),
    "a toast with no role or class": (
        toast("style=position:fixed;bottom:0", "Seat limit reached"),
        f'After `{SAVE}` the page showed "Seat limit reached", which has gone again.',
    ),
    "an alert in a shadow root": (
        """<div id=host></div><button onclick="root.innerHTML = '<p role=alert>Upload failed</p>'">Save</button>
        <script>const root = host.attachShadow({mode: "closed"})</script>""",
        f'After `{SAVE}` the page showed the error "Upload failed".',
    ),
    "a button that only has a field rendered again": (
        "<input id=note name=note><button onclick=\"note.removeAttribute('name'); note.name = 'note'\">Save</button>",
        f"`{SAVE}` changed nothing",
    ),
    "a button with no handler": (
        "<button>Save</button>",
        f"`{SAVE}` changed nothing: no request, no navigation and no change in the page.",
    ),
}


@pytest.mark.parametrize(("markup", "opening"), CAUSES.values(), ids=CAUSES)
def test_the_first_line_names_the_cause_and_the_last_the_healthy_network(failure_of, markup, opening):
    failure = failure_of(markup, SAVE, soon(SAVED))
    lines = failure.told.splitlines()
    assert failure.diagnosis.summary.startswith(opening)
    assert failure.diagnosis.summary in lines[0]
    assert lines[-1].strip() == "The network was healthy."
    assert not failure.diagnosis.is_sure
    assert "last pass" not in failure.told


REACTIONS = {
    "a request": "api('status=200')",
    "a text": "out.textContent = 'Later'",
    "a change that is undone": "out.hidden = true; setTimeout(() => out.hidden = false, 30)",
    "a field's value": "note.value = 'x'",
    "a field's type": "note.type = 'password'",
    "a scroll": "window.scrollTo(0, 500)",
    "an animation": "out.animate({opacity: [1, 0]}, {duration: 10, fill: 'forwards'})",
    "a rule": "document.styleSheets[0].insertRule('p {color: blue}')",
    "a fragment": "location.hash = 'done'",
    "the focus": "note.focus()",
    "its own state": "this.ariaPressed = true",
    "a frame": "frames[0].document.body.append('x')",
}


@pytest.mark.parametrize("code", REACTIONS.values(), ids=REACTIONS)
def test_an_action_that_changed_anything_is_not_said_to_have_changed_nothing(failure_of, code):
    markup = f'<button onclick="{code}">Save</button><input id=note><p id=out>Draft</p><iframe srcdoc=Hi></iframe>'
    markup += "<style>body {height: 3000px}</style>"
    assert "changed nothing" not in failure_of(markup, SAVE, soon(SAVED)).told


def test_a_menu_that_the_focus_shows_is_a_change(failure_of):
    markup = "<style>:not(:focus) + a {display: none}</style><button>Save</button><a href=#>As a draft</a>"
    assert "changed nothing" not in failure_of(markup, SAVE, soon(SAVED)).told


def test_a_check_of_storage_leads_with_what_it_found(failure_of):
    markup = "<button onclick=\"localStorage.plan = 'free'\">Save</button>"
    failure = failure_of(markup, SAVE, soon('verify storage:plan equals:"pro"'))
    assert failure.diagnosis.summary.endswith('(wanted "pro", found "free").')


HINTED = "<div><label for=a>Name</label><input id=a><small style=color:red>Required</small></div><button>Add</button>"


@pytest.mark.parametrize(
    ("markup", "opener"),
    [
        (f"<button onclick='o.hidden = false'>Go</button><form id=o hidden>{HINTED}</form>", "button"),
        (f"<a href='{url_of(f'<form>{HINTED}</form>')}'>Go</a>", "link"),
    ],
    ids=["in the page", "on another"],
)
def test_a_form_that_was_only_opened_has_refused_nothing(failure_of, markup, opener):
    failure = failure_of(markup, f'click role:{opener} name:"Go"', soon('click role:button name:"Submit"'))
    assert "refused" not in failure.diagnosis.summary
    assert '"Add"' in failure.diagnosis.summary


def test_a_count_of_no_errors_is_no_error(failure_of):
    assert "the error" not in failure_of(toast("role=alert", "Done with 0 errors"), SAVE, soon(SAVED)).told


@pytest.mark.parametrize(
    ("markup", "command"),
    [
        ("<button>Search</button>", 'type label:"Search" "x"'),
        ("<select aria-label=Size><option>Small</select>", 'type role:textbox name:"Size" "Small"'),
        ("<a href=# aria-disabled=true>Save</a>", SAVE),
        ("<h2>Save</h2>", SAVE),
    ],
)
def test_no_line_is_suggested_for_an_element_that_would_not_take_it(failure_of, markup, command):
    diagnosis = failure_of(markup, soon(command)).diagnosis
    assert diagnosis.suggestion is None
    assert "seems to be" not in diagnosis.summary


def test_a_word_that_differs_in_its_first_letter_is_not_the_nearest_text(failure_of):
    assert failure_of("<p>one</p>", soon('verify text:"Done"')).found is None


def test_an_error_that_the_script_has_checked_and_put_right_is_no_cause(failure_of):
    markup = form(
        "<label>Name <input id=who></label>",
        "out.role = 'alert'; out.textContent = who.value ? '' : 'Error: no name'; document.title = who.value",
    )
    failure = failure_of(markup, SAVE, 'verify text:"Error: no name"', 'type label:"Name" "Ann"', SAVE, soon(SAVED))
    assert failure.source == soon(SAVED)
    assert "no name" not in failure.diagnosis.summary


def test_a_banner_that_was_there_before_the_action_is_no_cause(failure_of):
    markup = "<p role=alert>Payments failed last night</p><button onclick=\"this.after('x')\">Save</button>"
    assert "Payments" not in failure_of(markup, SAVE, soon(SAVED)).diagnosis.summary


DONE = "onclick=\"document.title = 'Done'\""
NEAR_MISSES = {
    "another role": (
        f"<a href=# {DONE}>Save</a>",
        [SAVE],
        'role:link name:"Save" has the same words',
        ['click role:link name:"Save"'],
    ),
    "another case": (
        "<title>Done</title><p>saved</p>",
        [SAVED],
        'the page has "saved", which differs from "Saved" only in letter case',
        ['verify text:"saved"'],
    ),
    "another frame": (
        "<title>Done</title><main>Form</main><iframe src='/answer?body=<button>Save</button>'></iframe>",
        [f"{SAVE} in role:main"],
        "is in the frame /answer, and not in role:main",
        [SAVE],
    ),
    "another tab": (
        "<a target=_blank href='/answer?body=<title>Done</title>Saved'>Open</a>",
        ['click text:"Open"', SAVED],
        "is in another tab, at /answer",
        ["switchTab new", SAVED],
    ),
    "a closed menu": (
        f"""<button aria-expanded=false aria-controls=menu onclick="menu.hidden = false">File</button>
        <div id=menu hidden><button {DONE}>Save</button></div>""",
        [SAVE],
        'is inside a closed menu or section, which "File" opens',
        ['click role:button name:"File"', SAVE],
    ),
    "a closed section with a heading": (
        f"<details><summary><h2>More</h2></summary><button {DONE}>Save</button></details>",
        [SAVE],
        'which "More" opens',
        ['click role:heading name:"More"', SAVE],
    ),
    "a menu that opens on hover": (
        f"""<style>li ul {{display: none}} li:hover ul {{display: block}}</style>
        <ul><li><a href=#>File</a><ul><li><button {DONE}>Save</button></ul></ul>""",
        [SAVE],
        'which "File" opens',
        ['hover role:link name:"File"', SAVE],
    ),
    "a closed drop-down": (
        "<label>Size <select onchange=\"document.title = 'Done'\"><option>Small<option>Large</select></label>",
        ['click text:"Large"'],
        '"Large" is an option of a closed drop-down',
        ['select label:"Size" "Large"'],
    ),
    "a dialog": (
        f"""<button {DONE}>Save</button><dialog id=news aria-label=News><button onclick=news.close()>Close</button>
        </dialog><script>news.showModal()</script>""",
        [SAVE],
        'is behind the dialog "News", which is still open',
        ['click role:button name:"Close"', SAVE],
    ),
}


@pytest.mark.parametrize(("markup", "commands", "words", "lines"), NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_the_same_words_elsewhere_come_with_lines_that_work(failure_of, markup, commands, words, lines):
    *before, last = commands
    diagnosis = failure_of(markup, *before, soon(last)).diagnosis
    assert words.casefold() in diagnosis.summary.casefold()
    pasted = [line.removesuffix(soon("")) for line in diagnosis.suggestion]
    assert pasted == lines
    assert failure_of(markup, *before, *pasted, 'verify title:"Done"') is None


def test_a_suggested_line_holds_the_variable_and_not_this_runs_token(failure_of):
    markup = "<input aria-label=Name oninput='out.textContent = this.value'><a id=out href=#></a>"
    failure = failure_of(markup, 'type label:"Name" "Ann ${unique}"', soon('click role:button name:"Ann ${unique}"'))
    assert failure.diagnosis.suggestion == [soon('click role:link name:"Ann ${unique}"')]


def test_the_link_to_a_page_is_no_cause_for_its_missing_heading(failure_of):
    failure = failure_of("<h1>Home</h1><a href=#>Orders</a>", soon('verify role:heading name:"Orders"'))
    assert failure.diagnosis.blame == "unclear"
    assert failure.diagnosis.summary.startswith('On the page "Home"')


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ('click role:button name:"Invite" in role:dialog', '; the buttons there are "Cancel", "Send".'),
        ('type label:"Price" "1"', '; the only field there is "Unit cost".'),
        ('click role:menuitem name:"Remove"', "; no menu is open."),
    ],
)
def test_a_missing_control_is_told_with_those_of_its_kind(failure_of, command, ending):
    markup = """<button>Help</button><label>Unit cost: <input></label>
    <div role=dialog aria-label="Invite a member"><p>Who?<p><button>Cancel</button><button>Send</button></div>"""
    failure = failure_of(markup, soon(command))
    assert failure.diagnosis.summary.endswith(ending)
    assert failure.candidates == []


def test_words_for_screen_readers_are_not_said_to_be_in_a_closed_menu(failure_of):
    hidden = "position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0)"
    markup = f"<header><button aria-expanded=false>Path</button><h1 style='{hidden}'>Images</h1></header>"
    assert failure_of(markup, soon('verify role:heading name:"Images"')).diagnosis.suggestion is None


def test_an_element_that_ignores_the_pointer_is_not_called_covered(failure_of):
    failure = failure_of("<button style='pointer-events: none'>Save</button>", soon(SAVE))
    assert "pointer-events: none" in failure.message
    assert "cover" not in failure.message + failure.diagnosis.summary


@pytest.mark.parametrize(
    ("shown", "nearest"),
    [
        ("Select", []),
        ("Deplore", []),
        ("Delte", ['role:button name:"Delte"']),
        ("Delete all", ['role:button name:"Delete all"']),
    ],
)
def test_nearest_offers_only_what_is_related(failure_of, shown, nearest):
    failure = failure_of(f"<h1>Orders</h1><button>{shown}</button>", soon('click role:button name:"Delete"'))
    assert failure.candidates == nearest


@pytest.mark.parametrize(
    ("wanted", "ending", "nearest"),
    [("Live", '; it offers "Draft", "Published"', []), ("Publish", "", ['"Published"'])],
)
def test_a_missing_option_has_a_nearest_one_or_else_a_list(failure_of, wanted, ending, nearest):
    markup = "<label>State <select><option>Draft<option>Published</select></label>"
    failure = failure_of(markup, soon(f'select label:"State" "{wanted}"'))
    assert (failure.message, failure.candidates) == (f'label:"State" has no option "{wanted}"{ending}', nearest)


def test_a_redirected_post_is_told_as_what_it_was(failure_of):
    target = "/answer?status=302&h=Location: /answer%3Fstatus=500"
    failure = failure_of(f"<form method=post action='{target}'><button>Save</button></form>", SAVE, soon(SAVED))
    told = r"POST /answer\?status=302\S+ was redirected to GET /answer\?status=500, which answered 500\."
    assert re.fullmatch(told, failure.diagnosis.summary)


def test_goto_does_not_cancel_the_form_that_the_last_click_submitted(failure_of):
    slow = "/answer?wait=400&h=Set-Cookie: saved=yes"
    cookies = url_of("<script>document.write(document.cookie)</script>")
    markup = f"<form method=post action='{slow}'><button>Save</button></form>"
    assert failure_of(markup, SAVE, f'goto "{cookies}"', 'verify text~:"saved=yes"') is None
