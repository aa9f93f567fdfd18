"""Carries pictures, downloads and lock entries from an xdist worker that shares no folder with the controller."""

from __future__ import annotations

import base64
import contextlib
import os
from collections import defaultdict
from pathlib import Path
from typing import TypedDict

from pytest_aite.repair.buffer import LockBuffer
from pytest_aite.repair.locks import Entries, Entry, LockError, LockStore
from pytest_aite.report.folders import is_artifact
from pytest_aite.report.terminal import Paths
from pytest_aite.results import TestResult


class Parcel(TypedDict):
    """Plain text, since other plugins write reports as JSON."""

    files: dict[str, str]
    locks: dict[str, dict[str, str]]


class Sender:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._locks: defaultdict[str, Entries] = defaultdict(dict)

    def note_entries(self, lock: Path, fresh: Entries) -> None:
        # A store that keeps its locks in no file is the same for all workers.
        if lock.is_file():
            self._locks[os.path.relpath(lock, self._paths.root)] |= fresh

    def parcel(self, result: TestResult) -> Parcel:
        """The report of an attempt that is repeated may be dropped, so each parcel holds what all attempts made."""
        files = {}

        def pack(path: str) -> str:
            with contextlib.suppress(OSError):
                files[path] = base64.b64encode((self._paths.run_folder / path).read_bytes()).decode()
            return path

        result.rename_files(pack)
        locks = {
            lock: {key: entry.model_dump_json(exclude_defaults=True) for key, entry in entries.items()}
            for lock, entries in self._locks.items()
        }
        return {"files": files, "locks": locks}

    def forget(self) -> None:
        self._locks.clear()


class _AtOwnPath(LockStore):
    def path_for(self, script: Path) -> Path:
        return script


class Receiver:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self.locks = LockBuffer(_AtOwnPath())

    def unpack(self, parcel: Parcel) -> list[str]:
        """Gives the reason for each thing that cannot be kept."""
        troubles = []
        for name in filter(is_artifact, parcel["files"]):
            try:
                path = self._paths.run_folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(base64.b64decode(parcel["files"][name]))
            except OSError as error:
                troubles.append(f"a file from the worker was not kept: {error.strerror}")
        for name, entries in parcel["locks"].items():
            path = Path(os.path.normpath(self._paths.root / name))
            try:
                if not path.is_relative_to(self._paths.root):
                    raise LockError(f"{name} lies outside the rootdir, and so is written on the worker alone")
                self.locks.add(path, {key: Entry.model_validate_json(text) for key, text in entries.items()})
            except LockError as error:
                troubles.append(str(error))
        return troubles
