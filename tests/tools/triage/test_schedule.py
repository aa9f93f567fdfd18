import json
import shutil
import time

import pytest

from fixtures.gitlab import Fault, Project
from tests.helpers.project import ROOT
from tests.helpers.systems import needs_browser
from tests.tools.triage.conftest import FAILING

# No target here needs a lock.
LOOKING = 'test "{}"\n{}\nstart "file:page.html"\nstep "Look"\nverify text:"{}" timeout:300ms\n'
HANGING = 'test "Slow"\nstart "file:page.html"\nstep "Wait for the parcel"\nrequest GET "{}"\nsleep 10m\n'


def passing(name, headers=""):
    return LOOKING.format(name, headers, "Tea shop")


def failing(name, headers=""):
    return LOOKING.format(name, headers, "Coffee shop")


@pytest.mark.slow
def test_fail_fail_pass_in_the_sample_app_leaves_one_issue_with_one_comment(shop, gitlab):
    for name in ("scripts", "fixtures"):
        shutil.copytree(ROOT / name, shop.folder / name)
    shutil.copy(ROOT / "conftest.py", shop.folder)
    shop.write("pytest.ini", "[pytest]\npythonpath = .\n")
    shop.configure({"profiles": json.loads((ROOT / "aite.config.json").read_text())["profiles"]})
    (source,) = (file for file in shop.folder.glob("fixtures/mallbucks/static/*") if "Payment sent" in file.read_text())
    sound, codes = source.read_text(), []
    for words in ("Payment lost", "Payment lost", "Payment sent"):
        source.write_text(sound.replace("Payment sent", words))
        gitlab.asked.clear()
        codes.append(shop.aite("schedule", "scripts/mallbucks/send.aite").code)
    (issue,) = gitlab.issues
    assert (codes, issue["state"], len(issue["notes"]), gitlab.asked) == ([1, 1, 0], "opened", 1, [])
    assert issue["title"] == 'Send one MALLBUCK fails at "Send it"'
    assert "- **Found:** `Payment lost`" in issue["description"]
    assert "failed again" in issue["notes"][0]["body"]
    assert gitlab.projects["shop/app"].uploads == {}


@pytest.mark.slow
def test_a_moved_file_keeps_its_issue_and_a_closed_one_is_left_alone(shop, gitlab):
    script = shop.write("shop.aite", failing("Front page") + failing("Known", "xfail soon") + passing("Fine"))
    assert "Front page: opened http" in shop.aite("schedule").output
    assert shop.aite("verdict", "--app-broken=1").code == 0
    script.rename(shop.folder / "moved.aite")
    assert "Front page: commented on http" in shop.aite("schedule").output
    gitlab.issues[0]["state"] = "closed"
    shop.configure(attach_in_schedule=True)
    assert shop.aite("schedule").code == 1
    assert [(issue["state"], len(issue["notes"])) for issue in gitlab.issues] == [("closed", 1), ("opened", 0)]
    uploads = gitlab.projects["shop/app"].uploads
    picture, report = uploads.values()
    assert (picture[:4], b"Front page" in report, b"Fine" in report) == (b"\x89PNG", True, False)
    assert all(f"]({url})" in gitlab.issues[1]["description"] for url in uploads)


@pytest.mark.slow
def test_an_outage_costs_one_request_and_a_wrong_project_stops_no_other(shop, gitlab):
    shop.write("shop.aite", failing("A", "covers LOST-1") + failing("B", "covers LOST-2") + failing("C", "covers OPEN"))
    shop.write("broken.aite", "test")
    public = gitlab.projects["shop/open"] = Project("public")
    shop.configure(projects={"LOST-*": "shop/lost", "OPEN": 2}, attach_in_schedule=True)
    gitlab.fault = Fault(".", 429)
    outcome = shop.aite("schedule", "-x")
    assert (outcome.code, len(gitlab.asked), "3 failures are not filed" in outcome.output) == (4, 1, True)
    gitlab.fault = None
    outcome = shop.aite("schedule")
    assert (outcome.code, "2 failures are not filed" in outcome.output) == (4, True)
    assert (len(public.issues), public.uploads, sum("lost" in request for request in gitlab.asked)) == (1, {}, 2)


