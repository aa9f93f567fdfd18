"""Has a text read before the action whose effect a later `wait T text-changes` waits for."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Sequence

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.commands.runner import CommandRunner
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.plan import Line, text_waits_after


def texts_to_remember(
    commands: CommandRunner, acting: UserSession, lines: Sequence[Line], action: int
) -> list[Locator]:
    """Those of the acting session, which its action reads at the last moment. The others' are read now."""
    by_session: defaultdict[UserSession, list[Locator]] = defaultdict(list)
    for wait in text_waits_after(lines, action):
        locators = by_session[commands.session_of(wait)]
        with contextlib.suppress(Failure):
            locators.append(Locator.of(wait.statement.targets[0], commands.variables.read))
    own = by_session.pop(acting, [])
    for session, locators in by_session.items():
        _read_now(commands.blank_context(session), locators)
    return own


def _read_now(ctx: CommandContext, locators: list[Locator]) -> None:
    from pytest_aite.engine.actions.input.receipt import before_action

    ctx.to_remember = locators
    if ctx.session.context:
        with contextlib.suppress(Failure, BrowserError):
            ctx.options.worker.pool.run(ctx.retry(lambda: before_action(ctx)))
