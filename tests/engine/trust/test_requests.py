from urllib.parse import quote

import pytest

from tests.engine.trust.conftest import url_of

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>'
BUTTON = '<button onclick="%s">Go</button><p id=out></p>'
POST = "{method: 'POST'}"
STARTS = {
    "dedicated": "const port = new Worker(code(`onmessage = async () => postMessage(await (${work})())`)); ready()",
    "shared": "const {port} = new SharedWorker(code(`onconnect = ({ports: [port]}) => "
    "(port.onmessage = async () => port.postMessage(await (${work})()))`)); ready()",
    "service": "const port = navigator.serviceWorker; port.register(code(`onmessage = async ({source}) => "
    "source.postMessage(await (${work})())`)); port.ready.then(({active}) => { port.postMessage = () => "
    "active.postMessage(0); ready() })",
}
FETCHES = f"() => fetch('/answer?body=real&op=save', {POST}).then((response) => response.text())"
RELAYS = (
    "<script>navigator.serviceWorker.register(code(`onactivate = () => clients.claim();"
    "onfetch = (event) => event.respondWith(fetch(event.request))`));"
    "navigator.serviceWorker.oncontrollerchange = () => (out.textContent = 'Ready')</script>"
)


def worker_page(kind, work):
    return (
        f"{BUTTON % 'port.postMessage(0)'}<script>const [work, ready] = [{work}, () => (out.textContent = 'Ready')];"
        f"{STARTS[kind]}; port.onmessage = ({{data}}) => (out.textContent = data)</script>"
    )


@pytest.mark.parametrize("kind", STARTS)
def test_a_workers_requests_are_mocked_and_counted(judge, kind):
    judge(
        worker_page(kind, FETCHES),
        *("wait text:Ready", "click role:button", "verify text:real"),
        *('mock POST url~:"op=save" body:mocked', "click role:button", "verify text:mocked"),
        'verify request POST url~:"op=save" count:2',
    )


@pytest.mark.parametrize("kind", STARTS)
def test_a_workers_error_counts(judge, kind):
    page = worker_page(kind, "() => { console.error('no stock'); return 'Done' }")
    judge(page, "wait text:Ready", "click role:button", "wait text:Done", "verify no-errors  # mismatch: no stock")


@pytest.mark.parametrize("kind", ["shared", "service"])
def test_a_workers_error_counts_under_any_source_url(judge, kind):
    page = worker_page(kind, r"() => eval(`console.error('no stock'); 'Done'\n//# sourceURL=webpack://app/a.js`)")
    judge(page, "wait text:Ready", "click role:button", "wait text:Done", "verify no-errors  # mismatch: no stock")


def test_an_image_that_was_preloaded_is_one_request(judge):
    shown = "document.body.append(Object.assign(new Image(), {src: href, onload: () => out.append('Shown')}))"
    image = "/answer?op=pixel&h=Content-Type: image/svg%2Bxml&h=Cache-Control: max-age=99&body=" + quote(SVG)
    preload = f"const first = Object.assign(new Image(), {{src: href = '{image}', onload: () => {shown}}})"
    judge(BUTTON % preload, "click role:button", "wait text:Shown", 'verify request GET url~:"op=pixel" count:1')


@pytest.mark.parametrize("kind", ["page", "dedicated"])
@pytest.mark.parametrize(("method", "cause"), [("GET", "missing allow origin"), ("PUT", "preflight missing allow")])
def test_a_cors_failure_has_its_cause(each_browser, aite, kind, method, cause):
    call = f"() => fetch(origin.replace('127.0.0.1', 'localhost') + '/answer', {{method: '{method}'}}).catch(() => 1)"
    page = worker_page(kind, call) if kind in STARTS else BUTTON % f"({call})()"
    with pytest.raises(AssertionError, match=rf"^likely browser .* CORS \({cause}"):
        aite.do(f'goto "{url_of(page)}"', "click role:button\nverify text:Saved timeout:1s")
    aite.result.steps.clear()


