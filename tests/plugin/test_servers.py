"""The config's `server`."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request

import psutil
import pytest

from pytest_aite.config.servers import WebServer
from pytest_aite.plugin.servers import Servers
from pytest_aite.support.secrets import Secrets
from tests.helpers.project import PYTEST

APP = """
import http.server, os, subprocess, sys, traceback
helper = subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 600 & echo $! >> pids"], start_new_session=True)
helper.wait()
print(os.getpid(), file=open("pids", "a"), flush=True)
print("started with", os.environ.get("API_TOKEN"))

class Pages(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/exit":
            print("out of memory")
            os._exit(3)
        if self.path == "/broken":
            print("KeyError: 'price', with", os.environ["API_TOKEN"], file=sys.stderr)
        self.send_response({"/": 404, "/broken": 500}.get(self.path, 200))
        self.end_headers()

http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Pages).serve_forever()
"""
TOKEN = "tok-4f9a77c1e2"  # pragma: allowlist secret


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def server(**more):
    port = free_port()
    command = f"{sys.executable} app.py {port}"
    return {"command": command, "url": f"http://127.0.0.1:{port}/", "cwd": "web", "env": {"API_TOKEN": TOKEN}} | more


def set_up(project, servers, *paths):
    project.write("web/app.py", APP)
    project.write("aite.config.json", json.dumps({"server": servers}))
    project.write(
        "a.aite", "".join(f'test "T{at}"\nstep S\nrequest GET {path} status:200\n' for at, path in enumerate(paths))
    )


def started(project):
    pids = project.folder / "web" / "pids"
    return list(map(int, pids.read_text().split())) if pids.exists() else []


def alive(project):
    return [pid for pid in started(project) if psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"]


def test_a_failure_shows_what_the_server_printed_meanwhile(project):
    set_up(project, server(), "/fine", "/broken")
    outcome = project.pytest(base_url=False)
    assert (outcome.statuses, alive(project)) == ({"T0": "passed", "T1": "failed"}, []), outcome.output
    report = (outcome.results / "latest" / "report.html").read_text()
    for text in (outcome.output, outcome.tests["T1"]["server_output"], report.replace("&#39;", "'")):
        assert ("| KeyError: 'price', with [secret]" in text, "/fine HTTP" in text, TOKEN in text) == (
            True,
            False,
            False,
        ), text


@pytest.mark.slow
def test_several_start_once_for_all_workers(project):
    api = server()
    set_up(project, [server(), api], *["/a", f"{api['url']}b"] * 3)
    outcome = project.pytest("-p", "xdist", "-n", "2", base_url=False)
    assert (outcome.code, len(started(project)), alive(project)) == (0, 4, []), outcome.output


@pytest.mark.slow
def test_it_starts_only_for_a_test_that_needs_it(project):
    set_up(project, server(), "/answer")
    project.write("test_plain.py", "def test_plain(): assert 1 + 1 == 2")
    project.write("page.html", "<p>Here")
    project.write("b.aite", 'test "Local"\nstart "file:page.html"\nstep S\nverify text:Here')
    runs = [project.pytest("--collect-only", base_url=False), project.pytest("-k", "not T0", base_url=False)]
    assert ([one.code for one in (*runs, project.pytest("a.aite"))], started(project)) == ([0, 0, 0], [])


@pytest.mark.slow
def test_a_fixture_of_the_session_can_ask_for_it(project):
    set_up(project, server())
    test = (
        "import urllib.request\ndef test_it(aite_server): assert urllib.request.urlopen(aite_server + "
        "'a').close() is None"
    )
    project.write("test_seed.py", test)
    assert (project.pytest("test_seed.py", base_url=False).code, len(started(project)), alive(project)) == (0, 2, [])


def test_one_that_is_already_answering_is_used_only_with_reuse(project, site):
    set_up(project, server(url=site), "/answer")
    refused = project.pytest(base_url=False)
    set_up(project, server(url=site, reuse=True), "/answer")
    assert (refused.code, "is already answering" in refused.output) == (1, True)
    assert (project.pytest(base_url=False).code, started(project)) == (0, [])


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (
            {"command": "echo no module django; exit 7"},
            "has exited with status 7\nThe end of its log:\n| no module django",
        ),
        (
            {"command": "echo $$ > pids; echo migrating; exec sleep 600", "timeout": "1s"},
            "within 1s: Connection refused",
        ),
        ({"cwd": "nowhere"}, "cannot be started: [Errno 2] No such file or directory"),
        ({"env": {"A": "${secret.NOT_SET}"}}, "needs the environment variable NOT_SET"),
    ],
    ids=["exits", "silent", "no folder", "no variable"],
)
def test_one_that_does_not_start_stops_the_run(project, more, words):
    set_up(project, server(**more), "/a", "/b")
    outcome = project.pytest(base_url=False)
    assert (outcome.code, list(outcome.tests), words in outcome.output, alive(project)) == (1, ["T0"], True, [])


@pytest.mark.slow
def test_one_that_exits_later_stops_the_run(project):
    set_up(project, server(), "/exit", "/a", "/b")
    script = (project.folder / "a.aite").read_text()
    project.write("a.aite", script.replace('test "T1"', 'cleanup "Let it be noticed"\nsleep 2s\ntest "T1"'))
    outcome = project.pytest(base_url=False)
    assert (outcome.code, list(outcome.tests), alive(project)) == (1, ["T0", "T1"], [])
    assert "has exited with status 3" in outcome.tests["T1"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize("number", ["SIGINT", "SIGKILL"])
def test_it_ends_however_the_run_does(project, number, workers):
    set_up(project, server())
    project.write("a.aite", 'test "T"\nstep S\nrequest GET /a status:200\nsleep 20s')
    command = [*PYTEST, "-p", "xdist", "-n", workers]
    with subprocess.Popen(command, cwd=project.folder, env=project.env, stdout=subprocess.DEVNULL) as run:
        while len(started(project)) < 2:
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.Signals[number])
    deadline = time.monotonic() + 30 * (number == "SIGKILL")
    while alive(project) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert alive(project) == []


def test_a_secret_that_only_another_worker_knows_is_hidden(project):
    project.write("web/app.py", APP)
    config, workers = WebServer(**server()), [Secrets(), Secrets()]
    first, second = (Servers(project.folder, f"{os.getpid()}-shared", os.getpid(), one) for one in workers)
    try:
        for servers in (first, second):
            servers.start([config])
        workers[0].add("typed-by-the-first")
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{config.url}typed-by-the-first").close()
        assert "GET /[secret] HTTP" in second.output_in_test()
    finally:
        first.stop()
