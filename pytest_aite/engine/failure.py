"""Why a command failed, or has not succeeded yet."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pytest_aite.results import Reason


@dataclass(eq=False)
class Failure(Exception):
    reason: Reason
    message: str
    wanted: str | None = None
    found: str | None = None
    candidates: list[str] = field(default_factory=list)
    is_absent: bool = False
    """Nothing visible matched the target."""


@dataclass(eq=False)
class NotYet(Failure):
    """An attempt that may be made again. The last one becomes the command's failure."""

    explain: Callable[[], Awaitable[Failure]] | None = None
    """Works out a fuller account, which is too costly for every attempt."""
    retry_in: float | None = None
    """Seconds after which to try again even if nothing is heard from the page."""
    awaits_traffic: bool = False
