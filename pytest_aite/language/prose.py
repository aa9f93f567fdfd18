"""A command in plain words, for someone who will do it by hand."""

from __future__ import annotations

from collections.abc import Callable

from pytest_aite.language.grammar import Trait
from pytest_aite.language.sessions import is_session_check
from pytest_aite.language.tree import Pair, Statement, Target, Value, Word
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.support.credentials import is_credential_name

Show = Callable[[str], str]
"""Sets a script's own text off from the words round it. All of that text goes through it."""

_NOUNS = {"textbox": "text field", "searchbox": "search field", "combobox": "drop-down", "listitem": "list item"}
_SELECTORS = {
    "name": "named {}",
    "name~": "whose name contains {}",
    "label": "labelled {}",
    "label~": "whose label contains {}",
    "placeholder": "with the placeholder {}",
    "placeholder~": "whose placeholder contains {}",
    **dict.fromkeys(("text", "text-i"), "that reads {}"),
    **dict.fromkeys(("text~", "text~i", "has"), "that contains {}"),
    "testid": "with the test id {}",
    "css": "at the CSS selector {}",
    "xpath": "at the XPath {}",
    "index": "(match number {})",
}
_TESTS = {
    **dict.fromkeys(("text", "value", "equals", "title", "url", "name"), "is {}"),
    **dict.fromkeys(("text~", "value~", "contains", "title~", "url~", "name~"), "contains {}"),
    "schema": "fits the schema {}",
    "text-i": "is {}, in any letter case",
    "text~i": "contains {}, in any letter case",
    **dict.fromkeys(("matches", "value-matches"), "matches the pattern {}"),
}
_CONDITIONS = {
    "text": "the text of {target} {test}",
    "shown": "the page shows {target}",
    "visible": "{target} is visible",
    "gone": "{target} is not shown",
    "state": "{target} is {word}",
    "value": "the value of {target} {test}",
    "count": "{target} is shown {how_often} times",
    "texts": "the texts of {target} and its like are, in order, {texts}",
    "attr": "the attribute {attr} of {target} {test}",
    "number": "the number in {target} {comparison} {equals}",
    "number-change": "the number in {target} has changed by {equals} since {from} was noted",
    "url": "the URL {test}",
    "title": "the page's title {test}",
    "download": "a file whose name {test} has been downloaded",
    "request": "the page has sent a {values} request whose URL {test}",
    "no-errors": "the browser's console shows no error",
    "healthy": "an audit of the page finds no fault",
    "cookie": "the cookie {cookie} {test}",
    "storage": "in localStorage, {storage} {test}",
    "clipboard": "the text on the clipboard {test}",
    "looks-like": "{subject} looks like the baseline image {looks-like}",
    "variable": "{values} {test}",
    "text-changes": "the text of {target} has changed",
    "network-idle": "the page has stopped loading",
}
_COUNTS = {"count": "", "count-min": "at least ", "count-max": "at most "}
_DETAILS = {
    "with": "holding {}",
    "at": "at the point {}",
    "by": "by {} pixels",
    "hold": "after holding the button down for {}",
    "times": "{} times",
    "rule": "by the rule {}",
    "status": "with the status {}",
    "json": "with the JSON {}",
    "form": "with the fields {}",
    "file": "with the file {}",
    "reply": "after typing {}",
    "body": "with the body {}",
    "delay": "after {}",
    "size": "of {} bytes",
    "size-min": "of at least {} bytes",
}
_DETAILS_OF_FORMS = {
    "request": {"count": "{} times", "as": "and note the response as {}"},
    "download": {"contains": "holding the text {}"},
    "dialog": {key: f"if its text {test}" for key, test in _TESTS.items()},
}


