"""What the trace viewer shows. It is free of secrets, and its DOM names no URL that a browser would load."""

from __future__ import annotations

from typing import Any

from pytest_aite.results import Record, Status
from pytest_aite.results.diagnosis import Diagnosis


class TracedFrame(Record):
    """A frame at one moment."""

    url: str
    document: int | None = None
    """Its place among the trace's documents. Missing if it was not recorded."""
    snapshots: int = 0
    """How many of the document's snapshots make up this moment."""
    targets: list[int] = []
    """Elements are given by the page agent's numbers, which a snapshot's `handles` lead to nodes."""
    children: dict[int, TracedFrame] = {}
    """By their iframes."""
    screenshot: int | None = None
    """An asset, for the canvases that could not be read."""


class TracedWait(Record):
    cause: str
    duration_ms: int


class TracedRequest(Record):
    method: str
    url: str
    kind: str
    outcome: str
    has_failed: bool
    duration_ms: int | None = None
    body: str | None = None


class TracedMessage(Record):
    kind: str
    text: str
    is_error: bool = False


class TracedCommand(Record):
    step: str
    file: str
    line: int
    source: str
    depth: int = 0
    """How many `run` lines led to it."""
    profile: str | None = None
    status: Status
    duration_ms: int = 0
    facts: list[tuple[str, str]] = []
    """Such as its reason, and what was wanted and found."""
    diagnosis: Diagnosis | None = None
    verdict: str | None = None
    before: TracedFrame | None = None
    after: TracedFrame | None = None
    waits: list[TracedWait] = []
    requests: list[TracedRequest] = []
    messages: list[TracedMessage] = []
    notices: list[TracedMessage] = []


class Asset(Record):
    """A stylesheet, an image or a font. The DOM and other stylesheets name it as `asset:N`."""

    type: str
    text: str | None = None
    base64: str | None = None


class Trace(Record):
    name: str
    file: str
    status: Status
    testid: str
    commands: list[TracedCommand]
    documents: list[list[dict[str, Any]] | None]
    """The snapshots of each, as extension/agent/snapshots.js describes them. The oldest is first."""
    assets: list[Asset | None]
