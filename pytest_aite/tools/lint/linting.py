"""A script's errors, as collecting it would find them, and its warnings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config import AiteConfig
from pytest_aite.config.discovery import locks_in
from pytest_aite.config.scripts import linker_for
from pytest_aite.language.cases import cases_of
from pytest_aite.language.errors import Problem, ScriptError, Span
from pytest_aite.language.linker import Linker
from pytest_aite.language.plan import Line, has_assertion, plan
from pytest_aite.language.sessions import require_session_checks
from pytest_aite.language.together import require_separate_lanes
from pytest_aite.language.tree import Pair, Script, Statement
from pytest_aite.repair.edits import keys_of
from pytest_aite.repair.locks import LockError, LockStore, script_of
from pytest_aite.support.text import printable

_BY_POSITION = re.compile(r":nth-|:(first|last)-(child|of-type)|(>[^>]+){3}")
_GENERATED = re.compile(
    r"[.#](css-\w*\d|sc-\w*[A-Z\d]|svelte-\w*\d|(jss|ember|mui-)\d)"
    r"|[.#][\w-]*__[\w-]*[A-Za-z]\d[A-Za-z\d]{2}"
)
_BY_PATH = re.compile(r"^/html|\[\d+\]|(last|position)\(\)|(/\w+){4}")
_QUOTED = re.compile(r"'[^']*'|\\\".*?\\\"")
_TOP = Span(1, 0, 0)


@dataclass(frozen=True)
class Remark:
    file: str
    span: Span
    code: str
    message: str
    hint: str

    @classmethod
    def of(cls, problem: Problem) -> Remark:
        return cls(problem.file, problem.span, problem.code.value, problem.message, problem.suggestion)

    @property
    def is_error(self) -> bool:
        return self.code.startswith("E")

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.span.line}:{self.span.start + 1}: {self.code} {self.message}: {self.hint}")


def lint(root: Path, config: AiteConfig, file: str, unsaved: Mapping[str, bytes] | None = None) -> list[Remark]:
    """An error may lie in a fragment that it runs. Raises OSError."""
    linker = linker_for(root, config, unsaved)
    try:
        script = linker.load(file)
        remarks = [*_of_tests(script, linker, config), *_of_lines(script), *_of_lock(root, linker, script)]
    except ScriptError as error:
        remarks = list(map(Remark.of, error.problems))
    return sorted(dict.fromkeys(remarks), key=lambda one: (one.file != file, one.file, one.span))


def _of_tests(script: Script, linker: Linker, config: AiteConfig) -> Iterator[Remark]:
    for case in {id(case.test): case for case in cases_of(script)}.values():
        steps = plan(linker, script.file, case.test.steps, case.headers.get("start"))
        try:
            require_session_checks(steps, case.headers.session, config.with_account)
            require_separate_lanes(steps, case.headers.session)
        except ScriptError as error:
            yield from map(Remark.of, error.problems)
        if not has_assertion([line for step in steps for line in step.lines]):
            yield Remark(script.file, case.test.head.span, "W002", "this test has no assertion", "verify its outcome")
    for step in (step for test in script.tests for step in test.steps):
        if all(Line(command, script.file).is_staging for command in step.commands):
            yield Remark(script.file, step.head.span, "W002", "this step is empty", "fill it, or remove it")


def statements_in(script: Script) -> Iterator[Statement]:
    steps = [*script.steps, *(step for test in script.tests for step in test.steps)]
    return (command for step in steps for command in step.commands)


def _of_lines(script: Script) -> Iterator[Remark]:
    headers = (*script.headers, *(header for test in script.tests for header in test.headers))
    for statement in (*headers, *statements_in(script)):
        if statement.keyword == "sleep":
            yield Remark(script.file, statement.span, "W001", "a sleep is slow or too short", "wait for a condition")
        for pair in (pair for target in statement.targets for level in target.levels for pair in level):
            if cause := _brittleness(pair):
                hint = "use a role and a name, a label or a test id, with a scope such as in role:row has:…"
                yield Remark(script.file, pair.span, "W003", f"this target goes by {cause}", hint)


def _brittleness(pair: Pair) -> str | None:
    selector = _QUOTED.sub("", pair.value.raw)
    if (pair.key == "css" and _BY_POSITION.search(selector)) or (pair.key == "xpath" and _BY_PATH.search(selector)):
        return "its place in the markup"
    return "a name that a build makes up" if pair.key == "css" and _GENERATED.search(selector) else None


def _of_lock(root: Path, linker: Linker, script: Script) -> Iterator[Remark]:
    try:
        entries = LockStore().read(root / script.file)
    except LockError as error:
        yield Remark(script.file, _TOP, "W005", str(error), "restore it from git, or remove it")
        return
    if stale := entries and entries.keys() - set(keys_of(linker, script.file).values()):
        count = "an entry" if len(stale) == 1 else f"{len(stale)} entries"
        yield Remark(script.file, _TOP, "W004", f"its lock has {count} that no line uses", "run aite lock prune")


def of_orphaned_locks(folder: Path) -> Iterator[Remark]:
    for path in locks_in(folder):
        if not script_of(path).exists():
            yield Remark(str(path), _TOP, "W004", "this lock has no script", "rename it too, or run aite lock prune")
