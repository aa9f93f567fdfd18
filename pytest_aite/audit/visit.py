"""All that a rule judges: a page, and what has happened since the last `start` or `goto`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from pytest_aite.audit.facts import AxeViolation, Control, PageFacts, PageSnapshot
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.results.records import ConsoleMessage, RequestRecord
from pytest_aite.support.url_purposes import is_icon, is_telemetry, named
from pytest_aite.support.urls import is_same_site

SILENT = "it gives no answer in time"
"""Why a URL is a dead end."""


@dataclass
class Action:
    """One command that acted on the page."""

    verb: str
    value: str
    """The text that was typed, the key that was pressed or the option that was chosen."""
    control: Control | None
    before: PageSnapshot
    after: PageSnapshot
    """Once the page had come to rest."""
    requests: list[RequestRecord] = field(default_factory=list)
    has_outer_effect: bool = False
    """It opened a tab, a file chooser or one of the browser's dialogs, or began a download."""
    has_thrown: bool = False

    @property
    def is_click(self) -> bool:
        return self.verb in ("click", "check", "uncheck")

    @property
    def is_enter(self) -> bool:
        return (self.verb, self.value) == ("press", "Enter")

    @property
    def stays(self) -> bool:
        """In the same document."""
        return self.before.document == self.after.document

    @property
    def has_no_effect(self) -> bool:
        before, after = (
            (one.document, one.url.removesuffix("#"), one.look, one.texts_added, one.stored)
            for one in (self.before, self.after)
        )
        has_moved_focus = self.after.focus not in (0, self.before.focus, self.control.id if self.control else 0)
        has_scrolled = self.after.scroll != self.before.scroll
        has_done_more = self.requests or self.has_outer_effect or self.has_thrown
        return before == after and not (has_done_more or has_moved_focus or has_scrolled)


@dataclass
class Visit:
    page: PageFacts
    status: int | None = None
    steps: list[Action] = field(default_factory=list)
    requests: list[RequestRecord] = field(default_factory=list)
    messages: list[ConsoleMessage] = field(default_factory=list)
    """What the page threw and logged."""
    dead_ends: dict[str, str] = field(default_factory=dict)
    """For each URL that was tried and does not work, why."""
    violations: list[AxeViolation] = field(default_factory=list)
    frozen_for: float = 0
    waited: float = 0
    """Seconds that the page was given to finish loading."""
    now: float = 0
    """On the clock of the requests."""
    today: date = field(default_factory=date.today)
    noise: tuple[str, ...] = ()
    probed: dict[str, Any] = field(default_factory=dict)
    """The value of each rule's `probe`, by the rule's id."""

    @property
    def is_as_loaded(self) -> bool:
        """Nothing has been done since this document came."""
        return not any(
            step.stays and step.before.document == self.page.document for step in self.steps if step.verb != "hover"
        )

    @property
    def is_ordinary_page(self) -> bool:
        return self.page.is_html and not (self.status in (403, 404) or (self.status or 0) >= 500)

    def presses(self) -> Iterator[tuple[Action, Control]]:
        return ((step, step.control) for step in self.steps if step.is_click and step.control)

    def element_of(self, step: Action) -> int:
        """The step's control, if that can still be outlined."""
        return step.control.id if step.control and step.before.document == self.page.document else 0

    def named(self, url: str) -> str:
        return named(url, self.page.url)

    def is_noise(self, url: str, request: RequestRecord | None = None) -> bool:
        is_own, writes = is_same_site(url, self.page.url), request is not None and is_write(request)
        return (
            any(part in url for part in self.noise) or is_icon(url) or is_telemetry(url, is_own=is_own, is_write=writes)
        )
