"""A test that pytest has run up to its failure or its end, and whose page stays open for another process.

So the page has all that the project gives a test: its fixtures, its servers and its sign-in.
"""

from __future__ import annotations

import contextlib
import json
import secrets
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.language.source import split_lines
from pytest_aite.results import CommandResult, Status
from pytest_aite.support.child_pytest import QUIET, started
from pytest_aite.support.errors import UserError
from pytest_aite.support.text import encoding_of
from pytest_aite.tools.inspect.live_page import LivePage, Report

ADDRESS_VARIABLE = "AITE_PAUSED_FOR"
_METHODS = ("view", "attempt", "begin_changes", "changes", "screenshot", "console", "requests", "script")
_POLL_SECONDS = 0.1
_MAX_OUTPUT = 2000


class NotPaused(UserError):
    """The test has ended, or has never begun. The message holds pytest's output."""


class PausedTest:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.stop = self._read()
        """Why it has stopped. Its `failed` is None at the test's end."""

    def ask(self, method: str, **arguments: Any) -> Report:
        """One of `LivePage`'s methods. Raises NotPaused."""
        with contextlib.suppress(OSError):
            print(json.dumps([method, arguments]), file=self._stream, flush=True)
        return self._read()

    def _read(self) -> Report:
        with contextlib.suppress(OSError):
            if line := self._stream.readline():
                return Report.model_validate_json(line)
        raise NotPaused("the test's process has ended")


@contextlib.contextmanager
def paused_test(root: Path, arguments: Sequence[str], seconds: float) -> Iterator[PausedTest]:
    """The first of the selected tests that fails, or else the last. Its cleanups run on leaving. Raises NotPaused."""
    token, deadline = secrets.token_hex(16), time.monotonic() + seconds
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server.settimeout(_POLL_SECONDS)
        own = [*QUIET, "-p", "no:cacheprovider", "-p", "pytest_aite.plugin.modes.paused"]
        address = {ADDRESS_VARIABLE: f"{server.getsockname()[1]} {token}"}
        child = stack.enter_context(started([*own, *arguments], root, variables=address))
        while child.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(TimeoutError), contextlib.ExitStack() as opened:
                connection = opened.enter_context(server.accept()[0])
                connection.settimeout(1)
                stream = opened.enter_context(connection.makefile("rw", encoding="utf-8", errors="replace"))
                if secrets.compare_digest(stream.readline(100).strip().encode(), token.encode()):
                    server.close()
                    connection.settimeout(None)
                    stack.callback(child.wait, seconds)
                    stack.enter_context(opened.pop_all())
                    break
        else:
            output = child.wait(0).output[-_MAX_OUTPUT:]
            cause = next(
                (line for line in output.splitlines() if line.startswith("ERROR")), "no browser test has stopped"
            )
            raise NotPaused(f"{cause}\npytest said:\n{output}")
        yield PausedTest(stream)


def serve(runner: TestRunner, address: str, read: Callable[[str], bytes]) -> None:
    """In pytest's process, until the other has had enough. `read` gives a script's text."""
    port, token = address.split()
    step, failed = next(runner.result.failures(), (None, None))
    page = LivePage(runner, runner.result.file, _lines_that_worked(runner, failed, read))
    stop = page.failure(failed) if failed else Report(status="passed")
    if step and failed:
        stop.status = f"{failed.file}:{failed.line} {stop.status}" + " while signing in" * bool(step.is_sign_in)
        stop.text = f"{failed.source}\n{stop.text}"
    runner.on_failure = lambda step, command: None
    with (
        contextlib.suppress(OSError),
        socket.create_connection(("127.0.0.1", int(port))) as connection,
        connection.makefile("rw", encoding="utf-8", errors="replace") as stream,
    ):
        print(token, stop.model_dump_json(), sep="\n", file=stream, flush=True)
        while line := stream.readline():
            method, arguments = json.loads(line)
            assert method in _METHODS
            try:
                report = getattr(page, method)(**arguments)
            except (BrowserError, Failure) as error:
                report = Report(status="failed", text=str(error), is_error=True)
            print(report.model_dump_json(), file=stream, flush=True)


def _lines_that_worked(runner: TestRunner, failed: CommandResult | None, read: Callable[[str], bytes]) -> list[str]:
    """The test as it is written, up to its failure or its cleanups."""
    result = runner.result
    if not result.file.lower().endswith(".aite"):
        steps = (step for step in result.steps if not step.is_sign_in)
        done = [one for step in steps for one in step.commands if one.status is Status.PASSED and not one.via]
        return ['test "From Python"', '  step "Commands"', *(f"    {one.source}" for one in done)]
    data, tests = read(result.file), runner.commands.linker.load(result.file).tests
    lines = split_lines(data.decode(encoding_of(data)))
    at = max(at for at, test in enumerate(tests) if test.head.line <= result.line)
    ends = [step.head.line for step in tests[at].steps if step.is_cleanup] + [
        test.head.line for test in tests[at + 1 :]
    ]
    if (
        failed
        and (place := failed.via[0] if failed.via else failed).file == result.file
        and place.line > tests[at].head.line
    ):
        ends.append(place.line)
    kept = [*lines[: tests[0].head.line - 1], *lines[tests[at].head.line - 1 : min(ends, default=len(lines) + 1) - 1]]
    has_step = any(step.head.line < min(ends, default=len(lines) + 1) for step in tests[at].steps)
    return [*"\n".join(kept).rstrip().split("\n"), *['  step "Go on"'] * (not has_step)]
