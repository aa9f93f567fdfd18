"""Each script in tests/cases is run by real pytest, and must give what its .expected file says."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pytest_aite.language.conditions import CONDITIONS, WAIT_CONDITIONS
from pytest_aite.language.parser import parse
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import Reason

CASES = Path(__file__).with_name("cases")
PATHS = ("  screenshot:", "  trace:", "  page:", "  expected:", "  actual:", "  difference:")
NEEDS_CACHE = "History, with the back-forward cache"
SCRIPTS = sorted(CASES.glob("*.aite"))


def transcript(outcome, junit):
    printed = {case.get("name"): case for case in ElementTree.parse(junit).iter("testcase")}
    lines = []
    for test in outcome.run["tests"]:
        lines.append(f"{'XFAIL' if 'expected_failure' in test else test['status'].upper()} {test['name']}")
        failure = printed[test["id"].partition("::")[2]].find("failure")
        details = failure.text.splitlines() if failure is not None else []
        details += [f"warning: {warning}" for warning in test["warnings"]]
        lines += [f"  {line}".rstrip() for line in details if not line.startswith(PATHS)]
    lines = [re.sub(r"(?<=\.baselines/)[^/]+", "BROWSER", line) for line in lines]
    return re.sub(r"(127\.0\.0\.1|\.test):\d+", r"\1:PORT", "\n".join(lines) + "\n")


def runs():
    for script in SCRIPTS:
        yield pytest.param("chromium", script, marks=pytest.mark.slow, id=f"chromium-{script.stem}")
        # The shell cannot read a page that is being left, or act in a frame that may run no scripts.
        if script.stem not in ("navigation", "frames"):
            yield pytest.param("shell", script, marks=pytest.mark.browser, id=f"shell-{script.stem}")


def run_case(project, browser, script):
    project.use_browser(browser)
    shutil.copytree(CASES, project.folder, dirs_exist_ok=True)
    outcome = project.pytest(script.name, "--junitxml=junit.xml", "--aite-shots=failures")
    assert outcome.code in (0, 1), outcome.output
    return outcome


def outcomes_in(text):
    """Each test's status, failed lines with their reasons, and layers."""
    blocks = re.split(r"(?m)^(?=[A-Z]+ )", text)[1:]
    facts = r"(?m)^(?:[A-Z]+ |  likely \w+ \(.*?\)| +\d+ \| .*\n +[\w-]+:)"
    return {block.partition("\n")[0].partition(" ")[2]: re.findall(facts, block) for block in blocks}


@pytest.mark.slow
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_firefox_has_the_same_outcomes_in_its_own_words(script, project):
    found = outcomes_in(transcript(run_case(project, "firefox", script), project.folder / "junit.xml"))
    wanted = outcomes_in(script.with_suffix(".expected").read_text(encoding="utf-8"))
    if script.stem == "navigation":
        assert found.pop(NEEDS_CACHE)[0] == "FAILED "
        del wanted[NEEDS_CACHE]
    assert found == wanted


@pytest.mark.parametrize(("browser", "script"), list(runs()))
def test_script_gives_its_expected_output(browser, script, project, request):
    outcome = run_case(project, browser, script)
    found = transcript(outcome, project.folder / "junit.xml").replace(str(project.folder), "…")
    if request.config.getoption("update_expected"):
        script.with_suffix(".expected").write_text(found, encoding="utf-8")
    assert found == script.with_suffix(".expected").read_text(encoding="utf-8")

    # The script says where it must fail, so a wrong .expected file cannot make a false pass look right.
    failed = {
        command["line"]
        for test in outcome.run["tests"]
        for step in test["steps"]
        for command in step["commands"]
        if command["status"] == "failed" and command["file"] == script.name
    }
    lines = script.read_text(encoding="utf-8").splitlines()
    assert failed == {number for number, line in enumerate(lines, 1) if line.endswith("# fails")}


def commands_in_cases():
    for script in SCRIPTS:
        for test in parse(script.read_bytes()).tests:
            yield from (command for step in test.steps for command in step.commands)


def test_every_command_and_condition_is_shown_passing_and_failing():
    shown = {(name, one.comment == "# fails") for one in commands_in_cases() for name in (one.keyword, one.form)}
    names = [name for name, verb in VERBS.items() if verb.is_command] + [
        form.name for form in CONDITIONS + WAIT_CONDITIONS
    ]
    marks_that_cannot_fail = {("together", True), ("end", True), ("film", True)}
    assert {(name, fails) for name in names for fails in (True, False)} - shown == marks_that_cannot_fail, (
        "each needs a line in tests/cases that passes (False), and one that ends in `# fails` (True)"
    )


def test_every_reason_is_produced():
    expected = "".join(path.read_text(encoding="utf-8") for path in CASES.glob("*.expected"))
    in_other_tests = {Reason.CRASHED, Reason.CONNECTION_LOST, Reason.INTERNAL, Reason.DRIFTED, Reason.UNLOCKED}
    assert {reason for reason in Reason if f"\n    {reason}: " not in expected} == in_other_tests
