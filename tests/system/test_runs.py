"""Whole runs of scripts that need no browser, with all in them that differs by system."""

import contextlib
import json
import subprocess
import sys

import psutil
import pytest

from fixtures.server import serving
from pytest_aite.report.reading import read_run
from pytest_aite.support.system import native
from tests.helpers.project import AITE, PATIENCE, PYTEST, Outcome
from tests.helpers.systems import IN_OWN_TERMINAL, is_alive, press_ctrl_c, shell_line, wait_until
from tests.plugin.test_servers import free_port

pytestmark = pytest.mark.no_browser

PASSES = 'test "T"\nstep "S"\nrequest GET "/about.html" status:200\n'
STUCK = 'test "Stuck"\nstep "S"\nrequest POST "/echo"\nsleep 5m\ncleanup "Remove"\nrequest DELETE "/echo"\n'
STARTS_HELPER = """
import os, subprocess, sys
helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
with open({pids!r} + "~", "w") as file:
    print(os.getpid(), helper.pid, file=file)
os.rename(file.name, {pids!r})
"""
HOLDS_THE_RUN = """
import os, time

def pytest_aite_step_finished():
    open("ran", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.05)
"""
SERVES = "import http.server as http\nhttp.test(http.SimpleHTTPRequestHandler, port=int(sys.argv[1]), bind='127.0.0.1')"


@pytest.fixture
def project(project):
    project.env |= {"PYTEST_ADDOPTS": "-p pytest_aite.plugin", "AITE_CHROME": "/no/such/chrome"}
    return project


@contextlib.contextmanager
def running(project, *command):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=project.folder, env=project.env, **streams, **IN_OWN_TERMINAL) as process:
        try:
            yield process
        finally:
            process.kill()


def outcome_of(project, process):
    output = process.communicate(timeout=PATIENCE)[0]
    return Outcome(process.returncode, output, project.folder / "results")


def processes_in(pids):
    wait_until(pids.exists)
    return [psutil.Process(int(pid)) for pid in pids.read_text().split()]


def test_ids_and_stored_paths_have_slashes_and_aite_run_gives_pytests_status(project):
    project.write("parts/deep/ask.aite", 'step "Ask"\nrequest GET "/answer?status=500" status:200\n')
    script = 'test "CON"\nstep "S"\nrun "..\\\\..\\\\parts\\\\deep\\\\ask.aite"\n' + PASSES.replace(
        '"T"', '"a<b>: c?*|"'
    )
    project.write("scripts/shop/a.aite", script.replace("\n", "\r\n").encode())
    outcome = project.execute([*AITE, "run", "scripts", f"--aite-base-url={project.site}"])
    assert (outcome.code, outcome.statuses) == (1, {"CON": "failed", "a<b>: c?*|": "passed"}), outcome.output
    test = outcome.tests["CON"]
    assert (test["id"], test["file"]) == ("scripts/shop/a.aite::CON", "scripts/shop/a.aite")
    assert outcome.failures["CON"]["file"] == "parts/deep/ask.aite"
    stored = [(outcome.results / "latest" / name).read_bytes() for name in ("run.json", "report.html")]
    assert [b"\r\n" in one for one in stored] == [False, False]


def test_arguments_reach_pytest_as_they_were_given(project):
    project.write("a.aite", PASSES.replace('"T"', '"Tier $"') + PASSES.replace('"T"', '"Tier $$ %PATH%"'))
    outcome = project.execute([*AITE, "run", "a.aite::Tier $$ %PATH%", f"--aite-base-url={project.site}"])
    assert outcome.statuses == {"Tier $$ %PATH%": "passed"}, outcome.output


def test_output_that_is_not_utf_8_gets_escapes_and_keeps_its_lines(project):
    project.write("a.aite", 'test "茶 T"\nstep "S"\nset a "茶"\nverify "${a}" equals:"x"\n')
    project.write("b.aite", 'test "T"\nstep "S"\n茶\n')
    narrow = {"PYTHONIOENCODING": "cp1252"}
    outcome = project.pytest("a.aite", env=narrow)
    assert (outcome.code, outcome.statuses) == (1, {"茶 T": "failed"}), outcome.output
    assert ("\\u8336" in outcome.output, "\\n" in outcome.output.replace("\\u", "")) == (True, False), outcome.output
    linted = project.execute([*AITE, "lint", "b.aite"], narrow)
    assert (linted.code, "Traceback" in linted.output) == (1, False)
    assert ("茶" if sys.platform == "win32" else "\\u8336") in linted.output


