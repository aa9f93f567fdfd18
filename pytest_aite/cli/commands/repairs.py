"""`aite accept` and `aite lock prune`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.support.terminal import errors_as_text

commands = typer.Typer()
lock = typer.Typer(no_args_is_help=True, help="Look after lock files.", rich_markup_mode=None)
commands.add_typer(lock, name="lock")


@commands.command()
def accept(
    results: Annotated[Path | None, typer.Option(help="The results folder, or one run's. Default: results.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept every repair without asking.")] = False,
    drifted: Annotated[bool, typer.Option("--drifted", help="With --yes, accept drifted proposals too.")] = False,
) -> None:
    """Review the last run's repairs and drifted proposals, and write those you accept into their scripts and locks.

    Example: aite accept
    """
    from pytest_aite.tools.locks import accept

    def wants(offer: accept.Proposal) -> bool:
        if yes:
            is_wanted = drifted or not offer.is_drifted
            typer.echo(
                "  accepted\n" if is_wanted else "  left, since it is drifted: add --drifted, or leave out --yes\n"
            )
            return is_wanted
        typer.echo("  Accept it? [y/N] ", nl=False)
        answer = sys.stdin.readline()
        typer.echo()
        return answer.strip().lower() in ("y", "yes")

    with errors_as_text():
        raise typer.Exit(0 if accept.accept(results, wants) else 1)


@lock.command()
def prune(
    paths: Annotated[list[Path] | None, typer.Argument(help="Scripts, locks or folders. Default: this folder.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be dropped.")] = False,
) -> None:
    """Drop the lock entries that no script uses, and the locks of scripts that are gone.

    Example: aite lock prune scripts/
    """
    from pytest_aite.tools.locks import prune

    with errors_as_text():
        raise typer.Exit(0 if prune.prune(paths or [], is_dry_run=dry_run) else 1)
