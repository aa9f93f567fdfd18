"""What reaches GitLab, as a Markdown parser reads it."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pytest_aite.language.parser import parse_leniently
from pytest_aite.language.printer import string_literal
from pytest_aite.language.prose import has_words, in_words
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import CommandResult, RunResult, StepResult, TestResult
from pytest_aite.results.diagnosis import Diagnosis, SeenRequest
from pytest_aite.support.markdown import literal
from pytest_aite.tools.triage.failures import failures_of
from pytest_aite.tools.triage.issue_body import IssueBody
from tests.helpers.project import ROOT

PIECES = [
    "`",
    "```",
    "\n",
    "\r",
    "\u2028",
    "/close",
    "@all",
    "#1",
    "![a](b)",
    "<b>",
    "<!--",
    "-->",
    "$",
    "*",
    "|",
    "\\",
    " ",
    "x",
]
NASTY = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(lambda text: f"{text}EVIL{text}")


def account_of(text, sources=(), has_page_content=True):
    request = SeenRequest(method="GET", url=text, kind="Fetch", before_ms=0, fault="http", error=text)
    diagnosis = Diagnosis(likely="http", blame="app", summary=text, requests=[request])
    texts = dict.fromkeys(("message", "wanted", "found", "url", "value", "profile", "file"), text)
    quoted = string_literal(text.replace("\r", ""))
    sources = sources or [
        text,
        f"capture text:{quoted} as:x",
        f"run a.aite x:{quoted}",
        f"type label:{quoted} {quoted}",
    ]
    commands = [CommandResult(line=1, source=source, status="passed", **texts) for source in sources]
    commands[-1] = CommandResult(
        line=1, source=sources[-1], status="failed", reason="mismatch", diagnosis=diagnosis, **texts
    )
    names = dict.fromkeys(("id", "name", "file", "base_url", "viewport", "chrome_version"), text)
    step = StepResult(name=text, line=1, status="failed", commands=commands)
    test = TestResult(line=1, status="failed", covers=[text], steps=[step], **names)
    now = datetime.now(UTC)
    run = RunResult(id=text, started=now, finished=now, aite_version="1", notices=[text], tests=[test])
    return IssueBody(failures_of(run, Path())[0], has_page_content)


@given(NASTY)
@example("EVIL\n/close\n@all")
def test_foreign_text_is_only_ever_in_code_and_begins_no_line(text):
    account = account_of(text)
    markdown = account.text(is_comment=False)
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    pieces = [piece for block in blocks for piece in block.children or [block]]
    assert {piece.type for piece in pieces if re.search(r"EVIL|[@#`<$|\\]|/close", piece.content)} == {"code_inline"}
    assert all(re.match(r"$|[A-Z]|- \*\*|### |1\. |   - [A-Z]", line) for line in markdown.splitlines())
    assert not re.search(r"[@#!<$/]\w|[`\n\r]", account.title())


@pytest.mark.slow
def test_long_text_is_cut_to_gitlabs_limits():
    account = account_of("long @text " * 20_000, [f'type label:a "{"x" * 9000}"'] * 2000)
    assert len(account.title()) <= 255
    assert "The first 1850 commands are left out." in account.text(is_comment=True)
    assert len(account.text(is_comment=True)) < 300_000


@pytest.mark.parametrize(
    "text",
    [
        "https://id.test/oauth/authorize?client_id=SECRET&scope=a",
        "see https://app.test/callback?code=SECRET",
        "https://app.test/#access_token=SECRET&type=bearer",
        "https://id.test/login?a=SECRET&redirect_uri=https%3A%2F%2Fapp.test",
        "https://user:SECRET@app.test/",
        "x" * 480 + " the-SECRET-token-itself",
        "glpat-" + "SECRET" * 4,
    ],
)
def test_sign_in_addresses_and_tokens_are_redacted(text, monkeypatch):
    monkeypatch.setenv("AITE_GITLAB_TOKEN", "the-SECRET-token-itself")
    account = account_of(text)
    assert "SECRET" not in account.title() + account.text(is_comment=False)
    assert literal("https://app.test/shop?page=2&code=DE#top") == "`https://app.test/shop?page=2&code=DE#top`"


@pytest.mark.parametrize(
    "source",
    [
        'type label:"Password" "SECRET"',
        'request POST /in json:"{\\"password\\": \\"SECRET\\"}" header:"Authorization: Bearer SECRET"',
        "run in.aite password:SECRET",
    ],
)
def test_a_credential_that_is_written_in_a_script_stays_there(source):
    assert "SECRET" not in account_of("a", ["set word SECRET", "type label:Password ${word}", source]).text(
        is_comment=False
    )


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            'click role:button name:Delete in role:row has:"Ann" with:Shift',
            "Click the button named ‹Delete› in the row that contains ‹Ann›, holding ‹Shift›.",
        ),
        ('type label:Name "${who}"', "Replace what is in the field labelled ‹Name› with ‹${who}›."),
        ('type role:textbox ""', "Clear the text field."),
        ("press Enter", "Press ‹Enter› in the focused field."),
        ("goto /gone status:404", "Open ‹/gone›, with the status ‹404›."),
        ("dialog dismiss text~:Sure", "In the browser's dialog, click Cancel, if its text contains ‹Sure›."),
        ("capture testid:sum as:before", "Note the text of the element with the test id ‹sum›, as ‹before›."),
        (
            "verify css:b number:at-least equals:2",
            "Check that the number in the element at the CSS selector ‹b› is at least ‹2›.",
        ),
        ("verifyNot text~:Error", "Check that this never happens: the page shows the element that contains ‹Error›."),
        ("wait role:listitem texts:a b", "Wait until the texts of the list item and its like are, in order, ‹a›, ‹b›."),
        (
            "verify request POST url~:/pay count:1",
            "Check that the page has sent a ‹POST› request whose URL contains ‹/pay›, ‹1› times.",
        ),
    ],
)
def test_a_command_in_plain_words(source, words):
    assert in_words(parse_statement(source, 1), "‹{}›".format) == words


def test_every_form_of_every_command_has_words():
    scripts = [parse_leniently(file.read_bytes(), file.name)[0] for file in ROOT.glob("[ts]*/**/*.aite")]
    steps = [step for script in scripts for test in script.tests for step in test.steps]
    commands = [one for step in steps for one in step.commands if one.form != "broken"]
    assert {one.keyword for one in commands if not has_words(one)} == {"caption", "film"}
    assert all(re.fullmatch(r"[A-Z][^{}]*\.", in_words(one, lambda _: "x")) for one in filter(has_words, commands))
    hint = "use each command, in each of its forms, in a script in tests/cases"
    forms = {form.name for verb in VERBS.values() if verb.is_command for form in verb.forms}
    assert {one.form for one in commands} == forms, hint
    assert {one.keyword for one in commands} == {name for name, verb in VERBS.items() if verb.is_command}, hint
