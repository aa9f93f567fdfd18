"""One open issue for each failing test, and one entry in it for each failure."""

from __future__ import annotations

import contextlib
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config import AiteConfig, GitLab
from pytest_aite.report.html import render_report
from pytest_aite.support.markdown import literal
from pytest_aite.support.system.file_locks import holding
from pytest_aite.tools.triage.failures import FailedTest
from pytest_aite.tools.triage.issue_body import IssueBody
from pytest_aite.tools.triage.records import STATE_FOLDER, Issue, TriageError
from pytest_aite.tools.triage.tracker import OpenIssue, Tracker, TrackerError

# No foreign text begins a line, so no page can forge one.
_KEYS = re.compile(r"^<!-- pytest-aite 1 test:(\w+) file:(\w+) failure:(\w+) -->", re.MULTILINE)
_ANY_FILE = "any"
_WITHHELD = (
    "What the page showed is left out, since this project is not private."
    " The config's `gitlab.page_content_if_not_private` allows it."
)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:20]


@dataclass
class _Project:
    tracker: Tracker
    may_have_page_content: bool
    issues: list[OpenIssue]


@contextlib.contextmanager
def filing(root: Path, config: AiteConfig, *, is_scheduled: bool) -> Iterator[IssueReporter]:
    """GitLab cannot make "look, then open" one step, so this project's processes take turns. Raises UserError."""
    if config.gitlab is None:
        raise TriageError('the config names no GitLab: add "gitlab": {"url": …, "project": …}')
    with holding(root / STATE_FOLDER / "gitlab.lock"), contextlib.ExitStack() as cleanups:
        yield IssueReporter(config.gitlab, cleanups, is_scheduled)


class IssueReporter:
    def __init__(self, config: GitLab, cleanups: contextlib.ExitStack, is_scheduled: bool) -> None:
        self._config, self._cleanups, self._is_scheduled = config, cleanups, is_scheduled
        self._projects: dict[str, _Project | TrackerError] = {}
        self._outage: TrackerError | None = None

    def file(self, failed: FailedTest) -> Issue:
        """Raises TrackerError. After an error that every request would meet, no further one is sent."""
        if self._outage:
            raise self._outage
        try:
            return self._file(failed, self._project(self._config.project_for(failed.test.covers)))
        except TrackerError as error:
            self._outage = None if error.is_about_one_request else error
            raise

    def _project(self, name: str) -> _Project:
        if name not in self._projects:
            try:
                tracker = self._cleanups.enter_context(contextlib.closing(Tracker(self._config, name)))
                is_open_to_it = tracker.is_private() or self._config.page_content_if_not_private
                self._projects[name] = _Project(tracker, is_open_to_it, tracker.open_issues())
            except TrackerError as error:
                self._projects[name] = error
        if isinstance(project := self._projects[name], TrackerError):
            raise project
        return project

    def _file(self, failed: FailedTest, project: _Project) -> Issue:
        test, tracker = failed.test, project.tracker
        # Under a schedule each name is one test's. Otherwise two files may each have a test of that name.
        name, file = _digest(test.name), _ANY_FILE if self._is_scheduled else _digest(test.file)
        failure = _digest(failed.run.id, test.id, str(failed.number))
        keys = f"<!-- pytest-aite 1 test:{name} file:{file} failure:{failure} -->\n\n"
        known = next((one for one in project.issues if _is_about(one, name, file)), None)
        if known and any(
            found[2] == failure
            for text in (known.description, *tracker.comments_on(known.iid))
            for found in _KEYS.findall(text)
        ):
            is_new = _KEYS.findall(known.description)[0][2] == failure
            return Issue(project=tracker.project, iid=known.iid, url=known.url, is_new=is_new)
        account, remarks = self._account(failed, project)
        text = keys + account.text(is_comment=known is not None)
        if known:
            tracker.comment(known.iid, text)
        else:
            project.issues.append(tracker.open_issue(account.title(), text))
        issue = known or project.issues[-1]
        return Issue(project=tracker.project, iid=issue.iid, url=issue.url, is_new=not known, remarks=remarks)

    def _account(self, failed: FailedTest, project: _Project) -> tuple[IssueBody, list[str]]:
        if not project.may_have_page_content:
            return IssueBody(failed, False, remarks=(_WITHHELD,)), [_WITHHELD.replace("`", "")]
        remarks: list[str] = []

        def attach(name: str, data: bytes) -> str | None:
            try:
                return project.tracker.upload(name, data)
            except TrackerError as error:
                if not error.is_about_one_request:
                    raise
                remarks.append(str(error))
                return None

        picture = report = None
        if failed.picture and (self._config.attach_in_schedule or not self._is_scheduled):
            picture = attach("failure.png", failed.picture.read_bytes())
        if self._is_scheduled and self._config.attach_in_schedule:
            report = attach("report.html", _report_of(failed).encode())
        shown = tuple(f"An attachment is missing: {literal(remark)}" for remark in remarks)
        return IssueBody(failed, True, picture, report, shown), remarks


def _is_about(issue: OpenIssue, name: str, file: str) -> bool:
    keys = _KEYS.search(issue.description)
    return keys is not None and keys[1] == name and (keys[2] == file or _ANY_FILE in (keys[2], file))


def _report_of(failed: FailedTest) -> str:
    """Of this test alone, since the run's others may belong to other projects."""
    alone = failed.run.model_copy(update={"tests": [failed.test], "script_errors": []})
    return render_report(alone, failed.folder, carries_all=True)
