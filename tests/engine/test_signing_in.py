"""A profile with a `login`: one sign-in, and a copy of its state for each test."""

import json
import stat
import subprocess
import uuid
from dataclasses import dataclass, field

import pytest

from fixtures.server import Handler, serving
from tests.helpers.project import AITE, Project
from tests.helpers.systems import needs_browser

STORES = """<script>
const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
async function table() {
  const opening = indexedDB.open("app", 3);
  opening.onupgradeneeded = () => opening.result.createObjectStore("rows").createIndex("by", "name");
  return (await done(opening)).transaction("rows", "readwrite").objectStore("rows");
}
async function keep(name, more) {
  document.cookie = `${name}=1`;
  localStorage[name] = sessionStorage[name] = 1;
  const row = {name, at: new Date(5), bytes: new Uint8Array([7]), map: new Map([[1, 2n]]), more};
  await done((await table()).put(row, name));
}
async function show() {
  const rows = await done((await table()).index("by").getAll());
  const cookies = document.cookie.split("; ").map((one) => one.split("=")[0]);
  const whole = rows.filter((row) => +row.at === 5 && row.bytes[0] === 7 && row.map.get(1) === 2n);
  const names = [cookies, Object.keys(localStorage), Object.keys(sessionStorage), whole.map((row) => row.name)];
  out.textContent = names.map((some) => some.sort().join("+")).join(" ");
}
</script><p id=out></p>"""
UNEXPORTABLE = "await crypto.subtle.generateKey({name: 'AES-GCM', length: 128}, false, ['encrypt'])"
LOGIN = """step "In"
goto /login
type label:Password "${secret.PASSWORD}"
click role:button
verify text:"token token token token"
"""


@dataclass
class Site:
    sessions: set = field(default_factory=set)
    attempts: int = 0
    kept_with_token: str = "0"
    project: Project = None

    def run(self, *tests, options=(), password="open-sesame"):  # pragma: allowlist secret
        scripts = (f'test "T{at}"\nstep S\n{lines}\n' for at, lines in enumerate(tests))
        self.project.write("a.aite", "needs session me\n" + "".join(scripts))
        self.attempts = 0
        return self.project.pytest("--aite-shots=failures", "--aite-no-lock", *options, env={"PASSWORD": password})


@pytest.fixture
def site(tmp_path):
    site = Site()

    class Pages(Handler):
        def do_POST(self):
            if self.path in ("/session", "/done"):
                site.sessions.clear()
                self.reply(200, "{}", {})
                return
            site.attempts += 1
            if self.rfile.read(int(self.headers["Content-Length"])) != b"p=open-sesame":
                self.reply(401, "<h1>Wrong password</h1><input type=password>", {})
                return
            site.sessions.add(session := f"session={uuid.uuid4()}")
            self.reply(302, "", {"Location": "/home?first", "Set-Cookie": f"{session}; HttpOnly"})

        def do_GET(self):
            mine = site.sessions & set(self.headers.get("Cookie", "").split("; "))
            if self.path == "/login":
                self.reply(200, "<form method=post><label>Password <input type=password name=p></label><button>Go", {})
            elif self.path == "/leave":
                site.sessions -= mine
                self.reply(200, "<h1>Bye</h1>", {"Set-Cookie": "session=; Max-Age=0"})
            elif self.path == "/done":
                site.sessions -= mine
                self.reply(200, "<h1>Bye</h1>", {})
            elif self.path == "/news":
                self.reply(200, f"<h1>News for {'members' if mine else 'guests'}</h1>", {})
            elif not self.path.startswith("/home"):
                self.reply(404, "<h1>No such page</h1>", {})
            elif not mine:
                self.reply(302, "", {"Location": "/login"})
            else:
                first = f"await keep('token', {site.kept_with_token});" * self.path.endswith("first")
                button = "<button onclick=\"keep('mine').then(show)\">Keep</button>"
                self.reply(200, f"{STORES}{button}<script type=module>{first} show()</script>", {})

    with serving(handler=Pages) as url:
        site.project = Project(tmp_path / "project", url)
        site.project.use_the_shell()
        site.project.write("aite.config.json", json.dumps({"profiles": {"me": {"login": "in.aite"}}}))
        site.project.write("in.aite", LOGIN)
        yield site


HOME = 'goto /home\nverify text:"token token token token"'
KEEPS = f'{HOME}\nclick text:Keep\nverify text:"mine+token mine+token mine+token mine+token"'
NEWS = 'goto /news\nverify text:"News for members"'
PARALLEL = ("-p", "xdist.plugin", "-n", "2")


@pytest.mark.parametrize(
    "browser",
    [
        pytest.param("shell", marks=pytest.mark.smoke),
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("chromium", "firefox")),
    ],
)
def test_each_test_gets_the_logins_state_and_nothing_that_another_stored(site, browser):
    site.project.use_browser(browser)
    outcome = site.run(KEEPS, KEEPS, f"{HOME}\nback timeout:100ms")
    assert (outcome.statuses, site.attempts) == ({"T0": "passed", "T1": "passed", "T2": "failed"}, 1), outcome.output
    assert "no earlier page" in outcome.output

    folder = site.project.folder
    stored = folder / ".aite/profiles/me/aite-sign-in.json"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (stored, stored.parent)] == [0o600, 0o700]
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    assert subprocess.run(["git", "check-ignore", "-q", stored], cwd=folder, check=False).returncode == 0
    secret = next(iter(site.sessions)).partition("=")[2].encode()
    assert [path for path in folder.rglob("*") if path.is_file() and secret in path.read_bytes()] == [stored]


