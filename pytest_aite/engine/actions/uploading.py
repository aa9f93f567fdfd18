"""`upload`: to a file input, to the chooser that a click opens, or to a drop zone."""

from __future__ import annotations

import contextlib
import time

from pytest_aite.browser.driver import FileInput
from pytest_aite.browser.errors import AgentGone, DialogOpen, PageClosed
from pytest_aite.engine.actions.input.actionability import Actionability, ElementHandle, find_element
from pytest_aite.engine.actions.input.receipt import after_input, before_action
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.results import Reason

_CHOOSER_SECONDS = 0.25
"""A click that has opened no chooser by then was probably on a drop zone."""
_RETRY_SECONDS = 0.1


@handles("upload")
async def upload(ctx: CommandContext) -> None:
    paths = [(ctx.command.folder / name.replace("\\", "/")).resolve() for name in ctx.command.values]
    for path in paths:
        if not path.exists():
            raise Failure(Reason.PRE_STATE, f"there is no file {path}")
    uploader = _Uploader(ctx, [str(path) for path in paths])
    if clicked := await ctx.retry(uploader.give_or_click):
        await ctx.retry(lambda: uploader.choose_or_drop(clicked))


class _Uploader:
    def __init__(self, ctx: CommandContext, files: list[str]) -> None:
        self._ctx, self._files, self._actionability = ctx, files, Actionability(ctx)
        self._drops_at = 0.0
        self._has_dropped = False

    async def give_or_click(self) -> ElementHandle | None:
        ctx = self._ctx
        element = await find_element(ctx, ctx.command.locator, "kind", "multiple")
        if element.facts["kind"] != "file":
            element.page.file_chooser = None
            await self._actionability.click(element)
            self._drops_at = time.monotonic() + min(_CHOOSER_SECONDS, ctx.time_left)
            return element
        await self._actionability.wait_until_actionable(element, is_for_keys=True)
        await before_action(ctx)
        file_input = await ctx.answer(element.view.agent.driver.file_input(element.facts["id"]))
        await self._give(element, file_input, takes_several=element.facts["multiple"])
        return None

    async def choose_or_drop(self, clicked: ElementHandle) -> None:
        clicked.page.raise_if_blocked()
        if chooser := clicked.page.file_chooser:
            if not chooser.file_input:
                message = f"{clicked.name} opened a picker that belongs to no file input"
                raise Failure(Reason.MISMATCH, message, "a file input")
            await self._give(clicked, chooser.file_input, takes_several=chooser.takes_several)
        elif time.monotonic() < self._drops_at or self._has_dropped or not await self._drop(clicked):
            message = f"a click on {clicked.name} opened no file chooser, and it takes no dropped file"
            raise RetryLater(Reason.MISMATCH, message, "a file chooser", retry_in=_RETRY_SECONDS)

    async def _give(self, element: ElementHandle, file_input: FileInput, *, takes_several: bool) -> None:
        count = len(self._files)
        if count > 1 and not takes_several:
            raise Failure(Reason.MISMATCH, f"{element.name} takes one file only", f"{count} files", "1 file")
        element.view.agent.driver.give_user_activation()
        with contextlib.suppress(DialogOpen, PageClosed):
            await self._ctx.answer(file_input.set_files(self._files), element.page)
        await after_input(self._ctx, element.page, element.view.agent)

    async def _drop(self, zone: ElementHandle) -> bool:
        """Whether the page took the files. Many accept a drop anywhere, only to keep the browser from opening it."""
        ctx, mouse, agent = self._ctx, zone.page.mouse, zone.view.agent
        try:
            _, point = await self._actionability.find_point(zone)
        except (RetryLater, AgentGone):
            return False
        is_accepted = False
        agent.read_drop()
        mouse.pick_up(self._files)
        try:
            # A page may put up its real zone only once files are over it.
            for _ in range(2):
                await ctx.answer(mouse.move(point))
                await ctx.answer(agent.next_turn())
            is_accepted = (await ctx.answer(agent.read_drop()))["is_accepted"] and not zone.page.file_chooser
        finally:
            released = mouse.up(drops=is_accepted)
        self._has_dropped = is_accepted
        # Only a page that has the files asks a question or goes on to another.
        with contextlib.suppress(DialogOpen, PageClosed, AgentGone):
            await ctx.answer(released, zone.page)
            if not is_accepted or not (await ctx.answer(agent.read_drop(), zone.page))["were_files_read"]:
                return False
        await after_input(ctx, zone.page, agent)
        return is_accepted
