"""Script errors, E001 to E007, and how they are shown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from pytest_aite.support.text import printable

MAX_PROBLEMS = 200
_MAX_SHOWN = 160


class Code(StrEnum):
    UNNAMED = "E001"
    UNKNOWN_COMMAND = "E002"
    BAD_ARGUMENT = "E003"
    BAD_TEXT = "E004"
    BAD_STRUCTURE = "E005"
    UNKNOWN_PROFILE = "E006"
    UNSET_VARIABLE = "E007"


class Span(NamedTuple):
    """Part of one line. Lines count from 1; `start` and `end` are string offsets in that line."""

    line: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    code: Code
    message: str
    span: Span
    source: str
    suggestion: str

    def __str__(self) -> str:
        skipped = max(0, self.span.start - _MAX_SHOWN // 2) if len(self.source) > _MAX_SHOWN else 0
        shown = printable(self.source[skipped : skipped + _MAX_SHOWN])
        start = self.span.start - skipped
        carets = "^" * max(1, min(self.span.end - skipped, len(shown)) - start)
        number = str(self.span.line)
        return (
            f"{self.file}:{number}: {self.code} {printable(self.message)}\n"
            f"  {number} | {shown}\n"
            f"  {' ' * len(number)} | {' ' * start}{carets} {printable(self.suggestion)}"
        )


class ScriptError(Exception):
    """Everything that is wrong with a script."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        report = "\n".join(map(str, self.problems[:MAX_PROBLEMS]))
        if len(self.problems) > MAX_PROBLEMS:
            report += f"\nStopped after {MAX_PROBLEMS} errors."
        super().__init__(report)

    def moved(self, rename: Callable[[str], str]) -> ScriptError:
        """The same, with each file under the name that `rename` gives it."""
        return ScriptError(replace(problem, file=rename(problem.file)) for problem in self.problems)


class LineError(Exception):
    """A fault in one line, raised where the file's name is not known."""

    def __init__(self, code: Code, message: str, span: Span, suggestion: str) -> None:
        super().__init__(message)
        self.code, self.message, self.span, self.suggestion = code, message, span, suggestion

    def at(self, file: str, source: str) -> Problem:
        return Problem(file, self.code, self.message, self.span, source, self.suggestion)
