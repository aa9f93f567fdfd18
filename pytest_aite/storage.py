"""What all stored files have in common."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from pydantic import ValidationError


def replace_file(path: Path, data: bytes, *, is_only_writer: bool = False) -> None:
    """All or nothing. A link is followed, and the file keeps its mode. Raises OSError.

    The only writer takes over what a killed one has left.
    """
    path = path.resolve()
    partial = path.with_name(f".{path.name}{'' if is_only_writer else f'.{os.getpid()}'}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            partial.chmod(stat.S_IMODE(path.stat().st_mode))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def has_unknown_version(error: Exception) -> bool:
    return isinstance(error, ValidationError) and any(fault["loc"] == ("version",) for fault in error.errors())
