"""What the page showed at a failure and before it, as plain values."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from pytest_aite.results.records import PageNotice


@dataclass(frozen=True)
class PastAction:
    at: float
    source: str
    may_submit: bool = False
    """It is a click, or Enter."""
    checked: tuple[str, ...] = ()
    """The sources of the checks of the page that passed before the next action."""
    has_failed: bool = False


class Miss(Enum):
    CASE = auto()
    PART = auto()
    ROLE = auto()
    SCOPE = auto()
    TAB = auto()
    DIALOG = auto()
    CLOSED = auto()
    RENAMED = auto()


@dataclass(frozen=True)
class NearMiss:
    kind: Miss
    text: str
    lines: tuple[str, ...] = ()
    """They could stand in place of the failed one."""
    is_telling: bool = True
    """Otherwise the same words may well be there by chance, as those of a heading are in the link to its page."""


@dataclass(frozen=True)
class Changes:
    """Since the test's last pass."""

    script: tuple[str, ...] = ()
    """In words, the nearest to the failure last."""
    old_url: str | None = None
    new_url: str | None = None
    came: tuple[str, ...] = ()
    went: tuple[str, ...] = ()
    on_earlier_pages: tuple[str, ...] = ()
    never_here: tuple[str, ...] = ()
    """Names that this page did not show at any time."""
    requests: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    usual_notices: tuple[str, ...] = ()
    """Those of now that the last pass showed too."""


@dataclass(frozen=True)
class FailureFacts:
    message: str = ""
    """The failure's."""
    wanted: str | None = None
    found: str | None = None
    candidates: tuple[str, ...] = ()
    target: str = ""
    is_absent: bool = False
    heading: str = ""
    dialog: str = ""
    text: str | None = None
    alternatives: tuple[str, ...] | None = None
    """The names of the controls in the target's scope that are of its kind, if they are known."""
    kind: str = ""
    """Of those controls: "field", or a role."""
    actions: tuple[PastAction, ...] = ()
    notices: tuple[PageNotice, ...] = ()
    invalid_fields: tuple[PageNotice, ...] = ()
    """The page shows them as invalid."""
    unfit_fields: tuple[PageNotice, ...] = ()
    """Only the browser takes them for invalid."""
    has_reacted: bool = True
    """To the last action. It is false only if every frame is known not to have changed."""
    near_miss: NearMiss | None = None
    changes: Changes | None = None
