"""Pairs of tests: the first leaves something in the browser, and the second looks for it.

The first looks too, after it has left the thing, which proves that the look can find it.
"""

import json
import time
from collections import Counter
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from fixtures.server import Handler, serving
from pytest_aite.language.printer import string_literal
from tests.helpers.project import Project

PAGE = """<!doctype html><link rel=icon href=data:,><button>Go</button>
<a href=/blank target=_blank>Open</a><p id=out></p><script>
const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
const add = (tag, facts) => new Promise((resolve) => document.head.append(
  Object.assign(document.createElement(tag), {onload: resolve, onerror: resolve}, facts)));
const hits = async (key) => +(await (await fetch(`/hits/${key}`)).text());
const isCached = async (key, load) => await hits(key) === await load().then(() => hits(key));
const frame = (src) => new Promise((resolve) => {
  onmessage = ({data}) => resolve(data);
  document.body.append(Object.assign(document.createElement("iframe"), {src}));
});
const [other, crossSite] = [`http://127.0.0.1:${OTHER}`, `http://localhost:${OTHER}`];
const inFrame = (origin, code) => frame(`${origin}/page?code=${new TextEncoder().encode(code).toHex()}`);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
(async () => { CODE })().then((found) => {
  out.textContent = found ? "found" : "clean";
  parent.postMessage(Boolean(found), "*");
});
</script>"""
YEAR = "max-age=31536000"


@dataclass
class Pair:
    leave: str
    look: str
    is_wiped: bool = True
    """Otherwise the second test must get a new context."""
    then: str = ""
    """Commands of the first test, after its script."""
    is_seen_at_once: bool = True
    origin: str = ""


def cached(key, headers, load="fetch(URL).then((response) => response.text())", *, status=200, **more):
    url = f"/counted/{key}?status={status}" + "".join(f"&h={quote(header)}" for header in headers)
    loading = load.replace("URL", json.dumps(url))
    return Pair(f"await {loading}", f"return isCached('{key}', () => {loading})", **more)


