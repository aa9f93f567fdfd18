"""Real Chrome meets real faults on loopback, and each gets its layer."""

import json
from urllib.parse import quote

import pytest

from fixtures.faults import dead_port
from fixtures.server import serving
from pytest_aite.browser.network.log import MAX_RECORDS
from tests.helpers.inside import context_of
from tests.helpers.project import AITE, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.serial]

MISSING = 'verify testid:credit text:"42" timeout:1s'
CORS = "h=Access-Control-Allow-Origin: *"


def goto(*parts, **named):
    return f'goto "{page(*parts, **named)}"'


def page(script="", headers=()):
    body = f"<h1>Account</h1><b data-testid=credit>-</b><button id=go>Go</button><script>{script}</script>"
    return f"/answer?body={quote(body)}" + "".join(f"&h={quote(header)}" for header in headers)


def bare(script):
    return f"/answer?body={quote(f'<script>{script}</script>')}"


def call(url, options="{}"):
    return f"fetch(`{url}`, {options}).catch(() => {{}});"


def diagnosed(aite, *steps):
    for step in steps[:-1]:
        aite.do(step)
    with pytest.raises(Exception, match=r"^likely ") as raised:
        aite.do(steps[-1])
    return raised.value.command.diagnosis


def elsewhere(path):
    return f"http://localhost:${{location.port}}{path}"


# The summary ends with the failed check, and so names no fault.
NO_FAULT = '(wanted "42", found "-").'
ON_LOAD = {
    "an API that answers 500": (call("/answer?status=500"), "http", "app", "GET /answer?status=500 answered 500."),
    "an API that is slow": (call("/answer?wait=9000"), "http", "app", "was not answered in time"),
    "an API that the page gives up on": (
        call("/answer?wait=9000", "{signal: AbortSignal.timeout(2000)}"),
        "http",
        "app",
        "was not answered in time",
    ),
    "an API that hangs up": (call("/hang-up"), "tcp", "app", "the server hung up with no response"),
    "an API that resets": (call("/reset"), "tcp", "app", "the connection was reset"),
    "an API that sends to sign-in": (
        call("/answer?status=302&h=Location: /sso/gate.html"),
        "http",
        "data",
        "which is the sign-in page",
    ),
    "CORS": (call(elsewhere("/answer")), "browser", "app", "was blocked by CORS (missing allow origin header)"),
    "CORS at the preflight": (call(elsewhere("/answer"), "{method: 'PUT'}"), "browser", "app", "CORS (preflight"),
    "a 500 behind a CORS error": (call(elsewhere("/answer?status=500")), "http", "app", "answered 500"),
    "an exception": ("null.credit", "page", "app", "The page threw: TypeError"),
    "a rejection": ("Promise.reject(new Error('no tariff'))", "page", "app", "Error: no tariff"),
    "a rejection that a 500 caused": (
        "fetch('/answer?status=500&body=oops').then((reply) => reply.json())",
        "http",
        "app",
        "answered 500",
    ),
    "a script that is missing": ("document.write('<script src=/gone.js><\\/script>')", "http", "app", "answered 404"),
    "a socket that is refused": ("new WebSocket(`ws://${location.host}/answer?status=503`)", "http", "unclear", "503"),
    "an exception in a cross-site frame": (
        f"document.write(`<iframe src='{elsewhere(bare('null.x'))}'></iframe>`)",
        "page",
        "app",
        "TypeError",
    ),
    "a 500 in a cross-site frame": (
        f"document.write(`<iframe src='{elsewhere(bare(call('/answer?status=500')))}'></iframe>`)",
        "http",
        "app",
        "answered 500",
    ),
    "a 500 in a worker": (
        "new Worker(URL.createObjectURL(new Blob([`fetch('${location.origin}/answer?status=500')`])))",
        "http",
        "app",
        "answered 500",
    ),
    "noise alone": (
        "new Image().src = '/answer?status=500'; console.error('chat is off'); navigator.sendBeacon('/hang-up');"
        + call(elsewhere("/analytics/collect"), "{method: 'POST'}")
        + call(elsewhere("/answer?status=500"), "{mode: 'no-cors'}"),
        "ui",
        "unclear",
        "(though it logged: chat is off).",
    ),
    "a rejection that is handled late": (
        "const late = Promise.reject(1); setTimeout(() => late.catch(() => {}), 50)",
        "ui",
        "unclear",
        NO_FAULT,
    ),
    "a module that is a page": (
        "document.write('<script type=module src=/gate.html><\\/script>')",
        "http",
        "app",
        "a page instead of a script",
    ),
    "a script with the wrong hash": (
        f"document.write(`<script src='/answer?h=Content-Type: text/javascript&body=1' integrity=sha256-{'A' * 43}=>"
        "<\\/script>`)",
        "browser",
        "app",
        "browser refused a script",
    ),
    "code with an odd name": ("eval('null.x //# sourceURL=http://a\\u2100b/x.js')", "page", "unclear", "TypeError"),
    "a shared worker": (
        "new SharedWorker('/answer?h=Content-Type: text/javascript')",
        "ui",
        "unclear",
        NO_FAULT,
    ),
    "a poll": (f"setInterval(() => {{ {call('/answer?wait=80')} }}, 50)", "ui", "unclear", NO_FAULT),
}


