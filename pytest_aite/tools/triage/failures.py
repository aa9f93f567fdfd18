"""A run's failed tests."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.language.kinds import format_duration
from pytest_aite.report.folders import is_artifact
from pytest_aite.report.overview import outcome_of
from pytest_aite.report.terminal import headline
from pytest_aite.results import STOPPED, CommandResult, Reason, RunResult, Status, StepResult, TestResult
from pytest_aite.results.diagnosis import BELOW_THE_APP
from pytest_aite.support.files import slug_of
from pytest_aite.support.text import did_you_mean, quote
from pytest_aite.tools.triage.records import TriageError

_OF_OUR_SIDE = (Reason.INTERNAL, Reason.CONNECTION_LOST, Reason.UNLOCKED)


@dataclass(frozen=True)
class FailedTest:
    run: RunResult
    folder: Path
    test: TestResult
    number: int
    """Among the run's failures, from 1."""
    slug: str
    """Fit for a file's name, and no other failure's in this run."""

    @property
    def first(self) -> tuple[StepResult, CommandResult] | None:
        """A test may also fail in a fixture, or in its own Python."""
        return _first_failure(self.test)

    @property
    def picture(self) -> Path | None:
        """A run may come from elsewhere, and must not name a file of this machine."""
        path = self.first and self.first[1].picture
        if not path or not is_artifact(path):
            return None
        file = (self.folder / path).resolve()
        return file if file.is_file() and file.is_relative_to(self.folder.resolve()) else None

    def options(self) -> list[str]:
        """Those with which pytest ran it."""
        given = self.run.options
        if not given:
            return []
        timeout = None if given.timeout is None else format_duration(given.timeout)
        values = {"base-url": given.base_url, "timeout": timeout, "profile": given.profile, "browser": given.browser}
        options = [f"--aite-{name}={value}" for name, value in values.items() if value]
        return options + ["--aite-strict"] * bool(given.strict) + ["--aite-fail-on-repair"] * bool(given.fail_on_repair)


def _first_failure(test: TestResult) -> tuple[StepResult, CommandResult] | None:
    has_own_error = not test.file.lower().endswith(".aite") and test.message not in (None, STOPPED)
    return None if has_own_error else next(test.failures(), None)


def failures_of(run: RunResult, folder: Path) -> list[FailedTest]:
    failures: list[FailedTest] = []
    taken: set[str] = set()
    for test in run.tests:
        if outcome_of(test) == Status.FAILED:
            plain = slug_of(test.name)
            slugs = itertools.chain([plain], (f"{plain}_{number}" for number in itertools.count(2)))
            failures.append(
                FailedTest(run, folder, test, len(failures) + 1, next(one for one in slugs if one not in taken))
            )
            taken.add(failures[-1].slug)
    return failures


def failure_named(failures: list[FailedTest], name: str) -> FailedTest:
    """By its name, its id or its number. Raises UserError."""
    found = [one for one in failures if name in (one.test.name, one.test.id)]
    found = found or [one for one in failures if name == str(one.number)]
    if len(found) > 1:
        numbers = " or ".join(str(one.number) for one in found)
        raise TriageError(f"{len(found)} failed tests are called {quote(name)}: give the number, {numbers}")
    if not found:
        hint = did_you_mean(name, [one.test.name for one in failures]) or "see aite verdict --list"
        raise TriageError(f"no failed test is called {quote(name)}: {hint}")
    return found[0]


def reason_of(test: TestResult) -> str:
    """In one line."""
    first = _first_failure(test)
    return headline(first[1]) if first else (test.message or test.status).partition("\n")[0]


def was_cut_short(test: TestResult) -> bool:
    return test.message == STOPPED and not any(test.failures())


def has_met_the_app(test: TestResult) -> bool:
    """Not if it was skipped, lacked its browser, fixture or lock, or could not open its first page."""
    if outcome_of(test) != Status.FAILED:
        return test.status is not Status.SKIPPED
    commands = [one for step in test.steps if not step.is_cleanup for one in step.commands]
    has_seen_a_page = any(one.status is not Status.SKIPPED and one.duration_ms and not one.reason for one in commands)
    if not (first := next(test.failures(), None)):
        return has_seen_a_page and not was_cut_short(test)
    command = first[1]
    is_unreached = command.reason is Reason.NOT_ALLOWED or (
        command.diagnosis and command.diagnosis.likely in BELOW_THE_APP
    )
    return command.reason not in _OF_OUR_SIDE and (has_seen_a_page or not is_unreached)
