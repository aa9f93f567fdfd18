"""Firefox is found, keeps to itself, and leaves nothing behind."""

import json
import shutil
import socketserver
import subprocess
import threading
from pathlib import Path

import psutil
import pytest
from websockets.sync.client import connect

from pytest_aite.browser.errors import LaunchError
from pytest_aite.config import AiteConfig
from pytest_aite.drivers.firefox.finding import find_firefox
from pytest_aite.drivers.launcher import firefox_launch
from tests.helpers.inside import chrome_of
from tests.helpers.project import AITE, PYTEST
from tests.helpers.systems import is_alive, wait_until, write_program

SCRIPT = 'test "T"\nstart "/about.html"\nstep "S"\nverify title:"About us"\n'
REPORTER = """
import pathlib

def pytest_aite_step_finished(item):
    scratch = item.funcargs["aite"]._runner.commands.session.browser.driver.process.watched.scratch
    pathlib.Path("scratch.partial").write_text(str(scratch))
    pathlib.Path("scratch.partial").rename("scratch")
"""


def test_a_named_firefox_comes_first_and_must_exist(tmp_path, monkeypatch):
    on_path, named = (write_program(tmp_path / folder / "firefox-esr") for folder in ("bin", "own"))
    monkeypatch.setenv("PATH", str(on_path.parent))
    monkeypatch.delenv("AITE_FIREFOX", raising=False)
    assert [Path(find_firefox(None, given)) for given in (None, str(named))] == [on_path, named]
    monkeypatch.setenv("AITE_FIREFOX", "nothing")
    with pytest.raises(LaunchError, match="AITE_FIREFOX names nothing, which is not an executable"):
        find_firefox(None, str(named))


def test_firefox_is_found_where_windows_installs_it(tmp_path, monkeypatch):
    program = tmp_path / "Mozilla Firefox" / "firefox.exe"
    program.parent.mkdir()
    program.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    assert Path(find_firefox(None, None)) == program


@pytest.mark.parametrize("given", ["{", "[]", '{"a": 1.5}', '{"a": null}'])
def test_preferences_that_firefox_cannot_hold_are_refused(monkeypatch, given):
    monkeypatch.setenv("AITE_FIREFOX_PREFS", given)
    with pytest.raises(LaunchError, match="AITE_FIREFOX_PREFS must be a JSON object"):
        firefox_launch(AiteConfig())


@pytest.mark.parametrize("words", ["No profile for you", ""])
def test_a_firefox_that_ends_at_once_is_reported_with_its_words(project, tmp_path, words):
    program = write_program(tmp_path / "firefox", f"raise SystemExit({words!r})") if words else shutil.which("false")
    project.write("a.aite", SCRIPT)
    outcome = project.pytest("--aite-browser=firefox", f"--aite-firefox={program}")
    assert (outcome.code, "ended at once" in outcome.output, words in outcome.output) == (1, True, True)


def test_the_doctor_checks_firefox_and_fails_only_if_it_is_used(project):
    project.use_the_shell()
    assert "ok    a click in Firefox: it reached a page" in project.execute([*AITE, "doctor"]).output
    missing = {"AITE_FIREFOX": "nothing"}
    assert project.execute([*AITE, "doctor"], missing).code == 0
    project.write("aite.config.json", json.dumps({"variants": {"one": {}, "two": {"browser": "firefox"}}}))
    outcome = project.execute([*AITE, "doctor"], missing)
    assert (outcome.code, "FAIL  Firefox: AITE_FIREFOX names nothing" in outcome.output) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [False, True])
def test_nothing_is_left_when_the_runner_ends(project, is_killed):
    project.write("conftest.py", REPORTER)
    project.write("a.aite", SCRIPT + ('wait text:"Never" timeout:2m' if is_killed else "sleep 1s"))
    command = [*PYTEST, f"--aite-base-url={project.site}", "--aite-browser=firefox"]
    with subprocess.Popen(command, cwd=project.folder, env=project.env, stdout=subprocess.DEVNULL) as runner:
        wait_until((project.folder / "scratch").exists)
        started = psutil.Process(runner.pid).children(recursive=True)
        if is_killed:
            runner.kill()
    assert len(started) > 3
    wait_until(lambda: not any(map(is_alive, started)))
    assert not Path((project.folder / "scratch").read_text()).exists()


@pytest.mark.slow
def test_the_port_is_on_loopback_and_takes_no_page_and_no_second_session(aite):
    aite.use(browser="firefox")
    aite.do('goto "/about.html"')
    process = chrome_of(aite).process
    started = psutil.Process(process.watched.pid).children(recursive=True)
    listening = {one.laddr for each in started for one in each.net_connections() if one.status == psutil.CONN_LISTEN}
    assert {address.ip for address in listening} <= {"127.0.0.1", "::1"}
    assert {address.port for address in listening} == {process.port()}
    url = f"ws://127.0.0.1:{process.port()}/session"
    opens = """(url) => new Promise((done) =>
        Object.assign(new WebSocket(url), {onopen: () => done(1), onerror: () => done(0)}))"""
    assert aite.evaluate(opens, url) == 0
    with connect(url, proxy=None) as other:
        other.send(json.dumps({"id": 1, "method": "session.new", "params": {"capabilities": {}}}))
        assert json.loads(other.recv(30))["error"] == "session not created"


@pytest.mark.slow
def test_firefox_sends_nothing_of_its_own(project):
    asked = []

    class Proxy(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline().decode())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = dict(zip(("", "_port"), proxy.server_address, strict=True))
        preferences = {f"network.proxy.{kind}{end}": one for kind in ("http", "ssl") for end, one in address.items()}
        preferences |= {"network.proxy.type": 1, "network.dns.disabled": True}
        # The last line shows that the proxy would have heard it.
        project.write("a.aite", f'{SCRIPT}sleep 25s\ngoto "http://last.test/"')
        project.pytest(
            "--aite-browser=firefox", "--aite-no-probes", env={"AITE_FIREFOX_PREFS": json.dumps(preferences)}
        )
        proxy.shutdown()
    assert set(asked) == {"GET http://last.test/ HTTP/1.1\r\n"}
