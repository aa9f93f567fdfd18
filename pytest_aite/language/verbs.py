"""The verb table. The parser, the suggestions and the language reference all read it."""

from __future__ import annotations

from pytest_aite.language import kinds
from pytest_aite.language.grammar import (
    COMMON_OPTIONS,
    Family,
    Form,
    KeySlot,
    Slot,
    TargetSlot,
    ValueSlot,
    Verb,
    WordSlot,
    fold,
)
from pytest_aite.language.kinds import Kind

T = TargetSlot()
STATES = ("enabled", "disabled", "checked", "unchecked", "focused")


def _words(*words: str) -> WordSlot:
    return WordSlot(words)


def _key(key: str, kind: Kind) -> KeySlot:
    return KeySlot({key: kind})


def _may(key: str, kind: Kind, *, many: bool = False) -> KeySlot:
    return KeySlot({key: kind}, required=False, many=many)


def _form(name: str, summary: str, *slots: Slot, then: tuple[KeySlot, ...] = ()) -> Form:
    return Form(name, summary, slots, then)


def _verb(
    name: str, family: Family, summary: str, *slots: Slot, then: tuple[KeySlot, ...] = (), flags: tuple[str, ...] = ()
) -> Verb:
    return Verb(name, family, (Form(name, summary, slots, then, flags),))


def _list_header(name: str, summary: str, kind: Kind) -> Verb:
    return Verb(name, Family.HEADER, (_form(name, summary, ValueSlot(kind, many=True)),), repeats=True)


_STATUS = _may("status", kinds.STATUS)
_WITH = _may("with", kinds.MODIFIERS, many=True)
_AS = _key("as", kinds.VARIABLE)
_URL_PART = _key("url~", kinds.URL_PART)
_ON = COMMON_OPTIONS[1]
_TEXT_TESTS = {"text": kinds.TEXT, "text~": kinds.NEEDLE, "text-i": kinds.TEXT, "text~i": kinds.NEEDLE}
_STRING_TESTS = {"equals": kinds.TEXT, "contains": kinds.NEEDLE, "matches": kinds.REGEX}

# The first form that fits is taken, so a trailing text selector is tried as a condition before it is a selector.
CONDITIONS = (
    _form(
        "text",
        "T's text equals, contains (`~`) or matches this; `i` ignores case.",
        TargetSlot(leaves_text=True),
        KeySlot({**_TEXT_TESTS, "matches": kinds.REGEX}),
    ),
    _form("shown", "Some visible element has this text. Several are fine.", TargetSlot(text_only=True)),
    Form("visible", "T is visible. Several matches are fine.", (T,), flags=("visible",)),
    _form("gone", "Nothing visible matches T.", T, _words("gone", "hidden")),
    _form("state", "T has that native or ARIA state.", T, _words(*STATES)),
    _form(
        "value",
        "A field's value, or a select's chosen label.",
        T,
        KeySlot({"value": kinds.TEXT, "value~": kinds.NEEDLE, "value-matches": kinds.REGEX}),
    ),
    _form("count", "T has exactly N visible matches.", T, _key("count", kinds.COUNT)),
    _form(
        "texts",
        "The texts of T's matches, all of them and in order.",
        T,
        _key("texts", kinds.TEXT),
        ValueSlot(kinds.TEXT, least=0, many=True),
    ),
    _form("attr", "The attribute, as written.", T, _key("attr", kinds.WORD), KeySlot(_STRING_TESTS)),
    _form(
        "number",
        "The one number in T's text, compared with N.",
        T,
        _key("number", kinds.COMPARISON),
        _key("equals", kinds.NUMBER),
    ),
    _form(
        "number-change",
        "The number in T's text, less the one in the variable NAME, is N.",
        T,
        _key("number", kinds.CHANGED_BY),
        then=(_key("from", kinds.VARIABLE), _key("equals", kinds.NUMBER)),
    ),
    _form(
        "url",
        "The current tab's address. A relative `url:` joins the base URL.",
        KeySlot({"url": kinds.URL, "url~": kinds.URL_PART}),
    ),
    _form("url", "The address matches this.", _words("url"), _key("matches", kinds.REGEX)),
    _form("title", "The current tab's title.", KeySlot({"title": kinds.TEXT, "title~": kinds.NEEDLE})),
    _form(
        "download",
        "The newest download of that name that began during this step has finished.",
        _words("download"),
        then=(
            KeySlot({"name": kinds.NEEDLE, "name~": kinds.NEEDLE}),
            _may("size", kinds.COUNT),
            _may("size-min", kinds.COUNT),
            _may("contains", kinds.NEEDLE),
        ),
    ),
    _form(
        "request",
        "The page or a worker made that request during this step. Without `status:`, it did not fail.",
        _words("request"),
        ValueSlot(kinds.METHOD),
        then=(_URL_PART, _STATUS, _may("count", kinds.COUNT)),
    ),
    _form(
        "no-errors",
        "No uncaught exception, rejected promise or `console.error` so far in this test, in any frame or worker.",
        _words("no-errors"),
    ),
    _form(
        "healthy",
        "The audit rules, or the one named, find no fault with the page. It is judged once, when the page is at rest.",
        _words("healthy"),
        then=(_may("rule", kinds.RULE),),
    ),
    _form(
        "variable",
        "A variable's value, judged at once.",
        ValueSlot(kinds.TEXT, needs_variable=True),
        KeySlot({**_STRING_TESTS, "schema": kinds.SCHEMA}),
    ),
)
WAIT_CONDITIONS = (
    _form("text-changes", "T's text differs from what it was before the last action.", T, _words("text-changes")),
    _form("network-idle", "No request has been open for 500 ms.", _words("network-idle")),
)

