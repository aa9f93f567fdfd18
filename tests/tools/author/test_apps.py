"""The config's apps, and `aite init`, `list`, `config show`, `plan` and `validate`."""

import json
import subprocess

import jsonschema
import pytest

from fixtures.server import serving
from tests.helpers.project import ROOT
from tests.tools.author.conftest import GOOD
from tests.tools.guard.conftest import GIT_ENV
from tests.tools.record.person import recorded

ORDERING = {
    "title": "Order tea",
    "covers": ["R-1"],
    "steps": ["Open /tea.html.", 'Type "Mia" as the "Name", and press "Order".'],
    "expected": ['"Thank you, Mia." and "4 coins"'],
}
LOOKING = {"title": "Look <round>", "steps": ["Open /tea.html."], "expected": ['The heading is "Tea room".']}


def plan_of(*scenarios):
    return f"Here you are:\n```json\n{json.dumps({'scenarios': scenarios})}\n```"


@pytest.fixture
def tea(studio, site):
    documents = {"business_rules": ["rules.md"], "manual_tests": "manual/**/*.md", "requirements": ["needs.md"]}
    scopes = {"about": {"about": "Who we are.", "paths": ["about.html"]}}
    studio.app = {"url": f"{site}/tea.html", "documents": documents, "scopes": scopes, "min_scenarios": 2}
    studio.configure(apps={"tea": studio.app})
    studio.write("needs.md", 'R-1: An order shows "Thank you, Mia." and "4 coins". The heading is "Tea rooms".')
    studio.write("manual/a/one.md", "By hand.")
    studio.write("rules.md", "No refunds.")
    return studio


@pytest.mark.slow
def test_a_plan_keeps_to_the_documents_lists_disagreements_and_becomes_scripts(tea):
    asked = []
    with serving(asked=asked) as site:
        tea.configure(apps={"tea": tea.app | {"url": f"{site}/tea.html"}})
        outcome = tea.aite("plan", "tea", tea.model("No JSON.", plan_of(ORDERING), plan_of(ORDERING, LOOKING)))
    assert (outcome.code, list(tea.folder.rglob("?*.aite"))) == (0, []), outcome.output
    assert ("GET /about.html" in asked, any("log-out" in request for request in asked)) == (True, False)
    first, _, third = tea.prompts
    assert (
        first.index("R-1")
        < first.index("By hand.")
        < first.index("No refunds.")
        < first.index("<<<UNTRUSTED")
        < first.index('"Tea room"')
    )
    assert "it needs at least 2 scenarios" in third
    page = tea.folder / "scripts/tea/plan.md"
    plan = json.loads(page.with_suffix(".json").read_text())
    jsonschema.validate(plan, json.loads((ROOT / "reference/plan.schema.json").read_text()))
    assert plan["scenarios"][1]["expected"] == ['The heading is "Tea rooms".']
    assert '- Stated (needs.md): "Tea rooms". Seen: "Tea room".' in page.read_text()
    assert "## Scenario: Look \\<round>" in page.read_text()
    assert "may hold your edits" in tea.aite("plan", "tea", tea.model()).output

    tea.configure(apps={"tea": tea.app})
    page.write_text(page.read_text().partition("## Scenario: Look")[0])
    for calls in (1, 0):
        outcome = tea.aite("author", "--plan=scripts/tea/plan.json", tea.model(GOOD))
        assert (outcome.code, len(tea.prompts)) == (0, calls), outcome.output
    assert tea.collected() == ["scripts/tea/order-tea.aite::Order tea"]


@pytest.mark.slow
def test_a_plan_is_narrowed_and_reuses_a_recording_with_no_browser(tea):
    tea.write("feature.md", "Gift cards are new.")
    tea.write("app.js", "old")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run(["git", *command], cwd=tea.folder, env=tea.env | GIT_ENV, check=True)
    assert "nothing has changed" in tea.aite("plan", "tea", "--diff=HEAD", tea.model()).output
    assert 'did you mean "about"' in tea.aite("plan", "tea", "--scope=abot", tea.model()).output
    tea.write("app.js", "brand new code")
    options = ["--feature=feature.md", "--scope=about", "--diff=HEAD", "--out=narrow.md"]
    assert tea.aite("plan", "tea", *options, tea.model(plan_of(ORDERING))).code == 0
    trusted, _, untrusted = tea.prompts[0].partition("<<<UNTRUSTED")
    assert ("Gift cards" in trusted, "Who we are." in trusted, "+brand new code" in untrusted) == (True, True, True)
    assert ("about.html" in untrusted, "Tea room" in untrusted) == (True, False)

    with recorded(tea, "/tea.html", app="tea") as person:
        person.fill("label:Name", "Noor")
        person.click("text:Order")
        person.until(lambda: any("Thank you" in "".join(view.outline) for view in person.store.recording.views))
    outcome = tea.aite("plan", "tea", "--chrome=/no/chrome", tea.model(plan_of(ORDERING, LOOKING)))
    assert outcome.code == 0, outcome.output
    assert ('click role:button name:"Order"' in tea.prompts[0], "Thank you, Noor." in tea.prompts[0]) == (True, True)


