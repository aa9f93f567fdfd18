"""pywin32 raises an error of its own, and callers expect OSError."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import contextlib
from collections.abc import Iterator

import pywintypes


@contextlib.contextmanager
def as_os_errors() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(0, error.strerror, None, error.winerror) from None
