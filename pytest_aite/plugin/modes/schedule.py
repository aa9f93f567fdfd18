"""The plugin that `aite schedule` adds to pytest."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Generator
from dataclasses import replace

import pytest

from pytest_aite.engine.context.options import RunOptions
from pytest_aite.plugin.options import root_of
from pytest_aite.plugin.outcome import BLANK_RESULT
from pytest_aite.plugin.state import run_of
from pytest_aite.support.errors import UserError
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import holding
from pytest_aite.tools.triage.duplicate_names import refusal_of_duplicates
from pytest_aite.tools.triage.schedule_options import OVERLAP, ScheduleOptions


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("aite").addoption(
        "--aite-orders", type=ScheduleOptions.model_validate_json, help="From aite schedule."
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    # The kill switch, the cap and the budget go by one test at a time.
    if hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    for name in ("aite_no_lock", "aite_pause"):
        if config.getoption(name, False):
            raise pytest.UsageError(f"a scheduled run is frozen and unattended: leave out --{name.replace('_', '-')}")
    return (yield)


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_ScheduleMode(config), "aite-cycle")


def _as_scheduled(options: RunOptions) -> RunOptions:
    return replace(options, is_frozen=True, trusts_named_hosts=False)


class _ScheduleMode:
    def __init__(self, config: pytest.Config) -> None:
        self._orders: ScheduleOptions = config.getoption("aite_orders")
        self._stop: str | None = None
        if (root := root_of(config)).resolve() != self._orders.root.resolve():
            raise pytest.UsageError(
                f"pytest's rootdir is {root}, and not {self._orders.root}: start the scheduled run there"
            )
        # This process may outlive a scheduled run that is killed.
        cleanups = contextlib.ExitStack()
        config.add_cleanup(cleanups.close)
        try:
            cleanups.enter_context(holding(self._orders.folder / "schedule-tests.lock", OVERLAP))
        except UserError as error:
            raise pytest.UsageError(error) from None
        run = run_of(config)
        run.adjust, run.before_posting = _as_scheduled, self._count_post
        self._timer = threading.Timer(self._orders.deadline - time.monotonic(), self.spend_budget)
        self._timer.daemon = True

    def spend_budget(self) -> None:
        self._orders.overdue_mark.touch()
        native.terminate_main_thread()

    def pytest_sessionstart(self) -> None:
        # A spent budget signals at once, and `start` holds a lock that an interrupt would break.
        with native.termination_held_back():
            self._timer.start()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        others = [item for item in items if "aite" not in getattr(item, "fixturenames", ())]
        items[:] = [item for item in items if "aite" in getattr(item, "fixturenames", ())]
        config.hook.pytest_deselected(items=others)
        # Before any are deselected, since another scheduled run may select those.
        tests = [item.stash[BLANK_RESULT]() for item in items if BLANK_RESULT in item.stash]
        named = [
            (one.stash[BLANK_RESULT]().name if BLANK_RESULT in one.stash else one.name, one.nodeid) for one in items
        ]
        if refusal := refusal_of_duplicates(self._orders, named, tests):
            items.clear()
            raise pytest.UsageError(refusal)
        return (yield)

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """After pytest has evaluated `skip`, and before any fixture is set up."""
        self._stop = self._stop or self._orders.reason_to_stop()
        if self._stop:
            pytest.skip(self._stop)
        if BLANK_RESULT in item.stash and item.stash[BLANK_RESULT]().posts:
            self._count_post()

    def _count_post(self) -> None:
        try:
            refusal = self._orders.refusal_to_post()
        except UserError as error:
            refusal = f"it posts, and posts cannot be counted: {error}"
        if refusal:
            pytest.skip(refusal)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._timer.cancel()
