"""A project's files, as they are in the working tree or were in a git revision. Paths are from the project's root."""

from __future__ import annotations

import os
import posixpath
import subprocess
from pathlib import Path
from typing import Protocol

_MAX_BYTES = 50 * 1024 * 1024 + 1
"""Past the limit of a script and of a lock, whose readers then refuse it."""
_SUBMODULE = "160000"


class GitError(Exception):
    """The message names the cause."""


class Tree(Protocol):
    submodules: dict[str, str]
    """Each with its commit. Their files are neither listed nor read."""

    def files(self) -> list[str]:
        """The whole repository's. Those outside the project begin with `../`."""

    def read(self, path: str, *, is_whole: bool = False) -> bytes:
        """Raises OSError."""


def _git(root: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    except OSError as error:
        raise GitError(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return os.fsdecode(done.stdout)


def top_of(folder: Path) -> Path:
    return Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))


def _listing(root: Path, *command: str) -> list[tuple[list[str], str]]:
    """Each file's path, after what git says of it."""
    top = _git(root, "rev-parse", "--show-cdup").strip() or "."
    rows = (row.partition("\t") for row in _git(root, *command, "--", top).split("\0") if row)
    return [(facts.split(), name) for facts, _, name in rows]


def changes_since(root: Path, revision: str) -> str:
    return _git(
        root, "diff", "--no-color", "--no-ext-diff", "--relative", "--stat", "-p", "--end-of-options", revision, "--"
    )


class WorkingTree:
    """What git has or would take. An ignored file would not reach CI."""

    def __init__(self, root: Path) -> None:
        self._root, self._staged = root, _listing(root, "ls-files", "-z", "--stage")
        self.submodules = {name: facts[1] for facts, name in self._staged if facts[0] == _SUBMODULE}

    def files(self) -> list[str]:
        others = _git(self._root, "ls-files", "-z", "--others", "--exclude-standard", "--", ":/").split("\0")
        names = {*others, *(name for _, name in self._staged)}
        return sorted(name for name in names if name and os.path.lexists(self._root / name))

    def read(self, path: str, *, is_whole: bool = False) -> bytes:
        if posixpath.normpath(path).startswith(tuple(f"{name}/" for name in self.submodules)):
            raise FileNotFoundError("it is in a submodule")
        file = Path(os.path.normpath(self._root / path))
        if file.exists() and not file.is_file():
            raise OSError("it is not a file")
        with file.open("rb") as opened:
            return opened.read(-1 if is_whole else _MAX_BYTES)


class Revision:
    def __init__(self, root: Path, name: str) -> None:
        self._root, self._prefix = root, _git(root, "rev-parse", "--show-prefix").removesuffix("\n")
        try:
            self.commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
        except GitError:
            raise GitError(f'git knows no revision "{name}". In a shallow clone, fetch it first') from None
        self._entries = _listing(root, "ls-tree", "-rz", self.commit)
        self.submodules = {name: facts[2] for facts, name in self._entries if facts[0] == _SUBMODULE}
        command = ["git", "cat-file", "--batch", "--follow-symlinks"]
        self._reader = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def files(self) -> list[str]:
        return [name for _, name in self._entries]

    def read(self, path: str, *, is_whole: bool = False) -> bytes:
        asking, answers = self._reader.stdin, self._reader.stdout
        assert asking
        assert answers
        whole = posixpath.normpath(self._prefix + path)
        if whole.startswith(("../", "/")) or "\n" in whole or "\0" in whole:
            raise FileNotFoundError("it is not in the repository")
        asking.write(os.fsencode(f"{self.commit}:{whole}\n"))
        asking.flush()
        if not (header := answers.readline().split()):
            raise GitError(f"git could not read {path}")
        # A link that leads nowhere has a size and a body too.
        data = answers.read(int(header[-1]) + 1)[:-1] if header[-1].isdigit() else b""
        if header[-2] != b"blob" or not header[-1].isdigit():
            raise FileNotFoundError("there is no such file")
        return data if is_whole else data[:_MAX_BYTES]

    def is_ancestor_of_head(self) -> bool:
        return not _git(self._root, "rev-list", "-1", f"HEAD..{self.commit}")

    def close(self) -> None:
        self._reader.communicate()
