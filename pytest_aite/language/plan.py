"""A test's steps with their fragments in place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytest_aite.language.grammar import Family
from pytest_aite.language.linker import Linker
from pytest_aite.language.tree import Statement, Step
from pytest_aite.language.verbs import VERBS

QUARANTINE = "aite_quarantine"
"""The tag of a test that is skipped unless `-m` names it."""
Chain = tuple[tuple[str, int], ...]
"""The file and line of each `run` that led to a command."""


@dataclass(frozen=True, slots=True)
class Line:
    statement: Statement
    file: str
    via: Chain = ()
    profile: str | None = None
    """The nearest `on:`, of its own, of a step or of a `run` line."""

    @property
    def is_action(self) -> bool:
        keyword = self.statement.keyword
        return keyword in ("start", "request") or VERBS[keyword].family in (Family.INPUT, Family.NAVIGATION)

    @property
    def may_change_page(self) -> bool:
        keyword = self.statement.keyword
        return self.is_action or keyword in ("call", "together") or VERBS[keyword].family is Family.WINDOW

    @property
    def is_staging(self) -> bool:
        return VERBS[self.statement.keyword].family is Family.STAGING

    @property
    def needs_browser(self) -> bool:
        is_ours_alone = self.statement.keyword in ("set", "run", "sleep", "call") or self.is_staging
        return not is_ours_alone and self.statement.form != "variable"


@dataclass(frozen=True, slots=True)
class PlannedStep:
    name: str
    head: Statement
    lines: tuple[Line, ...]
    continues: bool = False
    """The requests and downloads of the step before count as its own."""
    is_sign_in: bool = False

    @property
    def is_cleanup(self) -> bool:
        return self.head.keyword == "cleanup" and not self.is_sign_in


def plan(linker: Linker, file: str, steps: Iterable[Step], start: Statement | None = None) -> list[PlannedStep]:
    opening = [PlannedStep("Start", start, (Line(start, file, (), _on(start)),))] if start else []
    return opening + [PlannedStep(step.name, step.head, tuple(_lines(linker, file, step, (), None))) for step in steps]


def _lines(linker: Linker, file: str, step: Step, via: Chain, outer: str | None) -> Iterator[Line]:
    for command in step.commands:
        profile = _on(command) or _on(step.head) or outer
        yield Line(command, file, via, profile)
        if command.keyword == "run":
            fragment = linker.fragment(file, command)
            for inner in fragment.steps:
                yield from _lines(linker, fragment.file, inner, (*via, (file, command.line)), profile)


def _on(statement: Statement) -> str | None:
    on = statement.option("on")
    return on.literal() if on else None


def has_only_requests(lines: list[Line]) -> bool:
    return all(
        line.statement.keyword == "request" or not (line.needs_browser or line.statement.keyword == "call")
        for line in lines
    )


def has_assertion(lines: list[Line]) -> bool:
    """In a test of an API, a request's `status:` is one."""
    statements = [line.statement for line in lines]
    is_status_checked = has_only_requests(lines) and any(one.option("status") for one in statements)
    return is_status_checked or any(VERBS[one.keyword].asserts for one in statements)


def checks_nothing(lines: list[Line]) -> bool:
    keywords = {line.statement.keyword for line in lines}
    return not any(VERBS[one].family is Family.CHECK or one in ("call", "request") for one in keywords)


def text_waits_after(lines: list[Line], action: int) -> Iterator[Line]:
    """The `wait T text-changes` lines for which this action is the last one."""
    for at in range(action + 1, len(lines)):
        statement = lines[at].statement
        if lines[at].is_action and not statement.says("optional"):
            return
        if statement.form == "text-changes":
            yield lines[at]
