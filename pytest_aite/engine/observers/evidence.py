"""Follows one session's commands, and at a failure gathers the evidence."""

from __future__ import annotations

import copy
import dataclasses
import time
from typing import TYPE_CHECKING

from pytest_aite.browser.errors import BrowserError
from pytest_aite.diagnosis.evidence import Evidence, PageState, Symptom
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.diagnosis.timeline import Timeline
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.context.sessions import Sessions
from pytest_aite.engine.context.variables import Lacking, Unset
from pytest_aite.language.grammar import Trait
from pytest_aite.language.plan import Line
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.results.records import RequestRecord, ResourceType
from pytest_aite.support.urls import url_holds

if TYPE_CHECKING:
    from pytest_aite.browser.context import Context
    from pytest_aite.browser.page import Page

_CLOCK_SLACK = 0.01
_CONFIRMING = ("verify", "wait", "require")
_NO_PROOF = ("variable", "no-errors", "healthy", "network-idle", "request", "cookie", "storage", "clipboard")
"""These pass whatever the page shows."""


class EvidenceCollector:
    def __init__(self, options: RunOptions, session: UserSession, sessions: Sessions) -> None:
        self._options, self._session, self._sessions = options, session, sessions
        self._timeline = Timeline()
        self._intent = self._url_before = ""

    def begin_step(self, name: str) -> None:
        self._intent = name
        self._timeline.begin_step(time.monotonic())

    def before_command(self) -> None:
        page = _last_page(self._session.context) if self._session.context else None
        self._url_before = page.url if page else ""

    def after_command(self, line: Line, ctx: CommandContext, began: float, failure: Failure | None) -> Evidence | None:
        """Call it on the browser's loop, so that a failure's evidence is taken before anything more happens."""
        statement, context = line.statement, self._session.context
        has_acted = ctx.has_acted or self._session.last_action_began_at >= began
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
        context = self._session.context
        if api := self._session.api:
            sent = tuple(map(copy.copy, api.network.requests()))
            return Evidence(
                symptom, self._timeline.times(), PageState(), sent, (), api.hosts, tuple(self._options.config.noise)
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
        messages, noise = tuple(context.test.console.messages()), tuple(self._options.config.noise)
        return Evidence(symptom, self._timeline.times(), _page_of(context), requests, messages, context.hosts, noise)

    def _writes_of_others(self) -> tuple[RequestRecord, ...]:
        """What one user failed to save, another will not find."""
        return tuple(
            dataclasses.replace(record, profile=session.name)
            for session in self._sessions
            if session is not self._session and session.context
            for record in session.context.test.network.requests()
            if is_write(record)
        )

    def _symptom(self, ctx: CommandContext, began: float, failure: Failure) -> Symptom:
        command, statement = ctx.command, ctx.command.statement
        downloads = self._session.context.test.downloads.of_step if self._session.context else []
        refused = next((one for one in downloads if one.refusal and statement.form == "download"), None)
        is_of_request = statement.form == "request" and not has_trait(statement.keyword, Trait.SENDS_REQUEST)
        is_of_data = isinstance(failure, Lacking) or (
            statement.keyword in ("require", "call") and not isinstance(failure, Unset)
        )
        is_refused = failure.is_of_script or (failure.reason is Reason.PRE_STATE and not is_of_data)
        if failure.reason is Reason.NOT_ALLOWED and has_trait(statement.keyword, Trait.OPENS_URL):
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