@pytest.mark.parametrize(("script", "layer", "blame", "words"), ON_LOAD.values(), ids=ON_LOAD)
def test_a_fault_behind_an_empty_page(aite, script, layer, blame, words):
    check = MISSING.replace("1s", "2500ms") if "AbortSignal" in script else MISSING
    diagnosis = diagnosed(aite, goto(script), check)
    assert (diagnosis.likely, diagnosis.blame) == (layer, blame), diagnosis
    assert words in diagnosis.summary


@pytest.mark.parametrize(
    ("policy", "script", "layer"),
    [
        ("connect-src 'none'", call("/answer"), "browser"),
        ("script-src 'self'", "document.title = 1", "browser"),
        ("img-src 'none'", "new Image().src = '/a.png'", "ui"),
    ],
)
def test_a_policy_counts_when_it_stops_code_or_data(aite, policy, script, layer):
    for header, expected in (("Content-Security-Policy", layer), ("Content-Security-Policy-Report-Only", "ui")):
        assert diagnosed(aite, goto(script, headers=[f"{header}: {policy}"]), MISSING).likely == expected


@pytest.mark.parametrize(
    ("command", "layer", "blame"),
    [
        ('goto "/gone"', "http", "unclear"),
        ('goto "/answer?status=500&body=x"', "http", "app"),
        ('goto "/answer?status=503"', "http", "app"),
        ('goto "/answer?body=x" status:404', "http", "unclear"),
        ('goto "/answer?wait=9000" timeout:1s', "http", "app"),
        ('goto "/hang-up"', "tcp", "app"),
        ('goto "/reset"', "tcp", "app"),
        ('goto "http://127.0.0.1:${dead}/"', "tcp", "app"),
        ('goto "https://127.0.0.1:${silent}/" timeout:1s', "tls", "network"),
        ('goto "https://127.0.0.1:${plain}/"', "tls", "network"),
        ('goto "http://denied.test/"', "dns", "network"),
        ('request GET "/answer?status=500"', "http", "app"),
        ('request GET "/answer?wait=9000" timeout:1s', "http", "app"),
        ('request GET "http://127.0.0.1:${dead}/"', "tcp", "app"),
        ('request GET "/hang-up"', "tcp", "app"),
    ],
)
def test_a_fault_of_the_command_s_own_request(aite, site, command, layer, blame):
    with dead_port() as dead, dead_port(is_silent=True) as silent:
        aite.variables.update(dead=dead, silent=silent, plain=site.rpartition(":")[2])
        diagnosis = diagnosed(aite, command)
    assert (diagnosis.likely, diagnosis.blame, diagnosis.is_sure) == (layer, blame, True), diagnosis
    assert diagnosis.requests[0].fault == layer


@pytest.mark.parametrize(
    "address", ["/answer?status=302&h=Location: /gate.html", page("location = '/gate.html'")], ids=["302", "script"]
)
def test_a_redirect_to_sign_in_counts_unless_the_script_is_there_to_sign_in(aite, address):
    opened = f'goto "{address}"\nverify text:"Who are you?"'
    diagnosis = diagnosed(aite, opened, MISSING)
    assert (diagnosis.likely, diagnosis.blame) == ("http", "data")
    assert "sent the visitor to the sign-in page /gate.html" in diagnosis.summary
    assert diagnosed(aite, opened, 'type label:"Username" "mia" timeout:1s').likely == "ui"
    assert diagnosed(aite, opened, 'type label:"Password" "x"', MISSING).likely == "ui"


