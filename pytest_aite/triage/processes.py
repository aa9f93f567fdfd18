"""pytest, in a process of its own."""

from __future__ import annotations

import os
import sys

PYTEST = (sys.executable, "-P", "-m", "pytest")
WRITES_NO_LOCK = "--aite-mutation=[]"


def environment_for_tests() -> dict[str, str]:
    """Neither a test, nor a traceback, nor Chrome gets to see the token."""
    from pytest_aite.config import GITLAB_TOKEN  # `aite run` has no other need of the config.

    return {name: value for name, value in os.environ.items() if name != GITLAB_TOKEN}
