"""The prompt at which a person tries commands on the open page."""

from __future__ import annotations

import contextlib

from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import snapshot_or_reason
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.inline import step_of
from pytest_aite.report.terminal import Paths, render_reason
from pytest_aite.results import Status
from pytest_aite.support.text import printable

_HELP = """\
The browser is open. Type a command to try it, such as: click role:button name:"Save"
  snapshot   list the page's targets
  continue   go on to the cleanups (so does Ctrl-D). The test still fails.
  quit       stop the run"""


def prompt(runner: TestRunner, file: str, paths: Paths) -> None:
    """Returns when the person is done. What is tried here is in no result."""
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - importing it gives input() line editing.

    print(_HELP)
    with runner.commands.variables.kept(), runner.commands.aside(runner.commands.session):
        _converse(runner, file, paths)


def _converse(runner: TestRunner, file: str, paths: Paths) -> None:
    while True:
        with runner.commands.sessions.person_in_control():
            try:
                text = input("aite> ").strip()
            except EOFError:
                text = "continue"
        if text.lower() in ("continue", "c"):
            return
        if text.lower() in ("quit", "exit", "q"):
            raise KeyboardInterrupt
        if text.lower() in ("help", "?"):
            print(_HELP)
        elif text.lower() == "snapshot":
            print("\n".join(map(printable, snapshot_or_reason(runner.commands))))
        elif text:
            print("\n".join(_try(runner.commands, text, file, paths)))


def _try(commands: CommandRunner, text: str, file: str, paths: Paths) -> list[str]:
    try:
        step = step_of([text], file, 1, commands.linker, commands.variables.names())
    except ScriptError as error:
        return [f"{problem.code} {problem.message}: {problem.suggestion}" for problem in error.problems]
    said = []
    commands.prepare(step.lines)
    with commands.aside(commands.session):
        for line in step.lines:
            result = commands.run(line).result
            if result.status is Status.FAILED:
                return render_reason(result, paths)
            said = [printable(f"{result.status}" + (f': "{result.value}"' if result.value is not None else ""))]
    return said
