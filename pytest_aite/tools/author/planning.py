"""Has the model plan an app's scenarios, and holds the plan to the documents."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError
from rapidfuzz import fuzz, process

from pytest_aite.report.folders import run_folders
from pytest_aite.support.versioned import read_record
from pytest_aite.tools.author import prompts
from pytest_aite.tools.author.answers import object_in
from pytest_aite.tools.author.documents import AppDocument
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.plans import Disagreement, Plan
from pytest_aite.tools.author.rules.journeys import QuoteRole, quotes_in
from pytest_aite.tools.author.wording import plain, says
from pytest_aite.tools.explore.store import read_findings
from pytest_aite.tools.record.models import RECORDING_FILE, RECORDINGS, Recording

_ATTEMPTS = 3
_LIKENESS = 70


def newest_recording(root: Path, app: str) -> Path | None:
    """Raises UserError."""
    folders = run_folders(root / RECORDINGS) if (root / RECORDINGS).is_dir() else []
    recordings = ((folder, read_record(Recording, folder / RECORDING_FILE)) for folder in reversed(folders))
    return next((folder for folder, recording in recordings if recording and recording.app == app), None)


def explored_in(path: Path) -> str:
    """Raises ExploreError."""
    seen: set[str] = set()
    views = []
    for state in read_findings(path).states:
        if fresh := [line for line in state.outline if line not in seen]:
            seen.update(fresh)
            views.append("\n".join([f"# {state.title} at {state.url}, reached by: {state.via}", *fresh]))
    return "\n\n".join(views)


def recorded_in(path: Path) -> str:
    """Raises AuthoringError or UserError."""
    recording = read_record(Recording, path / RECORDING_FILE if path.is_dir() else path)
    if recording is None:
        raise AuthoringError(f"there is no recording in {path}")
    cases = [
        "\n".join([f"# The use case {case.name}", *case.commands, *dict.fromkeys(case.calls)])
        for case in recording.use_cases
    ]
    # Most of a page is the same from one view to the next.
    seen: set[str] = set()
    views = []
    for view in recording.views:
        if fresh := [line for line in view.outline[1:] if line not in seen]:
            seen.update(fresh)
            views.append("\n".join([*view.outline[:1], *fresh]))
    return "\n\n".join([*cases, *views])


def make_plan(
    conversation: Conversation,
    facts: Sequence[str],
    documents: Sequence[AppDocument],
    untrusted: Sequence[tuple[str, str]],
    least: int,
) -> Plan:
    """The first of `untrusted` is what the pages show. Raises AuthoringError."""
    complaint = None
    for _ in range(_ATTEMPTS):
        answer = conversation.ask(
            prompts.for_plan([*facts, f"Plan at least {least} scenarios."], documents, untrusted, complaint)
        )
        try:
            plan = Plan.model_validate({**(object_in(answer, "scenarios") or {}), "version": 1, "app": ""})
        except ValidationError as error:
            complaint = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5])
            continue
        if len({plain(one.title) for one in plan.scenarios}) >= max(least, len(plan.scenarios)):
            _hold_to_documents(plan, documents, untrusted[0][1].replace('\\"', '"'))
            return plan
        complaint = f"it needs at least {least} scenarios, each with a title of its own"
    raise AuthoringError(f"the model gave no usable plan in {_ATTEMPTS} attempts: {complaint}")


def _hold_to_documents(plan: Plan, documents: Sequence[AppDocument], pages: str) -> None:
    """A model that has seen the app tends to expect what the app does."""
    stated = {quoted.text: one.file for one in reversed(documents) for quoted in quotes_in(one.text)}
    unseen = [text for text in stated if not says(pages, text)]
    shown = [text for text in re.findall(r'(?:text|name):"([^"\n]+)"', pages) if not _is_stated(text, documents)]
    for scenario in plan.scenarios:
        for at, line in enumerate(scenario.expected):
            for text in unstated_in(line, documents):
                if says(pages, text) and (meant := _likest(text, unseen)):
                    scenario.expected[at] = scenario.expected[at].replace(text, meant)
                else:
                    _note(
                        plan,
                        Disagreement(stated="No document has it.", seen=f'"{scenario.title}" expects "{text}".'),
                        text,
                    )
    for text in unseen:
        if near := _likest(text, shown):
            _note(plan, Disagreement(stated=f'"{text}".', seen=f'"{near}".', source=stated[text]), near)


def unstated_in(expectation: str, documents: Sequence[AppDocument]) -> list[str]:
    outcomes = (quoted.text for quoted in quotes_in(f"Then {expectation}") if quoted.part is QuoteRole.OUTCOME)
    return [text for text in outcomes if documents and not _is_stated(text, documents)]


def _is_stated(text: str, documents: Iterable[AppDocument]) -> bool:
    return any(says(one.text, text) for one in documents)


def _likest(text: str, others: Sequence[str]) -> str | None:
    found = process.extractOne(text, others, scorer=fuzz.ratio, processor=plain, score_cutoff=_LIKENESS)
    return found[0] if found else None


def _note(plan: Plan, finding: Disagreement, about: str) -> None:
    if not any(says(other.seen, about) for other in plan.findings):
        plan.findings.append(finding)
