"""Which files each test uses, and so which tests a saved file affects."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_aite.config import AiteConfig
from pytest_aite.config.scripts import path_in
from pytest_aite.language.errors import LineError, ScriptError
from pytest_aite.language.linker import Linker
from pytest_aite.language.plan import Line, plan
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Statement
from pytest_aite.results import TestResult

_MAX_FILE_NAME = 200


class Dependencies:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.config = AiteConfig()
        """That of the last run."""
        self._by_test: dict[tuple[Path, str], set[Path]] = {}
        """By a test's file and its id."""
        self.broken: set[Path] = set()
        """Files that could not be collected. What they use is not known."""

    @property
    def _checks(self) -> Path:
        return path_in(self._root, self.config.checks)

    def note(self, file: Path, test: str, used: Iterable[Path]) -> None:
        self._by_test.setdefault((file, test), {file}).update(used)

    def is_affected(self, file: Path, test: str, saved: set[Path]) -> bool:
        """A test that is new counts."""
        return not self._widened(saved).isdisjoint(self._by_test.get((file, test), saved))

    def affected_files(self, saved: set[Path]) -> set[Path]:
        widened, scripts = self._widened(saved), {path for path in saved if path.suffix.lower() == ".aite"}
        using = {file for (file, _), used in self._by_test.items() if not used.isdisjoint(widened)}
        return using | scripts | (self.broken if scripts else set())

    def _widened(self, saved: set[Path]) -> set[Path]:
        """The allow-list, or a module that checks import, stands for all checks."""
        folder = self._checks
        inside = (path for path in saved if path.is_relative_to(folder))
        return saved | {folder for path in inside if not any(path in used for used in self._by_test.values())}

    def of_lines(self, lines: Iterable[Line], profile: str | None, linker: Linker) -> Iterator[Path]:
        lines, config = list(lines), self.config
        names = {line.profile or profile for line in lines} & config.profiles.keys()
        for login in filter(None, (config.profiles[name].login for name in names if name)):
            yield path_in(self._root, login)
            with contextlib.suppress(ScriptError, OSError):
                script = linker.load_unchecked(login)
                lines += [line for step in plan(linker, script.file, script.steps) for line in step.lines]
        for line in lines:
            yield from self._of_statement(line.file, line.statement)

    def of_result(self, result: TestResult) -> Iterator[Path]:
        """Only by running does a Python test tell which scripts it uses."""
        for command in (command for step in result.steps for command in step.commands):
            yield path_in(self._root, command.file)
            with contextlib.suppress(LineError):
                if isinstance(statement := parse_statement(command.source, command.line), Statement):
                    yield from self._of_statement(command.file, statement)

    def _of_statement(self, file: str, statement: Statement) -> Iterator[Path]:
        script = path_in(self._root, file)
        yield script
        values = [*statement.values, *(pair.value for pair in statement.pairs)]
        if statement.keyword == "call":
            yield from (self._checks, self._checks / f"{values[0].raw}.py")
        # Pages, uploads, schemas and the bodies of mocks.
        names = (value.raw.removeprefix("file:").partition("#")[0].partition("?")[0] for value in values)
        yield from (path_in(script.parent, name) for name in names if "." in name and len(name) < _MAX_FILE_NAME)
