"""Fits a line's tokens to one of its verb's forms."""

from __future__ import annotations

import re

from pytest_aite.language import kinds
from pytest_aite.language.conditions import WAIT_CONDITIONS
from pytest_aite.language.errors import Code, LineError, Span
from pytest_aite.language.grammar import (
    INCLUDE_HIDDEN,
    SELECTORS,
    TEXT_KEYS,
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
from pytest_aite.language.lexer import Token
from pytest_aite.language.tree import Argument, Pair, Target, Value, Word
from pytest_aite.support.text import did_you_mean, quote

_LOOKS_LIKE_PAIR = re.compile(r'([\w~-]+):("?)')


class _NoFit(Exception):
    """This form does not fit at token `position`. `error` is set where the cause is more exact than `wanted`."""

    def __init__(self, position: int, wanted: str, error: LineError | None = None) -> None:
        self.position, self.wanted, self.error = position, wanted, error


def fit(verb: Verb, tokens: list[Token], keyword: Span) -> tuple[Form, tuple[Argument, ...]]:
    misses: list[_NoFit] = []
    for form in verb.forms:
        try:
            return form, _Fitter(verb, tokens).fit(form)
        except _NoFit as miss:
            misses.append(miss)
    furthest = max(misses, key=lambda miss: (miss.position, miss.error is not None))
    raise furthest.error or _explain(verb, tokens, furthest, keyword)


def read_value(token: Token, kind: Kind) -> Value:
    """Raises LineError for a value that is wrong whatever its variables hold."""
    value = Value(token.raw, token.quoted, kind, token.value_span)
    try:
        if kind is kinds.SCRIPT and "${" in token.raw:
            raise ValueError("a fragment is found before the test runs, so its path can hold no variable")
        references = value.references()
        if not references:
            value.literal()
        for reference in references:
            if reference.name in ("env", "secret") and len(reference.fields) != 1:
                raise ValueError(f"name one environment variable, as in ${{{reference.name}.PASSWORD}}")
    except ValueError as error:
        what = f'"{token.key}:" has a bad value' if token.key else "bad value"
        raise LineError(Code.BAD_ARGUMENT, what, token.value_span, str(error)) from None
    return value


class _Fitter:
    def __init__(self, verb: Verb, tokens: list[Token]) -> None:
        self._verb, self._tokens, self._at = verb, tokens, 0
        self._arguments: list[Argument] = []
        self._includes_hidden = False

    def fit(self, form: Form) -> tuple[Argument, ...]:
        for slot in form.slots:
            self._slot(slot, form.flags)
        self._options(form)
        return tuple(self._arguments)

    def _slot(self, slot: Slot, flags: tuple[str, ...]) -> None:
        match slot:
            case TargetSlot():
                if not slot.optional or self._key() in SELECTORS:
                    self._arguments.append(self._target(slot))
            case WordSlot():
                if not self._take_word(slot.words):
                    raise _NoFit(self._at, " or ".join(map(quote, slot.words)))
            case KeySlot():
                if self._key() not in slot.keys:
                    raise _NoFit(self._at, slot.usage())
                self._arguments.append(self._pair(slot.keys[self._key()]))
            case ValueSlot():
                self._values(slot, flags)

    def _values(self, slot: ValueSlot, flags: tuple[str, ...]) -> None:
        taken = 0
        while self._at < len(self._tokens) and not self._key() and (slot.many or not taken):
            token = self._tokens[self._at]
            misspelt_pair = not token.quoted and (found := _LOOKS_LIKE_PAIR.match(token.raw)) and found[2]
            is_flag = taken >= slot.least and any(map(self._is_word, flags))
            if misspelt_pair or is_flag or (slot.needs_variable and "${" not in token.raw):
                break
            value = self._value(slot.kind)
            if slot.needs_variable and not value.references():
                raise _NoFit(self._at - 1, slot.usage())
            self._arguments.append(value)
            taken += 1
        if taken < slot.least:
            raise _NoFit(self._at, "a value" if slot.kind.placeholder == '"…"' else slot.kind.placeholder)

    def _options(self, form: Form) -> None:
        slots = self._verb.options_of(form)
        flags = list(form.flags)
        seen: dict[str, str] = {}
        while self._at < len(self._tokens):
            key = self._key()
            slot = next((slot for slot in slots if key in slot.keys), None)
            if slot or (key and form.free_pairs):
                group = slot.usage() if slot else key
                if group in seen and not (slot and slot.many):
                    raise self._refuse(f'"{key}:" repeats "{seen[group]}:"', "keep one of them")
                if not slot and (not re.fullmatch(kinds.VARIABLE_NAME, key) or key in kinds.BUILT_IN_VARIABLES):
                    raise self._refuse(f"{quote(key)} cannot name an argument", "choose another name")
                seen[group] = key
                self._arguments.append(self._pair(slot.keys[key] if slot else kinds.TEXT))
            elif word := self._take_word(tuple(flags)):
                flags.remove(word)
            else:
                raise _NoFit(self._at, "")
        for slot in slots:
            if slot.required and slot.usage() not in seen:
                raise _NoFit(self._at, slot.usage())

    def _target(self, slot: TargetSlot) -> Target:
        first, self._includes_hidden = self._at, False
        levels = [self._level(slot)]
        while self._is_word("in"):
            self._at += 1
            levels.append(self._level(slot))
        if slot.text_only and (len(levels[0]) > 1 or levels[0][0].key not in TEXT_KEYS):
            raise _NoFit(first, "a target")
        start = self._tokens[first].span
        end = self._tokens[self._at - 1].span.end
        return Target(tuple(levels), Span(start.line, start.start, end), self._includes_hidden)

    def _level(self, slot: TargetSlot) -> tuple[Pair, ...]:
        selectors: dict[str, Pair] = {}
        level: list[Pair] = []
        while (key := self._key()) in SELECTORS or self._is_word(INCLUDE_HIDDEN):
            if not key:
                if not slot.may_include_hidden:
                    hint = "it is for checks and capture, since a person cannot act on what is hidden"
                    raise self._refuse(f"{self._verb.name} cannot take {INCLUDE_HIDDEN}", hint)
                self._at, self._includes_hidden = self._at + 1, True
                continue
            goes_on = any(self._is_word(word, 1) for word in ("in", INCLUDE_HIDDEN))
            ends_the_line = self._key(1) not in SELECTORS and not goes_on
            if slot.leaves_text and key in TEXT_KEYS and ends_the_line and selectors.keys() - {"index"}:
                break
            if key in selectors and key in ("index", "role", "testid"):
                raise self._refuse(f'"{key}:" stands twice in one target', 'keep one, or put "in" before a scope')
            selectors[key] = self._pair(SELECTORS[key])
            level.append(selectors[key])
        if not selectors.keys() - {"index"}:
            raise _NoFit(self._at, "a target")
        return tuple(level)

    def _pair(self, kind: Kind) -> Pair:
        key, span = self._key(), self._tokens[self._at].span
        return Pair(key, self._value(kind), span)

    def _value(self, kind: Kind) -> Value:
        try:
            value = read_value(self._tokens[self._at], kind)
        except LineError as error:
            raise _NoFit(self._at, "", error) from None
        self._at += 1
        return value

    def _take_word(self, words: tuple[str, ...]) -> str | None:
        word = next((word for word in words if self._is_word(word)), None)
        if word:
            self._arguments.append(Word(word, self._tokens[self._at].span))
            self._at += 1
        return word

    def _is_word(self, word: str, ahead: int = 0) -> bool:
        if self._at + ahead >= len(self._tokens):
            return False
        token = self._tokens[self._at + ahead]
        return not token.key and not token.quoted and fold(token.raw) == fold(word)

    def _key(self, ahead: int = 0) -> str:
        return self._tokens[self._at + ahead].key or "" if self._at + ahead < len(self._tokens) else ""

    def _refuse(self, message: str, suggestion: str) -> _NoFit:
        return _NoFit(self._at, "", LineError(Code.BAD_ARGUMENT, message, self._tokens[self._at].span, suggestion))


def _habit_of_other_tools(verb: Verb, tokens: list[Token], miss: _NoFit) -> str | None:
    for token in tokens[: miss.position + 1]:
        key, equals, _ = token.raw.partition("=")
        if equals and not token.key and not token.quoted and key in SELECTORS:
            return f"write {key}: with a colon"
    first = tokens[0]
    if first.key:
        return None
    if verb.name == "wait" and re.fullmatch(r"[\d.]+(ms|s|m)?", first.raw):
        return "commands wait by themselves. For a fixed time there is sleep"
    if miss.wanted == "a target" and miss.position == 0:
        return f'name it by a key, as in text:"…", label:"…" or role:button name:"…"; write {verb.usage()}'
    return None


def _explain(verb: Verb, tokens: list[Token], miss: _NoFit, keyword: Span) -> LineError:
    usage = f"write {verb.usage()}"
    if miss.position >= len(tokens):
        last = tokens[-1].span if tokens else keyword
        wanted = "a condition" if verb.family is Family.CHECK and not tokens else miss.wanted
        span = Span(last.line, last.end, last.end + 1)
        return LineError(Code.BAD_ARGUMENT, f"{verb.name} needs {wanted}", span, usage)

    # A misspelt key reads as a value, so the fit may have ended after it.
    for token in tokens[: miss.position + 1]:
        found = None if token.key or token.quoted else _LOOKS_LIKE_PAIR.match(token.raw)
        hint = found and did_you_mean(f"{found[1]}:", [f"{key}:" for key in verb.keys.values()])
        if found and found[1] == "nth":
            hint = "write index:, which counts from 1"
        if found and (hint or token is tokens[miss.position]):
            message = f"{verb.name} knows no key {quote(found[1] + ':')}"
            return LineError(Code.BAD_ARGUMENT, message, token.span, hint or usage)

    token = tokens[miss.position]
    shown = quote(f"{token.key}:" if token.key else token.raw)
    is_bare = not token.key and not token.quoted
    if is_bare and verb.family is Family.CHECK and any(fold(token.raw) == fold(form.name) for form in WAIT_CONDITIONS):
        return LineError(Code.BAD_ARGUMENT, f"{shown} is not for {verb.name} here", token.span, "use it with wait")
    if is_bare and fold(token.raw) == fold(INCLUDE_HIDDEN) and INCLUDE_HIDDEN in verb.words:
        return LineError(Code.BAD_ARGUMENT, f"{shown} does not fit here", token.span, "put it beside the selectors")
    hint = did_you_mean(token.raw, [word for word in verb.words if fold(word) != fold(token.raw)]) if is_bare else None
    hint = hint or _habit_of_other_tools(verb, tokens, miss)
    if is_bare and not hint and miss.position and not tokens[miss.position - 1].quoted:
        usage = f"put a value with spaces in quotes; {usage}"
    names_what_is_wanted = miss.wanted and len(verb.forms) == 1
    message = f"{verb.name} needs {miss.wanted}, not {shown}" if names_what_is_wanted else f"{shown} does not fit here"
    return LineError(Code.BAD_ARGUMENT, message, token.span, hint or usage)
