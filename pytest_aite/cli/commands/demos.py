"""`aite demo`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.support.arguments import split_options
from pytest_aite.support.errors import UserError
from pytest_aite.support.system import native
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import errors_as_text

commands = typer.Typer()
_USAGE_ERROR = 4
_MAX_LISTED = 10


@commands.command()
def demo(
    filters: Annotated[
        list[str], typer.Argument(metavar="FILTER…", help="A script, or a part of its path. FILTER::NAME is one test.")
    ],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.mp4", help="Name the video.")] = None,
    keep_frames: Annotated[bool, typer.Option("--keep-frames", help="Keep them after a success too.")] = False,
    options: Annotated[str, typer.Option("--pytest", metavar="OPTIONS", help="Further options for pytest.")] = "",
) -> None:
    """Run scripts as tests, and make a video of each test.

    Example: aite demo send --output send.mp4
    """
    from pytest_aite.config import find_root
    from pytest_aite.support.child_pytest import PYTEST

    with errors_as_text(code=_USAGE_ERROR):
        root = find_root(Path.cwd())
        named = dict.fromkeys(_test_named(one, root) for one in filters)
        own = ["--aite-demo", *["--aite-keep-frames"] * keep_frames, *[f"--aite-demo-output={output}"] * bool(output)]
        arguments = [*PYTEST, "--verbose", "--no-header", *own, *split_options(options), *named]
    native.become(arguments)


def _test_named(given: str, root: Path) -> str:
    from pytest_aite.config.discovery import scripts_in

    part, mark, name = given.partition("::")
    if os.path.isfile(part):  # noqa: PTH113 - takes any text.
        return os.path.abspath(part) + mark + name  # noqa: PTH100
    wanted = part.replace("\\", "/").casefold()
    found = [path for path in scripts_in(root) if wanted in path.relative_to(root).as_posix().casefold()]
    found = [path for path in found if _has_tests(path)]
    found = [path for path in found if wanted in (path.stem.casefold(), path.name.casefold())] or found
    if not found:
        raise UserError(f'no script with a test has "{part}" in its path')
    if len(found) > 1:
        listed = "".join(f"\n  {relative_path(path)}" for path in found[:_MAX_LISTED])
        raise UserError(f'"{part}" matches {len(found)} scripts. Give more of one\'s path:{listed}')
    return f"{found[0]}{mark}{name}"


def _has_tests(path: Path) -> bool:
    """One that cannot be read may have, and pytest will say why."""
    from pytest_aite.language.parser import parse_leniently

    try:
        script, problems = parse_leniently(path.read_bytes(), path.name)
    except OSError:
        return True
    return bool(script.tests or (problems and not script.steps))
