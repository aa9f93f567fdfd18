"""Writes the draft and the recording."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.language.prose import in_words
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Statement
from pytest_aite.support.credentials import redact_urls
from pytest_aite.support.files import create_file, replace_file, slug_of
from pytest_aite.support.markdown import literal
from pytest_aite.support.secrets import Secrets
from pytest_aite.tools.record.draft import Draft, DraftStep, UseCaseSpan
from pytest_aite.tools.record.har import HarLog, har_of
from pytest_aite.tools.record.models import RECORDING_FILE, RecordedStep, RecordedView, Recording, UseCase

_MIN_HALF_TYPED = 4


@dataclass
class Store:
    """Its methods raise OSError."""

    draft: Draft
    script: Path
    folder: Path
    recording: Recording
    exchanges: HarLog = field(default_factory=HarLog)

    def secrets(self) -> Secrets:
        secrets = Secrets()
        for value in self.draft.secrets():
            secrets.add(value)
        return secrets

    def add_view(self, view: RecordedView, png: bytes | None) -> None:
        if png:
            view.picture = f"shots/{len(self.recording.views) + 1:03}.png"
            (self.folder / "shots").mkdir(parents=True, exist_ok=True)
            (self.folder / view.picture).write_bytes(png)
        self.recording.views.append(view)

    def screenshot_of(self, step: DraftStep) -> str | None:
        """The last one before the next step began."""
        later = (line.seconds for line in self.draft.lines[self.draft.lines.index(step.lines[-1]) + 1 :])
        until = next(later, float("inf"))
        return next(
            (view.picture for view in reversed(self.recording.views) if view.picture and view.seconds <= until), None
        )

    def save_checkpoint(self, name: str) -> Path:
        path = create_file(self.script.parent, slug_of(name), ".aite", b"")
        self.draft.checkpoints.append((len(self.draft.lines), name, path.name))
        self.draft.break_step()
        self.save_draft()
        return path

    def save_draft(self) -> None:
        """With its fragments, since a text in one may since have turned out to be a secret."""
        for number, (_, _, file) in enumerate(self.draft.checkpoints):
            replace_file(self.script.with_name(file), self.draft.fragment(number).encode())
        replace_file(self.script, self.draft.script().encode())

    def save_all(self) -> None:
        self.save_draft()
        draft, redact = self.draft, self.secrets().redact
        (self.folder / "use-cases").mkdir(parents=True, exist_ok=True)
        self.recording.steps = [
            RecordedStep(name=step.name, commands=draft.texts(step.lines), picture=self.screenshot_of(step))
            for step in draft.steps(draft.lines)
        ]
        spans = draft.spans or [UseCaseSpan(draft.name or "The whole recording", 0)]
        self.recording.use_cases = [self._save_use_case(number, span) for number, span in enumerate(spans, 1)]
        for view in self.recording.views:
            view.url, view.outline = (
                redact_urls(redact(view.url)),
                [redact_urls(redact(line)) for line in view.outline],
            )
        replace_file(
            self.folder / RECORDING_FILE, (self.recording.model_dump_json(indent=1, exclude_none=True) + "\n").encode()
        )

    def _save_use_case(self, number: int, span: UseCaseSpan) -> UseCase:
        secrets = self.secrets()
        for value in (value for value in self.draft.half_typed if len(value) >= _MIN_HALF_TYPED):
            secrets.add(value)
        redact, stem = secrets.redact, f"use-cases/{number:02}-{slug_of(span.name)}"
        exchanges = [one for one in self.exchanges.all if span.began <= one.seconds <= span.ended]
        lines = [line for line in self.draft.lines if span.began <= line.seconds <= span.ended]
        case = UseCase(
            name=span.name,
            commands=self.draft.texts(lines),
            calls=[one.in_brief(redact) for one in exchanges if one.is_api_call],
            har=f"{stem}.har",
            manual_test=f"{stem}.md",
        )
        views = [view for view in self.recording.views if view.seconds <= span.ended]
        first = next((view.url for view in reversed(views) if view.seconds <= span.began), self.recording.url)
        picture = next((view.picture for view in reversed(views) if view.picture), None)
        replace_file(self.folder / case.har, har_of(exchanges, redact).encode())
        replace_file(self.folder / case.manual_test, "\n".join(_manual_test(case, redact(first), picture)).encode())
        return case


def _manual_test(case: UseCase, url: str, picture: str | None) -> Iterator[str]:
    yield from (f"# Manual test: {literal(case.name)}", "", f"Begin at {literal(url)}.", "")
    numbers = itertools.count(1)
    for command in case.commands:
        statement = parse_statement(command, 1)
        words = in_words(statement, literal) if isinstance(statement, Statement) else f"Note: {literal(command[2:])}"
        yield f"{next(numbers)}. {words}"
    if picture:
        yield from ("", f"![The page at the end](../{picture})")
    if case.calls:
        yield from ("", "## API calls", "", *(f"- Call {literal(ctx)}" for ctx in case.calls))
    yield ""
