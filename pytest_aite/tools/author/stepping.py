"""A script that grows as a model tries commands on a live page."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pytest_aite.language.errors import LineError, ScriptError
from pytest_aite.language.grammar import Family
from pytest_aite.language.printer import string_literal
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Statement
from pytest_aite.language.verbs import VERBS
from pytest_aite.results import CommandResult, Reason
from pytest_aite.tools.author.answers import DONE, LOOK
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.errors import AuthoringError, PolicyViolation
from pytest_aite.tools.author.rules.expecting import judge_expectations
from pytest_aite.tools.author.rules.journeys import quotes_in
from pytest_aite.tools.author.rules.policy import judge_lines, judge_moves
from pytest_aite.tools.author.rules.progress import FailedRun, judge_change
from pytest_aite.tools.author.trials import Trials, refuse_if_stopped
from pytest_aite.tools.inspect.live_page import Report
from pytest_aite.tools.inspect.paused_test import NotPaused, PausedTest

_FIRST_STEP = '  step "Begin"'
_CHECKS = ("verify", "verifyNot", "call")


@dataclass
class Stepper:
    """Its methods raise AuthoringError. After a PolicyViolation it can go on."""

    brief: Brief
    trials: Trials
    name: str
    save: Callable[[str], object]
    """Gets the draft after each change."""
    lines: list[str] = field(default_factory=list)
    """Those that have worked."""
    owed: list[FailedRun] = field(default_factory=list)
    """Each ends in a check that has failed, and must yet pass."""
    log: list[str] = field(default_factory=list)
    """What came of the last answer's lines. It holds the page's words."""
    _paused: PausedTest | None = None
    _cleanups: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def is_open(self) -> bool:
        return self._paused is not None

    def close(self) -> None:
        self._paused = None
        self._cleanups.close()

    def page(self) -> str:
        kept = [quoted.text for quoted in quotes_in(self.brief.journey)]
        return self._ask("view", kept=kept).text if self._paused else ""

    def take(self, given: Sequence[str]) -> bool:
        """Runs an answer's lines until one fails. True if all have passed, and the last says that it is done."""
        self.log, headers = [], [line for line in given if _is_header(line)]
        if headers or not self._paused:
            text = self.text if self.lines and not headers else self._first_text(headers)
            if not self.begin(text):
                return False
        lines = [line for line in given if line not in (*headers, LOOK)]
        self._ask("begin_changes")
        try:
            for line in lines:
                if line == DONE:
                    return True
                if not self._try(line):
                    self.log += ["The lines after it were not run."] * (line is not lines[-1])
                    break
        finally:
            if self._paused and DONE not in lines[-1:]:
                self.log += ["What has changed:", self._ask("changes").text or "Nothing."] * bool(lines)
        return False

    def begin(self, text: str) -> bool:
        """Runs a script in a fresh browser, and keeps its lines up to the first that fails. True if none does."""
        if (candidate := self._candidate_of(text)) is None:
            return False
        self.close()
        try:
            self._paused = self._cleanups.enter_context(self.trials.paused(text))
        except NotPaused as error:
            raise AuthoringError(f"the script could not be tried: {error}") from None
        stop, self.lines = self._paused.stop, self._ask("script").text.rstrip("\n").split("\n")
        failed = stop.failed if stop.failed and stop.failed.reason is not Reason.NO_ASSERTION else None
        if failed:
            self.log.append(f"{stop.status}\n{stop.text}")
            self._note_failure(candidate.up_to(failed), failed)
        self._save()
        return not failed

    def _candidate_of(self, text: str) -> CandidateScript | None:
        """None for a script error, which goes to the log. Raises PolicyViolation."""
        judge_lines(self.brief, text)
        try:
            return self._judged(text)
        except ScriptError as error:
            self.log.append(str(error))
            return None

    def _first_text(self, headers: list[str]) -> str:
        brief, given = self.brief, " ".join(headers)
        session = [f"needs session {brief.profile}"] * bool(
            brief.profile and not re.search(r"\bneeds session\b", given)
        )
        start = [f"start {string_literal(brief.first_page)}"] * bool(
            brief.base_url and not re.search(r"\bstart\b", given)
        )
        check = [f"    call {SESSION_CHECK}"] * (brief.profile in brief.config.with_account)
        head = [f"test {string_literal(self.name)}", *(f"  {line}" for line in (*session, *start, *headers)), ""]
        return "\n".join([*head, _FIRST_STEP, *check, ""])

    def _try(self, line: str) -> bool:
        statement = _statement_in(line)
        if statement and statement.keyword in ("step", "cleanup"):
            is_empty = self.lines[-1].lstrip().startswith("step ")
            self.lines[len(self.lines) - is_empty :] = [*[""] * (not is_empty), f"  {line}"]
            return True
        text = f"{self.text}    {line}\n"
        if (candidate := self._candidate_of(text)) is None:
            return False
        if statement and VERBS[statement.keyword].family is not Family.CHECK:
            self._judge_while_owing(text)
        report = self._ask("attempt", command=line)
        self.log.append("\n".join(filter(None, [f"{line}\n  {report.status}", report.text])))
        if report.failed:
            own = {"file": self.brief.file, "line": len(self.lines) + 1}
            self._note_failure(candidate, report.failed.model_copy(update={} if report.failed.via else own))
        elif not report.is_error:
            self.lines.append(f"    {line}")
            self.owed = [run for run in self.owed if not _keeps(run, candidate)]
        self._save()
        return not report.is_error

    def _judged(self, text: str) -> CandidateScript:
        """Raises ScriptError too."""
        candidate = CandidateScript.of(self.brief, text, self.brief.file)
        judge_moves(candidate)
        judge_expectations(candidate)
        return candidate

    def _judge_while_owing(self, text: str) -> None:
        """Input may not be added at will until the page shows what a check has missed."""
        for run in self.owed:
            *before, check = run.candidate.text.rstrip("\n").split("\n")
            if self.lines[: len(before)] == before:
                with contextlib.suppress(ScriptError):
                    judge_change(run, CandidateScript.of(self.brief, f"{text}{check}\n", self.brief.file))

    def _note_failure(self, candidate: CandidateScript, failed: CommandResult) -> None:
        refuse_if_stopped(failed)
        statement = _statement_in(failed.source)
        if statement and statement.keyword in _CHECKS and SESSION_CHECK not in failed.source:
            self.owed.append(FailedRun(candidate, failed))

    def _save(self) -> None:
        """With the check that is owed, which a resumed draft then owes again."""
        self.save(self.text + "".join(f"    {run.failed.source}\n" for run in self.owed[-1:] if run.failed))

    def _ask(self, method: str, **arguments: object) -> Report:
        assert self._paused
        try:
            return self._paused.ask(method, **arguments)
        except NotPaused as error:
            raise AuthoringError(f"the script could not be tried: {error}") from None


def _keeps(run: FailedRun, candidate: CandidateScript) -> bool:
    with contextlib.suppress(PolicyViolation):
        judge_change(run, candidate)
        return True
    return False


def _statement_in(line: str) -> Statement | None:
    with contextlib.suppress(LineError):
        if isinstance(statement := parse_statement(line, 1), Statement) and statement.keyword in VERBS:
            return statement
    return None


def _is_header(line: str) -> bool:
    statement = _statement_in(line)
    return statement is not None and VERBS[statement.keyword].family is Family.HEADER
