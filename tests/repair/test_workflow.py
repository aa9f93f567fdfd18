"""Lock, redesign, repair, accept and prune, as a person does it."""

import json

import jsonschema
import pytest

from tests.helpers.project import AITE, ROOT

BEFORE = """<!doctype html><meta charset=utf-8><h1>Transfer</h1>
<label>To <input id=to></label> <button onclick="note.hidden = false">Send</button> <button>Clear</button>
<p id=note hidden>Sent <button data-testid=undo onclick="note.hidden = true">Undo</button></p>"""
AFTER = BEFORE.replace("Send<", "Send now<").replace("testid=undo", "testid=take-back")
SCRIPT = """
test "T"
  start "file:page.html"
  step "Send"
    click  role:button name:Send timeout:1s  # twice
    click role:button name:Send timeout:1s
    click testid:undo timeout:1s
    verify testid:undo gone
"""


@pytest.fixture
def locked(project):
    project.write("page.html", BEFORE)
    project.write("a.aite", SCRIPT)
    assert project.pytest().statuses == {"T": "passed"}
    project.lock = project.folder / "a.aite.lock.json"
    return project


def commands(outcome):
    return outcome.tests["T"]["steps"][1]["commands"]


@pytest.mark.slow
def test_a_repair_is_reported_on_every_run_until_it_is_accepted(locked):
    first = locked.lock.read_bytes()
    jsonschema.validate(json.loads(first), json.loads((ROOT / "reference" / "lock.schema.json").read_text()))
    locked.write("page.html", AFTER)
    for arguments in (["-v"], ["-v", "--aite-freeze", "--junitxml=junit.xml"]):
        outcome = locked.pytest(*arguments)
        assert (outcome.code, outcome.statuses) == (0, {"T": "repaired"})
        assert "a.aite::T REPAIRED" in outcome.output
        assert 'a.aite:4: repaired role:button name:"Send" → role:button name:"Send now"' in outcome.output
        assert "text changed: Send → Send now (score 0.9" in outcome.output
        assert locked.lock.read_bytes() == first
    assert "aite-repair" in (locked.folder / "junit.xml").read_text()
    repair = commands(outcome)[0]["repair"]
    assert (repair["old"]["words"], repair["new"]["words"]) == ("Send", "Send now")

    accepted = locked.execute([*AITE, "accept"], typed="y\nn\ny\ny\n")
    assert "  - click testid:undo timeout:1s\n  + click testid:take-back timeout:1s" in accepted.output
    wanted = SCRIPT.replace("name:Send", 'name:"Send now"', 1).replace("testid:undo", "testid:take-back")
    assert (locked.folder / "a.aite").read_text() == wanted.lstrip()
    outcome = locked.pytest("--aite-freeze")
    assert [command["status"] for command in commands(outcome)] == ["passed", "repaired", "passed", "passed"]
    assert "Accepted 1 of 1" in locked.execute([*AITE, "accept", "--yes"]).output
    assert locked.pytest("--aite-freeze", "--aite-strict").statuses == {"T": "passed"}
    assert "Dropped 0" in locked.execute([*AITE, "lock", "prune"]).output


@pytest.mark.slow
def test_strict_fails_a_repair_and_no_lock_makes_none(locked):
    locked.write("page.html", AFTER)
    strict = locked.pytest("--aite-strict")
    assert (strict.code, strict.statuses) == (1, {"T": "failed"})
    assert commands(locked.pytest("--aite-no-lock"))[0]["reason"] == "not-found"


def test_fail_on_repair_fails_a_repair_and_no_warning(locked):
    locked.write("b.aite", 'test "Warns"\nstep "S"\nsleep 1ms\nset a "1"\nverify "${a}" equals:1\n')
    locked.write("page.html", AFTER)
    outcome = locked.pytest("--aite-fail-on-repair")
    assert (outcome.code, outcome.statuses) == (1, {"T": "failed", "Warns": "passed"})
    assert "--aite-fail-on-repair allows no repair" in outcome.output


@pytest.mark.slow
def test_absence_means_the_repaired_element(locked):
    locked.write("page.html", AFTER.replace("note.hidden = true", "textContent = dataset.testid = 'Undoing'"))
    locked.write("a.aite", SCRIPT.replace("gone", "gone timeout:300ms"))
    assert commands(locked.pytest())[3]["reason"] == "mismatch"


