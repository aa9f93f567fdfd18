"""Which moves are worth keeping as journeys, and the check with which one ends."""

from __future__ import annotations

import re

from pytest_aite.audit.facts import PageSnapshot
from pytest_aite.audit.purposes import cart_of
from pytest_aite.engine.standalone import UNIQUE
from pytest_aite.language.printer import string_literal
from pytest_aite.support.urls import parts_of
from pytest_aite.tools.explore.families import template_of
from pytest_aite.tools.explore.models import Journey
from pytest_aite.tools.explore.progress import Progress
from pytest_aite.tools.explore.values import OWN_DATA

_MAX_WORDS = 100
_MAX_JOURNEYS = 25
"""Of one activity."""
_MAX_OF_A_PAGE = 3
"""Of one activity, on one kind of page."""
_CHANGING = re.compile(r"\d|\b(ago|just now|today|yesterday)\b|^good (morning|afternoon|evening)|…$", re.IGNORECASE)
_DONE = re.compile(r"\b(was|were|been) (added|changed|created|saved|updated)\b|\bsuccessfully\b", re.IGNORECASE)
_UP_TO_ID = re.compile(r"[^?#]*/[^/?#]*\d[^/?#]*(/|$)")


def note_created(progress: Progress, url: str) -> None:
    """All that lies under its id is about the same thing."""
    if (own := _UP_TO_ID.match(parts_of(url).path)) and own[0] not in progress.created:
        progress.created.append(own[0])


def offer(progress: Progress, journey: Journey) -> None:
    """It is kept for a replay, unless it needs what an earlier move has created, or is one of many."""
    urls = (found[1] for step in journey.steps if (found := re.match(r'goto "(.*?)"', step)))
    named = (step for step in journey.steps if UNIQUE not in step)
    if any(map(OWN_DATA.search, named)) or any(_is_created(progress, url) for url in urls):
        return
    others = [one for one in (*progress.found.journeys, *progress.journeys) if one.activity is journey.activity]
    alike = sum(_first_page_of(one) == _first_page_of(journey) for one in others)
    if len(others) < _MAX_JOURNEYS and alike < _MAX_OF_A_PAGE and all(one.name != journey.name for one in others):
        progress.journeys.append(journey)


def _is_created(progress: Progress, url: str) -> bool:
    return any(f"{parts_of(url).path}/".startswith(f"{own.rstrip('/')}/") for own in progress.created)


def _first_page_of(journey: Journey) -> str:
    return template_of(journey.steps[0].partition('"')[2].rstrip('"'))


def check_of(before: PageSnapshot, after: PageSnapshot, unique: str) -> str | None:
    """Something that holds after the move, and did not before it. A number may be another the next time."""

    def is_steady(text: str) -> bool:
        return 1 < len(text) <= _MAX_WORDS and text.isprintable() and not _CHANGING.search(text.replace(unique, ""))

    has_left = before.document != after.document
    known = {line.text for line in before.lines}
    said = [one.text for one in after.messages if any(line.text == one.text for line in after.lines)]
    own = [one.text for one in after.lines if not one.is_in_chrome]
    said += [text for text in own if unique in text] + [text for text in own if _DONE.search(text)]
    fresh = [*said, after.heading, *(one.text for one in after.lines if not one.is_in_chrome or not has_left)]
    shown = {line.text for line in after.lines}
    if text := next((text for text in fresh if text in shown - known and is_steady(text)), None):
        return f"verify text:{string_literal(text)}"
    carts = cart_of(before), cart_of(after)
    if carts[0] and carts[1] and carts[0].name != carts[1].name and carts[1].role and not has_left:
        return f"verify role:{carts[1].role} name:{string_literal(carts[1].name)}"
    gone = (one.text for one in before.lines if one.text not in after.text and is_steady(one.text))
    text = next(gone, None)
    return f"verify text:{string_literal(text)} gone" if text else None
