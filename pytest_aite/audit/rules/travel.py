"""What is lost on reload, back and forward."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import PageSnapshot
from pytest_aite.audit.rule import Fault, rule
from pytest_aite.audit.visit import Visit
from pytest_aite.support.urls import parts_of


def view_of(snapshot: PageSnapshot) -> str:
    """What tells one view of an app from another."""
    tabs = (one.name for one in snapshot.controls if one.role == "tab" and one.is_current)
    return ", ".join(filter(None, [snapshot.heading, *tabs]))


def _in_cart(snapshot: PageSnapshot) -> list[str]:
    cart = purposes.cart_of(snapshot)
    return re.findall(r"\d+", f"{cart.name} {cart.text}") if cart else []


def _difference(then: PageSnapshot, now: PageSnapshot, was_by_address: bool) -> str | None:
    if was_by_address and purposes.plain(view_of(then)) != purposes.plain(view_of(now)):
        return f'shows "{view_of(now)}" in place of "{view_of(then)}"'
    if was_by_address and parts_of(then.url).query and len(then.rows) != len(now.rows):
        return f"shows {len(now.rows)} rows in place of {len(then.rows)}"
    return None


@rule("state-lost", "medium", "State is lost on reload, back or forward", needs="steps")
def state_lost(visit: Visit) -> Iterator[Fault]:
    yield from _lost_views(visit)
    yield from _lost_cart(visit)


def _lost_cart(visit: Visit) -> Iterator[Fault]:
    before_adding = None
    for step in visit.steps:
        has_lost_it = before_adding == _in_cart(step.after) != _in_cart(step.before) and purposes.cart_of(step.after)
        if step.control and not step.control.url and step.verb != "hover":
            # Any other press may empty the cart on purpose.
            before_adding = _in_cart(step.before) if purposes.adds_to_cart(step.control) else None
        elif has_lost_it and not step.stays:
            cart = purposes.cart_of(visit.page)
            yield Fault("The cart loses what was added when a page is loaded", "cart", cart.id if cart else 0)


def _lost_views(visit: Visit) -> Iterator[Fault]:
    """A view that has a URL of its own should come back."""
    arrivals: dict[str, PageSnapshot] = {}
    for at, step in enumerate(visit.steps):
        arrivals.setdefault(step.before.url, step.before)
        if step.verb not in ("reload", "back", "forward"):
            if step.after.url != step.before.url:
                arrivals[step.after.url] = step.after
            continue
        after, earlier = step.after, visit.steps[:at]
        then = arrivals.get(after.url)
        # What was done there without a change of URL may rightly be gone, or rightly be kept.
        was_changed = any(
            one.before.url == one.after.url == after.url and one.verb != "hover" and one.control for one in earlier
        )
        if difference := then and _difference(then, after, not was_changed):
            key = f"{step.verb} {purposes.plain(parts_of(after.url).path)}"
            yield Fault(f"After {step.verb}, {visit.named(after.url)} {difference}", key)
