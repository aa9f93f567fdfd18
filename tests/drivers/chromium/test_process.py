"""Chrome is found, started once, and leaves nothing behind."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.arguments import command_line
from pytest_aite.drivers.chromium.finding import find_chrome
from tests.helpers.project import PYTEST, SHELL
from tests.helpers.systems import wait_until, windows_lacks, write_program

SCRIPT = 'test "T"\nstart "/about.html"\nstep "S"\nverify title:"About us"\n'
REPORTER = """
import pathlib

def pytest_aite_step_finished(item):
    scratch = item.funcargs["aite"]._runner.commands.session.browser.driver.process.scratch
    pathlib.Path("scratch.partial").write_text(str(scratch))
    pathlib.Path("scratch.partial").rename("scratch")
"""


def processes_using(scratch):
    everyone = psutil.process_iter(["cmdline"])
    return [process for process in everyone if str(scratch) in " ".join(process.info["cmdline"] or [])]


@pytest.mark.slow
@pytest.mark.parametrize("ending", [None, "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("browser", [[], [f"--aite-chrome={SHELL}"]], ids=["full", "shell"])
def test_nothing_is_left_after_any_ending(project, ending, browser):
    ending = ending and signal.Signals[ending]
    project.write("conftest.py", REPORTER)
    project.write("a.aite", SCRIPT + ('wait text:"Never" timeout:2m' if ending else "sleep 1s"))
    command = [*PYTEST, f"--aite-base-url={project.site}", *browser]
    with subprocess.Popen(
        command,
        cwd=project.folder,
        env=project.env,
        stdout=subprocess.PIPE,
        start_new_session=True,
        # A test run under nohup inherits an ignored SIGHUP.
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as runner:
        wait_until((project.folder / "scratch").exists)
        scratch = Path((project.folder / "scratch").read_text())
        if ending:
            assert (scratch / "extension" / "bridge.json").exists() != bool(browser)
            assert len(processes_using(scratch)) > 2
            # As a terminal does, to the whole group.
            os.killpg(runner.pid, ending)
        output = runner.communicate(timeout=120)[0].decode()
    if ending in (None, signal.SIGINT, signal.SIGTERM):
        assert runner.returncode == (2 if ending else 0), output
        assert not scratch.exists()
        run = json.loads((project.folder / "results" / "latest" / "run.json").read_text())
        assert (run["interrupted"], run["tests"][0]["status"]) == ((True, "failed") if ending else (False, "passed"))
    wait_until(lambda: not scratch.exists() and not processes_using(scratch))


@pytest.mark.slow
@pytest.mark.parametrize(("kill", "finished"), [("kill", 1), ("killpg", 1), ("killpg", 0)])
def test_sigterm_under_xdist_writes_what_ran(project, kill, finished):
    project.write("conftest.py", "def pytest_aite_step_finished(item): open(item.name, 'w').close()")
    project.write(
        "a.aite", SCRIPT * finished + 'test "Stuck"\nstart "/about.html"\nstep "S"\nwait text:"No" timeout:10m'
    )
    command = [*PYTEST, f"--aite-base-url={project.site}", "-p", "xdist.plugin", "-n1"]
    options = {"cwd": project.folder, "env": project.env, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(command, **options) as runner:
        wait_until((project.folder / "Stuck").exists)
        started = psutil.Process(runner.pid).children(recursive=True)
        getattr(os, kill)(runner.pid, signal.SIGTERM)
        output = runner.communicate(timeout=120)[0].decode()
    run = json.loads((project.folder / "results" / "latest" / "run.json").read_text())
    assert (runner.returncode, run["interrupted"]) == (2, True), output
    assert [test["name"] for test in run["tests"] if test["status"] == "passed"] == ["T"] * finished
    wait_until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in started))


def test_a_forked_child_is_still_ended_by_sigterm(project):
    project.write("a.aite", 'test "T"\nstep "S"\nset a "1"\nverify "${a}" equals:1')
    project.write(
        "test_fork.py",
        """
        import multiprocessing, time

        def test_it():
            fork = multiprocessing.get_context("fork")
            started = fork.Event()
            child = fork.Process(target=lambda: (started.set(), time.sleep(60)))
            child.start()
            started.wait()
            child.terminate()
            child.join()
            assert child.exitcode == -15
        """,
    )
    assert "2 passed" in project.pytest("-Wignore::DeprecationWarning").output


@pytest.mark.smoke
def test_one_chrome_serves_the_run_with_a_fresh_context_for_each_test(project):
    project.write("conftest.py", REPORTER + "    pathlib.Path(scratch.name).touch()\n")
    project.write(
        "a.aite",
        """
        start "/network.html"
        test "Sets a cookie"
          step "S"
            goto "/answer?h=Set-Cookie: who=ann"
            request GET "/echo" as:reply
            verify "${reply.headers}" contains:"who=ann"
        test "Has none"
          step "S"
            request GET "/echo" as:reply
            verifyNot "${reply.headers}" contains:"who=ann"
        """,
    )
    assert project.pytest().code == 0
    assert len(list(project.folder.glob("aite-*"))) == 1


@pytest.mark.slow
def test_chrome_asks_for_nothing_past_loopback(project):
    project.write("a.aite", SCRIPT + "sleep 3s")
    log = project.folder / "net.json"
    assert project.pytest(env={"AITE_CHROME_ARGS": f"{project.env['AITE_CHROME_ARGS']} --log-net-log={log}"}).code == 0
    hosts = set(re.findall(r'"url":"(?:https?|wss?)://([^/:"]+)', log.read_text()))
    assert "127.0.0.1" in hosts
    assert [host for host in hosts if not host.startswith("127.")] == []


def test_with_no_chrome_a_test_fails_and_says_how_to_install_it(project):
    project.write("a.aite", SCRIPT.replace("\n", '\nxfail "no excuse"\n', 1))
    outcome = project.pytest("--aite-chrome=/no/such/chrome")
    assert (outcome.code, outcome.statuses) == (1, {"T": "failed"})
    assert "--aite-chrome names /no/such/chrome" in outcome.output
    assert "Install one with" in outcome.output
    assert ".py:" not in outcome.output


def test_a_chrome_that_ends_at_once_is_quoted(project):
    project.write("a.aite", SCRIPT)
    project.write("chrome", "#!/bin/sh\necho 'Missing X server' >&2\n").chmod(0o755)
    outcome = project.pytest(env={"AITE_CHROME": "./chrome"})
    assert outcome.code == 1
    assert "could not be started: it ended at once. It said:\nMissing X server" in outcome.output


def test_chrome_is_sought_in_order(tmp_path, monkeypatch):
    for name in ("option", "variable", "configured", "chromium"):
        write_program(tmp_path / name)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("AITE_CHROME", "variable")
    assert Path(find_chrome("option", "configured")).stem == "option"
    assert Path(find_chrome(None, "configured")).stem == "variable"
    monkeypatch.delenv("AITE_CHROME")
    assert Path(find_chrome(None, "configured")).stem == "configured"
    assert Path(find_chrome(None, None)).stem == "chromium"


@windows_lacks("root user")
@pytest.mark.parametrize("user", [0, 1000])
def test_the_sandbox_is_off_for_root_alone(monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    arguments = command_line(LaunchOptions("chrome", ("--disable-features=Mine",)), Path("profile"))
    assert ("--no-sandbox" in arguments) == (user == 0)
    assert "--disable-background-networking" in arguments
    assert "--disable-popup-blocking" not in arguments
    (features,) = [argument for argument in arguments if argument.startswith("--disable-features")]
    assert {"Mine", "Translate"} <= set(features.split(","))


def test_a_debugging_port_is_refused():
    with pytest.raises(LaunchError, match="--remote-debugging-port"):
        command_line(LaunchOptions("chrome", ("--remote-debugging-port=9222",)), Path("profile"))
