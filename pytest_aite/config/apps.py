"""The parts of the config that authoring reads: the apps, and the model."""

from __future__ import annotations

from re import Pattern
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from pytest_aite.config.validators import without_password

Patterns = Annotated[
    list[Annotated[str, Field(min_length=1)]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Documents(Section):
    """Text files, from the config's folder. `*` and `**` work. The first kind is trusted most."""

    requirements: Patterns = []
    manual_tests: Patterns = []
    business_rules: Patterns = []


class Scope(Section):
    about: str = ""
    """What belongs to this part of the app, in words."""
    paths: Patterns = []
    """Its pages."""


class App(Section):
    url: Annotated[str, AfterValidator(without_password)] = ""
    """The default is the config's `base_url`."""
    profile: str | None = None
    documents: Documents = Documents()
    id_pattern: Pattern[str] | None = None
    """What a requirement's id looks like in the documents, as a regex. The default fits REQ-12 and PAY-API-1.2."""
    scopes: dict[str, Scope] = {}
    min_scenarios: int = Field(default=1, ge=0)
    required: bool = True
    """Whether `aite validate` fails when this app does."""
    output: str | None = Field(default=None, min_length=1)
    """The folder of its plan and its scripts. The default is `scripts/NAME`."""
    guidance: str = ""
    """For the model."""

    def folder(self, name: str) -> str:
        return self.output or f"scripts/{name}"


class Model(Section):
    command: str | None = Field(default=None, min_length=1)
    """A shell command that reads a prompt and prints an answer."""
    max_calls: int = Field(default=30, ge=1)
    max_seconds: float = Field(default=1800, gt=0)
    max_dollars: float = Field(default=2, gt=0)
    """It counts only if the command reports its cost."""