SCRIPT = "add('script', {src: URL})"
DOCUMENT = (
    "new Promise((resolve) => document.body.append(Object.assign(document.createElement('iframe'), {src: "
    "URL, onload: resolve})))"
)
STORES = "return localStorage.length + sessionStorage.length + document.cookie.length + name.length"
WRITES = "() => { localStorage.a = sessionStorage.a = name = Date.now(); document.cookie = 'a=1' }"
SENT_COOKIE = "return (await (await fetch('/sent/Cookie')).text())"
PAIRS = {
    "a cookie": Pair("document.cookie = 'a=1; max-age=999'", "return document.cookie"),
    "an HttpOnly cookie": Pair("await fetch('/counted/a?h=Set-Cookie:a=1;HttpOnly;Path=/')", SENT_COOKIE),
    "a partitioned cookie": Pair(
        "document.cookie = 'a=1; Secure; Partitioned; SameSite=None'", "return document.cookie"
    ),
    "localStorage": Pair("localStorage.a = 1", "return localStorage.length"),
    "sessionStorage": Pair("sessionStorage.a = 1", "return sessionStorage.length"),
    "IndexedDB, held open": Pair(
        "window.db = await done(indexedDB.open('a'))", "return (await indexedDB.databases()).length"
    ),
    "Cache Storage": Pair(
        "await (await caches.open('a')).put('/a', new Response('a'))", "return (await caches.keys()).length"
    ),
    "private files": Pair(
        "await (await navigator.storage.getDirectory()).getFileHandle('a', {create: true})",
        "return !(await (await navigator.storage.getDirectory()).keys().next()).done",
    ),
    "the old file system": Pair(
        "await new Promise((r) => webkitRequestFileSystem(0, 99, ({root}) => root.getFile('b', {create: true}, r), r))",
        "return new Promise((r) => webkitRequestFileSystem(0, 99, ({root}) => root.getFile('b', {}, () => r(1), "
        "() => r())))",
    ),
    "a storage bucket": Pair(
        "await (await (await navigator.storageBuckets.open('a')).caches.open('a')).put('/a', new Response('a'))",
        "return (await navigator.storageBuckets.keys()).length",
    ),
    "the window's name": Pair("name = 'a'", "return name"),
    "history": Pair(
        "history.pushState(1, '', '#a'); history.pushState(2, '', '#b')",
        "return history.length !== 2 || navigation.entries().length !== 1 || navigation.canGoBack || document.referrer",
    ),
    "history, behind an opener policy": Pair(
        "",
        "return history.length !== 2 || navigation.canGoBack || document.referrer",
        then='goto "/counted/document?h=Cross-Origin-Opener-Policy:same-origin"',
        is_seen_at_once=False,
    ),
    "a report of the pointer's leaving": Pair(
        "document.documentElement.onmouseleave = () => navigator.sendBeacon('/counted/left')",
        "await pause(100); return hits('left')",
        then="click text:Go",
        is_seen_at_once=False,
    ),
    "a lock": Pair(
        "navigator.locks.request('a', () => new Promise(() => {})); await pause(50)",
        "return (await navigator.locks.query()).held.length",
        is_seen_at_once=False,
    ),
    "the pointer and user activation": Pair(
        "",
        "await pause(150); return document.querySelector('button:hover') || navigator.userActivation.hasBeenActive",
        then="click text:Go",
        is_seen_at_once=False,
    ),
    "what is written as the page is left": Pair(
        f"for (const type of ['beforeunload', 'pagehide', 'unload', 'visibilitychange']) addEventListener(type, "
        f"{WRITES}, true)",
        STORES,
        then="click text:Go",
    ),
    "what is written all the time": Pair(
        f"const write = {WRITES}; setInterval(write); const {{port1, port2}} = new MessageChannel();"
        "port1.onmessage = () => { write(); port2.postMessage(0) }; port2.postMessage(0)",
        STORES,
        is_wiped=None,
    ),
    "a question before leaving": Pair(
        "onbeforeunload = () => 'stay'; sessionStorage.a = 1", STORES, then="click text:Go", is_seen_at_once=False
    ),
    "a worker that writes": Pair(
        "new Worker(URL.createObjectURL(new Blob([`setInterval(() => indexedDB.open('' + Date.now()), 20)`]))); "
        "await pause(200)",
        "return (await indexedDB.databases()).length",
    ),
    "another origin's storage": Pair(f"({WRITES})()", STORES, origin="other", then="goto /blank"),
    "a mock": Pair(
        "", "return (await (await fetch('/sent/None')).text())", then="mock GET url~:/sent/ body:a optional"
    ),
    "a mock of an asset": Pair(
        "",
        f"await add('script', {{src: '/counted/m?h=Cache-Control:public,{YEAR}'}}); return window.mocked",
        then='mock GET url~:/counted/m body:"mocked = 1" optional',
    ),
    "a fetch's response": cached("fetch", [f"Cache-Control:public,{YEAR}"]),
    "a response with no lifetime": cached("forced", [], "fetch(URL, {cache: 'force-cache'}).then((one) => one.text())"),
    "a document": cached("document", [f"Cache-Control:public,{YEAR}"], DOCUMENT),
    "a private script": cached("private", [f"Cache-Control:private,{YEAR}"], SCRIPT),
    "a script that does not say": cached("me", [f"Cache-Control:{YEAR}"], SCRIPT),
    "a script for each cookie": cached("vary", [f"Cache-Control:public,{YEAR}", "Vary:Cookie"], SCRIPT),
    "a private image": cached("image", [f"Cache-Control:private,{YEAR}"], "add('img', {src: URL})"),
    "a permanent redirect": cached("moved", ["Location:/blank"], SCRIPT, status=301),
    "a frame's storage": Pair(
        "await inFrame(other, 'sessionStorage.a = 1')",
        "return inFrame(other, 'return sessionStorage.a')",
        is_wiped=False,
    ),
    "partitioned storage": Pair(
        "await inFrame(crossSite, 'localStorage.a = 1')",
        "return inFrame(crossSite, 'return localStorage.a')",
        is_wiped=False,
        is_seen_at_once=False,
    ),
    "a pop-up": Pair(
        "", "return history.length !== 2", is_wiped=False, then="click text:Open\nswitchTab new\nswitchTab main"
    ),
    "a service worker": Pair(
        "await navigator.serviceWorker.register('/counted/worker?h=Service-Worker-Allowed:/', {scope: '/'})",
        "return (await navigator.serviceWorker.getRegistrations()).length",
        is_wiped=False,
    ),
    "a shared worker": Pair(
        "await new Promise((r) => (new SharedWorker('/shared', {extendedLifetime: true}).port.onmessage = r))",
        "return new Promise((r) => (new SharedWorker('/shared').port.onmessage = ({data}) => r(data > 1)))",
        is_wiped=False,
        is_seen_at_once=False,
    ),
    "a permission's prompt": Pair(
        "for (let n = 0; n < 4; n++) Notification.requestPermission()",
        "return (await navigator.permissions.query({name: 'notifications'})).state === 'granted'",
        is_wiped=False,
        is_seen_at_once=False,
    ),
    "HTTP authentication": Pair(
        "await new Promise((onload) => { const x = Object.assign(new XMLHttpRequest(), {onload});"
        "x.open('GET', '/sent/Authorization?ask', true, 'ann', 'word'); x.send() })",
        "return (await (await fetch('/sent/Authorization')).text())",
        is_wiped=False,
    ),
    "client hints": Pair(
        "",
        "return (await (await fetch('/sent/Sec-CH-UA-Arch')).text())",
        is_wiped=False,
        then='goto "/counted/hints?h=Accept-CH:Sec-CH-UA-Arch&h=Content-Type:text/html"',
        is_seen_at_once=False,
    ),
    "a preflight": Pair(
        "await fetch(`${other}/counted/put`, {method: 'PUT'})",
        "return isCached('options', () => fetch(`${other}/counted/put`, {method: 'PUT'}))",
        is_wiped=False,
    ),
    "a beacon's late cookie": Pair(
        "navigator.sendBeacon('/counted/late?wait=3&h=Set-Cookie:a=1;Path=/')",
        "await pause(3200); return document.cookie",
        is_wiped=False,
        is_seen_at_once=False,
    ),
}

