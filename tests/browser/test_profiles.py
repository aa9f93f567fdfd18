"""Persistent profiles: their folders, their locks, their logins and their check."""

import json
import signal
import socket
import stat
import subprocess
import sys
import time
from urllib.parse import quote

import psutil
import pytest

from fixtures.server import serving
from pytest_aite.engine.commands.python_checks.session_check import names_account
from tests.helpers.display import display
from tests.helpers.project import AITE, PYTEST
from tests.helpers.wallet import PASSWORD

SENDER = {"account": "@sender.test"}
WITH_LOGIN = {**SENDER, "login": "sign-in.aite"}
CHECKED = """test "Look"
needs session me
start "/gifts"
step "Check"
call session-check
verify role:heading text:"Gifts"
"""


def step_names(outcome, test="Look"):
    return [step["name"] for step in outcome.tests[test]["steps"]]


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.smoke
def test_a_session_survives_the_run_and_without_its_cookies_the_check_says_how_to_renew(wallet):
    wallet.sign_in(me="@sender.test")
    wallet.write("a.aite", CHECKED + 'cleanup "Pay back"\nclick text:"Wallet"\n')
    folder = wallet.profile("me")
    folder.chmod(0o755)
    outcome = wallet.pytest()
    assert (outcome.code, step_names(outcome)) == (0, ["Start", "Check", "Pay back"]), outcome.output
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert [path.parent.name for path in folder.rglob("agent.js")] == ["aite-extension"]
    assert not (folder / "aite-extension" / "bridge.json").exists()
    assert (folder / ".gitignore").read_text().endswith("\n*\n")
    assert "signed in at the check of" in wallet.execute([*AITE, "profile", "list"]).output

    for cookies in folder.rglob("Cookies*"):
        cookies.unlink()
    outcome = wallet.pytest()
    failed = outcome.failures["Look"]
    assert (failed["source"], failed["reason"], failed["profile"]) == ("call session-check", "pre-state", "me")
    assert 'the profile "me" is signed out' in outcome.output
    assert "To renew its session, run aite profile open me, sign in as @sender.test" in outcome.output
    assert outcome.tests["Look"]["steps"][-1]["status"] == "skipped"
    assert "signed out at the check of" in wallet.execute([*AITE, "profile", "list"]).output


@pytest.mark.slow
def test_a_wrong_account_is_named_and_a_changed_login_replaces_it(wallet):
    wallet.write("login.aite", 'step "In"\nrun "sign-in.aite" account:"@recipient.test"')
    wallet.configure(me={**SENDER, "login": "login.aite"})
    wallet.write("a.aite", CHECKED + CHECKED.replace("Look", "Again"))
    failed = wallet.pytest("-k", "Look", "--aite-timeout=1s").failures["Look"]
    assert (failed["wanted"], failed["found"]) == ("@sender.test", "@recipient.test")
    assert failed["diagnosis"]["blame"] == "data"

    wallet.write("login.aite", 'step "In"\nrun "sign-in.aite"')
    outcome = wallet.pytest()
    assert outcome.code == 0, outcome.output
    assert (step_names(outcome)[0], step_names(outcome, "Again")[0]) == ("Sign in as me", "Start")
    assert PASSWORD not in outcome.output + json.dumps(outcome.run)


@pytest.mark.slow
@pytest.mark.parametrize("profile", [WITH_LOGIN, {"login": "login.aite"}], ids=["account", "no account"])
def test_a_login_is_played_when_the_session_has_expired_and_not_otherwise(wallet, profile):
    wallet.configure(me=profile)
    wallet.write("login.aite", 'step "In"\nrun "sign-in.aite" account:"@sender.test"')
    wallet.write("a.aite", CHECKED if "account" in profile else CHECKED.replace("call session-check\n", ""))
    first = wallet.pytest()
    assert (first.code, "Sign in as me" in step_names(first)) == (0, True), first.output
    second = wallet.pytest()
    assert (second.code, step_names(second)) == (0, ["Start", "Check"])


