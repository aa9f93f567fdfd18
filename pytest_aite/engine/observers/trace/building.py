"""Turns a test's history into a trace."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from pytest_aite.browser.page_log import DocumentLog
from pytest_aite.engine.context.command_context import SearchedFrame
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.observers.history import FrameState, LineHistory, LineRecord
from pytest_aite.engine.observers.trace.assets import AssetLog
from pytest_aite.engine.observers.trace.documents import DocumentCleaner
from pytest_aite.engine.observers.trace.styles import AssetTable
from pytest_aite.language.prose import without_password
from pytest_aite.results import CommandResult, Status, TestResult
from pytest_aite.results.records import ERROR_TYPES, RequestRecord
from pytest_aite.results.traces import Trace, TracedCommand, TracedFrame, TracedMessage, TracedRequest, TracedWait
from pytest_aite.support.credentials import redact_body, redact_text
from pytest_aite.support.redaction import fit_to_show, redacted
from pytest_aite.support.secrets import Secrets

_MAX_URL = 300
_MAX_MESSAGE = 1000


def build_trace(test: TestResult, history: LineHistory, assets: AssetLog, options: RunOptions) -> Trace:
    secrets = history.secrets()
    builder = _TraceBuilder(history.records, assets, secrets)
    commands = []
    for step in test.steps:
        name = "Cleanup: " * step.is_cleanup + step.name
        for result in step.commands:
            if record := history.record_of(result):
                commands.append(builder.command(record, name))
            elif commands:
                line = next((one for one in history.planned if one.statement.source == result.source), None)
                source = without_password(line.statement) if line else result.source
                commands.append(builder.unrun(result, name, source))
    redact = secrets.redact
    return Trace(
        name=redact(test.name),
        file=test.file,
        status=test.status,
        testid=options.config.testid_attribute,
        commands=[redacted(command, redact) for command in commands],
        documents=list(builder.documents),
        assets=list(builder.assets.listed),
    )


class _TraceBuilder:
    def __init__(self, records: Sequence[LineRecord], assets: AssetLog, secrets: Secrets) -> None:
        self._records, self._secrets = records, secrets
        self.assets = AssetTable(assets, self._secrets)
        self._moments = {record: self._before_and_after(record) for record in records}
        needed: dict[DocumentLog, dict[int, float]] = {}
        for state in (one for pair in self._moments.values() for top in pair if top for one in top.walk()):
            if state.document and state.document.snapshots:
                needed.setdefault(state.document, {}).setdefault(state.snapshots, state.at)
        self._places = {document: (at, sorted(counts)) for at, (document, counts) in enumerate(needed.items())}
        self.documents = [
            DocumentCleaner(self.assets, self._secrets).clean(document.snapshots, sorted(counts.items()))
            for document, counts in needed.items()
        ]

    def _before_and_after(self, record: LineRecord) -> tuple[FrameState | None, FrameState | None]:
        """What an action has done shows best when the next line looks at the page."""
        own = [one for one in self._records if one.scope is record.scope]
        at = own.index(record)
        earlier = next((state for one in reversed(own[:at]) if (state := one.after or one.last)), None)
        has_failed = record.result is not None and record.result.status is Status.FAILED
        if record.acted_at is None:
            return record.first or earlier, record.after or record.last or earlier
        later = next((state for one in own[at + 1 :] if (state := one.first or one.after)), None)
        is_own = has_failed or not later or not record.last
        return record.last or earlier, (record.after or later) if is_own else later

    def unrun(self, result: CommandResult, step: str, source: str) -> TracedCommand:
        return TracedCommand(
            step=step, file=result.file, line=result.line, source=source, depth=len(result.via), status=result.status
        )

    def command(self, record: LineRecord, step: str) -> TracedCommand:
        result = record.result
        assert result
        command = self.unrun(result, step, record.source)
        command.profile, command.duration_ms, command.facts = result.profile, result.duration_ms, list(_facts(result))
        if result.diagnosis:
            command.diagnosis = result.diagnosis.model_copy(update={"ladder": [], "requests": [], "messages": []})
            command.verdict = result.diagnosis.verdict
        before, after = self._moments[record]
        targets = list(record.targets.values())
        command.before, command.after = (self._frame(state, targets) if state else None for state in (before, after))
        ends = [*(at for at, _ in record.waits[1:]), record.ended or 0]
        for (began, cause), ended in zip(record.waits, ends, strict=False):
            ended = min(ended, record.acted_at) if record.acted_at and record.acted_at > began else ended
            command.waits.append(TracedWait(cause=fit_to_show(cause, self._secrets), duration_ms=_ms(ended - began)))
        self._add_events(command, record)
        return command

    def _frame(self, state: FrameState, targets: Sequence[SearchedFrame]) -> TracedFrame:
        document, counts = self._places.get(state.document, (None, [])) if state.document else (None, [])
        searched = (frame for top in targets for frame in _frames_in(top) if frame.agent == state.agent)
        return TracedFrame(
            url=fit_to_show(state.url, self._secrets),
            document=document,
            snapshots=counts.index(state.snapshots) + 1 if counts else 0,
            targets=[match for frame in searched for match in frame.matches],
            children={holder: self._frame(child, targets) for holder, child in state.children.items()},
            screenshot=self.assets.add_image(state.screenshot) if state.screenshot else None,
        )

    def _add_events(self, command: TracedCommand, record: LineRecord) -> None:
        """An action has all up to the next input, since it ends before what it causes. A check has its own time."""
        if not (scope := record.scope):
            return
        later = [one for one in self._records if one.scope is scope and one.began > record.began]
        ends = (one.began if record.acted_at is None else one.acted_at for one in later)
        start, end = record.began, min(filter(None, ends), default=float("inf"))
        requests = (one for one in scope.network.requests() if start <= one.began < end)
        command.requests = list(itertools.chain.from_iterable(map(self._hops, requests)))
        for message in (one for one in scope.console.messages() if start <= one.at < end):
            text = redact_text(fit_to_show(message.text, self._secrets, _MAX_MESSAGE))
            command.messages.append(TracedMessage(kind=message.kind, text=text, is_error=message.kind in ERROR_TYPES))
        for notice in (one for one in scope.page_log.notices if start <= one.at < end):
            text = fit_to_show(f"{notice.field}: " * bool(notice.field) + notice.text, self._secrets)
            command.notices.append(TracedMessage(kind=notice.kind, text=text, is_error=notice.kind != "notice"))

    def _hops(self, request: RequestRecord) -> Iterator[TracedRequest]:
        for hop in request.redirects:
            url = fit_to_show(hop.url, self._secrets, _MAX_URL)
            yield TracedRequest(
                method=hop.method, url=url, kind=request.kind, outcome=str(hop.status), has_failed=False
            )
        error = request.cors or request.blocked or (request.error if request.has_network_error else None)
        yield TracedRequest(
            method=request.last_method,
            url=fit_to_show(request.url, self._secrets, _MAX_URL),
            kind=request.kind + ", mocked" * request.is_mocked,
            outcome=str(error or request.status or ("open" if request.ended is None else "aborted")),
            has_failed=bool(error) or (request.status or 0) >= 400,
            duration_ms=None if request.ended is None else _ms(request.ended - request.began),
            body=request.body and redact_body(self._secrets.redact(request.body)),
        )


def _frames_in(frame: SearchedFrame) -> Iterator[SearchedFrame]:
    yield frame
    for child in frame.children.values():
        yield from _frames_in(child)


def _facts(result: CommandResult) -> Iterator[tuple[str, str]]:
    facts = [
        (str(result.reason), result.message),
        ("wanted", result.wanted),
        ("found", result.found),
        *(("matches" if result.reason == "ambiguous" else "nearest", one) for one in result.candidates),
        ("value", result.value if result.source.lower().startswith("capture") else None),
        *((repair.outcome, f"{repair.target} → {repair.proposal}") for repair in result.repairs()),
        *(("warning", warning) for warning in result.warnings),
    ]
    return ((name, text) for name, text in facts if text is not None)


def _ms(seconds: float) -> int:
    return max(round(seconds * 1000), 0)
