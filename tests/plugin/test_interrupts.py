"""A signal may land anywhere, and the run must still end in order."""

import os
import signal
import subprocess
import time
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from fixtures.server import serving
from pytest_aite.report.reading import read_run
from pytest_aite.report.store import UnfinishedRun
from pytest_aite.results import RunResult, TestResult
from tests.helpers.project import AITE, PYTEST, Outcome

INTERRUPTED_BETWEEN_LINES = """
    import signal

    def receive():
        signal.raise_signal(signal.SIGINT)

    def test_interrupted():
        # As at the jump that ends a loop. Each such byte leaves eight instructions without a line.
        receive.__code__ = receive.__code__.replace(co_linetable=b"\\xff" * 20)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        receive()
"""


def test_an_interrupt_at_an_instruction_without_a_line_keeps_the_results(project):
    project.write("first.aite", 'test "First"\nstep "S"\nset a "1"\nverify "${a}" equals:1\n')
    project.write("test_second.py", INTERRUPTED_BETWEEN_LINES)
    outcome = project.pytest()
    assert (outcome.code, "Traceback" in outcome.output) == (2, False), outcome.output
    assert (outcome.run["interrupted"], [test["status"] for test in outcome.run["tests"]]) == (True, ["passed"])


SUITE = """
    test "First"
      step "S"
        request GET "/about.html" status:200
    test "Stuck"
      step "S"
        request POST "/echo"
        sleep 1m
      cleanup "Remove"
        request DELETE "/echo"
"""
XDIST = ("-p", "xdist.plugin", "-n1")


def stop_during_second_test(project, number, *options, whole_group=False):
    """After an earlier run that passed. Gives the outcome and the requests that came after the signal."""
    project.write("a.aite", SUITE)
    assert project.pytest("-k", "First").code == 0
    asked = []
    with serving(asked=asked) as url:
        command = [*PYTEST, f"--aite-base-url={url}", *options]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
        with subprocess.Popen(command, cwd=project.folder, env=project.env, **streams) as run:
            outcome = Outcome(0, "", project.folder / "results")
            while run.poll() is None and ("POST /echo" not in asked or "Stuck" not in outcome.tests):
                time.sleep(0.02)
            (os.killpg if whole_group else os.kill)(run.pid, signal.Signals[number])
            outcome.output, outcome.code = run.communicate()[0], run.returncode
    return outcome, asked[2:]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "options", "whole_group"),
    [
        ("SIGINT", (), False),
        ("SIGTERM", (), False),
        ("SIGHUP", (), False),
        ("SIGINT", XDIST, True),
        ("SIGTERM", XDIST, False),
    ],
    ids=["ctrl-c", "sigterm", "sighup", "ctrl-c with xdist", "sigterm with xdist"],
)
def test_a_signal_runs_the_cleanups_and_records_the_running_test(project, number, options, whole_group):
    outcome, asked = stop_during_second_test(project, number, "--junitxml=j.xml", *options, whole_group=whole_group)
    cases = ElementTree.parse(project.folder / "j.xml").iter("testcase")
    assert [(case.get("name"), case.find("error") is not None) for case in cases] == [("First", False), ("Stuck", True)]
    assert (outcome.code, asked, outcome.run["interrupted"]) == (2, ["DELETE /echo"], True), outcome.output
    assert outcome.statuses == {"First": "passed", "Stuck": "failed"}
    assert [step["status"] for step in outcome.tests["Stuck"]["steps"]] == ["failed", "passed"]


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), XDIST], ids=["alone", "xdist"])
def test_what_finished_survives_a_kill(project, options):
    outcome, _ = stop_during_second_test(project, "SIGKILL", *options, whole_group=True)
    assert (outcome.run["interrupted"], outcome.statuses) == (True, {"First": "passed", "Stuck": "failed"})
    assert project.execute([*AITE, "report", "merge", "results/latest", "--results=merged"]).code == 1


def test_a_time_limit_runs_the_cleanups(project):
    project.write("a.aite", SUITE)
    outcome = project.pytest("-p", "pytest_timeout", "--timeout=2")
    assert (outcome.code, outcome.tests["Stuck"]["steps"][-1]["status"]) == (1, "passed")


def test_an_unfinished_run_json_is_whole_after_each_update(tmp_path):
    def result(name):
        return TestResult(id=name, name=name, file="a.aite", line=1)

    now = datetime.now(UTC)
    (folder := tmp_path / "20200101-000000-abcdef").mkdir()
    unfinished = UnfinishedRun(RunResult(id="run", started=now, finished=now, aite_version="0"), folder)
    for finished, running, names in [
        (None, ["long" * 99, "b"], ["long" * 99, "b"]),
        ("b", [], ["b"]),
        (None, ["c"], ["b", "c"]),
        ("d", ["c"], ["b", "d", "c"]),
    ]:
        unfinished.update(finished and result(finished), map(result, running))
        assert [test.name for test in read_run(tmp_path)[0].tests] == names
