"""`aite mutate`, and the mutations that the manual names for the mallbucks journeys."""

import re
import shlex
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_aite.browser.network.rewriting import Rewrite
from pytest_aite.engine.context.outcome import RED
from pytest_aite.language.expectations import altered, expected_texts
from tests.helpers.project import AITE, ROOT
from tests.report.test_outputs import drawn_in

NAMED = re.findall(r"\| (.+?) \| `aite (mutate .+?)` \| (.+?) \|", (ROOT / "fixtures/mallbucks/README.md").read_text())
ADDOPTS = {"PYTEST_ADDOPTS": "-p pytest_aite.plugin --aite-timeout=2s"}


@pytest.fixture
def checkout(project):
    """What the journeys need of a clone."""
    shutil.copytree(ROOT / "scripts", project.folder / "scripts")
    for name in ("conftest.py", "aite.config.json"):
        shutil.copy(ROOT / name, project.folder)
    project.env["PYTHONPATH"] = str(ROOT)
    return project


def files_in(folder):
    return {path: path.read_bytes() for path in (folder / "scripts").rglob("*") if path.is_file()}


def test_each_script_has_a_named_mutation():
    scripts = {
        path.name for path in (ROOT / "scripts" / "mallbucks").glob("*.aite") if "\ntest " in f"\n{path.read_text()}"
    }
    assert {command.split()[1].rpartition("/")[2] for _, command, _ in NAMED} == scripts


@pytest.mark.slow
@pytest.mark.parametrize(("name", "command", "step"), NAMED, ids=[name for name, _, _ in NAMED])
def test_a_named_mutation_breaks_its_step_and_the_report_quotes_and_outlines_the_text(checkout, name, command, step):
    before, arguments = files_in(checkout.folder), shlex.split(command)
    outcome = checkout.execute([*AITE, *arguments], {"PYTEST_ADDOPTS": "-p pytest_aite.plugin"})
    assert (outcome.code, f'failed in step "{step}"' in outcome.output) == (0, True), outcome.output
    (failed,) = outcome.failures.values()
    assert arguments[-1] in failed["found"]
    assert drawn_in(outcome, failed["picture"], RED)
    page = (outcome.results / "latest" / "report.html").read_text()
    assert f"</span> {step}</h3>" in page
    assert f"rewritten to “{arguments[-1]}”" in page
    assert files_in(checkout.folder) == before
    assert "that run was mutated" in checkout.execute([*AITE, "accept"]).output


@pytest.mark.slow
def test_the_journeys_pass_frozen_on_a_deployment_and_refuse_when_money_is_short(checkout, wallet):
    # The shell cannot keep a session in a profile's folder.
    wallet.use_chromium()
    checkout.use_chromium()
    wallet.sign_in(sender="@sender.test", recipient="@recipient.test")
    shutil.copy(ROOT / "aite.config.json", checkout.folder)
    checkout.site = wallet.site
    refill = checkout.folder / "scripts" / "mallbucks" / "refill.aite"
    refill.write_text(refill.read_text().replace("target:20", "target:101"))
    outcome = checkout.pytest("scripts/mallbucks", "-k", "send or refill or permission", "--aite-freeze")
    messages = {name: (one["reason"], one["message"].splitlines()[0]) for name, one in outcome.failures.items()}
    assert outcome.statuses["Send one MALLBUCK"] == "passed", outcome.output
    assert messages == {
        "A gift cannot be shared without permission to post": (
            "pre-state",
            'the profile "reader" is signed out: the page asks for a password',
        ),
        "Refill the paying wallet": (
            "pre-state",
            "as @recipient.test, refill: the funding wallet is too low to send 91 to @sender.test and keep 10",
        ),
    }


@pytest.mark.slow
def test_the_link_check_fails_for_bare_text_and_the_post_is_still_deleted(checkout):
    command = [
        *AITE,
        "mutate",
        "scripts/mallbucks/gift.aite::Give a gift through the feed",
        "--replace",
        '"start": 3',
        '"start": 1',
    ]
    outcome = checkout.execute(command, {"PYTEST_ADDOPTS": "-p pytest_aite.plugin"})
    assert (outcome.code, "is not a link to the gift" in outcome.output) == (0, True), outcome.output
    (test,) = outcome.tests.values()
    assert [step["status"] for step in test["steps"] if step["is_cleanup"]] == ["passed", "passed"]


