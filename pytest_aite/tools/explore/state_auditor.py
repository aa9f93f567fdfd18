"""Audits the page as it is now, and adds it to the map if it is a new state."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_aite.audit import purposes
from pytest_aite.audit.catalogue import RuleViolation
from pytest_aite.audit.facts import PageFacts, PageSnapshot
from pytest_aite.audit.visit import Visit
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.observers.audit.inspector import Inspector
from pytest_aite.language.printer import string_literal
from pytest_aite.support.urls import origin_of
from pytest_aite.tools.explore.actor import Actor
from pytest_aite.tools.explore.authenticator import sign_in_fields
from pytest_aite.tools.explore.families import PageFamily, family_of, template_of
from pytest_aite.tools.explore.finding_log import FindingLog
from pytest_aite.tools.explore.journeys import note_created
from pytest_aite.tools.explore.models import Activity
from pytest_aite.tools.explore.planning import Planner, elements_in, with_targets
from pytest_aite.tools.explore.progress import Approach, Move, Progress
from pytest_aite.tools.explore.side_effects import may_follow_from_a_stop, own_messages
from pytest_aite.tools.explore.values import OWN_DATA

LINGER_SECONDS = 0.5
"""For what a page does on a timer."""


@dataclass
class Attempt:
    """One move, while it is made."""

    move: Move
    state: str | None
    began: float = 0.0
    """When the way to its state had been ran."""
    since: float = 0.0
    """What was thrown or asked for earlier has been audited already."""
    told: set[tuple[str, str]] = field(default_factory=set)
    """The faults of earlier steps, which each later audit finds again."""
    has_misbehaved: bool = False


def signature_of(page: PageSnapshot) -> str:
    """Texts, numbers and the names of a list's rows may change, and it is still the same state."""
    controls = {
        (one.path, one.role, "" if one.is_in_item and not one.is_in_chrome else purposes.plain(one.name))
        for one in page.controls
        if one.is_reachable
    }
    pages = [one.name for one in page.controls if one.role == "tab" and one.is_current]
    opened = [one.name for one in page.controls if one.is_expanded]
    marks: list[object] = [page.url.removesuffix("#"), purposes.plain(page.heading), sorted(controls), pages, opened]
    marks += [[purposes.plain(one.name) for one in page.dialogs], any(one.is_error for one in page.messages)]
    return hashlib.sha256(ascii(marks).encode()).hexdigest()[:16]


