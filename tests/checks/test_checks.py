"""`call`: what may run, what a check can do, and what it cannot get at."""

import json
import textwrap

import psutil
import pytest

from tests.helpers.project import AITE


def add_checks(project, **bodies):
    for name, body in bodies.items():
        project.write(
            f"scripts/checks/{name}.py", f"def check(test):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        )
    assert project.execute([*AITE, "checks", "allow", *bodies]).code == 0


def write_calls(project, *lines, headers=""):
    project.write("a.aite", headers + "".join(f'test "{line.split()[0]}"\nstep "S"\ncall {line}\n' for line in lines))


@pytest.mark.smoke
def test_a_check_reads_the_page_and_variables_and_makes_requests(project):
    project.write(
        "page.html", '<ul><li>Tea <b>1,200.50</b><li>A "b" <b>2</b></ul><input id=q value=hi><a href=/x>Link</a>'
    )
    add_checks(
        project,
        reads="""
        from decimal import Decimal
        assert test.args == {"who": "Mia"}
        assert test.url().endswith("/page.html")
        assert test.text('css:b in role:listitem has:"${name}"', name='A "b"') == "2"
        assert test.number("css:b index:1") == Decimal("1200.50")
        assert (test.value("css:#q"), test.attribute("role:link", "href"), test.count("css:li")) == ("hi", "/x", 2)
        assert test.get("reply.method") == "GET"
        reply = test.request("POST", "/echo?a=$1", json={"say": '"${x}\\n'}, headers={"X-Key": "7"})
        assert reply["body"] == '{"say": "\\\\"${x}\\\\n"}'
        assert (reply["headers"]["x-key"], reply["query"]) == ("7", {"a": ["$1"]})
        assert test.request("GET", "/answer?status=404&body=No", status=404) == "No"
        test.set("made", {"id": 7})
        """,
    )
    project.write(
        "a.aite",
        'test "A"\nstart "file:page.html"\nstep "S"\nset name "Mia"\nrequest GET "/echo" as:reply\n'
        'call reads who:"${name}"\nverify "${made.id}" equals:"7"\nverify "${name}" equals:"Mia"',
    )
    outcome = project.pytest("--aite-strict")
    assert outcome.code == 0, outcome.output


ENDINGS = {
    "fails": ("test.fail('too few', wanted=2, found=1)", "check-failed", "fails: too few"),
    "lacks": ("test.pre_state('no stock')", "pre-state", "lacks: no stock"),
    "asserts": ("print('seen 3')\nassert 1 == 2, 'odd'", "check-failed", "scripts/checks/asserts.py:3: assert 1 == 2"),
    "swallows": ("try:\n    test.fail('no')\nexcept BaseException:\n    pass", "check-failed", "swallows: no"),
    "misses": (
        "try:\n    test.text('testid:no timeout:100ms')\nexcept BaseException:\n    pass",
        "check-failed",
        "nothing matches",
    ),
    "threads": ("import threading\nthreading.Thread(target=lambda: 1 / 0).start()", "check-failed", "ZeroDivision"),
    "forks": ("import os\nif os.fork():\n    os.wait()\n    test.pre_state('no')", "pre-state", "forks: no"),
    "refused": ("test.request('GET', '/answer?status=500')", "check-failed", "answered 500"),
    "raises": ("{}['key']", "check-failed", "raises is broken: KeyError"),
    "returns": ("return False", "check-failed", "it returned False"),
    "yields": ("yield", "check-failed", "not a generator"),
    "exits": ("import sys; sys.exit(0)", "check-failed", "exits is broken: SystemExit"),
    "dies": ("import os; os._exit(0)", "check-failed", "ended before it returned"),
    "garbled": ("if", "check-failed", "SyntaxError"),
    "typo": ("test.text('rol:x')", "check-failed", "typo is broken"),
    "pries": ("test.get('env.HOME')", "check-failed", "it may not read env.HOME"),
    "hangs": (
        "import subprocess\nsubprocess.run(['sleep', '987.5'], start_new_session=True)",
        "timeout",
        "did not end within 2s",
    ),
}


@pytest.mark.slow
def test_each_way_in_which_a_check_can_end_badly_fails_and_only_the_app_s_satisfy_xfail(project):
    add_checks(project, **{name: body for name, (body, _, _) in ENDINGS.items()})
    write_calls(project, *(f"{name} timeout:2s" for name in ENDINGS), headers='xfail "known"\nstart "/gate.html"\n')
    outcome = project.pytest("--aite-shots=failures")
    failures = outcome.failures
    assert {name: one["reason"] for name, one in failures.items()} == {name: one[1] for name, one in ENDINGS.items()}
    assert {name: one["message"] for name, one in failures.items() if ENDINGS[name][2] not in one["message"]} == {}
    assert (failures["fails"]["wanted"], failures["fails"]["found"]) == ("2", "1")
    assert "It printed:\n  seen 3" in failures["asserts"]["message"]
    assert failures["refused"]["diagnosis"]["likely"] == "http"
    expected = {name for name, test in outcome.tests.items() if "expected_failure" in test}
    assert expected == {"fails", "asserts", "swallows", "misses", "refused"}
    assert ["sleep", "987.5"] not in [one.info["cmdline"] for one in psutil.process_iter(["cmdline"])]


@pytest.mark.slow
def test_only_a_listed_and_unchanged_file_runs(project, tmp_path):
    trace = f"open({str(tmp_path / 'ran')!r}, 'a').write('%s ')"
    add_checks(project, **{name: trace % name for name in ("good", "resaved", "changed", "linked", "neighbourly")})
    folder = project.folder / "scripts" / "checks"
    project.write("scripts/checks/new.py", trace % "new")
    (folder / "changed.py").write_text((folder / "changed.py").read_text() + "# more\n")
    (folder / "resaved.py").write_bytes((folder / "resaved.py").read_text().replace("\n", "\r\n").encode("utf-16"))
    (folder / "linked.py").symlink_to((folder / "linked.py").rename(tmp_path / "linked.py"))
    add_checks(project, neighbourly="import new")
    write_calls(project, "good", "resaved", "changed", "linked", "new", "god", "neighbourly")
    messages = {name: one["message"] for name, one in project.pytest().failures.items()}
    assert messages.pop("neighbourly").startswith("neighbourly is broken: ModuleNotFoundError")
    assert messages == {
        "changed": "scripts/checks/changed.py has changed since it was allowed: "
        "review it, then run aite checks allow changed",
        "linked": "scripts/checks/linked.py is a link that leads out of scripts/checks",
        "new": "scripts/checks/new.py is not on the allow-list: review it, then run aite checks allow new",
        "god": 'there is no check scripts/checks/god.py: did you mean "good"?',
    }
    assert (tmp_path / "ran").read_text() == "good resaved "

    listed = (folder / "allowed.json").read_text()
    for name in ("../outside", str(tmp_path / "linked"), "linked"):
        assert project.execute([*AITE, "checks", "allow", "new", name]).code == 1
        write_calls(project, name)
        assert project.pytest().code in (1, 2)
    assert ((folder / "allowed.json").read_text(), (tmp_path / "ran").read_text()) == (listed, "good resaved ")


@pytest.mark.parametrize("text", ["<<<<<<< HEAD\n{}", '{"version": 2}'])
def test_an_allow_list_that_cannot_be_read_allows_nothing_and_is_kept(project, text):
    add_checks(project, good="pass")
    listed = project.write("scripts/checks/allowed.json", text)
    write_calls(project, "good")
    assert "allowed.json cannot be read" in project.pytest().failures["good"]["message"]
    assert (project.execute([*AITE, "checks", "allow", "good"]).code, listed.read_text()) == (1, text)


@pytest.mark.no_browser
def test_a_check_gets_neither_the_token_nor_a_profile_s_path(project, tmp_path):
    project.write("aite.config.json", json.dumps({"profiles": {"me": {"dir": "private-place"}}}))
    known = "[os.environ, os.getcwd(), sys.argv, sys.path, vars(test)]"
    dump = f"import os, sys\nopen({str(tmp_path / 'seen')!r}, 'w').write(repr({known}))"
    add_checks(project, looks=dump, asks="test.request('GET', test.text('text:\"${env.AITE_GITLAB_TOKEN}\"'))")
    write_calls(project, "looks", "asks", headers="needs session me\n")
    outcome = project.pytest(env={"AITE_GITLAB_TOKEN": "made-up-token", "OTHER": "made-up-other"})
    assert outcome.statuses == {"looks": "passed", "asks": "failed"}
    seen = (tmp_path / "seen").read_text() + outcome.output.replace(str(project.folder), "")
    assert "'profile': 'me'" in seen
    assert [word for word in ("made-up", "private-place", str(project.folder)) if word in seen] == []


def test_a_hook_contributes_checks_which_run_in_their_own_process_too(project):
    project.write(
        "conftest.py",
        """
        import os

        def elsewhere(test):
            test.set("pid", os.getpid())

        def pytest_aite_checks():
            return {"elsewhere": elsewhere, "unnamed": lambda test: None}
        """,
    )
    project.write(
        "test_a.py",
        "import os\ndef test_a(aite):\n    aite.do('call elsewhere')\n    assert aite.variables['pid'] != os.getpid()",
    )
    write_calls(project, "unnamed")
    outcome = project.pytest()
    assert outcome.statuses == {"unnamed": "failed", "test_a": "passed"}, outcome.output
    assert "must give a module's own function" in outcome.output


@pytest.mark.slow
def test_a_session_check_of_one_s_own_replaces_ours_and_can_ask_for_the_login(wallet):
    wallet.configure(me={"account": "@sender.test", "login": "sign-in.aite"})
    body = "if test.count('label:Password'):\n    test.signed_out()\n"
    body += "assert test.request('GET', '/api/me')['handle'] == test.account"
    add_checks(wallet, **{"session-check": body})
    wallet.write(
        "a.aite", 'test "A"\nneeds session me\nstart "/gifts"\nstep "S"\ncall session-check\nverify url~:"/gifts"'
    )
    outcome = wallet.pytest()
    assert (outcome.code, outcome.tests["A"]["steps"][0]["name"]) == (0, "Sign in as me"), outcome.output
