"""Finds Chrome's executable."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.support.system.host import IS_MAC

_NAMES = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_MAC_APPS = ("Google Chrome", "Chromium", "Google Chrome for Testing")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_chrome(option: str | None, configured: str | None, flag: str = "--chrome") -> str:
    """A program that was named must exist: no other is taken in its place."""
    named = {flag: option, "AITE_CHROME": os.environ.get("AITE_CHROME"), "the config": configured}
    for source, name in named.items():
        if name and (program := shutil.which(str(Path(name).expanduser()) if name.startswith("~") else name)):
            return str(Path(program).absolute())
        if name:
            raise LaunchError(f"{source} names {name}, which is not an executable.", _how_to_install(flag))
    for candidate in (*_NAMES, *_usual_places()):
        if program := shutil.which(candidate):
            return program
    raise LaunchError("Neither Chrome nor Chromium was found.", _how_to_install(flag))


def _usual_places() -> list[str]:
    folders = (Path("/Applications"), Path("~/Applications").expanduser())
    on_mac = [f"{folder}/{app}.app/Contents/MacOS/{app}" for folder in folders for app in _MAC_APPS]
    roots = [os.environ[name] for name in _WINDOWS_ROOTS if name in os.environ]
    return [*on_mac, *(rf"{root}\Google\Chrome\Application\chrome.exe" for root in roots), "/opt/google/chrome/chrome"]


def _how_to_install(flag: str) -> str:
    command = "brew install --cask google-chrome" if IS_MAC else "sudo apt-get install chromium"
    return f"Install one with `{command}` or the like, or give its path in {flag} or AITE_CHROME."


def is_named_as_shell(program: str) -> bool:
    return "headless" in Path(program).resolve().name