@pytest.mark.parametrize("kind", STARTS)
def test_an_error_of_a_worker_that_is_still_busy_counts(judge, kind):
    work = "(end = Date.now() + 300) => { while (Date.now() < end); if (self.isWarm) console.error('no stock');"
    page = worker_page(kind, work + "self.isWarm = true; return 'Done' }")
    clicks = "wait text:Ready", "click role:button", "wait text:Done", "click role:button"
    judge(page, *clicks, "verify no-errors  # mismatch: no stock")


@pytest.mark.parametrize("kind", STARTS)
@pytest.mark.parametrize("fault", ["setTimeout(() => pay())", "Promise.reject(new Error('no stock'))"])
def test_what_a_worker_does_not_catch_counts(judge, kind, fault):
    page = worker_page(kind, f"() => {{ {fault}; return new Promise((done) => setTimeout(done, 20, 'Done')) }}")
    judge(page, "wait text:Ready", "click role:button", "wait text:Done", "verify no-errors  # mismatch: Uncaught")


def test_an_error_as_the_page_is_left_counts(judge, request):
    if request.node.callspec.id == "chromium":
        pytest.skip("full Chromium does not report it, which docs/reference/limits.md says")
    page = BUTTON % "onpagehide = () => pay(); location = '/answer?body=Next'"
    judge(page, "click role:button", "verify text:Next", "verify no-errors  # mismatch: pay is not defined")


def test_the_requests_of_a_worker_that_has_closed_are_not_open(judge):
    work = "() => { fetch('/answer?wait=20000'); setTimeout(close, 100); return 'Done' }"
    judge(worker_page("shared", work), "wait text:Ready", "click role:button", "wait text:Done", "wait network-idle")


