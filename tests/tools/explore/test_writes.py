"""Signing in aside, nothing is written without --submit."""

import contextlib
import json
import signal
import subprocess
import threading
import time

import pytest
from websockets.sync.server import serve

from pytest_aite.audit.writes import is_reading, method_meant
from pytest_aite.browser.network.routes import HeldRequest
from pytest_aite.config import AiteConfig
from pytest_aite.results.records import ResourceType
from pytest_aite.tools.explore.request_filter import RequestFilter, RouteDecision
from pytest_aite.tools.explore.scope import NEEDS_SUBMIT, ExploreScope
from tests.helpers.project import AITE
from tests.tools.explore.conftest import site_of

APP = "http://127.0.0.1:8000"
POST = "{method: 'POST', body: 'a'}"


def writes_in(asked):
    return sorted({request for request in asked if not request.startswith(("GET", "HEAD"))})


def script(source):
    return lambda request: request.reply(200, source, {"Content-Type": "text/javascript"})


def decision_on(gate, method, path, kind="Fetch", headers=None):
    return gate.decide(HeldRequest(method, APP + path, ResourceType(kind), headers or {}))


def gate_of(*, submits=False, **explore):
    return RequestFilter(ExploreScope(f"{APP}/", "/", AiteConfig.model_validate({"explore": explore}), submits), None)


@pytest.mark.parametrize(
    ("method", "path", "body", "reads"),
    [
        ("GET", "/notes?query=mutation+rates", None, True),
        ("POST", "/graphql", {"query": "query Notes($n: Int) { notes }", "variables": {"n": "mutation"}}, True),
        ("POST", "/graphql", [{"query": "{ notes }"}, {"query": "query { me }"}], True),
        ("POST", "/graphql", [{"query": "{ notes }"}, {"extensions": {"persistedQuery": {}}}], False),
        ("POST", "/graphql", {"query": "query A { me } mutation B { like }", "operationName": "B"}, False),
        ("POST", "/searches", {"query": "query about tea"}, False),
        ("POST", "/searches", {"query": "{ notes }", "name": "Mine"}, False),
        ("POST", "/notes", [], False),
        ("PUT", "/searches/7", {"query": "{ notes }"}, False),
        ("GET", "/graphql?query=mutation%7Blike%7D", None, False),
        ("GET", "/notes/7?_method=put", None, False),
        ("POST", "/notes?_method=GET", None, False),
    ],
)
def test_only_what_is_sure_to_read_is_no_write(method, path, body, reads):
    assert is_reading(method_meant(method, APP + path, {}), APP + path, json.dumps(body)) is reads


@pytest.mark.parametrize(
    ("method", "path", "kind", "headers", "decision"),
    [
        ("POST", "/notes", "Document", {}, RouteDecision.ABORT),
        ("PATCH", "/notes/7", "XHR", {}, RouteDecision.ABORT),
        ("POST", "/notes", "XHR", {"X-HTTP-Method-Override": "GET"}, RouteDecision.ABORT),
        ("GET", "/notes/7", "XHR", {"X-HTTP-Method-Override": "PUT"}, RouteDecision.ABORT),
        ("POST", "/seen", "Ping", {}, RouteDecision.ABORT),
        ("POST", "/policy", "CSPViolationReport", {}, RouteDecision.ABORT),
        ("POST", "/telemetry", "Fetch", {}, RouteDecision.ANSWER),
        ("GET", "/notes", "Fetch", {}, RouteDecision.SEND),
        ("GET", "/icons/delete.png", "Image", {}, RouteDecision.SEND),
    ],
)
def test_a_write_to_loopback_needs_submit(method, path, kind, headers, decision):
    assert decision_on(gate_of(), method, path, kind, headers) is decision
    assert decision_on(gate_of(submits=True), method, path, kind, headers) is RouteDecision.SEND


def test_a_deed_that_the_config_allows_needs_submit_too():
    gate = gate_of(allow=["delete"])
    assert (decision_on(gate, "GET", "/notes/7/delete"), gate.stopped[0].reason) == (RouteDecision.ABORT, NEEDS_SUBMIT)
    assert decision_on(gate_of(submits=True, allow=["delete"]), "GET", "/notes/7/delete") is RouteDecision.SEND


