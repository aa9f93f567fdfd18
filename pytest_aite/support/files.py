"""What all stored files have in common."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import stat
from pathlib import Path

from pytest_aite.support.system import native
from pytest_aite.support.system.host import IS_WINDOWS

_MAX_SLUG_BYTES = 80
_DEVICE = re.compile(r"\A(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?=\.|\Z)", re.IGNORECASE)


def replace_file(path: Path, data: bytes, *, is_only_writer: bool = False) -> None:
    """All or nothing. A link is followed, and the file keeps its mode and owner. Raises OSError.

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
            native.give_to_owner_of(partial, path)
            partial.chmod(stat.S_IMODE(path.stat().st_mode))
        native.retry_while_open(lambda: partial.replace(path))
    finally:
        remove_file(partial)


def remove_file(path: Path) -> None:
    """If it is there. Raises OSError."""
    native.retry_while_open(lambda: path.unlink(missing_ok=True))


def create_file(folder: Path, stem: str, suffix: str, data: bytes) -> Path:
    """It overwrites nothing: a name that is taken gets a number. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count(1)
    while True:
        number = next(numbers)
        path = folder / (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix)
        with contextlib.suppress(FileExistsError), path.open("xb") as file:
            file.write(data)
            return path


def slug_of(text: str) -> str:
    slug = re.sub(r"[\W_]+", "-", text.casefold()).encode()[:_MAX_SLUG_BYTES].decode(errors="ignore")
    return not_a_device(slug.strip("-") or "unnamed")


def not_a_device(name: str) -> str:
    """Windows takes a name such as `nul` or `con.txt` for a device."""
    return _DEVICE.sub(r"\g<0>_", name) if IS_WINDOWS else name
