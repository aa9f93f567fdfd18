"""Takes a test's pictures and files them. A picture that cannot be taken is a warning."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.pool import Pool
from pytest_aite.engine.artifacts import Artifacts
from pytest_aite.engine.call import Stage
from pytest_aite.engine.outlines import Outline, with_outlines
from pytest_aite.engine.secrets import Secrets
from pytest_aite.engine.showing import fit_to_show
from pytest_aite.results import CommandResult, StepResult


class Photographer:
    def __init__(self, pool: Pool, artifacts: Artifacts, secrets: Secrets) -> None:
        self._pool, self._artifacts, self._secrets = pool, artifacts, secrets

    def take(self, stage: Stage, step: StepResult, numbers: tuple[int, int], outlines: Sequence[Outline] = ()) -> None:
        """The numbers are those of the step and of its last command that ran."""
        from pytest_aite.engine.pictures import take_picture

        assert stage.context
        try:
            png = self._pool.run(take_picture(stage.context, stage.secrets))
            step.picture = self._artifacts.save_picture(with_outlines(png, outlines) if outlines else png, *numbers)
        except (BrowserError, OSError) as error:
            step.warnings.append(fit_to_show(f"no picture: {error}", self._secrets))

    def file_repairs(self, stage: Stage, command: CommandResult, numbers: tuple[int, int]) -> None:
        """These were taken while the command ran, since it may well lead away from the page."""
        pictures, stage.repair_pictures = stage.repair_pictures, []
        for repair, png, outlines in pictures:
            try:
                suffix = "-repair" if repair is command.repair else "-repair-2"
                repair.picture = self._artifacts.save_picture(with_outlines(png, outlines), *numbers, suffix)
            except OSError as error:
                command.warnings.append(fit_to_show(f"no picture: {error}", self._secrets))