def test_what_is_older_than_a_working_step_is_mentioned_and_not_blamed(aite):
    opened = goto(call("/answer?status=500") + "go.onclick = () => (document.title = `on`); null.x")
    diagnosis = diagnosed(aite, opened, "wait network-idle", 'click text:"Go"\nverify title:"on"', MISSING)
    assert diagnosis.likely == "ui"
    assert "earlier, GET /answer?status=500 answered 500" in diagnosis.summary
    assert diagnosed(aite, opened, 'verify text:"Account"', 'click text:"Go"', MISSING).likely == "http"


def test_an_error_that_the_script_asked_for_is_no_fault(aite):
    opened = goto(call("/answer?status=500"))
    assert diagnosed(aite, opened, 'verify request GET url~:"status=500" status:500', MISSING).likely == "ui"
    assert diagnosed(aite, 'goto "/gone" status:404', MISSING).likely == "ui"
    assert diagnosed(aite, 'mock GET url~:"/api/?x" status:500', goto(call("/api/${`?`}x")), MISSING).likely == "ui"


def test_a_fault_in_a_pop_up_that_has_closed(aite):
    popup = page("fetch('/answer?status=502', {method: 'POST'}).then(() => close())")
    diagnosis = diagnosed(
        aite, goto(f"go.onclick = () => open(`{popup}`)"), 'click text:"Go"', MISSING.replace("1s", "3s")
    )
    assert (diagnosis.likely, diagnosis.requests[0].is_in_other_tab) == ("http", True)


def test_a_field_that_a_reply_lacks_is_explained_by_its_request(aite):
    asked = 'request GET "/answer?status=302&h=Location: /sso/gate.html" as:reply'
    assert diagnosed(aite, asked, 'verify "${reply.id}" equals:"1"').likely == "http"


@pytest.mark.parametrize(("name", "blame"), [("Go", "script"), ("Stop now", "unclear")])
def test_only_a_close_look_alike_points_at_the_script(aite, name, blame):
    opened = goto("go.textContent = 'Go on now'")
    assert diagnosed(aite, opened, f'click role:button name:"{name}" timeout:300ms').blame == blame


def test_a_bug_in_the_diagnosis_leaves_the_failure_and_the_cleanups(project):
    project.write("conftest.py", "from pytest_aite.diagnosis import rules\nrules.diagnose = None\n")
    project.write("a.aite", 'test "A"\nstep "S"\nset a "1"\nverify "${a}" equals:"2"\ncleanup "C"\nset done "1"')
    outcome = project.pytest()
    assert outcome.diagnoses["A"]["likely"] == "unknown"
    assert [step["status"] for step in outcome.tests["A"]["steps"]] == ["failed", "passed"]


@pytest.mark.parametrize("address", ["http://127.0.0.1:99999/", "http://", "shop"])
def test_aite_diagnose_refuses_what_is_no_address(project, address):
    done = project.execute([*AITE, "diagnose", address])
    assert (done.code, "not a URL" in done.output) == (1, True), done.output


def test_a_command_that_never_ran_is_the_script_s_fault(aite):
    diagnosis = diagnosed(aite, goto(call("/answer?status=500")), 'type text:"Go" "${env.NOT_SET}"')
    assert (diagnosis.likely, diagnosis.blame) == ("ui", "script")
    assert not any(status.applies for status in diagnosis.ladder[:-1])


@pytest.mark.parametrize(("lead", "layer"), [(3600, "machine"), (-3600, "machine"), (120, "ui")])
def test_a_clock_that_differs_from_the_server_s(aite, lead, layer):
    with serving(clock_lead=lead) as site:
        assert diagnosed(aite, f'goto "{site}{page()}"\n{MISSING}').likely == layer


def test_probes_fetch_only_a_failed_get_and_only_from_the_failing_step_s_hosts(aite):
    old, new = [], []
    with serving(asked=old) as first, serving(asked=new) as second:
        aite.do(goto(call(f"{first}/answer?status=500&{CORS}")), "wait network-idle")
        for options, url, times in (("{}", "a=1", 2), ("{method: `POST`}", "a=2", 1), ("{}", "token=abc", 1)):
            script = call(f"{second}/answer?status=500&{url}&{CORS}", options)
            assert diagnosed(aite, goto(script), MISSING).likely == "http"
            assert sum(url in line for line in new) == times
    assert len(old) == 1