def in_words(statement: Statement, show: Show) -> str:
    parts = _parts(statement, show)
    parts["condition"] = _CONDITIONS[statement.form].format_map(parts) if "{condition}" in _template(statement) else ""
    details = _DETAILS | _DETAILS_OF_FORMS.get(statement.form, {})
    more = [details[pair.key].format(show(_text(pair.value))) for pair in statement.pairs if pair.key in details]
    more += ["if it is there"] * (statement.keyword == "click" and statement.says("optional"))
    return ", ".join([_template(statement).format_map(parts), *(more if statement.keyword != "call" else [])]) + "."


def has_words(statement: Statement) -> bool:
    return statement.keyword in VERBS and bool(VERBS[statement.keyword].by_hand)


def takes_password(statement: Statement) -> bool:
    words = (pair.value.raw for target in statement.targets for pair in target.levels[0])
    return has_trait(statement.keyword, Trait.TYPES) and any(map(is_credential_name, words))


def without_password(statement: Statement, *, is_known: bool = False) -> str:
    """Its source, with dots for a password that is written out in it. Unless that is known, its words decide."""
    if not (is_known or takes_password(statement)) or statement.values[0].references():
        return statement.source
    text, typed, whole = statement.line_text, statement.values[0].span, statement.span
    return f'{text[whole.start : typed.start]}"••••••••"{text[typed.end : whole.end]}'


def _template(statement: Statement) -> str:
    if is_session_check(statement):
        return "Make sure that the right account is signed in"
    if statement.form == "abort":
        return "From here on, block each {values} request whose URL {test}"
    if takes_password(statement):
        return "Type the password or code into {target}"
    if statement.keyword == "type" and not statement.values[0].raw:
        return "Clear {target}"
    return VERBS[statement.keyword].by_hand


def _parts(statement: Statement, show: Show) -> dict[str, str]:
    options = {pair.key: show(_text(pair.value)) for pair in statement.pairs}
    values = [show(_text(value)) for value in statement.values]
    targets = [_target(target, show) for target in statement.targets] or ["the focused field"]
    word = next((argument.text for argument in statement.arguments if isinstance(argument, Word)), "")
    key = next((pair.key for pair in statement.pairs if pair.key in _TESTS), None)
    test = _TESTS[key].format(options[key]) if key else ""
    number = statement.option("number")
    captured = {
        "value": f"the value of {targets[0]}",
        "attr": f"the attribute {options.get('attr')} of {targets[0]}",
        "count": f"how often {targets[0]} is shown",
        "url": "the page's URL",
    }
    tabs = {"new": "the new tab", "main": "the first tab"}
    return options | {
        "target": targets[0],
        "subject": targets[0] if statement.targets else "the page",
        "goal": f" onto {targets[-1]}" if targets[1:] else "",
        "how_often": " and ".join(words + options[key] for key, words in _COUNTS.items() if key in options),
        "values": ", ".join(values),
        "first": "".join(values[:1]),
        "last": "".join(values[-1:]),
        "texts": ", ".join([options.get("texts", ""), *values]),
        "word": word,
        "test": test,
        "answer": "OK" if word == "accept" else "Cancel",
        "comparison": {"at-least": "is at least", "at-most": "is at most"}.get(
            number.literal() if number and statement.form == "number" else "", "is"
        ),
        "captured": captured.get(statement.form, f"the text of {targets[0]}"),
        "tab": tabs.get(word, f"the tab whose {'address' if key == 'url~' else 'title'} {test}"),
    }


def _target(target: Target, show: Show) -> str:
    return " in ".join(_level(level, show) for level in target.levels) + " (even if hidden)" * target.includes_hidden


def _level(level: tuple[Pair, ...], show: Show) -> str:
    role = next((pair.value for pair in level if pair.key == "role"), None)
    noun = "field" if any(pair.key.startswith(("label", "placeholder")) for pair in level) else "element"
    if role:
        noun = show(role.raw) if role.references() else _NOUNS.get(role.literal(), role.literal())
    traits = (_SELECTORS[pair.key].format(show(_text(pair.value))) for pair in level if pair.key != "role")
    return " ".join(["the", noun, *traits])


def _text(value: Value) -> str:
    return "".join(map(str, value.parts()))