@pytest.mark.slow
def test_so_does_absence_in_another_spelling(locked):
    locked.write("page.html", AFTER)
    locked.write("a.aite", SCRIPT.replace("verify testid:undo gone", "verify text:Send gone timeout:300ms"))
    assert commands(locked.pytest())[3]["reason"] == "mismatch"


@pytest.mark.slow
def test_a_line_that_another_test_still_needs_is_not_rewritten(project):
    project.write("old.html", BEFORE)
    project.write("page.html", BEFORE)
    script = (
        'test "T"\nexamples\n| p |\n| old |\n| page |\nstart "file:${p}.html"\nstep "S"\nclick text:Send timeout:1s\n'
        "verify text~:Sent\n"
    )
    project.write("a.aite", script)
    project.pytest()
    project.write("page.html", AFTER)
    assert list(project.pytest().statuses.values()) == ["passed", "repaired"]
    assert "still works in a.aite::T (row 1)" in project.execute([*AITE, "accept", "--yes"]).output
    assert (project.folder / "a.aite").read_text() == script


@pytest.mark.smoke
def test_a_drifted_proposal_fails_and_is_accepted_only_on_purpose(locked):
    locked.write("page.html", BEFORE.replace("Send<", "Send all<"))
    outcome = locked.pytest()
    assert commands(outcome)[0]["reason"] == "drifted"
    assert 'instead: role:button name:"Send all"' in outcome.output
    assert "Accepted 0 of 1" in locked.execute([*AITE, "accept", "--yes"]).output
    assert "Accepted 1 of 1" in locked.execute([*AITE, "accept", "--yes", "--drifted"]).output
    stale = locked.execute([*AITE, "accept", "--yes", "--drifted"])
    assert (stale.code, "the line has changed since the run" in stale.output) == (1, True)


@pytest.mark.slow
def test_a_longer_name_beside_an_absent_one_fails_until_it_is_accepted(project):
    script = 'test "T"\nstart "file:page.html"\nstep "S"\nverify role:button name:Publish gone\n'
    project.write("a.aite", script)
    project.write("page.html", "<button>Save</button>")
    assert project.pytest("--aite-freeze").code == 0, "a lock from before these entries must serve a frozen run"
    assert project.pytest().code == 0
    project.write("page.html", "<button>Save</button><button>Publish settings</button>")
    outcome = project.pytest("--aite-freeze")
    assert commands(outcome)[0]["reason"] == "drifted"
    assert 'the button "Publish settings" is new' in outcome.output
    assert "Accepted 1 of 1" in project.execute([*AITE, "accept", "--yes", "--drifted"]).output
    assert ((project.folder / "a.aite").read_text(), project.pytest("--aite-freeze").code) == (script, 0)
    assert "Dropped 0" in project.execute([*AITE, "lock", "prune"]).output


@pytest.mark.slow
def test_freeze_fails_a_target_that_the_lock_lacks(locked):
    first = locked.lock.read_bytes()
    locked.write("a.aite", SCRIPT.replace("click testid:undo", "click text:Undo"))
    outcome = locked.pytest("--aite-freeze")
    assert commands(outcome)[2]["reason"] == "unlocked"
    assert "run once without --aite-freeze first" in outcome.output
    assert locked.lock.read_bytes() == first

    assert "Would drop 1 entry" in locked.execute([*AITE, "lock", "prune", "--dry-run"]).output
    assert "Dropped 1 entry" in locked.execute([*AITE, "lock", "prune"]).output
    assert len(json.loads(locked.lock.read_text())["targets"]) == 2
    locked.write("a.aite", "clik")
    assert (locked.execute([*AITE, "lock", "prune"]).code, locked.lock.exists()) == (1, True)
    (locked.folder / "a.aite").unlink()
    assert (locked.execute([*AITE, "lock", "prune"]).code, locked.lock.exists()) == (0, False)


@pytest.mark.smoke
def test_prune_drops_the_orphans_that_lint_names_and_no_others(locked):
    linked = locked.folder.with_name("linked")
    linked.mkdir()
    (locked.folder / "shared").symlink_to(linked)
    locked.write("env/pyvenv.cfg", "")
    folders = ("own", "shared", "env")
    locks = [locked.write(f"{folder}/gone.aite.lock.json", locked.lock.read_bytes()) for folder in folders]
    said = locked.execute([*AITE, "lint", "."]).output
    assert [f"{folder}/gone.aite" in said for folder in folders] == [True, False, False], said
    assert locked.execute([*AITE, "lock", "prune"]).code == 0
    assert [lock.exists() for lock in locks] == [False, True, True]