@pytest.mark.slow
def test_a_login_that_fails_is_shown_and_satisfies_no_xfail(wallet):
    wallet.configure(me=WITH_LOGIN)
    wallet.write("a.aite", 'xfail "a known bug"\n' + CHECKED)
    outcome = wallet.pytest("--aite-timeout=2s", env={"MALLBUCKS_PASSWORD": "wrong-one"})
    assert outcome.code == 1
    assert 'failed in step "Sign in as me"' in outcome.output
    assert "POST /api/session answered 401" in outcome.output

    wallet.configure(me={**SENDER, "login": "lost.aite"})
    assert 'the login of the profile "me", lost.aite, cannot be read' in wallet.pytest().output


PAGES = {
    "Test id": ("<b data-testid=account>@Ann.test</b>", None),
    "Words": ("<p>Signed in as ann.test</p>", None),
    "Banner": ("<header>Shop · @ann.test</header>", None),
    "Changing a password": ("<header>@ann.test</header><input type=password autocomplete=new-password>", None),
    "Remembered": ("<form><b data-testid=account>@ann.test</b><input type=password></form>", "is signed out"),
    "One click": ("<header>@ann.test</header><button>Continue as Ann</button>", "is signed out"),
    "Longer name": ("<b data-testid=account>@ann.test.example</b>", 'shows "@ann.test.example"'),
    "In a feed": ("<header>@bob.test</header><p>@ann.test paid you", 'shows "@bob.test"'),
    "First of two steps": (
        "<h1>Sign in</h1><p data-testid=username>@ann.test</p><button>Next</button>",
        "is signed out",
    ),
    "Expired": ("<p>You were signed in as @ann.test.</p><a href=/x>Sign in again</a>", "is signed out"),
    "Nowhere": ("<p>@ann.test paid you", "shows no account"),
    "Cached": (
        "<header>@ann.test</header><script>fetch('/answer?wait=400').then(() => (location = '/gate.html'))</script>",
        "is signed out",
    ),
}


@pytest.mark.slow
def test_what_the_check_takes_for_a_session(project):
    profiles = {"me": {"account": "@ann.test"}, "own": {"account": "@ann.test", "account_target": "css:p"}}
    project.write("aite.config.json", json.dumps({"profiles": profiles}))
    tests = [(name, "me", html) for name, (html, _) in PAGES.items()] + [("Own target", "own", PAGES["Nowhere"][0])]
    script = 'test "{}"\nneeds session {}\nstart "/answer?body={}"\nstep "S"\ncall session-check timeout:2s\n'
    project.write("a.aite", "".join(script.format(name, profile, quote(html)) for name, profile, html in tests))
    failures = project.pytest().failures
    assert set(failures) == {name for name, (_, words) in PAGES.items() if words}
    assert [name for name, failed in failures.items() if PAGES[name][1] not in failed["message"]] == []


@pytest.mark.parametrize(
    ("account", "it", "others"),
    [
        (
            "@ann.test",
            ["ann.test", "Shop @Ann.test Sign out", "Signed in as ann.test."],
            ["@joann.test", "x@ann.test", "@ann.tests", "@ann.test-2", "@ann.test.example", "@bob.test for @ann.test"],
        ),
        (
            "admin",
            ["Admin", "admin ▾", "Signed in as admin (staff)", "Django WELCOME, ADMIN. VIEW SITE"],
            ["Shop admin", "bob Admin Sign out", "Signed in as bob (admin)", "Admin Assistant", "Hi, admin two"],
        ),
    ],
)
def test_another_name_that_holds_the_account_is_not_it(account, it, others):
    assert [text for text in (*it, *others) if names_account(text, account)] == it


