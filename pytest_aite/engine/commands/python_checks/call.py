"""Decides which check a `call` means, and keeps track of what `session-check` found."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from pytest_aite.checks.registry import CheckRegistry
from pytest_aite.engine.actions.data import capture_number
from pytest_aite.engine.actions.navigation import open_home
from pytest_aite.engine.commands.python_checks.check_run import CheckRun, source_of
from pytest_aite.engine.commands.python_checks.session_check import ExpectedAccount, check_session
from pytest_aite.engine.context.command import Command
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, SessionFault
from pytest_aite.engine.context.handlers import ScriptAccess, handles_in_test_thread
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.linker import run_arguments
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.statements import parse_target
from pytest_aite.language.tree import Statement
from pytest_aite.results import Reason


@handles_in_test_thread("call")
def call_check(ctx: CommandContext, script: ScriptAccess) -> None:
    name, session, options, began = ctx.command.values[0], ctx.session, ctx.options, time.monotonic()

    def perform(statement: Statement, seconds: float, as_number: bool) -> Any:
        inner = ctx.for_another(Command.of(statement, ctx.command.folder, script.variables), seconds)
        try:
            return script.run_nested(inner, capture_number if as_number else None)
        finally:
            ctx.result.warnings += inner.result.warnings

    args = {key: str(script.variables.read(value)) for key, value in run_arguments(ctx.command.statement).items()}
    registry, contributed = CheckRegistry(options.worker.root, options.config.checks), options.contributed_checks()
    try:
        with _noting_session(session) if name == SESSION_CHECK else contextlib.nullcontext():
            if name == SESSION_CHECK and name not in (*registry.names(), *contributed):
                _check_session(ctx, script, args)
            else:
                check = CheckRun(name, ctx, script.variables, perform)
                check.run(source_of(name, registry, contributed), args, ctx.timeout)
    finally:
        ctx.result.duration_ms = round((time.monotonic() - began) * 1000)


def _check_session(ctx: CommandContext, script: ScriptAccess, args: dict[str, str]) -> None:
    profile = ctx.session.profile
    if args:
        raise Failure(Reason.PRE_STATE, f"{SESSION_CHECK} takes no {next(iter(args))}:", is_of_script=True)
    if profile.account is None:
        message = f'{SESSION_CHECK} needs a profile that names an "account": see needs session, or --aite-profile'
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)
    account = profile.account
    place = Locator.of(parse_target(profile.account_target), script.variables.read) if profile.account_target else None

    async def check(ctx: CommandContext) -> None:

        await open_home(ctx)
        await check_session(ctx, ExpectedAccount(account, place))

    script.run_nested(ctx, check)


@contextlib.contextmanager
def _noting_session(session: UserSession) -> Iterator[None]:
    session.is_checked = False
    try:
        yield
    except SessionFault as fault:
        by_hand = (
            f"run aite profile open {session.name}, sign in as {session.profile.account or 'its user'} and close Chrome"
        )
        how = "give --aite-refresh-auth" if session.profile.login else by_hand
        fault.message = f'the profile "{session.name}" {fault.message}\nTo renew its session, {how}.'
        session.update_profile(session=fault.state)
        raise
    session.is_checked = session.has_had_session = True
    session.update_profile(session="signed in")
