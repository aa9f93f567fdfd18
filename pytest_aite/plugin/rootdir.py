"""Keeps the value of one of our options from choosing pytest's rootdir, and with it the project's settings."""

from __future__ import annotations

import itertools
import os
import shlex

import pytest

from pytest_aite.plugin.options import existing_paths
from pytest_aite.support.arguments import TAKE_A_VALUE, with_values_joined

_ADDED = "PYTEST_ADDOPTS"
_SETTINGS = "pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml tox.ini setup.cfg setup.py".split()


def run_again_if_misled(config: pytest.Config) -> int | None:
    """The exit code of a run with the options in their `=` form, or None if this run may go on."""
    added = shlex.split(os.environ.get(_ADDED, ""))  # noqa: TID251 - as pytest does on every system.
    given = list(config.invocation_params.args)
    pairs = itertools.pairwise([*added, *given])
    values = existing_paths(config, (value for option, value in pairs if option in TAKE_A_VALUE))
    if not values or config.getoption("inifilename"):
        return None
    root = config.rootpath
    paths = [*values, *existing_paths(config, config.args)]
    below = {folder for path in paths for folder in (path, *path.parents) if root in folder.parents}
    has_rival = any(os.path.isfile(folder / name) for folder in below for name in _SETTINGS)  # noqa: PTH113
    # Then every way of choosing leads to this folder.
    if root == config.invocation_params.dir and not has_rival:
        return None
    with pytest.MonkeyPatch.context() as patch:
        if added:
            patch.setenv(_ADDED, shlex.join(with_values_joined(added)))
        return pytest.main(with_values_joined(given), list(config.invocation_params.plugins or ()))
