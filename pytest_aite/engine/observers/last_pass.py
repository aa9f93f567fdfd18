"""Records each pass of a test, and tells at a failure what has changed since the last."""

from __future__ import annotations

import bisect
import contextlib
import dataclasses
import functools
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pytest_aite.diagnosis.page_facts import Changes
from pytest_aite.engine.context.artifacts import folder_name
from pytest_aite.engine.context.observer import Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.observers.history import FrameState, LineHistory, LineRecord
from pytest_aite.language.plan import Line
from pytest_aite.language.prose import without_password
from pytest_aite.repair.normalize import VARIES, Normalizer, without_varying_parts
from pytest_aite.results import Status, TestResult
from pytest_aite.results.last_pass import LastPass, PassedLine
from pytest_aite.results.records import ERROR_TYPES, RequestRecord
from pytest_aite.support.credentials import redact_text
from pytest_aite.support.url_purposes import is_icon
from pytest_aite.support.urls import origin_of
from pytest_aite.support.versioned import StoredFileError, read_record

if TYPE_CHECKING:
    from pytest_aite.browser.scope import TestScope

_NOT_MODIFIED = 304
_MAX_TEXT = 160


class LastPassKeeper(Observer):
    def __init__(self, options: RunOptions, history: LineHistory, result: TestResult, unique: str) -> None:
        self._options, self._history, self._result, self._unique = options, history, result, unique
        self._secrets, self._password_lines = options.worker.secrets, set[int]()
        # A Python test may run several of a script's tests, each with an observer of its own.
        name = folder_name(result.id, result.file, 1) + f"-{len(result.steps)}" * bool(result.steps)
        self._path = options.last_passes and options.last_passes / f"{name}.json"

    def before_closing(self, *, has_failed: bool) -> None:
        records = self._own(self._history.records)
        is_whole = len(records) == len(self._history.planned)
        # A Python test may catch a line's failure, and pass.
        has_failed = has_failed or any(one.result and one.result.status is Status.FAILED for one in records)
        if has_failed or not self._path or not records or not is_whole or self._options.mutation:
            return
        lines, run = self._lines(records), self._options.run_folder.name
        record = LastPass(version=1, test=self._result.id, run=run, lines=lines)
        # It is only a help, and a reader takes half a file for none. So it does not wait for the disk.
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            partial = self._path.with_suffix(f".{os.getpid()}.partial")
            partial.write_text(record.model_dump_json(exclude_defaults=True), encoding="utf-8")
            partial.replace(self._path)

    def changes_up_to(self, outcome: Outcome) -> Changes | None:
        from pytest_aite.diagnosis.last_pass import compare_runs

        failed, records = self._history.record_of(outcome.result), self._own(self._history.records)
        try:
            last = read_record(LastPass, self._path) if self._path else None
        except StoredFileError:
            return None
        if not last or not last.lines or not failed or failed not in records:
            return None
        by_line = {id(record.line): record for record in records}
        planned = self._history.planned
        end = max(at for at, line in enumerate(planned) if line is failed.line)
        ran = [by_line.get(id(line)) or LineRecord(line, failed.session, 0, 0) for line in planned[:end]]
        # A line may fail long after it has run, when what it claimed is checked again.
        now = self._lines([*ran, dataclasses.replace(failed, ended=float("inf"), last=failed.after)])
        changes = compare_runs(last.lines, now, list(map(self._source, planned)))
        notices = failed.scope.page_log.notices if failed.scope else ()
        usual = (notice.text for notice in notices if self._stable(notice.text) in changes.usual_notices)
        return dataclasses.replace(changes, usual_notices=tuple(usual))

    def _own(self, records: Sequence[LineRecord]) -> list[LineRecord]:
        """In the script's order, and without sign-ins, which only some runs need."""
        places = {id(line): at for at, line in enumerate(self._history.planned)}
        return sorted((one for one in records if id(one.line) in places), key=lambda one: places[id(one.line)])

    def _lines(self, records: Sequence[LineRecord]) -> list[PassedLine]:
        self._secrets = self._history.secrets()
        self._password_lines = {id(one.line) for one in records if one.password is not None}
        lines = [PassedLine(source=self._source(record.line)) for record in records]
        stable = functools.cache(self._stable)
        names, seen = dict[str, None](), ""
        for record, line in zip(records, lines, strict=True):
            if not (state := record.last or record.after):
                continue
            line.url = self._address(state.url, state.url)
            if (shown := _names_in(state)) != seen:
                pairs = (row.partition("\t") for row in shown.splitlines())
                now = dict.fromkeys(f'{role} "{stable(name)}"' for role, _, name in pairs if name)
                line.came, line.went = (
                    [one for one in now if one not in names],
                    [one for one in names if one not in now],
                )
                names, seen = now, shown
        for scope in {id(record.scope): record.scope for record in records if record.scope}.values():
            own = [(one, line) for one, line in zip(records, lines, strict=True) if one.scope is scope]
            self._add_events(scope, sorted(own, key=lambda pair: pair[0].ended or 0))
        return lines

    def _add_events(self, scope: TestScope, lines: Sequence[tuple[LineRecord, PassedLine]]) -> None:
        ends, began = [record.ended or 0 for record, _ in lines], lines[0][0].began
        page = next((state.url for record, _ in lines if (state := record.last or record.after)), "")

        def line_at(time: float) -> PassedLine:
            return lines[min(bisect.bisect_left(ends, time), len(lines) - 1)][1]

        for request in scope.network.requests():
            for method, url, status in _hops(request) if request.began >= began else ():
                seen = f"{method} {self._address(url, page)}", status
                if seen not in (line := line_at(request.began)).requests:
                    line.requests.append(seen)
        for message in (one for one in scope.console.messages() if one.kind in ERROR_TYPES):
            line_at(message.at).errors.append(self._stable(redact_text(self._secrets.redact(message.text))))
        for notice in scope.page_log.notices:
            line_at(notice.at).notices.append(self._stable(notice.text))

    def _source(self, line: Line) -> str:
        source = self._secrets.redact(without_password(line.statement, is_known=id(line) in self._password_lines))
        # A Python test may build its commands from data.
        return source if line.file.lower().endswith(".aite") else self._stable(source)

    def _stable(self, text: str) -> str:
        return without_varying_parts(self._secrets.redact(text).replace(self._unique, VARIES))[:_MAX_TEXT]

    def _address(self, url: str, page: str) -> str:
        return _address(self._secrets.redact(url), origin_of(page))


@functools.lru_cache(maxsize=5000)
def _address(url: str, origin: str) -> str:
    return (Normalizer(page=f"{origin}/;").address(url) or url.partition(":")[0]).replace("@/", "#/")


def _names_in(state: FrameState) -> str:
    return "\n".join(frame.names for frame in state.walk())


def _hops(request: RequestRecord) -> Iterator[tuple[str, str, int]]:
    if not is_icon(request.url):
        yield from ((hop.method, hop.url, hop.status) for hop in request.redirects)
        if request.status:
            yield request.last_method, request.url, 200 if request.status == _NOT_MODIFIED else request.status
