"""Whole runs in Firefox: how it is chosen, what it shares with Chromium, and what it refuses."""

import json

import pytest

PAGE = '<h1>Cart</h1><button data-testid="%s" onclick="this.after(\'Paid\')">Pay</button>'
PAYS = 'test "Pay"\nstart "file:page.html"\nstep S\nclick testid:pay\nverify text~:Paid\n'
FIREFOX = "--aite-browser=firefox"


def browsers_of(outcome):
    return {name: "firefox_version" in test for name, test in outcome.tests.items()}


def test_a_variant_s_browser_comes_before_the_option(project):
    project.use_the_shell()
    project.write("page.html", PAGE % "pay")
    project.write("a.aite", PAYS)
    project.write("aite.config.json", json.dumps({"variants": {"usual": {}, "own": {"browser": "chromium"}}}))
    outcome = project.pytest(FIREFOX)
    assert (outcome.code, browsers_of(outcome)) == (0, {"Pay (usual)": True, "Pay (own)": False}), outcome.output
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
