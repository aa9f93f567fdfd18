"""How a model's answer and a person's journey are understood."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_aite.audit.destructive import deeds_asked_for
from pytest_aite.config import AiteConfig, Model
from pytest_aite.tools.author.answers import object_in, script_in, unwrapped
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.plans import Plan, Scenario, read_plan
from pytest_aite.tools.author.rules.journeys import QuoteRole, quotes_in
from pytest_aite.tools.author.wording import says
from tests.helpers.systems import write_program
from tests.tools.author.conftest import GOOD

PROMPT = 'An example:\n```aite\ntest "Example"\n```\nNow answer.\n'


@pytest.mark.parametrize(
    "output",
    [
        GOOD,
        GOOD.replace("\n", "\r\n"),
        f"```\n{GOOD}```",
        f"```aite\n{GOOD}",
        f'The old one:\n~~~\ntest "Old"\n~~~\nThe new one:\n~~~text\n{GOOD}~~~\nRun it:\n```sh\npytest\n```',
        f"Sure! Here is the test.\nCovers everything\n\n{GOOD}\nClick the button to run it.\nCheck it out",
        f'<think>\n```\ntest "No"\n```\n</think>\n{GOOD}',
        f'Thinking...\ntest "No"\n...done thinking.\n\n{GOOD}',
        GOOD.replace("\n", "\x1b[m\x1b[K\n"),
        f"\x1b[33m{PROMPT}\x1b[0m{GOOD} [end of text]",
        json.dumps({"type": "result", "result": f"```\n{GOOD}```", "total_cost_usd": 0.5}),
        json.dumps([{"type": "system"}, {"result": GOOD}]),
        '{"type": "system"}\n' + json.dumps({"result": GOOD}),
    ],
)
def test_the_script_is_found(output):
    assert script_in(unwrapped(output, "", PROMPT)[0]) == GOOD


def test_lines_that_ollama_wrapped_are_joined():
    printed_by_0_24 = (
        'test "A rather long name for a test of the checkout that goes on and on pas\x1b[3D\x1b[K\n'
        'past eighty columns"\n'
        '    verify role:status text:"Grüße, your order of three teas has been sent \x1b[K\nto the URL on file"'
    )
    assert unwrapped(printed_by_0_24, "", PROMPT)[0].split("\n") == [
        'test "A rather long name for a test of the checkout that goes on and on past eighty columns"',
        '    verify role:status text:"Grüße, your order of three teas has been sent to the URL on file"',
    ]


def test_ollama_is_told_not_to_wrap(tmp_path):
    write_program(tmp_path / "ollama", "import sys; print(*sys.argv[1:])")
    model = Model(command=f"{tmp_path / 'ollama'} run small")
    assert Conversation(tmp_path, AiteConfig(), model, None).ask(PROMPT) == "run --nowordwrap small"


def test_a_bad_last_line_is_kept_so_that_it_gets_its_error():
    flat = "".join(line.strip() + "\n" for line in GOOD.splitlines())
    for script in (GOOD + "    verfy text:A\n", flat + "verfy text:A\n"):
        assert script_in(f"{script}\nDone!") == script


def test_json_is_found_in_talk():
    assert object_in('Use {braces}. ```json\n{"a": {"b": 1}, "k": [2]}\n``` or {"c": 3}', "k")["k"] == [2]
    assert object_in("{" * 100_000, "k") is None


@pytest.mark.parametrize(
    ("journey", "outcomes"),
    [
        ('Press "Send". You see "Sent" and "Thanks".', ["Sent", "Thanks"]),
        ("Enter “5” in the “Amount” field, and “Saved” appears.", ["Saved"]),
        ('The "Balance" field shows "9". Then click "OK".', ["9"]),
        ('You should see "Paid" in the "Status" column.', ["Paid"]),
        ('When I click "Pay"\nThen the heading is "Done"', ["Done"]),
        ('Steps:\n1. Choose "Tea"\nExpected:\n- "One cup"\n- A total of 4. "Enjoy"', ["One cup", "Enjoy"]),
        ("The page says \"Thank you,\nMia\" and it's Mia's order.", ["Thank you, Mia"]),
        ('You see a confirmation of "Saved" and a total of "$6.20".', ["Saved", "$6.20"]),
        ('Press "Save" and the status changes to "Saved". Wait for "Done".', ["Saved", "Done"]),
        ('Write the message "Hi". Click the button that says "Save". Then hit "Close".', []),
        ('Given I am logged in as "admin"\nWhen you see the banner, hit "Accept"', []),
        ('Then the "Total" is "6.20"', ["6.20"]),
        ('Then I see "<word>"\nExamples:\n| who | word |\n| A | Hi |\n| B | Yo |', ["Hi", "Yo"]),
        ("Click 'Save'; it says 'It's saved'.", ["It's saved"]),
    ],
)
def test_outcomes_are_told_from_input(journey, outcomes):
    assert [quoted.text for quoted in quotes_in(journey) if quoted.part is QuoteRole.OUTCOME] == outcomes


@pytest.mark.parametrize(
    ("journey", "is_absent"),
    [
        ('You see "A" with no errors', False),
        ('Without a reload you see "A"', False),
        ('You do not see "A"', True),
        ('The "A" spinner goes away', True),
        ('"A" is deleted from the list', True),
    ],
)
def test_an_outcome_may_be_an_absence(journey, is_absent):
    assert [(quoted.part, quoted.is_absent) for quoted in quotes_in(journey)] == [(QuoteRole.OUTCOME, is_absent)]


def test_a_text_is_stated_only_as_whole_words():
    assert [says("Pay  11 MALLBUCKS, 谢谢你", text) for text in ("pay 11", "1 MALLBUCKS", "11 MALLBUCK", "谢谢")] == [
        True,
        False,
        False,
        True,
    ]
    assert deeds_asked_for("Buy it, but don't send it, and never remove it. The sender's payment shows.") == {"pay"}


def test_a_plan_may_have_notes_and_comments(tmp_path):
    scenario = "## Scenario: {}\nSteps:\n1. Go\nExpected:\n- Fine\n"
    (tmp_path / "plan.md").write_text(f"## Notes\nMine.\n{scenario.format('A')}<!--\n{scenario.format('B')}-->")
    assert [one.title for one in read_plan(tmp_path / "plan.md").scenarios] == ["A"]


LINE = st.text('ab "\\<[`*#>-+_.1:', min_size=1, max_size=12).map(lambda text: f"{text}x")


@given(LINE, st.lists(LINE, min_size=1, max_size=3), st.lists(LINE, min_size=1, max_size=3))
def test_a_plan_reads_back_from_its_markdown(tmp_path_factory, title, steps, expected):
    plan = Plan(app="a", scenarios=[Scenario(title=title, covers=["J-1"], steps=steps, expected=expected)])
    page = tmp_path_factory.getbasetemp() / "plan.md"
    page.write_text(plan.as_markdown())
    assert read_plan(page) == plan
