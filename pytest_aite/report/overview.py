"""Sorts a run's tests into what a reader wants to see first."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from pytest_aite.results import NO_ASSERTION, Repair, RunResult, Status, TestResult
from pytest_aite.results.diagnosis import Blame, Diagnosis

Numbered = list[tuple[int, TestResult]]
_COMPARED = ("kind", "words", "beside", "placeholder", "testid", "id", "name", "href", "row", "heading", "tag", "page")
_NAMES = {"testid": "test id", "href": "address", "name": "name attribute", "beside": "text beside it"}


@dataclass(frozen=True)
class Overview:
    failed: Numbered
    repaired: Numbered
    flaky: Numbered
    """Passed, but only when they were run again."""
    rest: Numbered
    """Passed, skipped and expected to fail. Those with warnings come first."""
    totals: list[tuple[str, int, str]]
    """A class, a number and its noun."""
    causes: list[tuple[Diagnosis, Numbered]]
    variants: list[str]
    by_variant: dict[tuple[str, str], Numbered]
    """The items of each test that has variants, by its file and its name without them."""


def outcome_of(test: TestResult) -> str:
    return "xfailed" if test.expected_failure is not None else test.status.value


def standing_of(test: TestResult) -> str:
    """Its outcome, except that a pass which proves little is not called one."""
    if (outcome := outcome_of(test)) != Status.PASSED:
        return outcome
    return "unchecked" if NO_ASSERTION in test.warnings else "flaky" if test.earlier_attempts else outcome


def overview_of(run: RunResult) -> Overview:
    by_outcome: defaultdict[str, Numbered] = defaultdict(list)
    for number, test in enumerate(run.tests, 1):
        by_outcome[outcome_of(test)].append((number, test))
    failed, repaired = by_outcome[Status.FAILED], by_outcome[Status.REPAIRED]
    flaky = [pair for pair in by_outcome[Status.PASSED] if pair[1].earlier_attempts]
    shown = {number for number, _ in (*failed, *repaired, *flaky)}
    rest = [pair for pair in enumerate(run.tests, 1) if pair[0] not in shown]
    repairs = sum(repair.outcome == "repaired" for test in run.tests for _, repair in test.repairs())
    warnings = sum(len(test.warnings) for test in run.tests)
    totals = [
        ("failed", len(failed), "failed"),
        ("passed", len(by_outcome[Status.PASSED]) + len(repaired), "passed"),
        ("repaired", repairs, "repair" + "s" * (repairs != 1)),
        ("warned", warnings, "warning" + "s" * (warnings != 1)),
    ]
    further = [
        ("warned", sum(bool(test.earlier_attempts) for test in run.tests), "run again"),
        ("skipped", len(by_outcome[Status.SKIPPED]), "skipped"),
        ("skipped", len(by_outcome["xfailed"]), "failed as expected"),
        ("failed", len(run.script_errors), "not collected"),
    ]
    totals += [total for total in further if total[1]]
    return Overview(
        failed,
        repaired,
        flaky,
        sorted(rest, key=lambda pair: not pair[1].warnings),
        totals,
        _causes(failed),
        sorted({test.variant for test in run.tests if test.variant}),
        _by_variant(run),
    )


def _by_variant(run: RunResult) -> dict[tuple[str, str], Numbered]:
    groups: defaultdict[tuple[str, str], Numbered] = defaultdict(list)
    for number, test in sorted(enumerate(run.tests, 1), key=lambda pair: (pair[1].file, pair[1].line)):
        if variant := re.escape(test.variant or ""):
            # A Python test has it among its parameters.
            marks = rf" \({variant}\)|\[{variant}\]|(?<=[\[-]){variant}-|-{variant}(?=\])"
            groups[test.file, re.sub(rf"(.*)(?:{marks})", r"\1", test.name, count=1)].append((number, test))
    return groups


def _causes(failed: Numbered) -> list[tuple[Diagnosis, Numbered]]:
    groups: dict[tuple[str, str], tuple[Diagnosis, Numbered]] = {}
    for number, test in failed:
        if diagnosis := test.diagnosis():
            groups.setdefault((diagnosis.likely, diagnosis.summary), (diagnosis, []))[1].append((number, test))
    return sorted(groups.values(), key=lambda group: (group[0].blame is Blame.UNCLEAR, -len(group[1])))


def changes_of(repair: Repair) -> list[tuple[str, str, str]]:
    """What differs between the remembered element and the one that was found: a name, before and after."""
    rows = [("target", repair.target, repair.proposal)]
    if repair.old and repair.new:
        pairs = ((name, str(getattr(repair.old, name)), str(getattr(repair.new, name))) for name in _COMPARED)
        rows += [(_NAMES.get(name, name), before, after) for name, before, after in pairs if before != after]
    return rows
