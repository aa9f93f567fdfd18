"""Why a command failed, or has not succeeded yet."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pytest_aite.browser import errors
from pytest_aite.engine.context.locator import Locator
from pytest_aite.results import Reason
from pytest_aite.results.network_errors import NetworkError

if TYPE_CHECKING:
    from pytest_aite.engine.context.locator import Locator


_REASONS = {
    errors.Crashed: Reason.CRASHED,
    errors.DialogOpen: Reason.DIALOG,
    errors.NoAnswer: Reason.TIMEOUT,
    errors.BadSelector: Reason.NOT_FOUND,
    errors.AgentGone: Reason.NAVIGATION,
    errors.PageClosed: Reason.NAVIGATION,
    errors.ConnectionLost: Reason.CONNECTION_LOST,
    errors.Unsupported: Reason.PRE_STATE,
}


@dataclass(eq=False)
class Failure(Exception):
    reason: Reason
    message: str
    wanted: str | None = None
    found: str | None = None
    candidates: list[str] = field(default_factory=list)
    is_absent: bool = False
    """Nothing visible matched the target."""
    lost: Locator | None = None
    """A target that matches nothing at all, though its scopes exist. Only such a one may be repaired."""
    instead: Locator | None = None
    """The element that a repair found most alike, and did not take."""
    is_past_repair: bool = False
    """The lock knows the element, and nothing on the page may stand in for it."""
    is_page_hung: bool = False
    network_error: NetworkError | None = None
    is_of_script: bool = False
    """The script itself is wrong, or one of its checks, which says nothing about the app."""


@dataclass(eq=False)
class SessionFault(Failure):
    """Its message goes on from the profile's name."""

    state: Literal["signed out", "wrong account"] | None = None

    @classmethod
    def signed_out(cls, sign: str) -> SessionFault:
        return cls(Reason.PRE_STATE, f"is signed out: {sign}", state="signed out")


@dataclass(eq=False)
class RetryLater(Failure):
    """An attempt that may be made again. The last one becomes the command's failure."""

    explain: Callable[[], Awaitable[Failure]] | None = None
    """Works out a fuller account, which is too costly for every attempt."""
    retry_in: float | None = None
    """Seconds after which to try again even if nothing is heard from the page."""
    awaits_traffic: bool = False
    is_due: bool = False
    """The next attempt is made at once, even past the deadline."""


def failure_for(error: errors.BrowserError) -> Failure:
    reason = _REASONS.get(type(error), Reason.INTERNAL)
    hint = ': answer it with "dialog accept" or "dialog dismiss"' if reason is Reason.DIALOG else ""
    is_hung, is_of_script = isinstance(error, errors.NoAnswer), isinstance(error, errors.Unsupported)
    return Failure(reason, f"{error}{hint}", is_page_hung=is_hung, is_of_script=is_of_script)
