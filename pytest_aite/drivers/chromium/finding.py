"""Finds Chrome's executable."""

from __future__ import annotations

import os
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.drivers.programs import first_program, on_mac, on_windows
from pytest_aite.support.system.host import IS_MAC, IS_WINDOWS, SYSTEM_NAME

_NAMES = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_EDGE_NAMES = ("microsoft-edge", "microsoft-edge-stable", "msedge")


def find_chrome(option: str | None, configured: str | None, flag: str = "--chrome") -> str:
    """A program that was named must exist: no other is taken in its place."""
    named = {flag: option, "AITE_CHROME": os.environ.get("AITE_CHROME"), "the config": configured}
    if program := first_program(named, _candidates(), _how_to_install(flag)):
        return program
    raise LaunchError("Neither Chrome nor Chromium was found, nor Edge.", _how_to_install(flag))


def _candidates() -> list[str]:
    """Edge comes last, since every Windows has it."""
    if IS_WINDOWS:
        chromes = on_windows("Google/Chrome/Application/chrome.exe", "Chromium/Application/chrome.exe")
        edges = on_windows("Microsoft/Edge/Application/msedge.exe")
    elif IS_MAC:
        chromes, edges = on_mac("Google Chrome", "Chromium", "Google Chrome for Testing"), on_mac("Microsoft Edge")
    else:
        chromes, edges = ["/opt/google/chrome/chrome"], ["/opt/microsoft/msedge/msedge"]
    return [*_NAMES, *chromes, *_EDGE_NAMES, *edges]


def _how_to_install(flag: str) -> str:
    commands = {"macos": "brew install --cask google-chrome", "windows": "winget install Google.Chrome"}
    command = commands.get(SYSTEM_NAME, "sudo apt-get install chromium")
    return f"Install one with `{command}` or the like, or give its path in {flag} or AITE_CHROME."


def is_named_as_shell(program: str) -> bool:
    return "headless" in Path(program).resolve().name
