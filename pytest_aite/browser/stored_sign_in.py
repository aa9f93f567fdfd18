"""The signed-in state that a profile's `login` has left, in the profile's private folder."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pytest_aite.browser.context_copy import ContextCopy
from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.profiles import prepare_folder
from pytest_aite.browser.session_probe import SessionProbe
from pytest_aite.support.system.file_locks import FileLock
from pytest_aite.support.versioned import StoredFileError, read_record, write_record

_LOCK_FILE = "aite-sign-in.lock"
_MAX_RUNS = 10


class StoredSignIn(BaseModel):
    model_config = ConfigDict(extra="forbid", title="pytest-aite signed-in state", use_attribute_docstrings=True)

    version: Literal[1] = 1
    key: str = ""
    """A digest of the login, its variables and the base URL. The state is not used once they have changed."""
    id: str = ""
    """New for each sign-in."""
    state: ContextCopy | None = None
    url: str = ""
    """The page on which the login ended."""
    confirmed_in: list[str] = []
    """The runs that have found it signed in, since a test last gave cause for doubt."""
    confirmed_before_failure: list[str] = []
    """Those for which the only cause for doubt is a failed test. That is no reason to sign in again."""
    is_confirmable: bool | None = None
    """Whether that page and the login's closing checks tell a guest from this user. If not, doubt means a new login."""
    probe: SessionProbe | None = None
    """A request for that page, if its status alone tells a guest from this user. It is sent after each test."""
    run: str = ""
    """The one that last ran the login."""
    failure: str | None = None
    """Why that failed. The same run does not try again."""
    obstacle: str | None = None
    """Why the state cannot be copied. Each test then signs in by itself."""

    def confirm(self, run: str) -> None:
        self.confirmed_in = [*self.confirmed_in, run][-_MAX_RUNS:]


@contextlib.contextmanager
def stored_sign_in(name: str, folder: Path, kind: str = "") -> Iterator[StoredSignIn]:
    """For this process alone. Changes to it are written at the end. Each `kind` has its own. Raises LaunchError."""
    path = folder / f"aite-sign-in{kind and '-'}{kind}.json"
    with contextlib.ExitStack() as stack:
        try:
            prepare_folder(name, folder)
            stack.enter_context(FileLock(folder / _LOCK_FILE, creates=True, mode=0o600)).acquire()
            # It is empty from its creation until its first write, which keeps its mode.
            path.touch(mode=0o600)
            stored = (read_record(StoredSignIn, path) if path.stat().st_size else None) or StoredSignIn()
        except OSError as error:
            raise LaunchError(f'the folder of the profile "{name}" cannot be used: {error}') from None
        except StoredFileError as error:
            raise LaunchError(f"{error}.", "Remove it, and the next test signs in again.") from None
        before = stored.model_copy()
        yield stored
        try:
            if stored != before:
                write_record(stored, path)
        except StoredFileError as error:
            raise LaunchError(f"{error}.") from None
