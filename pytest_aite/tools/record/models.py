"""What the recorder's agent tells, and what a recording holds."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

RECORDINGS = ".aite/recordings"
RECORDING_FILE = "recording.json"
Levels = list[list[tuple[str, str | int]]]


class _RecordingModel(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class UserAction(_RecordingModel):
    """One piece of a person's input."""

    verb: str
    element: int | None = None
    targets: list[Levels] = []
    """Each leads to the element alone in its frame. The best comes first."""
    place: str = ""
    held: list[str] = []
    key: str = ""
    values: list[str] = []
    secret: str | None = None
    """The name of the field, if what is typed there is secret."""
    shown: list[str] | None = None
    """The page's texts before it."""
    at: tuple[int, int] | None = None
    by: tuple[int, int] | None = None
    goal: Levels | None = None
    hold_ms: int = 0
    part_of: int | None = None
    """The number of one use of a drop-down or a slider."""
    replaces_parts: bool = False
    is_unverified: bool = False
    is_needed: bool = False
    is_line_break: bool = False
    batch: int = 0
    condition: str = ""
    doubt: str = ""
    wish: str = ""
    is_by_page: bool = False
    viewport: tuple[int, int] | None = None


class RecordedView(_RecordingModel):
    seconds: float
    """Since the recording began."""
    cause: Literal["click", "quiet"]
    url: str
    outline: list[str]
    """The page, as targets."""
    picture: str | None = None
    """A path from the recording's folder."""


class RecordedStep(_RecordingModel):
    name: str
    commands: list[str]
    picture: str | None = None


class UseCase(_RecordingModel):
    name: str
    commands: list[str]
    calls: list[str]
    """The API calls, each as its method, path and status."""
    har: str
    manual_test: str
    """Paths from the recording's folder."""


class Recording(_RecordingModel):
    model_config = ConfigDict(title="pytest-aite recording")

    version: Literal[1] = 1
    url: str
    app: str | None = None
    started: datetime
    steps: list[RecordedStep] = []
    use_cases: list[UseCase] = []
    views: list[RecordedView] = []
