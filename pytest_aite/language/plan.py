"""A test's steps with their fragments in place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pytest_aite.language.grammar import Family, Trait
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

    def has(self, traits: Trait) -> bool:
        """Whether its verb has any of them."""
        return bool(VERBS[self.statement.keyword].traits & traits)

    @property
    def family(self) -> Family:
        return VERBS[self.statement.keyword].family

    @property
    def is_action(self) -> bool:
        return self.has(Trait.OPENS_URL | Trait.SENDS_REQUEST | Trait.SETS_STATE) or self.family in (
            Family.INPUT,
            Family.NAVIGATION,
        )

    @property
    def may_change_page(self) -> bool:
        is_block = self.statement.keyword == "together"
        return self.is_action or is_block or self.has(Trait.RUNS_COMMANDS) or self.family is Family.WINDOW

    @property
    def is_staging(self) -> bool:
        return self.family is Family.STAGING

    @property
    def needs_browser(self) -> bool:
        return not (self.has(Trait.NEEDS_NO_PAGE) or self.is_staging) and self.statement.form != "variable"

    @property
    def may_use_browser(self) -> bool:
        return self.needs_browser or self.has(Trait.RUNS_COMMANDS)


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
    return all(line.has(Trait.SENDS_REQUEST) or not line.may_use_browser for line in lines)


def has_assertion(lines: list[Line]) -> bool:
    """In a test of an API, a request's `status:` is one."""
    statements = [line.statement for line in lines]
    is_status_checked = has_only_requests(lines) and any(one.option("status") for one in statements)
    return is_status_checked or any(VERBS[one.keyword].asserts for one in statements)


def checks_nothing(lines: list[Line]) -> bool:
    return not any(line.family is Family.CHECK or line.has(Trait.RUNS_COMMANDS | Trait.SENDS_REQUEST) for line in lines)


def text_waits_after(lines: Sequence[Line], action: int) -> Iterator[Line]:
    """The `wait T text-changes` lines for which this action is the last one."""
    for at in range(action + 1, len(lines)):
        statement = lines[at].statement
        if lines[at].is_action and not statement.says("optional"):
            return
        if statement.form == "text-changes":
            yield lines[at]
