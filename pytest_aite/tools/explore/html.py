"""An exploration's report.html."""

from __future__ import annotations

from collections import Counter, defaultdict
from importlib import resources
from pathlib import Path

from pytest_aite.audit import Severity
from pytest_aite.report.gallery import Gallery
from pytest_aite.report.html import MAX_UNFOLDED, render_beside_report
from pytest_aite.support.files import replace_file
from pytest_aite.support.url_purposes import named
from pytest_aite.tools.explore.models import Activity, Ending, Exploration, Finding, State
from pytest_aite.tools.explore.scripts import draft_of

_ENDINGS = {
    Ending.STATES: "The budget of states ran out",
    Ending.TIME: "The time ran out",
    Ending.INTERRUPTED: "The exploration was stopped",
    Ending.ERROR: "The exploration could not go on",
}


def ending_of(found: Exploration) -> str | None:
    """None if it was complete."""
    if found.ended is Ending.COMPLETE:
        return None
    left = f" {found.moves_left} moves are left, and --resume goes on with them." if found.moves_left else ""
    return f"{_ENDINGS[found.ended]}{f': {found.error}'.rstrip('.') if found.error else ''}.{left}"


def write_report(found: Exploration, folder: Path) -> Path:
    """Raises OSError."""
    style = (resources.files(__package__) / "templates" / "findings.css").read_text(encoding="utf-8")
    children: defaultdict[str | None, list[State]] = defaultdict(list)
    for state in found.states:
        children[state.parent].append(state)
    at_state: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
    for finding in found.findings:
        for place in finding.places:
            at_state[place.state][finding.id] = finding
    page = render_beside_report(
        str(__package__),
        "findings.html",
        style,
        found=found,
        ending=ending_of(found),
        totals=[(severity, sum(one.severity is severity for one in found.findings)) for severity in Severity],
        children=children,
        at_state=at_state,
        drafts=[
            (one, draft_of(one), count)
            for one in Activity
            if (count := Counter(j.activity for j in found.journeys)[one])
        ],
        named=lambda url: named(url, found.url) + "".join(url.partition("#")[1:]),
        gallery=Gallery(folder),
        max_unfolded=MAX_UNFOLDED,
    )
    replace_file(folder / "report.html", page.encode())
    return folder / "report.html"
