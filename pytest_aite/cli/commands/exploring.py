"""The options of `aite explore`, and `aite rules`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.cli.arguments import Chrome
from pytest_aite.support.terminal import errors_as_text, say, table

commands = typer.Typer()
COULD_NOT_EXPLORE = 3


class Least(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


@commands.command()
def explore(
    url: Annotated[str | None, typer.Argument(help="A URL, or a path on the base URL. Default: the base URL.")] = None,
    prefix: Annotated[str | None, typer.Option(metavar="PATH", help="Stay under it. Default: the URL's own.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="Explore in this profile.")] = None,
    user_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable with the name to sign in with.")
    ] = None,
    password_env: Annotated[str | None, typer.Option(metavar="NAME", help="The variable with the password.")] = None,
    submit: Annotated[bool, typer.Option("--submit", help="Submit forms and let pages send other writes.")] = False,
    max_states: Annotated[int | None, typer.Option(min=1, help="Default: the config's, or 200.")] = None,
    max_depth: Annotated[int | None, typer.Option(min=0, help="Default: the config's, or 8.")] = None,
    max_seconds: Annotated[float | None, typer.Option(min=0.001, help="Default: the config's, or 270.")] = None,
    max_rate: Annotated[
        float | None, typer.Option(min=0.001, help="Requests a second. Default: the config's, or 10 off loopback.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail only on what this findings.json lacks.")
    ] = None,
    fail_on: Annotated[Least, typer.Option(help="The lowest severity that fails.")] = Least.LOW,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the newest unfinished exploration.")] = False,
    results: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: results.")] = None,
    headed: Annotated[bool, typer.Option("--headed", help="Show the browser.")] = False,
    chrome: Chrome = None,
) -> None:
    """Walk an app, audit each state, and write a script for each finding. It needs no model.

    Exits with 1 for findings, 2 if it was interrupted, and 3 if it could not explore.

    Example: aite explore http://localhost:8000/ --user-env APP_USER --password-env APP_PASSWORD
    """
    from pytest_aite.audit import Severity
    from pytest_aite.plugin.rules import rules_of_project
    from pytest_aite.tools.explore.command import ERRORS, ExploreCommand, ExploreOptions

    orders = ExploreOptions(
        url,
        prefix,
        profile,
        user_env,
        password_env,
        submit,
        baseline,
        resume,
        results,
        headed,
        chrome,
        rules_of_project,
    )
    budgets = {"max_states": max_states, "max_depth": max_depth, "max_seconds": max_seconds, "max_rate": max_rate}
    with errors_as_text(*ERRORS, code=COULD_NOT_EXPLORE):
        code = ExploreCommand(orders, {name: given for name, given in budgets.items() if given is not None}).run(
            Severity(fail_on)
        )
    raise typer.Exit(code)


@commands.command()
def rules() -> None:
    """List the audit rules of `verify healthy` and `aite explore`, with this project's own.

    Example: aite rules
    """
    from pytest_aite.config import find_root, load_config
    from pytest_aite.plugin.rules import rules_of_project
    from pytest_aite.tools.explore.command import ERRORS, catalogue_of

    with errors_as_text(*ERRORS):
        root = find_root(Path.cwd())
        off = load_config(root).audit.off
        say(
            *table(
                [
                    (one.id, "off" if one.id in off else one.severity, one.title)
                    for one in catalogue_of(rules_of_project, root, ()).rules
                ]
            )
        )
