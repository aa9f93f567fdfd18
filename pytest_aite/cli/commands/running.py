"""`aite run`, `aite watch`, `aite snapshot`, `aite diagnose`, `aite report` and `aite mutate`."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.cli.arguments import PASSES_OPTIONS_ON, BaseUrl, Chrome, root_for
from pytest_aite.support.arguments import with_values_joined
from pytest_aite.support.errors import UserError
from pytest_aite.support.system import native
from pytest_aite.support.terminal import errors_as_text, say

commands = typer.Typer()
_PYTEST_DEFAULTS = ("--verbose", "--no-header", "-ra")


@commands.command(context_settings=PASSES_OPTIONS_ON)
def run(context: typer.Context) -> None:
    """Run scripts: pytest, with a line for each test. It takes paths and any of pytest's options.

    `pytest --help` lists those, with the ones that begin with --aite.

    Example: aite run scripts/ -k checkout --aite-headed
    """
    from pytest_aite.support.child_pytest import PYTEST

    # A new process, because pytest wants to be the first to import its plugins.
    native.become([*PYTEST, *_PYTEST_DEFAULTS, *with_values_joined(context.args)])


@commands.command(context_settings=PASSES_OPTIONS_ON)
def watch(
    context: typer.Context,
    app_paths: Annotated[
        list[Path] | None,
        typer.Option("--app-path", exists=True, help="A file or folder of the app. It may be repeated."),
    ] = None,
) -> None:
    """Run scripts, and run again those that a saved file affects. It takes paths and any of pytest's options.

    The browser stays open between runs. A change under an --app-path runs all the selected tests.

    Example: aite watch scripts/ --app-path src/
    """
    from pytest_aite.plugin.modes import watch as mode
    from pytest_aite.tools.watch.loop import PythonChanged

    arguments = [*_PYTEST_DEFAULTS, *with_values_joined(context.args)]
    with errors_as_text(), contextlib.suppress(KeyboardInterrupt):
        try:
            mode.watch(root_for(context.args), [path.resolve() for path in app_paths or ()], arguments)
        except PythonChanged as file:
            say(f"aite watch: {file} changed, so Python is started again")
            os.environ[mode.RESTARTED] = "1"
            native.become([sys.executable, *sys.orig_argv[1:]])


@commands.command()
def snapshot(
    url: Annotated[str | None, typer.Argument(help="A URL, a path or an HTML file. Default: an app's window.")] = None,
    base_url: BaseUrl = None,
    viewport: Annotated[str | None, typer.Option(help="The page's size. Default: 1280x720.")] = None,
    profile: Annotated[str | None, typer.Option(help="Look at the page signed in, as this profile.")] = None,
    chrome: Chrome = None,
) -> None:
    """Print a page as targets that are ready to paste into a script.

    Example: aite snapshot http://127.0.0.1:8000/login
    """
    from pytest_aite.tools.inspect.commands import snapshot_lines

    with errors_as_text():
        typer.echo("\n".join(snapshot_lines(url, base_url, viewport, chrome, profile)))


@commands.command()
def diagnose(
    url: Annotated[str, typer.Argument(help="A URL, or a path on the base URL.")],
    base_url: BaseUrl = None,
    chrome: Chrome = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the diagnosis as run.json would hold it.")] = False,
) -> None:
    """Open an address, probe the way to it, and print the state of each layer. Exits with 1 unless all are sound.

    Example: aite diagnose https://staging.shop.example/basket
    """
    from pytest_aite.report.terminal import render_visit
    from pytest_aite.tools.inspect.commands import diagnosis_of

    with errors_as_text():
        diagnosis = diagnosis_of(url, base_url, chrome)
    typer.echo(diagnosis.model_dump_json(indent=1, exclude_none=True) if as_json else render_visit(diagnosis))
    raise typer.Exit(0 if diagnosis.likely == "ui" else 1)


@commands.command()
def report(
    results: Annotated[
        Path | None, typer.Argument(help="The results folder, one run's, or a run.json. Default: results.")
    ] = None,
    opens: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
) -> None:
    """Make report.html again from a run's run.json, and print its path.

    Example: aite report --open
    """
    import webbrowser

    from pytest_aite.report.reading import read_run
    from pytest_aite.report.store import write_report

    with errors_as_text():
        try:
            page = write_report(*read_run(results))
        except OSError as error:
            raise UserError(f"the report cannot be written: {error}") from None
        typer.echo(page)
        if opens and not webbrowser.open(page.as_uri()):
            raise UserError("no browser could be started: open that file yourself")


@commands.command("report merge")
def merge(
    shards: Annotated[list[Path], typer.Argument(help="Results folders, runs' folders or run.json files.")],
    results: Annotated[Path | None, typer.Option(help="Where the merged run goes. Default: results.")] = None,
    expect: Annotated[int | None, typer.Option(min=1, help="Fail unless there are just so many runs.")] = None,
) -> None:
    """Join the results of CI shards into one run, with one report. Exits with 1 if a shard failed or was stopped.

    Example: aite report merge shards/* --expect 4
    """
    from pytest_aite.config import find_root
    from pytest_aite.report import merging

    with errors_as_text():
        root = find_root(Path.cwd())
        lines, has_passed = merging.merge(shards, root, results or root / "results", expect)
    say(*lines)
    raise typer.Exit(0 if has_passed else 1)


@commands.command(context_settings=PASSES_OPTIONS_ON)
def mutate(
    context: typer.Context,
    script: Annotated[str, typer.Argument(help="A script, or one of its tests. Further options go to pytest.")],
    replace: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="A text of the app's, and what to put there.")
    ] = None,
    auto: Annotated[bool, typer.Option("--auto", help="Alter each text that the script expects, in turn.")] = False,
) -> None:
    """Run a script while a text is rewritten in the app's responses. Succeeds only if the script fails.

    Example: aite mutate scripts/send.aite --replace "Payment sent" "Payment lost"
    """
    from pytest_aite.tools.mutate.mutator import Mutator

    with errors_as_text():
        if auto == bool(replace):
            raise UserError("give either --replace OLD NEW or --auto")
        mutator = Mutator(script, context.args)
        raise typer.Exit(0 if (mutator.replace(*replace) if replace else mutator.auto()) else 1)
