"""The editing commands that go with shortcuts on macOS. Blink carries them out on every system."""

import pytest

from pytest_aite.browser.input import Stroke
from pytest_aite.drivers.chromium import keyboard
from pytest_aite.drivers.chromium.mac_editing import EDITS
from pytest_aite.language.keys import parse_chord

TEXT = "one two\nthree four\nfive six"
CARET = TEXT.index("four")
# Each is the text afterwards, with its caret as | or its selection in brackets.
EFFECTS = {
    "Meta+ArrowLeft": "one two\n|three four\nfive six",
    "Meta+ArrowRight": "one two\nthree four|\nfive six",
    "Meta+ArrowUp": "|one two\nthree four\nfive six",
    "Meta+ArrowDown": "one two\nthree four\nfive six|",
    "Meta+Shift+ArrowLeft": "one two\n[three ]four\nfive six",
    "Meta+Shift+ArrowRight": "one two\nthree [four]\nfive six",
    "Meta+Shift+ArrowUp": "[one two\nthree ]four\nfive six",
    "Meta+Shift+ArrowDown": "one two\nthree [four\nfive six]",
    "Meta+Home": "|one two\nthree four\nfive six",
    "Meta+End": "one two\nthree four\nfive six|",
    "Meta+Shift+Home": "[one two\nthree ]four\nfive six",
    "Meta+Shift+End": "one two\nthree [four\nfive six]",
    "Control+a": "one two\n|three four\nfive six",
    "Control+e": "one two\nthree four|\nfive six",
    "Control+b": "one two\nthree| four\nfive six",
    "Control+f": "one two\nthree f|our\nfive six",
    "Control+p": "one tw|o\nthree four\nfive six",
    "Control+n": "one two\nthree four\nfive s|ix",
    "Control+Shift+a": "one two\n[three ]four\nfive six",
    "Control+Shift+e": "one two\nthree [four]\nfive six",
    "Control+Shift+b": "one two\nthree[ ]four\nfive six",
    "Control+Shift+f": "one two\nthree [f]our\nfive six",
    "Control+Shift+p": "one tw[o\nthree ]four\nfive six",
    "Control+Shift+n": "one two\nthree [four\nfive s]ix",
    "Alt+Shift+ArrowUp": "one tw[o\nthree ]four\nfive six",
    "Alt+Shift+ArrowDown": "one two\nthree [four\nfive s]ix",
    "Meta+a": "[one two\nthree four\nfive six]",
    "Meta+Backspace": "one two\n|four\nfive six",
    "Control+h": "one two\nthree|four\nfive six",
    "Control+d": "one two\nthree |our\nfive six",
    "Control+k": "one two\nthree |\nfive six",
    "Control+k Meta+z": "one two\nthree |four\nfive six",
    "Control+k Meta+z Meta+Shift+z": "one two\nthree |\nfive six",
    "Control+Shift+e Meta+c Meta+ArrowUp Meta+v": "four|one two\nthree four\nfive six",
    "Control+Shift+a Meta+x Meta+ArrowDown Meta+Shift+v": "one two\nfour\nfive sixthree |",
}
MARKED = """({value: text, selectionStart: start, selectionEnd: end} = field) =>
  text.slice(0, start) + (start === end ? "|" : "[" + text.slice(start, end) + "]") + text.slice(end)"""


def commands_of(text):
    chord = parse_chord(text)
    events = [next(event)["params"] for event in keyboard.key_events(Stroke(chord.key, chord.held))]
    return [(event["type"], *event["commands"]) for event in events if "commands" in event]


@pytest.mark.parametrize(
    ("chord", "command"),
    [
        ("Meta+a", "selectAll"),
        ("Meta+A", "selectAll"),
        ("Shift+Meta+z", "redo"),
        ("Shift+Meta+ArrowLeft", "moveToLeftEndOfLineAndModifySelection"),
        *((chord, None) for chord in ("a", "A", "Control+c", "Alt+Meta+a", "Meta", "Enter")),
        # Blink has these in its own table.
        *((chord, None) for chord in ("ArrowLeft", "Shift+End", "Alt+ArrowRight", "Alt+Backspace", "Meta+b")),
    ],
)
def test_only_the_key_down_names_the_edit_and_only_on_macos(monkeypatch, chord, command):
    monkeypatch.setattr(keyboard, "IS_MAC", True)
    assert commands_of(chord) == [("rawKeyDown", command)] * bool(command)
    monkeypatch.setattr(keyboard, "IS_MAC", False)
    assert commands_of(chord) == []


def test_each_chord_can_be_pressed_and_is_tried_in_the_browser(monkeypatch):
    monkeypatch.setattr(keyboard, "IS_MAC", True)
    assert {chord: commands_of(chord) for chord in EDITS} == {one: [("rawKeyDown", EDITS[one])] for one in EDITS}
    assert {chord for chords in EFFECTS for chord in chords.split()} == set(EDITS)


def test_chrome_knows_each_command_and_does_what_a_mac_user_expects(aite, monkeypatch, tmp_path):
    monkeypatch.setattr(keyboard, "IS_MAC", True)
    (tmp_path / "a.html").write_text("<textarea id=field rows=5></textarea>")
    aite.do('goto "${page}"', page=(tmp_path / "a.html").as_uri())
    found = {}
    for chords in EFFECTS:
        aite.evaluate(
            "(text, at) => { field.value = text; field.focus(); field.setSelectionRange(at, at) }", TEXT, CARET
        )
        aite.do(*(f'press "{chord}"' for chord in chords.split()))
        found[chords] = aite.evaluate(MARKED)
    assert found == EFFECTS
