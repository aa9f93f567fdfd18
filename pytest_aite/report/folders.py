"""The runs' folders in a results folder, and the files in them that results name."""

from __future__ import annotations

import contextlib
import re
import shutil
from pathlib import Path

from pytest_aite.report.latest import own_folder
from pytest_aite.support.run_ids import start_of
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import FileLock

DEFAULT_KEEP_RUNS = 50
LAST_PASSES = ".last-pass"
"""The folder, beside those of the runs, that holds a record of each test's last pass."""
_PRUNABLE = ".prunable"
"""Marks a run that the default limit counts. Runs that were made when the default was to keep all lack it."""
_OURS = re.compile(
    r"(run|manifest)\.json|(report|index)\.html|shots|downloads|videos|traces|.*\.(partial|prunable|DS_Store)"
)
_ARTIFACT = re.compile(r"(shots|downloads|videos|traces)/[\w-][\w.-]*/[\w-][\w.-]*")


def is_artifact(path: str) -> bool:
    """A result may come from elsewhere, and its paths must not lead out of the run's folder."""
    return _ARTIFACT.fullmatch(path) is not None


def run_folders(results: Path) -> list[Path]:
    """The oldest first."""
    folders = (one for one in results.iterdir() if start_of(one.name) and one.is_dir() and not native.is_link(one))
    return sorted(folders, key=lambda folder: (start_of(folder.name), folder.stat().st_mtime_ns))


def hold(folder: Path) -> FileLock:
    """Makes a run's folder. Until the lock is closed no other run prunes it. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder)
    # Some network file systems have no locks.
    with contextlib.suppress(OSError):
        lock.acquire(shared=True)
    return lock


def mark_prunable(folder: Path) -> None:
    with contextlib.suppress(OSError):
        (folder / _PRUNABLE).touch()


def prune(current: Path, keep: int | None) -> None:
    """Keeps the current run and the newest others. One with a verdict or a user's file stays too. Raises OSError."""
    others = [folder for folder in run_folders(current.parent) if folder != current]
    if keep is None:
        keep, others = DEFAULT_KEEP_RUNS, [folder for folder in others if (folder / _PRUNABLE).exists()]
    for folder in others[: max(0, len(others) - (keep - 1))]:
        with contextlib.suppress(FileNotFoundError):
            _remove(folder)


def _remove(folder: Path) -> None:
    with FileLock(folder) as lock:
        if not lock.acquire(waits=False):
            return
        is_latest = own_folder(folder.with_name("latest")) == folder.resolve()
        if not is_latest and all(_OURS.fullmatch(entry.name) for entry in folder.iterdir()):
            shutil.rmtree(folder)
