"""The config's `server`: an app that a run starts and ends."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from pytest_aite.config.apps import Section
from pytest_aite.config.validators import seconds_in, without_password

Seconds = Annotated[float, BeforeValidator(seconds_in, json_schema_input_type=str | float), Field(gt=0)]


class WebServer(Section):
    command: Annotated[str, Field(pattern=r"\S")] | Annotated[list[str], Field(min_length=1)]
    """A shell command, or a program and its arguments. It must stay in the foreground."""
    url: Annotated[str, AfterValidator(without_password)]
    """It is ready once this answers."""
    cwd: str = "."
    """From the config's folder."""
    env: dict[Annotated[str, Field(pattern=r"^[^=]+$")], str | int] = {}
    """Added to pytest's environment. A value may hold ${env.NAME} or ${secret.NAME}."""
    timeout: Seconds = 60
    """How long it may take to answer."""
    reuse: bool = False
    """Whether a server that is already answering there is used."""
