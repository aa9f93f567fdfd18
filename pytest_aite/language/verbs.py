"""The verb table. The parser, the engine, the tools and the language reference all read it.

A new command needs a row here, and a function with `@handles` in engine/actions.
"""

from __future__ import annotations

import dataclasses

from pytest_aite.language import kinds
from pytest_aite.language.conditions import (
    CONDITIONS,
    READ,
    STATUS,
    TEXT_TESTS,
    URL_PART,
    WAIT_CONDITIONS,
    T,
    form_of,
    key_of,
    may_have,
    one_of,
)
from pytest_aite.language.grammar import (
    COMMON_OPTIONS,
    Family,
    Form,
    KeySlot,
    Slot,
    TargetSlot,
    Trait,
    ValueSlot,
    Verb,
    fold,
)
from pytest_aite.language.kinds import Kind


def _verb(
    name: str,
    family: Family,
    summary: str,
    *slots: Slot,
    then: tuple[KeySlot, ...] = (),
    flags: tuple[str, ...] = (),
    traits: Trait = Trait.NONE,
    by_hand: str = "",
) -> Verb:
    return Verb(name, family, (Form(name, summary, slots, then, flags),), traits=traits, by_hand=by_hand)


def _list_header(name: str, summary: str, kind: Kind) -> Verb:
    return Verb(name, Family.HEADER, (form_of(name, summary, ValueSlot(kind, many=True)),), repeats=True)


def _browser_header(name: str, summary: str, *slots: Slot) -> Verb:
    return _verb(name, Family.HEADER, summary, *slots, traits=Trait.SETS_BROWSER_OPTION)


def _state_verb(name: str, summary: str, *slots: Slot, by_hand: str) -> Verb:
    return _verb(name, Family.DATA, summary, *slots, traits=Trait.SETS_STATE, by_hand=by_hand)


_DELAY = may_have("delay", kinds.DURATION)
_WITH = may_have("with", kinds.MODIFIERS, many=True)
_AT = may_have("at", kinds.POINT)
_HOLD = may_have("hold", kinds.DURATION)
_MAY_BE_SOFT = tuple(dataclasses.replace(form, flags=(*form.flags, "soft")) for form in CONDITIONS)
_AS = key_of("as", kinds.VARIABLE)
_ON = COMMON_OPTIONS[1]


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
        then=(STATUS, *COMMON_OPTIONS),
        traits=Trait.OPENS_URL,
        by_hand="Open {values}",
    ),
    _verb("timeout", Family.HEADER, "How long commands wait.", ValueSlot(kinds.DURATION)),
    Verb(
        "needs",
        Family.HEADER,
        (
            form_of(
                "session",
                "Run in these configured profiles.",
                one_of("session"),
                ValueSlot(kinds.PROFILE, many=True),
            ),
            form_of(
                "fixture",
                "Request pytest fixtures. Each value becomes `${NAME}`.",
                one_of("fixture"),
                ValueSlot(kinds.VARIABLE, many=True),
            ),
        ),
        repeats=True,
    ),
    _list_header("tags", "pytest markers, valid under `--strict-markers`.", kinds.TAG),
    _list_header("covers", "Requirement or journey ids, kept in the results.", kinds.IDENTIFIER),
    _verb("skip", Family.HEADER, "Do not run the test.", ValueSlot(kinds.LITERAL)),
    _verb("xfail", Family.HEADER, "The test must fail. Passing is a failure.", ValueSlot(kinds.LITERAL)),
    _browser_header("viewport", "The page's size. The default is 1280x720.", ValueSlot(kinds.VIEWPORT)),
    _browser_header(
        "device", "A phone or a tablet: its viewport, pixel ratio, user agent and touch.", ValueSlot(kinds.DEVICE)
    ),
    _browser_header("locale", "The browser's language and formats, such as `de-DE`.", ValueSlot(kinds.LOCALE)),
    _browser_header("timezone", "The page's time zone, such as `Asia/Tokyo`.", ValueSlot(kinds.TIMEZONE)),
    _browser_header("color-scheme", "What `prefers-color-scheme` reports.", ValueSlot(kinds.COLOR_SCHEME)),
    _browser_header("reduced-motion", "`prefers-reduced-motion` reports `reduce`."),
    _browser_header(
        "geolocation", "A place, with its permission.", ValueSlot(kinds.LATITUDE), ValueSlot(kinds.LONGITUDE)
    ),
    _browser_header(
        "permissions", "Granted to every page, by their web names.", ValueSlot(kinds.PERMISSION, many=True)
    ),
    _browser_header(
        "clock", "The page's time starts there, in the test's time zone, and runs on.", ValueSlot(kinds.TIME)
    ),
    Verb("mask", Family.HEADER, (form_of("mask", "Leave T out of screenshot comparisons.", T),), repeats=True),
    Verb(
        "dismiss",
        Family.HEADER,
        (form_of("dismiss", "Click T whenever it shows while an action or a check is held up.", T),),
        repeats=True,
    ),
    _verb("posts", Family.HEADER, "The test publishes something. Kept in the results."),
    _verb("examples", Family.HEADER, "Rows follow. The first names variables, and each other is one run of the test."),
)

