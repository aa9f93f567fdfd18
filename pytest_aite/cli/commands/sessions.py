"""`aite profile` and `aite checks`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.cli.arguments import Chrome
from pytest_aite.support.errors import UserError
from pytest_aite.support.terminal import errors_as_text

commands = typer.Typer()
profile = typer.Typer(no_args_is_help=True, help="Look after signed-in profiles.", rich_markup_mode=None)
commands.add_typer(profile, name="profile")
checks = typer.Typer(no_args_is_help=True, help="Look after the Python checks that `call` runs.", rich_markup_mode=None)
commands.add_typer(checks, name="checks")


@profile.command("open")
def open_profile(
    name: Annotated[str, typer.Argument(help="A profile in the config.")],
    url: Annotated[str | None, typer.Option(help="The page to open. Default: the config's base URL.")] = None,
    chrome: Chrome = None,
) -> None:
    """Open a profile in a Chrome window, to sign in by hand.

    Example: aite profile open sender
    """
    from pytest_aite.tools.profiles.commands import open_profile

    with errors_as_text():
        open_profile(name, url, chrome)


@profile.command("list")
def list_profiles() -> None:
    """Show each profile's account and state.

    Example: aite profile list
    """
    from pytest_aite.tools.profiles.commands import list_profiles

    with errors_as_text():
        typer.echo("\n".join(list_profiles()))


@checks.command()
def allow(names: Annotated[list[str], typer.Argument(help="Checks that you have read, without .py.")]) -> None:
    """List checks with their hashes, so that they may run as they are now.

    Example: aite checks allow refill
    """
    from pytest_aite.checks.registry import CheckRegistry, Refusal
    from pytest_aite.config import ConfigError, find_root, load_config

    with errors_as_text():
        try:
            root = find_root(Path.cwd())
            registry = CheckRegistry(root, load_config(root).checks)
            registry.allow(names)
        except (ConfigError, Refusal) as error:
            raise UserError(error) from None
    typer.echo("\n".join(f"Allowed {registry.file_of(name)}" for name in names))
