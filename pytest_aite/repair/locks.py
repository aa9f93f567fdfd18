"""Lock files: `NAME.aite.lock.json` beside each script."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pytest_aite.config.discovery import LOCK_SUFFIX
from pytest_aite.results.fingerprints import Entry
from pytest_aite.support.files import replace_file
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import FileLock
from pytest_aite.support.text import encoding_of, refuse_half_characters
from pytest_aite.support.versioned import StoredFileError, parse_record

MAX_LOCK_BYTES = 50 * 1024 * 1024


class LockError(Exception):
    """The lock cannot be read or written. The file is as it was."""


class Lock(BaseModel):
    model_config = ConfigDict(extra="forbid", title="pytest-aite lock file")

    version: Literal[1]
    targets: dict[str, Entry]


Entries = dict[str, Entry]


def script_of(lock: Path) -> Path:
    return lock.with_name(re.sub(f"(?i){re.escape(LOCK_SUFFIX)}$", "", lock.name))


class LockStore:
    """Subclass it, and override `path_for`, to keep locks elsewhere."""

    def path_for(self, script: Path) -> Path:
        return script.with_name(script.name + LOCK_SUFFIX)

    def read(self, script: Path) -> Entries:
        """Raises LockError."""
        path = self.path_for(script)
        try:
            with native.retry_while_open(lambda: path.open("rb")) as file:
                data = file.read(MAX_LOCK_BYTES + 1)
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise LockError(f"{path.name} cannot be read: {error.strerror}") from None
        return entries_in(data, path.name)

    def update(self, script: Path, change: Callable[[Entries], Entries]) -> None:
        """Applies the change to what the file holds now, so that no other process's entries are lost."""
        path = self.path_for(script)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # The folder is what is locked, since the file is replaced and a second file would be litter.
            with FileLock(path.parent) as folder:
                folder.acquire()
                before = self.read(script)
                after = change(dict(before))
                if after == before:
                    return
                if after:
                    replace_file(path, _serialise(after), is_only_writer=True)
                else:
                    native.retry_while_open(path.unlink)
        except OSError as error:
            raise LockError(f"{path.name} cannot be written: {error.strerror}") from None


def entries_in(data: bytes, name: str) -> Entries:
    """Raises LockError."""
    try:
        return dict(_parse(data, name))
    except StoredFileError as error:
        raise LockError(error) from None
    except (ValueError, RecursionError) as error:
        raise LockError(f"{name} cannot be read: {error}") from None


@functools.lru_cache(maxsize=1)  # Each of a script's tests reads the same lock.
def _parse(data: bytes, name: str) -> Entries:
    if len(data) > MAX_LOCK_BYTES:
        raise ValueError("it is over the limit of 50 MB")
    text = data.decode(encoding_of(data))
    if conflict := re.search(r"^(<{7}|>{7}) ", text, re.MULTILINE):
        raise ValueError(f"it has a merge conflict at line {text.count(chr(10), 0, conflict.start()) + 1}")
    if not text.strip():
        raise ValueError("it is empty")
    refuse_half_characters(json.loads(text))
    return parse_record(Lock, data, name).targets


def _serialise(entries: Entries) -> bytes:
    lock = Lock(version=1, targets=dict(sorted(entries.items())))
    return (lock.model_dump_json(indent=1, exclude_defaults=True) + "\n").encode()
