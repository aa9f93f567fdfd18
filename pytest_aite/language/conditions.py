"""The conditions of `verify`, `verifyNot`, `wait` and `require`, and the parts that other verbs share."""

from __future__ import annotations

from pytest_aite.language import kinds
from pytest_aite.language.grammar import (
    Form,
    KeySlot,
    Slot,
    TargetSlot,
    ValueSlot,
    WordSlot,
)
from pytest_aite.language.kinds import Kind


def one_of(*words: str) -> WordSlot:
    return WordSlot(words)


def key_of(key: str, kind: Kind) -> KeySlot:
    return KeySlot({key: kind})


def may_have(key: str, kind: Kind, *, many: bool = False) -> KeySlot:
    return KeySlot({key: kind}, required=False, many=many)


def form_of(name: str, summary: str, *slots: Slot, then: tuple[KeySlot, ...] = ()) -> Form:
    return Form(name, summary, slots, then)


T = TargetSlot()
READ = TargetSlot(may_include_hidden=True)
"""A target that is read, and not acted on."""
STATES = ("enabled", "disabled", "checked", "unchecked", "focused")
STATUS = may_have("status", kinds.STATUS)
URL_PART = key_of("url~", kinds.URL_PART)
TEXT_TESTS = {"text": kinds.TEXT, "text~": kinds.NEEDLE, "text-i": kinds.TEXT, "text~i": kinds.NEEDLE}
STRING_TESTS = {"equals": kinds.TEXT, "contains": kinds.NEEDLE, "matches": kinds.REGEX}
_LOOKS_LIKE = key_of("looks-like", kinds.BASELINE)
_TOLERANCE = may_have("tolerance", kinds.PERCENT)
# The first form that fits is taken, so a trailing text selector is tried as a condition before it is a selector.
CONDITIONS = (
    form_of(
        "text",
        "T's text equals, contains (`~`) or matches this; `i` ignores case. Of a bare role's matches, one is enough.",
        TargetSlot(leaves_text=True, may_include_hidden=True),
        KeySlot({**TEXT_TESTS, "matches": kinds.REGEX}),
    ),
    form_of(
        "shown",
        "Some visible element has this text. Several are fine.",
        TargetSlot(text_only=True, may_include_hidden=True),
    ),
    Form("visible", "T is visible. Several matches are fine.", (READ,), flags=("visible",)),
    form_of("gone", "Nothing visible matches T.", READ, one_of("gone", "hidden")),
    form_of("state", "T has that native or ARIA state.", READ, one_of(*STATES)),
    form_of(
        "value",
        "A field's value, or a select's chosen label.",
        READ,
        KeySlot({"value": kinds.TEXT, "value~": kinds.NEEDLE, "value-matches": kinds.REGEX}),
    ),
    form_of("count", "T has exactly N visible matches.", READ, key_of("count", kinds.COUNT)),
    form_of(
        "count",
        "T has at least N visible matches.",
        READ,
        then=(key_of("count-min", kinds.COUNT), may_have("count-max", kinds.COUNT)),
    ),
    form_of("count", "T has at most N visible matches.", READ, key_of("count-max", kinds.COUNT)),
    form_of(
        "texts",
        "The texts of T's matches, all of them and in order.",
        READ,
        key_of("texts", kinds.TEXT),
        ValueSlot(kinds.TEXT, least=0, many=True),
    ),
    form_of("attr", "The attribute, as written.", READ, key_of("attr", kinds.WORD), KeySlot(STRING_TESTS)),
    form_of(
        "number",
        "The one number in T's text, compared with N.",
        READ,
        key_of("number", kinds.COMPARISON),
        key_of("equals", kinds.NUMBER),
    ),
    form_of(
        "number-change",
        "The number in T's text, less the one in the variable NAME, is N.",
        READ,
        key_of("number", kinds.CHANGED_BY),
        then=(key_of("from", kinds.VARIABLE), key_of("equals", kinds.NUMBER)),
    ),
    form_of(
        "url",
        "The current tab's URL. A relative `url:` joins the base URL.",
        KeySlot({"url": kinds.URL, "url~": kinds.URL_PART}),
    ),
    form_of("url", "The URL matches this.", one_of("url"), key_of("matches", kinds.REGEX)),
    form_of("title", "The current tab's title.", KeySlot({"title": kinds.TEXT, "title~": kinds.NEEDLE})),
    form_of(
        "download",
        "The newest download of that name that began during this step has finished.",
        one_of("download"),
        then=(
            KeySlot({"name": kinds.NEEDLE, "name~": kinds.NEEDLE}),
            may_have("size", kinds.COUNT),
            may_have("size-min", kinds.COUNT),
            may_have("contains", kinds.NEEDLE),
        ),
    ),
    form_of(
        "request",
        "The page or a worker made that request during this step. Without `status:`, it did not fail.",
        one_of("request"),
        ValueSlot(kinds.METHOD),
        then=(URL_PART, STATUS, may_have("count", kinds.COUNT)),
    ),
    form_of(
        "no-errors",
        "No uncaught exception, rejected promise or `console.error` so far in this test, in any frame or worker.",
        one_of("no-errors"),
    ),
    form_of(
        "healthy",
        "The audit rules, or the one named, find no fault with the page. It is checked once, when the page is idle.",
        one_of("healthy"),
        then=(may_have("rule", kinds.RULE),),
    ),
    form_of(
        "cookie",
        "A cookie of the current page, or else of the base URL.",
        key_of("cookie", kinds.WORD),
        KeySlot(STRING_TESTS),
    ),
    form_of("storage", "An entry of that origin's localStorage.", key_of("storage", kinds.WORD), KeySlot(STRING_TESTS)),
    form_of("clipboard", "The text on the clipboard.", one_of("clipboard"), KeySlot(STRING_TESTS)),
    Form(
        "looks-like",
        "The viewport, or the whole page, equals its baseline image.",
        (_LOOKS_LIKE,),
        (_TOLERANCE,),
        ("full-page",),
    ),
    form_of("looks-like", "T equals its baseline image.", T, _LOOKS_LIKE, then=(_TOLERANCE,)),
    form_of(
        "variable",
        "A variable's value, checked at once.",
        ValueSlot(kinds.TEXT, needs_variable=True),
        KeySlot({**STRING_TESTS, "schema": kinds.SCHEMA}),
    ),
)
WAIT_CONDITIONS = (
    form_of("text-changes", "T's text differs from what it was before the last action.", READ, one_of("text-changes")),
    form_of("network-idle", "No request has been open for 500 ms.", one_of("network-idle")),
)
