"""Finds Chrome's executable."""

from __future__ import annotations

import os
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.support.system.host import IS_MAC, IS_WINDOWS, SYSTEM_NAME, find_program

_NAMES = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_EDGE_NAMES = ("microsoft-edge", "microsoft-edge-stable", "msedge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_chrome(option: str | None, configured: str | None, flag: str = "--chrome") -> str:
    """A program that was named must exist: no other is taken in its place."""
    named = {flag: option, "AITE_CHROME": os.environ.get("AITE_CHROME"), "the config": configured}
    for source, name in named.items():
        if name and (program := find_program(name)):
            return str(Path(program).absolute())
        if name:
            raise LaunchError(f"{source} names {name}, which is not an executable.", _how_to_install(flag))
    for candidate in _candidates():
        if program := find_program(candidate):
            return program
    raise LaunchError("Neither Chrome nor Chromium was found, nor Edge.", _how_to_install(flag))


def _candidates() -> list[str]:
    """Edge comes last, since every Windows has it."""
    if IS_WINDOWS:
        chromes = _on_windows("Google/Chrome/Application/chrome.exe", "Chromium/Application/chrome.exe")
        edges = _on_windows("Microsoft/Edge/Application/msedge.exe")
    elif IS_MAC:
        chromes, edges = _on_mac("Google Chrome", "Chromium", "Google Chrome for Testing"), _on_mac("Microsoft Edge")
    else:
        chromes, edges = ["/opt/google/chrome/chrome"], ["/opt/microsoft/msedge/msedge"]
    return [*_NAMES, *chromes, *_EDGE_NAMES, *edges]


def _on_windows(*programs: str) -> list[str]:
    return [f"{os.environ[root]}/{program}" for program in programs for root in _WINDOWS_ROOTS if root in os.environ]


def _on_mac(*apps: str) -> list[str]:
    folders = ("/Applications", "~/Applications")
    return [f"{folder}/{app}.app/Contents/MacOS/{app}" for folder in folders for app in apps]


def _how_to_install(flag: str) -> str:
    commands = {"macos": "brew install --cask google-chrome", "windows": "winget install Google.Chrome"}
    command = commands.get(SYSTEM_NAME, "sudo apt-get install chromium")
    return f"Install one with `{command}` or the like, or give its path in {flag} or AITE_CHROME."


def is_named_as_shell(program: str) -> bool:
    return "headless" in Path(program).resolve().name
