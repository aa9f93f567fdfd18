"""The syntax tree. Nodes keep their spans and comments; spans and source play no part in equality."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pytest_aite.language.errors import Span
from pytest_aite.language.kinds import VARIABLE_NAME, Kind

_STRING_MARK = re.compile(r"\\.|\$\{[^}]*\}?", re.DOTALL)
_BARE_MARK = re.compile(r"\\\$|\$\{[^}]*\}?")
_REFERENCE = re.compile(rf"\$\{{({VARIABLE_NAME})((?:\.[\w-]+)*)\}}")
_ESCAPES = {'\\"': '"', "\\\\": "\\", "\\n": "\n", "\\t": "\t", "\\$": "$"}


@dataclass(frozen=True, slots=True)
class Reference:
    """`${name.field…}`."""

    name: str
    fields: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "${" + ".".join((self.name, *self.fields)) + "}"


@dataclass(frozen=True, slots=True)
class Value:
    raw: str
    """As typed, without the surrounding quotes."""
    quoted: bool
    kind: Kind
    span: Span = field(compare=False)

    def parts(self) -> list[str | Reference]:
        """Literal text, with its escapes read, and references. Raises ValueError for a malformed reference."""
        parts: list[str | Reference] = []
        done = 0
        for mark in (_STRING_MARK if self.quoted else _BARE_MARK).finditer(self.raw):
            parts.append(self.raw[done : mark.start()])
            done = mark.end()
            if mark[0].startswith("\\"):
                parts.append(mark[0] if self.kind.keeps_backslashes else _ESCAPES.get(mark[0], mark[0]))
            elif not self.kind.takes_variables:
                parts.append(mark[0])
            elif found := _REFERENCE.fullmatch(mark[0]):
                parts.append(Reference(found[1], tuple(found[2].split(".")[1:])))
            else:
                raise ValueError(r"a variable is written ${name} or ${name.field}; a plain dollar sign is \$")
        return [*parts, self.raw[done:]]

    def references(self) -> list[Reference]:
        return [part for part in self.parts() if isinstance(part, Reference)] if "${" in self.raw else []

    def literal(self) -> Any:
        """What a value with no references reads as."""
        is_plain = "\\" not in self.raw and "$" not in self.raw
        return self.kind.read(self.raw if is_plain else "".join(map(str, self.parts())))


@dataclass(frozen=True, slots=True)
class Word:
    """A fixed word, such as `optional`, in the table's spelling."""

    text: str
    span: Span = field(compare=False)


@dataclass(frozen=True, slots=True)
class Pair:
    key: str
    value: Value
    span: Span = field(compare=False)


@dataclass(frozen=True, slots=True)
class Target:
    levels: tuple[tuple[Pair, ...], ...]
    """The target's own selectors, then those of each `in` scope, from the inside out."""
    span: Span = field(compare=False)
    includes_hidden: bool = False


Argument = Word | Value | Pair | Target


@dataclass(frozen=True, slots=True)
class Statement:
    """One line: a header, a command, a row of examples, or the line that opens a block."""

    keyword: str
    form: str
    """Which of the keyword's forms matched. For a check, this names the condition."""
    arguments: tuple[Argument, ...]
    span: Span = field(compare=False)
    line_text: str = field(compare=False, repr=False)
    comments_above: tuple[str, ...] = ()
    comment: str | None = None

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def source(self) -> str:
        return self.line_text[self.span.start : self.span.end]

    @property
    def targets(self) -> list[Target]:
        return [argument for argument in self.arguments if isinstance(argument, Target)]

    @property
    def values(self) -> list[Value]:
        return [argument for argument in self.arguments if isinstance(argument, Value)]

    @property
    def pairs(self) -> list[Pair]:
        return [argument for argument in self.arguments if isinstance(argument, Pair)]

    def option(self, key: str) -> Value | None:
        return next((pair.value for pair in self.pairs if pair.key == key), None)

    def says(self, word: str) -> bool:
        return any(isinstance(argument, Word) and argument.text == word for argument in self.arguments)

    @property
    def includes_hidden(self) -> bool:
        return any(target.includes_hidden for target in self.targets)

    def all_values(self) -> Iterator[Value]:
        for argument in self.arguments:
            if isinstance(argument, Value):
                yield argument
            elif isinstance(argument, Pair):
                yield argument.value
            elif isinstance(argument, Target):
                yield from (selector.value for level in argument.levels for selector in level)


@dataclass(frozen=True, slots=True)
class Step:
    """A `step` or `cleanup` block."""

    head: Statement
    commands: tuple[Statement, ...]

    @property
    def name(self) -> str:
        return str(self.head.values[0].literal())

    @property
    def is_cleanup(self) -> bool:
        return self.head.keyword == "cleanup"


@dataclass(frozen=True, slots=True)
class Test:
    __test__ = False  # Not a class for pytest to collect.

    head: Statement
    headers: tuple[Statement, ...]
    steps: tuple[Step, ...]

    @property
    def name(self) -> str:
        return str(self.head.values[0].literal())


@dataclass(frozen=True, slots=True)
class Script:
    file: str = field(compare=False)
    headers: tuple[Statement, ...]
    tests: tuple[Test, ...]
    steps: tuple[Step, ...]
    """A fragment's steps. A script has tests or steps, never both."""
    closing_comments: tuple[str, ...] = ()
