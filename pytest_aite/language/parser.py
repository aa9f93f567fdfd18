"""Builds a script's tree from its lines, and finds every fault that needs no other file."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_aite.language import kinds
from pytest_aite.language.errors import MAX_PROBLEMS, Code, LineError, Problem, ScriptError, Span
from pytest_aite.language.grammar import Family
from pytest_aite.language.source import decode, split_lines
from pytest_aite.language.statements import ROW, has_only_dashes, is_rule, keyword_of, parse_statement
from pytest_aite.language.tree import Script, Statement, Step, Test, Value
from pytest_aite.language.verbs import VERBS
from pytest_aite.support.text import quote

BROKEN = "broken"
"""The form of a stand-in for a line that failed to parse."""


def parse(source: bytes | str, file: str = "<script>") -> Script:
    """Raises ScriptError, and nothing else."""
    script, problems = parse_leniently(source, file)
    if problems:
        raise ScriptError(problems)
    return script


def parse_leniently(source: bytes | str, file: str) -> tuple[Script, list[Problem]]:
    """The tree, with a `BROKEN` stand-in for each bad line, and the faults."""
    builder = _Builder(file)
    try:
        text = decode(source.encode(errors="surrogatepass") if isinstance(source, str) else source, file)
    except ScriptError as error:
        return builder.finish(), list(error.problems)
    for number, line in enumerate(split_lines(text), 1):
        builder.add_line(line, number)
        if len(builder.problems) > MAX_PROBLEMS:
            break
    script = builder.finish()
    return script, sorted(builder.problems, key=lambda problem: problem.span.line)


@dataclass
class _Block:
    """A test, or what stands above the first one."""

    head: Statement | None
    headers: list[Statement] = field(default_factory=list)
    steps: list[tuple[Statement, list[Statement]]] = field(default_factory=list)

    def frozen_steps(self) -> tuple[Step, ...]:
        return tuple(Step(head, tuple(commands)) for head, commands in self.steps)


class _Builder:
    def __init__(self, file: str) -> None:
        self.problems: list[Problem] = []
        self._file = file
        self._blocks = [_Block(None)]
        self._comments: list[str] = []
        self._test_lines: dict[str, int] = {}
        self._previous: str | None = None
        self._after_unknown_line = False

    def add_line(self, text: str, number: int) -> None:
        try:
            parsed = parse_statement(text, number, tuple(self._comments) if _is_statement(text) else ())
        except LineError as error:
            self.problems.append(error.at(self._file, text))
            keyword = keyword_of(text)
            if keyword is None:
                self._after_unknown_line = True
                if not self._blocks[-1].steps:
                    return
            # An unknown line may have been meant to set variables, as `call` does.
            parsed = Statement(keyword or "call", BROKEN, (), Span(number, 0, len(text)), text)
        if isinstance(parsed, str):
            self._comments.append(parsed)
        elif parsed:
            self._comments.clear()
            self._place(parsed)
            self._previous = parsed.keyword

    def finish(self) -> Script:
        top, *rest = self._blocks
        if rest and top.steps:
            self._fault(top.steps[0][0], "this step is outside any test", 'put a line test "name" above it')
        elif not rest and not self._after_unknown_line:
            for statement in [*top.headers[:1], *(head for head, _ in top.steps if head.keyword == "cleanup")]:
                message = f'a file with no test is a fragment, which cannot have "{statement.keyword}"'
                self._fault(statement, message, 'to make it a test, begin with test "name"')
        for block in self._blocks:
            self._check_examples(block.headers)
        tests = tuple(Test(block.head, tuple(block.headers), block.frozen_steps()) for block in rest if block.head)
        return Script(self._file, tuple(top.headers), tests, top.frozen_steps(), tuple(self._comments))

    def _place(self, statement: Statement) -> None:
        block = self._blocks[-1]
        keyword = statement.keyword
        if keyword == "test":
            self._open_test(statement)
        elif keyword in ("step", "cleanup"):
            if keyword == "step" and block.steps and block.steps[-1][0].keyword == "cleanup":
                self._fault(statement, "a step cannot follow a cleanup", "move the cleanups to the end of the test")
            block.steps.append((statement, []))
        elif keyword == ROW and self._previous not in ("examples", ROW):
            self._fault(statement, 'this row does not follow "examples"', "put a line examples above the first row")
        elif keyword == ROW or VERBS[keyword].family is Family.HEADER:
            self._add_header(block, statement)
        elif block.steps:
            block.steps[-1][1].append(statement)
        elif not self._after_unknown_line:
            self._fault(statement, f'"{keyword}" is outside any step', 'put a line step "name" above it')

    def _open_test(self, head: Statement) -> None:
        self._blocks.append(_Block(head))
        self._after_unknown_line = False
        if head.form != BROKEN:
            name = head.values[0].literal()
            first = self._test_lines.setdefault(name, head.line)
            if first != head.line:
                self._fault(head, f"line {first} already has a test named {quote(name)}", "give each its own name")

    def _add_header(self, block: _Block, header: Statement) -> None:
        keyword = header.keyword
        if block.steps:
            if keyword != ROW and not self._after_unknown_line:
                hint = {"start": ", or use goto", "timeout": ", or end a command with timeout:D"}.get(keyword, "")
                self._fault(header, f'the header "{keyword}" follows a step', f"move it above the first step{hint}")
            return
        if keyword != ROW and not VERBS[keyword].repeats and not self._after_unknown_line:
            first = next((other for other in block.headers if other.keyword == keyword), None)
            if first:
                self._fault(header, f'line {first.line} already has "{keyword}"', "keep one of them")
                return
        block.headers.append(header)

    def _check_examples(self, headers: list[Statement]) -> None:
        head = next((header for header in headers if header.keyword == "examples"), None)
        rows = [header for header in headers if header.keyword == ROW]
        if not head or any(row.form == BROKEN for row in rows):
            return
        if len([row for row in rows if not is_rule(row)]) < 2 or not rows[0].values:
            self._fault(head, "examples needs a row of names and a row of values", "add rows such as | a | b |")
            return
        names: set[str] = set()
        for cell in rows[0].values:
            try:
                if kinds.VARIABLE.read(cell.raw) in names:
                    raise ValueError(f"{quote(cell.raw)} names two columns")
            except ValueError as error:
                self._fault(rows[0], "bad column name", str(error), Code.BAD_ARGUMENT, cell)
            names.add(cell.raw)
        for row in rows[1:]:
            if len(row.values) != len(rows[0].values):
                message = f"this row has {len(row.values)} cells, and the first has {len(rows[0].values)}"
                self._fault(row, message, "put a cell that holds # or | in quotes", Code.BAD_ARGUMENT)
            elif row is rows[1] and has_only_dashes(row) and not is_rule(row):
                hint = "write a rule with three dashes, or put a value in quotes"
                self._fault(row, "this row may be a rule or values", hint, Code.BAD_ARGUMENT)

    def _fault(
        self,
        statement: Statement,
        message: str,
        suggestion: str,
        code: Code = Code.BAD_STRUCTURE,
        at: Value | None = None,
    ) -> None:
        if statement.form != BROKEN:
            span = (at or statement).span
            self.problems.append(Problem(self._file, code, message, span, statement.line_text, suggestion))


def _is_statement(text: str) -> bool:
    """Lets a long run of comments be gathered without copying it for each line."""
    return text.replace("\ufeff", "").lstrip()[:1] not in ("", "#")