def test_only_a_signed_in_page_may_renew_its_session():
    gate = gate_of()
    assert decision_on(gate, "POST", "/api/auth/refresh") is RouteDecision.ABORT
    gate.has_identity = True
    decisions = [decision_on(gate, "POST", path) for path in ("/api/auth/refresh", "/api/tokens", "/feeds/refresh")]
    assert decisions == [RouteDecision.SEND, RouteDecision.ABORT, RouteDecision.ABORT]


@contextlib.contextmanager
def socket_server(heard):
    def listen(socket):
        with contextlib.suppress(Exception):
            socket.send("Hello")
            for message in socket:
                heard.append(message)

    with serve(listen, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def eager_pages(socket):
    """Each sender posts to its own name, and says that name on a socket once the server has spoken."""

    def sends(name):
        talk = f"{{ const line = new WebSocket('{socket}/{name}'); line.onmessage = () => line.send('{name}') }}"
        return f"fetch('/{name}', {POST}).catch(() => {{}}); {talk};"

    home = f"""<p>Home</p><iframe src="/frame"></iframe><img src="/none.png" alt="">
        <form method="post" action="/form"><button>Konto löschen</button></form>
        <button onclick="window.open('/pop-up')">Window</button>
        <button onclick="const one = new XMLHttpRequest(); one.open('PUT', '/xhr'); one.send()">Like</button>
        <script>{sends("load")}
          new Worker("/worker.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/service.js");
          navigator.sendBeacon("/beacon", "a"); fetch("/telemetry", {POST});
          onpagehide = () => {{
            navigator.sendBeacon("/leaving", "a");
            fetch("/keepalive", {{method: "POST", keepalive: true}});
          }};
          const frame = document.body.appendChild(document.createElement("iframe"));
          frame.src = location.origin.replace("127.0.0.1", "localhost") + "/foreign";
        </script><meta charset="utf-8">"""
    policy = {"Content-Security-Policy-Report-Only": "img-src 'none'; report-uri /policy"}
    pages = {"/": lambda request: request.reply(200, f"<!doctype html>{home}", policy)}
    pages |= {f"/{name}": f"<script>{sends(name)}</script>" for name in ("frame", "foreign", "pop-up")}
    return pages | {f"/{name}.js": script(sends(name)) for name in ("worker", "shared", "service")}


SPEAKERS = ["foreign", "frame", "load", "pop-up", "service", "shared", "worker"]
OTHERS = ["beacon", "form", "keepalive", "leaving", "policy", "telemetry", "xhr"]


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["use_the_shell", "use_chromium"])
def test_no_page_frame_or_worker_writes_until_submit_is_given(expedition, browser):
    getattr(expedition, browser)()
    asked, heard = [], []
    with socket_server(heard) as socket, site_of(eager_pages(socket), asked) as url:
        outcome = expedition.explore(url)
        assert (writes_in(asked), heard, expedition.found["ended"]) == ([], [], "complete"), outcome.output
        assert "--submit sends them" in outcome.output
        listed = " ".join(one["control"] for one in expedition.found["withheld"])
        places = [f"{socket}/{name}" for name in SPEAKERS] + [f"{url}/{name}" for name in ("xhr", "beacon", "shared")]
        assert [place for place in places if place not in listed] == []
        expedition.explore(url, "--submit")
    assert sorted(one.rpartition("/")[2] for one in writes_in(asked)) == sorted(SPEAKERS + OTHERS)
    assert sorted(set(heard)) == SPEAKERS


