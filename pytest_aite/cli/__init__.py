"""The `aite` command."""

from __future__ import annotations

import os
import sys
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
_PYTEST_DEFAULTS = ("--verbose", "--no-header", "-ra")


@app.callback()
def main() -> None:
    """Plain-text browser tests, run in real Chrome."""


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run scripts: pytest, with a line for each test. It takes paths and any of pytest's options.

    Example: aite run scripts/ -k checkout --aite-headed
    """
    # A new process, because pytest wants to be the first to import its plugins.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "pytest", *_PYTEST_DEFAULTS, *context.args])


@app.command()
def snapshot(
    url: Annotated[str, typer.Argument(help="An address, a path on the base URL, or an HTML file.")],
    base_url: Annotated[str | None, typer.Option(help="What a relative URL joins. Default: the config's.")] = None,
    viewport: Annotated[str, typer.Option(help="The page's size.")] = "1280x720",
    chrome: Annotated[str | None, typer.Option(help="Chrome's program.")] = None,
) -> None:
    """Print a page as targets that are ready to paste into a script.

    Example: aite snapshot http://127.0.0.1:8000/login
    """
    from pytest_aite.cli.snapshot import SnapshotError, snapshot_lines

    try:
        typer.echo("\n".join(snapshot_lines(url, base_url, viewport, chrome)))
    except SnapshotError as error:
        typer.echo(f"aite: {error}", err=True)
        raise typer.Exit(1) from None
