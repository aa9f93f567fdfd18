"""Which findings an earlier exploration did not have."""

from __future__ import annotations

from pytest_aite.tools.explore.families import template_of
from pytest_aite.tools.explore.models import Exploration


def mark_new(found: Exploration, baseline: Exploration | None) -> None:
    """A known fault is new again if it is worse, has more cases, or has spread to a page that was seen without it."""
    seen = {template_of(state.url) for state in baseline.states} if baseline else set()
    for finding in found.findings:
        details = set(map(finding.detail_of, finding.places))
        # One fault may have been several findings, if it was first met in other places.
        known = [
            one
            for one in (baseline.findings if baseline else ())
            if one.id == finding.id or (one.rule == finding.rule and details & set(map(one.detail_of, one.places)))
        ]
        if not known:
            finding.is_new = True if baseline else None
            continue
        places = [place for one in known for place in one.places]
        were_sound = seen - {template_of(place.url) for place in places}
        has_spread = any(template_of(place.url) in were_sound for place in finding.places)
        is_worse = finding.severity.rank < min(one.severity.rank for one in known)
        finding.is_new = has_spread or is_worse or len(details) > len(set(map(finding.detail_of, places)))