@pytest.mark.slow
def test_neither_a_login_nor_a_cleanup_acts_in_an_unchecked_profile(project):
    profiles = {"me": {"login": "in.aite"}, "you": {"account": "ann"}}
    project.write("aite.config.json", json.dumps({"profiles": profiles}))
    project.write("in.aite", 'step "In"\ngoto "/gate.html" on:you\nclick label:"Email" on:you')
    project.write(
        "a.aite",
        '''test "Login"\nstep "S"\ngoto "/gate.html" on:me
        test "Cleanup"\nneeds session you\nstart "/gate.html"
        step "S"\ncall session-check\ncleanup "C"\ngoto "/echo"''',
    )
    outcome = project.pytest("--aite-refresh-auth")
    assert "must be call session-check" in outcome.tests["Login"]["steps"][0]["commands"][1]["message"]
    assert outcome.tests["Cleanup"]["steps"][-1]["status"] == "skipped"


def test_a_script_that_acts_before_its_check_is_refused(wallet):
    wallet.configure(me=SENDER, other=SENDER)
    wallet.write("pay.aite", 'step "Pay"\nclick text:"Pay"')
    wallet.write("a.aite", 'test "A"\nneeds session me\nstep "S"\ngoto "/wallet"\nclick text:"Pay"\ncall session-check')
    wallet.write("b.aite", CHECKED + 'run "pay.aite" on:other')
    outcome = wallet.pytest()
    assert outcome.code == 2
    assert 'a.aite:5: E005 the profile "me" names an account' in outcome.output
    assert 'pay.aite:2: E005 the profile "other"' in outcome.output

    wallet.write("c.aite", 'test "C"\nstep "S"\nclick text:"Pay"')
    wallet.write("test_d.py", "def test_d(aite):\n    aite.do('click text:Pay')")
    outcome = wallet.pytest("c.aite", "test_d.py", "--aite-profile=me")
    assert outcome.statuses == {"C": "failed", "test_d": "failed"}
    assert all("must be call session-check" in json.dumps(test) for test in outcome.tests.values())
    assert 'unknown profile "mee": did you mean "me"?' in wallet.pytest("c.aite", "--aite-profile=mee").output
    assert not (wallet.profile("me") / "Default").exists()


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"profiles": {"me": {"password": "x"}}}, "must hold no credential"),
        ({"base_url": "http://mia:pw@127.0.0.1"}, "must hold no credential"),
        ({"profiles": {"me": {"dir": "a"}, "you": {"dir": "./a"}}}, "have the same folder"),
        ({"profiles": {"../me": {}}}, "is no name for a profile"),
        ({"profiles": {"me": {"account_target": "rol:x"}}}, "is not a target"),
        ({"profiles": {"me": {"dir": "."}}}, "holds other files"),
    ],
)
def test_a_config_that_would_do_harm_is_refused(project, config, words):
    project.write("aite.config.json", json.dumps(config))
    project.write("a.aite", 'test "A"\nneeds session me\nstep "S"\ngoto "/gate.html"')
    outcome = project.pytest()
    assert (outcome.code != 0, words in outcome.output) == (True, True), outcome.output
    assert not (project.folder / ".gitignore").exists()


@pytest.fixture
def plain(project):
    project.write("aite.config.json", '{"profiles": {"me": {}, "you": {}}}')
    project.write("a.aite", 'test "A"\nneeds session me\nstart "/gate.html"\nstep "S"\nverify title:"Gate"')
    return project


@pytest.mark.slow
def test_a_profile_in_use_is_refused_and_a_dead_process_s_lock_is_taken_over(plain):
    plain.write(
        "hold.py",
        "import pathlib, time\ndef test_hold(aite):\n    aite.do('goto about:blank on:me')\n"
        "    pathlib.Path('held').touch()\n    time.sleep(600)",
    )
    with subprocess.Popen([*PYTEST, "hold.py"], cwd=plain.folder, env=plain.env, stdout=subprocess.DEVNULL) as holder:
        try:
            until((plain.folder / "held").exists)
            refused = plain.pytest()
            assert (refused.code, f'"me" is in use by process {holder.pid} (' in refused.output) == (1, True), (
                refused.output
            )
            assert f"in use by process {holder.pid}" in plain.execute([*AITE, "profile", "list"]).output
        finally:
            holder.kill()
    assert plain.pytest().code == 0


