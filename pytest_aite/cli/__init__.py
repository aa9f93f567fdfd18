"""The `aite` command."""

from __future__ import annotations

import errno
import os
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

from pytest_aite.cli.commands import (
    authoring,
    demos,
    editing,
    exploring,
    mcp,
    openapi,
    projects,
    repairs,
    requirements,
    running,
    sessions,
    triage,
)
from pytest_aite.support.system.host import escape_unprintable, is_broken_pipe

_TOPICS = {
    "Setting up": (projects, sessions),
    "Running and repairing": (running, repairs),
    "Writing scripts": (editing, authoring, openapi, mcp),
    "In CI and afterwards": (triage, requirements),
    "Exploring and showing": (exploring, demos),
}


class _Commands(TyperGroup):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows it would expand `*`, `~` and `$NAME` in every argument, also in a test's id or a pattern.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except OSError as error:
            if is_broken_pipe(error):
                # Typer ends quietly only on this number.
                error.errno = errno.EPIPE
            raise

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`report` takes a folder, and so cannot be a group. It still takes one that is called merge."""
        is_of_folder = set(args[2:]) <= {"--open"} and Path("merge").exists()
        is_merge = args[:2] == ["report", "merge"] and not is_of_folder
        return super().resolve_command(ctx, ["report merge", *args[2:]] if is_merge else args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """By topic, and each with its whole first sentence."""
        for topic, parts in _TOPICS.items():
            names = [name for part in parts for name in get_group(part.commands).commands]
            with formatter.section(topic):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(limit=200)) for name in names])


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"pytest-aite {version('pytest-aite')}")
        raise typer.Exit


@app.callback()
def main(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Plain-text browser tests, run in real Chrome."""
    # Windows gives a pipe or a file an old code page, which JSON and scripts must not be written in.
    escape_unprintable(sys.stdout, sys.stderr, as_utf8_on_windows=True)
    if os.environ.get("NO_COLOR"):
        context.color = False


for part in chain.from_iterable(_TOPICS.values()):
    app.add_typer(part.commands)
