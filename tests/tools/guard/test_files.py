import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_aite.language.linker import Linker
from pytest_aite.tools.guard.outlines import outlines_of
from pytest_aite.tools.guard.rules import weakenings
from tests.helpers.project import AITE

ONE = 'test "One"\nstart "file:page.html"\nstep "Go"\nclick testid:go\nverify testid:sum text:"1"\n'
TWO = 'test "Two"\nstep "Look"\ngoto "/two"\nverify text:"Two"\n'
PAGE = "<button data-testid=go>Go</button><p>Sum: <b data-testid=sum>1</b>"
LOCK = "scripts/a.aite.lock.json"


@pytest.fixture
def repository(repository):
    repository.write("scripts/a.aite", ONE + TWO)
    repository.write("scripts/page.html", PAGE)
    repository.write("scripts/checks/ledger.py", "def check(aite):\n    assert aite\n")
    repository.write(".gitignore", "results\nignored\n")
    repository.commit()
    return repository


def test_tests_and_files_may_move_and_be_saved_otherwise(repository):
    (repository.folder / "scripts/a.aite").unlink()
    repository.write("scripts/deep/ü one.AITE", ONE.replace("file:", "file:../").replace("\n", "\r\n").encode("utf-16"))
    repository.write("b.aite", "\ufeff" + TWO.replace("Two", "Second", 1))
    repository.write("scripts/checks/ledger.py", b"\xef\xbb\xbfdef check(aite):\r\n    assert aite\r\n")
    repository.write("scripts/checks/__pycache__/ledger.pyc", b"\0")
    outcome = repository.execute([*AITE, "guard", "main"])
    assert (outcome.code, outcome.output) == (0, "2 tests compared with main: none is weakened.\n")


def test_another_page_of_the_same_name_is_another_start(repository):
    repository.edit("scripts/a.aite", "file:", "file:easy/")
    assert "[start-changed]" in repository.guard().output


@pytest.mark.parametrize(
    "name", ["a.draft.aite", ".a.aite", "a.txt", ".old/a.aite", "build/a.aite", "results/a.aite", "ignored/a.aite"]
)
def test_a_move_to_where_pytest_does_not_look_is_a_deletion(repository, name):
    (repository.folder / "scripts/a.aite").unlink()
    repository.write(name, ONE + TWO)
    outcome = repository.guard()
    assert (outcome.code, outcome.output.count("[test-deleted]")) == (1, 2)


def test_a_folder_that_looks_like_a_virtual_environment_is_not_collected(repository):
    repository.write("scripts/pyvenv.cfg", "")
    assert repository.guard().output.count("[test-deleted]") == 2


def test_a_file_is_followed_when_its_script_moves(repository):
    script = 'test "T"\nstep "S"\nupload label:F "{}"\nverifyNot role:alert\n'
    repository.write("b.aite", script.format("f.csv"))
    repository.commit()
    (repository.folder / "b.aite").unlink()
    for path, code in (("../f.csv", 0), ("easy/f.csv", 1), ("../g.csv", 1)):
        repository.write("deep/b.aite", script.format(path))
        assert repository.guard().code == code


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("wait text:Done|verify role:alert gone", "verify role:alert gone"),
        (
            "capture testid:a as:a|wait text:Done|verify testid:b text:${a}",
            "wait text:Done|capture testid:a as:a|verify testid:b text:${a}",
        ),
        (
            "capture testid:a as:a|verify text:Done|verify testid:b text:${a}",
            "verify text:Done|capture testid:a as:a|verify testid:b text:${a}",
        ),
        (
            "type label:A 1|click text:Send|hover text:B|verify text:C",
            "click text:Send|type label:A 1|hover text:B|verify text:C",
        ),
        ("goto /a timeout:5s|verify text:A", "goto /a|verify text:A"),
    ],
)
def test_a_check_may_not_look_at_another_moment(before, after):
    assert weakenings(outline(before.split("|")), outline(after.split("|"))) != []


def test_it_never_passes_for_having_looked_in_the_wrong_folder(repository, monkeypatch):
    (repository.folder / "pytest.ini").unlink()
    repository.write("docs/a.md", "")
    repository.write("web/scripts/checks/a.py", "")
    repository.write("scripts/a.aite", ONE)
    monkeypatch.chdir(repository.folder / "docs")
    outcome = repository.guard()
    assert ("[test-deleted]" in outcome.output, "web/scripts/checks/a.py" in outcome.output) == (True, True)
    repository.write("docs/pytest.ini", "")
    assert (repository.guard().code, "no script to compare" in repository.guard().output) == (2, True)


def test_a_renamed_and_moved_test_is_still_compared(repository):
    repository.write("scripts/a.aite", TWO)
    repository.write("scripts/b.aite", ONE.replace("One", "First").replace('text:"1"', 'text~:"1"'))
    assert "scripts/b.aite:5: what a check expects is changed" in repository.guard().output


