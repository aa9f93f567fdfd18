"""Reads a project's whole suite from a tree."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.config import CONFIG_FILE, AiteConfig, ConfigError, load_config
from pytest_aite.config.discovery import LOCK_SUFFIX
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.linker import Linker
from pytest_aite.repair.locks import Entries, LockError, entries_in
from pytest_aite.tools.guard.files import Files
from pytest_aite.tools.guard.outlines import Outline, outlines_of
from pytest_aite.tools.guard.trees import Tree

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
    files: Files
    config: AiteConfig = field(default_factory=AiteConfig)
    config_error: str | None = None
    outlines: list[Outline] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Scripts and locks, each with the cause."""

    @classmethod
    def of(cls, tree: Tree) -> Suite:
        files = Files(tree)
        suite = cls(files)
        suite._read_config()
        files.note_checks(suite.config.checks)
        linker = Linker(tree.read, _AnyProfile(), suite.config.variants)
        environments = tuple(found[1] for file in files.own if (found := _ENVIRONMENT.fullmatch(file)))
        scripts = [
            file
            for file in files.own
            if file.lower().endswith(".aite") and not _UNCOLLECTED.search(file) and not file.startswith(environments)
        ]
        for file in dict.fromkeys([*scripts, *filter(files.has, suite.logins)]):
            try:
                suite.outlines += outlines_of(linker, linker.load_unchecked(file), suite._entries(file), files)
            except (ScriptError, OSError) as error:
                suite.unreadable[file] = str(error).partition("\n")[0]
        return suite

    @property
    def logins(self) -> list[str]:
        return [posixpath.normpath(profile.login) for profile in self.config.profiles.values() if profile.login]

    def _entries(self, script: str) -> Entries:
        try:
            return entries_in(self.files.tree.read(script + LOCK_SUFFIX), script + LOCK_SUFFIX)
        except FileNotFoundError:
            pass
        except (LockError, OSError) as error:
            self.unreadable[script + LOCK_SUFFIX] = str(error)
        return {}

    def _read_config(self) -> None:
        try:
            self.config = self._loaded([])
            if included := [posixpath.normpath(name) for name in self.config.include]:
                self.config = self._loaded([name for name in included if self.files.has(name)])
        except ConfigError as error:
            self.config_error = str(error)

    def _loaded(self, included: list[str]) -> AiteConfig:
        """Raises ConfigError."""
        with tempfile.TemporaryDirectory(prefix="aite-") as temporary:
            # Deep enough for an included file that lies above the project.
            folder = Path(temporary, *["project"] * max((name.count("../") for name in included), default=0))
            folder.mkdir(parents=True, exist_ok=True)
            for name in (CONFIG_FILE, "pyproject.toml", *included):
                with contextlib.suppress(OSError):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(self.files.tree.read(name))
            prefix = f"{folder}{os.sep}"
            try:
                config = load_config(folder)
            except ConfigError as error:
                raise ConfigError(str(error).replace(prefix, "")) from None
        programs = {"chrome": config.chrome, "firefox": config.firefox}
        return config.model_copy(update={key: path and path.removeprefix(prefix) for key, path in programs.items()})
