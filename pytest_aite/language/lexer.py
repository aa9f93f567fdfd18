"""Splits one line into values and `key:value` pairs."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from pytest_aite.language.errors import Code, LineError, Span

# U+FEFF is a byte order mark left inside a file by joining two.
_SPACE = re.compile(r"[\s\ufeff]*")
_STRING = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*)"', re.DOTALL)
_BARE = re.compile(r"[^\s\ufeff]+")
_KEY = re.compile(r"([^\W\d][\w~-]*+):")
_PLAIN = re.compile(r' +((?:([^\W\d][\w~-]*+):)?("([^"\\]*+)"|[\w-]++))(?= |\Z)')
_CELL_END = re.compile(r"(?<![\s\ufeff])[\s\ufeff]++(?![^|#])|\|")
_CURLY_QUOTES = "“”„‟‘’‚«»"


class Token(NamedTuple):
    key: str | None
    raw: str
    quoted: bool
    span: Span
    value_span: Span


class Lexer:
    def __init__(self, text: str, line: int) -> None:
        self._text, self._line, self._at = text, line, 0

    def at_end(self) -> bool:
        """Skip white space, and say whether only a comment or nothing is left."""
        self._at = _end_of(_SPACE, self._text, self._at)
        if self._at == len(self._text):
            return True
        follows_space = self._at == 0 or _end_of(_SPACE, self._text, self._at - 1) >= self._at
        return follows_space and self._text[self._at] == "#"

    def comment(self) -> str | None:
        return self._text[self._at :].rstrip() or None

    def at_row(self) -> bool:
        return self._text.startswith("|", self._at)

    def word(self) -> Token:
        start, self._at = self._at, _end_of(_BARE, self._text, self._at)
        span = self._since(start)
        return Token(None, self._text[start : self._at], False, span, span)

    def tokens(self, key_named: Callable[[str, int], str | None]) -> list[Token]:
        """The rest of the line. `key_named(word, position)` gives a key's spelling, or None if `word:` is no key."""
        tokens: list[Token] = []
        while self._at < len(self._text):
            if token := self._plain(key_named, len(tokens)):
                tokens.append(token)
                continue
            if self.at_end():
                break
            start = self._at
            found = _KEY.match(self._text, start)
            key = key_named(found[1], len(tokens)) if found else None
            if found and key:
                self._at = found.end()
                if self.at_end():
                    span = Span(self._line, start, found.end())
                    hint = "put a value that starts with # in quotes" if self.comment() else f'write {key}:"…"'
                    raise LineError(Code.BAD_ARGUMENT, f'"{key}:" has no value', span, hint)
            value = self._value()
            tokens.append(Token(key, value.raw, value.quoted, self._since(start), value.span))
        return tokens

    def _plain(self, key_named: Callable[[str, int], str | None], position: int) -> Token | None:
        """Most tokens are read in one step, which matters when thousands of tests are collected."""
        found = _PLAIN.match(self._text, self._at)
        key = key_named(found[2], position) if found and found[2] else None
        if not found or (found[2] and not key):
            return None
        self._at, string = found.end(), found[4]
        value = Span(self._line, found.start(3), self._at)
        whole = Span(self._line, found.start(1), self._at) if key else value
        return Token(key, found[3] if string is None else string, string is not None, whole, value)

    def cells(self) -> list[Token]:
        """The cells of a `| a | b |` row."""
        cells: list[Token] = []
        while True:
            self._at += 1
            if self.at_end():
                return cells
            start = self._at
            if self._text[start] == '"':
                cells.append(self._string())
            else:
                self._refuse_curly_quote()
                end = _CELL_END.search(self._text, start)
                self._at = end.start() if end else len(self._text)
                span = self._since(start)
                cells.append(Token(None, self._text[start : self._at], False, span, span))
            if self.at_end() or not self.at_row():
                hint = "end each cell with |, and put a cell that holds # or | in quotes"
                raise LineError(Code.BAD_ARGUMENT, "this cell is not closed", self._since(start), hint)

    def _value(self) -> Token:
        if self._text[self._at] == '"':
            token = self._string()
            if _BARE.match(self._text, self._at):
                hint = r"add a space, or write a quote inside a string as \""
                raise LineError(Code.BAD_TEXT, "text follows the closing quote", self.word().span, hint)
            return token
        self._refuse_curly_quote()
        # A misspelt key and its string stay one token, so that the key gets the blame.
        start = self._at
        if (key := _KEY.match(self._text, start)) and (string := _STRING.match(self._text, key.end())):
            self._at = _end_of(_BARE, self._text, string.end())
            return Token(None, self._text[start : self._at], False, self._since(start), self._since(start))
        token = self.word()
        if token.raw.startswith("'"):
            raise LineError(Code.BAD_TEXT, "single quotes make no string", token.span, 'use double quotes: "…"')
        if token.raw.count('"') % 2 and not re.match(r'[\w~-]+:"', token.raw):
            hint = r"put the whole value in quotes, and write those inside it as \""
            raise LineError(Code.BAD_TEXT, "a quote has no partner", token.span, hint)
        return token

    def _string(self) -> Token:
        start = self._at
        found = _STRING.match(self._text, start)
        if not found:
            is_curly = any(mark in self._text[start:] for mark in "“”")
            message = "a curly quote cannot close a string" if is_curly else "this string is not closed"
            raise LineError(Code.BAD_TEXT, message, Span(self._line, start, len(self._text)), 'end it with a plain "')
        self._at = found.end()
        span = self._since(start)
        return Token(None, found[1], True, span, span)

    def _refuse_curly_quote(self) -> None:
        if (char := self._text[self._at]) in _CURLY_QUOTES:
            span = Span(self._line, self._at, self._at + 1)
            raise LineError(Code.BAD_TEXT, f"a curly quote ({char}) cannot open a string", span, 'use a plain "')

    def _since(self, start: int) -> Span:
        return Span(self._line, start, self._at)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
