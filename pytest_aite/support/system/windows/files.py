"""Locks, links and access rights on Windows."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import _winapi
import contextlib
import hashlib
import msvcrt
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

import pywintypes
import win32api
import win32con
import win32file
import win32security
import winerror

from pytest_aite.support.system.windows.errors import as_os_errors

T = TypeVar("T")

_POLL_SECONDS = 0.01
_BUSY_SECONDS = 2.0
_LOCKED_AT = 1 << 30
"""The upper half of the locked byte's offset. It is past any file's end, since nobody else could read a locked byte."""


def open_lock(path: Path, *, creates: bool, mode: int) -> tuple[int, Callable[[], None]]:
    if not path.is_dir():
        descriptor = os.open(path, os.O_BINARY | (os.O_RDWR | os.O_CREAT if creates else os.O_RDONLY), mode)
        return descriptor, lambda: os.close(descriptor)
    # A folder cannot be locked, and an open file in it would keep it from being removed.
    name = hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:32]
    file = Path(tempfile.gettempdir(), f"aite-lock-{name}")
    descriptor = retry_while_open(lambda: os.open(file, os.O_RDWR | os.O_CREAT))

    def close() -> None:
        os.close(descriptor)
        # This fails while anyone else has it open, so no two processes can lock different files of one name.
        with contextlib.suppress(OSError):
            file.unlink()

    return descriptor, close


def lock(descriptor: int, *, shared: bool = False, waits: bool = True) -> bool:
    # Ctrl-C would not end a wait inside LockFileEx.
    flags = win32con.LOCKFILE_FAIL_IMMEDIATELY | (0 if shared else win32con.LOCKFILE_EXCLUSIVE_LOCK)
    place = pywintypes.OVERLAPPED()
    place.OffsetHigh = _LOCKED_AT
    while True:
        try:
            with as_os_errors():
                win32file.LockFileEx(msvcrt.get_osfhandle(descriptor), flags, 1, 0, place)
            return True
        except OSError as error:
            if error.winerror != winerror.ERROR_LOCK_VIOLATION:
                raise
        if not waits:
            return False
        time.sleep(_POLL_SECONDS)


def retry_while_open(call: Callable[[], T]) -> T:
    """A file cannot be replaced or removed while a reader or a virus scanner has it open, nor opened meanwhile."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):
            return call()
        time.sleep(_POLL_SECONDS)
    return call()


def remove_folder(folder: Path) -> None:
    def make_writable(_: object, path: str, __: object) -> None:
        with contextlib.suppress(OSError):
            Path(path).chmod(stat.S_IWRITE)

    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        shutil.rmtree(folder, onerror=make_writable)
        if not os.path.lexists(folder) or time.monotonic() > deadline:
            return
        time.sleep(_POLL_SECONDS)


def make_private(folder: Path) -> None:
    security: Any = win32security
    part, revision = security.DACL_SECURITY_INFORMATION, security.SDDL_REVISION_1

    def entries_of(descriptor: object) -> str:
        text: str = security.ConvertSecurityDescriptorToStringSecurityDescriptor(descriptor, revision, part)
        return text.partition("(")[2]

    with as_os_errors():
        token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
        user = security.ConvertSidToStringSid(security.GetTokenInformation(token, security.TokenUser)[0])
        # Full access for the system and this user, handed down to all inside, and nothing from the parent.
        rules = f"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;{user})"
        wanted = security.ConvertStringSecurityDescriptorToSecurityDescriptor(rules, revision)
        # Setting it visits each of a profile's thousands of files.
        if entries_of(security.GetNamedSecurityInfo(str(folder), security.SE_FILE_OBJECT, part)) != entries_of(wanted):
            parts, entries = part | security.PROTECTED_DACL_SECURITY_INFORMATION, wanted.GetSecurityDescriptorDacl()
            security.SetNamedSecurityInfo(str(folder), security.SE_FILE_OBJECT, parts, None, None, entries, None)


def give_to_owner_of(path: Path, original: Path) -> None:
    """A new file has its folder's access rights, whoever writes it."""


def link_folder(link: Path, sibling: Path) -> None:
    """A junction, since a symbolic link needs a privilege."""
    partial = link.with_name(f".{link.name}-{os.getpid()}")
    try:
        _winapi.CreateJunction(str(sibling.absolute()), str(partial.absolute()))
        # No folder can be moved over another.
        retry_while_open(lambda: link.unlink(missing_ok=True))
        retry_while_open(lambda: partial.rename(link))
    finally:
        with contextlib.suppress(FileNotFoundError):
            partial.rmdir()


def link_file(link: Path, target: Path) -> None:
    """A copy, since a symbolic link needs a privilege."""
    shutil.copyfile(target, link)


def is_link(path: Path) -> bool:
    with contextlib.suppress(FileNotFoundError):
        return path.lstat().st_reparse_tag in (stat.IO_REPARSE_TAG_MOUNT_POINT, stat.IO_REPARSE_TAG_SYMLINK)
    return False


def read_at(file: IO[bytes], offset: int, size: int) -> bytes:
    # A second handle has a position of its own. `open` would be refused a file that is deleted when it is closed.
    sharing = win32con.FILE_SHARE_READ | win32con.FILE_SHARE_WRITE | win32con.FILE_SHARE_DELETE
    with as_os_errors():
        handle: Any = win32file.CreateFile(
            file.name, win32con.GENERIC_READ, sharing, None, win32con.OPEN_EXISTING, 0, None
        )
    with os.fdopen(msvcrt.open_osfhandle(handle.Detach(), os.O_RDONLY), "rb") as reader:
        reader.seek(offset)
        return bytes(reader.read(size))
