"""Says why a command has failed, from the evidence of that moment and from probes."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from pytest_aite.config import dns_server
from pytest_aite.diagnosis.evidence import Evidence, Symptom
from pytest_aite.diagnosis.page_facts import FailureFacts
from pytest_aite.diagnosis.probe_results import ProbeResults
from pytest_aite.engine.context.command import NO_COMMAND
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.observer import Numbers, Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.context.sessions import Sessions
from pytest_aite.engine.observers.evidence import EvidenceCollector
from pytest_aite.engine.observers.history import LineHistory
from pytest_aite.engine.observers.last_pass import LastPassKeeper
from pytest_aite.results import StepResult
from pytest_aite.results.diagnosis import Blame, Diagnosis, Layer

_log = logging.getLogger(__name__)


class Diagnoser(Observer):
    """It imports its rules late, since most tests pass."""

    def __init__(
        self, options: RunOptions, sessions: Sessions, history: LineHistory, last_pass: LastPassKeeper
    ) -> None:
        self._options, self._sessions, self._history, self._last_pass = options, sessions, history, last_pass
        self._collectors: dict[UserSession, EvidenceCollector] = {}
        self._step = ""

    def _collector_of(self, session: UserSession) -> EvidenceCollector:
        if session not in self._collectors:
            self._collectors[session] = EvidenceCollector(self._options, session, self._sessions)
            self._collectors[session].begin_step(self._step)
        return self._collectors[session]

    def on_step_name(self, name: str, sessions: Sequence[UserSession]) -> None:
        self._step = name
        for session in sessions:
            self._collector_of(session).begin_step(name)

    async def before_command(self, ctx: CommandContext) -> None:
        self._collector_of(ctx.session).before_command()

    def after_command(self, outcome: Outcome) -> None:
        collector = self._collector_of(outcome.ctx.session)
        outcome.evidence = collector.after_command(outcome.line, outcome.ctx, outcome.began or 0, outcome.failure)

    def on_failure(self, outcome: Outcome, step: StepResult, numbers: Numbers) -> None:
        outcome.result.diagnosis = self._diagnose(outcome, _with_hang(outcome))

    def of_page(self, outcome: Outcome) -> Diagnosis:
        """The state of each layer for the page that this command opened, whether or not it failed."""
        from pytest_aite.engine.observers.highlights import highlights_of_page

        ctx, run = outcome.ctx, self._options.worker.pool.run
        evidence = run(self._collector_of(ctx.session).evidence_of_visit(_with_hang(outcome)))
        run(ctx.context.dismiss_dialogs())
        outcome.highlights = run(highlights_of_page(ctx.for_another(NO_COMMAND, ctx.test.timeout)))
        return self._diagnose(outcome, evidence)

    def _diagnose(self, outcome: Outcome, evidence: Evidence | None) -> Diagnosis:
        """A bug here must not keep the cleanups from running."""
        try:
            from pytest_aite.diagnosis.rules import diagnose

            if evidence is None or evidence.symptom.was_refused:
                symptom, shown = Symptom(outcome.result.reason, 0, 0, was_refused=True), FailureFacts(_message(outcome))
                return diagnose(Evidence(symptom, shown=shown), ProbeResults())
            if seen := outcome.highlights:
                symptom = replace(evidence.symptom, look_alike=seen.look_alike)
                evidence = replace(
                    evidence, symptom=symptom, page=replace(evidence.page, asks_for_password=seen.asks_for_password)
                )
            if outcome.failure and evidence.symptom.reason:
                evidence = replace(evidence, shown=self._read_page(outcome))
            evidence = evidence.redacted(self._options.worker.secrets.redact)
            return diagnose(evidence, self._probe(evidence, outcome.ctx.session))
        except Exception as error:
            _log.exception("a failure could not be diagnosed")
            summary = f"A bug in pytest-aite ({type(error).__name__}) kept it from diagnosing this failure."
            return Diagnosis(likely=Layer.UNKNOWN, blame=Blame.UNCLEAR, summary=summary)

    def _read_page(self, outcome: Outcome) -> FailureFacts:
        from pytest_aite.engine.observers.page_facts import read_page_facts

        facts = self._options.worker.pool.run(read_page_facts(outcome, self._history))
        return replace(facts, changes=self._last_pass.changes_up_to(outcome))

    def _probe(self, evidence: Evidence, session: UserSession) -> ProbeResults:
        from pytest_aite.diagnosis.probe_targets import targets_of
        from pytest_aite.diagnosis.probes import ProbeSettings, probe

        config = self._options.config
        if not config.probes:
            return ProbeResults()
        reference = dns_server(config.reference_dns) if config.reference_dns else None
        return probe(
            targets_of(evidence),
            ProbeSettings(self._options.run_folder, session.chrome_arguments, reference, session.access),
        )


def _message(outcome: Outcome) -> str:
    return outcome.ctx.secrets.redact(outcome.result.message or "")


def _with_hang(outcome: Outcome) -> Evidence | None:
    evidence = outcome.evidence
    if evidence and outcome.is_page_hung:
        symptom = replace(evidence.symptom, is_page_hung=True, is_browser_hung=outcome.is_browser_hung)
        return replace(evidence, symptom=symptom)
    return evidence
