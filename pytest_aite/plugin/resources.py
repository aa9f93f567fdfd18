"""The browsers and the servers of one process. They serve one run, or under `aite watch` one run after another."""

from __future__ import annotations

import contextlib
import functools
import os
from pathlib import Path

import pytest

from pytest_aite.browser.pool import Pool
from pytest_aite.drivers.launcher import start_browser
from pytest_aite.plugin.servers import Servers
from pytest_aite.support.secrets import Secrets


class Resources:
    def __init__(self, root: Path, run_id: str, owner: int | None = None, *, is_parallel: bool = False) -> None:
        """The servers last as long as the process `owner`, at most."""
        self._root, self._run_id, self._is_parallel = root, run_id, is_parallel
        self.secrets = Secrets()
        self.named_hosts: set[str] = set()
        """A browser is started again whenever they change."""
        self.servers = Servers(root, run_id, owner or os.getpid(), self.secrets)

    @functools.cached_property
    def pool(self) -> Pool:
        return Pool(start_browser, self._run_id, is_parallel=self._is_parallel)

    def renew(self, run_id: str, *, restarts_servers: bool) -> None:
        self._run_id = run_id
        if "pool" in vars(self):
            self.pool.begin_run(run_id)
        if restarts_servers or not self.servers.are_up():
            self.servers.stop()
            self.servers = Servers(self._root, run_id, os.getpid(), self.secrets)

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self.servers.stop)
            if "pool" in vars(self):
                self.pool.close()


RESOURCES: pytest.StashKey[Resources] = pytest.StashKey()
"""Set where they outlast the run."""