@pytest.mark.slow
def test_workers_share_one_sign_in_and_a_test_that_signs_out_has_its_own(site):
    outcome = site.run(*[KEEPS] * 4, options=PARALLEL)
    assert (outcome.code, site.attempts) == (0, 1), outcome.output
    shared = set(site.sessions)
    outcome = site.run('goto "/leave#sign-out"\ngoto /leave\nverify text:Bye', NEWS, options=PARALLEL)
    assert (outcome.code, site.attempts, site.sessions) == (0, 1, shared), outcome.output


@pytest.mark.slow
def test_the_state_is_renewed_when_it_has_ended_even_if_the_first_page_is_public_or_missing(site):
    outcome = site.run(f"goto /lost status:404\n{NEWS}", "goto /leave\nverify text:Bye", NEWS, NEWS)
    assert (outcome.code, site.attempts) == (0, 2), outcome.output
    assert (site.run(NEWS).code, site.attempts) == (0, 0)
    site.sessions.clear()
    assert (site.run(NEWS, NEWS).code, site.attempts) == (0, 1)
    assert (site.run(NEWS, NEWS, options=["--aite-refresh-auth"]).code, site.attempts) == (0, 1)


@pytest.mark.slow
def test_a_session_that_the_server_ends_during_the_run_is_renewed(site):
    class Fleeting(set):
        """Each session is good for the login's own page, and two more."""

        uses = 0

        def __and__(self, other):
            self.uses += bool(set(self) & other)
            return set() if self.uses > 4 else set(self) & other

        def add(self, session):
            self.clear()
            self.uses = 0
            super().add(session)

    site.sessions = Fleeting()
    outcome = site.run(*[HOME] * 5)
    assert (outcome.code, site.attempts > 1) == (0, True), outcome.output


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), PARALLEL], ids=["alone", "xdist"])
def test_a_login_that_fails_is_tried_and_reported_once(site, options):
    outcome = site.run(*[NEWS] * 3, options=[*options, "--aite-timeout=500ms"], password="wrong-one")
    assert (set(outcome.statuses.values()), site.attempts) == ({"failed"}, 1)
    assert outcome.output.count('failed in step "Sign in as me"') == 1
    assert (
        outcome.output.count('  pre-state: the profile "me" could not be signed in earlier in this run: in.aite:5') == 2
    )
    assert (site.run(NEWS).code, site.attempts) == (0, 1)


@pytest.mark.slow
def test_a_login_with_no_check_fails_if_its_last_page_is_a_refusal(site):
    site.project.write("in.aite", LOGIN.partition("verify")[0])
    outcome = site.run(NEWS, NEWS, password="wrong-one")
    assert (
        outcome.code,
        site.attempts,
        "ends in no check, and then the page came with status 401" in outcome.output,
    ) == (1, 1, True)


@pytest.mark.slow
def test_a_sign_out_that_leaves_the_cookie_is_noticed(site):
    outcome = site.run(f"{NEWS}\nrequest POST /session", NEWS)
    assert (outcome.code, site.attempts) == (0, 2), outcome.output


@pytest.mark.parametrize(
    ("last_page", "ending"),
    [
        ("", "goto /done\nverify text:Bye"),
        pytest.param("", "request POST /done", marks=pytest.mark.slow),
        pytest.param(NEWS, "request POST /done", marks=pytest.mark.slow),
    ],
    ids=["by a link", "by a write", "where the login ends on a public page"],
)
@needs_browser
def test_a_sign_out_in_other_words_is_noticed(site, last_page, ending):
    site.project.write("in.aite", LOGIN + last_page)
    outcome = site.run(f"{NEWS}\n{ending}", NEWS, NEWS)
    assert (outcome.code, site.attempts) == (0, 2), outcome.output


@pytest.mark.slow
def test_a_state_is_not_confirmed_by_a_page_that_a_guest_sees_too(site):
    site.project.write("in.aite", f"{LOGIN}goto /news\nverify url:/news")
    for _ in range(2):
        site.sessions.clear()
        outcome = site.run(NEWS, "goto /news\nverify text:No timeout:50ms", NEWS)
        assert (list(outcome.statuses.values()), site.attempts) == (["passed", "failed", "passed"], 1), outcome.output


@pytest.mark.slow
def test_a_state_that_cannot_be_copied_is_made_by_each_test(site):
    site.kept_with_token = UNEXPORTABLE
    outcome = site.run(KEEPS, KEEPS)
    assert (outcome.code, site.attempts) == (0, 3), outcome.output


@pytest.mark.slow
def test_a_snapshot_may_be_signed_in(site):
    command = [*AITE, "snapshot", "/home", "--profile", "me", "--base-url", site.project.site]
    outcome = site.project.execute(command, {"PASSWORD": "open-sesame"})  # pragma: allowlist secret
    assert 'text:"token token token token"' in outcome.output
    assert "remove its" in site.project.execute([*AITE, "profile", "open", "me"]).output
