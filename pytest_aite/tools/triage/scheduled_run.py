"""One scheduled run of a schedule: run the tests, then tell GitLab of those that failed."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from pytest_aite.config import AiteConfig
from pytest_aite.language.kinds import format_duration
from pytest_aite.report.reading import run_in
from pytest_aite.report.store import write_report, write_run
from pytest_aite.results import STOPPED, RunResult, Status
from pytest_aite.support.child_pytest import ChildResult, started
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.file_locks import holding
from pytest_aite.support.system.signals import signals_forwarded
from pytest_aite.tools.triage.failures import FailedTest, failures_of, has_met_the_app, reason_of, was_cut_short
from pytest_aite.tools.triage.records import STATE_FOLDER, TriageError
from pytest_aite.tools.triage.schedule_options import OVERLAP, SWITCHED_OFF, ScheduleOptions

GRACE_SECONDS = 30
"""For pytest to write its results once the budget is spent."""
_FORCED = ("--aite-freeze", "--continue-on-collection-errors", "--maxfail=0", "-p", "pytest_aite.plugin.modes.schedule")


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    STOPPED = 2
    NOTHING_RAN = 3
    NOT_FILED = 4


@dataclass
class ScheduledRun:
    root: Path
    config: AiteConfig
    stop_file: Path
    post_cap: int
    budget: float
    say: Callable[[str], object]

    def run(self, arguments: Sequence[str]) -> Exit:
        """Raises UserError if it cannot begin."""
        with holding(self.root / STATE_FOLDER / "schedule.lock", OVERLAP), tempfile.TemporaryDirectory() as scratch:
            orders = ScheduleOptions(
                root=self.root,
                stop_file=self.stop_file,
                post_cap=self.post_cap,
                deadline=time.monotonic() + self.budget,
                scratch=Path(scratch),
            )
            orders.read_state()
            self._warn_of_token()
            done = _run_pytest(orders, arguments)
            is_overdue = orders.overdue_mark.exists()
            folder, run = done.folder, run_in(done.folder)
            if not folder or not run:
                cause = f"the time budget of {format_duration(self.budget)} ran out, and " * is_overdue
                raise TriageError(f"{cause}pytest left no results, so no issue is opened")
            self._add_notices(run, folder, orders, is_overdue)
            return self._conclude(run, folder, done.code)

    def _warn_of_token(self) -> None:
        """Rather now than on the day of the first failure."""
        if self.config.gitlab:
            from pytest_aite.tools.triage.tracker import token

            try:
                token()
            except UserError as error:
                self.say(f"No failure can be filed: {error}")

    def _add_notices(self, run: RunResult, folder: Path, orders: ScheduleOptions, is_overdue: bool) -> None:
        for at, test in enumerate(run.tests):
            # A plugin ran it again, and a limit skipped that attempt.
            if test.status is Status.SKIPPED and test.earlier_attempts:
                run.tests[at] = test.earlier_attempts[-1].model_copy(
                    update={"earlier_attempts": test.earlier_attempts[:-1]}
                )
                run.notices.append(f'"{test.name}" failed, and was not run again, since {test.message}')
        run.notices += _of_stop(run, self.budget if is_overdue else None)
        try:
            state = orders.read_state()
            if run.chrome_version and state.chrome_version not in (None, run.chrome_version):
                change = f"Chrome was {state.chrome_version} in the last scheduled run, and is {run.chrome_version} now"
                run.notices.append(f"Note, environment changed: {change}.")
            if run.notices:
                write_run(run, folder)
                write_report(run, folder)
            orders.write_state(state.model_copy(update={"chrome_version": run.chrome_version or state.chrome_version}))
        except (UserError, OSError) as error:
            self.say(f"The scheduled run's notes could not be kept: {error}")
        for notice in run.notices:
            self.say(notice)

    def _conclude(self, run: RunResult, folder: Path, pytest_code: int | None) -> Exit:
        begun = [test for test in run.tests if test.status is not Status.SKIPPED]
        if begun and all(map(was_cut_short, begun)) and not run.script_errors:
            return Exit.STOPPED
        if not any(map(has_met_the_app, run.tests)):
            cause = next(map(reason_of, run.tests), "no test could be collected")
            self.say(f"Nothing could run, so no issue is opened: {cause}")
            return Exit.NOTHING_RAN
        failures = [failed for failed in failures_of(run, folder) if not was_cut_short(failed.test)]
        if failures and not self._file(failures):
            return Exit.NOT_FILED
        if failures or run.script_errors:
            return Exit.FAILED
        if run.interrupted or _switched_off(run):
            return Exit.STOPPED
        return Exit.PASSED if pytest_code == 0 else Exit.FAILED

    def _file(self, failures: list[FailedTest]) -> bool:
        """Whether GitLab has all that it should have."""
        if self.config.gitlab is None:
            self.say("No issue is opened, since the config names no GitLab.")
            return True
        from pytest_aite.tools.triage.filing import filing

        unfiled: dict[str, int] = {}
        with filing(self.root, self.config, is_scheduled=True) as reporter:
            for failed in failures:
                try:
                    issue = reporter.file(failed)
                except (UserError, OSError) as error:
                    unfiled[str(error)] = unfiled.get(str(error), 0) + 1
                else:
                    done = "opened" if issue.is_new else "commented on"
                    self.say(" ".join([f"{failed.test.name}: {done} {issue.url}", *issue.remarks]))
        for cause, count in unfiled.items():
            self.say(f"{count} {'failure is' if count == 1 else 'failures are'} not filed: {cause}")
        if unfiled:
            self.say(f"To file them later: aite verdict {failures[0].folder}")
        return not unfiled


def _run_pytest(orders: ScheduleOptions, arguments: Sequence[str]) -> ChildResult:
    arguments = ["--verbose", "--no-header", "-ra", *arguments, *_FORCED, f"--aite-orders={orders.model_dump_json()}"]
    # After a signal, what has failed so far is still filed.
    with started(arguments, shows_output=True) as child, signals_forwarded(child.ask_to_stop):
        done = child.wait(max(0, orders.deadline - time.monotonic()) + GRACE_SECONDS, grace=0)
    if done.code is None:
        orders.overdue_mark.touch()
    return done


def _switched_off(run: RunResult) -> list[str]:
    """The reason for each test that it kept from running."""
    reasons = (test.message or "" for test in run.tests if test.status is Status.SKIPPED)
    return [reason for reason in reasons if reason.startswith(SWITCHED_OFF)]


def _of_stop(run: RunResult, spent_budget: float | None) -> Iterator[str]:
    if reasons := _switched_off(run):
        yield f"{len(reasons)} {'test was' if len(reasons) == 1 else 'tests were'} not run, since {reasons[0]}"
    if run.interrupted and spent_budget is not None:
        yield f"The time budget of {format_duration(spent_budget)} ran out {_moment_of_stop(run)}."


def _moment_of_stop(run: RunResult) -> str:
    test = next((test for test in run.tests if test.message == STOPPED), None)
    if test is None:
        return "outside any test"
    for step in test.steps:
        if step.status is Status.FAILED and all(one.status is not Status.FAILED for one in step.commands):
            return f'in the step "{step.name}" of the test "{test.name}" ({test.file}:{step.line})'
    return f'in the test "{test.name}", outside its steps'
