"""Results as plain text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config import find_root
from pytest_aite.results import CommandResult, Reason, Repair, StepResult, TestResult
from pytest_aite.results.diagnosis import Diagnosis, Layer, LayerState
from pytest_aite.support.system.host import normal_path, quote_argument, relative_path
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

    def accept_command(self) -> str:
        """One that finds this run, and its project, from where the person stands."""
        is_in_project = find_root(self.here) == self.root
        results = relative_path(self.run_folder.parent, self.here if is_in_project else self.root)
        named = f" --results {quote_argument(results)}" * (self.run_folder.parent != self.root / "results")
        command = f"aite accept{named}"
        return command if is_in_project else f"(cd {quote_argument(self._from_here(self.root))} && {command})"

    def _from_here(self, path: Path) -> str:
        relative = relative_path(path, self.here)
        return normal_path(path) if relative.startswith("../..") else relative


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


def render_failure(step: StepResult, command: CommandResult, paths: Paths, trace: str | None = None) -> str:
    kind = "cleanup" if step.is_cleanup else "step"
    lines = [
        *([likely_line(command.diagnosis)] if command.diagnosis else []),
        f'{paths.script(command.file)}:{command.line}: failed in {kind} "{step.name}"'
        + f" as {command.profile}" * bool(command.profile and not step.is_sign_in),
        f"  {command.line} | {command.source}",
        *(f"  run from {paths.script(place.file)}:{place.line}" for place in reversed(command.via)),
    ]
    return "\n".join([*map(printable, lines), *(f"  {line}" for line in render_reason(command, paths, trace))])


def render_reason(command: CommandResult, paths: Paths, trace: str | None = None) -> list[str]:
    first, *more = f"{command.reason}: {command.message}".splitlines()
    # CI servers take a line that begins in a certain way for a command, and these may be a page's words.
    message = [first, *(f"| {line}" for line in more)]
    diagnosis = command.diagnosis
    rows = [
        ("wanted", _quoted(command.wanted)),
        ("found", _quoted(command.found) or (command.wanted and command.reason is Reason.MISMATCH and "nothing")),
        *_labelled("matches" if command.reason is Reason.AMBIGUOUS else "nearest", command.candidates),
        *(row for repair in command.repairs() if repair.outcome != "ambiguous" for row in _repair_rows(repair, paths)),
        *_labelled("try", diagnosis.suggestion if diagnosis else None),
        *_labelled("seen", diagnosis.also_seen if diagnosis else None),
        *(
            (name, paths.artifact(path))
            for name, path in (command.comparison.images() if command.comparison else {}).items()
        ),
        ("page", command.url),
        ("screenshot", command.picture and paths.artifact(command.picture)),
        ("trace", trace and paths.artifact(trace)),
    ]
    table = [f"{label + ':' * bool(label):<8} {text}" for label, text in rows if text]
    closing = [*_since_last_pass(diagnosis), *filter(None, [healthy_layers(diagnosis)])] if diagnosis else []
    return [printable(line) for line in (*message[:_MAX_MESSAGE_LINES], *table, *closing)]


def _labelled(label: str, texts: list[str] | None) -> list[tuple[str, str]]:
    return [("" if at else label, text) for at, text in enumerate(texts or ())]


def _since_last_pass(diagnosis: Diagnosis) -> list[str]:
    if diagnosis.since_last_pass is None:
        return []
    changes = diagnosis.since_last_pass or ["no control, heading, URL, request or console error differs"]
    return ["Since the last pass:", *(f"  - {change}" for change in changes)]


def healthy_layers(diagnosis: Diagnosis) -> str | None:
    is_healthy = any(one.layer is Layer.HTTP and one.state is LayerState.OK for one in diagnosis.ladder)
    return "The network was healthy." if is_healthy and diagnosis.likely in (Layer.PAGE, Layer.UI) else None


def _repair_rows(repair: Repair, paths: Paths) -> list[tuple[str, str]]:
    if repair.longer_names is not None:
        return [
            ("next", f"if it is the same, put its new name in the check; if it is another: {paths.accept_command()}")
        ]
    if repair.outcome == "repaired":
        return [("repair", f"{repair.target} → {repair.proposal} ({_scores(repair)})"), ("change", repair.change)]
    return [
        ("instead", f"{repair.proposal} ({_scores(repair)}); if it is right: {paths.accept_command()}"),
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
