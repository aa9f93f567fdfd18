"""Reads the environment for the config, which itself holds no credential."""

from __future__ import annotations

import os
import re

from pytest_aite.config.models import ConfigError
from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.secrets import Secrets

_REFERENCE = re.compile(r"\$\{(env|secret)\.(\w+)\}")
_MIN_CREDENTIAL = 8
"""A shorter value, as in AUTH_MODE=none, is a setting."""


def variable(name: str, key: str) -> str:
    """`key` is the place in the config that names it. Raises ConfigError."""
    if name.upper() == GITLAB_TOKEN:
        raise ConfigError(f"{key} may not read {GITLAB_TOKEN}")
    if name not in os.environ:
        raise ConfigError(f"the config's {key} needs the environment variable {name}, which is not set")
    return os.environ[name]


def expanded(values: dict[str, str], key: str, secrets: Secrets) -> dict[str, str]:
    """With `${env.NAME}` and `${secret.NAME}` filled in. What is named as a credential becomes a secret too."""

    def fill(found: re.Match[str]) -> str:
        value = variable(found[2], key)
        if found[1] == "secret":
            secrets.add(value)
        return value

    filled = {name: _REFERENCE.sub(fill, value) for name, value in values.items()}
    for name, value in filled.items():
        if is_credential_name(name) and len(token := value.rpartition(" ")[2]) >= _MIN_CREDENTIAL:
            secrets.add(token)
    return filled
