"""One run passes, the app or the script changes, and a second run fails."""

import itertools
import json

import jsonschema
import pytest

from fixtures.server import Handler, serving
from pytest_aite.diagnosis.last_pass import compare_runs, in_lines
from pytest_aite.results.last_pass import PassedLine
from tests.helpers.project import AITE, ROOT, Project

pytestmark = pytest.mark.smoke
LOADS = itertools.count(4711)
FORM = """<h1>Shop</h1><a href="/orders/{id}">Order {id}</a><button>Renew at 10:{minute}</button>
<input aria-label=Name oninput="mine.textContent = this.value"><button id=mine>Me</button>
<button onclick="save()">Save</button><p id=out></p><script>
const save = async () => {{ await fetch("/api/NAME/{id}", {{method: "POST"}}); out.textContent = "Saved" }};
</script>"""
TEST = """test "NAME"
  start "/NAME"
  step "Save"
    type label:"Name" "Ann ${unique}"
    click role:button name:"Save"
    verify text:"Saved"
"""
NOT_SAVED = ('"Saved" }', '"Later" }')
CHANGES = {
    "same": [NOT_SAVED],
    "controls": [NOT_SAVED, ("<h1>Shop</h1>", "<h1>Store</h1><input type=checkbox aria-label=Terms>")],
    "url": [('out.textContent = "Saved"', 'location = "/upgrade"')],
    "status": [NOT_SAVED],
    "console": [NOT_SAVED, ("<script>", "<script>console.error('No ledger for order {id}');")],
    "script": [],
}


class Shop(Handler):
    is_changed = False

    def do_GET(self):
        load, (_, name, *rest) = next(LOADS), self.path.split("/")
        if name == "api":
            return self.reply(202 if self.is_changed and rest[0] == "status" else 200, "", {})
        page = "<h1>Upgrade</h1>" if name == "upgrade" else FORM
        for old, new in CHANGES.get(name, ()) if self.is_changed else ():
            page = page.replace(old, new)
        return self.reply(200, page.replace("NAME", name).format(id=load, minute=load % 50 + 10), {})

    do_POST = do_GET


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with serving(handler=Shop) as url:
        project = Project(tmp_path_factory.mktemp("last-pass"), url)
        project.use_the_shell()
        tests = {name: TEST.replace("NAME", name) for name in CHANGES}
        project.write("shop.aite", "".join(tests.values()))
        assert project.pytest("--aite-shots=failures").code == 0
        passes = {path.name: path.read_bytes() for path in (project.folder / "results/.last-pass").iterdir()}
        Shop.is_changed = True
        tests["script"] = tests["script"].replace('    click role:button name:"Save"\n', "")
        tests["new"] = TEST.replace('"NAME"', '"new"').replace("NAME", "same")
        project.write("shop.aite", "".join(tests.values()).replace('"Saved"', '"Saved" timeout:500ms'))
        failed = project.pytest("--aite-shots=failures", "--aite-trace=off")
        yield project, passes, failed, failed.diagnoses


def changes_of(runs, name):
    return [line for line in runs[3][name]["since_last_pass"] if "timeout:500ms" not in line]


def test_ids_times_and_the_unique_token_are_no_difference(runs):
    assert changes_of(runs, "same") == []


def test_controls_and_headings_that_came_or_went(runs):
    assert changes_of(runs, "controls") == ['came: heading "Store", checkbox "Terms"', 'went: heading "Shop"']


def test_another_url(runs):
    assert changes_of(runs, "url")[:2] == ["the page is /upgrade, and was /url", 'came: heading "Upgrade"']


def test_a_request_whose_status_changed(runs):
    assert changes_of(runs, "status") == ["POST /api/status/# now answers 202, not 200"]


def test_a_new_console_error(runs):
    assert changes_of(runs, "console") == ["new console error: No ledger for order #"]


def test_a_line_that_was_left_out_and_the_write_that_it_sent(runs):
    changes = changes_of(runs, "script")
    assert changes[0] == 'the script no longer has `click role:button name:"Save"`'
    assert changes[-1] == "POST /api/script/# was not sent this time"


def test_with_no_record_nothing_is_said(runs):
    _, _, failed, diagnoses = runs
    assert not diagnoses["new"].get("since_last_pass")
    assert failed.output.count("Since the last pass:\n") == len(CHANGES)


def test_the_records_are_compact_outlast_a_failure_and_stay_out_of_the_lock(runs):
    project, passes, *_ = runs
    schema = json.loads((ROOT / "reference/last-pass.schema.json").read_text(encoding="utf-8"))
    assert len(passes) == len(CHANGES)
    for name, record in passes.items():
        jsonschema.validate(json.loads(record), schema)
        assert len(record) < 1000
        assert (project.folder / "results/.last-pass" / name).read_bytes() == record
    assert "/api/" not in (project.folder / "shop.aite.lock.json").read_text(encoding="utf-8")


def test_merged_results_hold_the_records(runs):
    project, passes, *_ = runs
    project.execute([*AITE, "report", "merge", "results/latest", "--results", "merged"])
    assert {path.name for path in (project.folder / "merged/.last-pass").iterdir()} == set(passes)


def test_a_damaged_record_counts_as_none(project):
    script = 'test "T"\nstart "/answer?body=Hi"\nstep "S"\nverify text:"{}" timeout:300ms\n'
    project.write("a.aite", script.format("Hi").replace(" timeout:300ms", ""))
    assert project.pytest().code == 0
    (record,) = (project.folder / "results/.last-pass").iterdir()
    record.write_bytes(record.read_bytes()[:40])
    project.write("a.aite", script.format("Bye"))
    failed = project.pytest()
    assert failed.failures["T"]["reason"] == "mismatch"
    assert "last pass" not in failed.output


def test_a_failure_that_a_python_test_catches_is_no_pass(project):
    project.write(
        "test_a.py",
        """
        import pytest

        def test_a(aite):
            with pytest.raises(AssertionError):
                aite.do('goto "/answer?body=Hi"', 'verify text:"Bye" timeout:100ms')
            aite.result.steps.clear()
        """,
    )
    assert project.pytest().code == 0
    assert not list(project.folder.glob("results/.last-pass/*"))


def test_a_password_that_is_written_in_the_script_is_in_no_record(project):
    page = "<input type=password aria-label=Kennwort oninput='out.textContent=this.value'><h1 id=out></h1>"
    project.write("page.html", page)
    project.write(
        "a.aite", 'test "T"\nstart "file:page.html"\nstep "S"\ntype css:"input" "tea-for-two"\nverify css:"h1"'
    )
    assert project.pytest().code == 0
    (record,) = project.folder.glob("results/.last-pass/*")
    assert 'heading \\"[secret]' in record.read_text(encoding="utf-8")
    assert "tea-for" not in record.read_text(encoding="utf-8")


def test_an_id_that_happens_to_have_no_digit_is_no_difference():
    then, now = ([PassedLine(source="verify", url="/", came=[f'heading "Booking {one}"'])] for one in ("#", "QXZKPA"))
    for pair in ((then, now), (now, then)):
        assert in_lines(compare_runs(*pair, ["verify"])) == []
