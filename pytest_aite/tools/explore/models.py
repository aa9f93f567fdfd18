"""findings.json. Its texts come from the app, and are data."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import ConfigDict

from pytest_aite.audit import Severity
from pytest_aite.audit.purposes import plain
from pytest_aite.results import Record

FINDINGS_FILE = "findings.json"


class ExploreError(Exception):
    """The message names the cause."""


class Ending(StrEnum):
    COMPLETE = "complete"
    STATES = "states"
    TIME = "time"
    INTERRUPTED = "interrupted"
    ERROR = "error"


class Activity(StrEnum):
    BROWSING = "Browsing"
    SEARCHING = "Searching"
    SORTING = "Sorting and filtering"
    FORMS = "Filling in forms"
    SHOPPING = "Shopping"
    DIALOGS = "Using dialogs"
    CONTROLS = "Using tabs, menus and toggles"


class Occurrence(Record):
    url: str
    state: str
    message: str


_OF_ADDRESSES = ("broken-link", "broken-image")


class Finding(Record):
    id: str
    """The same in each run, on any host."""
    rule: str
    severity: Severity
    title: str
    places: list[Occurrence]
    steps: list[str]
    """The commands that lead to the first place."""
    script: str | None = None
    """A path from the run's folder, as are those of screenshots. Missing until its steps have shown the fault again."""
    is_reproduced: bool | None = None
    """Missing if its steps have not been replayed yet."""
    picture: str | None = None
    is_before_sign_in: bool = False
    is_new: bool | None = None
    """Missing if there was no baseline."""

    def detail_of(self, place: Occurrence) -> str:
        """A number tells one broken URL from another, and elsewhere it is as likely a time or a count."""
        return place.message if self.rule in _OF_ADDRESSES else plain(place.message)


class State(Record):
    id: str
    url: str
    title: str
    parent: str | None = None
    via: str = ""
    """What was done in the parent."""
    depth: int = 0
    picture: str | None = None
    outline: list[str] = []
    """Its headings, controls and texts."""


class Withheld(Record):
    control: str
    reason: str
    urls: list[str]


class Skipped(Record):
    state: str | None = None
    command: str
    reason: str


class Journey(Record):
    activity: Activity
    name: str
    steps: list[str]


class Exploration(Record):
    model_config = ConfigDict(title="pytest-aite findings")

    version: Literal[1] = 1
    id: str
    url: str
    prefix: str
    profile: str | None = None
    started: datetime
    seconds: float = 0
    ended: Ending = Ending.INTERRUPTED
    """`states` and `time` are budgets that ran out."""
    error: str | None = None
    moves: int = 0
    moves_left: int = 0
    aite_version: str
    chrome_version: str | None = None
    axe: str | None = None
    """axe-core's version, and where it came from."""
    rules_off: list[str] = []
    notices: list[str] = []
    sign_in: list[str] = []
    """The commands that come before those of each finding and journey."""
    findings: list[Finding] = []
    states: list[State] = []
    withheld: list[Withheld] = []
    """What was not pressed or not sent."""
    skipped: list[Skipped] = []
    """Commands that could not be carried out."""
    left_out: dict[str, int] = {}
    """For each template of URLs, how many of its pages were not opened."""
    journeys: list[Journey] = []
    """Each has passed when it was replayed."""
    controls_used: dict[str, int] = {}
    """For each template of URLs, how many moves have used a control of its own on such a page."""