@pytest.mark.slow
def test_another_chrome_s_lock_counts_only_while_its_process_lives(plain):
    lock = plain.folder / ".aite" / "profiles" / "me" / "SingletonLock"
    lock.parent.mkdir(parents=True)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        lock.symlink_to(f"{socket.gethostname()}-{other.pid}")
        assert f"in use by process {other.pid} (cat)" in plain.pytest().output
    assert plain.pytest().code == 0
    lock.unlink(missing_ok=True)
    lock.symlink_to("elsewhere-7")
    assert "in use by process 7 on elsewhere" in plain.pytest().output


@pytest.mark.slow
def test_notes_of_a_newer_release_are_never_overwritten(plain):
    assert plain.pytest().code == 0
    notes = plain.write(".aite/profiles/me/aite-profile.json", '{"version": 2}')
    assert "a newer release wrote it" in plain.pytest().output
    assert notes.read_text() == '{"version": 2}'


@pytest.mark.slow
def test_under_xdist_tests_that_share_profiles_take_turns(plain):
    page = quote(
        "<p></p><script>document.querySelector('p').append(localStorage.n = +(localStorage.n ?? 0) + 1)</script>"
    )
    lines = f'goto "/answer?body={page}" on:me\ngoto about:blank on:you\nwait css:p on:me\ncapture css:p as:n on:me\n'
    orders = ("me you", "you me") * 2
    tests = (f'test "T{at}"\nneeds session {order}\nstep "S"\n{lines}' for at, order in enumerate(orders))
    plain.write("a.aite", "".join(tests))
    outcome = plain.pytest("-p", "xdist.plugin", "-n", "2", "--aite-no-lock")
    assert outcome.code == 0, outcome.output
    assert sorted(test["steps"][0]["commands"][-1]["value"] for test in outcome.tests.values()) == ["1", "2", "3", "4"]


@pytest.mark.slow
def test_each_test_in_a_profile_begins_with_one_blank_tab_and_no_mock(plain):
    opener = quote("<a href=/gate.html target=_blank>Open</a><script>onbeforeunload = () => 'stay'</script>")
    plain.write(
        "a.aite",
        f"""needs session me
        test "Leaves things"
        step "S"
        goto "/answer?body={opener}"
        mock GET url~:"about" body:"Mocked" optional
        click text:"Open"
        switchTab new
        verify title~:"Gate"
        test "Finds none"
        step "S"
        goto "/about.html"
        verify text:"Mocked" gone
        switchTab title~:"Gate" timeout:300ms""",
    )
    for _ in range(2):
        failures = plain.pytest().failures
        assert [(name, one["reason"], len(one["candidates"])) for name, one in failures.items()] == [
            ("Finds none", "not-found", 1)
        ]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it takes Xvfb")
def test_a_session_from_aite_profile_open_is_there_in_the_next_run(plain):
    assert (
        "there is no display"
        in plain.execute([*AITE, "profile", "open", "me"], {"DISPLAY": "", "WAYLAND_DISPLAY": ""}).output
    )
    asked = []
    with display() as screen, serving(asked=asked) as site:
        body = quote("<script>fetch('/echo?driven=' + navigator.webdriver)</script>")
        command = [*AITE, "profile", "open", "me", "--url", f"{site}/answer?h=Set-Cookie:%20who=ann&body={body}"]
        with subprocess.Popen(
            command, cwd=plain.folder, env={**plain.env, "DISPLAY": screen}, stdout=subprocess.PIPE, text=True
        ) as opened:
            try:
                until(lambda: "GET /echo?driven=false" in asked)
                assert f"in use by process {opened.pid}" in plain.pytest().output
            finally:
                opened.send_signal(signal.SIGINT)
            assert ('The profile "me" is saved.' in opened.stdout.read(), opened.wait()) == (True, 0)
    plain.write("a.aite", 'test "A"\nneeds session me\nstart "/echo"\nstep "S"\nverify text~:"who=ann"')
    outcome = plain.pytest()
    assert outcome.code == 0, outcome.output


