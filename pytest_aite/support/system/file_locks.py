"""Locks between threads and processes. The system releases one when its process ends, however that happens."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.support.errors import UserError
from pytest_aite.support.system import native


class FileLock:
    """Its methods raise OSError."""

    def __init__(self, path: Path, *, creates: bool = False, mode: int = 0o666) -> None:
        """With `creates` it is a file, which may also be written. Otherwise it may be a folder."""
        self.descriptor, self._close = native.open_lock(path, creates=creates, mode=mode)

    def acquire(self, *, shared: bool = False, waits: bool = True) -> bool:
        return native.lock(self.descriptor, shared=shared, waits=waits)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> FileLock:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextlib.contextmanager
def holding(path: Path, refusal: str | None = None) -> Iterator[None]:
    """Waits for whoever holds the lock, or with a `refusal` raises that. Raises UserError."""
    with contextlib.ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            is_held = stack.enter_context(FileLock(path, creates=True)).acquire(waits=refusal is None)
        except OSError as error:
            raise UserError(f"{path} cannot be written: {error.strerror}") from None
        if not is_held:
            raise UserError(refusal)
        yield
