"""Which function runs which verb. A handler raises Failure, or returns once its command has passed."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.variables import Variables

PageHandler = Callable[[CommandContext], Awaitable[None]]


@dataclass(frozen=True)
class ScriptAccess:
    """What only the test's own thread may use."""

    variables: Variables
    run_nested: Callable[[CommandContext, PageHandler | None], Any]
    """Runs another command, by that handler or by its verb's, and gives its output. Raises Failure."""


@dataclass(frozen=True)
class ScriptHandler:
    function: Callable[[CommandContext, ScriptAccess], None]


HANDLERS: dict[tuple[str, str | None], PageHandler | ScriptHandler] = {}
"""By verb and form. The form None stands for all the others."""


def handles(*verbs: str, form: str | None = None) -> Callable[[PageHandler], PageHandler]:
    """For a coroutine function, which is run on the browser's loop."""

    def register(handler: PageHandler) -> PageHandler:
        HANDLERS.update({(verb, form): handler for verb in verbs})
        return handler

    return register


def handles_in_test_thread(*verbs: str) -> Callable[[Callable[[CommandContext, ScriptAccess], None]], ScriptHandler]:
    """For a plain function that reads variables, which may run the user's code, or that blocks."""

    def register(function: Callable[[CommandContext, ScriptAccess], None]) -> ScriptHandler:
        handler = ScriptHandler(function)
        HANDLERS.update({(verb, None): handler for verb in verbs})
        return handler

    return register
