"""Which findings an earlier exploration did not have."""

from __future__ import annotations

from pytest_aite.tools.explore.families import template_of
from pytest_aite.tools.explore.models import Exploration


def mark_new(found: Exploration, baseline: Exploration | None) -> None:
    """A known fault is new again if it is worse, has more cases, or has spread to a page that was seen without it."""
    earlier = {one.id: one for one in baseline.findings} if baseline else {}
    seen = {template_of(state.url) for state in baseline.states} if baseline else set()
    for finding in found.findings:
        if not (known := earlier.get(finding.id)):
            finding.is_new = True if baseline else None
            continue
        were_sound = seen - {template_of(place.url) for place in known.places}
        has_spread = any(template_of(place.url) in were_sound for place in finding.places)
        before, now = (len(set(map(one.detail_of, one.places))) for one in (known, finding))
        finding.is_new = has_spread or now > before or finding.severity.rank < known.severity.rank
