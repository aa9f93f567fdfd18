"""Runs each journey and each finding's steps again. Only what turns out the same becomes a script."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass

from pytest_aite.audit.facts import PageFacts, PageSnapshot
from pytest_aite.audit.visit import Visit
from pytest_aite.engine.context.command_context import ANSWER_SECONDS
from pytest_aite.engine.context.observer import observer_of
from pytest_aite.engine.observers.audit.action_log import REACTION_SECONDS
from pytest_aite.engine.observers.audit.auditor import Auditor
from pytest_aite.results import Reason
from pytest_aite.tools.explore.actor import ActionFailed, Actor
from pytest_aite.tools.explore.models import Finding, Journey
from pytest_aite.tools.explore.planning import PAUSE
from pytest_aite.tools.explore.progress import Progress
from pytest_aite.tools.explore.state_auditor import StateAuditor

_SHARE_OF_A_MOVE = 0.55
"""About what a replay costs. A move also hovers, audits and takes a screenshot."""


@dataclass
class Replayer:
    """It acts through the explorer's own filter, so a replay sends nothing that a move may not."""

    actor: Actor
    auditor: StateAuditor
    progress: Progress
    signs_in_again: Callable[[], bool]
    """If the session was lost."""

    def _due(self) -> list[list[Finding]]:
        """Those with the same steps are replayed together."""

        def way(finding: Finding) -> tuple[bool, list[str]]:
            return finding.is_before_sign_in, finding.steps

        due = sorted((one for one in self.progress.found.findings if one.is_reproduced is None), key=way)
        return [list(findings) for _, findings in itertools.groupby(due, way)]

    def seconds_needed(self, seconds_of_a_move: float) -> float:
        groups = len(self._due())
        return (groups + len(self.progress.journeys)) * _SHARE_OF_A_MOVE * seconds_of_a_move + groups * REACTION_SECONDS

    def replay_all(self, after_each: Callable[[], object]) -> None:
        """Raises ExploreError, RuleError or OSError."""
        for findings in self._due():
            rules = self._rules_broken(findings)
            if not rules and not findings[0].is_before_sign_in and self.signs_in_again():
                rules = self._rules_broken(findings)
            for finding in findings:
                finding.is_reproduced = finding.rule in rules
                finding.script = f"findings/{finding.id}.aite" if finding.is_reproduced else None
            after_each()
        journeys = self.progress.journeys
        while journeys:
            failure = self._failure_of(journeys[0])
            if failure and self.signs_in_again():
                failure = self._failure_of(journeys[0])
            if failure:
                self.auditor.finding_log.note_skipped(None, journeys[0].name, f"it is not kept as a journey: {failure}")
            self.progress.found.journeys += journeys[:1] * (not failure)
            del journeys[0]
            after_each()

    def _rules_broken(self, findings: list[Finding]) -> set[str]:
        actor, inspector = self.actor, self.auditor.inspector
        inspector.links.known = {url: trouble for url, trouble in inspector.links.known.items() if not trouble}
        is_apart = findings[0].is_before_sign_in
        # A profile that a person has signed in has no other context.
        if is_apart and actor.commands.session.chrome_folder:
            return set()
        with actor.signed_out() if is_apart else contextlib.nullcontext():
            visit = self._visit(findings[0].steps, with_axe=any(one.rule.startswith("axe") for one in findings))
            return {violation.id for violation in inspector.catalogue.judge(visit)} if visit else set()

    def _visit(self, steps: list[str], *, with_axe: bool) -> Visit | None:
        actor = self.actor
        try:
            actor.replay(steps, actor.commands.options.timeout)
            return self.auditor.visit(actor.look(PageFacts, REACTION_SECONDS), with_axe=with_axe)
        except ActionFailed as failed_action:
            failure, visit = failed_action.failure, None
            # A page that freezes, or does not load, fails the script as well.
            if failure.is_page_hung or failure.reason is Reason.NAVIGATION:
                visit = self.auditor.events(PageSnapshot(url=actor.context.page.url))
                visit.frozen_for = ANSWER_SECONDS * failure.is_page_hung
            actor.recover_from(failed_action)
            return visit

    def _failure_of(self, journey: Journey) -> str | None:
        """Its check must fail before its last action, and pass after it."""
        actor, (*commands, check), seconds = self.actor, journey.steps, self.actor.commands.options.timeout
        last = max(at for at, command in enumerate(commands) if command != PAUSE and not command.startswith("dialog"))
        with observer_of(actor.commands.observers, Auditor).paused():
            try:
                actor.replay(commands[:last], seconds)
                with contextlib.suppress(ActionFailed):
                    actor.do(check, 0.001)
                    return f"{check} passes before {commands[last]}"
                for command in (*commands[last:], check):
                    if not command.startswith("dialog"):
                        actor.do(command, seconds)
            except ActionFailed as failed_action:
                actor.recover_from(failed_action)
                return f"on a replay, {failed_action.command} failed with {failed_action}"
        return None
