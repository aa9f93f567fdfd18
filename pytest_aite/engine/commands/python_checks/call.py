"""Decides which check a `call` means, and keeps track of what `session-check` found."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Protocol

from pytest_aite.checks.registry import CheckRegistry
from pytest_aite.engine.commands.python_checks.check_run import CheckRun, source_of
from pytest_aite.engine.context.command import Command, Locator
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, SessionFault
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.sessions import Seat
from pytest_aite.engine.values.variables import Variables
from pytest_aite.language.linker import run_arguments
from pytest_aite.language.plan import Line
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.statements import parse_target
from pytest_aite.language.tree import Statement
from pytest_aite.results import CommandResult, Reason


class Host(Protocol):
    """What a check needs of the performer."""

    setting: RunOptions
    variables: Variables
    seat: Seat

    def carry_out(
        self, line: Line, ctx: CommandContext, handler: Callable[[CommandContext], Awaitable[None]] | None = None
    ) -> Any: ...


def call_check(host: Host, line: Line, ctx: CommandContext) -> None:
    """Raises Failure."""
    name, seat, setting = ctx.command.values[0], host.seat, host.setting
    args = {key: str(host.variables.read(value)) for key, value in run_arguments(line.statement).items()}
    shelf, contributed = CheckRegistry(setting.shared.root, setting.config.checks), setting.contributed_checks()

    def perform(statement: Statement, seconds: float, as_number: bool) -> Any:
        from pytest_aite.engine.actions.data import capture_number

        command = Command.of(statement, ctx.command.folder, host.variables)
        inner = CommandContext(seat.stage, command, seconds, CommandResult(file=line.file, line=0, source=""))
        try:
            return host.carry_out(Line(statement, line.file), inner, capture_number if as_number else None)
        finally:
            ctx.result.warnings += inner.result.warnings

    with _noting_session(seat) if name == SESSION_CHECK else contextlib.nullcontext():
        if name == SESSION_CHECK and name not in (*shelf.names(), *contributed):
            _check_session(host, line, ctx, args)
        else:
            CheckRun(name, seat, host.variables, perform).run(source_of(name, shelf, contributed), args, ctx.timeout)


def _check_session(host: Host, line: Line, ctx: CommandContext, args: dict[str, str]) -> None:
    profile = host.seat.profile
    if args:
        raise Failure(Reason.PRE_STATE, f"{SESSION_CHECK} takes no {next(iter(args))}:", is_of_script=True)
    if profile.account is None:
        message = f'{SESSION_CHECK} needs a profile that names an "account": see needs session, or --aite-profile'
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)
    account = profile.account
    place = Locator.of(parse_target(profile.account_target), host.variables) if profile.account_target else None

    async def check(ctx: CommandContext) -> None:
        from pytest_aite.engine.actions.navigation import open_home
        from pytest_aite.engine.commands.python_checks.session_check import ExpectedAccount, check_session

        await open_home(ctx)
        await check_session(ctx, ExpectedAccount(account, place))

    host.carry_out(line, ctx, check)


@contextlib.contextmanager
def _noting_session(seat: Seat) -> Iterator[None]:
    seat.is_checked = False
    try:
        yield
    except SessionFault as fault:
        by_hand = f"run aite profile open {seat.name}, sign in as {seat.profile.account or 'its user'} and close Chrome"
        how = f"give --aite-refresh-auth, or {by_hand}" if seat.profile.login else by_hand
        fault.message = f'the profile "{seat.name}" {fault.message}\nTo renew its session, {how}.'
        seat.note(session=fault.state)
        raise
    seat.is_checked = seat.has_had_session = True
    seat.note(session="signed in")
