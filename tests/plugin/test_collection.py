"""Scripts as pytest's items. These scripts check variables alone, so no browser starts."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.helpers.project import COLD

PASS = 'step "S"\nset a "1"\nverify "${a}" equals:"1"\n'
FAIL = PASS.replace('equals:"1"', 'equals:"2"')
SUITE = f'test "First"\ntags smoke\ncovers J-1\n{PASS}test "Second [b]::c"\n{FAIL}test "Third"\n{PASS}'


@pytest.fixture
def suite(project):
    project.write("sub/a.aite", SUITE)
    project.env["AITE_CHROME"] = "/no/chrome/is/needed"
    return project


@pytest.mark.no_browser
def test_node_ids(suite):
    outcome = suite.pytest("--collect-only", "-q")
    assert outcome.output.splitlines()[:3] == ["sub/a.aite::First", "sub/a.aite::Second (b):c", "sub/a.aite::Third"]
    assert not outcome.results.exists()


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["sub/a.aite::Second (b):c"], ["Second [b]::c"]),
        (["-k", "third"], ["Third"]),
        (["-m", "smoke"], ["First"]),
        (["-m", "not smoke"], ["Second [b]::c", "Third"]),
        (["-x"], ["First", "Second [b]::c"]),
    ],
)
def test_selection(suite, arguments, names):
    assert list(suite.pytest(*arguments).tests) == names


def test_last_failed(suite):
    assert suite.pytest().code == 1
    assert list(suite.pytest("--lf").tests) == ["Second [b]::c"]


def test_junit(suite):
    suite.pytest("--junitxml=junit.xml", "-o", "junit_family=xunit1")
    first, second, _ = ElementTree.parse(suite.folder / "junit.xml").iter("testcase")
    assert (first.get("file"), first.get("line"), first.get("name")) == ("sub/a.aite", "0", "First")
    assert second.find("failure").get("message").startswith("[ui] mismatch: ")
    assert second.find("failure").text.startswith("likely ui (the app or the script): ${a} does not equal")


def test_items_tell_editors_their_place(suite):
    suite.write(
        "conftest.py", "def pytest_collection_finish(session):\n    print([item.location for item in session.items])"
    )
    assert "('sub/a.aite', 6, 'Second (b):c')" in suite.pytest("--collect-only", "-s").output


def test_an_editor_can_run_each_test_by_its_id_and_its_call_tells_the_outcome(suite):
    """VS Code's adapter names a test by its whole path, and shows the first outcome that it hears."""
    endings = {" ü [1] :": "", "Cleanup": FAIL.replace('step "S"', 'cleanup "C"'), "Warning": "sleep 1ms\n"}
    rows = f'test "Rows"\nexamples\n| x |\n| a::b |\n| [c] |\n{PASS}'
    suite.write("sub/a.aite", "".join(f'test "{name}"\n{PASS}{end}' for name, end in endings.items()) + rows)
    suite.write(
        "conftest.py", "def pytest_runtest_logreport(report):\n    print(f'<{report.when} {report.outcome}>', end='')"
    )
    ids = [line for line in suite.pytest("--collect-only", "-q").output.splitlines() if "::" in line]
    outcome = suite.pytest(
        "-s", "--aite-strict", f"--rootdir={suite.folder}", *(f"{suite.folder}/{one}" for one in ids)
    )
    assert re.findall(r"<call (\w+)>", outcome.output) == ["passed", "failed", "failed", "passed", "passed"]


@pytest.mark.smoke
@pytest.mark.no_browser
def test_xdist_gives_one_run_json(suite):
    outcome = suite.pytest("-p", "xdist.plugin", "-n2")
    assert outcome.statuses == {"First": "passed", "Second [b]::c": "failed", "Third": "passed"}
    assert (outcome.tests["First"]["tags"], outcome.tests["First"]["covers"]) == (["smoke"], ["J-1"])
    assert {path.name for path in outcome.results.iterdir()} == {outcome.run["id"], "latest", ".last-pass"}


