"""What a rule is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from pytest_aite.audit.visit import Visit

Need = Literal["page", "events", "steps", "links", "axe"]


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """0 is the worst."""
        return list(Severity).index(self)


@dataclass(frozen=True)
class Fault:
    message: str
    key: str = ""
    """Faults of one rule with one key are one finding, on however many pages they are."""
    element: int = 0
    """The `id` of what is to be outlined."""
    severity: Severity | None = None
    """In place of the rule's."""
    part: str = ""
    """For a rule that stands for several: which one. It is added to the rule's id."""
    title: str = ""
    """That part's."""
    is_advice: bool = False
    """A matter of taste, which the explorer does not report."""


Judge = Callable[[Visit], Iterable[Fault]]


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    title: str
    judge: Judge
    needs: Need = "page"
    """`events` also judges an error page. `steps` judges what commands did. The others ask for slow facts."""
    probe: str | None = None
    """A JavaScript expression. It sees the page's elements and not its variables, and `visit.probed` gets its value."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", self.id):
            raise ValueError(f"{self.id!r} is no id for a rule: use small letters, digits and -")


def rule(
    name: str, severity: str, title: str, *, needs: Need = "page", probe: str | None = None
) -> Callable[[Judge], Rule]:
    """Makes a function that yields faults into a rule. The severity is `high`, `medium` or `low`."""
    return lambda judge: Rule(name, Severity(severity), title, judge, needs, probe)
