"""The key under which a lock knows each use of a target."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_aite.language.cases import Case
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.language.tree import Statement, Target, Value
from pytest_aite.repair.eligibility import is_repairable, may_go_blind, omitted_fields


@dataclass(frozen=True)
class Use:
    key: str
    line: Line
    number: int
    """Which of the line's targets it is."""
    position: int
    """The line's place among all of the test's lines."""
    is_absence: bool = False


def uses_in(case: Case, steps: list[PlannedStep]) -> Iterator[Use]:
    """Each target of a test that a lock knows. Spelling, quotes, comments and line numbers play no part."""
    counts: Counter[str] = Counter()
    row = case.row and dict(zip(case.columns, map(_plain, case.row.values), strict=True))
    position = 0
    for step in steps:
        runs: list[Statement] = []
        for line in step.lines:
            statement = line.statement
            del runs[len(line.via) :]
            profile = line.profile or case.headers.session
            for number, target in enumerate(statement.targets):
                is_absence = may_go_blind(statement, target)
                if is_absence or is_repairable(statement, target):
                    place = [case.test.name, step.name, _target(target), profile, row, [_run(run) for run in runs]]
                    place += [case.variant] if case.variant else []
                    # A line that reads an element remembers less of it than one that acts on it.
                    identity = json.dumps([*place, "absence" if is_absence else _purpose(statement)], sort_keys=True)
                    counts[identity] += 1
                    key = hashlib.sha256(f"{identity} {counts[identity]}".encode()).hexdigest()[:16]
                    yield Use(key, line, number, position, is_absence)
            if statement.keyword == "run":
                runs.append(statement)
            position += 1


def _purpose(statement: Statement) -> str:
    return ",".join(sorted(omitted_fields(statement, "")))


def _plain(value: Value) -> str:
    return "".join(map(str, value.parts()))


def _target(target: Target) -> list[list[list[str]]]:
    return [[[pair.key, str(pair.value.literal())] for pair in level] for level in target.levels]


def _run(run: Statement) -> list[object]:
    arguments = {pair.key.lower(): _plain(pair.value) for pair in run.pairs if pair.key != "timeout"}
    return [_plain(run.values[0]), arguments]
