"""A browser that is installed as a snap has a /tmp of its own, and sees little but the home folder."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

_WRAPPED = re.compile(rb"^[ \t]*exec\b.*(?:/snap/bin/|\bsnap run )([a-z0-9][\w-]*)", re.MULTILINE)
_MAX_WRAPPER_BYTES = 65_536
_MAX_LINKS = 40


@dataclass(frozen=True)
class Snap:
    name: str

    @property
    def folder(self) -> Path:
        """Both the snap and we can write here."""
        return Path.home() / "snap" / self.name / "common"

    def can_reach(self, path: Path) -> bool:
        path, home = path.resolve(), Path.home().resolve()
        if path.is_relative_to(self.folder.resolve()):
            return True
        first = "".join(path.relative_to(home).parts[:1]) if path.is_relative_to(home) else None
        return first is not None and first != "snap" and not first.startswith(".")


def snap_of(program: str) -> Snap | None:
    """A snap's command is a link to `snap` itself. Ubuntu's chromium-browser is a script that starts that link."""
    path = Path(program)
    with contextlib.suppress(OSError):
        for _ in range(_MAX_LINKS):
            if not path.is_symlink():
                break
            name, path = path.name, path.parent / path.readlink()
            if path.name == "snap":
                return Snap(name.partition(".")[0])
        with path.open("rb") as file:
            if file.read(2) == b"#!" and (found := _WRAPPED.search(file.read(_MAX_WRAPPER_BYTES))):
                return Snap(found[1].decode())
    return None
