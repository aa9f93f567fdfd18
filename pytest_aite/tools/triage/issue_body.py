"""What an issue, or a comment, says of a failure."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_aite.language.errors import LineError
from pytest_aite.language.prose import has_words, in_words, takes_password
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Statement
from pytest_aite.results import CommandResult, Status, StepResult
from pytest_aite.support import markdown
from pytest_aite.support.credentials import is_credential_name, redact_text
from pytest_aite.support.markdown import literal
from pytest_aite.support.system.host import quote_argument
from pytest_aite.tools.triage.failures import FailedTest

MAX_COMMANDS = 150
_MAX_LINE = 3000
_MAX_REQUESTS = 5


@dataclass(frozen=True)
class IssueBody:
    failed: FailedTest
    has_page_content: bool
    picture: str | None = None
    report: str | None = None
    """The URLs of uploads."""
    remarks: tuple[str, ...] = ()
    """In Markdown."""

    def title(self) -> str:
        first = self.failed.first
        return markdown.title(f"{self.failed.test.name} fails" + (f' at "{first[0].name}"' if first else ""))

    def text(self, *, is_comment: bool) -> str:
        test, run = self.failed.test, self.failed.run
        opening = f"The test {literal(test.name)} failed{' again' * is_comment}, on {run.started:%Y-%m-%d at %H:%M %Z}."
        steps = "\n".join(self._steps())
        given = [one for one in self.failed.options() if self.has_page_content or "base-url" not in one]
        command = " ".join(map(quote_argument, ["pytest", test.id, *given]))
        paragraphs = [
            opening,
            "\n".join(f"- **{name}:** {value}" for name, value in self._facts() if value),
            *([f"![The page when the test failed]({self.picture})"] if self.picture else []),
            *self.remarks,
            *(["### To see it by hand", *self._setting(), steps] if steps else []),
            "### To run the test again",
            f"In the project's folder: {literal(command, _MAX_LINE)}",
            *([f"[The whole report]({self.report})"] if self.report else []),
        ]
        return "\n\n".join(paragraphs)

    def _facts(self) -> Iterator[tuple[str, str | None]]:
        test, first = self.failed.test, self.failed.first
        if first:
            step, command = first
            statement = _statement_of(command)
            is_of_password = statement is not None and takes_password(statement)
            may_hold_keys = statement is None or statement.keyword in ("request", "call", "run")
            source = "type …" if is_of_password else redact_text(command.source) if may_hold_keys else command.source
            yield "Cleanup" if step.is_cleanup else "Step", literal(step.name)
            place = literal(f"{command.file}:{command.line}")
            yield "Line", f"{literal(source)} in {place}" if self._may_quote(command) else place
            yield from self._outcome(command, hides_texts=is_of_password)
        elif self.has_page_content:
            kind, colon, error = (test.message or "").partition("Error: ")
            yield "Error", literal(redact_text(kind) + colon + redact_text(error))
        yield "Covers", ", ".join(map(literal, test.covers[:50]))
        yield (
            "Run",
            literal(self.failed.run.id)
            + (f" in Chrome {literal(test.chrome_version)}" if test.chrome_version else "")
            + (f" in Firefox {literal(test.firefox_version)}" if test.firefox_version else ""),
        )
        yield "Note", " ".join(map(literal, self.failed.run.notices[:5]))

    def _may_quote(self, command: CommandResult) -> bool:
        """A Python test may have made a command of what the page showed."""
        return self.has_page_content or command.file.lower().endswith(".aite")

    @functools.cached_property
    def _password_variables(self) -> set[str]:
        typing = (one for _, command in self._played() if (one := _statement_of(command)) and takes_password(one))
        return {reference.name.lower() for one in typing for reference in one.values[0].references()}

    def _setting_of(self, name: str, value: str) -> str:
        is_hidden = is_credential_name(name) or name.lower() in self._password_variables
        return f"{literal(name)} as {'the password or key' if is_hidden else literal(value)}"

    def _outcome(self, command: CommandResult, *, hides_texts: bool) -> Iterator[tuple[str, str | None]]:
        shows, diagnosis = self.has_page_content and not hides_texts, command.diagnosis
        yield "Reason", f"{command.reason}" + (f", {literal(command.message)}" if shows and command.message else "")
        if shows and (command.wanted is not None or command.found is not None):
            yield "Wanted", None if command.wanted is None else literal(command.wanted)
            yield "Found", "nothing" if command.found is None else literal(command.found)
        if diagnosis:
            summary = f": {literal(diagnosis.summary)}" if shows else ""
            yield "Diagnosis", f"{diagnosis.verdict} (likely layer: {diagnosis.likely}){summary}"
        if self.has_page_content:
            yield "Page", command.url and literal(command.url)
            for request in [one for one in diagnosis.requests if one.fault][:_MAX_REQUESTS] if diagnosis else ():
                yield (
                    "Request",
                    literal(f"{request.method} {request.url}: {request.status or request.error or 'no reply'}"),
                )

    def _setting(self) -> list[str]:
        test = self.failed.test
        where = f" URLs are on {literal(test.base_url)}." if test.base_url and self.has_page_content else ""
        profiles = dict.fromkeys(one.profile for _, one in self._played() if one.profile)
        who = f"Use a browser that is signed in for each of: {', '.join(map(literal, profiles))}." if profiles else ""
        size = f" Make its window {literal(test.viewport)}." if test.viewport else ""
        if settings := ", ".join(f"{name} {value}" for name, value in (test.emulation or {}).items()):
            size += f" Set the browser to {literal(settings)}."
        return [(who or "Begin in a new private window.") + size + where]

    def _played(self) -> list[tuple[StepResult, CommandResult]]:
        """Up to the first failure."""
        first, played = self.failed.first, []
        for step in self.failed.test.steps:
            for command in () if step.is_sign_in and step.status is not Status.FAILED else step.commands:
                played += [(step, command)] if command.status is not Status.SKIPPED else []
                if first and command is first[1]:
                    return played
        return played

    def _steps(self) -> Iterator[str]:
        played, current = self._played(), None
        has_several = len({one.profile for _, one in played}) > 1
        if len(played) > MAX_COMMANDS:
            yield f"The first {len(played) - MAX_COMMANDS} commands are left out.\n"
        for step, command in played[-MAX_COMMANDS:]:
            if step is not current:
                current = step
                yield f"1. Step {literal(step.name)}"
            if words := self._in_words(command):
                who = f"As {literal(command.profile)}: " if has_several and command.profile else ""
                yield f"   - {who}{words}{' **This fails.**' * (command.status is Status.FAILED)}"

    def _in_words(self, command: CommandResult) -> str | None:
        statement = _statement_of(command)
        if not self._may_quote(command):
            return f"Do what {literal(f'{command.file}:{command.line}')} does."
        if statement is None:
            return f"Do {literal(redact_text(command.source))}."
        if statement.keyword == "set":
            return f"From here on, take {self._setting_of(statement.values[0].raw, statement.values[1].raw)}."
        if statement.keyword == "run":
            given = ", ".join(self._setting_of(pair.key, pair.value.raw) for pair in statement.pairs[:20])
            return f"In what follows, take {given}." if given else None
        words = in_words(statement, _guarded if statement.keyword == "request" else literal)
        is_news = (statement.keyword == "capture" or "${" in command.source) and not takes_password(statement)
        if command.value and is_news and self.has_page_content:
            words += f" In this run: {literal(command.value)}."
        return words if len(words) <= _MAX_LINE else f"Do {literal(command.source)}."


def _guarded(text: str) -> str:
    return literal(redact_text(text))


def _statement_of(command: CommandResult) -> Statement | None:
    try:
        statement = parse_statement(command.source, command.line)
    except LineError:
        return None
    return statement if isinstance(statement, Statement) and has_words(statement) else None
