"""The tools that need no live browser: lint, a run of tests, and the guard."""

from __future__ import annotations

import asyncio
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_aite.config import AiteConfig, ConfigError
from pytest_aite.report.overview import standing_of
from pytest_aite.report.reading import run_in
from pytest_aite.report.terminal import Paths, render_failure, repairs_of, warnings_of
from pytest_aite.results import Status, TestResult
from pytest_aite.support.child_pytest import PYTEST, QUIET, ChildResult, started
from pytest_aite.support.system.host import relative_path
from pytest_aite.tools.lint import linting
from pytest_aite.tools.mcp.responses import MAX_TEXT, ToolResponse, capped, untrusted

_RUN_SECONDS = 900
_MAX_OUTPUT = 2000
_AITE = (sys.executable, "-P", "-c", "from pytest_aite.cli import app; app()")


def _inside(root: Path, given: str) -> str:
    """The path from the root. Raises ConfigError."""
    path = Path(os.path.normpath(root / given))
    if "\0" in given or not path.resolve().is_relative_to(root.resolve()):
        raise ConfigError(f"{given} is outside the project")
    return relative_path(path, root)


def lint(root: Path, config: AiteConfig, path: str, text: str | None) -> ToolResponse:
    """Raises ConfigError or OSError."""
    file = _inside(root, path)
    remarks = linting.lint(root, config, file, None if text is None else {file: text.encode(errors="replace")})
    has_errors = any(remark.is_error for remark in remarks)
    return ToolResponse(capped("\n".join([*["No errors."] * (not has_errors), *map(str, remarks)])), has_errors)


async def _outcome_of(arguments: Sequence[str], root: Path, program: Sequence[str] = PYTEST) -> ChildResult:
    """It is ended too if the call is cancelled."""
    with started(arguments, root, program=program) as child:
        return await asyncio.to_thread(child.wait, _RUN_SECONDS)


async def guard(root: Path, base: str) -> ToolResponse:
    done = await _outcome_of(["guard", "--", base], root, _AITE)
    return ToolResponse(capped(done.output), is_error=done.code != 0)


def pytest_arguments(root: Path, selections: list[str], keyword: str | None, options: Sequence[str]) -> list[str]:
    """Raises ConfigError."""
    named = [f"./{_inside(root, path)}{mark}{name}" for path, mark, name in (one.partition("::") for one in selections)]
    return ["-p", "pytest_aite.plugin.modes.mcp", *options, *(["-k", keyword] if keyword else []), *named]


async def run_tests(root: Path, selections: list[str], keyword: str | None, options: Sequence[str]) -> ToolResponse:
    """Raises ConfigError or UserError."""
    done = await _outcome_of([*QUIET, *pytest_arguments(root, selections, keyword, options)], root)
    status, output, folder, run = done.code, done.output, done.folder, run_in(done.folder)
    ending = f"pytest ended with status {status}" if status is not None else f"It was stopped after {_RUN_SECONDS} s"
    if not folder or not run or not run.tests:
        return ToolResponse(
            f"NOT GREEN: no browser test ran. {ending}.\n{untrusted('Its output', output[-MAX_TEXT:])}", True
        )
    outcomes = Counter(map(standing_of, run.tests))
    is_green = status == 0 and outcomes["passed"] > 0 and set(outcomes) <= {"passed", "skipped", "xfailed"}
    paths, counts = Paths(root, folder, root), ", ".join(f"{count} {name}" for name, count in sorted(outcomes.items()))
    lines = [f"{'GREEN' if is_green else 'NOT GREEN'}: {counts}.", f"Report: {paths.artifact('report.html')}"]
    lines += ["A person reviews repairs with aite accept."] * bool(outcomes["repaired"])
    failed = [test for test in run.tests if test.status is Status.FAILED]
    accounts = [
        account
        for test in (*failed, *(one for one in run.tests if one not in failed))
        if (account := "\n".join(_account_of(test, paths)))
    ]
    if status != 0 and not failed:
        accounts.insert(0, f"{ending}:\n{output[-_MAX_OUTPUT:]}")
    share = max(MAX_TEXT // max(len(accounts), 1), 600)
    lines += [untrusted("What happened", "\n\n".join(capped(one, share) for one in accounts))] * bool(accounts)
    reply = ToolResponse("\n".join(lines), is_error=not is_green)
    for _, command in (pair for test in failed for pair in test.failures()):
        if command.picture:
            reply.add_screenshot(folder / command.picture)
    return reply


def _account_of(test: TestResult, paths: Paths) -> Iterator[str]:
    if test.status is Status.FAILED:
        yield f"FAILED {test.id}"
        yield from (render_failure(step, command, paths) for step, command in test.failures())
        yield from filter(None, [test.message])
    yield from repairs_of(test, paths)
    yield from warnings_of(test, paths)
