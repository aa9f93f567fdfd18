"""`latest` in a results folder: a link to the newest run, or a copy of it on a file system that has no links."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.support.run_ids import start_of
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import FileLock

_COPY_OF = ".copy-of"
"""In a copy, the file that holds the name of the run's own folder."""


def point_latest_at(folder: Path) -> None:
    """Raises OSError."""
    latest = folder.with_name("latest")
    with _alone_in(folder.parent):
        if (latest / _COPY_OF).is_file():
            native.remove_folder(latest)
        elif latest.is_dir() and not native.is_link(latest):
            # A CI cache or an archive may have turned the link into a copy of the folder.
            latest.rename(folder.with_name(f"latest-before-{folder.name}"))
        try:
            native.link_folder(latest, folder)
        except OSError:
            # Copying through an earlier link would overwrite that run.
            if native.is_link(latest):
                raise
            latest.mkdir(exist_ok=True)
            (latest / _COPY_OF).write_bytes(os.fsencode(folder.name))
            shutil.copytree(folder, latest, dirs_exist_ok=True, copy_function=shutil.copyfile)


def update_copy(file: Path) -> None:
    """For a file in a run's folder that has been written since `point_latest_at`. Raises OSError."""
    latest = file.parent.with_name("latest")
    if _original_of(latest) == file.parent:
        with _alone_in(latest.parent):
            # Another run may have ended meanwhile.
            if _original_of(latest) == file.parent:
                shutil.copyfile(file, latest / file.name)


def own_folder(folder: Path) -> Path:
    """The run's own, if this is `latest`."""
    return (_original_of(folder) or folder).resolve()


@contextlib.contextmanager
def _alone_in(results: Path) -> Iterator[None]:
    with FileLock(results) as lock:
        # Some network file systems have no locks.
        with contextlib.suppress(OSError):
            lock.acquire()
        yield


def _original_of(folder: Path) -> Path | None:
    with contextlib.suppress(OSError):
        name = os.fsdecode((folder / _COPY_OF).read_bytes())
        if start_of(name) and folder.with_name(name).is_dir():
            return folder.with_name(name)
    return None