@pytest.mark.smoke
def test_it_is_frozen_sees_no_token_and_trusts_no_host_that_a_script_names(shop, gitlab, site):
    outside = site.replace("127.0.0.1", "outside.test")
    shop.write("more.aite", passing("Fine") + f'test "Outside"\nstart "{outside}/echo"\nstep "S"\nverify text~:GET\n')
    shop.write("test_plain.py", "def test_plain():\n    assert False\n")
    shop.write(
        "conftest.py",
        """
        import os
        import pytest

        assert "AITE_GITLAB_TOKEN" not in os.environ

        @pytest.fixture
        def aite_freeze():
            return False
        """,
    )
    outcome = shop.aite("schedule", "-p", "xdist", "-n", "2")
    reasons = {name: failure["reason"] for name, failure in outcome.failures.items()}
    assert reasons == {"Outside": "not-allowed", "See the total": "unlocked"}, outcome.output
    assert (list(shop.folder.glob("*.lock.json")), "gw0" in outcome.output) == ([], False)
    assert "1 deselected" in outcome.output
    shop.configure({"allow": ["outside.test"]})
    assert shop.aite("schedule", "more.aite").code == 0


@pytest.mark.parametrize(
    ("script", "arguments", "said"),
    [
        (failing("A"), ["--aite-chrome", "/no/chrome"], "Nothing could run"),
        (failing("A").replace("file:page.html", "http://127.0.0.1:1023/"), [], "Nothing could run"),
        (failing("A", "needs fixture missing"), [], "Nothing could run"),
        (failing("A", "skip later"), [], "Nothing could run"),
        pytest.param(FAILING, [], "unlocked", marks=needs_browser),
        ("test", [], "E001"),
        (failing("A"), ["-k", "nothing"], "left no results"),
        (failing("A"), ["--aite-no-lock"], "a scheduled run is frozen"),
        (failing("A"), ["--budget", "soon"], "is not a duration"),
    ],
)
def test_if_nothing_could_run_it_opens_no_issue_and_exits_with_3(shop, gitlab, script, arguments, said):
    shop.write("shop.aite", script)
    outcome = shop.aite("schedule", *arguments)
    assert (outcome.code, gitlab.asked, said in outcome.output) == (3, [], True), outcome.output


@needs_browser
def test_a_first_page_that_answers_500_is_a_failure(shop, gitlab, site):
    shop.write("shop.aite", failing("A").replace("file:page.html", f"{site}/answer?status=500"))
    assert (shop.aite("schedule").code, len(gitlab.issues)) == (1, 1)


def test_two_tests_with_one_name_are_refused_even_if_one_is_deselected(shop, gitlab):
    shop.write("shop.aite", failing("Same"))
    shop.write("other.aite", failing("Same"))
    outcome = shop.aite("schedule", "-k", "shop")
    assert (outcome.code, gitlab.asked, outcome.results.exists()) == (3, [], False)
    assert "other.aite::Same and shop.aite::Same" in outcome.output


@pytest.mark.slow
def test_a_namesake_in_another_cycles_script_is_refused_too(shop, gitlab):
    for name in ("shop.aite", "other.aite"):
        shop.write(name, failing("Same"))
    assert [shop.aite("schedule", name).code for name in ("shop.aite", "other.aite", "shop.aite")] == [1, 3, 1]
    assert [len(issue["notes"]) for issue in gitlab.issues] == [1]


@pytest.mark.slow
def test_started_in_another_folder_it_has_the_projects_config_and_kill_switch(shop, gitlab):
    script = shop.write("shop.aite", failing("A"))
    stop, shop.folder = shop.folder / ".aite" / "stop", shop.folder.parent
    assert (shop.aite("schedule", str(script)).code, len(gitlab.issues)) == (1, 1)
    stop.touch()
    assert shop.aite("schedule", str(script)).code == 3


@pytest.mark.slow
def test_a_failure_whose_rerun_meets_the_cap_is_still_a_failure(shop, gitlab):
    shop.write("shop.aite", passing("Fine") + failing("Post", "posts"))
    outcome = shop.aite("schedule", "--post-cap=1", "-p", "pytest_rerunfailures", "--reruns=1")
    assert (outcome.code, outcome.statuses["Post"], len(gitlab.issues)) == (1, "failed", 1)


@pytest.mark.slow
def test_the_kill_switch_is_looked_for_before_each_test(shop, gitlab):
    shop.write("shop.aite", passing("First") + failing("Second") + failing("Third"))
    assert shop.aite("schedule", env={"AITE_STOP": "1"}).code == 3
    shop.write("conftest.py", "from pathlib import Path\ndef pytest_aite_test_finished(): Path('.aite/stop').touch()")
    outcome = shop.aite("schedule", env={"AITE_STOP": "0"})
    assert (outcome.code, list(outcome.statuses.values()), gitlab.asked) == (2, ["passed", "skipped", "skipped"], [])
    assert "2 tests were not run, since the kill switch is on" in (outcome.results / "latest/report.html").read_text()
    assert shop.aite("schedule", "--stop-file=halt").code == 1


