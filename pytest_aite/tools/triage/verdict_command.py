"""`aite verdict`."""

from __future__ import annotations

import contextlib
import threading
import webbrowser
from pathlib import Path

from pytest_aite.config import find_root
from pytest_aite.report.reading import read_run
from pytest_aite.support.arguments import split_options
from pytest_aite.support.errors import UserError
from pytest_aite.support.terminal import say, say_progress
from pytest_aite.tools.triage.failures import FailedTest, failure_named, failures_of, reason_of
from pytest_aite.tools.triage.records import Verdict, VerdictKind
from pytest_aite.tools.triage.verdicts import LABELS, VerdictService, path_of, summary_of, verdicts_on


class VerdictCommand:
    """Its methods raise UserError or TriageError."""

    def __init__(self, results: Path | None, pytest_options: str) -> None:
        self._run, folder = read_run(results)
        self._failures = failures_of(self._run, folder)
        self._service = VerdictService(find_root(Path.cwd()), split_options(pytest_options))

    def give(self, named: list[tuple[str, VerdictKind]]) -> bool:
        """Whether each verdict's action was done."""
        is_done = True
        for failed, kind in [(failure_named(self._failures, name), kind) for name, kind in named]:
            if kind is VerdictKind.FLAKY:
                say_progress(f"Running {failed.test.name} again")
            verdict = self._service.give(failed, kind)
            _announce(failed, verdict)
            is_done &= verdict.state == "done"
        return is_done

    def print_failures(self) -> None:
        for failed in self._failures:
            say(f"{failed.number}. {failed.test.id}", f"   {reason_of(failed.test)}")
            say(*(f"   {LABELS[one.kind]}: {summary_of(one)}" for one in verdicts_on(failed)))
        if not self._failures:
            unread = ", but some scripts could not be read: see its report" * bool(self._run.script_errors)
            say(f"No test failed in the run {self._run.id}{unread}.")

    def serve(self, port: int, *, opens: bool) -> None:
        from pytest_aite.tools.triage.server import VerdictServer

        if not self._failures:
            self.print_failures()
            return
        try:
            server = VerdictServer(self._service, self._failures, port)
        except OSError as error:
            raise UserError(f"the page cannot be served on port {port}: {error.strerror}") from None
        server.on_verdict = _announce
        with server, contextlib.suppress(KeyboardInterrupt):
            say(f"Judge the failures of the run {self._run.id} here. Ctrl-C stops the server.", server.url)
            if opens:
                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
            server.serve_forever()


def _announce(failed: FailedTest, verdict: Verdict) -> None:
    places = [verdict.issue and verdict.issue.url, verdict.repair_file and failed.folder / verdict.repair_file]
    say(f"{failed.test.name}: {LABELS[verdict.kind]}. {summary_of(verdict)}")
    say(*(f"  {place}" for place in (*places, path_of(failed, verdict.kind)) if place))
