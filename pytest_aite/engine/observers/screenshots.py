"""Takes the screenshots of steps, failures and repairs. One that cannot be taken is a warning."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.observer import Numbers, Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.outcome import Highlight, Highlights, Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.engine.observers.drawing import with_highlights
from pytest_aite.language.grammar import Trait
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.results import CommandResult, Repair, StepResult
from pytest_aite.support.redaction import fit_to_show

_MAX_PAGE_TEXT = 8000


@dataclass(frozen=True)
class _Shot:
    session: UserSession
    taking: asyncio.Task[bytes]
    step: StepResult
    numbers: Numbers
    highlights: Sequence[Highlight]


class Screenshotter(Observer):
    """A step's screenshot is encoded while the next command finds its element.

    It imports its helpers late, so that the browser starts first.
    """

    def __init__(self, options: RunOptions, artifacts: Artifacts) -> None:
        self._pool, self._secrets, self._artifacts = options.worker.pool, options.worker.secrets, artifacts
        self._takes_all_steps = options.screenshots_all_steps
        self._unsaved: dict[int, _Shot] = {}
        """By thread, since each lane of a `together` block has its own."""
        self._of_repairs: defaultdict[UserSession, list[tuple[Repair, bytes, list[Highlight]]]] = defaultdict(list)

    def before_dispatch(self, line: Line, session: UserSession) -> None:
        shot = self._unsaved.get(threading.get_ident())
        if not (shot and shot.session is session and line.has(Trait.FINDS_FIRST)):
            self.complete_results()

    async def before_page_change(self, ctx: CommandContext) -> None:
        if taking := [shot.taking for shot in list(self._unsaved.values()) if shot.session is ctx.session]:
            await asyncio.wait(taking)

    def after_step(self, result: StepResult, session: UserSession, numbers: Numbers) -> None:
        if self._takes_all_steps and not session.api:
            self._begin(session, result, numbers)

    def on_failure(self, outcome: Outcome, step: StepResult, numbers: Numbers) -> None:
        from pytest_aite.engine.observers.highlights import highlights_of_failure

        ctx = outcome.ctx
        if not ctx.session.context:
            return
        if outcome.failure and outcome.began is not None and not outcome.is_page_hung:
            outcome.highlights = self._pool.run(highlights_of_failure(ctx, outcome.failure))
        found = outcome.highlights or Highlights()
        self._begin(ctx.session, step, numbers, found.outlines)
        self.complete_results()
        outcome.result.picture = step.picture
        outcome.result.page_text = fit_to_show(found.text, self._secrets, _MAX_PAGE_TEXT)

    async def on_repair(self, ctx: CommandContext, repair: Repair, proposal: Locator) -> None:
        """It is taken now, since the command may well lead away from the page."""
        from pytest_aite.engine.locators.capture import take_screenshot
        from pytest_aite.engine.observers.highlights import highlights_of_repair

        with contextlib.suppress(BrowserError):
            highlights = await highlights_of_repair(ctx, proposal)
            self._of_repairs[ctx.session].append(
                (repair, await take_screenshot(ctx.context, self._secrets), highlights)
            )

    def after_line(
        self, step: PlannedStep, line: Line, session: UserSession, result: CommandResult, numbers: Numbers
    ) -> None:
        for repair, png, highlights in self._of_repairs.pop(session, ()):
            with self._warning_in(result.warnings):
                suffix = "-repair" if repair is result.repair else "-repair-2"
                repair.picture = self._artifacts.save_screenshot(with_highlights(png, highlights), *numbers, suffix)

    def complete_results(self) -> None:
        if shot := self._unsaved.pop(threading.get_ident(), None):
            with self._warning_in(shot.step.warnings):
                png = (
                    shot.taking.result() if shot.taking.done() else self._pool.run(asyncio.wait_for(shot.taking, None))
                )
                marked = with_highlights(png, shot.highlights) if shot.highlights else png
                shot.step.picture = self._artifacts.save_screenshot(marked, *shot.numbers)

    def on_interrupt(self) -> None:
        self._unsaved.clear()

    def _begin(
        self, session: UserSession, step: StepResult, numbers: Numbers, highlights: Sequence[Highlight] = ()
    ) -> None:
        if session.context:
            from pytest_aite.engine.locators.capture import begin_screenshot

            self.complete_results()
            with self._warning_in(step.warnings):
                taking = self._pool.run(begin_screenshot(session.context, self._secrets))
                self._unsaved[threading.get_ident()] = _Shot(session, taking, step, numbers, highlights)

    @contextlib.contextmanager
    def _warning_in(self, warnings: list[str]) -> Iterator[None]:
        try:
            yield
        except (BrowserError, OSError) as error:
            warnings.append(fit_to_show(f"no screenshot: {error}", self._secrets))
