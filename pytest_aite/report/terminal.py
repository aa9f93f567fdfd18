"""Results as plain text."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.results import CommandResult, Reason, Repair, StepResult, TestResult
from pytest_aite.results.diagnosis import Diagnosis, Layer
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.text import printable

_MAX_MESSAGE_LINES = 40


@dataclass(frozen=True)
class Paths:
    """Makes the paths in a result usable from the folder in which the person stands."""

    root: Path
    run_folder: Path
    here: Path

    def script(self, file: str) -> str:
        return self._from_here(self.root / file)

    def artifact(self, path: str) -> str:
        return self._from_here(self.run_folder / path)

    def _from_here(self, path: Path) -> str:
        relative = relative_path(path, self.here)
        return os.path.normpath(path) if relative.startswith("../..") else relative


def headline(command: CommandResult) -> str:
    layer = f"[{command.diagnosis.likely}] " if command.diagnosis else ""
    return printable(f"{layer}{command.reason}: {(command.message or '').partition(chr(10))[0]}")


def likely_line(diagnosis: Diagnosis) -> str:
    return printable(f"likely {diagnosis.likely} ({diagnosis.verdict}): {diagnosis.summary}")


def render_visit(diagnosis: Diagnosis) -> str:
    """What `aite diagnose` prints."""
    lines = [diagnosis.summary if diagnosis.likely is Layer.UI else likely_line(diagnosis), ""]
    for status in diagnosis.ladder:
        head = f"{status.layer:<8} {status.state if status.applies else 'not needed':<12}"
        lines += [f"{head if not at else '':<22}{ground}" for at, ground in enumerate(status.grounds)]
    return "\n".join(map(printable, lines))


def render_failure(step: StepResult, command: CommandResult, paths: Paths) -> str:
    kind = "cleanup" if step.is_cleanup else "step"
    lines = [
        *([likely_line(command.diagnosis)] if command.diagnosis else []),
        f'{paths.script(command.file)}:{command.line}: failed in {kind} "{step.name}"'
        + f" as {command.profile}" * bool(command.profile and not step.is_sign_in),
        f"  {command.line} | {command.source}",
        *(f"  run from {paths.script(place.file)}:{place.line}" for place in reversed(command.via)),
    ]
    return "\n".join([*map(printable, lines), *(f"  {line}" for line in render_reason(command, paths))])


def render_reason(command: CommandResult, paths: Paths) -> list[str]:
    first, *more = f"{command.reason}: {command.message}".splitlines()
    # CI servers take a line that begins in a certain way for a command, and these may be a page's words.
    message = [first, *(f"| {line}" for line in more)]
    rows = [
        ("wanted", _quoted(command.wanted)),
        ("found", _quoted(command.found) or (command.wanted and command.reason is Reason.MISMATCH and "nothing")),
        *((label, text) for label, text in zip(_candidate_labels(command), command.candidates, strict=False)),
        *(row for repair in command.repairs() if repair.outcome != "ambiguous" for row in _repair_rows(repair)),
        *(
            (name, paths.artifact(path))
            for name, path in (command.comparison.images() if command.comparison else {}).items()
        ),
        ("page", command.url),
        ("screenshot", command.picture and paths.artifact(command.picture)),
    ]
    table = [f"{label + ':' * bool(label):<8} {text}" for label, text in rows if text]
    return [printable(line) for line in (*message[:_MAX_MESSAGE_LINES], *table)]


def _repair_rows(repair: Repair) -> list[tuple[str, str]]:
    if repair.longer_names is not None:
        return [("next", "if it is the same, put its new name in the check; if it is another: aite accept")]
    if repair.outcome == "repaired":
        return [("repair", f"{repair.target} → {repair.proposal} ({_scores(repair)})"), ("change", repair.change)]
    return [
        ("instead", f"{repair.proposal} ({_scores(repair)}); if it is right: aite accept"),
        ("change", repair.change),
    ]


def _scores(repair: Repair) -> str:
    second = f"then {repair.runner_up} with {repair.runner_up_score}" if repair.runner_up else "no runner-up"
    return f"score {repair.score}, {second}"


def repairs_of(test: TestResult, paths: Paths) -> Iterator[str]:
    """Each repair that was made, also in a test that failed later."""
    for command, repair in test.repairs():
        if repair.outcome == "repaired":
            place = f"{paths.script(command.file)}:{command.line}"
            lines = [f"{place}: repaired {repair.target} → {repair.proposal}", f"  {repair.change} ({_scores(repair)})"]
            yield "\n".join(map(printable, lines))


def _candidate_labels(command: CommandResult) -> list[str]:
    return ["matches" if command.reason is Reason.AMBIGUOUS else "nearest", *[""] * len(command.candidates)]


def _quoted(text: str | None) -> str | None:
    """Characters that cannot be seen are spelt out, since they may be the whole difference."""
    if text is None:
        return None
    shown = "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
    return shown if shown.startswith('"') and shown.endswith('"') and '" "' in shown else f'"{shown}"'


def warnings_of(test: TestResult, paths: Paths) -> Iterator[str]:
    """Each warning, with the line that it is about."""
    placed: list[tuple[str, int, str]] = []
    for step in test.steps:
        placed += [(test.file, step.line, warning) for warning in step.warnings]
        placed += [(one.file, one.line, warning) for one in step.commands for warning in one.warnings]
    own = [(test.file, test.line, warning) for warning in test.warnings if all(warning != other[2] for other in placed)]
    for file, line, warning in dict.fromkeys([*own, *placed]):
        yield printable(f"{paths.script(file)}:{line}: {warning}")
