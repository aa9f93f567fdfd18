"""Watches what the last action brings about, so that the draft can check it."""

from __future__ import annotations

import re
from collections.abc import Collection

from pytest_aite.browser.agent_types import Json, ShownOutcome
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

    def note(self, now: ShownOutcome, line: DraftLine, secrets: Collection[str], *, is_final: bool = False) -> None:
        """Only what was there at two looks in a row counts, since a check could miss anything briefer."""
        last, self._last = self._last or (now if is_final else None), now
        if not last or line.verb == "verify":
            return

        def lasting(checks: list[Json], earlier: list[Json]) -> list[str]:
            # In a pattern, a secret could not be replaced by its variable.
            fit = (one for one in checks if not any(secret in "".join(one.get("pieces", ())) for secret in secrets))
            return [_condition_of(one) for one in fit if one in earlier]

        if (messages := lasting(now["messages"], last["messages"])) and line.verb in _MAY_BE_ANSWERED:
            line.message = messages[0]
        gone = [f"text:{string_literal(text)} gone" for text in now["gone"] if text in last["gone"]]
        line.outcome = next(iter([*lasting(now["texts"], last["texts"]), *gone]), "")


def _condition_of(check: Json) -> str:
    target = str(Locator.of_levels(check["target"]))
    if "pieces" not in check:
        return target
    pieces = (re.sub(r'[\\^$.|?*+()\[\]{}"]', r"\\\g<0>", piece) for piece in check["pieces"])
    return f'{target} matches:"^{".+".join(pieces)}{"$" * (not check["is_start"])}"'
