"""What the engine tells whoever films a test. A normal run has no presenter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from pytest_aite.browser.input import Point
    from pytest_aite.engine.context.command_context import CommandContext
    from pytest_aite.engine.context.sessions import Seat
    from pytest_aite.language.plan import Line, PlannedStep
    from pytest_aite.results import CommandResult, StepResult


class Presenter(Protocol):
    """The plain methods run between commands. The others run inside one, and give it back the time that they take."""

    def foresee(self, lines: Sequence[Line]) -> None: ...

    def begin_step(self, step: PlannedStep, result: StepResult, seats: Sequence[Seat]) -> None: ...

    def before_line(self, step: PlannedStep, line: Line, seat: Seat) -> None: ...

    def after_line(self, step: PlannedStep, line: Line, seat: Seat, result: CommandResult) -> None: ...

    def say(self, caption: str) -> None: ...

    def cut(self) -> None:
        """Nothing later is filmed."""

    def finish(self) -> None:
        """Once the test's contexts are closed."""

    async def approach(self, ctx: CommandContext, point: Point) -> bool:
        """Before the pointer moves there. Whether that took time."""

    async def dwell(self, ctx: CommandContext, *, will_press: bool) -> None: ...

    async def follow(self, ctx: CommandContext, point: Point) -> None:
        """During a drag."""

    async def between_keys(self, ctx: CommandContext, *, is_secret: bool) -> None: ...
