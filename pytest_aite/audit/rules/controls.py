"""Controls that do nothing or cannot be reached, dialogs, and feedback."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from urllib.parse import parse_qsl

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Control, DialogFacts
from pytest_aite.audit.rule import Fault, Severity, rule
from pytest_aite.audit.visit import Action, Visit
from pytest_aite.support.urls import parts_of

_MAY_DO_NOTHING = re.compile(
    r"^(copy|print|reset|clear|previous|prev|next|back|first|last|undo|redo|refresh|apply|play|today)\b"
    r"|\b(all|none|top)\b|^[-−+‹›«»<>]$",
    re.IGNORECASE,
)


def fault_at(visit: Visit, step: Action, complaint: str, severity: Severity | None = None) -> Fault:
    assert step.control
    return Fault(
        f"{step.control.label} {complaint}", purposes.plain(step.control.label), visit.element_of(step), severity
    )


def _shows_the_same(step: Action) -> bool:
    before, after = step.before, step.after
    is_same = step.stays and (before.text, before.shown) == (after.text, after.shown)
    return is_same and not step.has_outer_effect and not after.has_unread_parts


def _dead(visit: Visit, is_of_kind: Callable[[Control], bool]) -> Iterator[tuple[Action, Control]]:
    return ((step, control) for step, control in visit.presses() if is_of_kind(control) and step.has_no_effect)


@rule("dead-toggle", "medium", "A toggle does nothing", needs="steps")
def dead_toggle(visit: Visit) -> Iterator[Fault]:
    for step, control in visit.presses():
        # One of a set of choices stays chosen.
        if (
            not purposes.is_toggle(control)
            or control.role == "tab"
            or (control.is_checked and control.role != "switch")
        ):
            continue
        if step.has_no_effect:
            yield fault_at(visit, step, "does not change when it is clicked")
        elif control.is_expanded is False and _shows_the_same(step) and step.after.scroll == step.before.scroll:
            # A drawer that slides in was visible all along.
            yield fault_at(visit, step, "opens, and shows nothing more", Severity.LOW)


@rule("dead-tab", "medium", "A tab shows nothing of its own", needs="steps")
def dead_tab(visit: Visit) -> Iterator[Fault]:
    for step, control in visit.presses():
        if control.role == "tab" and not control.is_current and _shows_the_same(step):
            yield fault_at(
                visit,
                step,
                "leaves the page as it was",
                None if step.after.scroll == step.before.scroll else Severity.LOW,
            )


@rule("dead-sort", "medium", "Sorting leaves the order as it was", needs="steps")
def dead_sort(visit: Visit) -> Iterator[Fault]:
    """The first try may ask for the order that the list has, so it takes two."""
    steps = [step for step in visit.steps if step.verb != "hover"]
    for first, second in itertools.pairwise(steps):
        one, two = first.control, second.control
        if not (one and two and purposes.is_sort(one) and purposes.is_sort(two) and one.path == two.path):
            continue
        is_again = first.value != second.value if one.kind == "select" else one.name[:3] == two.name[:3]
        rows = first.before.rows
        has_choice = any(len({item.text for item in each.items}) > 1 for each in first.before.lists if each.is_named_so)
        if is_again and has_choice and rows == first.after.rows == second.after.rows:
            # A column may hold one value throughout, and a button may stand for one direction.
            is_doubtful = not first.has_no_effect or (one.kind != "select" and not one.is_in_header_cell)
            yield fault_at(visit, second, "does not change the order", Severity.LOW if is_doubtful else None)


@rule("dead-add-to-cart", "high", "Adding to the cart does nothing", needs="steps")
def dead_add_to_cart(visit: Visit) -> Iterator[Fault]:
    for step, _ in _dead(visit, purposes.adds_to_cart):
        if not _is_stopped_by_browser(step):
            yield fault_at(visit, step, "changes nothing on the page, sends nothing and stores nothing")


@rule("dead-share", "low", "A share button does nothing")
def dead_share(visit: Visit) -> Iterator[Fault]:
    for step, _ in _dead(visit, purposes.is_share):
        yield fault_at(visit, step, "does nothing")
    for link in filter(purposes.is_share, visit.page.links):
        given = parse_qsl(parts_of(link.url or "").query, keep_blank_values=True)
        if any(name in ("u", "url") and value in ("", "undefined", "null") for name, value in given):
            yield Fault(f"{link.label} names no address to share", purposes.plain(link.label), link.id)


def _is_stopped_by_browser(step: Action) -> bool:
    group = step.control.group if step.control and step.control.is_submit else 0
    return any(field.is_stopped_by_browser for field in purposes.fields_in(step.before, group))


@rule("dead-control", "low", "A button does nothing", needs="steps")
def dead_control(visit: Visit) -> Iterator[Fault]:
    kinds = (purposes.is_toggle, purposes.is_sort, purposes.adds_to_cart, purposes.is_share)
    for step, control in _dead(visit, lambda one: one.role == "button" and not any(kind(one) for kind in kinds)):
        # These are judged with their dialog or their fields.
        is_part = (control.dialog and purposes.is_closer(control)) or purposes.fields_in(step.before, control.group)
        may_rest = control.is_current or control.type == "reset" or _MAY_DO_NOTHING.search(control.name)
        follows_typing = any(one.verb == "type" for one in visit.steps)
        lacks_input = any(one.is_typed_in and one.is_blank and not one.group for one in step.before.controls)
        if not (is_part or may_rest or follows_typing or lacks_input or step.after.has_unread_parts):
            yield fault_at(visit, step, "changes nothing on the page, sends nothing and stores nothing")


CONTENT_WITH_ANY_EFFECT = (dead_add_to_cart.id, dead_share.id, dead_control.id)
"""Going to another site is an effect, so these need not see that site."""


@rule("keyboard-unreachable", "medium", "The keyboard cannot reach a control")
def keyboard_unreachable(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    reached = {mark for one in page.controls if one.is_focusable for mark in (one.url, (one.role, one.path)) if mark}
    # A cursor alone is no proof that there is anything to press.
    proven = {control.id for step, control in visit.presses() if visit.element_of(step) and not step.has_no_effect}
    for control in page.controls:
        is_of_set = control.role in ("tab", "radio") and (control.role, control.path) in reached
        is_spared = control.is_in_widget or is_of_set or control.url in reached or not control.name
        # The keyboard gets to a part of the page without a link to it.
        is_spared |= (
            "#" in (control.url or "")
            and (control.url or "").partition("#")[0] == page.url.partition("#")[0]
            and not control.leads_nowhere
        )
        # A field's own chips and buttons are reached with its keys.
        is_spared |= control.is_beside_field and control.tag != "input" and not control.has_handler
        if control.is_focusable or not control.is_enabled or not control.is_reachable or is_spared:
            continue
        if control.tag in ("button", "input", "select", "textarea"):
            if control.text or control.kind != "other":
                yield Fault(f"{control.label} has a negative tabindex", f"{control.path}", control.id, Severity.LOW)
        elif control.role or control.has_handler or control.id in proven:
            yield Fault(f"{control.label} takes clicks and no focus", f"{control.path}", control.id)


def _dialog_at(step: Action) -> DialogFacts | None:
    """The one that the step tries to close."""
    if step.verb == "press" and step.value == "Escape":
        return next(reversed(step.before.dialogs), None)
    number = step.control.dialog if step.control and step.is_click and purposes.is_closer(step.control) else 0
    return next((dialog for dialog in step.before.dialogs if dialog.id == number), None)


@rule("dialog-stays-open", "high", "A dialog cannot be closed", needs="steps")
def dialog_stays_open(visit: Visit) -> Iterator[Fault]:
    for step in visit.steps:
        dialog = _dialog_at(step)
        if dialog and step.stays and step.after.dialogs == step.before.dialogs and _shows_the_same(step):
            title, key = f'The dialog "{dialog.name}"' if dialog.name else "A dialog", purposes.plain(dialog.name)
            element = dialog.id if step.after.document == visit.page.document else 0
            if step.is_click and step.control:
                is_plain = step.control.name.lower() in ("close", "cancel", "x", "×", "✕", "✖") or dialog.is_modal
                yield Fault(
                    f"{title} stays open after {step.control.label}", key, element, None if is_plain else Severity.LOW
                )
            elif (
                dialog.is_modal
                and not step.after.busy
                and not any(one.dialog == dialog.id for one in step.after.controls)
            ):
                yield Fault(f"{title} has no control, and stays open after Escape", key, element, Severity.MEDIUM)


@rule("dialog-focus-lost", "medium", "A dialog does not return the focus", needs="steps")
def dialog_focus_lost(visit: Visit) -> Iterator[Fault]:
    openers: dict[tuple[str, int], Action] = {}
    for step in visit.steps:
        known = {dialog.id for dialog in step.before.dialogs}
        if step.stays and step.control and step.verb != "hover":
            openers |= {(step.after.document, one.id): step for one in step.after.dialogs if one.id not in known}
        closed = _dialog_at(step)
        opening = openers.get((step.after.document, closed.id)) if closed else None
        if not closed or not opening or not opening.control or any(one.id == closed.id for one in step.after.dialogs):
            continue
        opener = step.after.control(opening.control.id)
        if opener and opener.is_focusable and opener.is_enabled and not step.after.focus:
            yield fault_at(visit, opening, "does not get the focus back when its dialog closes")


@rule("doubled-feedback", "medium", "One action shows the same message twice", needs="steps")
def doubled_feedback(visit: Visit) -> Iterator[Fault]:
    for step in visit.steps:
        before, after = (
            Counter((one.text, one.field) for one in snapshot.messages if not one.is_in_item)
            for snapshot in (step.before, step.after)
        )
        for (text, field), count in (after - before).items():
            # Two fields may well lack the same thing.
            is_of_fields = not field and any(one.text == text and one.is_error for one in step.after.messages)
            is_first_sight = not step.stays and (not step.control or step.control.url is not None)
            if count > 1 and not is_of_fields and not is_first_sight and step.verb != "hover":
                shown = next((one.id for one in reversed(visit.page.messages) if one.text == text), 0)
                yield Fault(f'"{text}" is shown {count} times', purposes.plain(text), shown)
