"""What is left to try, and what has been. It is stored so that `--resume` can go on."""

from __future__ import annotations

from typing import Literal

from pydantic import ConfigDict

from pytest_aite.results import Record
from pytest_aite.tools.explore.families import PageFamily
from pytest_aite.tools.explore.models import Activity, Exploration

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
    moves: list[Move] = []
    ways: dict[str, Approach] = {}
    signatures: dict[str, str] = {}
    """The state of each."""
    tried: dict[str, int] = {}
    """How often each kind of control has been."""
    families: dict[str, PageFamily] = {}
    too_deep: int = 0
    user_env: str | None = None
    password_env: str | None = None

    def next_move(self) -> Move:
        """Pages come before the controls on them, so that a budget is spread over the whole app."""
        return min(self.moves, key=lambda move: move.depth + 2 * (move.url is None))
