"""Fields, their errors, and search."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Control, PageSnapshot
from pytest_aite.audit.rule import Fault, rule
from pytest_aite.audit.rules.controls import fault_at
from pytest_aite.audit.visit import Action, Visit
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.support.urls import parts_of

_LACKING = re.compile(
    r"\b(required|missing|empty|blank|mandatory|please (enter|fill|provide|select|choose))\b", re.IGNORECASE
)
_MALFORMED = re.compile(r"valid|format|at least|at most", re.IGNORECASE)
_THANKS = re.compile(r"\b(thanks?|success\w*|saved|sent|submitted|created|added|received|welcome)\b", re.IGNORECASE)
_NOTHING = re.compile(r"\b(no|none|nothing|not|zero|0|sorry|empty|try)\b|n['’]t\b", re.IGNORECASE)


def _twin(control: Control, step: Action, snapshot: PageSnapshot) -> Control | None:
    """The same field, also where the form has come back from the server."""
    if step.before.document == snapshot.document and (same := snapshot.control(control.id)):
        return same
    twins = [
        one for one in snapshot.controls if (one.name, one.path, one.kind) == (control.name, control.path, control.kind)
    ]
    return twins[0] if len(twins) == 1 else None


def _submitted(step: Action) -> list[Control]:
    """The fields of the form that the step sent, as they were."""
    control = step.control
    if not control or not ((step.is_enter and control.is_typed_in) or control in _submitters(step)):
        return []
    return purposes.fields_in(step.before, control.group)


def _submitters(step: Action) -> list[Control]:
    control = step.control
    ids = {one.id for one in purposes.submitters_in(step.before, control.group)} if control else set()
    return [control] if control and step.verb == "click" and control.id in ids else []


def _has_new_error(step: Action) -> bool:
    known = {(one.id, one.text) for one in step.before.messages} if step.stays else set()
    return any(one.is_error and (one.id, one.text) not in known for one in step.after.messages)


@rule("input-lost", "medium", "A field loses what was typed", needs="steps")
def input_lost(visit: Visit) -> Iterator[Fault]:
    for at, step in enumerate(visit.steps):
        field = step.control
        if step.verb != "type" or not field or field.kind != "text" or field.suggests or field.type == "password":
            continue
        # A field may keep out what it does not take.
        if not step.value.strip() or (field.type == "number" and not step.value.isdigit()) or "pattern" in field.limits:
            continue
        for later in visit.steps[at:]:
            is_retyped = later is not step and later.verb == "type" and later.control and later.control.id == field.id
            is_refused = bool(_submitted(later)) and _has_new_error(later)
            if is_retyped or not (is_refused or later.verb in ("type", "hover") or later.value == "Tab"):
                break
            snapshot = visit.page if later is visit.steps[-1] and not is_refused else later.after
            twin = _twin(field, step, snapshot)
            if twin and not twin.value and step.value not in snapshot.text:
                yield fault_at(
                    visit, step, "is emptied when the form is refused" if is_refused else "does not keep its text"
                )
                break


@rule("required-no-message", "medium", "A required field is left empty, and nothing says so", needs="steps")
def required_no_message(visit: Visit) -> Iterator[Fault]:
    for step in visit.steps:
        fields = _submitted(step)
        lacking = [one for one in fields if one.is_required and one.is_blank and one.type != "radio"]
        if not lacking or step.has_outer_effect or any(one.is_stopped_by_browser for one in fields):
            continue
        said = [line.text for line in step.after.lines_beyond(step.before) if not line.is_in_control]
        is_taken = any(map(_THANKS.search, said)) and not any(map(_LACKING.search, said))
        is_marked = any(one.is_error for one in step.after.messages) or any(
            one.is_invalid for one in step.after.controls
        )
        if not is_marked and (is_taken or not said):
            element = lacking[0].id if step.before.document == visit.page.document else 0
            outcome = "the form is accepted without it" if is_taken else "no message appears without it"
            yield Fault(f"{lacking[0].label} is required, and {outcome}", purposes.plain(lacking[0].label), element)


@rule("error-not-cleared", "medium", "An error stays after it was put right", needs="steps")
def error_not_cleared(visit: Visit) -> Iterator[Fault]:
    for first, second in itertools.pairwise(step for step in visit.steps if _submitted(step)):
        if not second.stays or first.after.document != second.after.document:
            continue
        was_taken = any(is_write(one) and one.is_ok for one in second.requests)
        was_taken = was_taken and any(_THANKS.search(line.text) for line in second.after.lines_beyond(second.before))
        known = {one.text for one in first.before.messages}
        errors = {one.text for one in first.after.messages if (one.is_error or one.is_alert) and one.text not in known}
        fields = _submitted(second)
        for message in (one for one in second.after.messages if one.text in errors):
            about = [one for one in fields if one.id == message.field] or [
                one for one in fields if one.is_checked is None
            ]
            says_lacking = _LACKING.search(message.text) and not _MALFORMED.search(message.text)
            if was_taken or (says_lacking and not any(one.is_blank for one in about)):
                element = message.id if second.after.document == visit.page.document else 0
                yield Fault(
                    f'"{message.text}" stays after the form is filled in and sent',
                    purposes.plain(message.text),
                    element,
                )


@dataclass(frozen=True)
class _SearchAttempt:
    typing: Action
    after: PageSnapshot

    @property
    def is_for_nothing(self) -> bool:
        """No result that was shown can match."""
        words = self.typing.value.casefold().split()
        return bool(words) and not any(word in self.typing.before.text.casefold() for word in words)


def _searches(visit: Visit) -> Iterator[_SearchAttempt]:
    """Text that was typed into a search field, and then sent or seen to act."""
    steps = [step for step in visit.steps if step.verb != "hover"]
    for typing, following in itertools.zip_longest(steps, steps[1:]):
        if typing.verb == "type" and typing.control and purposes.is_search(typing.control):
            is_button = (
                following and following.verb == "click" and following.control and following.control.role == "button"
            )
            if following and (following.is_enter or is_button):
                yield _SearchAttempt(typing, following.after)
            elif typing.after.rows != typing.before.rows:
                yield _SearchAttempt(typing, typing.after)


@rule("search-no-effect", "medium", "A search does not change its results", needs="steps")
def search_no_effect(visit: Visit) -> Iterator[Fault]:
    for search in _searches(visit):
        before, after = search.typing.before, search.after
        said = [
            line
            for line in after.lines_beyond(before)
            if _NOTHING.search(line.text) or search.typing.value not in line.text
        ]
        is_same = after.rows == before.rows and not said and not before.lines_beyond(after)
        # A list that was empty stays so.
        had_results = len(before.rows) > 1 or before.url == after.url
        if search.is_for_nothing and is_same and had_results and not after.has_unread_parts:
            yield fault_at(visit, search.typing, "shows the same page for a word that is nowhere on it")


@rule("search-no-empty-state", "low", "A search that finds nothing does not say so", needs="steps")
def search_no_empty_state(visit: Visit) -> Iterator[Fault]:
    for search in _searches(visit):
        before, after = search.typing.before, search.after
        said = [line.text for line in after.lines_beyond(before)]
        if before.document == after.document:
            is_silent = len(after.rows) < len(before.rows) and not said
        else:
            is_english = visit.page.language[:2].lower() in ("", "en")
            is_silent = is_english and not after.rows and not any(map(_NOTHING.search, said))
        if search.is_for_nothing and is_silent:
            yield fault_at(visit, search.typing, "finds nothing, and no message says so")


@rule("search-not-restored", "medium", "Clearing a search does not bring the results back", needs="steps")
def search_not_restored(visit: Visit) -> Iterator[Fault]:
    for search, clearing in itertools.pairwise(_searches(visit)):
        first, last = search.typing.before, clearing.after
        is_same_page = parts_of(first.url).path == parts_of(last.url).path
        was_whole = search.typing.control is not None and not search.typing.control.value
        if was_whole and not clearing.typing.value and is_same_page and len(last.rows) < len(first.rows):
            yield fault_at(
                visit, clearing.typing, f"is empty again, and {len(last.rows)} of {len(first.rows)} rows are back"
            )
