"""How screenshots, audits, diagnosis, demos and authoring take part in a run without being in its code."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from pytest_aite.engine.context.command_context import CommandObserver
from pytest_aite.engine.context.outcome import Outcome
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.results import CommandResult, StepResult

Kind = TypeVar("Kind", bound=CommandObserver)
Numbers = tuple[int, int]
"""Those of a step in its test, and of a command in that step."""


class Observer(CommandObserver):
    """These hooks run on the test's thread, or that of a `together` block's lane, unless one says otherwise."""

    def before_run(self, lines: Sequence[Line]) -> None:
        """With all the lines that are about to be run. A Python test may run more later."""

    def on_step_name(self, name: str, sessions: Sequence[UserSession]) -> None:
        """What these sessions do from now on belongs to a step of that name."""

    def before_step(self, step: PlannedStep, result: StepResult, sessions: Sequence[UserSession]) -> None:
        """With the session of each line that may use a page."""

    def before_line(self, step: PlannedStep, line: Line, session: UserSession) -> None:
        """Before any sign-in that the line needs."""

    def before_dispatch(self, line: Line, session: UserSession) -> None:
        """Also for a command that is in no step, such as one typed at a prompt."""

    def on_caption(self, text: str) -> None:
        pass

    def after_command(self, outcome: Outcome) -> None:
        """On the browser's loop, before anything more happens there."""

    def after_line(
        self, step: PlannedStep, line: Line, session: UserSession, result: CommandResult, numbers: Numbers
    ) -> None:
        pass

    def on_failure(self, outcome: Outcome, step: StepResult, numbers: Numbers) -> None:
        """The page's dialogs are closed, and an endless script is stopped."""

    def after_step(self, result: StepResult, session: UserSession, numbers: Numbers) -> None:
        """After one that has used a page and run to its end. The session is that of its last command."""

    def complete_results(self) -> None:
        """Someone is about to read them."""

    def on_interrupt(self) -> None:
        """The page may never answer again."""

    def after_script(self) -> None:
        """What follows is a fixture's doing."""

    def before_closing(self, *, has_failed: bool) -> None:
        """The test is over, and its pages are still open."""

    def after_test(self) -> None:
        """Its contexts are closed."""


def observer_of(observers: Iterable[CommandObserver], kind: type[Kind]) -> Kind:
    return next(observer for observer in observers if isinstance(observer, kind))
