"""`aite openapi`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import errors_as_text, say

commands = typer.Typer()


@commands.command()
def openapi(
    file: Annotated[Path, typer.Argument(help="An OpenAPI 3.0, 3.1 or 3.2 document, in JSON or YAML.")],
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Default: scripts/api.")] = None,
    sign_in: Annotated[
        Path | None, typer.Option(metavar="FRAGMENT", help="Run this before each operation that needs credentials.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace scripts that are there and differ.")] = False,
) -> None:
    """Write a script for each tag of an OpenAPI document, from its examples. What changes data goes into drafts.

    Example: aite openapi docs/openapi.yaml --out scripts/api
    """
    from pytest_aite.config import find_root
    from pytest_aite.support.files import replace_file
    from pytest_aite.support.schema.documents import DocumentError
    from pytest_aite.tools.openapi.operations import open_api
    from pytest_aite.tools.openapi.scripts import ApiScriptWriter

    with errors_as_text(DocumentError, OSError):
        folder = out or find_root(Path.cwd()) / "scripts" / "api"
        if sign_in and not sign_in.is_file():
            raise UserError(f"--sign-in: there is no file {sign_in}")
        writer = ApiScriptWriter(open_api(file), folder, sign_in)
        scripts = {folder / name: text for name, text in writer.scripts().items()}
        fresh = {path: text for path, text in scripts.items() if not _holds(path, text)}
        if not force and (taken := [relative_path(path) for path in fresh if path.exists()]):
            raise UserError(f"nothing was written, since these are there and differ: {' '.join(taken)}. See --force")
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in fresh.items():
            replace_file(path, text.encode())
    say(*(f"{'Wrote' if path in fresh else 'Kept'} {relative_path(path)}" for path in scripts))
    say(*(f"Skipped {cause}" for cause in writer.skipped))
    secrets = {name for text in scripts.values() for name in re.findall(r"(?<!\\)\$\{secret\.(\w+)\}", text)}
    say(*(f"Set {name} in the environment." for name in sorted(secrets)))


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_text(encoding="utf-8-sig", errors="replace") == text
