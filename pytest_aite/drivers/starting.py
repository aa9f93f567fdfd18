"""What starting any browser has in common."""

from __future__ import annotations

import tempfile
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.snaps import snap_of
from pytest_aite.support.system.host import find_program, has_display

_LOG_LINES = 8


def make_scratch(program: str, usual_parent: Path) -> Path:
    """A private folder for all that must not outlast the browser. Raises LaunchError."""
    snap = snap_of(find_program(program) or program)
    parent = snap.folder if snap else usual_parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix="aite-", dir=parent))
    except OSError as error:
        raise LaunchError(f"the browser's temporary folder cannot be made in {parent}: {error.strerror}") from None


def why_not_started(launch: LaunchOptions, cause: str, log: str) -> str:
    if launch.headed and not has_display():
        cause = "there is no display for its window: set DISPLAY, or run it with no window"
    said = "\n".join(log.strip().splitlines()[-_LOG_LINES:])
    return f"{launch.program} could not be started: {cause}." + (f" It said:\n{said}" if said else "")
