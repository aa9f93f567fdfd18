"""Commands that come from a Python test or a prompt, not from a script."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Collection, Iterable, Sequence

from pytest_aite.language import kinds
from pytest_aite.language.errors import Code, LineError, Problem, ScriptError, Span
from pytest_aite.language.grammar import Trait
from pytest_aite.language.linker import Linker
from pytest_aite.language.plan import PlannedStep, plan
from pytest_aite.language.printer import string_literal
from pytest_aite.language.source import split_lines
from pytest_aite.language.statements import ROW, parse_statement
from pytest_aite.language.tree import Pair, Script, Statement, Step, Value
from pytest_aite.language.verbs import VERBS, has_trait

EVALUATE = "evaluate"
"""A form of `capture` that no script can write."""


def evaluation_of(function: str, arguments: Sequence[object], line: int) -> Statement:
    """Its result goes into the variable named as its form. Raises TypeError or ValueError if an argument is no JSON."""
    source = f"{EVALUATE} {string_literal(' '.join(function.split()))}"
    span = Span(line, 0, len(source))
    texts = function, json.dumps(list(arguments), allow_nan=False)
    values = (Value(string_literal(text)[1:-1], True, kinds.LITERAL, span) for text in texts)
    kept_as = Pair("as", Value(EVALUATE, False, kinds.VARIABLE, span), span)
    return Statement("capture", EVALUATE, (*values, kept_as), span, source)


def step_of(texts: Iterable[str], file: str, line: int, linker: Linker, known: Collection[str]) -> PlannedStep:
    """All of them count as standing on that line of that file. Raises ScriptError."""
    commands: list[Statement] = []
    problems: list[Problem] = []
    for text in (text.strip() for block in texts for text in split_lines(block)):
        try:
            parsed = parse_statement(text, line)
            if isinstance(parsed, Statement):
                if parsed.keyword == ROW or not VERBS[parsed.keyword].is_command:
                    hint = "use goto" if parsed.keyword == "start" else "put it in a script"
                    is_option = parsed.keyword == "mask" or has_trait(parsed.keyword, Trait.SETS_BROWSER_OPTION)
                    hint = f"{hint}, or give it to aite.use" if is_option else hint
                    raise LineError(Code.BAD_STRUCTURE, f'"{parsed.keyword}" is no command', parsed.span, hint)
                commands.append(parsed)
        except LineError as error:
            problems.append(error.at(file, text))
    if problems:
        raise ScriptError(problems)
    head = parse_statement('step "Commands"', line)
    assert isinstance(head, Statement)
    step = Step(head, tuple(commands))
    linker.check_steps(Script(file, (), (), (step,)), known)
    return dataclasses.replace(plan(linker, file, [step])[0], continues=True)
