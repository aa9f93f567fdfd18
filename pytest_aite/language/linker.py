"""Joins a script to the fragments that it runs, and finds the faults that span lines or files."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from pytest_aite.language import kinds
from pytest_aite.language.cases import Headers
from pytest_aite.language.errors import MAX_PROBLEMS, Code, Problem, ScriptError, Span
from pytest_aite.language.parser import BROKEN, parse_leniently
from pytest_aite.language.tree import Script, Statement, Step, Test, Value
from pytest_aite.support.system.host import normal_path
from pytest_aite.support.text import did_you_mean, quote

MAX_RUN_DEPTH = 32
MAX_COMMANDS = 1_000_000
"""For one test with its fragments in place. Thirty-two fragments that each run the next twice would never end."""


def fragment_path(file: str, run: Statement) -> str:
    """Where a `run` line in `file` leads. A backslash separates folders too."""
    return normal_path(os.path.join(os.path.dirname(file), run.values[0].literal().replace("\\", "/")))  # noqa: PTH118, PTH120


def run_arguments(run: Statement) -> dict[str, Value]:
    """A `run` line's arguments by lower-case name: like any key, they ignore case."""
    return {pair.key.lower(): pair.value for pair in run.pairs if pair.key not in ("timeout", "on")}


def variable_set_by(command: Statement) -> str | None:
    name = command.values[0] if command.keyword == "set" else command.option("as")
    return name.literal() if name and name.kind is kinds.VARIABLE else None


def variables_used_by(statement: Statement) -> Iterator[tuple[str, Span]]:
    for value in statement.all_values():
        names = (reference.name for reference in value.references())
        yield from ((name, value.span) for name in names if name not in kinds.BUILT_IN_VARIABLES)
    if statement.form == "number-change" and (earlier := statement.option("from")):
        yield earlier.literal(), earlier.span


@dataclass(frozen=True, slots=True)
class _VariableUse:
    file: str
    statement: Statement
    span: Span


@dataclass
class _Summary:
    """What a sequence of commands needs and does, with its fragments in place."""

    sets: set[str] = field(default_factory=set)
    needs: dict[str, _VariableUse] = field(default_factory=dict)
    may_set_anything: bool = False
    depth: int = 0
    size: int = 0

    def use(self, name: str, use: _VariableUse) -> None:
        if name not in self.sets and not self.may_set_anything:
            self.needs.setdefault(name, use)


