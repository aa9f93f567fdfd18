"""What search engines and previews read. A page that asks not to be indexed needs only a title."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.audit.rule import Fault, rule
from pytest_aite.audit.visit import Visit

_UNNAMED = re.compile(
    r"untitled( document| page)?|document|title|(react|vite|my|create next) app|vite \+ .*", re.IGNORECASE
)
_OPEN_GRAPH = ("og:title", "og:image")


def _is_indexed(visit: Visit) -> bool:
    return not re.search("noindex|none", visit.page.meta.get("robots", ""), re.IGNORECASE)


@rule("seo-title", "medium", "A page has no title")
def title(visit: Visit) -> Iterator[Fault]:
    if not visit.page.title or _UNNAMED.fullmatch(visit.page.title):
        yield Fault(f'Its title is "{visit.page.title}"' if visit.page.title else "It has no title")


@rule("seo-description", "low", "A page has no description")
def description(visit: Visit) -> Iterator[Fault]:
    if _is_indexed(visit) and not visit.page.meta.get("description"):
        yield Fault('It has no <meta name="description"> with a text')


@rule("seo-canonical", "low", "A page does not have one canonical URL")
def canonical(visit: Visit) -> Iterator[Fault]:
    named = {url.strip() for url in visit.page.canonicals} - {""}
    if _is_indexed(visit) and len(named) != 1:
        yield Fault(f'It has {len(named) or "no"} <link rel="canonical">', "several" if named else "none")


@rule("seo-open-graph", "low", "A page has no Open Graph preview")
def open_graph(visit: Visit) -> Iterator[Fault]:
    lacking = [name for name in _OPEN_GRAPH if not visit.page.meta.get(name)]
    if _is_indexed(visit) and lacking:
        yield Fault(f"It lacks {' and '.join(lacking)}")
