"""Writes an outcome into its command's result, without secrets."""

from __future__ import annotations

import contextlib

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.results import Reason, Status
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.secrets import Secrets

_OF_THE_CHECK = (Reason.MISMATCH, Reason.NOT_FOUND, Reason.NOT_VISIBLE, Reason.AMBIGUOUS, Reason.DRIFTED)
"""After any other failure the page or the test's data is unusable, so even a soft check ends the test."""


def record(outcome: Outcome, secrets: Secrets) -> None:
    result, failure, session = outcome.result, outcome.failure, outcome.ctx.session
    result.source = secrets.redact(result.source)
    result.value = fit_to_show(result.value, secrets)
    result.warnings = [fit_to_show(warning, secrets) for warning in result.warnings]
    if not failure:
        return
    result.status, result.reason = Status.FAILED, failure.reason
    result.is_soft = (outcome.line.statement.says("soft") and failure.reason in _OF_THE_CHECK) or None
    is_short = failure.reason is Reason.PRE_STATE and session.is_checked and session.profile.account
    texts = (f"as {session.profile.account}, " * bool(is_short) + failure.message, failure.wanted, failure.found)
    result.message, result.wanted, result.found = (fit_to_show(text, secrets) for text in texts)
    result.candidates = [fit_to_show(candidate, secrets) for candidate in failure.candidates]
    with contextlib.suppress(BrowserError):
        result.url = fit_to_show(session.context.page.url, secrets) if session.context else None
