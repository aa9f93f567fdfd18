"""The record of a test's last passing run. What varies from run to run, such as an id or a time, is `#` in it."""

from __future__ import annotations

from typing import Literal

from pydantic import ConfigDict

from pytest_aite.results import Record


class PassedLine(Record):
    source: str
    url: str | None = None
    """Of the page on which it found its target. Missing if it did not look at one."""
    came: list[str] = []
    """The controls and headings that the last line with a `url` did not see, such as `button "Save"`."""
    went: list[str] = []
    requests: list[tuple[str, int]] = []
    """Those that began after the line before it had ended: a method with a URL, and a status."""
    errors: list[str] = []
    """The console's."""
    notices: list[str] = []


class LastPass(Record):
    model_config = ConfigDict(title="pytest-aite last pass")

    version: Literal[1]
    """The format's version."""
    test: str
    run: str
    lines: list[PassedLine]
