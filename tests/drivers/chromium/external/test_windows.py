import itertools
import json
import os
import shlex
import time
import urllib.request

import psutil
import pytest
from websockets.sync.client import connect

from fixtures.server import OUTSIDE_HOST
from tests.drivers.chromium.external.conftest import COUNTER
from tests.helpers.project import AITE
from tests.helpers.systems import write_program
from tests.tools.demo.studio import probe

both_ways = pytest.mark.parametrize("way", ["launch", "connect"])
KEY = ("Input.dispatchKeyEvent", {"type": "keyDown", "key": "!", "text": "!"})
FIELD = ("Runtime.evaluate", {"expression": "(field = document.querySelector('input'))?.focus(), field?.value"})
COUNTING = """
    test "Counts"
      step "In the window that is there"
        verify text:"In a frame"
        verify text:"In the shadow"
        type label:"Name" "Mia"
        click role:button name:"Add one"
        verify role:status text:"1"
"""
WINDOWS = """
      step "Windows are tabs"
        click role:button name:"About"
        switchTab new
        verify text:"Version 1"
        switchTab main
        verify label:"Name" value:"Mia"

    test "Counts on"
      step "Add"
        click role:button name:"Add one"
        verify role:status text:"2" timeout:1s

    test "Fails"
      step "Look"
        verify text:"Version 1" timeout:500ms
"""


def pages_of(desktop):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{desktop.address}/json") as reply:
        return [one for one in json.load(reply) if one["type"] == "page"]


def by_hand(page, *commands):
    with connect(page["webSocketDebuggerUrl"], proxy=None) as socket:
        for number, (method, params) in zip(itertools.count(1), commands):
            socket.send(json.dumps({"id": number, "method": method, "params": params}))
            reply = next(one for one in map(json.loads, socket) if one.get("id") == number)
    return reply.get("result", {})


@pytest.mark.slow
@both_ways
def test_a_script_passes_and_fails_when_it_should(desktop, way):
    desktop.use(way)
    outcome = desktop.play(COUNTING + WINDOWS)
    # An app is started for each test, and a running one keeps its state.
    second = "failed" if way == "launch" else "passed"
    assert outcome.statuses == {"Counts": "passed", "Counts on": second, "Fails": "failed"}, outcome.output
    assert outcome.diagnoses["Fails"]["likely"] == "ui"
    assert (outcome.results / "latest" / outcome.failures["Fails"]["picture"]).is_file()
    assert "Version 1" in (outcome.results / "latest" / "report.html").read_text(encoding="utf-8")
    running = [
        one for one in psutil.process_iter(["cmdline"]) if f"--app={desktop.page}" in (one.info["cmdline"] or ())
    ]
    assert way == "connect" or not running


@pytest.mark.slow
@both_ways
def test_repair_and_diagnosis_work(desktop, way):
    desktop.use(way)
    assert desktop.play(COUNTING).code == 0
    desktop.write("app/index.html", COUNTER.replace("Add one", "Add one now"))
    desktop.use(way)
    broken = f'test "Broken"\nstart "{desktop.site}/answer?status=500"\nstep "S"\nverify title:"x"\n'
    outcome = desktop.play(COUNTING + broken)
    assert (outcome.statuses["Counts"], outcome.diagnoses["Broken"]["likely"]) == ("repaired", "http"), outcome.output


@pytest.mark.slow
@both_ways
def test_an_error_page_that_was_there_already_proves_no_absence(desktop, way):
    desktop.use(way, f"{desktop.site}/answer?status=500&body=Sorry")
    outcome = desktop.play('test "T"\nstep "S"\nverify text:"Sorry"\nverify role:alert gone timeout:1s\n')
    assert (outcome.failures["T"]["line"], outcome.failures["T"]["reason"]) == (4, "navigation"), outcome.output


@pytest.mark.slow
@both_ways
def test_nothing_is_absent_from_a_window_whose_page_is_on_its_way(desktop, way):
    desktop.use(way, f"{desktop.site}/answer?wait=2000&body=Late")
    outcome = desktop.play('test "T"\nstep "S"\nverify text:"Late" gone timeout:500ms\n')
    assert outcome.failures["T"]["reason"] == "mismatch", outcome.output