@pytest.mark.slow
@pytest.mark.parametrize(("number", "profile"), [(signal.SIGINT, []), (signal.SIGTERM, ["--profile=mia"])])
def test_nothing_is_written_as_chrome_ends(expedition, number, profile):
    expedition.use_chromium()
    expedition.configure(profiles={"mia": {}})
    page = """<p>Home</p><button>One</button><script>
        navigator.serviceWorker.register("/service.js");
        onpagehide = () => navigator.sendBeacon("/leaving", "a");
        setInterval(() => fetch("/draft", {method: "POST", keepalive: true}).catch(() => {}), 100);
        setTimeout(() => fetch("/ready"), 300)</script>"""
    asked = []
    service = script(f"setInterval(() => fetch('/sync', {POST}).catch(() => {{}}), 50)")
    with site_of({"/": page, "/ready": "", "/service.js": service}, asked) as url:
        options = {"cwd": expedition.folder, "env": expedition.env, "stdout": subprocess.DEVNULL}
        with subprocess.Popen([*AITE, "explore", url, *profile], **options) as process:
            while "GET /ready" not in asked:
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(number)
    assert writes_in(asked) == []


@pytest.mark.slow
def test_a_stopped_write_is_no_finding_and_hides_none(expedition):
    counted = f"<script>navigator.sendBeacon('/seen'); fetch('/telemetry', {POST}).then((one) => one.json())</script>"
    counted += f"<script>fetch('/views', {POST})</script>"
    counted += "<script>onpagehide = () => fetch('/left', {method: 'POST', keepalive: true})</script>"
    pages = {
        "/": f'<a href="/hall" ping="/followed">Hall</a> <button onclick="ring()">Ring</button>{counted}',
        "/hall": f"<a href='/attic'>Attic</a><script>fetch('/visits', {POST}); sweep()</script>",
        "/attic": "<p>Lorem ipsum</p>",
    }
    asked = []
    with site_of(pages, asked) as url:
        expedition.explore(url)
    said = sorted(one["places"][0]["message"] for one in expedition.found["findings"] if one["rule"] == "exception")
    assert [message.split()[1] for message in said] == ["ring", "sweep"]
    assert (expedition.rules, writes_in(asked)) == (["exception", "exception", "placeholder-text"], [])


@pytest.mark.slow
def test_signing_in_is_the_only_write(expedition):
    form = """<h1>Sign in</h1><form method="post" action="/in"><label>Name <input name="name"></label>
        <label>Word <input name="word" type="password"></label> <button>Sign in</button></form>"""
    eager = f"<script>fetch('/read-all', {POST}).catch(() => {{}}); navigator.sendBeacon('/seen')</script>"

    def door(request):
        request.reply(200, ("<h1>Home</h1>" if "in=1" in request.headers.get("Cookie", "") else form) + eager, {})

    pages = {"/": door, "/in": lambda request: request.reply(303, "", {"Set-Cookie": "in=1", "Location": "/"})}
    asked = []
    with site_of(pages, asked) as url:
        expedition.explore(url, "--user-env=NAME", "--password-env=WORD", env={"NAME": "mia", "WORD": "sesame-42"})
    assert (writes_in(asked), expedition.found["states"][0]["title"]) == (["POST /in"], "Home")


@pytest.mark.slow
def test_a_sign_in_that_fails_names_the_write_that_was_stopped(expedition):
    page = f"<a href='/'>Sign in</a><script>fetch('/start', {POST}).catch(() => {{}})</script>"
    with site_of({"/": page}) as url:
        outcome = expedition.explore(url, "--password-env=WORD", env={"WORD": "sesame-42"})
    assert outcome.code == 3
    assert f"POST {url}/start was stopped. If signing in needs it, give --submit." in outcome.output


@pytest.mark.slow
def test_resuming_without_submit_sends_none_of_the_forms_that_were_planned(expedition):
    form = '<form method="{0}" action="/{0}"><label>By {0} <input name="a"></label> <button>Save</button></form>'
    page = (
        f"<div>{form.format('post')}</div>{form.format('get')}<button onclick=\"fetch('/like', {POST})\">Like</button>"
    )
    asked = []
    with site_of({"/": page}, asked) as url:
        expedition.explore(url, "--submit", "--max-states=1")
        assert expedition.found["moves_left"] >= 3
        expedition.explore("--resume")
    assert (set(asked), expedition.found["ended"], expedition.rules) == ({"GET /"}, "complete", [])
