"""The pytest plugin. Until a script or the `aite` fixture is met, it imports nothing more and starts nothing."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Generator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest

from pytest_aite.plugin import plain_imports  # noqa: F401 - it must come first.

# isort: split
from pytest_aite.plugin import hooks
from pytest_aite.plugin.fixtures import (
    aite,
    aite_base_url,
    aite_bridge,
    aite_chrome,
    aite_config,
    aite_freeze,
    aite_lock_store,
    aite_profile,
    aite_server,
    aite_variant,
)
from pytest_aite.plugin.options import check_variants, pytest_addoption, results_folder, root_of
from pytest_aite.plugin.stash_keys import STARTED, STREAMS
from pytest_aite.plugin.state import RUN, VIDEO_MODE, run_id_of, run_of

__all__ = [
    "aite",
    "aite_base_url",
    "aite_bridge",
    "aite_chrome",
    "aite_config",
    "aite_freeze",
    "aite_lock_store",
    "aite_profile",
    "aite_server",
    "aite_variant",
    "pytest_addoption",
]


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if "--aite-" not in " ".join([*config.invocation_params.args, os.environ.get("PYTEST_ADDOPTS", "")]):
        return None
    from pytest_aite.plugin.rootdir import run_again_if_misled

    return run_again_if_misled(config)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("aite_pause") and config.getoption("numprocesses", None):
        raise pytest.UsageError("--aite-pause needs the terminal, which xdist's workers lack: leave out -n")
    if config.getoption("aite_demo") and not config.getoption("help"):
        from pytest_aite.plugin.video import VideoMode

        config.stash[VIDEO_MODE] = VideoMode(config)
    elif config.getoption("aite_demo_output") or config.getoption("aite_keep_frames"):
        raise pytest.UsageError("--aite-demo-output and --aite-keep-frames need --aite-demo")
    if config.getoption("aite_variant"):
        check_variants(config)
    config.stash[STARTED], config.stash[STREAMS] = datetime.now(UTC), (sys.stdout, sys.stderr)
    config.pluginmanager.register(_Reports(config), "aite-reports")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["aite_run_id"] = run_id_of(node.config)
    node.workerinput["aite_controller"] = os.getpid()
    node.workerinput["aite_is_remote"] = not node.gateway.spec.popen or bool(node.gateway.spec.chdir)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(node: Any, ids: list[str]) -> None:
    # The controller must be ready for SIGTERM before the first result comes.
    if any(".aite::" in name for name in ids):
        run_of(node.config).collector.save()


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A script's collector makes its own items."""
    is_python = "aite_variant" in metafunc.fixturenames and metafunc.definition.path.suffix.lower() != ".aite"
    if is_python and (variants := run_of(metafunc.config).variants):
        metafunc.parametrize("aite_variant", variants, indirect=True)


def pytest_collection_finish(session: pytest.Session) -> None:
    if any("aite" in getattr(item, "fixturenames", ()) for item in session.items):
        run_of(session.config).collector.save()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    if RUN in session.config.stash:
        session.config.stash[RUN].collector.workers.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_keyboard_interrupt(excinfo: pytest.ExceptionInfo[BaseException]) -> None:
    # A signal can land on an instruction that has no line, and pytest crashes as it formats such a frame.
    lineless = {frame for frame, line in traceback.walk_tb(excinfo.tb) if line is None}
    excinfo.traceback = excinfo.traceback.filter(lambda entry: entry.frame.raw not in lineless)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".aite":
        return None
    if not parent.session.isinitpath(file_path) and _must_be_named(file_path, parent):
        return None
    from pytest_aite.plugin.collection import ScriptFile

    return ScriptFile.from_parent(parent, path=file_path)


def _must_be_named(script: Path, parent: pytest.Collector) -> bool:
    # Editors and macOS leave hidden files with the same ending beside a script.
    if script.name.lower().endswith(".draft.aite") or script.name.startswith("."):
        return True
    results = results_folder(parent.config)
    # A results folder that holds the whole project must not hide every script.
    if root_of(parent.config).is_relative_to(results):
        return False
    inside = [folder for folder in script.parents if folder.is_relative_to(results)]
    return bool(inside) and not any(map(parent.session.isinitpath, inside))


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    yield
    if conclude := getattr(getattr(item, "funcargs", {}).get("aite"), "conclude", None):
        conclude()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    uses_browser = "aite" in getattr(item, "fixturenames", ())
    if uses_browser or RUN in item.config.stash:
        from pytest_aite.plugin.outcome import add_server_output, note_phase

        add_server_output(item, report, uses_browser=uses_browser)
        run_of(item.config).redactor.redact_report(report)
        if uses_browser:
            note_phase(item, report)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, tuple[str, dict[str, bool]]] | None:
    is_repaired = report.passed and getattr(report, "aite_is_repaired", False) and not hasattr(report, "wasxfail")
    return ("passed", "r", ("REPAIRED", {"yellow": True})) if is_repaired else None


def pytest_unconfigure(config: pytest.Config) -> None:
    if RUN in config.stash:
        config.stash[RUN].close()


class _Reports:
    """Hears reports where they are shown. Under xdist that is the controller, which collects nothing itself."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        # A file outside the rootdir may have no node id.
        if report.failed and (
            report.nodeid.lower().endswith(".aite") or ".aite:" in report.longreprtext.partition(" ")[0]
        ):
            run_of(self._config).collector.add_script_error(report.longreprtext)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        has_lost_its_worker = report.when not in ("setup", "call", "teardown")
        is_ours = ".aite::" in report.nodeid or (
            RUN in self._config.stash and self._config.stash[RUN].collector.has_begun(report.nodeid)
        )
        if hasattr(report, "aite_result") or hasattr(report, "aite_begun") or (has_lost_its_worker and is_ours):
            run_of(self._config).collector.add_report(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if RUN in self._config.stash:
            self._config.stash[RUN].finish(session)

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, postfix: list[str]) -> None:
        if RUN in self._config.stash:
            from pytest_aite.report.html import stylesheet

            if (style := f"<style>{stylesheet()}</style>") not in postfix:
                postfix.append(style)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if RUN in self._config.stash:
            self._config.stash[RUN].collector.summarise(terminalreporter)
        if VIDEO_MODE in self._config.stash:
            self._config.stash[VIDEO_MODE].summarise(terminalreporter)
