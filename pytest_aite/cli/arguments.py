"""The arguments that several commands share, and those that they hand on to pytest."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.support.arguments import with_values_joined

PASSES_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
AppOption = Annotated[str | None, typer.Option("--app", help="An app of the config. Default: the only one.")]
Chrome = Annotated[str | None, typer.Option(help="Chrome's executable.")]
BaseUrl = Annotated[str | None, typer.Option(help="What a relative URL joins. Default: the config's.")]
AppBaseUrl = Annotated[str | None, typer.Option(help="What a relative URL joins. Default: the app's or the config's.")]


def root_for(arguments: list[str]) -> Path:
    """That of the tests which they name, since cron starts in another folder."""
    from pytest_aite.config import find_root

    here = Path.cwd()
    paths = (one.partition("::")[0] for one in with_values_joined(arguments) if not one.startswith("-"))
    named = map(os.path.abspath, paths)
    return find_root(Path(next(filter(os.path.exists, named), here)), find_root(here))
