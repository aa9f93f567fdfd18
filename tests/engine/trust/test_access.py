"""Credentials, headers, a proxy and certificates, in the browser and for `request`."""

import base64
import contextlib
import ssl
from urllib.parse import quote

import pytest
import trustme

from fixtures.server import Handler, serving
from tests.engine.trust.conftest import url_of

PASSWORD = "s3same-0pen"  # pragma: allowlist secret
BASIC = f"Basic {base64.b64encode(f'qa:{PASSWORD}'.encode()).decode()}"


@contextlib.contextmanager
def recording(challenge=None, **options):
    """Gives its URL, and each request's headers by its path."""
    seen = {}

    class Recording(Handler):
        def do_GET(self):
            seen[self.path] = self.headers
            if challenge and self.headers[challenge[2]] != BASIC:
                self.reply(challenge[0], "<h1>Who is there?</h1>", {challenge[1]: 'Basic realm="app"'})
            elif self.path.startswith("http"):
                self.reply(200, f"<h1>By proxy {self.path}</h1>", {})
            else:
                super().do_GET()

    with serving(handler=Recording, **options) as url:
        yield url, seen


@pytest.fixture
def guarded():
    with recording((401, "WWW-Authenticate", "Authorization")) as server:
        yield server


@pytest.fixture
def aite_base_url(guarded):
    return guarded[0]


@pytest.fixture(autouse=True)
def _password(monkeypatch, each_browser):
    monkeypatch.setenv("QA_PASSWORD", PASSWORD)


def failure_of(aite, *commands):
    with pytest.raises(AssertionError) as failure:
        aite.do(*commands)
    aite.result.steps.clear()
    return failure.value.command


def test_credentials_and_headers_go_to_the_app_alone(aite, guarded):
    aite.use(http_auth={"user": "qa", "password_env": "QA_PASSWORD"}, headers={"X-Team": "blue"})
    with recording((401, "WWW-Authenticate", "Authorization")) as (other, strangers):
        redirect = f"/answer?status=302&h=Location: {other}/redirected"
        shared = quote("onconnect = ({ports}) => fetch('/answer?shared').then(() => ports[0].postMessage(0))")
        worker = "fetch('/answer?worker').then(() => postMessage(0))"
        source = f"""Promise.allSettled([api('page'), fetch('{other}/direct'), fetch('{redirect}'),
            new Promise((done) => (new Worker(code(`{worker}`)).onmessage = done)),
            new Promise((done) => (new SharedWorker(code(decodeURIComponent("{shared}"))).port.onmessage = done)),
        ]).then(() => document.body.append('Done'))"""
        aite.do('goto "${page}"', page=url_of(f"<body><script>{source}</script>"))
        aite.do("verify text:Done", "request GET /answer?runner", f'request GET "{redirect}-runner" status:401')
        aite.do(f'goto "{redirect}-page" status:401', "mock GET url~:/none optional", 'goto "/answer?body=mocking"')
    own = [guarded[1][f"/answer?{name}"] for name in ("page", "worker", "shared", "runner", "body=mocking")]
    assert {(one["Authorization"], one["X-Team"]) for one in own} == {(BASIC, "blue")}
    assert strangers.keys() >= {"/direct", "/redirected", "/redirected-runner", "/redirected-page"}
    assert {(one["Authorization"], one["X-Team"]) for one in strangers.values()} == {(None, None)}


def test_a_wrong_password_gives_the_refusal_at_once(aite, monkeypatch):
    monkeypatch.setenv("QA_PASSWORD", "not-the-one")
    aite.use(http_auth={"user": "qa", "password_env": "QA_PASSWORD"})
    assert failure_of(aite, "goto /").found == "401"


def test_a_probe_has_the_credentials(aite, guarded):
    aite.use(http_auth={"user": "qa", "password_env": "QA_PASSWORD"})
    assert failure_of(aite, 'goto "/answer?status=500&body=No"').diagnosis.likely == "http"
    probe = guarded[1]["/answer?status=500&body=No"]
    assert (probe["User-Agent"], probe["Authorization"]) == ("pytest-aite probe", BASIC)


def test_a_proxy_takes_all_but_what_bypasses_it(aite, site):
    with recording((407, "Proxy-Authenticate", "Proxy-Authorization")) as (proxy, _):
        aite.use(proxy={"server": proxy, "user": "qa", "password_env": "QA_PASSWORD", "bypass": ["localhost"]})
        aite.do(
            "goto /a", 'verify text~:"By proxy"', "request GET /b as:reply", 'verify "${reply}" contains:"By proxy"'
        )
        direct = f"{site.replace('127.0.0.1', 'localhost')}/answer?body=Direct"
        aite.do(f"goto {direct}", "verify text:Direct", f"request GET {direct} as:reply")
        assert aite.variables["reply"] == "Direct"


@contextlib.contextmanager
def secure_site(authority, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    with serving(tls=context) as url:
        yield f"{url}/answer?body=Secure"


@pytest.mark.slow
def test_a_ca_file_is_trusted_for_what_it_has_signed_and_no_more(aite, tmp_path):
    authority = trustme.CA()
    (tmp_path / "ca.pem").write_bytes(b"\xef\xbb\xbf" + authority.cert_pem.bytes().replace(b"\n", b"\r\n"))
    aite.use(ca_file=str(tmp_path / "ca.pem"))
    with secure_site(authority, "127.0.0.1") as url:
        aite.do(f"goto {url}", "verify text:Secure", f"request GET {url}")
    for other in (secure_site(authority, "other.test"), secure_site(trustme.CA(), "127.0.0.1")):
        with other as url:
            layers = [failure_of(aite, f"{verb} {url}").diagnosis.likely for verb in ("goto", "request GET")]
            assert layers == ["tls", "tls"]


@pytest.mark.slow
def test_https_errors_can_be_ignored(aite):
    aite.use(ignore_https_errors=True)
    with secure_site(trustme.CA(), "other.test") as url:
        aite.do(f"goto {url}", "verify text:Secure", f"request GET {url}")
        assert failure_of(aite, f"goto {url}&status=500").diagnosis.likely == "http"
