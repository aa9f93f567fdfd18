"""What running one command has led to."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_aite.browser.agent_types import Box
from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.language.plan import Line
from pytest_aite.results import CommandResult

RED, AMBER, BLUE = "#d1123f", "#a85b00", "#0b57d0"


@dataclass(frozen=True)
class Highlight:
    box: Box
    label: str
    """Our own words, since the built-in font has only Latin letters."""
    colour: str = RED


@dataclass
class Highlights:
    outlines: list[Highlight] = field(default_factory=list)
    look_alike: str | None = None
    asks_for_password: bool = False
    text: str | None = None


@dataclass
class Outcome:
    line: Line
    result: CommandResult
    ctx: CommandContext
    """Where a Python check has failed in a command of its own, it is that command's."""
    failure: Failure | None = None
    began: float | None = None
    """None if the command was refused before anything was done."""
    is_page_hung: bool = False
    is_browser_hung: bool = False
    evidence: Evidence | None = None
    """As it was at the moment of the failure."""
    highlights: Highlights | None = None
