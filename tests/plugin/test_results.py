"""What a run in real Chrome shows and stores."""

import json
import re

import jsonschema
import pytest
from PIL import Image

from tests.helpers.project import RUN_SCHEMA

SCRIPT = """
test "Pay"
  start "/shop.html"
  viewport 800x600
  step "Fill in"
    mock GET url~:"/never"
    type label:"E-mail" "mia@shop.test"
  step "Check the total"
    verify testid:total text:"Total: $1" timeout:100ms
    click role:button name:"Save draft"
  step "Later"
    reload
"""


@pytest.mark.smoke
def test_a_failure_in_the_terminal_and_in_run_json(project):
    project.write("pay.aite", SCRIPT)
    outcome = project.pytest()
    test = outcome.tests["Pay"]
    failed = test["steps"][2]["commands"][0]
    shown = f"""
pay.aite:8: failed in step "Check the total"
  8 | verify testid:total text:"Total: $1" timeout:100ms
  mismatch: the text of testid:total does not equal what is wanted
  wanted:  "Total: $1"
  found:   "Total: $1,234.50"
  page:    {project.site}/shop.html
  screenshot: results/{outcome.run["id"]}/{failed["picture"]}
"""
    assert shown in outcome.output
    assert "FAILED pay.aite::Pay - [ui] mismatch: the text of" in outcome.output
    assert ".py" not in outcome.output

    assert re.fullmatch(r"\d+(\.\d+){3}", outcome.run["chrome_version"])
    assert [(step["name"], step["status"]) for step in test["steps"]] == [
        ("Start", "passed"),
        ("Fill in", "passed"),
        ("Check the total", "failed"),
        ("Later", "skipped"),
    ]
    assert test["steps"][1]["commands"][1]["value"] == "mia@shop.test"
    assert (failed["line"], failed["reason"], failed["found"], failed["retries"]) == (
        8,
        "mismatch",
        "Total: $1,234.50",
        0,
    )
    assert test["mocks"] == [{"source": 'mock GET url~:"/never"', "answered": 0}]
    pictures = sorted((outcome.results / "latest" / "shots").glob("*/*"))
    assert [path.name for path in pictures] == ["001-01.png", "002-02.png", "003-01.png"]
    with Image.open(pictures[-1]) as picture:
        assert picture.size == (800, 600)

    with pytest.raises(jsonschema.ValidationError, match="Additional properties"):
        jsonschema.validate({**outcome.run, "tests": [{**test, "extra": 1}]}, json.loads(RUN_SCHEMA.read_text()))

    again = project.pytest("--aite-shots=failures")
    assert [path.name for path in (again.results / "latest" / "shots").glob("*/*")] == ["003-01.png"]
    assert len(list(again.results.iterdir())) == 3


@pytest.mark.slow
def test_a_picture_that_cannot_be_taken_is_a_warning(project):
    steps = 'step "Ask"\nclick role:button name:"Confirm"\nstep "Answer"\ndialog accept\nverify testid:log text~:"true"'
    project.write("a.aite", f'test "T"\nstart "/windows.html"\n{steps}')
    outcome = project.pytest()
    assert (outcome.code, outcome.tests["T"]["warnings"]) == (0, ['no screenshot: a confirm "Sure?" is open'])


@pytest.mark.slow
def test_downloads_stay_in_the_runs_folder(project):
    steps = 'step "S"\nclick text:"Save note"\nverify download name~:"note"'
    project.write("a.aite", f'test "T"\nstart "/windows.html"\n{steps}')
    outcome = project.pytest()
    (path,) = outcome.tests["T"]["downloads"]
    assert re.fullmatch(r"downloads/a-T-\w+/[\w.-]*note\.txt", path)
    assert (outcome.results / "latest" / path).read_text() == "made here"


@pytest.mark.slow
def test_a_pages_text_cannot_steer_the_terminal(project):
    project.write("page.html", "<p></p><script>document.querySelector('p').append('\\x1b[2Jx\\ud800')</script>")
    project.write("a.aite", 'test "T"\nstart "file:page.html"\nstep "S"\nverify css:p text:"y" timeout:100ms')
    outcome = project.pytest("--junitxml=junit.xml")
    assert 'found:   "\\x1b[2Jx\ufffd"' in outcome.output
    assert "\x1b" not in outcome.output
