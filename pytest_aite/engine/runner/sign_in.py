"""When a profile's `login` fragment is run, and what surrounds it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from pytest_aite.browser.errors import BrowserError, LaunchError
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure, SessionFault
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.grammar import Trait
from pytest_aite.language.inline import step_of
from pytest_aite.language.plan import Line, PlannedStep, plan
from pytest_aite.language.printer import string_literal
from pytest_aite.language.tree import Statement
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.support.url_purposes import is_sign_in

_GIVEN = ("profile", "account")


def login_lines(commands: CommandRunner, session: UserSession) -> tuple[Line, ...]:
    """Raises ScriptError or LaunchError."""
    if session.profile.login is None:
        return ()
    file, linker = os.path.normpath(session.profile.login), commands.linker
    try:
        script = linker.load(file, _GIVEN)
    except OSError as error:
        raise LaunchError(
            f'the login of the profile "{session.name}", {file}, cannot be read: {error.strerror}'
        ) from None
    if script.tests or not script.steps:
        raise LaunchError(f'the login of the profile "{session.name}", {file}, must be a fragment: steps and no test')
    linker.check_steps(script, _GIVEN)
    return tuple(line for step in plan(linker, file, script.steps) for line in step.lines)


def is_to_refresh(commands: CommandRunner, session: UserSession) -> bool:
    """Once in a run, whichever of its processes gets there first."""
    options = commands.options
    may = options.refreshes_auth and session.profile.login is not None and not session.has_signed_in
    return may and not session.was_signed_in_by(options.worker.pool.run_id)


def has_expired(commands: CommandRunner, session: UserSession, line: Line, failure: Failure | None) -> bool:
    """Only a test's first page and first check tell, since later it may sign out on purpose."""
    is_first_page = has_trait(line.statement.keyword, Trait.OPENS_URL) and not session.has_navigated
    session.has_navigated |= is_first_page
    if session.profile.login is None or session.has_signed_in or session.has_had_session:
        return False
    if isinstance(failure, SessionFault):
        return failure.state == "signed out"
    if not is_first_page or is_sign_in(session.asked_url or ""):
        return False
    if failure:
        return failure.reason is Reason.NAVIGATION and failure.found in ("401", "403")
    from pytest_aite.engine.commands.python_checks.session_check import is_signed_out

    return session.profile.account is None and commands.options.worker.pool.run(
        is_signed_out(commands.blank_context(session))
    )


@contextlib.contextmanager
def signing_in(commands: CommandRunner, session: UserSession, head: Statement) -> Iterator[PlannedStep]:
    """Gives the step to run. Its variables are its own."""
    session.has_signed_in = True
    lines, pool = login_lines(commands, session), commands.options.worker.pool
    with commands.aside(session), commands.variables.kept():
        commands.variables.own.update(profile=session.name, account=session.profile.account or "")
        if commands.options.refreshes_auth:
            with contextlib.suppress(Failure, BrowserError):
                commands.sessions.open(session)
                assert session.context
                pool.run(session.context.clear_storage_state(commands.options.base_url))
        yield PlannedStep(f"Sign in as {session.name}", head, lines, is_sign_in=True)


def go_back(commands: CommandRunner, session: UserSession, url: str | None) -> None:
    """To the page that the test had asked for. If that fails, so will the check that follows."""
    with commands.aside(session):
        (line,) = step_of([f"goto {string_literal(url or 'about:blank')}"], "", 1, commands.linker, ()).lines
        commands.run(line)
