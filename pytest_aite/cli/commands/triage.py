"""`aite verdict`, `aite schedule` and `aite guard`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.cli.arguments import PASSES_OPTIONS_ON, root_for
from pytest_aite.support.arguments import with_values_joined
from pytest_aite.support.errors import UserError
from pytest_aite.support.terminal import errors_as_text, say

commands = typer.Typer()


@commands.command()
def verdict(
    results: Annotated[
        Path | None, typer.Argument(help="The results folder, one run's, or a run.json. Default: results.")
    ] = None,
    app_broken: Annotated[list[str] | None, typer.Option(metavar="TEST", help="Open a GitLab issue.")] = None,
    script_outdated: Annotated[list[str] | None, typer.Option(metavar="TEST", help="Write a repair file.")] = None,
    flaky: Annotated[list[str] | None, typer.Option(metavar="TEST", help="Run the test three more times.")] = None,
    lists: Annotated[bool, typer.Option("--list", help="Print the failures and their verdicts.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port. Default: a free one.")] = 0,
    opens: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    pytest: Annotated[str, typer.Option(metavar="OPTIONS", help="More options for the runs of a flaky test.")] = "",
) -> None:
    """Judge a run's failures on a local page, or with flags. TEST is a name, an id, or a number from --list.

    Example: aite verdict --open
    """
    from pytest_aite.tools.triage.records import VerdictKind
    from pytest_aite.tools.triage.verdict_command import VerdictCommand

    named = {VerdictKind.APP_BROKEN: app_broken, VerdictKind.SCRIPT_OUTDATED: script_outdated, VerdictKind.FLAKY: flaky}
    given = [(name, kind) for kind, names in named.items() for name in names or ()]
    with errors_as_text():
        judging = VerdictCommand(results, pytest)
        is_done = judging.give(given)
        if lists:
            judging.print_failures()
        elif not given:
            judging.serve(port, opens=opens)
    raise typer.Exit(0 if is_done else 1)


@commands.command(context_settings=PASSES_OPTIONS_ON)
def schedule(
    context: typer.Context,
    budget: Annotated[str, typer.Option(metavar="D", help="Stop the tests after this long.")] = "30m",
    post_cap: Annotated[int, typer.Option(min=0, help="How many `posts` tests may run in a day.")] = 10,
    stop_file: Annotated[Path | None, typer.Option(help="The kill switch. Default: .aite/stop.")] = None,
) -> None:
    """Run one frozen cycle, and keep one GitLab issue for each failing test. Paths and other options go to pytest.

    Exits with 1 if a test failed, 2 if it was stopped, 3 if nothing could run, and 4 if a failure could not be filed.

    Example: aite schedule scripts/ -m smoke --budget 10m
    """
    from pytest_aite.config import ConfigError, load_config
    from pytest_aite.language.kinds import parse_duration
    from pytest_aite.tools.triage.records import STATE_FOLDER
    from pytest_aite.tools.triage.scheduled_run import Exit, ScheduledRun

    with errors_as_text(ConfigError, code=Exit.NOTHING_RAN):
        try:
            seconds = parse_duration(budget)
        except ValueError as error:
            raise UserError(f"--budget: {error}") from None
        root = root_for(context.args)
        switch = (stop_file or root / STATE_FOLDER / "stop").absolute()
        cycle = ScheduledRun(root, load_config(root), switch, post_cap, seconds, lambda line: say(f"aite: {line}"))
        raise typer.Exit(cycle.run(with_values_joined(context.args)))


@commands.command()
def guard(base: Annotated[str, typer.Argument(help="A git revision, such as main.")]) -> None:
    """Compare the scripts with those of a git revision. Exits with 1 if a test was weakened, and 2 on an error.

    Example: aite guard origin/main
    """
    from pytest_aite.tools.guard import command

    with errors_as_text(code=2):
        raise typer.Exit(0 if command.guard(base) else 1)
