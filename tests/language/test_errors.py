import codecs

import pytest

from pytest_aite.language.cases import cases_of
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.linker import Linker
from pytest_aite.language.parser import parse
from pytest_aite.language.source import MAX_SCRIPT_BYTES

HEAD = 'test "T"\nstep "S"\n'


def load(source, profiles=(), **fragments):
    files = {"a.aite": source, **{f"{name}.aite": text for name, text in fragments.items()}}

    def read(name):
        if name not in files:
            raise FileNotFoundError(2, "No such file or directory")
        return files[name] if isinstance(files[name], bytes) else files[name].encode()

    return Linker(read, profiles).load("a.aite")


def problems(source, **fragments):
    with pytest.raises(ScriptError) as raised:
        load(source, **fragments)
    return raised.value.problems


def test_an_error_shows_the_place_the_line_and_a_suggestion():
    assert str(problems(HEAD + "  clik role:button")[0]) == (
        'a.aite:3: E002 unknown command "clik"\n  3 |   clik role:button\n    |   ^^^^ did you mean "click"?'
    )


@pytest.mark.parametrize(
    ("source", "code", "line", "words"),
    [
        ("test\n", "E001", 1, "no name"),
        ('test "T"\nstep "TODO name me"\n', "E001", 2, "still named"),
        (HEAD + 'fill label:"a" "b"', "E002", 3, '"type"'),
        (HEAD + 'clear label:"a"', "E002", 3, 'type label:"Name" ""'),
        (HEAD + "click role:button nth:0", "E003", 3, "index:, which counts from 1"),
        (HEAD + "click", "E003", 3, "needs a target"),
        (HEAD + 'click "Save"', "E003", 3, 'as in text:"…"'),
        (HEAD + 'type label="Name" "Mia"', "E003", 3, "write label: with a colon"),
        (HEAD + "wait 2s", "E003", 3, "there is sleep"),
        (HEAD + 'click role:button nam:"Save it"', "E003", 3, '"name:"'),
        (HEAD + "click role:buton", "E003", 3, '"button"'),
        (HEAD + "click role:button index:0", "E003", 3, "the first is 1"),
        (HEAD + "click role:button timeout:5", "E003", 3, "duration"),
        (HEAD + 'verify text~:""', "E003", 3, "match anything"),
        (HEAD + 'verify testid:a matches:"("', "E003", 3, "regular expression"),
        (HEAD + "verify testid:a text-changes", "E003", 3, "wait"),
        (HEAD + "verify testid:a visibel", "E003", 3, '"visible"'),
        (HEAD + "press Entr", "E003", 3, '"Enter"'),
        (HEAD + "click text:Save draft", "E003", 3, "in quotes"),
        ('test "T"\nexamples\n| a | b |\n| 1 |\n', "E003", 4, "1 cells"),
        (HEAD + 'click text:"Save', "E004", 3, "not closed"),
        (HEAD + "click text:“Save”", "E004", 3, "curly quote"),
        (HEAD.encode() + 'click text:"Café"'.encode("cp1252"), "E004", 3, "0xE9"),
        (HEAD.encode("utf-16-le"), "E004", 1, "UTF-16"),
        ('test "T"\nclick role:button', "E005", 2, "outside any step"),
        (HEAD + HEAD, "E005", 3, "already has a test"),
        (HEAD + 'start "/"', "E005", 3, "follows a step"),
        (HEAD + 'run "none.aite"', "E005", 3, "No such file"),
        ('test "T"\nneeds session sender\n', "E006", 2, "unknown profile"),
        (HEAD + "click role:button on:sender", "E006", 3, "unknown profile"),
        (HEAD + 'set total "1"\ntype "${totl}"', "E007", 4, '"total"'),
        (HEAD + "verify testid:a number:changed-by from:before equals:1", "E007", 3, "before"),
    ],
)
def test_each_fault_has_its_code(source, code, line, words):
    (problem,) = problems(source)
    assert (problem.code, problem.span.line) == (code, line)
    assert words in f"{problem.message} {problem.suggestion}"


def test_all_of_a_files_errors_come_at_once():
    found = problems(HEAD + 'clik role:button\nclick\nstep\ntype "a')
    assert [(problem.span.line, problem.code) for problem in found] == [
        (3, "E002"),
        (4, "E003"),
        (5, "E001"),
        (6, "E004"),
    ]