@pytest.mark.parametrize("check", ["verifyNot text:Error", "verify role:alert gone", "verify role:alert count:0"])
def test_an_action_that_only_checks_of_absence_follow_may_not_change(repository, check):
    repository.write("b.aite", f'test "T"\nstep "S"\nclick text:Pay\n{check}\n')
    repository.commit()
    repository.edit("b.aite", "Pay", "Cancel")
    assert "b.aite:3: an action is changed, and only checks of absence follow it" in repository.guard().output


def test_a_fragment_that_no_script_runs_is_guarded_too(repository):
    repository.write("login.aite", 'step "In"\nclick testid:in\nverify text:"${account}"\n')
    repository.commit()
    repository.git("mv", "login.aite", "sign-in.aite")
    assert repository.guard().code == 0
    repository.edit("sign-in.aite", "verify", "wait")
    assert "sign-in.aite:3: verify becomes wait" in repository.guard().output


@pytest.mark.parametrize("name", ["ledger.py", "new.py", "lib/helper.py", "allowed.json"])
def test_a_new_or_changed_file_of_the_checks_needs_its_own_label(repository, name):
    repository.write(f"scripts/checks/{name}", "def check(aite): pass\n")
    outcome = repository.guard(CI_MERGE_REQUEST_LABELS="verify-reviewed,not-checks-reviewed")
    assert outcome.code == 1
    assert f"scripts/checks/{name}: a file of the checks is" in outcome.output
    assert repository.guard(CI_MERGE_REQUEST_LABELS="checks-reviewed").code == 0


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"allow": ["*.other.test"]}, "the host *.other.test is new"),
        ({"base_url": "https://other.test"}, "the host other.test is new"),
        ({"testid_attribute": "data-none"}, "each testid: now reads data-none"),
        ({"checks": "easy"}, "checks are now read from easy"),
    ],
)
def test_the_config_is_guarded(repository, config, said):
    repository.write("aite.config.json", json.dumps(config))
    outcome = repository.guard()
    assert (outcome.code, said in outcome.output) == (1, True)
    repository.commit()
    repository.write("scripts/b.aite", TWO.replace("/two", "https://other.test/"))
    assert repository.guard().code == (0 if "other.test" in str(config) else 1)


@pytest.mark.slow
def test_the_lock_entry_of_a_check_may_not_change_and_that_of_an_action_may(repository):
    assert repository.pytest("-k", "One").code == 0
    assert repository.guard().code == 0
    repository.commit()
    repository.edit(LOCK, '"words": "Go"', '"words": "Start"')
    assert repository.guard().code == 0
    repository.edit(LOCK, '"testid": "sum"', '"testid": "other"')
    assert "scripts/a.aite:5: a check's lock entry is changed [lock-changed]" in repository.guard().output
    (repository.folder / LOCK).unlink()
    assert "a check's lock entry is gone" in repository.guard().output

    repository.git("checkout", LOCK)
    repository.edit("scripts/a.aite", '"One"', '"First"')
    assert repository.guard().code == 0
    (repository.folder / LOCK).unlink()
    assert repository.guard().code == 1
    assert repository.pytest("-k", "First").code == 0
    assert repository.guard().code == 0
    repository.edit(LOCK, '"testid": "sum"', '"testid": "other"')
    assert repository.guard().code == 1


@pytest.mark.slow
def test_an_accepted_repair_passes_and_a_target_that_is_aimed_elsewhere_does_not(repository):
    page = "<button data-testid={}>Go</button><button data-testid=stay>Stay</button><p>Sum: <b data-testid=sum>1</b>"
    repository.write("scripts/a.aite", ONE.replace("file:page.html", "/app.html"))
    repository.write("app/app.html", page.format("go"))
    handler = functools.partial(SimpleHTTPRequestHandler, directory=repository.folder / "app")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        repository.site = f"http://127.0.0.1:{server.server_port}"
        try:
            assert repository.pytest().code == 0
            repository.commit()
            repository.write("app/app.html", page.format("go-on"))
            assert repository.pytest("--aite-timeout=1s").statuses == {"One": "repaired"}
            assert "Accepted 1 of 1" in repository.execute([*AITE, "accept", "--yes"]).output
            assert repository.guard().code == 0
            repository.git("checkout", "scripts")
            repository.edit("scripts/a.aite", "testid:go", "testid:stay")
            assert repository.pytest().code == 0
            assert "[target-changed]" in repository.guard().output
        finally:
            server.shutdown()


def test_labels_come_from_githubs_event(repository, tmp_path):
    repository.write("scripts/a.aite", ONE)
    event = tmp_path / "event.json"
    for content, code in [
        ({"pull_request": {"title": "verify-reviewed", "labels": [{"name": "bug"}]}}, 1),
        ({"ref": "refs/heads/verify-reviewed"}, 1),
        ({"pull_request": {"labels": [{"name": "verify-reviewed"}]}}, 0),
        ([], 2),
    ]:
        event.write_text(json.dumps(content))
        assert repository.guard(GITHUB_EVENT_PATH=str(event)).code == code