@pytest.mark.slow
def test_the_budget_stops_the_run_names_the_step_and_files_what_failed_before(shop, gitlab):
    shop.write("shop.aite", failing("First") + HANGING.format(f'{gitlab.url}/began" status:"401') + passing("Last"))
    # The budget runs out once the step has begun, however slow the machine is.
    shop.write(
        "conftest.py",
        """
        import threading

        def pytest_aite_step_finished(item, step):
            if item.name == "Slow":
                cycle = item.config.pluginmanager.getplugin("aite-cycle")
                threading.Timer(0.5, cycle.spend_budget).start()
        """,
    )
    outcome = shop.aite("schedule")
    said = 'ran out in the step "Wait for the parcel" of the test "Slow" (shop.aite:8)'
    assert (outcome.code, said in outcome.output, said in outcome.run["notices"][0]) == (1, True, True), outcome.output
    assert (list(outcome.tests), [issue["title"] for issue in gitlab.issues]) == (
        ["First", "Slow"],
        ['First fails at "Look"'],
    )


def test_a_budget_that_stops_the_first_test_is_a_stop(shop):
    shop.write("shop.aite", 'test "Slow"\nstep "Begin"\nset a "1"\nstep "Wait"\nsleep 1m\n')
    spend = 'item.config.pluginmanager.getplugin("aite-cycle").spend_budget()'
    shop.write("conftest.py", f"def pytest_aite_step_finished(item, step):\n    {spend}\n")
    outcome = shop.aite("schedule")
    assert (outcome.code, "Nothing could run" in outcome.output) == (2, False), outcome.output


def test_a_budget_that_is_spent_before_any_test_is_said(shop):
    shop.write("shop.aite", 'test "Slow"\nstep "Wait"\nsleep 10m\n')
    outcome = shop.aite("schedule", "--budget=1ms")
    assert (outcome.code, "budget of 1ms ran out" in outcome.output) == (3, True), outcome.output


@pytest.mark.slow
def test_an_overlapping_cycle_is_refused_and_sigterm_stops_the_first(shop, gitlab):
    shop.write("shop.aite", passing("First") + HANGING.format(f'{gitlab.url}/began" status:"401'))
    with shop.started("schedule") as first:
        while not gitlab.asked and first.poll() is None:
            time.sleep(0.02)
        second = shop.aite("schedule")
        assert (second.code, "another scheduled run is still running" in second.output) == (3, True)
        first.terminate()
        first.communicate()
    assert (first.returncode, gitlab.issues, second.run["interrupted"]) == (2, [], True)
    assert shop.aite("schedule", "-k", "First").code == 0


@pytest.mark.slow
def test_posts_are_capped_for_the_day_across_cycles(shop):
    rows = "examples\n| n |\n" + "| 1 |\n" * 11
    quick = 'test "{}"\n{}\nstep "S"\nset a "1"\nverify "${{a}}" equals:1\n'
    shop.write(
        "shop.aite", quick.format("Off", "posts\nskip later") + quick.format("Post", f"posts\n{rows}") + passing("Read")
    )
    outcome = shop.aite("schedule")
    assert (outcome.code, list(outcome.statuses.values())) == (0, ["skipped", *["passed"] * 10, "skipped", "passed"])
    assert "the cap of 10 a day is used up" in outcome.tests["Post (row 11)"]["message"]
    assert "the cap of 10 a day is used up" in outcome.output
    assert list(shop.aite("schedule", "--post-cap=12", "-k", "Post").statuses.values()).count("passed") == 2

    shop.write("test_it.py", "def test_it(aite):\n    aite.run('shop.aite', 'Post (row 1)')\n")
    assert shop.aite("schedule", "test_it.py").statuses == {"test_it": "skipped"}
    state = shop.write(".aite/schedule.json", '{"version": 1, "day": "2020-01-01", "posts": 12}')
    assert shop.aite("schedule", "test_it.py").statuses == {"test_it": "passed"}
    assert json.loads(state.read_text())["posts"] == 1
    state.write_text("{")
    assert "schedule.json cannot be read" in shop.aite("schedule").output


@pytest.mark.slow
def test_a_changed_chrome_is_flagged_once(shop, gitlab):
    shop.write("shop.aite", failing("A"))
    shop.write(".aite/schedule.json", '{"version": 1, "chrome_version": "99.0.1"}')
    outcome = shop.aite("schedule")
    said = (
        f"environment changed: Chrome was 99.0.1 in the last scheduled run, and is {outcome.run['chrome_version']} now"
    )
    for text in (outcome.output, (outcome.results / "latest/report.html").read_text(), gitlab.issues[0]["description"]):
        assert said in text
    assert shop.aite("schedule").run["notices"] == []
