"""Finds the run's state, which is made only when it is first needed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_aite.plugin.run import Run

RUN: pytest.StashKey[Run] = pytest.StashKey()
RUN_ID: pytest.StashKey[str] = pytest.StashKey()


def run_of(config: pytest.Config) -> Run:
    if RUN not in config.stash:
        from pytest_aite.plugin.run import Run

        config.stash[RUN] = Run(config, config.stash[RUN_ID])
    return config.stash[RUN]
