"""Gives a test its own copy of a profile's signed-in state, and runs the `login` when there is no such state.

The login, and the visit that confirms a stored state, run in a context of their own. So every test begins alike.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Callable, Coroutine, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pytest_aite.browser.context_copy import CannotCopy, ContextCopy, copy_of, has_lost_part_of, restore
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.session_probe import SessionProbe
from pytest_aite.browser.stored_sign_in import StoredSignIn, stored_sign_in
from pytest_aite.engine.commands.python_checks.session_check import is_signed_out, sign_of_refusal
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure, SessionFault, failure_for
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.runner.login import LoginFailed, closing_checks, key_of, login_lines
from pytest_aite.language.grammar import Trait
from pytest_aite.language.inline import step_of
from pytest_aite.language.plan import Line
from pytest_aite.language.printer import string_literal
from pytest_aite.results import CommandResult, Reason
from pytest_aite.results.records import RequestRecord, ResourceType
from pytest_aite.support.url_purposes import is_sign_in, is_sign_out, is_telemetry, words_in
from pytest_aite.support.urls import origin_of, parts_of

T = TypeVar("T")
_CONFIRM_SECONDS = 2.0
_SESSION_WORDS = ("auth", "password", "revoke", "session", "sessions", "token", "tokens")


@dataclass
class SignIn:
    """For one profile in one test. Its methods raise Failure, LoginFailed or LaunchError."""

    commands: CommandRunner
    session: UserSession
    run_login: Callable[[Sequence[Line]], CommandResult | None]
    """As a step. It gives the command that failed."""

    def prepare(self, lines: Sequence[Line]) -> None:
        """Before the first of these lines that uses the profile."""
        options, session = self.commands.options, self.session
        session.is_prepared = True
        # Signing out would end the session for the tests that are running beside this one.
        is_apart = options.worker.pool.is_parallel and _signs_out(lines)
        with self._stored() as stored:
            if not is_apart:
                self._renew(stored)
        if stored.failure and stored.run == self._run_id:
            raise self._refusal(stored)
        if not is_apart and stored.state:
            self._take(stored)
        else:
            self._sign_in_here()

    def renew_after(self, line: Line, failure: Failure | None) -> bool:
        """Whether the line has found the state signed out, and is to be run again with a new one."""
        session = self.session
        is_first_page = line.has(Trait.OPENS_URL) and not session.has_navigated
        session.has_navigated |= is_first_page
        # Only a test's first page and first check tell, since later it may sign out on purpose.
        if session.has_had_session or not session.given_state:
            return False
        is_sure = isinstance(failure, SessionFault) and failure.state == "signed out"
        if not is_sure and not (is_first_page and self._seems_signed_out(failure)):
            return False
        if session.has_signed_in and not is_sure:
            return False
        with self._stored() as stored:
            if stored.id == session.given_state[0]:
                stored.confirmed_in, stored.confirmed_before_failure = [], []
                stored.state = None if is_sure else stored.state
                if session.has_signed_in:
                    stored.failure = "its login passed, and session-check then found it signed out"
                    return False
            self._renew(stored)
        if stored.failure:
            raise self._refusal(stored)
        if stored.id == session.given_state[0] or not stored.state:
            return False
        asked_url = session.asked_url
        self._take(stored)
        if line.has(Trait.RUNS_COMMANDS):
            with self.commands.aside(session):
                self._goto(asked_url or "about:blank")
        return True

    @property
    def _run_id(self) -> str:
        return self.commands.options.worker.pool.run_id

    @contextlib.contextmanager
    def _stored(self) -> Iterator[StoredSignIn]:
        """A login that has failed is noted before its exception goes on."""
        assert self.session.name
        assert self.session.folder
        failed = None
        with stored_sign_in(self.session.name, self.session.folder, _kind_of(self.commands)) as stored:
            try:
                yield stored
            except (Failure, LoginFailed) as error:
                failed = error
        if failed:
            raise failed

    def _renew(self, stored: StoredSignIn) -> None:
        """Afterwards it has a confirmed state, a failure or an obstacle."""
        commands, run = self.commands, self._run_id
        lines = login_lines(commands, self.session)
        key = key_of(commands, self.session, lines)
        is_stale = stored.key != key or (commands.options.refreshes_auth and stored.run != run)
        if is_stale:
            stored.key, stored.state = key, None
            stored.obstacle = stored.failure = stored.is_confirmable = None
        if stored.obstacle or (stored.failure and stored.run == run):
            return
        if stored.state and run in stored.confirmed_in and not stored.state.has_expired_cookie:
            return
        is_only_after_failure = run in stored.confirmed_before_failure
        stored.confirmed_in, stored.confirmed_before_failure, stored.failure = [], [], None
        if stored.state and stored.is_confirmable is None:
            with self._other_context() as guest:
                stored.is_confirmable = not self._is_signed_in(guest, stored.url, lines)
        if stored.state and stored.is_confirmable:
            with self._other_context() as other:
                self._restore(other, stored.state)
                stored.state = self._copy(other, stored) if self._is_signed_in(other, stored.url, lines) else None
        elif not is_only_after_failure or (stored.state and stored.state.has_expired_cookie):
            stored.state = None
        if not stored.state and not stored.obstacle:
            with self._other_context() as other:
                stored.run, stored.id, stored.probe = run, os.urandom(8).hex(), None
                self._log_in(other, stored, lines)
                stored.state = self._copy(other, stored)
        stored.confirm(run)

    @contextlib.contextmanager
    def _other_context(self) -> Iterator[UserSession]:
        with self.commands.sessions.apart(self.session) as other, self._as_login(other):
            try:
                yield other
            finally:
                self.commands.notify(lambda observer: observer.complete_results())
        self.commands.session = self.session

    @contextlib.contextmanager
    def _as_login(self, session: UserSession) -> Iterator[None]:
        """Its variables are its own."""
        commands = self.commands
        with commands.aside(session), commands.variables.kept():
            commands.variables.own.update(profile=session.name, account=session.profile.account or "")
            yield

    def _log_in(self, session: UserSession, stored: StoredSignIn, lines: Sequence[Line]) -> None:
        self.session.has_signed_in = True
        if failed := self.run_login(lines):
            cause = (failed.message or "").partition("\n")[0]
            stored.failure = f"{failed.file}:{failed.line}: {failed.reason}: {cause}"
            raise LoginFailed
        # It also waits for the page to settle, and so for the response that signs in.
        sign = self._on_loop(sign_of_refusal(self.commands.blank_context(session)))
        if sign and not closing_checks(lines):
            stored.failure = f"its login ends in no check, and then {sign}"
            raise Failure(Reason.PRE_STATE, f'the profile "{session.name}" could not be signed in: {stored.failure}')
        stored.url = session.context.page.url if session.context else "about:blank"
        session.update_profile(signed_in_by=self._run_id)

    def _sign_in_here(self) -> None:
        """For a state that is not shared."""
        attempt = StoredSignIn()
        try:
            with self._as_login(self.session):
                self._log_in(self.session, attempt, login_lines(self.commands, self.session))
        finally:
            if attempt.failure:
                with self._stored() as stored:
                    stored.run, stored.failure, stored.state = self._run_id, attempt.failure, None
                    stored.key = key_of(self.commands, self.session, login_lines(self.commands, self.session))
        self.session.has_had_session = True

    def _is_signed_in(self, session: UserSession, url: str, lines: Sequence[Line]) -> bool:
        """On the page where the login ended, as it was then."""
        commands = self.commands
        if self._goto(url) or self._on_loop(is_signed_out(commands.blank_context(session))):
            return False
        timeout, commands.test.timeout = commands.test.timeout, _CONFIRM_SECONDS
        try:
            return not any(commands.run(line).failure for line in closing_checks(lines))
        finally:
            commands.test.timeout = timeout

    def _copy(self, session: UserSession, stored: StoredSignIn) -> ContextCopy | None:
        if not (context := session.context):
            return ContextCopy((), {})
        shown = (record.url for record in context.test.network.requests() if record.kind is ResourceType.DOCUMENT)
        origins = [*(stored.state.storage if stored.state else ()), *map(origin_of, [*shown, context.page.url])]
        stored.probe = self._on_loop(_probe_for(session, stored.url, stored.probe))
        try:
            return self._on_loop(copy_of(context, dict.fromkeys(one for one in origins if one.startswith("http"))))
        except CannotCopy as obstacle:
            stored.obstacle = str(obstacle)
            return None

    def _take(self, stored: StoredSignIn) -> None:
        assert stored.state
        self._restore(self.session, stored.state)
        self.session.given_state, self.session.probe = (stored.id, stored.state), stored.probe

    def _restore(self, session: UserSession, state: ContextCopy) -> None:
        self.commands.sessions.open(session, is_for_restoring=True)
        assert session.context
        self._on_loop(restore(session.context, state, replaces=session.given_state and session.given_state[1]))

    def _seems_signed_out(self, failure: Failure | None) -> bool:
        session = self.session
        if is_sign_in(session.asked_url or ""):
            return False
        if failure:
            is_sent_away = failure.reason is Reason.NOT_ALLOWED and session.context is not None
            return is_sent_away or (failure.reason is Reason.NAVIGATION and failure.found in ("401", "403", "404"))
        return session.profile.account is None and self._on_loop(is_signed_out(self.commands.blank_context(session)))

    def _goto(self, url: str) -> Failure | None:
        (line,) = step_of([f"goto {string_literal(url)}"], "", 1, self.commands.linker, ()).lines
        return self.commands.run(line).failure

    def _refusal(self, stored: StoredSignIn) -> Failure:
        message = f'the profile "{self.session.name}" could not be signed in earlier in this run: {stored.failure}'
        return Failure(Reason.PRE_STATE, message)

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return self.commands.options.worker.pool.run(work)
        except BrowserError as error:
            raise failure_for(error) from None


def note_doubt(commands: CommandRunner, session: UserSession, lines: Sequence[Line], *, has_failed: bool) -> None:
    """If a test may have ended the session, the next one confirms the state before it takes it. Raises LaunchError."""
    context, given = session.context, session.given_state
    if not (context and session.name and session.folder):
        return
    # A sign-in of its own may have ended the others, on a server that allows one at a time.
    may_have_ended = not given or _signs_out(lines) or any(map(_may_end_session, context.test.network.requests()))
    if given and not may_have_ended:
        has_written = any(record.method not in ("GET", "HEAD") for record in context.test.network.requests())
        may_have_ended = commands.options.worker.pool.run(has_lost_part_of(context, given[1], or_changed=has_written))
    is_refused = False
    if not may_have_ended:
        # Any control may sign out, in any words, and leave the cookies as they were.
        writes = [record for record in context.test.network.requests() if _is_write(record, context.page.url)]
        if session.probe and all(record.status for record in writes):
            may_have_ended = is_refused = not commands.options.worker.pool.run(
                session.probe.is_accepted(session.access)
            )
        else:
            may_have_ended = bool(writes)
    if may_have_ended or has_failed:
        with stored_sign_in(session.name, session.folder, _kind_of(commands)) as stored:
            stored.probe = None if is_refused else stored.probe
            earlier = [*stored.confirmed_before_failure, *stored.confirmed_in]
            stored.confirmed_in, stored.confirmed_before_failure = [], [] if may_have_ended else earlier


async def _probe_for(session: UserSession, url: str, known: SessionProbe | None) -> SessionProbe | None:
    """While the session is known to be signed in. Raises BrowserError."""
    assert session.context
    page = session.context.page
    if not (agent := page.frames.main.agent) or not url.startswith("http") or session.context.hosts.refuses(url):
        return None
    user_agent = await page.unless_blocked(agent.user_agent(), _CONFIRM_SECONDS)
    probe = SessionProbe(url, user_agent or "", tuple(await page.driver.cookies_for([url])))
    return probe if known or await probe.tells_guests_apart(session.access) else None


def _is_write(record: RequestRecord, page_url: str) -> bool:
    is_own = origin_of(record.first_url) == origin_of(page_url)
    return (
        record.method not in ("GET", "HEAD")
        and not record.is_mocked
        and not is_telemetry(record.first_url, is_own=is_own, is_write=True)
    )


def _kind_of(commands: CommandRunner) -> str:
    """A variant's own headers, credentials or proxy may lead to another tenant or another server."""
    usual, own = (
        given.of_connections().model_dump_json()
        for given in (commands.options.config.browser_options, commands.sessions.browser_options)
    )
    return "" if own == usual else hashlib.sha256(own.encode()).hexdigest()[:8]


def _may_end_session(record: RequestRecord) -> bool:
    is_about_session = record.method not in ("GET", "HEAD") and not words_in(
        parts_of(record.first_url).path
    ).isdisjoint(_SESSION_WORDS)
    return (
        is_about_session
        or is_sign_out(record.first_url)
        or (record.kind is ResourceType.DOCUMENT and is_sign_in(record.url))
    )


def _signs_out(lines: Sequence[Line]) -> bool:
    return any(line.is_action and is_sign_out(line.statement.source) for line in lines)