def test_a_fragment_is_checked_against_what_its_caller_gives():
    fill = 'step "F"\ntype "${word}"'
    assert load(HEAD + 'run "fill.aite" word:"a"', fill=fill).tests
    (problem,) = problems(HEAD + 'run "fill.aite"', fill=fill)
    assert (problem.file, problem.code) == ("fill.aite", "E007")


def test_a_circle_of_fragments_is_named():
    (problem,) = problems(HEAD + 'run "b.aite"', b='step "B"\nrun "c.aite"', c='step "C"\nrun "b.aite"')
    assert "b.aite → c.aite → b.aite" in problem.message


def chain(depth, runs=1):
    fragments = {f"f{n}": 'step "F"\n' + f'run "f{n + 1}.aite"\n' * runs for n in range(1, depth)}
    return {**fragments, f"f{depth}": 'step "F"\nreload'}


def test_run_may_nest_32_deep_and_no_deeper():
    assert load(HEAD + 'run "f1.aite"', **chain(32)).tests
    assert "over 32 deep" in problems(HEAD + 'run "f1.aite"', **chain(33))[0].message


def test_fragments_that_double_at_each_level_are_refused():
    assert "1,000,000 commands" in problems(HEAD + 'run "f1.aite"', **chain(30, runs=2))[0].message


def test_a_script_over_the_limit_is_refused_unread():
    assert "5 MB" in problems(b"#" * (MAX_SCRIPT_BYTES + 1))[0].message
    assert parse(b"#" * MAX_SCRIPT_BYTES).tests == ()


CLEAN = 'test "Zoë"\n  step "S"\n    type label:"Naïve" "a # b"  # note\n'


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.replace("\n", "\r\n").encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("  ", "\t").encode(),
        CLEAN.replace("\n", " \n\n").encode(),
        CLEAN.rstrip().encode(),
    ],
)
def test_files_as_people_save_them_read_the_same(saved):
    assert parse(saved) == parse(CLEAN)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("DOUBLE-CLICK Role: button", "doubleClick role:button"),
        ("goto http://shop.test/a#b", "goto http://shop.test/a#b"),
        ("verify-not TEXT~I:x Timeout:1s", "verifyNot text~i:x timeout:1s"),
    ],
)
def test_spelling_is_free(written, meant):
    assert parse(HEAD + written) == parse(HEAD + meant)


def test_a_trailing_text_selector_is_the_condition():
    forms = [
        command.form
        for command in parse(HEAD + "verify testid:a text:x\nverify text:x in testid:a\nverify testid:a text:x gone")
        .tests[0]
        .steps[0]
        .commands
    ]
    assert forms == ["text", "shown", "gone"]


EXAMPLES = 'test "T"\nexamples\n| a | b |\n{}\n| 1 | 2 |\nstep "S"\nverify "${{a}}" equals:"${{b}}"\n'


@pytest.mark.parametrize("rule", ["|:--|--:|", "| :-: | - |", "|---|---|"])
def test_a_markdown_rule_is_no_row_of_examples(rule):
    assert [case.row.source for case in cases_of(load(EXAMPLES.format(rule)))] == ["| 1 | 2 |"]


def test_dashes_that_may_be_a_rule_must_be_quoted_to_be_values():
    assert [problem.message for problem in problems(EXAMPLES.format("|-|--|"))] == ["this row may be a rule or values"]
    assert len(cases_of(load(EXAMPLES.format('| "-" | -- |')))) == 2


@pytest.mark.parametrize(
    ("line", "suggestion"),
    [
        ('clik role:button nme:"Save"', 'did you mean this line? click role:button name:"Save"'),
        ('fill lable:"Name" "Ann"', 'did you mean this line? type label:"Name" "Ann"'),
        ('expect text:"Saved"', 'did you mean "verify"?'),
        ('fill label:"Name"', '"type" is nearest, but the line would still be wrong: write type '),
    ],
)
def test_what_did_you_mean_offers_makes_the_line_right(line, suggestion):
    with pytest.raises(ScriptError) as caught:
        load(HEAD + line)
    assert suggestion in str(caught.value)
    if pasted := suggestion.partition("this line? ")[2]:
        assert load(HEAD + pasted).tests
