"""The parts of the config that audits and the explorer read."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from pytest_aite.config.apps import Patterns, Section

DestructiveAction = Literal["delete", "pay", "send", "sign-out"]
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]


class Audit(Section):
    off: Patterns = []
    """The ids of rules that are switched off. One of axe-core's is `axe-NAME`."""
    axe: str | None = Field(default=None, min_length=1)
    """axe-core's file or folder, from the config's folder."""


class Budgets(Section):
    max_states: int = Field(default=200, ge=1)
    max_depth: int = Field(default=8, ge=0)
    """Moves from the first page."""
    max_seconds: float = Field(default=270, gt=0)
    max_rate: float | None = Field(default=None, gt=0)
    """Requests in a second, on average. The default is 10, and no limit on loopback."""


class Explore(Budgets):
    allow: list[DestructiveAction] = []
    """What controls may do and still be pressed. All but `sign-out` also need `--submit`."""
    avoid: Patterns = []
    """Words of controls and parts of URLs that are left alone."""
    user_env: VariableName | None = None
    """The environment variable that holds the name to sign in with."""
    password_env: VariableName | None = None
    """The one that holds the password."""
