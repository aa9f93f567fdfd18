"""Whole runs in Firefox: how it is chosen, what it shares with Chromium, and what it refuses."""

import contextlib
import json
import threading
import time
from urllib.parse import quote

import pytest
from websockets.sync.server import serve

from fixtures.server import Handler, serving

PAGE = '<h1>Cart</h1><button data-testid="%s" onclick="this.after(\'Paid\')">Pay</button>'
PAYS = 'test "Pay"\nstart "file:page.html"\nstep S\nclick testid:pay\nverify text~:Paid\n'
FIREFOX = "--aite-browser=firefox"
OPENERS = {
    "page": "send = connect(tell)",
    "worker": "const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = (${connect})(postMessage)`])));"
    "worker.onmessage = ({data}) => tell(data); send = () => worker.postMessage(0)",
}


def browsers_of(outcome):
    return {name: "firefox_version" in test for name, test in outcome.tests.items()}


def test_a_variant_s_browser_comes_before_the_option(project):
    project.use_the_shell()
    project.write("page.html", PAGE % "pay")
    project.write("a.aite", PAYS)
    project.write("aite.config.json", json.dumps({"variants": {"usual": {}, "own": {"browser": "chromium"}}}))
    outcome = project.pytest(FIREFOX)
    assert (outcome.code, browsers_of(outcome)) == (0, {"Pay (usual)": True, "Pay (own)": False}), outcome.output
    # A failure is repeated with these.
    assert outcome.run["options"]["browser"] == "firefox"
    report = (outcome.results / "latest" / "report.html").read_text(encoding="utf-8")
    assert f"Chrome {outcome.run['chrome_version']} · Firefox {outcome.run['firefox_version']}" in report


@pytest.mark.slow
@pytest.mark.parametrize(("writer", "other"), [((), (FIREFOX,)), ((FIREFOX,), ())], ids=["chromium", "firefox"])
def test_a_lock_of_one_browser_serves_the_other_and_is_not_rewritten(project, writer, other):
    project.write("page.html", PAGE % "pay")
    project.write("a.aite", PAYS)
    lock = project.folder / "a.aite.lock.json"
    assert project.pytest(*writer).code == 0
    written = lock.read_bytes()
    assert (project.pytest(*other).code, lock.read_bytes()) == (0, written)
    project.write("page.html", PAGE % "pay-now")
    project.write("a.aite", "timeout 500ms\n" + PAYS)
    assert project.pytest(*other, "--aite-freeze").statuses == {"Pay": "repaired"}


@pytest.mark.slow
def test_what_firefox_cannot_do_fails_and_says_so(project):
    project.write("page.html", PAGE % "pay")
    project.write("aite.config.json", json.dumps({"profiles": {"me": {}}}))
    tests = {"key": ("", "press F13"), "permission": ("permissions midi", ""), "profile": ("needs session me", "")}
    lines = 'test {}\n{}\nstart "file:page.html"\nstep S\n{}\nverify text:Cart\n'
    project.write("a.aite", "".join(lines.format(name, *parts) for name, parts in tests.items()))
    outcome = project.pytest(FIREFOX)
    assert outcome.statuses == dict.fromkeys(tests, "failed")
    for words in ("be sent the key F13", "be given the permission midi", "use a profile that a person has signed in"):
        assert f"Firefox cannot {words}" in outcome.output
    project.write("a.aite", PAYS)
    for option, words in (("--aite-demo", "make a demo"), ('--aite-mutation=["a", "b"]', "rewrite a response")):
        outcome = project.pytest(FIREFOX, option)
        assert (outcome.code != 0, f"Firefox cannot {words}" in outcome.output) == (True, True), outcome.output


@pytest.mark.slow
def test_each_user_keeps_the_focus_while_another_acts(project):
    project.write("page.html", "<input aria-label=Note onblur=\"this.after('Left')\">")
    project.write("in.aite", 'step In\ngoto "/about.html"\nverify title:"About us"')
    project.write("aite.config.json", json.dumps({"profiles": {name: {"login": "in.aite"} for name in "ab"}}))
    lines = [f"{line} on:{user}" for line in ('goto "file:page.html"', "type label:Note Hi") for user in "ab"]
    checks = "verify label:Note focused\nverify text:Left gone"
    project.write("a.aite", "test T\nneeds session a b\nstep S\n" + "\n".join([*lines, checks]))
    outcome = project.pytest(FIREFOX)
    assert outcome.code == 0, outcome.output


@pytest.mark.slow
def test_a_download_keeps_its_name_and_belongs_to_its_own_test(project):
    class Files(Handler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "application/octet-stream")
            self.send_header("Content-Disposition", "attachment; filename=a.bin")
            self.end_headers()
            # The slow one goes on until Firefox hangs up.
            with contextlib.suppress(OSError):
                self.wfile.write(self.path.encode() * 2000)
                while self.path == "/slow":
                    self.wfile.write(b"." * 2000)
                    time.sleep(0.05)
            self.close_connection = True

    with serving(handler=Files) as url:
        start = 'start "/about.html"\nstep S'
        both = f"goto {url}/slow\ngoto {url}/quick\nverify download name:a.bin contains:quick"
        project.write("a.aite", f"test A\n{start}\n{both}\ntest B\n{start}\nverify download name:a.bin timeout:1s")
        outcome = project.pytest(FIREFOX)
    assert outcome.statuses == {"A": "passed", "B": "failed"}, outcome.output
    assert "no download of that name began" in outcome.failures["B"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("opener", OPENERS)
def test_going_offline_ends_an_open_socket(aite, tmp_path, opener):
    def echo(socket):
        for message in socket:
            socket.send(message)

    with serve(echo, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (tmp_path / "a.html").write_text(
            "<button onclick='send()'>Send</button><p id=out></p><script>const tell = (text) => out.append(text);"
            f"const connect = (tell) => {{ const line = new WebSocket('ws://127.0.0.1:{server.socket.getsockname()[1]}');"
            "line.onopen = () => tell('Got'); line.onmessage = () => tell('!'); return () => line.send(1) };"
            f"{OPENERS[opener]}</script>"
        )
        aite.use(browser="firefox")
        aite.do('goto "file:${page}"', "wait text:Got", "click text:Send", "verify text:Got!", page=tmp_path / "a.html")
        aite.do("offline", "click text:Send", "verifyNot text:Got!! timeout:500ms")


def test_a_redirect_that_the_page_takes_by_hand_has_not_failed(aite):
    script = "fetch('/answer?op=save&status=302&h=Location: /echo', {redirect: 'manual'})"
    aite.use(browser="firefox")
    aite.do(f'goto "/answer?body={quote(f"<script>{script}</script>")}"\nverify request GET url~:"op=save&"')
