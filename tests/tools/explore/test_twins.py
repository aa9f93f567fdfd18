"""The shop with planted faults and its clean twin are each explored once, for all of these."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from PIL import Image

from fixtures.twins import PLANTED, tea_shop
from pytest_aite.audit.catalogue import BUILT_IN
from tests.helpers.viewing import viewing
from tests.tools.explore.conftest import Expedition

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    projects = Expedition(tmp_path_factory.mktemp("faulty")), Expedition(tmp_path_factory.mktemp("clean"))
    projects[1].use_the_shell()

    def explored(project, url, asked):
        project.configure(base_url=url, audit={}, explore={"max_seconds": 500})
        outcome = project.explore("--submit")
        return SimpleNamespace(project=project, outcome=outcome, found=project.found, url=url, asked=list(asked))

    asked = [], []
    with tea_shop(None, asked[0]) as faulty, tea_shop((), asked[1]) as clean, ThreadPoolExecutor() as threads:
        both = threads.map(explored, projects, (faulty, clean), asked)
        yield SimpleNamespace(**dict(zip(("faulty", "clean"), both, strict=True)))


def is_report_of(finding, planted):
    _, rule, part = planted
    return finding["rule"] == rule and any(part in place["message"] for place in finding["places"])


def test_each_rule_has_a_planted_fault():
    assert len(PLANTED) >= 40
    assert {"axe" if rule.startswith("axe-") else rule for _, rule, _ in PLANTED} == {rule.id for rule in BUILT_IN}


def test_each_planted_fault_is_found_where_it_is_and_nothing_else(twins):
    findings = twins.faulty.found["findings"]
    assert (twins.faulty.outcome.code, twins.faulty.found["ended"]) == (1, "complete"), twins.faulty.outcome.output
    assert [one for one in PLANTED if not any(is_report_of(finding, one) for finding in findings)] == []
    assert [finding for finding in findings if not any(is_report_of(finding, one) for one in PLANTED)] == []
    for page, rule, _ in (one for one in PLANTED if one[0] != "layout" and one[2] != "cart"):
        places = [place["url"] for finding in findings if finding["rule"] == rule for place in finding["places"]]
        assert any(f"/{page}" in url for url in places), rule
    (footer,) = [finding for finding in findings if finding["rule"] == "old-copyright"]
    assert len(footer["places"]) > 15
    assert not [place for place in footer["places"] if "#" in place["url"]]
    assert "tea4two" not in str(twins.faulty.found) + twins.faulty.outcome.output


def test_the_clean_twin_has_no_finding(twins):
    found = twins.clean.found
    assert (found["findings"], found["skipped"], found["ended"]) == ([], [], "complete")
    assert (twins.clean.outcome.code, found["axe"]) == (0, "4.14.1, from pytest-aite")
    assert not (twins.clean.project.latest / "progress.json").exists()


def test_it_opens_hover_menus_and_samples_endless_families(twins):
    paths, found = twins.clean.project.paths, twins.clean.found
    story = next(one for one in twins.faulty.found["findings"] if one["rule"] == "seo-title")
    assert "/story" in paths
    assert [step.split()[0] for step in story["steps"]][:3] == ["goto", "hover", "hover"]
    assert 'Point at "Company"' in [state["via"] for state in found["states"]]
    assert 2 <= sum(path.startswith("/calendar/") for path in paths) <= 7
    assert (sum(path.startswith("/catalogue/") for path in paths), found["left_out"]["/catalogue/*"]) == (3, 56)


def test_nothing_harmful_reaches_the_server_and_all_of_it_is_listed(twins):
    for twin in (twins.faulty, twins.clean):
        assert [
            request for request in twin.asked if "harm" in request or "paid" in request or "goodbye" in request
        ] == []
    listed = " ".join(one["control"] for one in twins.clean.found["withheld"])
    names = (
        "Delete my account, Old address, Tidy up, Finish, Simplify, Start over, Yes, Old note, Send, Pay now, Sign out"
    )
    assert [name for name in names.split(", ") if f'"{name}"' not in listed] == []


def test_each_finding_has_a_script_that_fails_until_it_is_fixed(twins):
    project, findings = twins.faulty.project, twins.faulty.found["findings"]
    project.use_the_shell()
    options = [project.latest / "findings", "--aite-no-probes"]
    outcome = project.run_scripts(*options)
    assert list(outcome.statuses.values()) == ["failed"] * len(findings), outcome.output
    for finding in findings:
        (failure,) = [command for name, command in outcome.failures.items() if finding["id"] in name]
        is_frozen = finding["rule"] == "frozen-page" and failure["reason"] == "timeout"
        assert is_frozen or failure.get("found", "").startswith(f"{finding['rule']}: "), failure
    outcome = project.run_scripts(*options, f"--aite-base-url={twins.clean.url}")
    assert list(outcome.statuses.values()) == ["passed"] * len(findings), outcome.output


def test_the_journeys_are_grouped_and_pass(twins):
    project = twins.clean.project
    drafts = sorted((project.latest / "journeys").iterdir())
    assert {"searching", "shopping", "filling-in-forms", "using-dialogs", "browsing"} <= {
        draft.name.removesuffix(".draft.aite") for draft in drafts
    }
    assert project.run_scripts("--collect-only").code == 5
    outcome = project.run_scripts(*drafts, "--aite-strict")
    assert (outcome.code, len(outcome.tests)) == (0, len(twins.clean.found["journeys"])), outcome.output


def test_the_report_shows_each_finding_outlined_and_each_state(twins):
    folder, found = twins.faulty.project.latest, twins.faulty.found
    with viewing(folder / "report.html") as viewer:
        assert (
            viewer.value_of("document.querySelector('h1').textContent.trim()") == f"{len(found['findings'])} findings"
        )
        assert viewer.count_pictures(".finding img") == len(found["findings"]) - 1
        assert viewer.count_pictures(".map img") == len(found["states"])
        assert "axe-core 4.14.1" in viewer.value_of("document.querySelector('header').textContent")
        assert viewer.value_of("getComputedStyle(document.querySelector('.node')).display") == "flex"
    covered = next(one for one in found["findings"] if one["rule"] == "covered-control")
    with Image.open(folder / covered["picture"]) as picture:
        colours = {colour for _, colour in picture.getcolors(1_000_000)}
    # The outline, and the ribbon that lay below the fold.
    assert {(0xD1, 0x12, 0x3F), (0xFF, 0xDD, 0x00)} <= colours
