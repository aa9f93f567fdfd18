"""Finds the run's state, which is made only when it is first needed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from pytest_aite.plugin.stash_keys import STARTED

if TYPE_CHECKING:
    from pytest_aite.plugin.run import Run
    from pytest_aite.plugin.video import VideoMode

VIDEO_MODE: pytest.StashKey[VideoMode] = pytest.StashKey()
RUN: pytest.StashKey[Run] = pytest.StashKey()
_RUN_ID: pytest.StashKey[str] = pytest.StashKey()


def run_id_of(config: pytest.Config) -> str:
    from pytest_aite.support.run_ids import new_run_id

    of_controller = getattr(config, "workerinput", {}).get("aite_run_id")
    return config.stash.setdefault(_RUN_ID, of_controller or new_run_id(config.stash[STARTED]))


def run_of(config: pytest.Config) -> Run:
    if RUN not in config.stash:
        from pytest_aite.plugin.run import Run

        config.stash[RUN] = Run(config, run_id_of(config), config.stash.get(VIDEO_MODE, None))
    return config.stash[RUN]
