"""Reads a project's whole suite from a tree."""

from __future__ import annotations

import contextlib
import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.config import CONFIG_FILE, AiteConfig, ConfigError, load_config
from pytest_aite.guard.outlines import Outline, outlines_of
from pytest_aite.guard.trees import Tree
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.linker import Linker
from pytest_aite.language.source import encoding_of
from pytest_aite.repair.locks import SUFFIX, Entries, LockError, entries_in

# What pytest does not look into, unless it is told to.
_UNCOLLECTED = re.compile(
    r"(^|/)(\.|(build|dist|node_modules|venv|_darcs|CVS|\{arch\}|__pycache__|[^/]*\.egg)/)|^results/|(?i:\.draft\.aite$)"
)
_ENVIRONMENT = re.compile(r"(.+/)(?:pyvenv\.cfg|conda-meta/history)")


class _AnyProfile(Collection[str]):
    """Whether a profile exists is pytest's concern."""

    def __contains__(self, name: object) -> bool:
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


@dataclass
class Suite:
    tree: Tree
    files: list[str]
    config: AiteConfig = field(default_factory=AiteConfig)
    config_error: str | None = None
    outlines: list[Outline] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Scripts and locks, each with the cause."""

    @classmethod
    def of(cls, tree: Tree) -> Suite:
        suite = cls(tree, tree.files())
        suite._read_config()
        linker = Linker(tree.read, _AnyProfile())
        environments = tuple(found[1] for file in suite.files if (found := _ENVIRONMENT.fullmatch(file)))
        for file in suite.files:
            if file.lower().endswith(".aite") and not _UNCOLLECTED.search(file) and not file.startswith(environments):
                try:
                    suite.outlines += outlines_of(linker, linker.load_unchecked(file), suite._entries(file))
                except (ScriptError, OSError) as error:
                    suite.unreadable[file] = str(error).partition("\n")[0]
        return suite

    def files_under(self, folder: str) -> list[str]:
        """Also under a folder of that path in a project further down."""
        prefix = f"{posixpath.normpath(folder)}/".removeprefix("./")
        return [file for file in self.files if f"/{prefix}" in f"/{file}" and "__pycache__/" not in file]

    def text_of(self, file: str) -> str | bytes | None:
        """What an editor or git does to line ends and encodings is no change."""
        try:
            data = self.tree.read(file)
            return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data)))
        except UnicodeError:
            return data
        except OSError:
            return None

    def _entries(self, script: str) -> Entries:
        try:
            return entries_in(self.tree.read(script + SUFFIX), script + SUFFIX)
        except FileNotFoundError:
            pass
        except (LockError, OSError) as error:
            self.unreadable[script + SUFFIX] = str(error)
        return {}

    def _read_config(self) -> None:
        with tempfile.TemporaryDirectory(prefix="aite-") as folder:
            for name in (CONFIG_FILE, "pyproject.toml"):
                with contextlib.suppress(OSError):
                    Path(folder, name).write_bytes(self.tree.read(name))
            try:
                self.config = load_config(Path(folder))
            except ConfigError as error:
                self.config_error = str(error).replace(f"{folder}/", "")
