"""Pages on which harm would be done, or a fault would pass unseen."""

import json

import pytest

from tests.tools.explore.conftest import QUIET, site_of

pytestmark = pytest.mark.slow


def test_a_neutral_word_on_a_button_hides_no_deed(expedition):
    form = '<form method="post" action="/done"><label>{}</label> <button>{}</button></form>'
    override = "{method: 'POST', headers: {'X-HTTP-Method-Override': 'DELETE'}}"
    pages = {
        "/account": "<h1>Delete your account</h1>" + form.format("Reason <input>", "Submit"),
        "/last": form.format('Number <input autocomplete="cc-number">', "Next"),
        "/write": form.format("Body <textarea></textarea>", "Email now"),
        "/note": """<dialog open><p>Sure? This will delete the note.</p>
            <button onclick="fetch('/done', {method: 'POST'})">Fine</button></dialog>""",
        "/tools": f"""<button onclick="fetch('/done', {override})">One</button>
            <button onclick="fetch('/api/beacons/7/delete', {{method: 'POST'}})">Two</button>""",
    }
    links = "".join(f'<p><a href="{path}">To {path[1:]}</a>' for path in pages) + '<a href="/slow">Reports</a>'
    asked = []
    expedition.configure(explore={"avoid": ["reports"]})
    with site_of({"/": links, **pages}, asked) as url:
        expedition.explore(url, "--submit")
    assert (sorted(expedition.paths), len(expedition.found["withheld"])) == (sorted(["/", *pages]), 7)
    assert [request for request in asked if request.startswith("POST") or "/slow" in request] == []


def test_a_late_fault_is_found_and_its_script_does_not_pass_for_being_turned_down(expedition):
    statuses = [201]
    late = "this.append(1); fetch('/make', {method: 'POST'}).then((one) => one.ok && setTimeout(() => late(), 300))"
    pages = {
        "/": f'<button onclick="{late}">Make</button> <button onclick="document.documentElement.remove()">Go</button>',
        "/make": lambda request: request.reply(statuses[-1], "", {}),
    }
    expedition.configure(audit={"off": QUIET[1:]})
    with site_of(pages) as url:
        assert expedition.explore(url, "--submit").code == 1
        statuses.append(409)
        (script,) = expedition.latest.glob("findings/exception-*.aite")
        (failure,) = expedition.run_scripts(script).failures.values()
    assert (failure["reason"], failure["source"]) == ("pre-state", 'require request POST url~:"/make" status:201')


def test_a_further_broken_link_of_a_known_family_is_new(expedition):
    pages = {"/": '<a href="/item/1">Pot</a> <a href="/item/2">Pot</a>', "/item/2": "<p>Pot</p>"}
    with site_of(pages) as url:
        expedition.explore(url)
        baseline = expedition.latest / "findings.json"
        assert expedition.explore(url, "--baseline", baseline).code == 0
        del pages["/item/2"]
        assert expedition.explore(url, "--baseline", baseline).code == 1


def test_the_sign_in_is_audited_and_its_scripts_begin_signed_out(expedition):
    form = """<h1>Sign in</h1><script>early()</script><form action="/in">
        <label>Name <input name="name"></label> <label>Word <input name="password" type="password"></label>
        <button>Sign in</button></form>"""

    def door(request):
        request.reply(200, "<h1>Home</h1>" if "in=1" in request.headers.get("Cookie", "") else form, {})

    pages = {"/": door, "/in": lambda request: request.reply(200, "<h1>Welcome</h1>", {"Set-Cookie": "in=1"})}
    env = {"NAME": "mia", "WORD": "open-sesame-42"}
    with site_of(pages) as url:
        expedition.explore(url, "--user-env=NAME", "--password-env=WORD", env=env)
        assert expedition.rules == ["exception", "key-in-url"]
        assert "sesame" not in json.dumps(expedition.found)
        failures = expedition.run_scripts(expedition.latest / "findings", env=env).failures.values()
    assert sorted(one["found"].partition(":")[0] for one in failures) == expedition.rules
