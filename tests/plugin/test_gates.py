"""What decides a pipeline's colour: exit codes, and the settings that pytest finds."""

import json
import shutil

import pytest

from pytest_aite.plugin.options import pytest_addoption
from pytest_aite.report import folders
from pytest_aite.support.arguments import TAKE_A_VALUE
from tests.helpers.project import AITE

WARNS = 'test "T"\nstep "S"\nsleep 1ms\nset a "1"\nverify "${a}" equals:1\n'


@pytest.mark.parametrize("option", ["--aite-results", "--aite-chrome", "PYTEST_ADDOPTS"])
def test_a_path_after_a_space_does_not_drop_the_projects_settings(project, tmp_path, option):
    project.write("pytest.ini", "[pytest]\naddopts = --aite-strict\n")
    project.write("a.aite", WARNS)
    (outside := tmp_path / "outside").mkdir()
    in_environment = {option: f"--aite-results {outside}"} if option.isupper() else None
    outcome = project.pytest(*([] if in_environment else [option, outside]), env=in_environment)
    assert (outcome.code, f"rootdir: {project.folder}\n" in outcome.output) == (1, True), outcome.output
    assert outcome.output.count("test session starts") == 1


def test_each_option_with_a_value_is_known_as_such():
    class Parser:
        def __init__(self):
            self.with_value = set()

        def getgroup(self, *_):
            return self

        def addoption(self, name, action=None, **_):
            self.with_value |= set() if action else {name}

    pytest_addoption(parser := Parser())
    assert parser.with_value == TAKE_A_VALUE


def test_a_merge_fails_for_a_shard_in_which_only_a_plain_test_failed(project):
    project.write("a.aite", WARNS)
    project.write("test_plain.py", "def test_plain():\n    assert False\n")
    codes = []
    for selected in ("a.aite", "-ktest_plain"):
        project.pytest(selected, "--aite-results=shards")
        codes.append(project.execute([*AITE, "report", "merge", "shards"]).code)
    assert codes == [0, 1]


def test_a_merge_writes_the_lock_entries_of_each_shard(project, tmp_path):
    tests = (f'test "{name}"\nstep "S"\nhover text:"{name}"\nverify title:T\n' for name in ("One", "Two"))
    project.write("a.aite", 'start "file:a.html"\n' + "".join(tests))
    project.write("a.html", "<title>T</title><button>One</button><button>Two</button>")
    lock = project.folder / "a.aite.lock.json"
    for name in ("One", "Two"):
        project.pytest(f"a.aite::{name}", "--aite-results=shards", "--aite-shots=failures")
        lock.unlink()
    merged = project.execute([*AITE, "report", "merge", "shards"])
    assert (merged.code, len(json.loads(lock.read_text())["targets"])) == (0, 2)

    stored = next(project.folder.glob("shards/2*/run.json"))
    stored.write_text(stored.read_text().replace(lock.name, f"../{lock.name}"))
    assert "is no JSON file inside the project" in project.execute([*AITE, "report", "merge", stored]).output
    assert not (tmp_path / lock.name).exists()


def test_by_default_only_runs_that_were_made_under_that_default_are_pruned(project):
    project.write("a.aite", WARNS)
    made = (project.pytest().results / "latest").resolve()
    copies = [made.with_name(f"20200101-0000{second:02}-abcdef") for second in range(folders.DEFAULT_KEEP_RUNS + 3)]
    for copy in copies:
        shutil.copytree(made, copy)
    (copies[0] / ".prunable").unlink()
    (copies[1] / "verdicts").mkdir()
    project.write("aite.config.json", '{"keep_runs": "all"}')
    project.pytest()
    assert all(copy.exists() for copy in copies)
    project.write("aite.config.json", "{}")
    project.pytest()
    assert [copy for copy in copies if not copy.exists()] == copies[2:6]


def test_pytest_repeat_and_a_projects_own_parameters_reach_scripts(project):
    project.write(
        "conftest.py",
        """
        def pytest_generate_tests(metafunc):
            if "size" in metafunc.fixturenames:
                metafunc.parametrize("size", [1, 2])
        """,
    )
    project.write("a.aite", f'{WARNS}test "Sized"\nneeds fixture size\nstep "S"\nverify "${{size}}" equals:1\n')
    assert project.pytest().statuses == {"T": "passed", "Sized (1)": "passed", "Sized (2)": "failed"}
    repeated = project.pytest("-p", "pytest_repeat", "--count=2", "-k", "not Sized")
    assert [test["id"] for test in repeated.run["tests"]] == ["a.aite::T (1-2)", "a.aite::T (2-2)"]