def _same_outcome(visit: Visit) -> Iterator[str]:
    """If the app turns the same data down the next time, a script must not pass for never having got there."""
    writes = (
        one for step in visit.steps for one in step.requests if is_write(one) and not visit.is_noise(one.url, one)
    )
    for last in [one for one in writes if not one.redirects and (one.status or 0) // 100 == 2][-1:]:
        path = template_of(last.url).partition("*")[0]
        yield f"require request {last.method} url~:{string_literal(path)} status:{last.status}"


@dataclass
class StateAuditor:
    actor: Actor
    inspector: Inspector
    progress: Progress
    finding_log: FindingLog
    has_identity: bool
    max_depth: int
    outside: set[str] = field(default_factory=set)
    has_met_sign_in: bool = False
    _lingered: set[str] = field(default_factory=set)

    def begin(self, attempt: Attempt, page: PageSnapshot) -> None:
        """Once the move's state has been reached again."""
        visit = self.events(page)
        attempt.told = {(one.id, one.fault.message) for one in self.inspector.catalogue.judge(visit)}
        attempt.began = attempt.since = time.monotonic()

    def audit_events(self, attempt: Attempt, *, frozen_for: float = 0) -> None:
        """For a page that cannot be read."""
        visit = self.events(PageSnapshot(url=self.actor.context.page.url))
        visit.frozen_for = frozen_for
        self._note(attempt, visit, has_picture=not frozen_for)

    def events(self, snapshot: PageSnapshot) -> Visit:
        async def read(ctx: CommandContext) -> Visit:
            return self.inspector.events(ctx, self.actor.action_log, PageFacts.model_construct(**dict(snapshot)))

        return self.actor.run(read)

    def audit(self, attempt: Attempt, page: PageFacts, way: Approach | None = None) -> PageFacts:
        """With a `way`, the page may become a state. Raises ActionFailed, RuleError or OSError."""
        is_new = way is not None and signature_of(page) not in self.progress.signatures
        visit = self.visit(page, with_axe=is_new)
        # A template's first page shows what it does on a timer.
        template = f"{template_of(page.url)} {purposes.plain(page.heading)} {len(page.dialogs)}"
        if is_new and template not in self._lingered:
            self._lingered.add(template)
            # The time that axe-core takes counts as waiting.
            first, page = visit, self.actor.look(PageFacts, LINGER_SECONDS)
            has_changed = (page.document, page.look) != (first.page.document, first.page.look)
            visit = self.visit(page, with_axe=has_changed)
            visit.violations = visit.violations if has_changed else first.violations
        if way and visit.is_ordinary_page and self.actor.scope.holds(page.url):
            self._chart(attempt, page, way, visit)
        self._note(attempt, visit)
        if page.is_cut_short:
            self.finding_log.notice("Some pages are so large that only their first part was explored.")
        if page.has_frames:
            self.finding_log.notice("What frames show was not explored.")
        return page

    def audit_sign_in(self) -> None:
        """Its pages are no states, since there is no way back to them."""
        page = self.actor.look(PageFacts)
        if origin_of(page.url) == origin_of(self.actor.scope.start):
            self.finding_log.is_signing_in = True
            try:
                self._note(Attempt(Move(kind="form", name="Sign in"), None), self.visit(page, with_axe=True))
            finally:
                self.finding_log.is_signing_in = False
                # A visitor gets other answers than a user.
                self.inspector.links.known.clear()

    def visit(self, page: PageFacts, *, with_axe: bool) -> Visit:
        return self.actor.run(lambda ctx: self.inspector.visit(ctx, self.actor.action_log, page, with_axe=with_axe))

    def _note(self, attempt: Attempt, visit: Visit, *, has_picture: bool = True) -> None:
        visit.messages = [
            one for one in own_messages(visit, self.actor.request_filter, attempt.began) if one.at >= attempt.since
        ]
        visit.requests = [one for one in visit.requests if one.began >= attempt.since]
        attempt.since = time.monotonic() if all(one.ended for one in visit.requests) else attempt.since
        for violation in self.inspector.catalogue.judge(visit):
            mark = (violation.id, violation.fault.message)
            is_of_steps = violation.rule.needs == "steps" or violation.id == "frozen-page"
            if (
                self._is_noise(violation, visit.page)
                or (is_of_steps and mark in attempt.told)
                or may_follow_from_a_stop(violation, self.actor.request_filter, attempt.began)
            ):
                continue
            attempt.told.add(mark)
            attempt.has_misbehaved |= is_of_steps

            def picture(violation: RuleViolation = violation) -> bytes | None:
                return self.actor.picture(violation.fault.element, violation.id) if has_picture else None

            steps = [*self.actor.history, *_same_outcome(visit)]
            self.finding_log.note_violation(violation, visit.page.url, attempt.state or "", steps, picture)

    def _is_noise(self, violation: RuleViolation, page: PageFacts) -> bool:
        """A search engine gets past no sign-in, and a page with no link is a tool rather than part of a site."""
        is_for_crawlers = violation.id.startswith("seo-") and violation.id != "seo-title"
        return violation.fault.is_advice or (is_for_crawlers and (self.has_identity or not page.links))

    def _chart(self, attempt: Attempt, page: PageFacts, way: Approach, visit: Visit) -> None:
        progress, move, signature = self.progress, attempt.move, signature_of(page)
        known = {url for family in progress.families.values() for url in family.known} | {page.url}
        planner = Planner(page, self.actor.scope, progress.tried, known, self.has_identity)
        planner.plan()
        for control, reason in planner.withheld:
            self.finding_log.note_withheld(control, reason, page.url)
        self.outside |= planner.outside
        self.has_met_sign_in |= bool(sign_in_fields(page))
        planned = [one for one in planner.moves if (one.url or "").partition("#")[0] not in visit.dead_ends]
        if signature in progress.signatures and not planned:
            attempt.state = progress.signatures[signature]
            return
        is_too_deep = move.depth >= self.max_depth
        moves = [] if is_too_deep else list(with_targets(planned, self.actor.targets(elements_in(planned))))
        state = self.finding_log.new_state(page, attempt.state, move.name, move.depth, self.actor.picture())
        # From here on nothing waits, so Ctrl-C leaves no state without its moves.
        progress.ways[state.id] = way
        for link in moves:
            if link.url and OWN_DATA.search(f"{link.name} {link.target}"):
                note_created(progress, link.url)
        self.add(*(one.model_copy(update={"state": state.id, "depth": move.depth + 1}) for one in moves))
        progress.tried |= {} if is_too_deep else planner.claims()
        progress.too_deep += len(planned) * is_too_deep
        progress.signatures.setdefault(signature, state.id)
        progress.found.states.append(state)
        self._know(page.url)
        attempt.state = state.id

    def add(self, *moves: Move) -> None:
        self.progress.moves += moves
        for url in filter(None, (move.url for move in moves)):
            self._know(url)

    def add_pop_up(self, url: str, opening: Move) -> None:
        family, scope = self.progress.families.get(family_of(url)), self.actor.scope
        is_open_to_us = scope.holds(url) and not scope.objection_to_request("GET", url)
        if is_open_to_us and not (family and url in family.known) and opening.depth < self.max_depth:
            name = f"{opening.name}, which opens a window"
            move = Move(kind="link", name=name, activity=Activity.BROWSING, url=url)
            self.add(move.model_copy(update={"state": opening.state, "depth": opening.depth + 1}))

    def _know(self, url: str) -> None:
        family = self.progress.families.setdefault(family_of(url), PageFamily())
        family.known += [url] * (url not in family.known)
