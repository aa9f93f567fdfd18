"""Keeps a model that has tools of its own from changing the tests, or what they are judged by."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_aite.config import CONFIG_FILE, AiteConfig
from pytest_aite.support.system.host import relative_path

_SETTINGS = (
    CONFIG_FILE,
    "conftest.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
_MAX_BYTES = 50 * 1024 * 1024


class FileGuard:
    """Its methods raise OSError."""

    def __init__(self, root: Path, config: AiteConfig, others: Iterable[Path]) -> None:
        self._root = root
        self._others = {*(Path(os.path.abspath(path)) for path in others), *(root / name for name in config.include)}  # noqa: PTH100
        folders = ("scripts", config.checks, *(app.folder(name) for name, app in config.apps.items()))
        self._folders = {Path(os.path.normpath(root / folder)) for folder in folders} - {root}
        self._kept = {file: _state_of(file) for file in self._files()}

    def restore(self, attic: Path) -> list[str]:
        """Puts all back, and names what differed. What was there instead goes to the attic, as it may be a person's."""
        changed = [file for file in {*self._kept, *self._files()} if self._kept.get(file) != _state_of(file)]
        for number, file in enumerate(sorted(changed), 1):
            if os.path.lexists(file):
                attic.mkdir(parents=True, exist_ok=True)
                shutil.move(file, attic / f"{number}-{file.name}.txt")
            if kept := self._kept.get(file):
                file.parent.mkdir(parents=True, exist_ok=True)
                if isinstance(kept[0], Path):
                    file.symlink_to(kept[0])
                else:
                    file.write_bytes(kept[0])
                    file.chmod(kept[1])
        return sorted(relative_path(file, self._root) for file in changed)

    def _files(self) -> Iterator[Path]:
        yield from self._others
        for name, inner, files in os.walk(self._root):
            folder = Path(name)
            is_apart = "pyvenv.cfg" in files or folder == self._root / "results"
            inner[:] = [
                one for one in inner if not is_apart and one[0] != "." and one not in ("node_modules", "__pycache__")
            ]
            is_of_scripts = any(map(folder.is_relative_to, self._folders))
            yield from (
                folder / file for file in files if is_of_scripts or ".aite" in file.lower() or file in _SETTINGS
            )


def _state_of(file: Path) -> tuple[bytes | Path, int] | None:
    if file.is_symlink():
        return file.readlink(), 0
    is_kept = file.is_file() and file.stat().st_size <= _MAX_BYTES
    return (file.read_bytes(), file.stat().st_mode & 0o777) if is_kept else None
