"""`together` … `end`: the lanes of a block, and what a block may not hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pytest_aite.language.errors import Code, Problem, ScriptError
from pytest_aite.language.linker import variable_set_by, variables_used_by
from pytest_aite.language.plan import Line, PlannedStep, text_waits_after
from pytest_aite.support.text import quote


def lanes_of(lines: Sequence[Line], opening: int, default: str | None) -> dict[str | None, list[int]]:
    """The places of each profile's lines, in the block that opens there. A fragment stays with its `run` line."""
    lanes: dict[str | None, list[int]] = {}
    depth, profile = len(lines[opening].via), default
    for at in range(opening + 1, len(lines)):
        if len(lines[at].via) == depth:
            if lines[at].statement.keyword == "end":
                break
            profile = lines[at].profile or default
        lanes.setdefault(profile, []).append(at)
    return lanes


def require_separate_lanes(steps: Iterable[PlannedStep], default: str | None) -> None:
    """Which lane gets somewhere first is chance, so none may depend on another. Raises ScriptError."""
    lines = [line for step in steps for line in step.lines]
    openings = (at for at, line in enumerate(lines) if line.statement.keyword == "together")
    problems = [
        Problem(line.file, Code.BAD_STRUCTURE, message, line.statement.span, line.statement.line_text, hint)
        for opening in openings
        for line, message, hint in _crossings(lines, lanes_of(lines, opening, default), default)
    ]
    if problems:
        raise ScriptError(list(dict.fromkeys(problems)))


def _crossings(
    lines: list[Line], lanes: dict[str | None, list[int]], default: str | None
) -> Iterator[tuple[Line, str, str]]:
    placed = [(lane, at, lines[at]) for lane, places in lanes.items() for at in places]
    setters = {name: lane for lane, _, line in placed if (name := variable_set_by(line.statement))}
    for lane, at, line in placed:
        names = [variable_set_by(line.statement), *(name for name, _ in variables_used_by(line.statement))]
        waits = text_waits_after(lines, at) if line.is_action else [line] * (line.statement.form == "text-changes")
        for wait in waits:
            yield wait, "together has no last action for text-changes", "wait for the text that you expect"
        if line.statement.keyword == "together":
            yield line, "this block is run inside another together", "run its fragment outside that block"
        elif (line.profile or default) != lane:
            yield line, "inside together, a fragment must keep to one profile", "split the fragment"
        elif shared := next((name for name in names if name and setters.get(name, lane) != lane), None):
            yield line, f"another profile sets {quote(shared)} at the same time", "move one of the two out of the block"