_BLOCKS = (
    _verb("test", Family.BLOCK, "A test: headers, then steps, then cleanups.", ValueSlot(kinds.LITERAL)),
    _verb("step", Family.BLOCK, "A named group of commands.", ValueSlot(kinds.LITERAL), then=(_ON,)),
    _verb("cleanup", Family.BLOCK, "A step that also runs after a failure.", ValueSlot(kinds.LITERAL), then=(_ON,)),
)

_HEADERS = (
    _verb(
        "start",
        Family.HEADER,
        "The first page. `file:NAME.html` is a file beside the script, served on loopback.",
        ValueSlot(kinds.URL),
        then=(_STATUS, *COMMON_OPTIONS),
    ),
    _verb("timeout", Family.HEADER, "How long commands wait.", ValueSlot(kinds.DURATION)),
    Verb(
        "needs",
        Family.HEADER,
        (
            _form(
                "session",
                "Run in these configured profiles.",
                _words("session"),
                ValueSlot(kinds.PROFILE, many=True),
            ),
            _form(
                "fixture",
                "Request pytest fixtures. Each value becomes `${NAME}`.",
                _words("fixture"),
                ValueSlot(kinds.VARIABLE, many=True),
            ),
        ),
        repeats=True,
    ),
    _list_header("tags", "pytest markers, valid under `--strict-markers`.", kinds.TAG),
    _list_header("covers", "Requirement or journey ids, kept in the results.", kinds.IDENTIFIER),
    _verb("skip", Family.HEADER, "Do not run the test.", ValueSlot(kinds.LITERAL)),
    _verb("xfail", Family.HEADER, "The test must fail. Passing is a failure.", ValueSlot(kinds.LITERAL)),
    _verb("viewport", Family.HEADER, "The page's size. The default is 1280x720.", ValueSlot(kinds.VIEWPORT)),
    _verb("posts", Family.HEADER, "The test publishes something. Kept in the results."),
    _verb("examples", Family.HEADER, "Rows follow. The first names variables, and each other is one run of the test."),
)