CASES = {
    "a request that a service worker passes on is one": (
        BUTTON % f"api('op=save', {POST})" + RELAYS,
        *("wait text:Ready", "click role:button", 'verify request POST url~:"op=save" count:1'),
    ),
    "two requests at once that CORS blocks": (
        BUTTON % "for (const _ of 'ab') fetch(origin.replace('127.0.0.1', 'localhost') + '/answer?op=save')",
        *("click role:button", "wait network-idle", 'verify request GET url~:"op=save"  # mismatch: failed'),
    ),
    "a slow 500": (
        BUTTON % f"api('op=save&wait=200&status=500', {POST})",
        "click role:button",
        'verify request POST url~:"op=save" timeout:1s  # mismatch: failed with 500',
    ),
    "a dropped connection": (
        BUTTON % f"fetch('/hang-up', {POST}).catch(() => {{}})",
        "click role:button",
        'verify request POST url~:"/hang-up" count:1 timeout:1s  # mismatch: ERR_EMPTY_RESPONSE|NS_ERROR_NET_RESET',
    ),
    "a body that cannot be decoded": (
        BUTTON % "api('op=save&h=Content-Encoding: gzip&body=this is no gzip').catch(() => out.append('Lost'))",
        *("click role:button", "wait text:Lost", 'verify request GET url~:"op=save"  # mismatch: _CONTENT_'),
    ),
    "a redirect that the page has forbidden": (
        BUTTON % "api('op=save&status=302&h=Location: /echo', {redirect: 'error'}).catch(() => out.append('Lost'))",
        *("click role:button", "wait text:Lost", 'verify request GET url~:"op=save" timeout:1s  # mismatch: _FAILED'),
    ),
    "a refused request beside a sound one to the same URL": (
        BUTTON
        % (
            "const it = 'op=save&wait=100&status=302&h=Location: /echo';"
            "Promise.allSettled([api(it, {method: 'POST', redirect: 'error'}), api(it)]).then(() => out.append('Over'))"
        ),
        *("click role:button", "wait text:Over", 'verify request GET url~:"op=save"'),
        'verify request POST url~:"op=save" timeout:1s  # mismatch: _FAILED',
    ),
    "a cached stylesheet is asked for again after a reload": (
        # The page's own URL holds its markup, and must not match.
        '<link rel=stylesheet href="/answer?op=l&#111;ok&h=Content-Type: text/css&h=Cache-Control: max-age=99"><p>Shop',
        *("reload", 'verify request GET url~:"/answer?op=look" count:1'),
    ),
    "a redirect to a 500": (
        BUTTON % f"api('op=save&status=307&h=Location: /answer?status=500', {POST})",
        "click role:button",
        'verify request POST url~:"op=save" timeout:1s  # mismatch: failed with 500',
    ),
    "an error after the third try": (
        BUTTON % "const go = () => api('wait=100&status=503'); go().then(go).then(go).then(JSON.parse)",
        *("click role:button", "verify no-errors  # mismatch: SyntaxError"),
    ),
    "an error in the frame that a form is sent to": (
        "<form target=f action=/answer><input type=hidden name=wait value=400>"
        "<input type=hidden name=body value='<script>pay()</script>'><button>Go</button></form><iframe name=f>"
        "</iframe>",
        *("click role:button", "verify no-errors  # mismatch: pay is not defined"),
    ),
    "no answer": (
        BUTTON % f"api('op=save&wait=5000', {POST})",
        "click role:button",
        'verify request POST url~:"op=save"  # mismatch: got no answer',
    ),
    "a request that failed was still made": (
        BUTTON % f"api('op=track&status=500', {POST})",
        "click role:button",
        'verify request POST url~:"op=track" status:500',
        'verifyNot request POST url~:"op=track"  # mismatch: held',
    ),
    "a retry that works": (
        BUTTON % f"api('op=save&status=503', {POST}).then(() => api('op=save', {POST}))",
        *("click role:button", 'verify request POST url~:"op=save"'),
    ),
    "a beacon as the page is left": (
        BUTTON % "navigator.sendBeacon('/answer?op=track'); location = '/about.html'",
        *("click role:button", 'verify request POST url~:"op=track"'),
    ),
    "an error when the answer comes": (
        BUTTON % "api('wait=300').then(JSON.parse)",
        *("click role:button", "verify no-errors  # mismatch: SyntaxError"),
    ),
    "a second request when the first is answered": (
        BUTTON % f"api('op=pay&wait=200', {POST}).then(() => api('op=pay', {POST}))",
        "click role:button",
        'verify request POST url~:"op=pay" count:1  # mismatch: 2 such requests',
    ),
    "a second request later in the step": (
        BUTTON % f"api('op=pay', {POST}); setTimeout(() => api('op=pay', {POST}).then(() => out.append('Paid')), 900)",
        "click role:button",
        'verify request POST url~:"op=pay" count:1 timeout:1s  # mismatch: 2 such requests',
        "verify text:Paid",
    ),
    "a second request that is never answered": (
        BUTTON
        % f"api('op=pay', {POST}); setTimeout(() => {{ api('op=pay&wait=9000', {POST}); out.append('Paid') }}, 900)",
        "click role:button",
        'verify request POST url~:"op=pay" count:1 timeout:1s  # mismatch: 2 such requests',
        "verify text:Paid",
    ),
    "counts that follow each click": (
        BUTTON % f"api('op=pay', {POST})",
        *(
            line
            for count in (1, 2)
            for line in ("click role:button", f'verify request POST url~:"op=pay" count:{count}')
        ),
    ),
    "a mock with a typo": (
        BUTTON % "api('op=save')",
        'mock GET url~:"op=svae" status:500  # mismatch: answered no request',
        *("click role:button", "verify role:button"),
    ),
    "a mock that answers after the last check": (
        BUTTON % "setTimeout(() => api('op=save'), 300)",
        *('mock GET url~:"op=save"', 'mock GET url~:"op=ads" optional', "click role:button", "verify role:button"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_requests_and_errors(judge, case):
    judge(*CASES[case])


@pytest.mark.smoke
def test_a_test_that_checks_nothing_fails_and_so_does_a_python_tests_unused_mock(project):
    project.use_the_shell()
    project.write(
        "a.aite",
        """
        start "/about.html"
        test "Only acts"
          step "S"
            hover css:h1
        test "Excused"
          xfail "known"
          step "S"
        test "Waits"
          step "S"
            wait css:h1
        """,
    )
    project.write("test_b.py", """def test_mock(aite): aite.do('mock GET url~:"/never" timeout:50ms')""")
    outcome = project.pytest()
    reasons = {name: (command["line"], command["reason"]) for name, command in outcome.failures.items()}
    assert reasons == {"Only acts": (2, "no-assertion"), "Excused": (5, "no-assertion"), "test_mock": (1, "mismatch")}
    assert "3 failed, 1 passed" in outcome.output