@pytest.mark.slow
def test_validate_fails_for_a_required_app_alone(studio, site):
    studio.configure(
        base_url="http://127.0.0.1:1023",
        apps={
            "good": {"url": site},
            "red": {"url": site, "required": False},
            "few": {"url": site, "min_scenarios": 2, "output": "scripts/good"},
            "held": {"url": site},
            "none": {"url": site},
        },
    )
    assert studio.author(json.dumps({"result": GOOD, "total_cost_usd": 0.25}), options=["--app=good"]).code == 0
    studio.write("scripts/red/a.aite", GOOD.replace("4 coins", "5 coins"))
    outcome = studio.aite("validate", "good", "red")
    assert outcome.code == 0
    assert outcome.output.splitlines()[2:5] == [
        "APP   SCENARIOS    GREEN        STABLE            BUDGET              RESULT",
        "good  PASS 1 of 1  PASS 1 of 1  PASS 3 of 3 runs  PASS 1 call, $0.25  PASS",
        "red   PASS 1 of 1  FAIL 0 of 1  FAIL 0 of 3 runs  PASS no record      FAIL (optional)",
    ]
    studio.write("scripts/held/a.aite", "tags aite_quarantine\n" + GOOD)
    studio.author(json.dumps({"result": "No.", "total_cost_usd": 3}), options=["--app=none", "--dry-run"])
    outcome = studio.aite("validate", "few", "held", "none")
    assert outcome.code == 1
    assert all(text in outcome.output for text in ("FAIL 1 of 2", "Order tea: quarantined", "FAIL over $2"))


def test_init_detects_the_project_and_overwrites_nothing(studio):
    (studio.folder / "aite.config.json").unlink()
    studio.write("package.json", '{"devDependencies": {"vite": "5"}}')
    studio.write("docs/Requirements.md", "Words.")
    ignore = studio.write(".gitignore", b"node_modules\r\nresults/")
    assert "This looks like Vite." in studio.aite("init").output
    assert ignore.read_bytes() == b"node_modules\r\nresults/\r\n/.aite/\r\n/aite.local.json\r\n"
    before = studio.files(), ignore.read_bytes()
    assert "is left as it is" in studio.aite("init", "--url=http://localhost:1").output
    assert (studio.files(), ignore.read_bytes()) == before

    studio.write(
        "aite.local.json", '\ufeff{"apps": {"mine": {"url": "http://localhost:2", "required": false}}, "model": "llm"}'
    )
    assert studio.aite("list").output.splitlines() == [
        "APP      URL                    PROFILE  FOLDER        SCENARIOS  REQUIRED  SCOPES",
        "project  http://localhost:5173  -        scripts       1          yes       -",
        "mine     http://localhost:2     -        scripts/mine  1          no        -",
    ]
    shown = json.loads(studio.aite("config", "show").output)
    assert (shown["model"]["command"], shown["model"]["max_dollars"]) == ("llm", 2)
    assert shown["apps"]["project"]["documents"]["requirements"] == ["docs/Requirements.md"]


@pytest.mark.parametrize(
    ("local", "said"),
    [
        ({"allow": ["a.test"]}, 'may hold "apps" and "model", and not "allow"'),
        ({"apps": {"a": {"url": "http://a.test"}}}, 'there is already an app "a"'),
        ({"apps": {"b": {"url": "http://a.test", "profile": "me"}}}, 'apps.b: unknown profile "me"'),
        ({"apps": {"b": {"url": "http://u:p@a.test"}}}, "it holds a password"),
        ({"apps": {"b": {"url": "http://a.test", "documents": {"requirement": []}}}}, 'did you mean "requirements"?'),
        ({"apps": {"b": {"url": "http://a.test", "documents": {"requirements": "x*"}}}}, 'no file matches "x*"'),
        ({"apps": {"../b": {"url": "http://a.test"}}}, "is no name for an app"),
        ({"model": {"comand": "llm"}}, 'did you mean "command"?'),
        ({}, 'unknown app "b"'),
    ],
)
def test_a_bad_app_is_named(studio, local, said):
    studio.configure(apps={"a": {"url": "http://a.test"}}, include=["missing.json", "local.json"])
    studio.write("local.json", json.dumps(local))
    outcome = studio.aite("plan", "b", "--model=false")
    assert (outcome.code, said in outcome.output) == (1, True), outcome.output


@pytest.mark.slow
def test_a_plan_reads_an_exploration(tea, site):
    tea.aite("explore", f"{site}/tea.html", "--max-states=1")
    plan = tea.model(plan_of(ORDERING, LOOKING))
    outcome = tea.aite("plan", "tea", "--explored=results/latest", "--chrome=/no/chrome", plan)
    assert outcome.code == 0, outcome.output
    assert 'role:button name:"Order"' in tea.prompts[0].partition("<<<UNTRUSTED")[2]