ONLY_IN_CHROMIUM = ("the old file system", "a storage bucket", "a permanent redirect", "a preflight")
"""Firefox does not have these, or does not keep them from one page to the next."""


@pytest.fixture
def site(tmp_path):
    hits = Counter()

    class Pages(Handler):
        def do_GET(self):
            url = urlsplit(self.path)
            query, (_, kind, key) = parse_qsl(url.query, separator="&"), f"{url.path}/".split("/")[:3]
            given = dict(query)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {"Cache-Control": "no-store", "Access-Control-Allow-Origin": "*"}
            if self.command == "OPTIONS":
                hits["options"] += 1
                self.reply(204, "", headers | {"Access-Control-Allow-Methods": "PUT", "Access-Control-Max-Age": "600"})
            elif kind == "counted":
                hits[key] += 1
                own = dict(value.split(":", 1) for name, value in query if name == "h")
                kinds = {"Content-Type": "text/html" if key == "document" else "text/javascript"}
                reply = kinds | {"Access-Control-Allow-Origin": "*"} | own
                time.sleep(float(given.get("wait", 0)))
                self.reply(int(given.get("status", 200)), "0", reply)
            elif kind == "sent" and url.query == "ask" and key not in self.headers:
                self.reply(401, "", headers | {"WWW-Authenticate": 'Basic realm="a"'})
            elif kind == "shared":
                code = "let n = 0; onconnect = ({ports}) => ports[0].postMessage(++n)"
                self.reply(200, code, headers | {"Content-Type": "text/javascript"})
            else:
                page = PAGE.replace("${OTHER}", other.rpartition(":")[2]).replace(
                    "CODE", bytes.fromhex(given.get("code", "")).decode()
                )
                self.reply(200, {"hits": str(hits[key]), "sent": self.headers.get(key, "")}.get(kind, page), headers)

        do_POST = do_PUT = do_OPTIONS = do_GET

    with serving(handler=Pages) as url, serving(handler=Pages) as other:
        project = Project(tmp_path / "project", url)
        project.other, project.hits = other, hits
        yield project


def visit(code, origin=""):
    return f"goto {string_literal(f'{origin}/page?code={code.encode().hex()}')}\n"


