"""What the plugin keeps in pytest's stashes."""

from __future__ import annotations

from datetime import datetime
from typing import TextIO

import pytest

STARTED: pytest.StashKey[datetime] = pytest.StashKey()
STREAMS: pytest.StashKey[tuple[TextIO, TextIO]] = pytest.StashKey()
"""The real ones, which pytest replaces while it captures."""
NAMED_URLS: pytest.StashKey[list[str]] = pytest.StashKey()
"""On the item of a script that runs no Python: the URLs that it names, up to their first variable."""
