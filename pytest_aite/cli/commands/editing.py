"""`aite lint`, `aite fmt` and `aite lsp`."""

from __future__ import annotations

import dataclasses
import json
import os
import stat
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import errors_as_text, say, say_text

commands = typer.Typer()
Paths = Annotated[list[Path] | None, typer.Argument(help="Scripts or folders. Default: this folder.")]
_CANNOT_WORK = 2


def _scripts(paths: list[Path] | None) -> list[Path]:
    from pytest_aite.config.discovery import scripts_in

    found: list[Path] = []
    for path in paths or [Path()]:
        if not path.is_dir() and not (path.is_file() and path.suffix.lower() == ".aite"):
            raise UserError(f"{path} is no .aite script and no folder")
        found += scripts_in(path, must_read_all=True) if path.is_dir() else [path]
    if not found:
        raise UserError("there is no script there")
    return list(dict.fromkeys(Path(os.path.normpath(path)) for path in found))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@commands.command()
def lint(
    paths: Paths = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="A warning fails too.")] = False,
) -> None:
    """Report the errors and warnings of scripts, with no browser. Exits with 1 for an error.

    Example: aite lint scripts/ --strict
    """
    from pytest_aite.config import ConfigError, find_root, load_config
    from pytest_aite.tools.lint import linting

    found: dict[linting.Remark, None] = {}
    with errors_as_text(ConfigError, OSError, code=_CANNOT_WORK):
        for script in (scripts := _scripts(paths)):
            root = find_root(script.absolute().parent, find_root(Path.cwd()))
            for remark in linting.lint(root, load_config(root), relative_path(script, root)):
                found[dataclasses.replace(remark, file=relative_path(root / remark.file))] = None
        for folder in filter(Path.is_dir, paths or [Path()]):
            found |= dict.fromkeys(linting.of_orphaned_locks(folder))
    errors = sum(remark.is_error for remark in found)
    if as_json:
        rows = [
            {"file": one.file, "line": one.span.line, "column": one.span.start + 1, "end_column": one.span.end + 1}
            | {"severity": "error" if one.is_error else "warning", "code": one.code}
            | {"message": one.message, "hint": one.hint}
            for one in found
        ]
        typer.echo(json.dumps({"version": 1, "scripts": len(scripts), "remarks": rows}, indent=1))
    else:
        totals = f"{_counted(errors, 'error')}, {_counted(len(found) - errors, 'warning')}"
        say(*map(str, found), f"{_counted(len(scripts), 'script')}: {totals}.")
    raise typer.Exit(1 if errors or (strict and found) else 0)


@commands.command()
def fmt(
    paths: Paths = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit with 1 if any would change.")] = False,
) -> None:
    """Put scripts into the standard spelling and layout. Comments, meaning and locks stay.

    Example: aite fmt scripts/ --check
    """
    from pytest_aite.language.errors import ScriptError
    from pytest_aite.language.source import MAX_SCRIPT_BYTES
    from pytest_aite.support.files import replace_file
    from pytest_aite.tools.lint.formatting import FormatError, formatted

    with errors_as_text(OSError, code=_CANNOT_WORK):
        scripts = _scripts(paths)
    changed = refused = 0
    for script in scripts:
        try:
            with script.open("rb") as file:
                before = file.read(MAX_SCRIPT_BYTES + 1)
            if (after := formatted(before, str(script))) != before:
                if not check and not script.stat().st_mode & stat.S_IWUSR:
                    raise FormatError(f"{script} is left as it is, since it is read-only")
                if not check:
                    replace_file(script, after)
                changed += 1
                say(f"{'Would format' if check else 'Formatted'} {script}")
        except (ScriptError, FormatError, OSError) as error:
            refused += 1
            say_text(f"{script}: {error.strerror}" if isinstance(error, OSError) else str(error))
    left = f", {refused} left for an error" * bool(refused)
    say(f"{_counted(len(scripts), 'script')}: {changed} {'to format' if check else 'formatted'}{left}.")
    raise typer.Exit(_CANNOT_WORK if refused else 1 if check and changed else 0)


@commands.command()
def lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Serve an editor over standard input and output, by the Language Server Protocol.

    Example: aite lsp
    """
    from pytest_aite.tools.lint.server import server

    server.start_io()
