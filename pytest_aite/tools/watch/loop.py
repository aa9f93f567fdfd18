"""Waits for files to be saved, and has the tests that they affect run again."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config.loading import CONFIG_FILE
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import say
from pytest_aite.tools.watch.dependencies import Dependencies
from pytest_aite.tools.watch.saves import saves_under

_MAX_RUNS_IN_A_ROW = 5
"""Each of which a change of the app has started that came during the one before."""
_MAX_NAMED = 3
_IGNORED = re.compile(
    r"""^(\.(git|hg|svn|aite|tox|venv|idea|hypothesis|\w+_cache|DS_Store|\#.*)|__pycache__|node_modules|pytest-cache-.*)$
    | (~|\.(sw.|tmp|___jb_\w+))$
    | (\.(sqlite3?|db|log|partial|baselines|lock\.json)|-(journal|wal|shm))$""",
    re.VERBOSE,
)
"""The files and folders of tools, of editors, and of the runs themselves."""
_OF_PYTEST = ("conftest.py", "pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class NextRun:
    saved: set[Path] | None
    """None for all the selected tests."""
    is_app_changed: bool = False


class PythonChanged(Exception):
    """Code that this process has imported is out of date."""


@dataclass
class Watcher:
    root: Path
    app_paths: Sequence[Path]
    dependencies: Dependencies
    run_tests: Callable[[NextRun], Path | None]
    """Gives the results folder."""
    _results: Path | None = None

    def watch(self) -> None:
        """Until Ctrl-C. Raises PythonChanged or UserError."""
        # An editor may put a new file in the place of the old, so it is the folder that is watched.
        batches = saves_under({self.root, *(path if path.is_dir() else path.parent for path in self.app_paths)})
        # What is saved during the first run is then not missed.
        next(batches)
        self._run(NextRun(None))
        runs_in_a_row, is_run_owed = 0, False
        for batch in batches:
            saved = set(filter(self._is_source, batch))
            if not (rerun := self._rerun_for(saved)):
                runs_in_a_row *= bool(saved)
                continue
            # An editor's temporary files have gone again.
            names = sorted(relative_path(path, Path.cwd()) for path in set(filter(Path.exists, saved)) or saved)
            listed = ", ".join(names[:_MAX_NAMED]) + f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)
            runs_in_a_row = (runs_in_a_row + 1) * rerun.is_app_changed
            if runs_in_a_row > _MAX_RUNS_IN_A_ROW:
                say(
                    f"aite watch: {listed} changed again during the run, and is NOT TESTED until the next save.",
                    "If the runs themselves write it, name a narrower --app-path.",
                )
                is_run_owed = True
                continue
            say("", f"aite watch: {listed} changed")
            self._run(NextRun(None, is_app_changed=True) if is_run_owed else rerun)
            is_run_owed = False

    def _run(self, rerun: NextRun) -> None:
        self._results = self.run_tests(rerun) or self._results
        say("aite watch: waiting for a file to be saved. Ctrl-C ends it.")

    def _is_source(self, path: Path) -> bool:
        if self._results and path.is_relative_to(self._results) and not self.root.is_relative_to(self._results):
            return False
        top = max((one for one in (self.root, *self.app_paths) if path.is_relative_to(one)), key=str, default=None)
        return top is not None and not any(map(_IGNORED.search, path.relative_to(top).parts))

    def _rerun_for(self, saved: set[Path]) -> NextRun | None:
        """Raises PythonChanged."""
        imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())} if saved else ()
        for path in saved:
            is_new_test = path.match("test_*.py") or path.match("*_test.py")
            if str(path) in imported or path.name in _OF_PYTEST or is_new_test:
                raise PythonChanged(relative_path(path, Path.cwd()))
        of_tests = {path for path in saved if path.suffix.lower() == ".aite"}
        is_of_app = any(path.is_relative_to(top) for path in saved - of_tests for top in self.app_paths)
        if is_of_app or self.root / CONFIG_FILE in saved:
            return NextRun(None, is_app_changed=True)
        files = self.dependencies.affected_files(saved) if saved else ()
        return NextRun(saved) if any(file.exists() for file in files) else None
