"""What the plugin keeps in pytest's config from the start."""

from __future__ import annotations

from datetime import datetime
from typing import TextIO

import pytest

STARTED: pytest.StashKey[datetime] = pytest.StashKey()
STREAMS: pytest.StashKey[tuple[TextIO, TextIO]] = pytest.StashKey()
"""The real ones, which pytest replaces while it captures."""
