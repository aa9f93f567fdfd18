"""A run's id, which is also its folder's name: when it began, and six random digits."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime

_TIME = "%Y%m%d-%H%M%S"


def new_run_id(started: datetime | None = None) -> str:
    return f"{started or datetime.now(UTC):{_TIME}}-{os.urandom(3).hex()}"


def start_of(name: str) -> datetime | None:
    """None unless the name is a run's id."""
    found = re.fullmatch(r"(\d{8}-\d{6})-[0-9a-f]{6}", name)
    try:
        return datetime.strptime(found[1], _TIME).replace(tzinfo=UTC) if found else None
    except ValueError:
        return None