def run(site, browser, tests, *options):
    site.use_browser(browser)
    site.write("a.aite", "".join(f'test "{name}"\n{body}\n' for name, body in tests.items()))
    return site.pytest("--aite-shots=failures", "--aite-no-lock", *options)


BROWSERS = [pytest.param("shell", marks=pytest.mark.smoke), pytest.param("chromium", marks=pytest.mark.slow)]


@pytest.mark.parametrize("browser", [*BROWSERS, pytest.param("firefox", marks=pytest.mark.slow)])
def test_nothing_that_a_test_leaves_reaches_the_next(site, browser):
    tests = {}
    pairs = {name: pair for name, pair in PAIRS.items() if browser != "firefox" or name not in ONLY_IN_CHROMIUM}
    for name, pair in pairs.items():
        origin = site.other if pair.origin else ""
        leaves, looks = f"{visit(pair.leave, origin)}verify text:clean\n{pair.then}\n", visit(pair.look, origin)
        if pair.is_seen_at_once:
            tests[f"Prove {name}"] = f"step S\n{leaves}{looks}verify text:found"
        tests[f"Leave {name}"] = f"step S\n{leaves}"
        tests[f"Look for {name}"] = f"step S\n{looks}verify text:clean"
    outcome = run(site, browser, tests)
    assert outcome.code == 0, outcome.output
    decided = {name: pair.is_wiped for name, pair in pairs.items() if pair.is_wiped is not None}
    assert {name: outcome.tests[f"Look for {name}"].get("is_reused", False) for name in decided} == decided


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_static_asset_stays_cached_and_is_still_seen_and_mocked(site, browser):
    loads = visit(f"await add('script', {{src: '/counted/app?h=Cache-Control:public,{YEAR}'}}); return window.mocked")
    sees = f"step S\n{loads}verify request GET url~:/counted/app status:200 count:1\nverify text:clean"
    mocks = f'step S\nmock GET url~:/counted/app body:"mocked = 1"\n{loads}verify text:found'
    outcome = run(site, browser, {"A": sees, "B": sees, "C": sees, "Mocked": mocks})
    assert (outcome.code, site.hits["app"]) == (0, 1), outcome.output
    late = visit(
        f"onoffline = () => import('/counted/late?h=Cache-Control:public,{YEAR}').then(() => (out.textContent = "
        f"'had'), () => (out.textContent = 'lacked'))"
    )
    early = visit(f"await import('/counted/late?h=Cache-Control:public,{YEAR}')")
    outcome = run(
        site, browser, {"A": f"step S\n{early}verify text:clean", "B": f"step S\n{late}offline\nverify text:lacked"}
    )
    assert (outcome.code, outcome.tests["B"]["is_reused"]) == (0, True), outcome.output
    outcome = run(site, browser, {"A": sees, "B": sees}, "--aite-fresh-contexts")
    assert (outcome.code, site.hits["app"], "is_reused" in outcome.tests["B"]) == (0, 3, False), outcome.output


@pytest.mark.smoke
def test_a_failure_or_other_options_lead_to_a_new_context_and_a_download_goes_to_its_own_test(site):
    size = "goto /blank\nverify text:clean"
    file = 'goto /blank\ngoto "/counted/f?h=Content-Disposition:attachment;filename=f.txt"\nverify download name:f.txt'
    site.write(
        "test_b.py",
        "def test_fails(aite):\n    aite.do('goto /blank')\n    assert 0\n\ndef test_next(aite):\n    "
        "aite.do('goto /blank')",
    )
    tests = {
        "Fails": "step S\ngoto /blank\nverify text:No timeout:50ms",
        "After": f"step S\n{size}",
        "Small": f"viewport 400x300\nstep S\n{visit('return innerWidth !== 400')}verify text:clean",
        "Large": f"step S\n{visit('return innerWidth !== 1280')}verify text:clean",
        "Downloads": f"step S\n{file}",
    }
    outcome = run(site, "shell", tests)
    assert [name for name, status in outcome.statuses.items() if status == "failed"] == ["Fails", "test_fails"]
    assert [name for name, test in outcome.tests.items() if test.get("is_reused")] == ["Large", "Downloads"]
    assert ("Downloads" in outcome.tests["Downloads"]["downloads"][0], outcome.tests["Downloads"]["not_wiped"]) == (
        True,
        "a download",
    )
