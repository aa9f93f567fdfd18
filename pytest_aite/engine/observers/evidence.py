"""Follows a test's commands, and after a failure gathers the evidence and has it diagnosed."""

from __future__ import annotations

import copy
import dataclasses
import logging
import time
from typing import TYPE_CHECKING

from pytest_aite.browser.errors import BrowserError
from pytest_aite.config import dns_server
from pytest_aite.diagnosis.evidence import Evidence, PageState, Symptom
from pytest_aite.diagnosis.probe_results import ProbeResults
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.diagnosis.timeline import Timeline
from pytest_aite.engine.context.command_context import CommandContext, Stage
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.values.variables import Lacking, Unset
from pytest_aite.language.plan import Line
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Blame, Diagnosis, Layer
from pytest_aite.results.records import RequestRecord, ResourceType
from pytest_aite.support.urls import url_holds

if TYPE_CHECKING:
    from pytest_aite.browser.context import Context
    from pytest_aite.browser.page import Page
    from pytest_aite.engine.observers.highlights import Highlights

_log = logging.getLogger(__name__)
_CLOCK_SLACK = 0.01
_CONFIRMING = ("verify", "wait", "require")
_NO_PROOF = ("variable", "no-errors", "healthy", "network-idle", "request")
"""These pass whatever the page shows."""