def test_a_project_in_a_folder_of_the_repository_with_links(repository, monkeypatch):
    repository.write("web/pytest.ini", "")
    repository.write("shared/part.aite", 'step "S"\nverify text:"Hello"\n')
    (repository.folder / "web/linked.aite").symlink_to("../shared/part.aite")
    (repository.folder / "web/nowhere.aite").symlink_to("missing")
    repository.write("web/t.aite", 'test "T"\nstep "S"\nrun "linked.aite"\nrun "../shared/part.aite"\n')
    repository.commit()
    monkeypatch.chdir(repository.folder / "web")
    assert repository.guard().output.endswith("1 test compared with main: none is weakened.\n")
    repository.edit("shared/part.aite", "Hello", "Hell")
    assert repository.guard().output.count("[expected-changed]") == 2


def test_what_cannot_be_compared_is_said(repository, tmp_path, monkeypatch):
    for base in ("nowhere", "--output=x", ""):
        outcome = repository.execute([*AITE, "guard", "--", base])
        assert (outcome.code, f'git knows no revision "{base}"' in outcome.output) == (2, True)
    repository.write("broken.aite", "test")
    repository.commit()
    assert "Not compared, since at main it had an error: broken.aite:1: E001" in repository.guard().output
    repository.git("switch", "-qc", "old", "HEAD~")
    repository.write("scripts/a.aite", ONE)
    assert "main has commits that this branch lacks" in repository.guard().output
    monkeypatch.chdir(tmp_path)
    outcome = repository.guard(GIT_CEILING_DIRECTORIES=str(tmp_path.parent))
    assert (outcome.code, "not a git repository" in outcome.output) == (2, True)


def outline(lines):
    linker = Linker(lambda _: "\n".join(['test "T"', 'step "S"', *lines]).encode())
    return next(outlines_of(linker, linker.load("t.aite"), {}))


LINES = st.lists(
    st.sampled_from(["click text:a", "click text:b", "reload", "verify text:x", "verify text:y"]), max_size=12
)


@pytest.mark.slow
@settings(max_examples=300)
@given(LINES, st.data())
def test_among_repeated_lines_an_added_check_passes_and_a_removed_one_fails(lines, data):
    at = data.draw(st.integers(0, len(lines)))
    more = [*lines[:at], data.draw(st.sampled_from(["verify text:x", "verify text:z"])), *lines[at:]]
    assert weakenings(outline(lines), outline(more)) == []
    assert weakenings(outline(more), outline(lines)) != []


@pytest.mark.slow
@settings(max_examples=300)
@given(LINES, LINES, st.sampled_from(["click text:a", "reload"]))
def test_a_check_never_crosses_or_loses_an_action_unseen(before, after, action):
    original = outline([*before, action, "verify text:z", *after])
    assert weakenings(original, outline([*before, "verify text:z", action, *after])) != []
    assert weakenings(original, outline([*before, "verify text:z", *after])) != []


LOOKS = 'test "Home"\nstart "/"\nstep "Look"\nverify looks-like:"home" tolerance:1%\n'
BASELINE = "home.aite.baselines/chromium-linux@phone/home.png"


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        (BASELINE, b"\x89PNG new", "a baseline image is changed"),
        (BASELINE.replace("phone", "desktop"), b"\x89PNG new", "a baseline image is changed"),
        ("test_a.py.baselines/chromium-linux/a.png", b"\x89PNG new", "a baseline image is changed"),
        ("home.aite", LOOKS.replace("1%", "9%"), "what a check expects is changed"),
        ("home.aite", f"mask css:main\n{LOOKS}", "mask is added"),
    ],
)
def test_what_a_screenshot_is_compared_with_needs_a_review(repository, file, content, words):
    repository.write("aite.config.json", '{"variants": {"desktop": {}, "phone": {"device": "Pixel 7"}}}')
    for name, before in {"home.aite": LOOKS, BASELINE: b"\x89PNG", "test_a.py": ""}.items():
        repository.write(name, before)
    repository.commit()
    repository.write("home.aite.baselines/chromium-linux@phone/unused.png", b"\x89PNG")
    assert repository.guard().code == 0
    repository.write(file, content)
    outcome = repository.guard()
    assert (outcome.code, outcome.output.count(words)) == (1, 1), outcome.output


def test_each_variant_s_lock_entries_are_guarded(repository):
    repository.write("aite.config.json", '{"variants": {"desktop": {}, "phone": {"device": "Pixel 7"}}}')
    assert repository.pytest("-k", "not Two").code == 0
    repository.commit()
    before, _, after = (repository.folder / LOCK).read_text().rpartition('"sum"')
    repository.write(LOCK, f'{before}"other"{after}')
    assert "lock-changed" in repository.guard().output
