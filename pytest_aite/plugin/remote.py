"""Carries screenshots, downloads and lock entries from an xdist worker that shares no folder with the controller."""

from __future__ import annotations

import base64
import contextlib

from pytest_aite.repair.adopting import LockAdopter
from pytest_aite.report.folders import is_artifact
from pytest_aite.report.terminal import Paths
from pytest_aite.results import TestResult


def files_of(result: TestResult, paths: Paths) -> dict[str, str]:
    """As plain text, since other plugins write reports as JSON.

    The report of an attempt that is repeated may be dropped, so they are those of all attempts.
    """
    files = {}

    def pack(path: str) -> str:
        with contextlib.suppress(OSError):
            files[path] = base64.b64encode((paths.run_folder / path).read_bytes()).decode()
        return path

    result.rename_files(pack)
    return files


class Receiver:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self.locks = LockAdopter(paths.root)

    def unpack(self, files: dict[str, str], result: TestResult) -> list[str]:
        """Gives the reason for each thing that cannot be kept."""
        troubles = []
        for name in filter(is_artifact, files):
            try:
                path = self._paths.run_folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(base64.b64decode(files[name]))
            except OSError as error:
                troubles.append(f"a file from the worker was not kept: {error.strerror}")
        return troubles + self.locks.add(result)
