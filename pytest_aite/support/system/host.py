"""What differs between Linux, macOS and Windows, short of system calls."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

IS_MAC = sys.platform == "darwin"
SYSTEM_NAME = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)


def has_display() -> bool:
    return IS_MAC or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def split_command(text: str) -> list[str]:
    """As this system's shell would. Raises ValueError."""
    return shlex.split(text)


def relative_path(path: Path | str, start: Path | str = os.curdir) -> str:
    return os.path.relpath(path, start)


def link(path: Path, target: Path | str, *, is_folder: bool = False) -> None:
    """Raises OSError."""
    path.symlink_to(target, target_is_directory=is_folder)
