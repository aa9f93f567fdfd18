"""Makes one move, and then tries what its outcome suggests."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Control, PageFacts, PageSnapshot
from pytest_aite.audit.rules.travel import view_of
from pytest_aite.engine.observers.audit.idle import Reading
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_urls
from pytest_aite.tools.explore.actor import ActionFailed, Actor, goto
from pytest_aite.tools.explore.authenticator import Authenticator
from pytest_aite.tools.explore.families import PageFamily, family_of, query_of, template_of
from pytest_aite.tools.explore.journeys import check_of, note_created, offer
from pytest_aite.tools.explore.models import Activity, Journey
from pytest_aite.tools.explore.planning import PAUSE
from pytest_aite.tools.explore.progress import Approach
from pytest_aite.tools.explore.state_auditor import LINGER_SECONDS, Attempt, StateAuditor

_HOVER_SECONDS = 0.35
"""A menu may wait to see whether the pointer stays."""
_UNPRESSED = (Reason.NOT_FOUND, Reason.NOT_VISIBLE, Reason.AMBIGUOUS, Reason.NOT_ENABLED)


class SignedOut(Exception):
    """The app asks for a sign-in."""


@dataclass
class Mover:
    actor: Actor
    auditor: StateAuditor
    authenticator: Authenticator
    attempt: Attempt
    minds_sign_in: bool

    def __post_init__(self) -> None:
        self._move = self.attempt.move
        self._from = self.auditor.progress.ways.get(self._move.state or "", Approach(commands=[]))

    def make(self) -> None:
        """Raises ActionFailed, ShutOut, RuleError or OSError."""
        move = self._move
        # One link of a kind is clicked, and the others' pages are opened by their URLs.
        family = self.auditor.progress.families[family_of(move.url)] if move.url else None
        if move.url and (not move.commands or (family and family.opened and "…" not in family_of(move.url))):
            self._open(move.url)
            return
        self.actor.replay(self._from.commands)
        before = self._look(PageSnapshot)
        self.auditor.begin(self.attempt, before)
        try:
            if move.target and self._has_shown_more(move.target, before) and move.kind != "link":
                return
            if move.kind != "hover":
                self._act(before)
        except ActionFailed as failed_action:
            if not move.url or failed_action.failure.reason not in _UNPRESSED:
                raise
            self.auditor.finding_log.note_skipped(move.state, failed_action.command, str(failed_action))
            self._open(move.url)

    def _look(self, kind: type[Reading], linger: float = 0) -> Reading:
        snapshot = self.actor.look(kind, linger)
        if self.minds_sign_in and self.authenticator.is_signed_out(snapshot):
            raise SignedOut
        return snapshot

    def _open(self, url: str) -> None:
        groundwork = self._from.commands[: self._from.groundwork]
        self.attempt.since = 0
        self.actor.replay([*groundwork, goto(url)])
        page = self._look(PageFacts)
        self._count_page(
            self.auditor.audit(self.attempt, page, Approach(commands=self.actor.history, groundwork=len(groundwork)))
        )

    def _count_page(self, page: PageFacts, before: PageSnapshot | None = None) -> None:
        """One URL with a query may stand for a whole site, whose pages then differ in their headings."""
        if url := self._move.url:
            is_variant = bool(query_of(url)) and before is not None and template_of(before.url) == template_of(url)
            build = f"{page.skeleton} {purposes.plain(page.heading) if query_of(url) else ''}"
            family = self.auditor.progress.families.setdefault(family_of(url), PageFamily())
            family.note_opened(
                build, is_like_its_parent=is_variant and before is not None and before.heading == page.heading
            )

    def _has_shown_more(self, target: str, before: PageSnapshot) -> bool:
        may_wait = self._move.kind == "hover" or any(
            one.controls_a_part and one.name in self._move.name for one in before.controls
        )
        self.actor.do(f"hover {target}")
        after = self._look(PageSnapshot, _HOVER_SECONDS * may_wait)
        known = {one.id for one in before.controls}
        # A menu's first level may hold nothing but the way to its second.
        has_grown = self._move.kind == "hover" and after.shown > before.shown
        if after.document == before.document and (has_grown or any(one.id not in known for one in after.controls)):
            way = Approach(commands=self.actor.history, groundwork=self._from.groundwork)
            self.auditor.audit(self.attempt, self._look(PageFacts), way)
            self.attempt.state = self._move.state
            return True
        if after.look == before.look:
            self.actor.history.pop()
        return False

    def _act(self, before: PageSnapshot) -> None:
        move, actor = self._move, self.actor
        page = self._play(move.commands)
        # An app that changes its URL with no load may ask for the new view's data by POST.
        has_arrived = move.kind == "link" and page.url != before.url
        if (
            any(one.follows_action for one in actor.request_filter.stopped) and not has_arrived
        ) or actor.request_filter.turned_back:
            return
        has_left = page.document != before.document
        if has_left:
            actor.move_pointer_away()
        known = self.auditor.progress.families.get(family_of(page.url), PageFamily()).known
        if move.submits_a_form and page.url not in known and template_of(page.url) != template_of(before.url):
            note_created(self.auditor.progress, page.url)
        way = self._way_to(page, before)
        commands = list(actor.history)
        page = self.auditor.audit(self.attempt, page, None if move.kind == "sort" and not page.dialogs else way)
        self._count_page(page, before)
        has_dialog = len(page.dialogs) > len(before.dialogs) and not has_left
        if not self.attempt.has_misbehaved and page.is_html:
            self._offer_journey(before, page, commands, has_dialog=has_dialog)
        if move.kind == "cart":
            self._see_cart(page)
        elif has_dialog:
            # Its own buttons are moves of the state that it is.
            self.auditor.audit(self.attempt, self._play(["press Escape"]))
        elif move.sequel and (move.kind != "form" or (not has_left and page.messages != before.messages)):
            # The controls of another page may not be there.
            with self._if_possible():
                self.auditor.audit(self.attempt, self._play(move.sequel))
        if (
            not has_left
            and not has_dialog
            and not move.sequel
            and page.entry != before.entry
            and not page.url.endswith("#")
        ):
            self._travel(page, way)

    def _offer_journey(self, before: PageSnapshot, page: PageFacts, commands: list[str], *, has_dialog: bool) -> None:
        move, actor, log = self._move, self.actor, self.auditor.finding_log
        if check := check_of(before, page, actor.commands.variables.unique):
            activity = Activity.DIALOGS if has_dialog and move.activity is Activity.CONTROLS else move.activity
            place, steps = before.heading or before.title, log.commands([*commands, actor.with_variable(check)])
            name = log.shown(f"{move.name} in {place}" if place else move.name)
            offer(self.auditor.progress, Journey(activity=activity, name=name, steps=steps))

    def _play(self, commands: list[str]) -> PageFacts:
        document = self.actor.context.page.frames.main.loader
        for command in commands:
            try:
                self.actor.do(command)
            except ActionFailed as failed_action:
                # A field that does not keep its text is for the audit to judge, and the form can be sent all the same.
                if not command.startswith(("type", "select")) or failed_action.failure.reason is not Reason.MISMATCH:
                    raise
                self.auditor.audit(self.attempt, self._look(PageFacts))
                self.actor.history[-1] += " unverified"
            if command == PAUSE and command is not commands[-1]:
                self.auditor.audit(self.attempt, self._look(PageFacts, LINGER_SECONDS))
        page = self._look(PageFacts)
        is_in_place = page.document == document and self._move.kind not in ("link", "sort")
        return self._look(PageFacts, LINGER_SECONDS) if is_in_place else page

    def _way_to(self, page: PageFacts, before: PageSnapshot) -> Approach:
        """A page that has a URL is opened by that, after whatever stored something for it."""
        history, groundwork = self.actor.history, self._from.groundwork
        loads = [one for one in self.auditor.events(page).requests if one.is_top_document]
        was_posted = bool(loads and loads[-1].method != "GET" and not loads[-1].redirects)
        # A banner that is gone for good has been answered, and would be in the way on each later page.
        has_answered = (
            self._move.kind == "press" and page.stored != before.stored and len(page.controls) < len(before.controls)
        )
        if self._move.kind == "cart" or (has_answered and page.url == before.url):
            return Approach(commands=history, groundwork=len(history))
        if page.document != before.document and not was_posted and redact_urls(page.url) == page.url:
            return Approach(commands=[*history[:groundwork], goto(page.url)], groundwork=groundwork)
        return Approach(commands=history, groundwork=groundwork)

    @contextlib.contextmanager
    def _if_possible(self) -> Iterator[None]:
        try:
            yield
        except ActionFailed as failed_action:
            if failed_action.failure.reason not in _UNPRESSED:
                raise

    def _click(self, control: Control) -> PageFacts | None:
        target = self.actor.targets([control.id]).get(control.id)
        return self._play([f"click {target}"]) if target else None

    def _see_cart(self, page: PageFacts) -> None:
        cart, added = purposes.cart_of(page), list(self.actor.history)
        is_ours = cart and not self.actor.scope.objection_to_control(cart, page)
        if cart and is_ours and (not cart.url or self.actor.scope.holds(cart.url)):
            with self._if_possible():
                if shown := self._click(cart):
                    self.auditor.audit(
                        self.attempt, shown, Approach(commands=self.actor.history, groundwork=len(added))
                    )
            self.auditor.audit(self.attempt, self._play(["reload"]))

    def _travel(self, page: PageFacts, way: Approach) -> None:
        """The URL has changed without a load, so the app itself must remember each view."""
        state = self.attempt.state
        for command in ("back", "forward", "reload"):
            again = self.auditor.audit(self.attempt, self._play([command]))
        if (
            state
            and self.auditor.progress.ways[state] is way
            and view_of(again) == view_of(page)
            and again.rows == page.rows
        ):
            way.commands = [*way.commands[: way.groundwork], goto(page.url)]
