"""Finds Firefox's executable."""

from __future__ import annotations

import os

from pytest_aite.browser.errors import LaunchError
from pytest_aite.drivers.programs import first_program, on_mac, on_windows
from pytest_aite.support.system.host import SYSTEM_NAME

_NAMES = ("firefox", "firefox-esr")
_INSTALLERS = {"macos": "brew install --cask firefox", "windows": "winget install Mozilla.Firefox"}


def find_firefox(option: str | None, configured: str | None, flag: str | None = None) -> str:
    """A program that was named must exist: no other is taken in its place."""
    command = _INSTALLERS.get(SYSTEM_NAME, "sudo apt-get install firefox-esr")
    fix = f"Install it with `{command}` or the like, or give its path in {flag or 'the config'} or AITE_FIREFOX."
    named = {flag or "": option, "AITE_FIREFOX": os.environ.get("AITE_FIREFOX"), "the config": configured}
    usual = [*on_mac("Firefox", program="firefox"), *on_windows("Mozilla Firefox/firefox.exe")]
    if program := first_program(named, [*_NAMES, *usual], fix):
        return program
    raise LaunchError("Firefox was not found.", fix)