def test_a_script_is_judged_in_its_own_folder_and_not_through_a_link_to_it(project):
    project.write("suites/shop/page.html", BEFORE)
    project.write("suites/send.aite", 'step "Send"\nclick role:button name:Send')
    project.write(
        "suites/shop/a.aite", 'test "T"\nstart "file:page.html"\nstep "S"\nrun "../send.aite"\nverify text:Undo'
    )
    assert project.pytest().code == 0
    (project.folder / "shop").symlink_to("suites/shop")
    linted = project.execute([*AITE, "lint", "."])
    assert linted.code == 0, linted.output
    project.write("send.aite", 'step "Clear"\nclick role:button name:Clear')
    assert project.execute([*AITE, "lock", "prune"]).output == "Dropped 0 entries.\n"


@pytest.mark.slow
def test_a_lock_with_a_conflict_is_reported_and_left(locked):
    conflicted = locked.write("a.aite.lock.json", "<<<<<<< HEAD\n").read_bytes()
    outcome = locked.pytest()
    assert outcome.tests["T"]["warnings"] == ["a.aite.lock.json cannot be read: it has a merge conflict at line 1"]
    assert "merge conflict" in commands(locked.pytest("--aite-freeze"))[0]["message"]
    assert locked.lock.read_bytes() == conflicted


@pytest.mark.slow
def test_the_fixtures_supply_the_store_and_the_freeze(locked):
    locked.write(
        "conftest.py",
        """
        import os, pytest
        import dataclasses
        from pytest_aite.repair.locks import LockStore

        @dataclasses.dataclass
        class Elsewhere(LockStore):
            def path_for(self, script):
                return script.parent / "locks" / "all.json"

        @pytest.fixture
        def aite_lock_store():
            return Elsewhere()

        @pytest.fixture
        def aite_freeze():
            return "FROZEN" in os.environ
        """,
    )
    assert commands(locked.pytest(env={"FROZEN": "1"}))[0]["reason"] == "unlocked"
    assert locked.pytest().code == 0
    assert (locked.folder / "locks" / "all.json").read_bytes() == locked.lock.read_bytes()


LIVELY = """<!doctype html><meta charset=utf-8><body><script>
  const [n, code, now] = [Math.floor(Math.random() * 900) + 100, crypto.randomUUID(), new Date(Math.random() * 2e12)];
  document.write(`<h1>Visit ${n} on ${now.toDateString().slice(4)}</h1>
    <p>Session ${code} at ${now.toISOString()} <a class="inbox css-${code.slice(0, 6)}" id="link-${n}"
      href="${location.origin}/inbox/${n}?token=${code}&at=${+now}" onclick="return false">Inbox (${n})</a></p>
    <label for=":r${n % 9}:">Name</label><input id=":r${n % 9}:" oninput="echo.textContent = 'Hello ' + value">
    <label>Key <input id="mui-${n}" oninput="key.textContent = encodeURIComponent(value)"></label>
    <p><span id=echo></span> <span id=key></span> <button id="${code}">Go</button>
    <b data-testid=clock>${now}</b></p>`);
</script>"""


@pytest.mark.slow
def test_a_lock_is_the_same_on_each_run_and_holds_nothing_typed(project):
    project.write("page.html", LIVELY)
    steps = [
        "click css:.inbox",
        'type label:Name "Zebedee ${unique}"',
        'type label:Key "${secret.KEY}"',
        "click text:Go",
        "capture testid:clock as:now",
        'verify text:"Never" timeout:1ms',
    ]
    tests = [f'test "T{number}"\nstart "file:page.html"\nstep "S"\n' + "\n".join(steps) for number in range(3)]
    project.write("a.aite", "\n".join(tests))
    lock, written = project.folder / "a.aite.lock.json", []
    for arguments in ([], [], ["-p", "xdist.plugin", "-n2"]):
        if arguments:
            lock.unlink()
        assert project.pytest(*arguments, env={"KEY": "tulip&rose"}).code == 1
        written.append(lock.read_text())
    assert written[0] == written[1] == written[2]
    assert len(json.loads(written[0])["targets"]) == 15
    assert [word for word in ("zebedee", "tulip", "127.0.0.1") if word in written[0].lower()] == []
