"""The command line of the config's `launch`, with the debugging port placed so that it reaches the app."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.support.system.host import find_program

PORT_ARGUMENT = "--remote-debugging-port=0"
"""A port, since a pipe would not get through a wrapper such as npm."""


def app_command(command: Sequence[str], folder: Path, scratch: Path) -> list[str]:
    """Raises LaunchError."""
    name, *arguments = (word.replace("{scratch}", str(scratch)) for word in command)
    if any(argument.startswith("--remote-debugging-") for argument in arguments):
        raise LaunchError('"launch" gets its --remote-debugging-port from pytest-aite: leave that argument out.')
    if not (program := find_program(name, folder)):
        raise LaunchError(f'the config\'s "launch" names {name}, which is not an executable.')
    is_npm = Path(name).name.removesuffix(".cmd") == "npm"
    own, passed = _separate([name, *arguments]) if is_npm else ([name], arguments)
    script = _script_of(own, folder) if is_npm else own
    if any(Path(word).name == "electron-forge" for word in (*script, *passed)) and "--" not in script:
        forge, for_app = _separate(passed)
        passed = [*forge, *for_app]
    return [str(Path(program).absolute()), *own[1:], *passed, PORT_ARGUMENT]


def _separate(words: list[str]) -> tuple[list[str], list[str]]:
    """npm and Electron Forge keep every option for themselves that does not follow a `--`."""
    end = words.index("--") if "--" in words else len(words)
    return [*words[:end], "--"], words[end + 1 :]


def _script_of(npm: list[str], folder: Path) -> list[str]:
    """The words of the script in package.json that npm is to run, if it can be read."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
        return next((str(scripts[word]).split() for word in npm[1:] if word in scripts), [])
    return []
