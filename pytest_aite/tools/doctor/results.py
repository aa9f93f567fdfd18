"""One line of what `aite doctor` prints."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DoctorResult:
    part: str
    state: Literal["ok", "warn", "FAIL"]
    """With a warning, tests still run."""
    text: str
    fix: str = ""
