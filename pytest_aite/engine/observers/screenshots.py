"""Takes a test's pictures and files them. A picture that cannot be taken is a warning."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.pool import Pool
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.command_context import Stage
from pytest_aite.engine.observers.drawing import Highlight, with_highlights
from pytest_aite.results import CommandResult, StepResult
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.secrets import Secrets


@dataclass(frozen=True)
class _Shot:
    stage: Stage
    step: StepResult
    numbers: tuple[int, int]
    outlines: Sequence[Highlight]


class Screenshotter:
    def __init__(self, pool: Pool, artifacts: Artifacts, secrets: Secrets) -> None:
        self._pool, self._artifacts, self._secrets = pool, artifacts, secrets
        self._unfiled: _Shot | None = None

    def take(
        self, stage: Stage, step: StepResult, numbers: tuple[int, int], outlines: Sequence[Highlight] = ()
    ) -> None:
        """The numbers are those of the step and of its last command that ran."""
        self.begin(stage, step, numbers, outlines)
        self.finish()

    def begin(
        self, stage: Stage, step: StepResult, numbers: tuple[int, int], outlines: Sequence[Highlight] = ()
    ) -> None:
        """The step has its picture after `finish`. Until then, only a command that awaits it may use the page."""
        from pytest_aite.engine.observers.capture import begin_screenshot

        assert stage.context
        self.finish()
        with self._warning(step):
            stage.picture = self._pool.run(begin_screenshot(stage.context, stage.secrets))
            self._unfiled = _Shot(stage, step, numbers, outlines)

    def abandon(self) -> None:
        """The page may never answer."""
        shot, self._unfiled = self._unfiled, None
        if shot:
            shot.stage.picture = None

    def finish(self) -> None:
        shot, self._unfiled = self._unfiled, None
        if shot and (taking := shot.stage.picture):
            shot.stage.picture = None
            with self._warning(shot.step):
                png = taking.result() if taking.done() else self._pool.run(asyncio.wait_for(taking, None))
                marked = with_highlights(png, shot.outlines) if shot.outlines else png
                shot.step.picture = self._artifacts.save_screenshot(marked, *shot.numbers)

    @contextlib.contextmanager
    def _warning(self, step: StepResult) -> Iterator[None]:
        try:
            yield
        except (BrowserError, OSError) as error:
            step.warnings.append(fit_to_show(f"no picture: {error}", self._secrets))

    def file_repairs(self, stage: Stage, command: CommandResult, numbers: tuple[int, int]) -> None:
        """These were taken while the command ran, since it may well lead away from the page."""
        pictures, stage.repair_pictures = stage.repair_pictures, []
        for repair, png, outlines in pictures:
            try:
                suffix = "-repair" if repair is command.repair else "-repair-2"
                repair.picture = self._artifacts.save_screenshot(with_highlights(png, outlines), *numbers, suffix)
            except OSError as error:
                command.warnings.append(fit_to_show(f"no picture: {error}", self._secrets))
