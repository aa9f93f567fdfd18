"""What axe-core finds."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.audit.facts import AxeViolation
from pytest_aite.audit.purposes import plain
from pytest_aite.audit.rule import Fault, Severity, rule
from pytest_aite.audit.visit import Visit

COVERED_BY_OURS = tuple(
    """document-title duplicate-id duplicate-id-active duplicate-id-aria heading-order page-has-heading-one
    landmark-no-duplicate-banner landmark-no-duplicate-contentinfo""".split()
)
"""axe-core's rules that would report a fault a second time."""
_BARRIERS = frozenset(
    """area-alt button-name image-alt input-button-name input-image-alt label select-name video-caption""".split()
)
"""Without these a control or a picture tells a screen reader nothing. axe-core calls more rules critical."""
_FOLLOWS_FROM = {"region": "landmark-one-main", "listitem": "list", "dlitem": "definition-list"}
"""Where both are found, they are one fault."""


def _severity_of(violation: AxeViolation) -> Severity:
    if violation.is_advice or violation.impact not in ("critical", "serious"):
        return Severity.LOW
    return Severity.HIGH if violation.id in _BARRIERS else Severity.MEDIUM


@rule("axe", "high", "axe-core finds a barrier", needs="axe")
def axe(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    doubled = [*page.banners, *page.footers] if max(len(page.banners), len(page.footers)) > 1 else []
    named_by_ours = {"link-name": page.blank_links, "landmark-unique": doubled}
    found = {violation.id for violation in visit.violations}
    for violation in (one for one in visit.violations if _FOLLOWS_FROM.get(one.id) not in found):
        severity = _severity_of(violation)
        for element in violation.elements:
            if all(element.id != one.id for one in named_by_ours.get(violation.id, ())):
                # A grave one is a finding for each kind of element: its tag and its first class.
                kind = re.match(r'<[\w-]+( class="\s*[^\s"]+)?', element.text)
                key = plain(kind[0]) if kind and severity is Severity.HIGH else ""
                message = f"{violation.help}: {' '.join(element.text.split())}"
                yield Fault(message, key, element.id, severity, violation.id, violation.help, violation.is_advice)
