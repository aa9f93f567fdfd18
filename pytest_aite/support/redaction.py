"""What every text and every record passes through before it leaves the process."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from pydantic import BaseModel

from pytest_aite.support.credentials import redact_urls
from pytest_aite.support.secrets import Secrets

Value = TypeVar("Value")
_MAX_TEXT = 2000


@overload
def fit_to_show(text: str, secrets: Secrets, length: int = ...) -> str: ...
@overload
def fit_to_show(text: str | None, secrets: Secrets, length: int = ...) -> str | None: ...
def fit_to_show(text: str | None, secrets: Secrets, length: int = _MAX_TEXT) -> str | None:
    """Without secrets or tokens, valid Unicode, and of a bounded length."""
    if text is None:
        return None
    text = secrets.redact(text).encode(errors="replace").decode()
    return _shortened(redact_urls(_shortened(text, 4 * length)), length)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length * 3 // 4]} … {text[-length // 4 :]}"


def redacted(record: Value, redact: Callable[[str], str]) -> Value:
    """A copy of a model or a dataclass with each text redacted, at any depth.

    Its `identifiers` name the fields that programs look things up by, such as paths. Those stay as they are.
    """

    def clean(value: Any) -> Any:
        if type(value) is str:
            return redact(value)
        kept = getattr(value, "identifiers", ())
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: clean(inner) for name, inner in value if name not in kept})
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            changes = {name: clean(inner) for name, inner in vars(value).items() if name not in kept}
            return dataclasses.replace(value, **changes)
        if isinstance(value, dict):
            return {key: clean(inner) for key, inner in value.items()}
        return type(value)(map(clean, value)) if isinstance(value, list | tuple) else value

    return cast("Value", clean(record))
