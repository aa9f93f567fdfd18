"""A script that a model has offered, read with its fragments in place."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pytest_aite.config.scripts import linker_for
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.parser import BROKEN, parse_leniently
from pytest_aite.language.source import split_lines
from pytest_aite.language.tree import Script, Statement
from pytest_aite.results import CommandResult
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.guard.outlines import Outline, OutlineLine, outlines_of


@dataclass(frozen=True)
class CandidateScript:
    brief: Brief
    text: str
    script: str
    """The one whose tests run it. In the repair of a fragment, that is another file."""
    outlines: list[Outline]

    @classmethod
    def of(cls, brief: Brief, text: str, script: str) -> CandidateScript:
        """Raises ScriptError or OSError."""
        linker = linker_for(brief.root, brief.config, {brief.file: text.encode(errors="replace")})
        return cls(brief, text, script, list(outlines_of(linker, linker.load(script), {})))

    def without(self, lines: Collection[int]) -> CandidateScript:
        kept = ("" if number in lines else line for number, line in enumerate(split_lines(self.text), 1))
        return CandidateScript.of(self.brief, "\n".join(kept), self.script) if lines else self

    def up_to(self, failed: CommandResult) -> CandidateScript:
        """Without the lines after the one that has failed."""
        place = failed.via[0] if failed.via else failed
        lines = split_lines(self.text)[: place.line if place.file == self.brief.file else None]
        with contextlib.suppress(ScriptError):
            return CandidateScript.of(self.brief, "\n".join([*lines, ""]), self.script)
        return self

    def moves(self) -> Iterator[OutlineLine]:
        return (move for outline in self.outlines for move in outline.moves())

    def new_moves(self) -> Iterator[OutlineLine]:
        """In a repair, only those that the script did not have."""
        return (move for move in self.moves() if move.meaning not in (self.brief.known or ()))


def statements_in(text: str) -> list[Statement]:
    """Those that can be read, whatever errors there are."""
    script: Script = parse_leniently(text, "")[0]
    steps = [*script.steps, *(step for test in script.tests for step in test.steps)]
    headers = [*script.headers, *(header for test in script.tests for header in test.headers)]
    return [one for one in (*headers, *(command for step in steps for command in step.commands)) if one.form != BROKEN]
