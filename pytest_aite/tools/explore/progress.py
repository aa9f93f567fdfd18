"""What is left to try, and what has been. It is stored so that `--resume` can go on."""

from __future__ import annotations

from typing import Literal

from pydantic import ConfigDict

from pytest_aite.results import Record
from pytest_aite.tools.explore.families import PageFamily
from pytest_aite.tools.explore.models import Activity, Exploration, Journey

PROGRESS_FILE = "progress.json"


class Move(Record):
    kind: Literal["open", "link", "hover", "press", "sort", "cart", "form", "search", "fill"]
    name: str
    activity: Activity = Activity.CONTROLS
    state: str | None = None
    depth: int = 0
    target: str | None = None
    """It is hovered over first."""
    commands: list[str] = []
    sequel: list[str] = []
    """What follows if the page is still the same."""
    url: str | None = None
    is_in_layout: bool = False
    """Its control is in a header, a footer or a side bar."""
    opens_menu: bool = False

    @property
    def submits_a_form(self) -> bool:
        return self.kind == "form" and any(command.startswith("click") for command in self.commands)


class Approach(Record):
    """How a state is reached from a clean browser."""

    commands: list[str]
    groundwork: int = 0
    """How many of the first commands stored something that later pages need."""


class Progress(Record):
    model_config = ConfigDict(title="pytest-aite exploration progress")

    version: Literal[1] = 1
    found: Exploration
    start: str
    prefix: str
    is_prefix_given: bool = False
    first_page: str | None = None
    """Set if `start` is a sign-in page: the page to which that has led."""
    moves: list[Move] = []
    ways: dict[str, Approach] = {}
    signatures: dict[str, str] = {}
    """The state of each."""
    tried: dict[str, int] = {}
    """How often each kind of control has been."""
    families: dict[str, PageFamily] = {}
    too_deep: int = 0
    opened: dict[str, int] = {}
    """How many pages of each template of URLs have been."""
    is_turn_of_controls: bool = False
    created: list[str] = []
    """The beginnings of URLs that lead to what exploring has created."""
    journeys: list[Journey] = []
    """Those that have not been replayed yet."""
    user_env: str | None = None
    password_env: str | None = None
