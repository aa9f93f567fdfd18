"""Finds Firefox's executable."""

from __future__ import annotations

import os
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.drivers.programs import first_program
from pytest_aite.support.system.host import SYSTEM_NAME

_NAMES = ("firefox", "firefox-esr")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_INSTALLERS = {"macos": "brew install --cask firefox", "windows": "winget install Mozilla.Firefox"}


def find_firefox(option: str | None, configured: str | None, flag: str = "--firefox") -> str:
    """A program that was named must exist: no other is taken in its place."""
    command = _INSTALLERS.get(SYSTEM_NAME, "sudo apt-get install firefox-esr")
    fix = f"Install it with `{command}` or the like, or give its path in {flag} or AITE_FIREFOX."
    named = {flag: option, "AITE_FIREFOX": os.environ.get("AITE_FIREFOX"), "the config": configured}
    if program := first_program(named, [*_NAMES, *_usual_places()], fix):
        return program
    raise LaunchError("Firefox was not found.", fix)


def _usual_places() -> list[str]:
    folders = [Path("/Applications"), Path("~/Applications").expanduser()]
    on_mac = [folder / "Firefox.app/Contents/MacOS/firefox" for folder in folders]
    on_windows = [
        Path(os.environ[name], "Mozilla Firefox", "firefox.exe") for name in _WINDOWS_ROOTS if name in os.environ
    ]
    return list(map(str, on_mac + on_windows))
