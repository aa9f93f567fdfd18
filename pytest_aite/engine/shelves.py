"""Finds a project's scripts without pytest."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.config import find_root
from pytest_aite.repair.locks import SUFFIX

_NOT_SEARCHED = ("node_modules", "venv", "build", "dist")


def scripts_in(top: Path, *, must_read_all: bool = False) -> Iterator[Path]:
    """Drafts and hidden files are left out, as pytest leaves them out."""
    for path in _files_in(top, must_read_all=must_read_all):
        if path.name.lower().endswith(".aite") and not path.name.lower().endswith(".draft.aite") and path.exists():
            yield path


def locks_in(top: Path) -> Iterator[Path]:
    return (path for path in _files_in(top) if path.name.lower().endswith(f".aite{SUFFIX}"))


def _files_in(top: Path, *, must_read_all: bool = False) -> Iterator[Path]:
    """In the folders that pytest searches by default. Raises OSError, if it must read all."""
    seen = {top.resolve()}
    for folder, inner, files in os.walk(top, onerror=_raise if must_read_all else None, followlinks=True):
        searched = [name for name in sorted(inner) if _is_searched(Path(folder, name))]
        inner.clear()
        # A link may lead in a circle.
        for name in sorted(searched, key=lambda name: Path(folder, name).is_symlink()):
            if (real := Path(folder, name).resolve()) not in seen:
                seen.add(real)
                inner.append(name)
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))


def _is_searched(folder: Path) -> bool:
    if folder.name == "results":
        parent = folder.absolute().parent
        return parent != find_root(parent, Path.cwd())
    is_environment = os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 - Path.exists raises in a closed folder.
    return not (folder.name.startswith(".") or folder.name in _NOT_SEARCHED or is_environment)


def _raise(error: OSError) -> None:
    raise error
