"""Which targets may be repaired, and what may play a part in the choice."""

from __future__ import annotations

import re

from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.tree import Statement, Target
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.repair.objections import Purpose
from pytest_aite.repair.scoring import parts_of

WHOLE_NAME_KEYS = ("name", "text", "text-i")
_MARKUP_KEYS = {"testid", "css", "xpath"}
_CHECKS_OF_ONE = ("text", "visible", "state", "value", "attr", "number", "number-change")
_READS_TEXT = ("text", "number", "number-change")
_FIELDS_OF_ATTRIBUTES = {
    "id": ("id",),
    "name": ("name",),
    "href": ("href",),
    "class": ("classes",),
    "placeholder": ("placeholder", "words"),
    **dict.fromkeys(("aria-label", "title", "alt", "value"), ("words",)),
}
_PLAIN_CSS = re.compile(
    r"[\w-]*(?:[#.][\w-]+|\[(?:id|name|data-(?:test|qa|cy)[\w-]*)=[^\]]*\])?(?::(?:nth|first|last)-[\w-]+(?:\([^)]*\))?)?"
)


def is_repairable(statement: Statement, target: Target) -> bool:
    selectors = [pair for level in target.levels for pair in level]
    if target.includes_hidden or any(pair.key == "index" or pair.value.references() for pair in selectors):
        return False
    family = VERBS[statement.keyword].family
    if family is Family.INPUT:
        return not statement.says("optional")
    if statement.keyword == "capture":
        return statement.form != "count"
    keys = {pair.key for pair in target.levels[0]}
    # Words in a check's target are the assertion, also inside an XPath.
    reads_words = any(pair.key == "xpath" and _tests_text(pair.value.literal()) for pair in target.levels[0])
    is_by_markup = bool(keys & _MARKUP_KEYS) and keys <= {*_MARKUP_KEYS, "role"} and not reads_words
    return not has_trait(statement.keyword, Trait.NEGATES) and statement.form in _CHECKS_OF_ONE and is_by_markup


def may_go_blind(statement: Statement, target: Target) -> bool:
    """A check that a role with a name is absent, which a rewording would make pass for ever."""
    count = statement.option("count") or statement.option("count-max")
    if has_trait(statement.keyword, Trait.NEGATES):
        is_absence = statement.form == "visible"
    else:
        is_none = statement.form == "count" and count is not None and not count.references() and count.literal() == 0
        is_absence = statement.form == "gone" or is_none
    keys = {pair.key for pair in target.levels[0]}
    is_named = "role" in keys and not keys.isdisjoint(WHOLE_NAME_KEYS)
    has_data = any(pair.value.references() for level in target.levels for pair in level)
    return (
        is_absence
        and VERBS[statement.keyword].family is Family.CHECK
        and is_named
        and not (has_data or target.includes_hidden)
    )


def _tests_text(xpath: str) -> bool:
    return re.search(r"text\(\)|normalize-space|string\(|[(\[,]\s*\.\s*[,)=\]]", xpath) is not None


def omitted_fields(statement: Statement, testid_attribute: str) -> frozenset[str]:
    """The parts of a descriptor that hold what the line checks or captures."""
    if VERBS[statement.keyword].family is Family.INPUT:
        return frozenset()
    if statement.form in _READS_TEXT:
        return frozenset({"words"})
    attribute = statement.option("attr")
    if attribute is None:
        return frozenset()
    if attribute.references():
        return frozenset({"words", "placeholder", "id", "name", "href", "classes", "testid"})
    name = attribute.literal().lower()
    return frozenset(("testid",) if name == testid_attribute else _FIELDS_OF_ATTRIBUTES.get(name, ()))


def purpose_of(statement: Statement, target: Target) -> Purpose:
    is_check = VERBS[statement.keyword].family is Family.CHECK
    named = {pair.key: str(pair.value.literal()) for pair in target.levels[0]}
    css, xpath = named.get("css", ""), named.get("xpath", "")
    compounds = re.findall(r"(?:\[[^\]]*\]|\([^)]*\)|[^\s>+~,])+", css)
    # A selector such as `.row:checked` stops matching when the state is lost, which is what the check is for.
    is_stateful = not all(map(_PLAIN_CSS.fullmatch, compounds)) or re.search(
        r"@(?!id\b|name\b|data-(?:test|qa|cy))", xpath
    )
    doubt = "the selector may test a state, which is part of the check" if is_check and is_stateful else ""
    if re.search(r"href[^\]]*\d", css + xpath):
        doubt = "the selector names one URL among many of its kind"
    values = re.findall(r"[#.]([\w-]+)|=\s*['\"]?([^\]'\"]+)", f"{css} {xpath}")
    marks = parts_of(" ".join([named.get("testid", ""), *(part for pair in values for part in pair)]))
    return Purpose(is_check, frozenset(marks), doubt, reads=statement.form in _READS_TEXT)