@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ((*AITE, "run"), press_ctrl_c),
        ((*AITE, "run"), lambda process: native.terminate(process.pid)),
        ((*PYTEST, "-p", "xdist.plugin", "-n1"), lambda process: native.terminate(process.pid)),
        ((*AITE, "schedule"), lambda process: native.terminate(process.pid)),
    ],
    ids=["ctrl-c", "terminated", "terminated with xdist", "terminated schedule"],
)
def test_a_stopped_run_does_its_cleanups_and_writes_its_results(project, command, stop):
    project.write("a.aite", STUCK)
    asked = []
    with serving(asked=asked) as url, running(project, *command, f"--aite-base-url={url}") as process:
        wait_until(lambda: process.poll() is not None or (asked and read_run(project.folder / "results")[0].tests))
        stop(process)
        outcome = outcome_of(project, process)
    assert (outcome.code, asked) == (2, ["POST /echo", "DELETE /echo"]), outcome.output
    assert (outcome.run["interrupted"], outcome.statuses) == (True, {"Stuck": "failed"})


def test_a_scheduled_run_stops_when_its_budget_is_spent(project):
    project.write("a.aite", STUCK)
    # The budget includes Python's start, which may be slow. So the test itself makes it run out.
    spends = "item.config.pluginmanager.get_plugin('aite-cycle').spend_budget"
    project.write(
        "conftest.py", f"import threading\ndef pytest_runtest_call(item): threading.Timer(3, {spends}).start()"
    )
    outcome = project.execute([*AITE, "schedule", f"--aite-base-url={project.site}"])
    assert (outcome.code, outcome.statuses) == (2, {"Stuck": "failed"}), outcome.output
    assert "The time budget of" in outcome.run["notices"][0]


@pytest.mark.parametrize("is_killed", [False, True], ids=["ended", "killed"])
def test_a_server_and_its_helper_end_with_the_run(project, tmp_path, is_killed):
    port = free_port()
    app = project.write("my web/app.py", STARTS_HELPER.format(pids=str(tmp_path / "pids")) + SERVES)
    server = {"command": shell_line(sys.executable, app, port), "url": f"http://127.0.0.1:{port}/", "cwd": "my web"}
    project.write("aite.config.json", json.dumps({"server": server}))
    project.write("a.aite", 'test "T"\nstep "S"\nrequest GET "/app.py" status:200\n')
    project.write("conftest.py", HOLDS_THE_RUN)
    with running(project, *AITE, "run") as process:
        wait_until(lambda: process.poll() is not None or (project.folder / "ran").exists())
        assert process.poll() is None, process.stdout.read()
        processes = processes_in(tmp_path / "pids")
        process.kill() if is_killed else project.write("go", "")
        outcome = outcome_of(project, process)
    if not is_killed:
        assert (outcome.code, list(map(is_alive, processes))) == (0, [False, False]), outcome.output
    wait_until(lambda: not any(map(is_alive, processes)))


def test_a_check_talks_to_the_runner_prints_and_ends_with_a_killed_run(project, tmp_path):
    starts = STARTS_HELPER.format(pids=str(tmp_path / "pids"))
    bodies = {
        "asks": "print('one\\ntwo ü')\n    test.fail(test.get('word'))",
        "hangs": f"exec({starts!r}, {{}})\n    __import__('time').sleep(600)",
    }
    for name, body in bodies.items():
        project.write(f"scripts/checks/{name}.py", f"def check(test):\n    {body}\n")
    project.write(
        "a.aite", "".join(f'test "{name}"\nstep "S"\nset word "Hi"\ncall {name} timeout:5m\n' for name in bodies)
    )
    assert project.execute([*AITE, "checks", "allow", *bodies]).code == 0
    with running(project, *PYTEST, f"--aite-base-url={project.site}") as process:
        processes = processes_in(tmp_path / "pids")
        process.kill()
    wait_until(lambda: not any(map(is_alive, processes)))
    message = (
        next(test for test in read_run(project.folder / "results")[0].tests if test.name == "asks")
        .steps[0]
        .commands[1]
        .message
    )
    assert message == "asks: Hi\nIt printed:\n  one\n  two ü"


def test_watch_runs_again_restarts_python_without_piling_up_and_ends_on_ctrl_c(project):
    project.write("a.aite", PASSES)
    with running(project, *AITE, "watch", f"--aite-base-url={project.site}") as process:

        def after_saving(name=None, text=""):
            if name:
                project.write(f"{name}~", text).replace(project.folder / name)
            assert any("aite watch: waiting" in line for line in process.stdout)
            (test,) = read_run(project.folder / "results")[0].tests
            return test.name, len(psutil.Process(process.pid).children(recursive=True))

        assert after_saving()[0] == "T"
        assert after_saving("a.aite", PASSES.replace('"T"', '"Saved"'))[0] == "Saved"
        assert after_saving("conftest.py", "A = 1") == after_saving("conftest.py", "A = 22")
        press_ctrl_c(process)
        outcome = outcome_of(project, process)
    assert (outcome.code, "Traceback" in outcome.output) == (0, False), outcome.output