_COMMANDS = (
    _verb(
        "goto",
        Family.NAVIGATION,
        "Open a page and wait for it.",
        ValueSlot(kinds.URL),
        then=(STATUS,),
        traits=Trait.OPENS_URL,
        by_hand="Open {values}",
    ),
    _verb("reload", Family.NAVIGATION, "Load the page again.", then=(STATUS,), by_hand="Reload the page"),
    _verb(
        "back", Family.NAVIGATION, "Go one page back in the tab's history.", then=(STATUS,), by_hand="Go back one page"
    ),
    _verb("forward", Family.NAVIGATION, "Go one page forward.", then=(STATUS,), by_hand="Go forward one page"),
    Verb(
        "click",
        Family.INPUT,
        (Form("click", "Click. `optional` skips it if T does not show in time.", (T,), (_WITH, _AT), ("optional",)),),
        traits=Trait.ACTIVATES | Trait.FINDS_FIRST,
        by_hand="Click {target}",
    ),
    _verb(
        "doubleClick",
        Family.INPUT,
        "Click twice.",
        T,
        then=(_WITH, _AT),
        traits=Trait.ACTIVATES | Trait.FINDS_FIRST,
        by_hand="Double-click {target}",
    ),
    _verb(
        "rightClick",
        Family.INPUT,
        "Click with the right button.",
        T,
        then=(_WITH, _AT),
        traits=Trait.FINDS_FIRST,
        by_hand="Right-click {target}",
    ),
    _verb(
        "hover",
        Family.INPUT,
        "Move the pointer onto T.",
        T,
        then=(_WITH, _AT),
        traits=Trait.HAS_NO_RECEIPT,
        by_hand="Move the pointer onto {target}",
    ),
    _verb(
        "type",
        Family.INPUT,
        "Replace T's content with real key events, or move a slider. Without T, type at the focus.",
        TargetSlot(optional=True),
        ValueSlot(kinds.TEXT),
        flags=("unverified",),
        traits=Trait.FILLS | Trait.TYPES | Trait.FINDS_FIRST,
        by_hand="Replace what is in {target} with {values}",
    ),
    _verb(
        "press",
        Family.INPUT,
        "Press a key such as `Enter` or `ControlOrMeta+a`. T gets the focus first.",
        ValueSlot(kinds.KEY),
        TargetSlot(optional=True),
        then=(may_have("times", kinds.TIMES),),
        traits=Trait.FINDS_FIRST,
        by_hand="Press {values} in {target}",
    ),
    _verb(
        "paste",
        Family.INPUT,
        "Paste from the clipboard at the caret. T gets the focus first.",
        TargetSlot(optional=True),
        ValueSlot(kinds.TEXT),
        traits=Trait.TYPES | Trait.FINDS_FIRST,
        by_hand="Paste {values} into {target}",
    ),
    _verb(
        "select",
        Family.INPUT,
        "Replace the selection of a select, combobox or listbox, by visible label.",
        T,
        ValueSlot(kinds.TEXT, many=True),
        flags=("unverified",),
        traits=Trait.ACTIVATES | Trait.FILLS | Trait.FINDS_FIRST,
        by_hand="Choose {values} in {target}",
    ),
    _verb(
        "check",
        Family.INPUT,
        "Click at most once, then T must be checked.",
        T,
        traits=Trait.FILLS | Trait.FINDS_FIRST,
        by_hand="Tick {target}",
    ),
    _verb(
        "uncheck",
        Family.INPUT,
        "Click at most once, then T must be unchecked.",
        T,
        traits=Trait.FILLS | Trait.FINDS_FIRST,
        by_hand="Untick {target}",
    ),
    Verb(
        "drag",
        Family.INPUT,
        (
            form_of(
                "drag",
                "Drag, with mouse events or as an HTML5 drag. `at:` is a point in the first T.",
                T,
                one_of("to"),
                T,
                then=(_AT, _HOLD),
            ),
            form_of("drag", "The same.", T, key_of("at", kinds.POINT), one_of("to"), T, then=(_HOLD,)),
            form_of(
                "drag-by",
                "Drag by that many pixels. `hold:` waits before the pointer moves.",
                T,
                then=(_AT, key_of("by", kinds.DISTANCE), _HOLD),
            ),
        ),
        by_hand="Drag {target}{goal}",
    ),
    _verb(
        "scroll",
        Family.INPUT,
        "Bring T into view, also if it is drawn only once it is scrolled to.",
        T,
        traits=Trait.HAS_NO_RECEIPT,
        by_hand="Scroll to {target}",
    ),
    _verb(
        "upload",
        Family.INPUT,
        "Give files to a file input, to the chooser that T opens, or to a drop zone. Paths are relative to the script.",
        T,
        ValueSlot(kinds.FILE, many=True),
        traits=Trait.FILLS | Trait.HAS_NO_RECEIPT,
        by_hand="Give {values} to {target}",
    ),
    _verb(
        "dialog",
        Family.WINDOW,
        "Answer the open alert, confirm, prompt or leave-page dialog.",
        one_of("accept", "dismiss"),
        then=(may_have("reply", kinds.TEXT), KeySlot(TEXT_TESTS, required=False)),
        by_hand="In the browser's dialog, click {answer}",
    ),
    Verb(
        "switchTab",
        Family.WINDOW,
        (
            form_of("new", "Go to the tab that has not been current yet.", one_of("new")),
            form_of("main", "Go to the test's first tab.", one_of("main")),
            form_of(
                "matching",
                "Go to the one tab with that URL or title.",
                KeySlot({"url~": kinds.URL_PART, "title~": kinds.NEEDLE}),
            ),
        ),
        traits=Trait.SWITCHES_TAB,
        by_hand="Go to {tab}",
    ),
    _verb(
        "closeTab",
        Family.WINDOW,
        "Close the current tab. The previous one becomes current.",
        traits=Trait.SWITCHES_TAB,
        by_hand="Close the tab",
    ),
    Verb(
        "capture",
        Family.DATA,
        (
            form_of("text", "Keep T's text in a variable.", READ, then=(_AS,)),
            form_of("value", "Keep a field's value.", READ, one_of("value"), then=(_AS,)),
            form_of("attr", "Keep an attribute.", READ, key_of("attr", kinds.WORD), then=(_AS,)),
            form_of("count", "Keep the number of matches, at once. It may be 0.", READ, one_of("count"), then=(_AS,)),
            form_of("url", "Keep the current URL.", one_of("url"), then=(_AS,)),
        ),
        by_hand="Note {captured}, as {as}",
    ),
    _verb(
        "set",
        Family.DATA,
        "Set a variable.",
        ValueSlot(kinds.VARIABLE),
        ValueSlot(kinds.TEXT),
        traits=Trait.NEEDS_NO_PAGE,
        by_hand="Let {first} stand for {last}",
    ),
    Verb(
        "run",
        Family.DATA,
        (Form("run", "Run a fragment's commands in place.", (ValueSlot(kinds.SCRIPT),), free_pairs=True),),
        traits=Trait.NEEDS_NO_PAGE,
        by_hand="Do what {values} does",
    ),
    Verb(
        "call",
        Family.DATA,
        (Form("call", "Run a reviewed Python check.", (ValueSlot(kinds.NAME),), free_pairs=True),),
        asserts=True,
        traits=Trait.NEEDS_NO_PAGE | Trait.RUNS_COMMANDS,
        by_hand="Run the project's check {values}",
    ),
    _verb(
        "request",
        Family.DATA,
        "Send an HTTP request with the test's cookies. It wants 2xx unless `status:` is given.",
        ValueSlot(kinds.METHOD),
        ValueSlot(kinds.URL),
        then=(
            may_have("json", kinds.JSON),
            may_have("form", kinds.FORM, many=True),
            may_have("file", kinds.ATTACHMENT, many=True),
            may_have("header", kinds.HEADER, many=True),
            STATUS,
            may_have("as", kinds.VARIABLE),
        ),
        traits=Trait.SENDS_REQUEST,
        by_hand="With the browser's cookies, send a {first} request to {last}",
    ),
    Verb(
        "mock",
        Family.DATA,
        (
            Form(
                "mock",
                "Answer matching requests for the rest of the test. Unless it is `optional`, it must answer one.",
                (ValueSlot(kinds.METHOD),),
                (URL_PART, STATUS, KeySlot({"body": kinds.TEXT, "file": kinds.FILE}, required=False), _DELAY),
                ("optional",),
            ),
            Form(
                "abort",
                "Make matching requests fail, as on a broken connection.",
                (ValueSlot(kinds.METHOD), URL_PART, one_of("abort")),
                (_DELAY,),
                ("optional",),
            ),
        ),
        by_hand="From here on, the test itself answers each {values} request whose URL {test}",
    ),
    _state_verb(
        "cookie",
        "Set a cookie for the current page's origin, or else the base URL's.",
        ValueSlot(kinds.WORD),
        ValueSlot(kinds.TEXT),
        by_hand="Set the cookie {first} to {last}",
    ),
    _state_verb(
        "storage",
        "Set an entry of localStorage, for the same origin as `cookie`.",
        ValueSlot(kinds.WORD),
        ValueSlot(kinds.TEXT),
        by_hand="In localStorage, set {first} to {last}",
    ),
    _state_verb("offline", "Cut the browser's connection.", by_hand="Go offline"),
    _state_verb("online", "Restore it.", by_hand="Go online again"),
    _state_verb(
        "advance",
        "Move the page's clock, and fire the timers that fall due.",
        ValueSlot(kinds.DURATION),
        by_hand="Let {values} pass",
    ),
    _verb(
        "sleep",
        Family.DATA,
        "Do nothing for that long, and add a warning.",
        ValueSlot(kinds.DURATION),
        traits=Trait.NEEDS_NO_PAGE,
        by_hand="Wait for {values}",
    ),
    _verb(
        "together",
        Family.STAGING,
        "Until `end`, each profile's commands run at the same time as the others'.",
        by_hand="Do the next steps at the same time, as each user",
    ),
    _verb(
        "end",
        Family.STAGING,
        "Wait for all the profiles of a `together` block.",
        by_hand="Wait until each user has finished",
    ),
    _verb(
        "caption",
        Family.STAGING,
        "What a demo says from here to the step's end, in place of its name.",
        ValueSlot(kinds.TEXT),
    ),
    _verb("film", Family.STAGING, "A demo begins here."),
    Verb(
        "verify",
        Family.CHECK,
        _MAY_BE_SOFT,
        "Passes as soon as the condition holds. With `soft`, a failure lets the test go on.",
        asserts=True,
        by_hand="Check that {condition}",
    ),
    Verb(
        "verifyNot",
        Family.CHECK,
        _MAY_BE_SOFT,
        "Passes if it is false for the whole timeout. It may be `soft` too.",
        asserts=True,
        traits=Trait.NEGATES,
        by_hand="Check that this never happens: {condition}",
    ),
    Verb(
        "wait",
        Family.CHECK,
        CONDITIONS + WAIT_CONDITIONS,
        "As `verify`, but no assertion. Fails with `timeout`.",
        by_hand="Wait until {condition}",
        fails_as="timeout",
    ),
    Verb(
        "require",
        Family.CHECK,
        CONDITIONS,
        "As `verify`, but fails with `pre-state`: the test data is wrong.",
        by_hand="Before going on, make sure that {condition}",
        fails_as="pre-state",
    ),
)

VERBS = {verb.name: verb for verb in (*_BLOCKS, *_HEADERS, *_COMMANDS)}
_BY_FOLDED = {fold(name): verb for name, verb in VERBS.items()}


def find_verb(word: str) -> Verb | None:
    return _BY_FOLDED.get(fold(word))


def has_trait(keyword: str, traits: Trait) -> bool:
    """Any of them."""
    return keyword in VERBS and bool(VERBS[keyword].traits & traits)


def verbs_with(trait: Trait) -> tuple[str, ...]:
    return tuple(name for name in VERBS if has_trait(name, trait))