def test_probes_can_be_switched_off_and_then_nothing_is_called_ui(project):
    asked = []
    with serving(asked=asked) as site:
        tests = {"Sound": page(), "Broken": page(call("/answer?status=500"))}
        project.write(
            "a.aite",
            "".join(f'test "{name}"\nstart "{site}{url}"\nstep "S"\n{MISSING}\n' for name, url in tests.items()),
        )
        by_option = project.pytest("--aite-no-probes").diagnoses
        project.write("aite.config.json", '{"probes": false}')
        for diagnoses in (by_option, project.pytest().diagnoses):
            assert (diagnoses["Sound"]["likely"], diagnoses["Broken"]["likely"]) == ("unknown", "http")
    assert asked.count("GET /answer?status=500") == 2


def test_no_credential_and_no_successful_body_is_stored(project):
    error = quote(
        json.dumps({"error": "db is down", "for": "crumb-of-mine", "sent": "key-of-mine", "password": "pw-of-mine"})
    )
    options = "{method: 'POST', body: 'body-of-' + 'mine', headers: {Authorization: 'Bearer key-of-' + 'mine'}}"
    project.write(
        "page.html",
        f"""<h1>Hi</h1><script>document.cookie = 'crumb=crumb-of-mine';
        history.replaceState(0, '', '?access_token=query-of-mine');
        fetch('{project.site}/answer?status=500&{CORS}&api_key=api-of-mine');
        fetch('good.txt').then((reply) => reply.text());
        console.error('with Bearer log-of-mine');</script>""",
    )
    project.write(
        "conftest.py",
        f"""
        import pytest
        from pathlib import Path
        from urllib.parse import unquote
        from fixtures.server import Handler, serving

        class Service(Handler):
            def do_POST(self):
                self.rfile.read(12)
                self.reply(500, unquote({error!r}), {{"Set-Cookie": "new=set-of-mine", "X-Other": "other-of-mine"}})

            def do_GET(self):
                script = "fetch('/api', {options})"
                is_page = self.path == "/"
                text = Path("page.html").read_text() + f"<script>{{script}}</script>" if is_page else "good-of-mine"
                self.reply(200, text, {{}})

        @pytest.fixture
        def aite_base_url():
            with serving(handler=Service) as url:
                yield url
        """,
    )
    project.write(
        "a.aite",
        f'test "Page"\nstart "/"\nstep "S"\n{MISSING}\ncleanup "C"\nverify no-errors timeout:1ms\n'
        'test "Call"\nstep "S"\nrequest GET "/good" status:404\n',
    )
    outcome = project.pytest("--junitxml=junit.xml", env={"PYTHONPATH": str(ROOT)})
    failed = next(
        one
        for one in outcome.tests["Page"]["steps"][1]["commands"][0]["diagnosis"]["requests"]
        if one["method"] == "POST"
    )
    assert "db is down" in failed["body"]
    assert set(failed["headers"]) == {"content-length", "content-type", "date", "server"}
    written = [*(outcome.results / "latest").glob("*.*"), project.folder / "junit.xml"]
    assert {path.name for path in written} == {"run.json", "report.html", ".prunable", "junit.xml"}
    for text in (outcome.output, *(path.read_text() for path in written)):
        assert "of-mine" not in text


def test_a_flood_keeps_the_evidence_bounded_and_the_fault_in_it(aite):
    flood = """null.x</script><script>fetch('/answer?status=500').then(async () => {
      for (let n = 0; n < 60; n++) await Promise.all([...Array(20)].map((_, m) => fetch(`/answer?n=${n}-${m}`)));
      for (let n = 0; n < 3000; n++) console.error(n, 'x'.repeat(200));
      document.title = 'done' })"""
    diagnosis = diagnosed(aite, f'goto "{page(flood)}"\nwait title:"done" timeout:2m', MISSING)
    assert diagnosis.likely == "http"
    assert "TypeError" in diagnosis.messages[0].text
    assert len(diagnosis.model_dump_json()) < 40_000
    assert len(context_of(aite).test.network.requests()) <= MAX_RECORDS
