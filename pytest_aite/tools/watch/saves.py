"""Tells which files have been saved."""

from __future__ import annotations

import contextlib
import os
import queue
from collections.abc import Collection, Generator
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from pytest_aite.support.errors import UserError

_QUIET_SECONDS = 0.03
"""An editor may save in several steps."""
_IDLE_SECONDS = 0.15
_MAX_EVENTS = 10_000
_SAVES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class _SaveQueue(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.paths = queue.SimpleQueue[Path]()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            self.paths.put(Path(os.fsdecode(path)))


def saves_under(folders: Collection[Path]) -> Generator[set[Path]]:
    """An empty set comes once it is watching, and after each moment without a change. Raises UserError."""
    observer, saves = Observer(), _SaveQueue()
    for folder in (one for one in folders if not any(above in folders for above in one.parents)):
        observer.schedule(saves, str(folder), recursive=True, event_filter=_SAVES)
    try:
        observer.start()
    except OSError as error:
        raise UserError(f"the files cannot be watched: {error}") from None
    try:
        yield set()
        while True:
            batch = set[Path]()
            with contextlib.suppress(queue.Empty):
                for _ in range(_MAX_EVENTS):
                    batch.add(saves.paths.get(timeout=_QUIET_SECONDS if batch else _IDLE_SECONDS))
            yield batch
    finally:
        observer.stop()
