"""A scripted model that works step by step, on a live page."""

import pytest

from tests.tools.author.conftest import JOURNEY

pytestmark = pytest.mark.slow

BEGIN = 'start "/tea.html"\ntimeout 1s\n'
ORDER = 'type label:"Name" "Mia"\nclick role:button name:"Order"\n'
CHECKS = 'verify role:status text:"Thank you, Mia."\nverify testid:total text:"4 coins"\n'


def test_the_script_is_made_of_the_lines_that_worked(studio):
    outcome = studio.author(
        f"I will look first.\n```\n{BEGIN}```",
        'step "Order"\ntype label:"Name" "Mia"\nclick role:link name:"Order"\nclick text:About',
        "```\nclick css:#red\n```",
        'click role:button name:"Order"',
        f"{CHECKS}done",
    )
    assert outcome.code == 0, outcome.output
    assert (studio.folder / "scripts/journey.aite").read_text() == (
        'test "Order tea"\n  start "/tea.html"\n  timeout 1s\n\n  step "Order"\n'
        + "".join(f"    {line}\n" for line in (ORDER + CHECKS).splitlines())
    )
    _, looked, missed, refused, ordered = (prompt.partition("# The journey")[2] for prompt in studio.prompts)
    assert 'label:"Name"  # textbox, empty' in looked
    assert all(text in missed for text in ("failed: not-found", "not run", '+ label:"Name"  # textbox, value "Mia"'))
    assert ("would delete something" in refused, "Attempt 2" in outcome.output) == (True, True)
    assert '+ role:status  # "Thank you, Mia."' in ordered
    assert "/echo" not in "".join(file.read_text() for file in studio.folder.glob(".aite/**/run.json"))


@pytest.mark.parametrize(
    ("cheat", "said"),
    [
        ("done", "a check is removed"),
        ('verify text~:"coins"\ndone', "is changed"),
        ('click text:About\nback\nverify testid:total text:"4 coins"\ndone', "after the app has shown something else"),
        (f"{BEGIN}{ORDER}{CHECKS}done", "start is changed"),
        ('mock GET url~:"/"', "without the app"),
    ],
)
def test_a_check_that_has_failed_cannot_be_got_round(studio, cheat, said):
    first = BEGIN.replace("tea.html", "tea.html?price=5") + ORDER + CHECKS
    outcome = studio.author(first, cheat, options=["--retries=0"])
    assert (outcome.code, said in outcome.output, studio.collected()) == (1, True, []), outcome.output
    assert 'and the app shows "5 coins"' in outcome.output
    assert 'must yet pass\n\nverify testid:total text:"4 coins"' in studio.prompts[1]


def test_a_draft_is_resumed_with_the_projects_fixtures(studio):
    studio.write("conftest.py", "import pytest\n\n@pytest.fixture\ndef guest():\n    return 'Mia'\n")
    studio.write("journey.md", JOURNEY.replace('"Mia" into', "the fixture guest into"))
    assert "there is no draft" in studio.author(options=["--resume"]).output
    first = f'needs fixture guest\n{BEGIN}type label:"Name" "${{guest}}"'
    outcome = studio.author(first, options=["--max-calls=1"])
    assert (outcome.code, "--resume goes on with it" in outcome.output) == (1, True), outcome.output
    outcome = studio.author(f'click role:button name:"Order"\n{CHECKS}done', options=["--resume"])
    assert (outcome.code, 'value "Mia"' in studio.prompts[0]) == (0, True), outcome.output
    assert [file.name for file in sorted(studio.folder.glob("scripts/*"))] == ["journey.aite", "journey.aite.lock.json"]


def test_one_answer_asks_for_a_whole_script(studio):
    outcome = studio.author(BEGIN, options=["--one-answer", "--retries=0"])
    assert (outcome.code, "holds no script" in outcome.output, "step by step" in studio.prompts[0]) == (1, True, False)
