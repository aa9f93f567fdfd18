"""Finds a project's scripts without pytest."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.config import find_root
from pytest_aite.config.baselines import BASELINES_SUFFIX

_NOT_SEARCHED = ("node_modules", "venv", "build", "dist")


LOCK_SUFFIX = ".lock.json"


def scripts_in(top: Path, *, must_read_all: bool = False) -> Iterator[Path]:
    """Drafts and hidden files are left out, as pytest leaves them out."""
    for path in _files_in(top, must_read_all=must_read_all):
        if path.name.lower().endswith(".aite") and not path.name.lower().endswith(".draft.aite") and path.exists():
            yield path


def locks_in(top: Path) -> Iterator[Path]:
    """Not behind links: there a script's relative paths lead elsewhere, and its entries would seem unused."""
    return (path for path in _files_in(top, follows_links=False) if path.name.lower().endswith(f".aite{LOCK_SUFFIX}"))


def scripts_with_baselines_in(top: Path) -> Iterator[Path]:
    """Python's test files too. They need not exist."""
    folders = (path.parent.parent for path in _files_in(top, follows_links=False) if path.suffix == ".png")
    return (
        one.with_suffix("")
        for one in folders
        if one.name.lower().endswith((f".aite{BASELINES_SUFFIX}", f".py{BASELINES_SUFFIX}"))
    )


def _files_in(top: Path, *, must_read_all: bool = False, follows_links: bool = True) -> Iterator[Path]:
    """In the folders that pytest searches by default. Raises OSError, if it must read all."""
    seen: set[Path] = set()
    # Links come last, so that a folder is met under its own name if it can be.
    starts = [top]
    for start in starts:
        for folder, inner, files in os.walk(start, onerror=_raise if must_read_all else None):
            # A link may lead in a circle.
            if (real := Path(folder).resolve()) in seen:
                inner.clear()
                continue
            seen.add(real)
            inner[:] = [name for name in sorted(inner) if _is_searched(Path(folder, name))]
            starts.extend(Path(folder, name) for name in inner if follows_links and Path(folder, name).is_symlink())
            yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))


def _is_searched(folder: Path) -> bool:
    if folder.name == "results":
        parent = folder.absolute().parent
        return parent != find_root(parent, Path.cwd())
    is_environment = os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 - Path.exists raises in a closed folder.
    return not (folder.name.startswith(".") or folder.name in _NOT_SEARCHED or is_environment)


def _raise(error: OSError) -> None:
    raise error