@pytest.mark.slow
@pytest.mark.parametrize("root", [".", "e2e"])
def test_a_test_whose_worker_dies_is_failed(project, root):
    project.write("conftest.py", "import os, pytest\n@pytest.fixture\ndef doom():\n    os._exit(1)")
    project.write(f"{root}/aite.config.json", "{}")
    project.write(f"{root}/a.aite", f'test "T"\nneeds fixture doom\n{PASS}')
    outcome = project.pytest(root, "-p", "xdist.plugin", "-n1")
    outcome.results = project.folder / root / "results"
    assert [(test["id"], test["file"], test["status"]) for test in outcome.run["tests"]] == [
        ("a.aite::T", "a.aite", "failed")
    ]


def test_some_scripts_are_collected_only_when_named(project):
    hidden = ["b.draft.aite", "results/old/c.aite", "._a.aite"]
    for name in ["a.aite", *hidden]:
        project.write(name, f'test "{name}"\n{PASS}')
    project.write("fragment.aite", PASS)
    assert list(project.pytest().tests) == ["a.aite"]
    assert list(project.pytest(*hidden).tests) == hidden


def test_script_errors_stop_the_run_and_are_in_run_json(suite):
    suite.write("b.aite", 'test "T"\nstep "S"\nclik role:button\nclick\n')
    outcome = suite.pytest()
    assert outcome.code == 2
    assert "b.aite:3: E002" in outcome.output
    assert "b.aite:4: E003" in outcome.output
    assert ".py" not in outcome.output
    assert (outcome.run["tests"], len(outcome.run["script_errors"])) == ([], 1)


def test_a_bad_config_is_named_without_a_traceback(suite):
    suite.write("aite.config.json", '{"alow": []}')
    outcome = suite.pytest()
    assert outcome.code == 2
    assert 'did you mean "allow"?' in outcome.output
    assert ".py" not in outcome.output


def test_fixtures_of_every_scope(project):
    project.write(
        "conftest.py",
        """
        import itertools, types, pytest
        counter = itertools.count(1)

        @pytest.fixture(scope="module")
        def shop():
            return types.SimpleNamespace(number=next(counter), items=[{"name": "tea"}])

        @pytest.fixture(autouse=True)
        def always(monkeypatch):
            monkeypatch.setenv("ALWAYS", "yes")

        @pytest.fixture(params=[1, 2])
        def several():
            pass
        """,
    )
    body = (
        'needs fixture shop\nstep "S"\nverify "${shop.number} ${shop.items.0.name} ${env.ALWAYS}" equals:"1 tea yes"\n'
    )
    project.write(
        "a.aite", f'test "A"\n{body}test "B"\n{body}test "C"\nneeds fixture shoop\ntest "D"\nneeds fixture several'
    )
    outcome = project.pytest()
    assert outcome.statuses == {"A": "passed", "B": "passed", "C": "failed", "D": "failed"}
    assert 'a.aite:10: there is no fixture "shoop"' in outcome.output
    assert 'a.aite:12: the fixture "several" has params=' in outcome.output


def test_skip_and_xfail_are_pytests_own(project):
    project.write("a.aite", f'test "A"\n{PASS}test "B"\nskip "later"\ntest "C"\nxfail "known"\n{FAIL}')
    outcome = project.pytest("-rs")
    assert outcome.code == 0
    assert "1 passed, 1 skipped, 1 xfailed" in outcome.output
    assert "a.aite:5: later" in outcome.output
    assert (outcome.tests["B"]["message"], outcome.tests["C"]["expected_failure"]) == ("later", "known")


@pytest.mark.parametrize(
    "body",
    [
        'step "S"\nset a "${env.AITE_NOT_SET}"',
        f'{PASS}require "${{a}}" equals:"2"',
        PASS + FAIL.replace("step", "cleanup"),
    ],
)
def test_xfail_does_not_excuse_what_is_not_the_apps_fault(project, body):
    project.write("a.aite", f'test "T"\nxfail "known"\n{body}')
    assert project.pytest().code == 1


@pytest.mark.no_browser
def test_scripts_outside_the_rootdir_are_all_in_run_json(project):
    project.write("../one/t.aite", f'test "T"\n{FAIL}')
    project.write("../two/t.aite", f'test "T"\n{PASS}')
    outcome = project.pytest("-c", "pytest.ini", "../one/t.aite", "../two/t.aite")
    assert [test["status"] for test in outcome.run["tests"]] == ["failed", "passed"]
    project.write("../two/t.aite", "clik")
    assert project.pytest("-c", "pytest.ini", "../two/t.aite").run["script_errors"]


