import contextlib
import json
import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pytest_aite.language import escaping, kinds
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.escaping import Piece
from pytest_aite.language.grammar import SELECTORS, KeySlot, TargetSlot, ValueSlot, WordSlot
from pytest_aite.language.linker import Linker
from pytest_aite.language.parser import parse
from pytest_aite.language.printer import print_script, string_literal
from pytest_aite.language.verbs import VERBS
from pytest_aite.tools.lint.formatting import formatted

ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\r\0"), max_size=12)
SAMPLES = [
    "a",
    "k=v",
    "x.aite",
    "button",
    "2",
    "404",
    "1.5s",
    "GET",
    "Shift",
    "is",
    "changed-by",
    "9x9",
    "3,4",
    '"K: v"',
    "${v}",
]
COMMENTS = st.just("") | ANY_TEXT.map(lambda text: " #" + text.replace("\n", ""))


def values(kind):
    def fits(text):
        try:
            return kind.takes_variables if text == "${v}" else kind.read(text.strip('"')) is not None
        except ValueError:
            return False

    samples = st.sampled_from([text for text in SAMPLES if fits(text)])
    is_free = kind in (kinds.TEXT, kinds.NEEDLE, kinds.LITERAL, kinds.CSS, kinds.URL)
    return samples | ANY_TEXT.map(lambda text: string_literal(f"x{text}")) if is_free else samples


@st.composite
def pairs(draw, keys):
    key = draw(st.sampled_from(sorted(keys)))
    return draw(st.sampled_from([key, key.upper()])) + draw(st.sampled_from([":", ": "])) + draw(values(keys[key]))


@st.composite
def slots(draw, slot):
    match slot:
        case TargetSlot():
            keys = (
                {"text": kinds.NEEDLE}
                if slot.text_only
                else {key: SELECTORS[key] for key in SELECTORS if key != "index"}
            )
            levels = draw(st.lists(pairs(keys), min_size=1, max_size=3))
            extras = ["", " index:-1", " include-hidden" * slot.may_include_hidden]
            return " in ".join(level + draw(st.sampled_from(extras)) for level in levels)
        case WordSlot():
            return draw(st.sampled_from(slot.words))
        case KeySlot():
            return draw(pairs(slot.keys)) if slot.required or draw(st.booleans()) else ""
        case ValueSlot():
            return '"${v}"' if slot.needs_variable else draw(values(slot.kind))


@st.composite
def lines(draw, names):
    verb = VERBS[draw(st.sampled_from(names))]
    form = draw(st.sampled_from(verb.forms))
    parts = [draw(slots(slot)) for slot in (*form.slots, *verb.options_of(form))]
    return draw(st.sampled_from(["", "\t", "   "])) + " ".join([verb.name, *parts]) + draw(COMMENTS)


@st.composite
def scripts(draw):
    commands = [name for name, verb in VERBS.items() if verb.is_command]
    headers = ["start", "timeout", "needs", "tags", "covers", "skip", "xfail", "viewport", "posts", "dismiss"]
    text = [draw(COMMENTS)]
    for number in range(draw(st.integers(1, 2))):
        text += [
            f'test "T{number}"',
            *(draw(lines([name])) for name in draw(st.sets(st.sampled_from(headers), max_size=3))),
        ]
        if draw(st.booleans()):
            text += ["examples", "| v |", f"|{string_literal(draw(ANY_TEXT))} |{draw(COMMENTS)}"]
        for block in ("step", "cleanup"):
            text += [draw(COMMENTS), draw(lines([block])), *draw(st.lists(lines(commands), max_size=4))]
    return "\n".join([*text, draw(COMMENTS)])


@given(scripts())
@settings(max_examples=200)
def test_parse_print_parse_is_the_identity(source):
    tree = parse(source)
    printed = print_script(tree)
    assert parse(printed) == tree
    assert print_script(parse(printed)) == printed
    tidy = formatted(source.encode(), "t.aite")
    assert formatted(tidy, "t.aite") == tidy


@st.composite
def damaged_scripts(draw):
    data = bytearray(draw(scripts()).encode())
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 6))] = draw(
            st.binary(max_size=2) | st.sampled_from([b'"', b"${", b"|", b"\n", b":"])
        )
    return bytes(data)


@given(st.binary() | damaged_scripts())
@settings(max_examples=300)
def test_any_bytes_give_a_tree_that_prints_back_or_a_script_error(data):
    with contextlib.suppress(ScriptError):
        Linker(lambda _: data).load("a.aite")
    try:
        tree = parse(data)
    except ScriptError as error:
        report = str(error)
    else:
        assert parse(print_script(tree)) == tree
        return
    assert re.match(r"<script>:\d+: E00[1-7] ", report)


@given(ANY_TEXT)
def test_a_string_literal_reads_back_as_its_text(text):
    (command,) = parse(f'step "S"\ntype {string_literal(text)}').steps[0].commands
    assert command.values[0].literal() == text


@given(ANY_TEXT)
def test_data_stays_data_in_a_regex_and_in_json(text):
    assume(text)

    def around(before, after):
        return [Piece(before, False), Piece(text, True), Piece(after, False)]

    assert re.fullmatch(escaping.regex(around("<", ">")), f"<{text}>")
    assert json.loads(escaping.json_text(around('{"a": "', '"}'))) == {"a": text}
    assert list(json.loads(escaping.json_text(around('{"a": ', "}")))) == ["a"]
