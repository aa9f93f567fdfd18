"""Runs pytest again and again in one process for `aite watch`, so that the browser and the servers stay up."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Generator, Sequence
from pathlib import Path

import pytest

from pytest_aite.config import ConfigError, load_config
from pytest_aite.plugin.collection import ScriptTest
from pytest_aite.plugin.options import results_folder, root_of
from pytest_aite.plugin.resources import RESOURCES, Resources
from pytest_aite.plugin.state import run_id_of, run_of
from pytest_aite.results import TestResult
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.signals import termination_as_interrupt
from pytest_aite.tools.watch.dependencies import Dependencies
from pytest_aite.tools.watch.loop import NextRun, Watcher

RESTARTED = "AITE_WATCH_RESTARTED"
"""Set once a save has started Python again. The next save may put right what keeps pytest from starting."""
# This plugin is imported before pytest starts, and has no assert to rewrite.
_OPTIONS = ("--continue-on-collection-errors", "-Wignore:Module already imported:pytest.PytestAssertRewriteWarning")


def watch(root: Path, app_paths: Sequence[Path], arguments: Sequence[str]) -> None:
    """Until Ctrl-C. Raises PythonChanged or UserError."""
    plugin = _WatchPlugin(Dependencies(root), arguments)
    with contextlib.closing(plugin):
        Watcher(root, app_paths, plugin.dependencies, plugin.run_tests).watch()


class _WatchPlugin:
    def __init__(self, dependencies: Dependencies, arguments: Sequence[str]) -> None:
        self.dependencies, self._arguments = dependencies, [*arguments, *_OPTIONS]
        self._resources: Resources | None = None
        self._results: Path | None = None
        self._rerun, self._files = NextRun(None), set[Path]()
        self._is_interrupted = False
        self._waiting = contextlib.ExitStack()

    def run_tests(self, rerun: NextRun) -> Path | None:
        # A run handles the signals itself.
        self._waiting.close()
        self._rerun, is_first = rerun, self._resources is None
        self._files = self.dependencies.affected_files(rerun.saved) if rerun.saved else set()
        code = pytest.main(list(self._arguments), [self])
        if self._is_interrupted:
            raise KeyboardInterrupt
        if code == pytest.ExitCode.USAGE_ERROR and is_first and not os.environ.get(RESTARTED):
            raise UserError("pytest could not start, so there is nothing to watch")
        self._waiting.enter_context(termination_as_interrupt())
        return self._results

    def close(self) -> None:
        with self._waiting:
            if self._resources:
                self._resources.close()

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        # xdist's workers would each start a browser for each run.
        if config.getoption("numprocesses", None):
            config.option.numprocesses, config.option.dist = 0, "no"
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config, run_id = session.config, run_id_of(session.config)
        if self._resources:
            self._resources.renew(run_id, restarts_servers=self._rerun.is_app_changed)
        self._resources = config.stash[RESOURCES] = self._resources or Resources(root_of(config), run_id)
        self._results = results_folder(config)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return (self._rerun.saved and not any(one.is_relative_to(collection_path) for one in self._files)) or None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.File):
            (self.dependencies.broken.add if report.failed else self.dependencies.broken.discard)(collector.path)
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        dependencies, saved = self.dependencies, self._rerun.saved
        is_kept = [not saved or dependencies.is_affected(item.path, item.nodeid, saved) for item in items]
        with contextlib.suppress(ConfigError):
            dependencies.config = load_config(root_of(config))
        for item in items:
            dependencies.note(item.path, item.nodeid, ())
            if isinstance(item, ScriptTest):
                run, profile = run_of(config), item.profile or config.getoption("aite_profile")
                used = dependencies.of_lines(item.planned_lines(), profile, run.worker.linker)
                dependencies.note(item.path, item.nodeid, used)
        config.hook.pytest_deselected(items=[item for item, kept in zip(items, is_kept, strict=True) if not kept])
        items[:] = [item for item, kept in zip(items, is_kept, strict=True) if kept]

    @pytest.hookimpl(optionalhook=True)
    def pytest_aite_test_finished(self, item: pytest.Item, result: TestResult) -> None:
        self.dependencies.note(item.path, item.nodeid, self.dependencies.of_result(result))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._is_interrupted |= excinfo.type is KeyboardInterrupt