@pytest.fixture
def small(project):
    project.write(
        "page.html",
        """<h1>Tea &amp; cake</h1><p>Saved</p><b>SAVED</b><i></i><u></u><small>Unchecked</small><script>
        document.querySelector("i").append(2 + 1, " in stock");
        document.querySelector("u").append("Sh" + "ut")</script>""",
    )
    checks = [
        'role:heading text:"Tea & cake"',
        'text-i:"Saved"',
        'css:i text:"3 in stock"',
        'text:"Shut"',
        'text:"Lost" gone',
    ]
    project.write(
        "a.aite", 'test "A"\nstart "file:page.html"\nstep "S"\n' + "".join(f"verify {one}\n" for one in checks)
    )
    return project


@pytest.mark.slow
def test_it_succeeds_only_if_the_rewrite_was_applied_and_the_script_failed(small):
    def mutate(*arguments):
        done = small.execute([*AITE, "mutate", "a.aite", *arguments], ADDOPTS)
        return done.code, done.output

    for pair, code, words in (
        (("Tea & cake", "Tea < cake"), 0, 'found:   "Tea < cake"'),
        (("Unchecked", "Other"), 1, "rewritten once\nThe script did NOT notice"),
        (("Absent", "Other"), 1, "Nothing is proved"),
    ):
        outcome = mutate("--replace", *pair)
        assert (outcome[0], words in outcome[1]) == (code, True), outcome
    assert not (small.folder / "a.aite.lock.json").exists()
    assert mutate() == (1, "aite: give either --replace OLD NEW or --auto\n")
    small.write("page.html", "<h1>Tea</h1>")
    assert "must pass as it is" in mutate("--replace", "Tea", "Pea")[1]


@pytest.mark.smoke
def test_a_failure_that_the_first_run_caused_proves_nothing(small):
    small.write(
        "conftest.py",
        """
        import pathlib, pytest

        @pytest.fixture
        def stock():
            sold = pathlib.Path("sold")
            yield int(not sold.exists())
            sold.touch()
        """,
    )
    small.write(
        "a.aite", 'test "A"\nneeds fixture stock\nstart "file:page.html"\nstep "S"\nverify "${stock}" equals:"1"'
    )
    done = small.execute([*AITE, "mutate", "a.aite", "--replace", "Unchecked", "Other"], ADDOPTS)
    assert (done.code, "failed for another reason" in done.output) == (1, True), done.output


@pytest.mark.slow
def test_auto_lists_the_checks_that_noticed_nothing(small):
    done = small.execute([*AITE, "mutate", "a.aite", "--auto"], ADDOPTS)
    assert (done.code, done.output.splitlines()) == (
        1,
        [
            "Running the script as it is",
            'Running it with "Tea & cxke"',
            'a.aite:4: "Tea & cake": noticed',
            'Running it with "Saxed"',
            'a.aite:5: "Saved": noticed NOTHING',
            'Running it with "3 in stxck"',
            'Running it with "in stxck"',
            'a.aite:6: "in stock": noticed',
            'Running it with "Sxut"',
            'a.aite:7: "Shut": not tried, since it is in no response',
            "",
            "Not shown to notice:",
            'a.aite:5: "Saved": noticed NOTHING',
            '  verify text-i:"Saved"',
            'a.aite:7: "Shut": not tried, since it is in no response',
            '  verify text:"Shut"',
        ],
    )


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ('verify role:heading name:"Hello"', [("Hello",)]),
        ('verify role:button name:"Pay" text:"Pay 5 now"', [("Pay 5 now", "Pay")]),
        ('verify css:li texts:"One" "Two"', [("One",), ("Two",)]),
        ('verify css:p text:"A gift from ${who}"', [("A gift from",)]),
        (r'verify css:p matches:"^Orders? placed \d+"', [("placed",)]),
        ('verify css:p text:"${all}"', []),
        ('verifyNot text:"Error"', []),
        ('verify text:"Error" count:0', []),
        ('click text:"Pay"', []),
    ],
)
def test_which_texts_a_check_expects(source, texts):
    assert list(expected_texts(source)) == texts


@pytest.mark.slow
@given(st.text(min_size=1).map(lambda text: f"{text}7"))
def test_an_altered_text_differs_in_one_character_whatever_the_case(text):
    assert sum(one.lower() != other.lower() for one, other in zip(text, altered(text), strict=True)) == 1


@pytest.mark.parametrize(
    ("kind", "body", "rewritten"),
    [
        ("application/json", r'["Caf\u00e9", "Café"]', r'["\"B\"", "\"B\""]'),
        ("text/html", "<p>Café", "<p>&quot;B&quot;"),
        ("text/plain", "Café", '"B"'),
        ("image/png", "Café", "Café"),
    ],
)
def test_the_new_text_stays_text(kind, body, rewritten):
    assert Rewrite("Café", '"B"').apply(body.encode(), kind).decode() == rewritten
