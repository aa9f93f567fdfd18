"""Variants, and the locks and baselines that each has."""

import json

import pytest

from tests.helpers.project import AITE

VARIANTS = {"desktop": {}, "phone": {"device": "Pixel 7", "locale": "fr"}}
PAGE = """<meta name=viewport content="width=device-width">
    <button data-testid=go onclick="this.after(navigator.language)">
    <script>document.write(innerWidth < 500 ? "Menu" : "Start")</script></button>"""
SCRIPT = """
    start "file:page.html"
    test "Go"
      step "Go"
        click testid:go
        verify looks-like:"gone"
    """


def set_up(project, variants=VARIANTS, **more):
    project.write("aite.config.json", json.dumps({"variants": variants, "browser_options": {"locale": "de"}, **more}))
    project.write("page.html", PAGE)
    project.write("a.aite", SCRIPT)


def baselines(project):
    return {path.parent.name.partition("@")[2]: path.read_bytes() for path in project.folder.glob("*.baselines/*/*")}


def test_each_is_an_item_that_can_be_selected(project):
    set_up(project)
    project.write("test_b.py", "def test_browser(aite): pass\ndef test_plain(): pass")

    def collected(*arguments):
        lines = project.pytest("--collect-only", "-q", *arguments).output.splitlines()
        return [line.partition("::")[2] for line in lines if "::" in line]

    assert collected() == ["Go (desktop)", "Go (phone)", "test_browser[desktop]", "test_browser[phone]", "test_plain"]
    assert collected("--aite-variant=phone") == [*collected("-k", "phone"), "test_plain"]
    wrong = project.pytest("--aite-variant=fone")
    assert (wrong.code, 'did you mean "phone"' in wrong.output) == (4, True)


@pytest.mark.slow
def test_a_header_wins_over_a_variant_and_that_over_the_config(project):
    set_up(project, timeout="200ms")
    tests = {"Usual": "", "Own": "locale it\nviewport 900x600"}
    steps = 'start "file:page.html"\nstep S\nclick testid:go timeout:5s\ncapture css:body as:shown\nverify text:None\n'
    project.write("a.aite", "".join(f"test {name}\n{headers}\n{steps}" for name, headers in tests.items()))
    outcome = project.pytest()
    commands = {name: test["steps"][-1]["commands"] for name, test in outcome.tests.items()}
    assert {name: found[1]["value"].replace(" ", "") for name, found in commands.items()} == {
        "Usual (desktop)": "Startde",
        "Usual (phone)": "Menufr",
        "Own (desktop)": "Startit",
        "Own (phone)": "Startit",
    }
    assert "Tests by variant" in (outcome.results / "latest" / "report.html").read_text()


@pytest.mark.slow
def test_each_has_its_own_lock_entries_and_baselines(project):
    set_up(project)
    assert {one["reason"] for one in project.pytest().failures.values()} == {"unlocked"}
    lock = (project.folder / "a.aite.lock.json").read_text()
    assert ("Menu" in lock, "Start" in lock) == (True, True)
    assert (project.pytest("--aite-update-baselines", "--aite-freeze").code, baselines(project)) == (1, {})

    assert project.pytest("--aite-update-baselines").code == 0
    written = baselines(project)
    assert (sorted(written), project.pytest("--aite-freeze").code) == (["desktop", "phone"], 0)
    assert project.execute([*AITE, "lock", "prune"]).output == "Dropped 0 entries.\n"

    project.write("page.html", PAGE.replace("Menu", "Menus"))
    failed = project.pytest("--aite-timeout=1s")
    assert (failed.statuses, baselines(project)) == ({"Go (desktop)": "passed", "Go (phone)": "failed"}, written)
    report = (failed.results / "latest" / "report.html").read_text()
    assert all(f">{name}</figcaption>" in report for name in ("Expected", "Actual", "Difference"))
    assert project.pytest("--aite-update-baselines", "--aite-timeout=1s").code == 0
    assert [name for name, image in baselines(project).items() if image != written[name]] == ["phone"]

    set_up(project, {"phone": VARIANTS["phone"]})
    assert "Dropped 1 entry and 1 baseline." in project.execute([*AITE, "lock", "prune"]).output
    assert list(baselines(project)) == ["phone"]


@pytest.mark.slow
def test_two_checks_cannot_write_one_baseline_in_turn(project):
    set_up(project, {}, timeout="500ms")
    project.write("a.aite", f"{SCRIPT}test Other\nstep S\nverify looks-like:gone")
    (failure,) = project.pytest("--aite-update-baselines", "-p", "xdist", "-n2").failures.values()
    assert "give each its own name" in failure["message"]


def test_prune_keeps_the_baselines_that_a_line_may_use(project):
    project.write("a.aite", 'test T\nstep S\nverify looks-like:home\nverify looks-like:"row-${unique}"')
    for name in ("a.aite.baselines/firefox-macos/home", "a.aite.baselines/b-c/row-1", "a.aite.baselines/b-c/old"):
        project.write(f"{name}.png", b"")
    for name in ("gone.aite", "test_gone.py"):
        project.write(f"{name}.baselines/b-c/home.png", b"")
    assert project.execute([*AITE, "lock", "prune"]).code == 0
    assert sorted(path.name for path in project.folder.glob("*.baselines/*/*")) == ["home.png", "row-1.png"]


@pytest.mark.slow
def test_a_variant_with_other_headers_signs_in_by_itself(project):
    variants = {"one": {}, "phone": {"device": "Pixel 7"}, "other": {"headers": {"X-Tenant": "other"}}}
    set_up(project, variants, profiles={"me": {"login": "in.aite"}})
    project.write("in.aite", "step In\ngoto /echo\nverify text~:headers")
    project.write("a.aite", "test T\nneeds session me\nstep S\ngoto /echo\nverify text~:headers")
    signing_in = [
        name for name, test in project.pytest().tests.items() if any(one["is_sign_in"] for one in test["steps"])
    ]
    assert signing_in == ["T (one)", "T (other)"]
