"""Watches what the last action brings about, so that the draft can check it."""

from __future__ import annotations

from pytest_aite.browser.agent_types import ShownOutcome
from pytest_aite.engine.context.locator import Locator
from pytest_aite.language.printer import string_literal
from pytest_aite.tools.record.draft import DraftLine

WATCH_SECONDS = 4.0
POLL_SECONDS = 0.25
_MAY_BE_ANSWERED = ("click", "doubleClick", "press", "dialog", "upload", "drag", "select", "check", "uncheck")
"""A message after typing is more likely an autosave's, which need not come in a replay."""


class OutcomeWatch:
    def __init__(self, shown: list[str], began: float) -> None:
        self.shown, self.began = shown, began
        self._last: ShownOutcome | None = None

    def note(self, now: ShownOutcome, line: DraftLine, *, is_final: bool = False) -> None:
        """Only what was there at two looks in a row counts, since a check could miss anything briefer."""
        last, self._last = self._last or (now if is_final else None), now
        if not last or line.verb == "verify":
            return
        messages = [one for one in now["messages"] if one in last["messages"]]
        if messages and line.verb in _MAY_BE_ANSWERED:
            line.message = str(Locator.of_levels(messages[0]))
        come = [str(Locator.of_levels(one)) for one in now["texts"] if one in last["texts"]]
        gone = [f"text:{string_literal(text)} gone" for text in now["gone"] if text in last["gone"]]
        line.outcome = next(iter([*come, *gone]), "")
