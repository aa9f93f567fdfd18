"""When a test acted, and when it saw the app respond."""

from __future__ import annotations

from pytest_aite.diagnosis.evidence import Times


class Timeline:
    def __init__(self) -> None:
        self._last_action = 0.0
        self._action = ("", "")
        self._step = 0.0
        self._confirmed = 0.0
        self._horizon = 0.0

    def begin_step(self, at: float) -> None:
        self._step, self._horizon = at, self._confirmed

    def act(self, at: float, words: str = "", url: str = "") -> None:
        self._last_action, self._action = at, (words, url)

    def confirm(self) -> None:
        """A check has passed, so the last action had its effect."""
        self._confirmed = self._last_action
        if self._confirmed < self._step:
            self._horizon = self._confirmed

    def times(self) -> Times:
        return Times(self._horizon, self._last_action, min(self._step, self._last_action), *self._action)
