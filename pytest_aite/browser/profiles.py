"""A persistent profile's folder: who may use it, and what is noted about its session."""

from __future__ import annotations

import contextlib
import os
import socket
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from pytest_aite.browser.errors import LaunchError
from pytest_aite.support.files import replace_file
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import FileLock
from pytest_aite.support.system.host import IS_WINDOWS
from pytest_aite.support.versioned import StoredFileError, read_record

STATE_FILE = "aite-profile.json"
_LOCK_FILE = "aite.lock"
_SINGLETONS = ("SingletonLock", "SingletonSocket", "SingletonCookie")
_POLL_SECONDS = 0.05
_EXIT_SECONDS = 5.0
"""How long a Chrome whose runner has died may take to follow it."""


class ProfileState(BaseModel):
    """It holds no credential."""

    model_config = ConfigDict(extra="forbid", title="pytest-aite profile notes", use_attribute_docstrings=True)

    version: Literal[1] = 1
    session: Literal["signed in", "signed out", "wrong account"] | None = None
    """What `session-check` last found."""
    checked: datetime | None = None
    signed_in_by: str | None = None
    """The last run that ran the profile's `login`."""


class _Holder(BaseModel):
    pid: int
    host: str
    run: str


def read_state(folder: Path) -> ProfileState:
    """Raises LaunchError."""
    try:
        return read_record(ProfileState, folder / STATE_FILE) or ProfileState()
    except StoredFileError as error:
        raise LaunchError(f"{error}.", "Removing it signs nobody out.") from None


def update_state(folder: Path, **changes: object) -> None:
    """They are a convenience, so a full disk does not fail a test over them."""
    changes |= {"checked": datetime.now(UTC).replace(microsecond=0)} if "session" in changes else {}
    with contextlib.suppress(OSError):
        notes = read_state(folder).model_copy(update=changes)
        replace_file(folder / STATE_FILE, notes.model_dump_json(indent=1, exclude_none=True).encode())


def user_of(folder: Path) -> str | None:
    """The process that has the profile, if one does."""
    with contextlib.suppress(OSError), FileLock(folder / _LOCK_FILE) as lock:
        if not lock.acquire(shared=True, waits=False):
            return _in_words(_holder_of(folder))
    return _other_chrome(folder, _holder_of(folder))


class ProfileLock:
    """The sole use of a profile. The system drops it when this process ends, however that happens."""

    def __init__(self, name: str, folder: Path, run: str, patience: float = float("inf")) -> None:
        """It waits only for another process of the same run. Raises LaunchError."""
        self._name, self._folder = name, folder
        try:
            prepare_folder(name, folder)
            self._lock = FileLock(folder / _LOCK_FILE, creates=True, mode=0o600)
        except OSError as error:
            raise LaunchError(f'the folder of the profile "{name}" cannot be used: {error}') from None
        try:
            self._await_turn(run, patience)
            self._await_chrome(_holder_of(folder))
            os.ftruncate(self._lock.descriptor, 0)
            os.write(
                self._lock.descriptor,
                _Holder(pid=os.getpid(), host=socket.gethostname(), run=run).model_dump_json().encode(),
            )
            update_state(folder)
        except BaseException:
            self._lock.close()
            raise

    def release(self) -> None:
        os.ftruncate(self._lock.descriptor, 0)
        self._lock.close()

    def _await_turn(self, run: str, patience: float) -> None:
        began = heard = time.monotonic()
        while not self._lock.acquire(waits=False):
            holder, now = _holder_of(self._folder), time.monotonic()
            heard = now if holder and holder.run == run else heard
            # A new holder writes its name a moment after it has the lock, or once the last Chrome has gone.
            if now - heard > (1.0 if holder else _EXIT_SECONDS + 1) or now - began > patience:
                raise self._refusal(_in_words(holder))
            time.sleep(_POLL_SECONDS)

    def _await_chrome(self, dead_holder: _Holder | None) -> None:
        deadline = time.monotonic() + (_EXIT_SECONDS if dead_holder else 0)
        while user := _other_chrome(self._folder, dead_holder):
            if time.monotonic() >= deadline:
                raise self._refusal(user)
            time.sleep(_POLL_SECONDS)
        for name in _SINGLETONS:
            (self._folder / name).unlink(missing_ok=True)

    def _refusal(self, user: str) -> LaunchError:
        return LaunchError(f'the profile "{self._name}" is in use by {user}: wait for that to end, or close it')


def prepare_folder(name: str, folder: Path) -> None:
    """Makes it private, and keeps it out of git. Raises OSError or LaunchError."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    held = {path.name for path in folder.iterdir()}
    if held - {".gitignore", ".gitkeep", ".DS_Store"} and held.isdisjoint({_LOCK_FILE, "Local State", *_SINGLETONS}):
        raise LaunchError(f'{folder} holds other files, so it cannot be the profile "{name}": name an empty folder')
    native.make_private(folder)
    (folder / _LOCK_FILE).touch(mode=0o600)
    read_state(folder)
    if ".gitignore" not in held:
        (folder / ".gitignore").write_bytes(b"# This folder holds a signed-in session.\n*\n")


def _holder_of(folder: Path) -> _Holder | None:
    with contextlib.suppress(OSError, ValidationError):
        return _Holder.model_validate_json((folder / _LOCK_FILE).read_bytes())
    return None


def _in_words(holder: _Holder | None) -> str:
    if holder is None:
        return "another process"
    name = None
    # The system need not tell another process's name.
    with contextlib.suppress(OSError):
        name = _program_of(holder.pid) if holder.host == socket.gethostname() else f"on {holder.host}"
    return f"process {holder.pid}" + (f" ({name})" if name else "")


def _other_chrome(folder: Path, dead_holder: _Holder | None) -> str | None:
    """Chrome's own lock is a dangling link whose target is HOST-PID. On Windows it is a file that Chrome keeps open."""
    if IS_WINDOWS:
        return "another Chrome" if _is_kept_open(folder / "lockfile") else None
    try:
        host, _, pid = str((folder / "SingletonLock").readlink()).rpartition("-")
    except OSError:
        return None
    if host != socket.gethostname():
        # A container gets a new name at each start. If the lock was our runner's, it went with that.
        is_ours = dead_holder is not None and dead_holder.host == host
        return None if is_ours else f"process {pid} on {host} (if that has ended, remove {folder / 'SingletonLock'})"
    name = _program_of(int(pid), (folder / "SingletonLock").lstat().st_mtime) if pid.isdecimal() else None
    return name and f"process {pid} ({name})"


def _is_kept_open(file: Path) -> bool:
    try:
        file.open("r+b").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _program_of(pid: int, started_by: float = float("inf")) -> str | None:
    """One that started after the lock was made has only inherited the number."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess, ValueError, OverflowError):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= started_by + 2:
            return process.name()
    return None
