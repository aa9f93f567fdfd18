"""How a test fails."""

from __future__ import annotations

from pytest_aite.results import CommandResult


class AiteFailure(Exception):
    """Its text is the whole account, so it needs no traceback."""

    def __init__(self, text: str, headline: str, command: CommandResult | None = None) -> None:
        super().__init__(text)
        self.headline, self.command = headline, command


class ScriptFailed(AiteFailure, AssertionError):
    """A command failed."""


class AppFailed(ScriptFailed):
    """The test got as far as the app, and that was not as the script says. Only this satisfies `xfail`."""


class CouldNotJudge(AiteFailure):
    """Neither the app nor a command is at fault."""
