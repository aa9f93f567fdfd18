"""Keeps pytest from rewriting this package's asserts.

Where its cache cannot be written, as in most containers, that would compile every module again on each start.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder


class _PlainFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_aite.") else None


sys.meta_path.insert(0, _PlainFinder())
