"""`set`, `run`, `caption` and the lines that only mark a place."""

from __future__ import annotations

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.handlers import ScriptAccess, handles_in_test_thread
from pytest_aite.engine.context.observer import Observer
from pytest_aite.language.linker import run_arguments


@handles_in_test_thread("set")
def set_variable(ctx: CommandContext, script: ScriptAccess) -> None:
    ctx.output = script.variables.handed_on(ctx.command.statement.values[1])


@handles_in_test_thread("run")
def enter_fragment(ctx: CommandContext, script: ScriptAccess) -> None:
    """The fragment's lines follow in the plan."""
    variables, given = script.variables, run_arguments(ctx.command.statement)
    variables.arguments.append({name: variables.handed_on(value) for name, value in given.items()})
    variables.timeouts.append(ctx.timeout)


@handles_in_test_thread("caption")
def caption(ctx: CommandContext, script: ScriptAccess) -> None:
    for observer in ctx.test.observers:
        if isinstance(observer, Observer):
            observer.on_caption(ctx.command.values[0])


@handles_in_test_thread("together", "end", "film")
def mark(ctx: CommandContext, script: ScriptAccess) -> None:
    """The step's runner and the observers act on these."""
