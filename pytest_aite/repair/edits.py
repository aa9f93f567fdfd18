"""Edits that a person asks for: accepting a proposal into a script, and pruning a lock."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_aite.language.cases import cases_of
from pytest_aite.language.errors import LineError, ScriptError
from pytest_aite.language.linker import Linker
from pytest_aite.language.parser import parse
from pytest_aite.language.plan import plan
from pytest_aite.language.source import exact_codec_of
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Statement
from pytest_aite.repair.keys import uses_in
from pytest_aite.repair.locks import Entries
from pytest_aite.results.fingerprints import Entry

Spot = tuple[str, int, int]
"""A test's name, a line's place among its lines, and which of that line's targets."""


class StaleEdit(Exception):
    """The script is no longer as it was in the run."""


@dataclass(frozen=True)
class Edit:
    line: int
    source: str
    """The statement as it stood in the run."""
    number: int
    proposal: str


def edited(data: bytes, edits: Iterable[Edit]) -> bytes:
    """The file with those targets replaced, and every other byte as it was. Raises StaleEdit."""
    codec = exact_codec_of(data)
    pieces = re.split(r"(\r\n|\r|\n)", data.decode(codec))
    spans = []
    for edit in edits:
        at = 2 * (edit.line - 1)
        statement = _statement(pieces[at] if at < len(pieces) else "", edit)
        spans.append((at, statement.targets[edit.number].span, edit.proposal))
    for at, span, proposal in sorted(spans, key=lambda one: -one[1].start):
        pieces[at] = pieces[at][: span.start] + proposal + pieces[at][span.end :]
    result = "".join(pieces).encode(codec)
    try:
        parse(result)
    except ScriptError as error:
        raise StaleEdit(f"the script would have an error: {error.problems[0].message}") from None
    return result


def _statement(text: str, edit: Edit) -> Statement:
    if edit.source in text and isinstance(found := _parsed(text, edit.line), Statement) and found.source == edit.source:
        return found
    raise StaleEdit("the line has changed since the run")


def _parsed(text: str, line: int) -> object:
    try:
        return parse_statement(text, line)
    except LineError:
        return None


def keys_of(linker: Linker, file: str) -> dict[Spot, str]:
    """Every key that a script uses. Raises ScriptError or OSError."""
    script = linker.load_unchecked(file)
    return {
        (case.full_name, use.position, use.number): use.key
        for case in cases_of(script, linker.variants)
        for use in uses_in(case, plan(linker, file, case.test.steps, case.headers.get("start")))
    }


def rekeyed(entries: Entries, before: dict[Spot, str], after: dict[Spot, str], accepted: dict[str, Entry]) -> Entries:
    """An edit changes its own key, and also the count of the same target's other uses in the step."""
    moved = {key: entry for key, entry in entries.items() if key not in before.values()}
    for spot, key in after.items():
        old = before.get(spot, "")
        if entry := accepted.get(old) or entries.get(old):
            moved[key] = entry
    return moved