class Linker:
    """Loads scripts through `read`, which raises OSError for a file that it cannot give. Each is parsed once."""

    def __init__(
        self, read: Callable[[str], bytes], profiles: Collection[str] = (), variants: Collection[str] = ()
    ) -> None:
        self._read, self._profiles, self.variants = read, profiles, variants
        self._parsed: dict[str, tuple[Script, list[Problem]]] = {}
        self._problems: dict[Problem, None] = {}
        self._summaries: dict[str, _Summary] = {}

    def load(self, file: str, given: Collection[str] = ()) -> Script:
        """A script that is sound, as are the fragments it runs. `given` names variables that its caller sets."""
        self._problems, self._summaries = {}, {}
        script = self._parse(file)
        if not script.tests:
            self._summarise(script.file, script.steps, (file,), _Summary())
        for test in script.tests:
            self._check_test(script, test, given)
        self._raise_problems(file)
        return script

    def load_unchecked(self, file: str) -> Script:
        """As `load`, for a script whose caller may set any variable."""
        try:
            return self.load(file)
        except ScriptError as error:
            if any(problem.code is not Code.UNSET_VARIABLE for problem in error.problems):
                raise
        return self._parsed[file][0]

    def check_steps(self, script: Script, given: Collection[str]) -> None:
        """Check a fragment that is about to run by itself, with these variables set."""
        self._problems, self._summaries = {}, {}
        self._report_needs(self._summarise(script.file, script.steps, (script.file,), _Summary(set(given))))
        self._raise_problems(script.file)

    def fragment(self, file: str, run: Statement) -> Script:
        """The fragment for a `run` line of a script that has been loaded."""
        return self._parsed[fragment_path(file, run)][0]

    def _parse(self, file: str) -> Script:
        if file not in self._parsed:
            self._parsed[file] = parse_leniently(self._read(file), file)
        script, problems = self._parsed[file]
        self._problems.update(dict.fromkeys(problems))
        return script

    def _raise_problems(self, first: str) -> None:
        if self._problems:
            raise ScriptError(sorted(self._problems, key=lambda p: (p.file != first, p.file, p.span.line)))

    def _check_test(self, script: Script, test: Test, given: Collection[str]) -> None:
        headers = Headers.of(script, test)
        summary = _Summary({*given, *headers.listed("fixture")})
        summary.may_set_anything = any(header.form == BROKEN for header in (*headers.statements, *headers.rows))
        rows = headers.rows
        self._read_lines(script.file, rows[1:], summary)
        summary.sets.update(cell.raw for row in rows[:1] for cell in row.values)
        in_effect = [headers.get("timeout"), *headers.of_browser(), headers.get("start")]
        repeated = [header for header in headers.statements if header.form in ("session", "dismiss", "mask")]
        self._read_lines(script.file, [*filter(None, in_effect), *repeated], summary)
        self._report_needs(self._summarise(script.file, test.steps, (script.file,), summary))
        if summary.size > MAX_COMMANDS:
            message = f"with its fragments in place, this test has over {MAX_COMMANDS:,} commands"
            self._fault(script.file, test.head, message, "split it, or run fewer fragments")

    def _summarise(self, file: str, steps: Iterable[Step], chain: tuple[str, ...], summary: _Summary) -> _Summary:
        for step in steps:
            self._read_lines(file, [step.head], summary)
            self._check_blocks(file, step)
            for command in step.commands:
                self._read_lines(file, [command], summary)
                summary.size += 1
                if command.form == BROKEN:
                    summary.may_set_anything |= command.keyword in ("set", "capture", "request", "run", "call")
                elif command.keyword == "call":
                    summary.may_set_anything = True
                elif command.keyword == "run":
                    self._inline(file, command, chain, summary)
                elif name := variable_set_by(command):
                    summary.sets.add(name)
        return summary

    def _check_blocks(self, file: str, step: Step) -> None:
        opening = None
        for command in (one for one in step.commands if one.keyword in ("together", "end", "film")):
            if command.keyword == "film" and step.head.keyword == "cleanup":
                self._fault(file, command, "a cleanup is never filmed", 'put "film" in a step')
            elif command.keyword == "end" and not opening:
                self._fault(file, command, '"end" closes no "together"', "remove it: steps and tests need no end")
            elif command.keyword != "end" and opening:
                self._fault(file, command, f'the "together" of line {opening.line} is still open', 'put "end" above it')
            else:
                opening = command if command.keyword == "together" else None
        if opening:
            self._fault(file, opening, 'this "together" has no "end"', 'put "end" after its commands, in the same step')

    def _read_lines(self, file: str, statements: Iterable[Statement], summary: _Summary) -> None:
        for statement in statements:
            for name, span in variables_used_by(statement):
                summary.use(name, _VariableUse(file, statement, span))
            for value in statement.all_values():
                if value.kind is kinds.PROFILE and (profile := value.literal()) not in self._profiles:
                    hint = did_you_mean(profile, self._profiles) or 'add it under "profiles" in the config'
                    message = f"unknown profile {quote(profile)}"
                    self._fault(file, statement, message, hint, Code.UNKNOWN_PROFILE, value.span)

    def _inline(self, file: str, run: Statement, chain: tuple[str, ...], summary: _Summary) -> None:
        inner = self._summary_of_fragment(file, run, chain)
        if inner is None:
            summary.may_set_anything = True
            return
        arguments = run_arguments(run)
        for name, use in inner.needs.items():
            if name.lower() not in arguments:
                summary.use(name, use)
        summary.sets |= {name for name in inner.sets if name.lower() not in arguments}
        summary.may_set_anything |= inner.may_set_anything
        summary.depth = max(summary.depth, inner.depth + 1)
        summary.size += inner.size

    def _summary_of_fragment(self, file: str, run: Statement, chain: tuple[str, ...]) -> _Summary | None:
        path = fragment_path(file, run)
        known = self._summaries.get(path)
        if path in chain:
            circle = " → ".join((*chain[chain.index(path) :], path))
            self._fault(file, run, f"this run goes in a circle: {circle}", "remove one of these run lines")
        elif len(chain) + (known.depth if known else 0) > MAX_RUN_DEPTH:
            self._fault(file, run, f"run is nested over {MAX_RUN_DEPTH} deep", "join some of these fragments")
        elif known:
            return known
        elif len(self._problems) <= MAX_PROBLEMS and (fragment := self._open_fragment(file, run, path)):
            self._summaries[path] = self._summarise(path, fragment.steps, (*chain, path), _Summary())
            return self._summaries[path]
        return None

    def _open_fragment(self, file: str, run: Statement, path: str) -> Script | None:
        try:
            fragment = self._parse(path)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            self._fault(file, run, f"cannot read {path}: {cause}", "the path is relative to the file that names it")
            return None
        if fragment.tests:
            self._fault(file, run, f"{path} is no fragment: it has a test", "move the shared steps to their own file")
        elif not fragment.steps and not self._parsed[path][1]:
            self._fault(file, run, f"{path} has no steps", "add a step to it, or remove this line")
        return fragment if fragment.steps and not fragment.tests else None

    def _report_needs(self, summary: _Summary) -> None:
        for name, use in list(summary.needs.items())[: MAX_PROBLEMS + 1]:
            hint = did_you_mean(name, summary.sets - {name}) or "set it first, or pass it to the fragment"
            message = f"the variable {quote(name)} is used before it is set"
            self._fault(use.file, use.statement, message, hint, Code.UNSET_VARIABLE, use.span)

    def _fault(
        self,
        file: str,
        statement: Statement,
        message: str,
        suggestion: str,
        code: Code = Code.BAD_STRUCTURE,
        span: Span | None = None,
    ) -> None:
        self._problems[Problem(file, code, message, span or statement.span, statement.line_text, suggestion)] = None
