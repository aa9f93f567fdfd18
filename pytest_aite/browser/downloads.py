"""Files that pages download."""

from __future__ import annotations

import contextlib
import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.browser import events
from pytest_aite.support.files import remove_file

_MEGABYTE = 2**20
_KEPT_FREE_BYTES = 10 * _MEGABYTE
"""So that the run's own results can still be written."""


@dataclass
class Download:
    name: str
    path: Path
    cancel: Callable[[], object]
    state: events.DownloadState = "running"
    size: int = 0
    """As announced, or as received if that is more."""
    refusal: str | None = None
    """Why we stopped it."""
    has_filled_disk: bool = False


class Downloads:
    def __init__(self, folder: Path, limit_mb: float = math.inf) -> None:
        """The limit is for all of them together."""
        self.folder, self.limit_mb = folder, limit_mb
        self.all: dict[str, Download] = {}
        self.of_step: list[Download] = []

    def begin(self, event: events.DownloadStarted) -> None:
        self.all[event.id] = Download(event.name, self.folder / event.id, event.cancel)
        self.of_step.append(self.all[event.id])

    def progress(self, event: events.DownloadProgressed) -> None:
        download = self.all.get(event.id)
        if not download:
            return
        if not download.refusal:
            download.state, download.size = event.state, max(event.total, event.received)
            self._judge(download, download.size - event.received)
            if download.refusal:
                download.state, download.size = "canceled", 0
                download.cancel()
        if download.refusal and event.state == "completed":
            remove_file(download.path)

    def _judge(self, download: Download, to_come: int) -> None:
        if sum(one.size for one in self.all.values()) > self.limit_mb * _MEGABYTE:
            download.refusal = f'a test may download {self.limit_mb} MB: raise "download_limit_mb" if it needs more'
        elif download.state != "completed":
            # The browser does not say why it broke a download off, and then removes what it had written.
            with contextlib.suppress(OSError):
                there = next(folder for folder in (self.folder, *self.folder.parents) if folder.exists())
                if shutil.disk_usage(there).free < to_come + _KEPT_FREE_BYTES:
                    download.refusal, download.has_filled_disk = "the disk for results has no space for it", True
