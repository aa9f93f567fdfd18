"""An exploration's folder."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from pytest_aite.config import AiteConfig
from pytest_aite.report.folders import run_folders
from pytest_aite.support.files import replace_file
from pytest_aite.support.versioned import read_record, write_record
from pytest_aite.tools.explore.models import FINDINGS_FILE, Exploration, ExploreError
from pytest_aite.tools.explore.progress import PROGRESS_FILE, Progress
from pytest_aite.tools.explore.scripts import ScriptWriter

_MASK = "\ue000"
"""Stands for the password in progress.json, where that is also a word of the app's."""


def read_findings(path: Path) -> Exploration:
    """From the file or its folder. Raises ExploreError."""
    path = path / FINDINGS_FILE if path.is_dir() else path
    if (found := read_record(Exploration, path)) is None:
        raise ExploreError(f"there is no {path}")
    return found


def write_findings(found: Exploration, folder: Path, config: AiteConfig) -> None:
    """Raises OSError or UserError."""
    found.findings.sort(key=lambda one: (one.is_new is False, one.severity.rank, one.rule))
    for name, text in ScriptWriter(found, config).files():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    write_record(found, folder / FINDINGS_FILE)


def _replaced(tree: Any, old: str, new: str) -> Any:
    if isinstance(tree, dict):
        return {key.replace(old, new): _replaced(value, old, new) for key, value in tree.items()}
    if isinstance(tree, list):
        return [_replaced(one, old, new) for one in tree]
    return tree.replace(old, new) if isinstance(tree, str) else tree


def _with_password(stored: dict[str, Any], *, is_masked: bool) -> dict[str, Any]:
    if not (name := stored.get("password_env")):
        return stored
    if not (password := os.environ.get(name, "").strip()):
        raise ExploreError(f"the environment variable {name} is not set")
    change = (password, _MASK) if is_masked else (_MASK, password)
    return {key: value if key == "password_env" else _replaced(value, *change) for key, value in stored.items()}


def _unmasked(stored: Any) -> Any:
    return _with_password(stored, is_masked=False) if isinstance(stored, dict) else stored


def write_progress(progress: Progress, folder: Path) -> None:
    """Raises OSError."""
    stored = _with_password(progress.model_dump(mode="json"), is_masked=True)
    replace_file(folder / PROGRESS_FILE, json.dumps(stored).encode())


def unfinished(results: Path, url: str | None) -> tuple[Progress, Path]:
    """The newest exploration that has moves left, of that URL if one is given. Raises ExploreError."""
    for folder in reversed(run_folders(results) if results.is_dir() else []):
        progress = read_record(Progress, folder / PROGRESS_FILE, prepare=_unmasked)
        if progress and url in (None, progress.start):
            return progress, folder
    raise ExploreError(f"there is no unfinished exploration{f' of {url}' if url else ''} in {results}")
