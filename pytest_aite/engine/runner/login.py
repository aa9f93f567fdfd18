"""A profile's `login` fragment: its lines, and what it depends on."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence

from pytest_aite.browser.errors import LaunchError
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.grammar import Family
from pytest_aite.language.plan import Line, plan
from pytest_aite.language.prose import takes_password
from pytest_aite.support.system.host import normal_path
from pytest_aite.support.urls import origin_of

_GIVEN = ("profile", "account")


class LoginFailed(Exception):
    """Its step is in the test's result, and tells why."""


def login_lines(commands: CommandRunner, session: UserSession) -> tuple[Line, ...]:
    """Raises ScriptError or LaunchError."""
    if session.profile.login is None:
        return ()
    file, linker = normal_path(session.profile.login), commands.linker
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


def key_of(commands: CommandRunner, session: UserSession, lines: Sequence[Line]) -> str:
    """It changes with anything that could make the login sign in as someone else. No password goes into it."""
    statements = (line.statement for line in lines if not takes_password(line.statement))
    references = (one for statement in statements for value in statement.all_values() for one in value.references())
    values = [os.environ.get(one.fields[0]) for one in references if one.name in ("env", "secret")]
    site = origin_of(commands.options.base_url or "")
    facts = [[line.statement.source for line in lines], values, site, session.profile.account]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def closing_checks(lines: Sequence[Line]) -> list[Line]:
    """The checks of the page that follow its last action. They tell whether a page is signed in."""
    last = max((at for at, line in enumerate(lines) if line.is_action), default=-1)
    checks = (line for line in lines[last + 1 :] if line.family is Family.CHECK and not line.via)
    return [
        line
        for line in checks
        if (line.statement.targets or line.statement.form in ("url", "title")) and line.statement.form != "text-changes"
    ]
