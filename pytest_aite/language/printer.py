"""Writes a tree back as text, in the standard spelling and layout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, repeat, zip_longest

from pytest_aite.language.grammar import INCLUDE_HIDDEN
from pytest_aite.language.statements import ROW
from pytest_aite.language.tree import Argument, Pair, Script, Statement, Step, Target, Value

_INDENT = "  "


def print_script(script: Script) -> str:
    paragraphs = [list(_headers(script.headers, 0))]
    paragraphs += [list(_step(step, 0)) for step in script.steps]
    for test in script.tests:
        paragraphs.append([*_lines(test.head, 0), *_headers(test.headers, 1)])
        paragraphs += [list(_step(step, 1)) for step in test.steps]
    paragraphs.append(list(script.closing_comments))
    return "\n".join("".join(f"{line}\n" for line in lines) for lines in paragraphs if lines)


def print_statement(statement: Statement, widths: Sequence[int] = ()) -> str:
    """`widths` are those of a table's columns."""
    arguments = [print_argument(argument) for argument in statement.arguments]
    if statement.keyword == ROW:
        # After a space, # would begin a comment.
        cells = (cell if cell.startswith("#") else f" {cell}" for cell in arguments)
        padded = (cell.ljust(width + 1) for cell, width in zip(cells, chain(widths, repeat(0)), strict=False))
        return ROW + "".join(f"{cell} {ROW}" for cell in padded)
    return " ".join([statement.keyword, *arguments])


def print_argument(argument: Argument) -> str:
    match argument:
        case Value():
            return f'"{argument.raw}"' if argument.quoted else argument.raw
        case Pair():
            return f"{argument.key}:{print_argument(argument.value)}"
        case Target():
            own, *scopes = (" ".join(map(print_argument, level)) for level in argument.levels)
            return " in ".join([own + f" {INCLUDE_HIDDEN}" * argument.includes_hidden, *scopes])
        case _:
            return argument.text


def string_literal(text: str) -> str:
    """The quoted form that reads back as exactly this text."""
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\t", "\\t"), ("${", "\\${")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def _headers(headers: Sequence[Statement], depth: int) -> Iterator[str]:
    rows = (map(print_argument, header.arguments) for header in headers if header.keyword == ROW)
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for header in headers:
        yield from _lines(header, depth + (header.keyword == ROW), widths)


def _step(step: Step, depth: int) -> Iterator[str]:
    yield from _lines(step.head, depth)
    is_together = False
    for command in step.commands:
        is_together &= command.keyword != "end"
        yield from _lines(command, depth + 1 + is_together)
        is_together |= command.keyword == "together"


def _lines(statement: Statement, depth: int, widths: Sequence[int] = ()) -> Iterator[str]:
    margin = _INDENT * depth
    yield from (margin + comment for comment in statement.comments_above)
    yield margin + print_statement(statement, widths) + (f"  {statement.comment}" if statement.comment else "")