def test_a_path_after_our_option_does_not_lose_the_config(suite):
    (suite.folder / "pytest.ini").unlink()
    suite.write("aite.config.json", '{"alow": []}')
    chrome = suite.write("../tools/chrome", "")
    assert 'unknown key "alow"' in suite.pytest("sub", "--aite-chrome", str(chrome), "-p", "no:cacheprovider").output


def test_cleanups_run_though_a_hook_raises(project):
    project.write("conftest.py", "def pytest_aite_step_finished():\n    raise KeyError('oops')")
    project.write("a.aite", f'test "T"\n{PASS}{PASS}' + PASS.replace("step", "cleanup"))
    test = project.pytest().tests["T"]
    assert [test["status"], *(step["status"] for step in test["steps"])] == ["failed", "passed", "skipped", "passed"]


def test_a_secret_is_known_before_its_test_runs(project):
    project.write(
        "a.aite", 'test "A"\nstep "S"\nverify "${env.KEY}" equals:"x"\ntest "B"\nstep "S"\nset a "${secret.KEY}"'
    )
    project.write("test_b.py", "import os, pytest\ndef test_skip():\n    pytest.skip(os.environ['KEY'])")
    outcome = project.pytest("-rs", env={"KEY": "tulip-42"})
    assert (outcome.output.count("[secret]"), outcome.output.count("tulip")) == (3, 0)


def test_strict_fails_a_warning(project):
    project.write("a.aite", f'test "T"\n{PASS}sleep 1ms')
    assert "a.aite:5: sleep 1ms" in (lenient := project.pytest()).output
    assert (lenient.code, lenient.statuses) == (0, {"T": "passed"})
    strict = project.pytest("--aite-strict")
    assert (strict.code, strict.statuses) == (1, {"T": "failed"})


def test_hooks(suite):
    suite.write(
        "conftest.py",
        """
        import json
        heard = []

        def pytest_aite_step_finished(item, step):
            heard.append(f"step {step.status}")

        def pytest_aite_test_finished(item, result):
            heard.append(f"{item.name} {result.status}")

        def pytest_aite_run_finished(run, folder):
            (folder / "heard.json").write_text(json.dumps([*heard, len(run.tests)]))
        """,
    )
    heard = json.loads((suite.pytest("-x").results / "latest" / "heard.json").read_text())
    assert heard == ["step passed", "First passed", "step failed", "Second (b):c failed", 2]


def test_results_that_cannot_be_written_are_an_error(suite):
    suite.write("blocked", "a file")
    outcome = suite.pytest("--aite-results=blocked/results", "-k", "First")
    assert outcome.code != 0
    assert "the results cannot be written" in outcome.output


@pytest.mark.parametrize("option", ["--aite-timeout=5", "--aite-base-url=localhost:8000", "--aite-shots=none"])
def test_a_bad_option_is_a_usage_error(suite, option):
    outcome = suite.pytest(option)
    assert outcome.code == 4
    assert option.partition("=")[0] in outcome.output


@pytest.mark.slow
def test_a_project_with_no_scripts_imports_and_starts_nothing(project):
    project.write(
        "test_plain.py",
        """
        import sys, threading

        def test_plain():
            watched = ("pytest_aite.", "pydantic", "mycdp", "websockets")
            light = ("", ".fixtures", ".hooks", ".options", ".plain_imports", ".stash_keys", ".state")
            loaded = {name for name in sys.modules if name.startswith(watched)}
            assert loaded == {f"pytest_aite.plugin{part}" for part in light}
            assert threading.active_count() == 1
        """,
    )
    outcome = project.pytest(base_url=False, env=COLD)
    assert outcome.code == 0, outcome.output
    assert not outcome.results.exists()


@pytest.mark.slow
def test_collection_does_not_load_the_protocol(suite):
    suite.write(
        "conftest.py", "import sys\ndef pytest_collection_finish():\n    print('loaded', 'mycdp' in sys.modules)"
    )
    assert "loaded False" in suite.pytest("--collect-only", "-s", env=COLD).output
