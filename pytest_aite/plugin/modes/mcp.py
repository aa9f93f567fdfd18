"""The plugin that `aite mcp` adds to pytest."""

from __future__ import annotations

from dataclasses import replace

import pytest

from pytest_aite.plugin.state import run_of


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    run_of(config).adjust = lambda options: replace(options, trusts_named_hosts=False, may_write_locks=False)
