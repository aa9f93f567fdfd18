"""Writes one user's frames, on a thread of its own so that a slow disk never holds up the test."""

from __future__ import annotations

import contextlib
import queue
import threading
from pathlib import Path

_MAX_WAITING = 60


class FrameWriter:
    def __init__(self, take: Path, folder: str) -> None:
        self.stills: list[tuple[float, str]] = []
        """The time and the file of each frame that has been written."""
        self.dropped = 0
        self.error: OSError | None = None
        self._take, self._folder = take, folder
        self._waiting: queue.Queue[tuple[float, bytes] | None] = queue.Queue(_MAX_WAITING)
        self._writer = threading.Thread(target=self._write, name="pytest-aite-reel", daemon=True)
        self._writer.start()

    def add(self, at: float, jpeg: bytes) -> None:
        """When the queue is full its oldest frame goes, since the newest may be the last for a long time."""
        while True:
            try:
                self._waiting.put_nowait((at, jpeg))
                return
            except queue.Full:
                with contextlib.suppress(queue.Empty):
                    self._waiting.get_nowait()
                    self.dropped += 1

    def close(self) -> None:
        if self._writer.is_alive():
            self._waiting.put(None)
            self._writer.join()

    def _write(self) -> None:
        while frame := self._waiting.get():
            file = f"{self._folder}/{len(self.stills) + 1:06}.jpg"
            try:
                if not self.error:
                    (self._take / self._folder).mkdir(parents=True, exist_ok=True)
                    (self._take / file).write_bytes(frame[1])
                    self.stills.append((frame[0], file))
            except OSError as error:
                self.error = error
