"""The allow-list: which checks have been reviewed, each with the hash of what was read."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pytest_aite.support.files import replace_file
from pytest_aite.support.text import did_you_mean, encoding_of, quote
from pytest_aite.support.versioned import StoredFileError, read_record

ALLOW_LIST = "allowed.json"
MAX_CHECK_BYTES = 1024 * 1024
_NAME = re.compile(r"\w[\w-]*")


class Refusal(Exception):
    """The message names the cause, and the cure."""


class AllowList(BaseModel):
    model_config = ConfigDict(extra="forbid", title="pytest-aite allowed checks", use_attribute_docstrings=True)

    version: Literal[1] = 1
    checks: dict[str, str] = {}
    """By name, the SHA-256 of each file as UTF-8 with line feeds."""


@dataclass(frozen=True)
class CheckRegistry:
    root: Path
    folder: str
    """From the root."""

    @property
    def path(self) -> Path:
        return Path(os.path.normpath(self.root.resolve() / self.folder))

    def file_of(self, name: str) -> str:
        return f"{self.folder}/{name}.py"

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("*.py"))

    def allowed_names(self) -> list[str]:
        try:
            return [name for name in self.names() if name in self._list().checks]
        except Refusal:
            return []

    def reviewed_source(self, name: str) -> bytes:
        """Raises Refusal."""
        source, listed = self._read(name), self._list().checks.get(name)
        if listed != hashlib.sha256(source).hexdigest():
            state = "has changed since it was allowed" if listed else "is not on the allow-list"
            raise Refusal(f"{self.file_of(name)} {state}: review it, then run aite checks allow {name}")
        return source

    def allow(self, names: list[str]) -> None:
        """All or none. Raises Refusal."""
        hashes = self._list().checks | {name: hashlib.sha256(self._read(name)).hexdigest() for name in names}
        text = AllowList(checks=dict(sorted(hashes.items()))).model_dump_json(indent=1) + "\n"
        try:
            replace_file(self.path / ALLOW_LIST, text.encode())
        except OSError as error:
            raise Refusal(f"the allow-list cannot be written: {error}") from None

    def _read(self, name: str) -> bytes:
        """What an editor or git does to line ends and encodings is no change."""
        if not _NAME.fullmatch(name):
            raise Refusal(f"{quote(name)} is not a check's name: give the name of a file in {self.folder}, without .py")
        path, file = self.path / f"{name}.py", self.file_of(name)
        try:
            if not path.resolve().is_relative_to(self.path):
                raise Refusal(f"{file} is a link that leads out of {self.folder}")
            if not path.is_file():
                raise Refusal(
                    f"there is no check {file}" + (f": {hint}" if (hint := did_you_mean(name, self.names())) else "")
                )
            with path.open("rb") as opened:
                data = opened.read(MAX_CHECK_BYTES + 1)
            if len(data) > MAX_CHECK_BYTES:
                raise Refusal(f"{file} is over the limit of 1 MB")
            if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                data = data.decode(encoding_of(data)).encode()
        except (OSError, RuntimeError, ValueError) as error:
            raise Refusal(f"{file} cannot be read: {error}") from None
        return re.sub(rb"\r\n?", b"\n", data)

    def _list(self) -> AllowList:
        try:
            return read_record(AllowList, self.path / ALLOW_LIST, f"{self.folder}/{ALLOW_LIST}") or AllowList()
        except StoredFileError as error:
            raise Refusal(error) from None