@pytest.mark.slow
def test_a_running_browser_is_never_closed_and_takes_a_persons_input_again(desktop):
    desktop.use("connect")
    outcome = desktop.play(COUNTING + "closeTab\n", "--aite-demo")
    assert (outcome.failures["Counts"]["reason"], desktop.browser.poll()) == ("not-allowed", None), outcome.output
    assert probe(next(outcome.results.glob("latest/videos/*/video.mp4")))[2] == (1280, 720)
    (page,) = pages_of(desktop)
    state = "document.querySelector('input').value.includes('!') + document.documentElement.lastChild.localName"
    focus = ("Runtime.evaluate", {"expression": "document.querySelector('input').focus()"})
    assert by_hand(page, focus, KEY, ("Runtime.evaluate", {"expression": state}))["result"]["value"] == "truebody"
    assert "leave out -n" in desktop.play(COUNTING, "-p", "xdist", "-n1").output


@pytest.mark.slow
def test_a_page_that_comes_back_from_the_cache_takes_input_too(desktop):
    desktop.use("connect", f"{desktop.site}/answer?body=<input>")
    assert (
        desktop.play(f'test "T"\nstep "S"\ntype css:input "a"\ngoto "{desktop.site}/shop.html"\nverify css:body\n').code
        == 0
    )
    by_hand(pages_of(desktop)[0], ("Runtime.evaluate", {"expression": "history.back()"}))
    deadline = time.monotonic() + 30
    while by_hand(pages_of(desktop)[0], FIELD).get("result", {}).get("value") != "a":
        assert time.monotonic() < deadline
    assert "!" in by_hand(pages_of(desktop)[0], KEY, FIELD)["result"]["value"]


@pytest.mark.slow
def test_a_tab_on_a_host_that_is_not_allowed_is_left_alone(desktop):
    theirs = desktop.site.replace("127.0.0.1", OUTSIDE_HOST) + "/about.html"
    desktop.use("connect", theirs)
    outcome = desktop.play(f'test "T"\nstart "{desktop.site}/shop.html"\nstep "S"\nverify url~:"shop"\n')
    assert outcome.code == 0, outcome.output
    assert theirs in [page["url"] for page in pages_of(desktop)]


@pytest.mark.smoke
@both_ways
def test_snapshot_reads_the_window(desktop, way):
    desktop.use(way)
    outcome = desktop.execute([*AITE, "snapshot"])
    assert (outcome.code, 'role:button name:"Add one"' in outcome.output) == (0, True), outcome.output
    if way == "connect":
        assert by_hand(pages_of(desktop)[0], FIELD, KEY, FIELD)["result"]["value"] == "!"


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"launch": "no-such-app ."}, "no-such-app, which is not an executable"),
        ({"launch": "./broken"}, "it ended at once. It said:\nIt broke"),
        ({"launch": "sh --remote-debugging-port=1"}, "leave that argument out"),
        ({"launch": "sh 'open"}, "No closing quotation"),
        ({"launch": "sh", "connect": "127.0.0.1:1"}, 'give either it or "launch"'),
        ({"connect": "localhost"}, "an address such as 127.0.0.1:9222"),
        ({"connect": "ws://127.0.0.1:1/?token=hush"}, "no browser can be reached at 127.0.0.1:1"),
        ({"connect": "SITE"}, "/json/version answers 404 there"),
        ({"connect": "127.0.0.1:1", "profiles": {"ann": {}}}, "profiles cannot be used"),
    ],
)
def test_what_cannot_be_used_is_named(desktop, config, said):
    write_program(desktop.folder / "broken", "print('It broke')")
    desktop.write("aite.config.json", json.dumps(config).replace("SITE", desktop.site))
    outcome = desktop.play(COUNTING, *["--aite-profile=ann"] * ("profiles" in config))
    assert (outcome.code != 0, said in outcome.output, "hush" in outcome.output) == (True, True, False), outcome.output


@pytest.mark.skipif("AITE_ELECTRON" not in os.environ, reason="set AITE_ELECTRON to the command that starts Electron")
def test_a_real_electron(desktop):
    main = 'const { app, BrowserWindow } = require("electron");\n'
    desktop.write("app/main.js", main + 'app.whenReady().then(() => new BrowserWindow().loadFile("index.html"));')
    desktop.write("app/package.json", '{"name": "counter", "main": "main.js"}')
    desktop.configure(launch=[*shlex.split(os.environ["AITE_ELECTRON"]), "app"])
    outcome = desktop.play(COUNTING + WINDOWS)
    assert outcome.statuses == {"Counts": "passed", "Counts on": "failed", "Fails": "failed"}, outcome.output
