"""Reads a project's scripts and their fragments."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from pytest_aite.config import AiteConfig
from pytest_aite.language.linker import Linker
from pytest_aite.language.source import MAX_SCRIPT_BYTES


def path_in(root: Path, file: str) -> Path:
    """The path was made by its spelling, so a `..` in it must not follow a link."""
    return Path(os.path.normpath(root / file))


def linker_for(root: Path, config: AiteConfig, unsaved: Mapping[str, bytes] | None = None) -> Linker:
    def read(file: str) -> bytes:
        if unsaved and file in unsaved:
            return unsaved[file]
        path = path_in(root, file)
        if path.exists() and not path.is_file():
            raise OSError("it is not a file")
        with path.open("rb") as opened:
            return opened.read(MAX_SCRIPT_BYTES + 1)

    return Linker(read, config.profiles, config.variants)
