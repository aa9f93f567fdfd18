"""When a profile's `login` fragment is played, and what surrounds it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from pytest_aite.browser.errors import BrowserError, LaunchError
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.failure import Failure, SessionFault
from pytest_aite.engine.context.sessions import Seat
from pytest_aite.language.inline import step_of
from pytest_aite.language.plan import Line, PlannedStep, plan
from pytest_aite.language.printer import string_literal
from pytest_aite.language.tree import Statement
from pytest_aite.results import CommandResult, Reason
from pytest_aite.support.url_purposes import is_sign_in

_GIVEN = ("profile", "account")


def login_lines(performer: CommandRunner, seat: Seat) -> tuple[Line, ...]:
    """Raises ScriptError or LaunchError."""
    if seat.profile.login is None:
        return ()
    file, linker = os.path.normpath(seat.profile.login), performer.linker
    try:
        script = linker.load(file, _GIVEN)
    except OSError as error:
        raise LaunchError(f'the login of the profile "{seat.name}", {file}, cannot be read: {error.strerror}') from None
    if script.tests or not script.steps:
        raise LaunchError(f'the login of the profile "{seat.name}", {file}, must be a fragment: steps and no test')
    linker.check_steps(script, _GIVEN)
    return tuple(line for step in plan(linker, file, script.steps) for line in step.lines)


def is_to_refresh(performer: CommandRunner, seat: Seat) -> bool:
    """Once in a run, whichever of its processes gets there first."""
    setting = performer.setting
    may = setting.refreshes_auth and seat.profile.login is not None and not seat.has_signed_in
    return may and not seat.was_signed_in_by(setting.shared.pool.run_id)


def has_expired(performer: CommandRunner, seat: Seat, line: Line, failure: Failure | None) -> bool:
    """Only a test's first page and first check tell, since later it may sign out on purpose."""
    is_first_page = line.statement.keyword in ("start", "goto") and not seat.has_navigated
    seat.has_navigated |= is_first_page
    if seat.profile.login is None or seat.has_signed_in or seat.has_had_session:
        return False
    if isinstance(failure, SessionFault):
        return failure.state == "signed out"
    if not is_first_page or is_sign_in(seat.stage.asked_url or ""):
        return False
    if failure:
        return failure.reason is Reason.NAVIGATION and failure.found in ("401", "403")
    from pytest_aite.engine.commands.python_checks.session_check import is_signed_out

    return seat.profile.account is None and performer.setting.shared.pool.run(is_signed_out(performer.reading(seat)))


@contextlib.contextmanager
def signing_in(performer: CommandRunner, seat: Seat, head: Statement) -> Iterator[PlannedStep]:
    """Gives the step to play. Its variables are its own."""
    seat.has_signed_in = True
    lines, pool = login_lines(performer, seat), performer.setting.shared.pool
    with performer.aside(seat), performer.variables.kept():
        performer.variables.own.update(profile=seat.name, account=seat.profile.account or "")
        if performer.setting.refreshes_auth:
            with contextlib.suppress(Failure, BrowserError):
                performer.seats.open(seat)
                assert seat.stage.context
                pool.run(seat.stage.context.clear_storage_state(seat.stage.base_url))
        yield PlannedStep(f"Sign in as {seat.name}", head, lines, is_sign_in=True)


def go_back(performer: CommandRunner, seat: Seat, url: str | None) -> None:
    """To the page that the test had asked for. If that fails, so will the check that follows."""
    with performer.aside(seat):
        (line,) = step_of([f"goto {string_literal(url or 'about:blank')}"], "", 1, performer.linker, ()).lines
        performer.perform(line, CommandResult(file="", line=1, source=""))
