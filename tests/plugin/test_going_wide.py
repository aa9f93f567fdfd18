"""Remote workers, shards, reruns and time limits."""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import sys

import pytest

from tests.helpers.project import AITE
from tests.helpers.viewing import viewing

pytestmark = pytest.mark.slow

SUITE = """
start "/windows.html"
test "Saves"
  step "Save"
    click role:link name:"Save note"
    verify download name~:"note"
test "Fails"
  step "Look"
    hover role:button name:"Confirm"
    verify role:button name:"Confirm" disabled timeout:100ms
test "Passes"
  step "Look"
    hover role:button name:"Confirm"
    verify role:button name:"Confirm" enabled
"""
STATUSES = {"Saves": "passed", "Fails": "failed", "Passes": "passed"}


def files_of(outcome):
    named = set(re.findall(r'"((?:shots|downloads|traces)/[^"]+)"', json.dumps(outcome.run)))
    folder = (outcome.results / "latest").resolve()
    assert named == {str(path.relative_to(folder)) for path in folder.glob("*/*/*")}
    return {name: (folder / name).read_bytes() for name in named}


@contextlib.contextmanager
def socket_worker(folder, env):
    """It cannot see the project's folder, which is an empty one in its own mount namespace."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    folder.mkdir()
    hide = ["unshare", "--map-root-user", "--mount", "sh", "-ec", 'mount -t tmpfs none ../project; exec "$@"', "sh"]
    command = [*hide * (sys.platform == "linux"), sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Entering Accept loop" in line for line in server.stdout)
            yield f"--tx=socket={address}"
        finally:
            server.kill()


def test_workers_near_and_far_give_what_one_process_gives(project, tmp_path):
    lock = project.write("scripts/a.aite", SUITE).with_name("a.aite.lock.json")
    alone = project.pytest()
    locked, files = lock.read_text(), files_of(alone)
    assert len(json.loads(locked)["targets"]) == 3
    with socket_worker(tmp_path / "one", project.env) as one, socket_worker(tmp_path / "two", project.env) as two:
        for workers in (["-n2"], ["-d", one, two, "--rsyncdir=.", "-Wignore::DeprecationWarning"]):
            lock.unlink()
            shutil.rmtree(alone.results)
            outcome = project.pytest("-p", "xdist.plugin", *workers, str(lock.parent))
            assert "1 failed, 2 passed" in outcome.output, outcome.output
            assert outcome.statuses == STATUSES
            assert len(list(outcome.results.glob("2*"))) == len(list(outcome.results.glob("2*/report.html"))) == 1
            assert lock.read_text() == locked
            found = files_of(outcome)
            assert found.keys() == files.keys()
            assert all(data.startswith((b"\x89PNG", b"made here", b"<!doctype html>")) for data in found.values())
    assert all(list((tmp_path / name).rglob("*.png")) for name in ("one", "two"))


@pytest.fixture
def shards(project):
    """As GitLab unpacks them: into one folder."""
    project.write("a.aite", SUITE)
    for group in "12":
        project.pytest("-p", "pytest_split.plugin", "--splits=2", f"--group={group}", "--aite-results=shards")
    return project


def test_shards_are_merged(shards):
    for sources in (["shards"], [*map(str, (shards.folder / "shards").iterdir())]):
        merged = shards.execute([*AITE, "report", "merge", *sources, "--expect=2"])
        assert (merged.code, merged.statuses) == (1, STATUSES)
        assert "runs: 2, tests: 3, failed: 1" in merged.output
        assert len(files_of(merged)) == 8
    with viewing(merged.results / "latest" / "report.html") as viewer:
        assert viewer.value_of("document.querySelector('h1').innerText") == "1 of 3 tests failed"
        assert viewer.count_pictures(".strip img") == 6

    shards.pytest("-k", "Fails", "--aite-results=again")
    twice = shards.execute([*AITE, "report", "merge", "results/latest", "shards", "again"])
    assert "runs: 3, tests: 4, failed: 2\ntests that are in several runs, and listed for each: 1" in twice.output
    assert len(files_of(twice)) == 11


def test_a_missing_shard_is_never_passed_over(shards):
    def refusal(*arguments):
        outcome = shards.execute([*AITE, "report", "merge", *arguments])
        assert (outcome.code, outcome.results.exists()) == (1, False)
        return outcome.output

    assert "3 runs were expected, and 2 were found" in refusal("shards", "--expect=3")
    assert "there is no absent" in refusal("shards", "absent")
    shards.write("bad.aite", "nonsense")
    shards.pytest("--aite-results=broken")
    told = shards.execute([*AITE, "report", "merge", "broken", "--results=merged"]).output
    assert "may lack tests: 1\nscripts that could not be read: 1" in told
    next((shards.folder / "shards").glob("2*/run.json")).unlink()
    assert "has no run.json, so that run was killed" in refusal("shards")


def test_a_folder_that_is_called_merge_is_still_reported_on(project):
    project.write("a.aite", SUITE)
    project.pytest("-k", "Passes", "--aite-results=merge")
    assert re.fullmatch(r".*/merge/[\w-]+/report.html\n", project.execute([*AITE, "report", "merge"]).output)


@pytest.mark.parametrize("workers", [(), ("-p", "xdist.plugin", "-n1")], ids=["alone", "xdist"])
def test_a_rerun_keeps_the_attempts_that_failed(project, workers):
    project.write(
        "conftest.py",
        "import pytest\nTITLES = ['About us', 'No', 'Never']\ntitle = pytest.fixture(lambda: TITLES.pop())",
    )
    look = 'start "/about.html"\nstep "Look"\nverify title:"{}" timeout:200ms\n'
    project.write(
        "a.aite", f'test "Flaky"\nneeds fixture title\n{look.format("${title}")}test "Bad"\n{look.format("x")}'
    )
    outcome = project.pytest(*workers, "-p", "pytest_rerunfailures", "--reruns=2", "--junitxml=junit.xml")
    assert outcome.code == 1, outcome.output
    assert outcome.statuses == {"Flaky": "passed", "Bad": "failed"}
    attempts = outcome.tests["Flaky"]["earlier_attempts"]
    assert [attempt["steps"][1]["commands"][0]["wanted"] for attempt in attempts] == ["Never", "No"]
    assert len(files_of(outcome)) == 17
    assert '<property name="aite-reruns" value="2"' in (project.folder / "junit.xml").read_text()
    with viewing(outcome.results / "latest" / "report.html") as viewer:
        shown = viewer.value_of("document.body.innerText")
    assert re.search(r"(?si)2 run again.*Passed only when run again.*Flaky.*attempt 3.*Attempt 2 failed", shown)


def test_a_time_limit_fails_one_test_and_no_more(project):
    stuck = 'test "Stuck"\nstep "Wait"\nwait text:"Never" timeout:5m\n'
    project.write("a.aite", SUITE.replace('test "Fails"', f'{stuck}test "Fails"'))
    limit = "item.add_marker(pytest.mark.timeout(3 if item.name == 'Stuck' else 0))"
    project.write("conftest.py", f"import pytest\ndef pytest_itemcollected(item): {limit}")
    outcome = project.pytest("-p", "pytest_timeout")
    assert outcome.statuses == STATUSES | {"Stuck": "failed"}
    assert "Timeout" in outcome.tests["Stuck"]["message"]
    assert "failed" in [step["status"] for step in outcome.tests["Stuck"]["steps"]]
