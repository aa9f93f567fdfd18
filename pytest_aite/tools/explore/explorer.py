"""Makes moves until none is left or a budget is spent."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import time
from collections import Counter
from collections.abc import Callable

from pytest_aite.audit.catalogue import Catalogue
from pytest_aite.audit.facts import PageSnapshot
from pytest_aite.browser.errors import BrowserError
from pytest_aite.config.exploring import Budgets
from pytest_aite.engine.context.command_context import ANSWER_SECONDS
from pytest_aite.engine.observers.audit.inspector import Inspector
from pytest_aite.engine.observers.audit.links import LinkChecker
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.results import Reason
from pytest_aite.results.network_errors import NetworkErrorKind, kind_of
from pytest_aite.support.url_purposes import is_sign_in
from pytest_aite.support.urls import origin_of
from pytest_aite.tools.explore.actor import ActionFailed, Actor, goto
from pytest_aite.tools.explore.authenticator import Authenticator, Credentials
from pytest_aite.tools.explore.families import family_of
from pytest_aite.tools.explore.finding_log import FindingLog
from pytest_aite.tools.explore.models import Ending, ExploreError
from pytest_aite.tools.explore.moving import Mover, SignedOut
from pytest_aite.tools.explore.progress import Move, Progress
from pytest_aite.tools.explore.replaying import Replayer
from pytest_aite.tools.explore.request_filter import RequestFilter
from pytest_aite.tools.explore.scheduling import Scheduler
from pytest_aite.tools.explore.scope import NEEDS_SUBMIT, ExploreScope, prefix_holding
from pytest_aite.tools.explore.state_auditor import Attempt, StateAuditor

_REMOTE_RATE = 10.0
_LINKS_OF_A_FAMILY = 100


class Explorer:
    def __init__(
        self,
        runner: TestRunner,
        scope: ExploreScope,
        catalogue: Catalogue,
        budgets: Budgets,
        progress: Progress,
        finding_log: FindingLog,
    ) -> None:
        """Raises LaunchError or RuleError."""
        self._scope, self._budgets, self._progress, self._finding_log = scope, budgets, progress, finding_log
        self._filter = RequestFilter(scope, budgets.max_rate or (None if scope.is_local else _REMOTE_RATE))
        self._asked: Counter[str] = Counter()
        options = runner.commands.options
        inspector = Inspector(catalogue, LinkChecker(self._may_ask, self._pace), options.worker.root, options.config)
        progress.found.axe = f"{inspector.axe.version}, from {inspector.axe.origin}" if inspector.axe else None
        self._actor = Actor(runner, scope, self._filter)
        progress.found.chrome_version = runner.result.chrome_version
        credentials = Credentials(progress.user_env, progress.password_env) if progress.password_env else None
        self._authenticator = Authenticator(self._actor, credentials)
        self._auditor = StateAuditor(
            self._actor, inspector, progress, finding_log, self._authenticator.has_identity, budgets.max_depth
        )
        self._authenticator.on_page = self._auditor.audit_sign_in
        self._scheduler = Scheduler(progress)
        self._replayer = Replayer(self._actor, self._auditor, progress, self._signs_in_again)
        self._asks_for_sign_in = credentials is not None

    def explore(self, after_move: Callable[[], object]) -> Ending:
        """Raises ExploreError, RuleError or OSError."""
        progress, found = self._progress, self._progress.found
        deadline = time.monotonic() + self._budgets.max_seconds
        if self._authenticator.has_identity:
            self._sign_in(None)
        if not found.states and not progress.moves:
            self._begin_behind_sign_in()
            self._auditor.add(Move(kind="open", name="Open the first page", url=progress.first_page or progress.start))
        try:
            ending = self._make_moves(deadline, after_move)
            self._signs_in_again()
            try:
                self._replayer.replay_all(after_move)
            except ExploreError as error:
                self._finding_log.notice(f"Some findings and journeys have no script, for want of a replay: {error}")
            # A page that we failed to audit must not count as a clean one.
            bug = next((one for one in found.skipped if one.reason.startswith(Reason.INTERNAL)), None)
            if bug and ending is Ending.COMPLETE:
                raise ExploreError(f"{bug.command}: {bug.reason}")
            return ending
        finally:
            self._sum_up()

    def _make_moves(self, deadline: float, after_move: Callable[[], object]) -> Ending:
        """It stops in time for the replays."""
        progress, found = self._progress, self._progress.found
        began, first, most = time.monotonic(), found.moves, len(found.states) + self._budgets.max_states
        while progress.moves:
            seconds_of_a_move = (time.monotonic() - began) / max(found.moves - first, 1)
            if len(found.states) >= most:
                return Ending.STATES
            if time.monotonic() + self._replayer.seconds_needed(seconds_of_a_move) >= deadline:
                return Ending.TIME
            move = self._scheduler.next_move()
            self._take(move)
            progress.moves.remove(move)
            after_move()
        return Ending.COMPLETE

    def _begin_behind_sign_in(self) -> None:
        """Started at a sign-in page, it explores the app to which that leads."""
        progress, landing = self._progress, self._authenticator.landing
        if not (landing and is_sign_in(progress.start) and origin_of(landing) == origin_of(progress.start)):
            return
        prefix = progress.prefix if progress.is_prefix_given else prefix_holding(progress.prefix, landing)
        if dataclasses.replace(self._scope, prefix=prefix).holds(landing):
            progress.first_page = landing
            self._scope.prefix = progress.prefix = prefix
            progress.found.prefix = self._finding_log.shown(prefix)

    def _signs_in_again(self) -> bool:
        is_lost = self._authenticator.has_identity and self._is_signed_out()
        if is_lost:
            self._sign_in(None)
        return is_lost

    def _take(self, move: Move) -> None:
        found, family = self._progress.found, family_of(move.url) if move.url else ""
        if family and self._progress.families[family].is_spent(family):
            shown = self._finding_log.shown(family)
            found.left_out[shown] = found.left_out.get(shown, 0) + 1
            return
        # It was planned before `--resume`, by a run that could submit.
        if not self._scope.submits and move.submits_a_form:
            self._finding_log.note_withheld(move.name, NEEDS_SUBMIT, self._url_of(move))
            return
        try:
            is_made = self._try(move, minds_sign_in=self._authenticator.has_identity)
        except SignedOut:
            self._sign_in(move.url or self._actor.context.page.url)
            # If it asks again, that is what this move leads to.
            is_made = self._try(move, minds_sign_in=False)
        self._scheduler.note_made(move, has_used_control=is_made)
        found.moves += 1
        if not found.states:
            raise ExploreError(f"{self._progress.start} cannot be explored: {self._why_no_start()}")

    def _try(self, move: Move, *, minds_sign_in: bool) -> bool:
        """False if one of its commands has failed."""
        attempt, request_filter, is_made = Attempt(move, move.state), self._filter, True
        try:
            Mover(self._actor, self._auditor, self._authenticator, attempt, minds_sign_in).make()
        except ActionFailed as failed_action:
            if failed_action.failure.reason is Reason.CONNECTION_LOST:
                raise ExploreError(f"{failed_action.command}: {failed_action}") from None
            if minds_sign_in and not failed_action.failure.is_page_hung and self._is_signed_out():
                raise SignedOut from None
            self._recover(attempt, failed_action)
            is_made = False
        url = self._url_of(move)
        for stopped in (*request_filter.stopped, *request_filter.unnoticed):
            what = f"{stopped.method} {stopped.url}".strip()
            self._finding_log.note_withheld(
                f"{move.name}: {what}" if stopped.follows_action else what, stopped.reason, url
            )
        for popped_up in request_filter.popped_up:
            self._auditor.add_pop_up(popped_up, move)
        return is_made

    def _url_of(self, move: Move) -> str:
        return next((one.url for one in self._progress.found.states if one.id == move.state), self._progress.start)

    def _is_signed_out(self) -> bool:
        snapshot = None
        with contextlib.suppress(ActionFailed):
            snapshot = self._actor.look(PageSnapshot)
        with contextlib.suppress(BrowserError):
            return self._authenticator.is_signed_out(snapshot)
        return False

    def _recover(self, attempt: Attempt, failed_action: ActionFailed) -> None:
        """What kept a command from being done may be a fault itself."""
        actor, failure, request_filter = self._actor, failed_action.failure, self._filter
        is_beyond_use = actor.is_beyond_use(failure)
        is_refused = kind_of(failure.network_error) is NetworkErrorKind.REFUSED
        # A write that the page sent by itself is seldom why a command failed, and must not hide the real cause.
        stopped = [one for one in request_filter.stopped if one.follows_action or one.reason != NEEDS_SUBMIT]
        if request_filter.turned_back or stopped:
            cause = (
                f"it leads to {request_filter.turned_back[-1]}, outside the scope"
                if request_filter.turned_back
                else stopped[-1].reason
            )
            self._finding_log.note_skipped(attempt.move.state, failed_action.command, cause)
        else:
            self._finding_log.note_skipped(attempt.move.state, failed_action.command, str(failed_action))
        if not self._progress.found.states:
            return
        try:
            if failure.is_page_hung or (failure.reason is Reason.NAVIGATION and not is_refused and not is_beyond_use):
                self._auditor.audit_events(attempt, frozen_for=ANSWER_SECONDS * failure.is_page_hung)
            actor.recover_from(failed_action)
        except ActionFailed as worse:
            raise ExploreError(f"Chrome cannot go on: {worse}") from None
        if failure.reason is Reason.NAVIGATION and not request_filter.turned_back and not stopped:
            self._require_app()

    def _require_app(self) -> None:
        """Otherwise each move would fail in turn, and the run would seem complete."""
        try:
            self._actor.replay([goto(self._progress.first_page or self._progress.start)])
        except ActionFailed as failed_action:
            if not self._filter.turned_back and failed_action.failure.found not in ("401", "403"):
                raise ExploreError(f"the app has stopped answering: {failed_action.failure.message}") from None
        self._filter.forget()

    def _why_no_start(self) -> str:
        if turned_back := self._filter.turned_back:
            is_sign_on = is_sign_in(turned_back[-1]) and not self._authenticator.has_identity
            hint = "Give --profile, or --user-env and --password-env" if is_sign_on else "Start there, or give --prefix"
            return f"it leads to {turned_back[-1]}, outside the scope. {hint}"
        return next((one.reason for one in self._progress.found.skipped), "it is no HTML page")

    def _sign_in(self, asked_url: str | None) -> None:
        self._authenticator.sign_in(asked_url)
        self._progress.found.sign_in = self._finding_log.commands(self._authenticator.commands)

    def _may_ask(self, url: str) -> bool:
        if not self._scope.holds(url) or self._scope.objection_to_request("GET", url):
            return False
        self._asked[family_of(url)] += 1
        return self._asked[family_of(url)] <= _LINKS_OF_A_FAMILY

    async def _pace(self) -> None:
        delay = self._filter.delay()
        self._filter.count()
        await asyncio.sleep(delay)

    def _sum_up(self) -> None:
        notice, progress = self._finding_log.notice, self._progress
        if self._asks_for_sign_in and not self._authenticator.is_signed_in:
            notice("No page asked for a sign-in, so the app was explored signed out.")
        if self._auditor.outside:
            notice(f"Links that leave {self._scope.prefix} were not followed or tried. --prefix widens it.")
        if any(one.reason == NEEDS_SUBMIT for one in progress.found.withheld):
            notice(
                "Forms and other writes were not sent, so a fault that follows one was not seen. --submit sends them."
            )
        if any(one.is_reproduced is False for one in progress.found.findings):
            notice("Some findings did not show again on a replay, and so have no script.")
        if progress.too_deep:
            notice("Some controls lie deeper than --max-depth, and were not tried.")
        if self._auditor.has_met_sign_in and not self._authenticator.has_identity:
            notice("The app has a sign-in form. To go past it, give --profile, or --user-env and --password-env.")
