"""Looks for a browser's executable."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.support.system.host import find_program


def first_program(named: Mapping[str, str | None], usual: Iterable[str], fix: str) -> str | None:
    """`named` is by who names it. Raises LaunchError if the first that is named does not exist."""
    for source, name in named.items():
        if name and (program := find_program(name)):
            return str(Path(program).absolute())
        if name:
            raise LaunchError(f"{source} names {name}, which is not an executable.", fix)
    return next(filter(None, map(find_program, usual)), None)


def on_windows(*programs: str) -> list[str]:
    """Each below the folders into which Windows installs."""
    roots = [os.environ[name] for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if name in os.environ]
    return [f"{root}/{program}" for program in programs for root in roots]


def on_mac(*apps: str, program: str | None = None) -> list[str]:
    """An app's program has the app's name, unless another is given."""
    folders = ("/Applications", "~/Applications")
    return [f"{folder}/{app}.app/Contents/MacOS/{program or app}" for folder in folders for app in apps]
