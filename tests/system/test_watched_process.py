"""A browser gets its pipe, and nothing of it outlives its runner. The browser is a fake, so Wine can run these."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from mycdp import browser, runtime

from pytest_aite.browser.errors import ConnectionLost
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.browser import ChromiumBrowser
from pytest_aite.drivers.chromium.process import ChromeProcess
from pytest_aite.support.system import native
from pytest_aite.support.system.watched_process import WatchedProcess
from tests.helpers.systems import IN_OWN_TERMINAL, is_alive, only_on_windows, press_ctrl_c, wait_until, write_program

FAKE = Path(__file__).with_name("fake_browser.py")
RUNNER = """
import os, pathlib, sys, time
from pytest_aite.support.system import native
from pytest_aite.support.system.watched_process import WatchedProcess

ours, theirs = native.socket_pair()
with theirs:
    pipe = theirs if "--remote-debugging-pipe" in sys.argv else None
    watched = WatchedProcess([sys.executable, *sys.argv[2:]], pathlib.Path(sys.argv[1]), os.environ, pipe=pipe)
try:
    print(os.getpid(), flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    ours.sendall(b'{"id": 1, "method": "Still.there"}\\0')
    print(ours.recv(999))
"""


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Waits for the browser and its helper, and gives them."""
    monkeypatch.setenv("PIDS", str(tmp_path / "pids"))

    def processes():
        wait_until((tmp_path / "pids").exists)
        return [psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split()]

    return processes


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch" / "profile").mkdir(parents=True)
    (tmp_path / "scratch" / "profile" / "read-only").touch(0o400)
    return tmp_path / "scratch"


@pytest.fixture
def chrome(tmp_path, started):
    program = write_program(tmp_path / "chrome", FAKE.read_text())
    process = ChromeProcess(LaunchOptions(str(program)))
    yield process
    process.stop()


def drive(process, work):
    async def session():
        driver = ChromiumBrowser(process)
        await driver.connect()
        try:
            return await work(driver)
        finally:
            await driver.close()

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(asyncio.wait_for(session(), 120))


def test_the_driver_talks_over_the_pipe_and_leaves_nothing(chrome, started, tmp_path):
    texts = ["a\r\nb\x1a€", "x" * 3_000_000, *map(str, range(500))]

    async def work(driver):
        replies = await asyncio.gather(*(driver.connection.send(runtime.evaluate(text)) for text in texts))
        return driver.version, [reply["expression"] for reply in replies]

    processes = started()
    assert drive(chrome, work) == ("150.0.0.0", texts)
    chrome.stop()
    assert ((tmp_path / "saved").exists(), chrome.scratch.exists()) == (True, False)
    wait_until(lambda: not any(map(is_alive, processes)))


def test_a_crash_shows_as_the_end_of_the_pipe_though_a_helper_lives(chrome, started):
    _, helper = started()
    with pytest.raises(ConnectionLost):
        drive(chrome, lambda driver: driver.connection.send(browser.crash()))
    assert is_alive(helper)
    chrome.stop()
    wait_until(lambda: not is_alive(helper))


def test_a_program_that_cannot_start_ends_the_pipe_and_logs_why(scratch):
    ours, theirs = native.socket_pair()
    with ours:
        with theirs:
            watched = WatchedProcess(
                [str(scratch / "none"), "--remote-debugging-pipe"], scratch, os.environ, pipe=theirs
            )
        assert ours.recv(1) == b""
        assert " 2] " in watched.log()
    watched.stop()
    assert not scratch.exists()


def test_one_with_no_pipe_runs_in_its_folder_below_the_pid_until_it_is_stopped(scratch, started, tmp_path):
    (tmp_path / "my äpp").mkdir()
    environment = os.environ | {"PYTHONUTF8": "1"}
    watched = WatchedProcess([sys.executable, str(FAKE)], scratch, environment, folder=tmp_path / "my äpp")
    processes = started()
    assert set(processes) <= set(psutil.Process(watched.pid).children(recursive=True))
    assert watched.log().strip() == "started in my äpp"
    watched.stop(waits=False)
    assert not scratch.exists()
    wait_until(lambda: not any(map(is_alive, processes)))


def test_one_with_no_pipe_is_known_to_have_ended(scratch, started):
    watched = WatchedProcess([sys.executable, str(FAKE)], scratch, os.environ)
    processes = started()
    assert watched.is_running()
    for process in reversed(processes):
        process.kill()
    wait_until(lambda: not watched.is_running())
    watched.stop(waits=False)


@pytest.mark.parametrize("arguments", [["--remote-debugging-pipe"], []], ids=["pipe", "no pipe"])
def test_nothing_outlives_a_killed_runner(scratch, started, tmp_path, arguments):
    with subprocess.Popen([sys.executable, "-c", RUNNER, scratch, FAKE, *arguments], stdout=subprocess.PIPE) as runner:
        pid, processes = int(runner.stdout.readline()), started()
        psutil.Process(pid).kill()
    wait_until(lambda: not any(map(is_alive, processes)) and not scratch.exists())
    assert (tmp_path / "saved").exists() == bool(arguments)


def test_ctrl_c_does_not_reach_the_browser_which_cleanups_still_need(scratch, started):
    command = [sys.executable, "-c", RUNNER, scratch, FAKE, "--remote-debugging-pipe"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **IN_OWN_TERMINAL) as runner:
        runner.stdout.readline()
        processes = started()
        press_ctrl_c(runner)
        assert b"Still.there" in runner.stdout.read()
    wait_until(lambda: not any(map(is_alive, processes)) and not scratch.exists())


@only_on_windows
def test_the_job_object_ends_the_browser_even_if_the_watchdog_is_killed(scratch, started):
    watched = WatchedProcess([sys.executable, str(FAKE)], scratch, os.environ)
    processes = started()
    psutil.Process(watched.pid).kill()
    wait_until(lambda: not any(map(is_alive, processes)))
    watched.stop()
    assert scratch.exists(), "only the system can have ended them"