class EvidenceCollector:
    def __init__(self, setting: RunOptions, stage: Stage, stages: list[Stage]) -> None:
        """`stages` are those of all the test's profiles."""
        self._setting, self._stage, self._stages = setting, stage, stages
        self._timeline = Timeline()
        self._intent = self._url_before = ""

    def begin_step(self, name: str) -> None:
        self._intent = name
        self._timeline.begin_step(time.monotonic())

    def note_page(self) -> None:
        """Before each command."""
        page = _last_page(self._stage.context) if self._stage.context else None
        self._url_before = page.url if page else ""

    def note(self, line: Line, ctx: CommandContext, began: float, failure: Failure | None) -> Evidence | None:
        """Call it on the browser's loop, so that a failure's evidence is taken before anything more happens."""
        statement, context = line.statement, self._stage.context
        has_acted = ctx.has_acted or self._stage.last_action_began_at >= began
        if (line.is_action or statement.keyword in ("dialog", "call")) and has_acted:
            self._timeline.act(began, _words_of(ctx), self._url_before)
        if failure:
            return self._evidence(self._symptom(ctx, began, failure))
        if statement.keyword in _CONFIRMING and statement.form not in _NO_PROOF:
            self._timeline.confirm()
        if context and statement.form == "request" and statement.keyword in _CONFIRMING:
            part, status = ctx.command.option("url~"), ctx.command.option("status")
            for record in context.test.network.requests():
                record.is_expected |= status is not None and record.status == status and url_holds(record.url, part)
        return None

    async def evidence_of_visit(self, failed: Evidence | None) -> Evidence:
        """No script looks for anything, so only the browser's own trouble is a symptom."""
        symptom = Symptom(None, self._timeline.times().last_action, time.monotonic())
        if failed and failed.symptom.reason in (Reason.CRASHED, Reason.CONNECTION_LOST, Reason.INTERNAL):
            return failed
        return self._evidence(dataclasses.replace(symptom, is_page_hung=bool(failed and failed.symptom.is_page_hung)))

    def _evidence(self, symptom: Symptom) -> Evidence:
        context = self._stage.context
        if desk := self._stage.desk:
            sent = tuple(map(copy.copy, desk.network.requests()))
            return Evidence(
                symptom, self._timeline.times(), PageState(), sent, (), desk.hosts, tuple(self._setting.config.noise)
            )
        if context is None:
            return Evidence(symptom)
        requests = tuple(map(copy.copy, context.test.network.requests()))
        for record in requests:
            documents = (page.frames.documents.get(record.loader) for page in context.pages if page.id == record.tab)
            record.is_expected |= record.kind is ResourceType.DOCUMENT and any(
                one and one.is_expected for one in documents
            )
        requests += self._writes_of_others()
        messages, noise = tuple(context.test.console.messages()), tuple(self._setting.config.noise)
        return Evidence(symptom, self._timeline.times(), _page_of(context), requests, messages, context.hosts, noise)

    def _writes_of_others(self) -> tuple[RequestRecord, ...]:
        """What one user failed to save, another will not find."""
        return tuple(
            dataclasses.replace(record, profile=stage.profile)
            for stage in self._stages
            if stage is not self._stage and stage.context
            for record in stage.context.test.network.requests()
            if is_write(record)
        )

    def _symptom(self, ctx: CommandContext, began: float, failure: Failure) -> Symptom:
        command, statement = ctx.command, ctx.command.statement
        downloads = self._stage.context.test.downloads.of_step if self._stage.context else []
        refused = next((one for one in downloads if one.refusal and statement.form == "download"), None)
        is_of_request = statement.form == "request" and statement.keyword != "request"
        is_of_data = isinstance(failure, Lacking) or (
            statement.keyword in ("require", "call") and not isinstance(failure, Unset)
        )
        is_refused = failure.is_of_script or (failure.reason is Reason.PRE_STATE and not is_of_data)
        if failure.reason is Reason.NOT_ALLOWED and statement.keyword in ("start", "goto"):
            is_refused = self._timeline.times().last_action < began
        return Symptom(
            failure.reason,
            began,
            # Time that went into explaining the failure is no part of the wait.
            min(time.monotonic(), max(ctx.deadline, began + ctx.timeout)),
            statement.keyword,
            statement.form,
            f"{_words_of(ctx)} {failure.wanted or ''}",
            self._intent,
            command.option("url~") if is_of_request else None,
            command.option("status"),
            was_refused=is_refused,
            has_waited_out=time.monotonic() >= began + ctx.timeout - _CLOCK_SLACK,
            is_page_hung=failure.is_page_hung,
            lacks_download=statement.form == "download" and not any(one.state == "completed" for one in downloads),
            download_refusal=refused.refusal if refused else None,
            is_disk_full=bool(refused and refused.has_filled_disk),
        )

    def diagnose(
        self, evidence: Evidence | None, reason: Reason | None, highlights: Highlights | None = None
    ) -> Diagnosis:
        """Without evidence, the command was never carried out. A bug here must not keep the cleanups from running."""
        try:
            return self._diagnose(evidence, reason, highlights)
        except Exception as error:
            _log.exception("a failure could not be diagnosed")
            summary = f"A bug in pytest-aite ({type(error).__name__}) kept it from diagnosing this failure."
            return Diagnosis(likely=Layer.UNKNOWN, blame=Blame.UNCLEAR, summary=summary)

    def _diagnose(self, evidence: Evidence | None, reason: Reason | None, highlights: Highlights | None) -> Diagnosis:
        from pytest_aite.diagnosis.rules import diagnose

        if evidence is None or evidence.symptom.was_refused:
            return diagnose(Evidence(Symptom(reason, 0, 0, was_refused=True)), ProbeResults())
        if highlights:
            evidence = dataclasses.replace(
                evidence,
                symptom=dataclasses.replace(evidence.symptom, look_alike=highlights.look_alike),
                page=dataclasses.replace(evidence.page, asks_for_password=highlights.asks_for_password),
            )
        evidence = evidence.redacted(self._stage.secrets.redact)
        return diagnose(evidence, self._probe(evidence))

    def _probe(self, evidence: Evidence) -> ProbeResults:
        from pytest_aite.diagnosis.probe_targets import targets_of
        from pytest_aite.diagnosis.probes import ProbeSettings, probe

        config = self._setting.config
        if not config.probes:
            return ProbeResults()
        reference = dns_server(config.reference_dns) if config.reference_dns else None
        settings = ProbeSettings(self._setting.run_folder, self._stage.chrome_arguments, reference)
        return probe(targets_of(evidence), settings)


def _words_of(ctx: CommandContext) -> str:
    return " ".join(str(value) for locator in ctx.command.locators for level in locator.levels for _, value in level)


def _last_page(context: Context) -> Page | None:
    try:
        return context.page
    except BrowserError:
        return context.visited[-1] if context.visited else None


def _page_of(context: Context) -> PageState:
    if not (page := _last_page(context)):
        return PageState()
    main = page.frames.main
    loaders = frozenset(frame.loader for frame in page.frames.by_id.values())
    return PageState(page.url, page.id, loaders, main.loader, main.is_error_page)