@pytest.mark.slow
def test_two_users_have_their_own_cookies_lock_entries_and_evidence(wallet):
    wallet.sign_in(payer="@sender.test", payee="@claimant.test")
    wallet.write("look.aite", 'step "Look"\ncall session-check\ncapture testid:balance as:seen')
    wallet.write(
        "a.aite",
        """test "Pay"
        needs session payer payee
        step "Both"
          run "look.aite"
          run "look.aite" on:payee
          verify "${seen}" equals:"0 MALLBUCKS"
        step "Pay too much" on:payer
          type label:"Recipient" "@claimant.test"
          type label:"Amount" "11"
          click role:button name:"Review"
          wait role:alert text:"You have only 10 MALLBUCKS"
          verify testid:balance text:"11 MALLBUCKS" on:payee timeout:500ms
        cleanup "Too little" on:payee
          require testid:balance number:at-least equals:3 timeout:100ms""",
    )
    outcome = wallet.pytest()
    both, paying, cleanup = (step["commands"] for step in outcome.tests["Pay"]["steps"])
    assert [one["profile"] for one in both[:6] + paying] == ["payer"] * 3 + ["payee"] * 3 + ["payer"] * 4 + ["payee"]
    assert paying[-1]["diagnosis"]["summary"] == "POST /api/reviews as payer answered 409."
    assert cleanup[0]["message"] == "as @claimant.test, the number in testid:balance is 0, 3 short"
    assert 'failed in step "Pay too much" as payee' in outcome.output
    assert "as payee" in (outcome.results / "latest" / "report.html").read_text()
    entries = json.loads((wallet.folder / "a.aite.lock.json").read_text())["targets"].values()
    assert sum(entry["target"] == "testid:balance" for entry in entries) == 4


@pytest.mark.slow
def test_a_wait_for_a_change_may_follow_another_profile_s_action(plain):
    lines = 'goto "/gate.html" on:you\nclick label:"Email"\nwait role:heading text-changes on:you timeout:300ms'
    plain.write("a.aite", f'test "A"\nneeds session me you\nstart "/gate.html"\nstep "S"\n{lines}')
    failed = plain.pytest().failures["A"]
    assert (failed["reason"], failed["found"]) == ("timeout", "Who are you?")


@pytest.mark.slow
def test_one_profile_s_crash_fails_only_its_own_command(plain):
    plain.write(
        "conftest.py",
        """
        import contextlib
        import psutil

        def pytest_aite_step_finished(item, step):
            if step.name == "Crash":
                for process in psutil.Process().children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        if process.name().startswith("chrom") and "profiles/you" in " ".join(process.cmdline()):
                            process.kill()
        """,
    )
    steps = 'step "{}"\ngoto "/gate.html" on:you\nstep "Go on"\n'
    steps += 'verify title:"Gate"\nverify title:"Gate" on:you\ncleanup "C"\nreload\n'
    plain.write(
        "a.aite",
        f'needs session me you\nstart "/gate.html"\ntest "A"\n{steps.format("Crash")}test "B"\n{steps.format("Open")}',
    )
    outcome = plain.pytest()
    assert outcome.statuses == {"A": "failed", "B": "passed"}, outcome.output
    going_on, cleanup = outcome.tests["A"]["steps"][2:]
    assert [one.get("reason") for one in going_on["commands"]] in ([None, "connection-lost"], [None, "crashed"])
    assert cleanup["status"] == "passed"
    assert not [
        one for one in psutil.process_iter(["cmdline"]) if str(plain.folder) in " ".join(one.info["cmdline"] or ())
    ]
