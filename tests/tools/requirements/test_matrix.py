import csv
import io
import json

import pytest

from tests.helpers.project import AITE
from tests.helpers.viewing import viewing

REQUIREMENTS = """
    # Requirements, in UTF-8

    See REQ-2 first.

    ## REQ-1: Tea can be ordered
    - **REQ-2** =HYPERLINK("x") <img src=x> Grüße
    | REQ-3 | Nobody tests `<!--` |
    1. REQ-4 Its test is skipped
    MAR-5 Its test has not run `-->`

    ```
    REQ-99 is only an example
    ```
"""


def a_test(name, covers, wanted="1", more=""):
    return f'test "{name}"\ncovers {covers}\n{more}step "S"\nset a "1"\nverify "${{a}}" equals:{wanted}\n'


@pytest.fixture
def traced(project):
    app = {"url": project.site, "output": "scripts", "documents": {"requirements": "docs/*.md"}}
    project.write("aite.config.json", json.dumps({"apps": {"shop": app}}))
    project.write("docs/requirements.md", REQUIREMENTS)
    tests = [a_test("Order", "REQ-1 REQ-2"), a_test("Break", "REQ-2", "2"), a_test("Off", "REQ-4", more='skip "No"\n')]
    project.write("scripts/shop.aite", "".join([*tests, a_test("Later", "MAR-5 REQ-7")]))
    project.write("scripts/idle.aite", 'test "Idle"\ncovers REQ-3\nstep "S"\nset a "1"\n')
    project.write("scripts/idea.draft.aite", a_test("Idea", "REQ-3"))
    project.trace = lambda *arguments: project.execute([*AITE, "trace", *arguments])
    return project


def states(output):
    return {row["Id"]: row["State"] for row in csv.DictReader(io.StringIO(output.removeprefix("\ufeff")))}


def test_each_id_has_its_tests_and_their_last_results(traced, tmp_path):
    traced.pytest("-k", "Break or Off")
    traced.pytest("-k", "Order")
    outcome = traced.trace("--format=csv")
    assert states(outcome.output) == {
        "REQ-1": "passed",
        "REQ-2": "failed",
        "REQ-3": "uncovered",
        "REQ-4": "uncovered",
        "'MAR-5": "not run",
        "REQ-7": "unknown",
    }
    assert (
        '"\'=HYPERLINK(""x"") <img src=x> Grüße","docs/requirements.md:6","Break","scripts/shop.aite:6"'
        in outcome.output
    )
    table = traced.trace()
    assert (table.code, table.output.splitlines()[-2:]) == (0, ["Uncovered: REQ-3 REQ-4", "Unknown: REQ-7"])
    assert [traced.trace(f"--fail-on={gap}").code for gap in ("uncovered", "unknown")] == [1, 1]
    traced.trace("-o", str(tmp_path / "out" / "matrix.html"))
    with viewing(tmp_path / "out" / "matrix.html") as viewer:
        assert viewer.value_of("[document.images.length, document.querySelector('tbody').rows.length]") == [0, 6]
        assert "<img src=x> Grüße" in viewer.value_of("document.body.innerText")


def test_an_apps_tests_cover_its_own_ids_alone(traced):
    apps = {name: {"url": traced.site, "documents": {"requirements": "ids.txt"}, "id_pattern": r"R\d"} for name in "ab"}
    traced.write("aite.config.json", json.dumps({"apps": apps}))
    traced.write("ids.txt", "R1 One\r\n".encode("utf-16"))
    traced.write("scripts/shop.aite", "")
    traced.write("scripts/idle.aite", "")
    traced.write("scripts/a/one.aite", a_test("One", "R1"))
    assert [traced.trace(f"--app={name}", "--fail-on=uncovered", "--fail-on=unknown").code for name in "ab"] == [0, 1]
    assert "Ids: 1 not run, 1 uncovered." in traced.trace().output


def test_what_cannot_be_traced_is_an_error_and_no_empty_pass(traced):
    traced.write("plain.md", "No ids here")
    for arguments, said in [
        (["plain.md"], "no document has a requirement's id"),
        (["-o", "plain.md"], "is there already"),
        (["--results=none"], "there is no run"),
    ]:
        outcome = traced.trace(*arguments)
        assert (outcome.code, said in outcome.output) == (2, True), outcome.output
    traced.write("scripts/bad.aite", "clik")
    outcome = traced.trace()
    assert (outcome.code, "scripts/bad.aite:1" in outcome.output) == (2, True)
