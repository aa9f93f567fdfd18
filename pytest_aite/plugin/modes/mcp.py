"""The plugin that `aite mcp` adds to pytest."""

from __future__ import annotations

import pytest

from pytest_aite.engine.context.options import RunOptions
from pytest_aite.plugin.state import run_of


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    def adjust(setting: RunOptions) -> None:
        setting.trusts_named_hosts = setting.may_write_locks = False

    run_of(config).adjust = adjust