_COMMANDS = (
    _verb("goto", Family.NAVIGATION, "Open a page and wait for it.", ValueSlot(kinds.URL), then=(_STATUS,)),
    _verb("reload", Family.NAVIGATION, "Load the page again.", then=(_STATUS,)),
    _verb("back", Family.NAVIGATION, "Go one page back in the tab's history.", then=(_STATUS,)),
    _verb("forward", Family.NAVIGATION, "Go one page forward.", then=(_STATUS,)),
    Verb(
        "click",
        Family.INPUT,
        (Form("click", "Click. `optional` skips it if T does not show in time.", (T,), (_WITH,), ("optional",)),),
    ),
    _verb("doubleClick", Family.INPUT, "Click twice.", T, then=(_WITH,)),
    _verb("rightClick", Family.INPUT, "Click with the right button.", T, then=(_WITH,)),
    _verb("hover", Family.INPUT, "Move the pointer onto T.", T, then=(_WITH,)),
    _verb(
        "type",
        Family.INPUT,
        "Replace T's content with real key events. Without T, type at the focus.",
        TargetSlot(optional=True),
        ValueSlot(kinds.TEXT),
        flags=("unverified",),
    ),
    _verb(
        "press",
        Family.INPUT,
        "Press a key such as `Enter` or `Control+a`. T gets the focus first.",
        ValueSlot(kinds.KEY),
        TargetSlot(optional=True),
    ),
    _verb(
        "select",
        Family.INPUT,
        "Replace the selection of a select, combobox or listbox, by visible label.",
        T,
        ValueSlot(kinds.TEXT, many=True),
        flags=("unverified",),
    ),
    _verb("check", Family.INPUT, "Click at most once, then T must be checked.", T),
    _verb("uncheck", Family.INPUT, "Click at most once, then T must be unchecked.", T),
    _verb("drag", Family.INPUT, "Drag, with mouse events or as an HTML5 drag.", T, _words("to"), T),
    _verb("scroll", Family.INPUT, "Bring T into view.", T),
    _verb(
        "upload",
        Family.INPUT,
        "Give files to a file input, or to the chooser that T opens. Paths are relative to the script.",
        T,
        ValueSlot(kinds.FILE, many=True),
    ),
    _verb(
        "dialog",
        Family.WINDOW,
        "Answer the open alert, confirm, prompt or leave-page dialog.",
        _words("accept", "dismiss"),
        then=(_may("reply", kinds.TEXT), KeySlot(_TEXT_TESTS, required=False)),
    ),
    Verb(
        "switchTab",
        Family.WINDOW,
        (
            _form("new", "Go to the tab that has not been current yet.", _words("new")),
            _form("main", "Go to the test's first tab.", _words("main")),
            _form(
                "matching",
                "Go to the one tab with that address or title.",
                KeySlot({"url~": kinds.URL_PART, "title~": kinds.NEEDLE}),
            ),
        ),
    ),
    _verb("closeTab", Family.WINDOW, "Close the current tab. The previous one becomes current."),
    Verb(
        "capture",
        Family.DATA,
        (
            _form("text", "Keep T's text in a variable.", T, then=(_AS,)),
            _form("value", "Keep a field's value.", T, _words("value"), then=(_AS,)),
            _form("attr", "Keep an attribute.", T, _key("attr", kinds.WORD), then=(_AS,)),
            _form("count", "Keep the number of matches, at once. It may be 0.", T, _words("count"), then=(_AS,)),
            _form("url", "Keep the current address.", _words("url"), then=(_AS,)),
        ),
    ),
    _verb("set", Family.DATA, "Set a variable.", ValueSlot(kinds.VARIABLE), ValueSlot(kinds.TEXT)),
    Verb(
        "run",
        Family.DATA,
        (Form("run", "Run a fragment's commands in place.", (ValueSlot(kinds.SCRIPT),), free_pairs=True),),
    ),
    Verb(
        "call",
        Family.DATA,
        (Form("call", "Run a reviewed Python check.", (ValueSlot(kinds.NAME),), free_pairs=True),),
        asserts=True,
    ),
    _verb(
        "request",
        Family.DATA,
        "Send an HTTP request with the test's cookies. It wants 2xx unless `status:` is given.",
        ValueSlot(kinds.METHOD),
        ValueSlot(kinds.URL),
        then=(
            _may("json", kinds.JSON),
            _may("form", kinds.FORM, many=True),
            _may("file", kinds.ATTACHMENT, many=True),
            _may("header", kinds.HEADER, many=True),
            _STATUS,
            _may("as", kinds.VARIABLE),
        ),
    ),
    _verb(
        "mock",
        Family.DATA,
        "Answer matching requests for the rest of the test. Unless it is `optional`, it must answer one.",
        ValueSlot(kinds.METHOD),
        then=(_URL_PART, _STATUS, _may("body", kinds.TEXT), _may("delay", kinds.DURATION)),
        flags=("optional",),
    ),
    _verb("sleep", Family.DATA, "Do nothing for that long, and add a warning.", ValueSlot(kinds.DURATION)),
    _verb("together", Family.STAGING, "Until `end`, each profile's commands run at the same time as the others'."),
    _verb("end", Family.STAGING, "Wait for all the profiles of a `together` block."),
    _verb(
        "caption",
        Family.STAGING,
        "What a demo says from here to the step's end, in place of its name.",
        ValueSlot(kinds.TEXT),
    ),
    _verb("film", Family.STAGING, "A demo begins here."),
    Verb("verify", Family.CHECK, CONDITIONS, "Passes as soon as the condition holds.", asserts=True),
    Verb("verifyNot", Family.CHECK, CONDITIONS, "Passes if it is false for the whole timeout.", asserts=True),
    Verb("wait", Family.CHECK, CONDITIONS + WAIT_CONDITIONS, "As `verify`, but no assertion. Fails with `timeout`."),
    Verb("require", Family.CHECK, CONDITIONS, "As `verify`, but fails with `pre-state`: the test data is wrong."),
)

VERBS = {verb.name: verb for verb in (*_BLOCKS, *_HEADERS, *_COMMANDS)}
_BY_FOLDED = {fold(name): verb for name, verb in VERBS.items()}


def find_verb(word: str) -> Verb | None:
    return _BY_FOLDED.get(fold(word))
