"""`aite trace`."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import errors_as_text, say, table

if TYPE_CHECKING:
    from pytest_aite.results import RunResult
    from pytest_aite.tools.requirements.matrix import MatrixRow

commands = typer.Typer()
_CANNOT_TRACE = 2


class Format(StrEnum):
    TABLE = "table"
    HTML = "html"
    CSV = "csv"


class Shortfall(StrEnum):
    UNCOVERED = "uncovered"
    UNKNOWN = "unknown"


@commands.command()
def trace(
    documents: Annotated[list[Path] | None, typer.Argument(help="Text files. Default: the apps' documents.")] = None,
    app: Annotated[str | None, typer.Option(help="One app of the config. Default: all.")] = None,
    results: Annotated[Path | None, typer.Option(help="The results folder, or one run's. Default: results.")] = None,
    kind: Annotated[Format | None, typer.Option("--format", help="Default: by the output's name, or a table.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it there.")] = None,
    fail_on: Annotated[
        list[Shortfall] | None, typer.Option(help="Exit with 1 if there is such an id. May be repeated.")
    ] = None,
) -> None:
    """Print each requirement's id with the tests that cover it and their last results.

    Example: aite trace --output matrix.html --fail-on uncovered --fail-on unknown
    """
    from pytest_aite.config import ConfigError
    from pytest_aite.language.errors import ScriptError
    from pytest_aite.support.files import replace_file
    from pytest_aite.tools.author.errors import AuthoringError
    from pytest_aite.tools.requirements import formats

    with errors_as_text(AuthoringError, ConfigError, ScriptError, OSError, code=_CANNOT_TRACE):
        rows = _rows(documents or [], app, results)
        kind = kind or next((one for one in Format if output and output.suffix.lower() == f".{one}"), Format.TABLE)
        text = {Format.TABLE: _as_table, Format.HTML: formats.as_html, Format.CSV: formats.as_csv}[kind](rows)
        if output and output.suffix.lower() not in (".html", ".csv") and output.exists():
            raise UserError(f"{output} is there already, and only a .html or a .csv file is replaced")
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
            replace_file(output, text.encode())
            say(f"Wrote {output}.")
        else:
            typer.echo(text.encode(), nl=False)
    if output or kind is Format.TABLE:
        say(f"Ids: {formats.totals_of(rows)}.")
        for gap in Shortfall:
            ids = [row.requirement.id for row in rows if row.state == gap]
            say(*[f"{gap.capitalize()}: {' '.join(ids)}"] * bool(ids))
    raise typer.Exit(1 if any(row.state in (fail_on or ()) for row in rows) else 0)


def _rows(files: list[Path], app: str | None, results: Path | None) -> list[MatrixRow]:
    from pytest_aite.config import find_root, load_config
    from pytest_aite.tools.author.documents import REQUIREMENTS, AppDocument, documents_of, read_text
    from pytest_aite.tools.requirements import matrix
    from pytest_aite.tools.requirements.ids import Requirement, requirements_in

    root = find_root(Path.cwd())
    config = load_config(root)
    apps = {app: config.app_named(app)} if app else config.apps
    by_app: dict[str | None, list[Requirement]] = {}
    if files:
        given = [AppDocument(REQUIREMENTS, relative_path(file, root), read_text(file)) for file in files]
        by_app[app] = requirements_in(given, apps[app].id_pattern if app else None)
    else:
        by_app |= {name: requirements_in(documents_of(root, one), one.id_pattern) for name, one in apps.items()}
    if not any(by_app.values()):
        hint = 'name a file, or list them under an app\'s "documents". For ids unlike REQ-12, set its "id_pattern"'
        raise UserError(f"no document has a requirement's id: {hint}")
    tests = [test for test in matrix.tests_in(root, config) if not app or test.app in (app, None)]
    matrix.note_results(tests, _runs(results or root / "results", is_named=results is not None))
    return matrix.rows_of(by_app, tests)


def _runs(results: Path, *, is_named: bool) -> Iterator[RunResult]:
    from pytest_aite.report.folders import run_folders
    from pytest_aite.report.reading import read_run

    folders = [one for one in run_folders(results) if (one / "run.json").is_file()] if results.is_dir() else []
    return (read_run(folder)[0] for folder in reversed(folders or [results] * is_named))


def _as_table(rows: list[MatrixRow]) -> str:
    from pytest_aite.tools.requirements.formats import COLUMNS, cells_of

    shown = ["App"] * (len({row.app for row in rows} - {None}) > 1) + ["Id", "State", "Test", "Script", "Result", "Run"]
    lines = [[line[COLUMNS.index(name)] or "-" for name in shown] for line in cells_of(rows)]
    return "".join(f"{line}\n" for line in table([[name.upper() for name in shown], *lines]))
