"""Pairs requirements with tests, and tests with their last results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.config import AiteConfig
from pytest_aite.config.discovery import scripts_in
from pytest_aite.config.scripts import linker_for
from pytest_aite.language.cases import cases_of
from pytest_aite.language.plan import QUARANTINE, has_assertion, plan
from pytest_aite.report.overview import standing_of
from pytest_aite.results import RunResult
from pytest_aite.support.system.host import relative_path
from pytest_aite.tools.requirements.ids import Requirement

NOT_RUN, UNCOVERED, UNKNOWN = "not run", "uncovered", "unknown"
_WORST_FIRST = ("failed", "xfailed", NOT_RUN, "skipped", "unchecked", "repaired", "flaky", "passed")


@dataclass
class CoveringTest:
    file: str
    line: int
    name: str
    app: str | None
    covers: list[str]
    is_off: bool
    """It is skipped or quarantined, or has no assertion, and so covers nothing."""
    result: str = NOT_RUN
    when: str = ""


@dataclass
class MatrixRow:
    app: str | None
    requirement: Requirement
    is_known: bool = True
    tests: list[CoveringTest] = field(default_factory=list)

    @property
    def state(self) -> str:
        results = [test.result for test in self.tests if not test.is_off]
        return UNKNOWN if not self.is_known else min(results, key=_WORST_FIRST.index, default=UNCOVERED)


def tests_in(root: Path, config: AiteConfig) -> Iterator[CoveringTest]:
    """Raises ScriptError or OSError."""
    linker = linker_for(root, config)
    for path in scripts_in(root):
        script = linker.load_unchecked(relative_path(path, root))
        for case in cases_of(script, linker.variants):
            headers, lines = (
                case.headers,
                [one for step in plan(linker, script.file, case.test.steps) for one in step.lines],
            )
            is_skipped = headers.get("skip") is not None or QUARANTINE in headers.listed("tags")
            result = "skipped" if is_skipped else NOT_RUN if has_assertion(lines) else "unchecked"
            place = script.file, case.test.head.line
            yield CoveringTest(
                *place, case.full_name, config.app_of(path, root), headers.listed("covers"), result != NOT_RUN, result
            )


def note_results(tests: Iterable[CoveringTest], newest_first: Iterable[RunResult]) -> None:
    """A run may have selected only some tests, so earlier ones are read too. A mutation's run tells nothing."""
    waiting = {(test.file, test.name): test for test in tests if test.covers and not test.is_off}
    for run in newest_first if waiting else ():
        for result in (one for one in run.tests if not one.mutation):
            if test := waiting.pop((result.file, result.name), None):
                test.result = standing_of(result)
                test.when = run.started.strftime("%Y-%m-%d %H:%M %Z")
        if not waiting:
            break


def rows_of(by_app: Mapping[str | None, list[Requirement]], tests: Iterable[CoveringTest]) -> list[MatrixRow]:
    """A test in an app's folder covers that app's ids alone."""
    rows = {(app, one.id): MatrixRow(app, one) for app, requirements in by_app.items() for one in requirements}
    for test in tests:
        apps = [test.app] if test.app in by_app and test.app else list(by_app)
        for name in dict.fromkeys(test.covers):
            known = [row for app in apps if (row := rows.get((app, name))) and row.is_known]
            for row in known or [
                rows.setdefault((test.app, name), MatrixRow(test.app, Requirement(name, "", ""), False))
            ]:
                row.tests.append(test)
    return list(rows.values())
