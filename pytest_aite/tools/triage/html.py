"""The page on which verdicts are given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources

from markupsafe import Markup

from pytest_aite.report.gallery import Gallery
from pytest_aite.report.html import MAX_UNFOLDED, render_beside_report
from pytest_aite.support.errors import UserError
from pytest_aite.tools.triage.failures import FailedTest
from pytest_aite.tools.triage.records import Verdict, VerdictKind
from pytest_aite.tools.triage.verdicts import LABELS, RERUNS, summary_of, verdicts_on

_HINTS = {
    VerdictKind.APP_BROKEN: "Opens a GitLab issue",
    VerdictKind.SCRIPT_OUTDATED: "Writes a repair file, and edits no script",
    VerdictKind.FLAKY: f"Runs the whole test {RERUNS} more times",
}


@dataclass
class _ServedGallery(Gallery):
    query: str = ""

    def link(self, path: str | None) -> str | None:
        plain = super().link(path)
        return plain and plain + self.query


def view_of(verdict: Verdict) -> dict[str, str]:
    """What the page shows of it, at first or after a click."""
    url = verdict.issue.url if verdict.issue else ""
    link = url if url.startswith(("http://", "https://")) else ""
    return {"state": verdict.state, "text": summary_of(verdict), "link": link}


def render_page(failures: Sequence[FailedTest], token: str, nonce: str) -> str:
    files = resources.files(__package__) / "templates"
    return render_beside_report(
        str(__package__),
        "verdicts.html",
        (files / "verdicts.css").read_text(encoding="utf-8"),
        run=failures[0].run,
        failures=[(failed, _views_of(failed)) for failed in failures],
        gallery=_ServedGallery(failures[0].folder, query=f"?token={token}"),
        buttons=[(kind, LABELS[kind], _HINTS[kind]) for kind in VerdictKind],
        script=Markup((files / "verdicts.js").read_text(encoding="utf-8")),
        nonce=nonce,
        max_unfolded=MAX_UNFOLDED,
    )


def _views_of(failed: FailedTest) -> dict[VerdictKind, dict[str, str]]:
    try:
        return {verdict.kind: view_of(verdict) for verdict in verdicts_on(failed)}
    except UserError as error:
        return {VerdictKind.APP_BROKEN: {"state": "failed", "text": str(error), "link": ""}}
