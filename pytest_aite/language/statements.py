"""Parses one line."""

from __future__ import annotations

import re

from pytest_aite.language import kinds
from pytest_aite.language.arguments import fit, read_value
from pytest_aite.language.errors import Code, LineError, Span
from pytest_aite.language.grammar import Family, Verb, fold
from pytest_aite.language.lexer import Lexer, Token
from pytest_aite.language.tree import Argument, Statement, Target
from pytest_aite.language.verbs import VERBS, find_verb
from pytest_aite.support.text import did_you_mean, quote

ROW = "|"
_MEANT = re.compile(r'(?:"(?P<written>.+)" is no [^:]*: )?did you mean "(?P<meant>.+)"\?')
_WORD = r"[\w~-]+:?"
_MAX_CORRECTIONS = 4
_HABITS = {
    "assert": "verify",
    "choose": "select",
    "expect": "verify",
    "fill": "type",
    "open": "goto",
    "visit": "goto",
    "navigate": "goto",
    "dblclick": "doubleClick",
    "tap": "click",
}
_DONE_OTHERWISE = {
    "clear": 'type "" into the field, as in type label:"Name" ""',
    "focus": "type and click move the focus, and so does press Tab",
    "evaluate": "a script runs no JavaScript: use evaluate in a Python test, or in a check that call names",
    "screenshot": "one is taken after each step, so end the step here",
}


def parse_statement(text: str, line: int, comments_above: tuple[str, ...] = ()) -> Statement | str | None:
    """A statement, a comment, or None for a blank line. Raises LineError."""
    try:
        return _parse(text, line, comments_above)
    except LineError as error:
        error.suggestion = _tried_suggestion(text, error)
        raise


def _tried_suggestion(text: str, error: LineError) -> str:
    """A word is offered only if it makes the line right. If that takes several, the whole line is offered."""
    latest, first = error, _MEANT.fullmatch(error.suggestion)
    for count in range(1, _MAX_CORRECTIONS + 1):
        if not (hint := _MEANT.fullmatch(latest.suggestion)):
            break
        written = re.compile(re.escape(hint["written"]) if hint["written"] else _WORD).search(text, latest.span.start)
        if not written:
            break
        text = text[: written.start()] + hint["meant"] + text[written.end() :]
        try:
            statement = _parse(text, error.span.line, ())
        except LineError as next_error:
            latest = next_error
        else:
            assert isinstance(statement, Statement)
            return error.suggestion if count == 1 else f"did you mean this line? {statement.source}"
    verb = find_verb(keyword_of(text) or "")
    if not first or not verb or latest is error:
        return error.suggestion
    return f'"{first["meant"]}" is nearest, but the line would still be wrong: write {verb.usage()}'


def _parse(text: str, line: int, comments_above: tuple[str, ...]) -> Statement | str | None:
    lexer = Lexer(text, line)
    if lexer.at_end():
        return lexer.comment()
    arguments: tuple[Argument, ...]
    if lexer.at_row():
        start = text.index(ROW)
        arguments = tuple(read_value(cell, kinds.TEXT) for cell in lexer.cells())
        end = text.index(ROW, arguments[-1].span.end) + 1 if arguments else start + 1
        keyword, form = ROW, "row"
    else:
        first = lexer.word()
        verb = find_verb(first.raw)
        if not verb:
            raise _unknown(first)
        tokens = lexer.tokens(lambda word, position: _key_named(verb, word, position))
        if verb.family is Family.BLOCK:
            _check_name(verb, first, tokens)
        matched, arguments = fit(verb, tokens, first.span)
        keyword, form = verb.name, matched.name
        start, end = first.span.start, (tokens[-1] if tokens else first).span.end
    return Statement(keyword, form, arguments, Span(line, start, end), text, comments_above, lexer.comment())


def keyword_of(text: str) -> str | None:
    """What a line that failed to parse was meant to be, so that its fault is not also reported on later lines."""
    lexer = Lexer(text, 0)
    if not lexer.at_end() and lexer.at_row():
        return ROW
    word = lexer.word().raw.partition('"')[0].rstrip(":")
    verb = find_verb(word)
    return verb.name if verb else None


def has_only_dashes(row: Statement) -> bool:
    return bool(row.values) and all(not cell.quoted and re.fullmatch(r":?-+:?", cell.raw) for cell in row.values)


def is_rule(row: Statement) -> bool:
    """The line under a Markdown table's head, which is no data."""
    return has_only_dashes(row) and any(":" in cell.raw or "---" in cell.raw for cell in row.values)


def _key_named(verb: Verb, word: str, position: int) -> str | None:
    known = verb.keys.get(fold(word))
    return known or (word if position and verb.forms[0].free_pairs else None)


def _unknown(token: Token) -> LineError:
    word = token.raw.partition('"')[0].rstrip(":")
    habit = _HABITS.get(word.lower())
    hint = f'did you mean "{habit}"?' if habit else _DONE_OTHERWISE.get(word.lower()) or did_you_mean(word, VERBS)
    if verb := find_verb(word):
        hint = f'write "{verb.name}" and then a space'
    fallback = "a line starts with a command such as click, type or verify; a comment starts with #"
    return LineError(Code.UNKNOWN_COMMAND, f"unknown command {quote(token.raw)}", token.span, hint or fallback)


def _check_name(verb: Verb, keyword: Token, tokens: list[Token]) -> None:
    name = tokens[0] if tokens and not tokens[0].key else None
    hint = f'say what it is for, as in {verb.name} "Pay for the order"'
    if not name or not read_value(name, kinds.LITERAL).literal().strip():
        raise LineError(Code.UNNAMED, f"this {verb.name} has no name", (name or keyword).span, hint)
    if name.raw.lstrip().startswith("TODO"):
        raise LineError(Code.UNNAMED, f"this {verb.name} is still named {quote(name.raw)}", name.span, hint)


def parse_target(text: str) -> Target:
    """One that stands by itself, as in the config. Raises ValueError."""
    try:
        statement = parse_statement(f"scroll {' '.join(text.splitlines())}", 1)
    except LineError as error:
        raise ValueError(f"{quote(text)} is not a target such as testid:account: {error.message}") from None
    assert isinstance(statement, Statement)
    return statement.targets[0]
