"""Makes a text fit for any output."""

from __future__ import annotations

from typing import overload

from pytest_aite.diagnosis.redaction import redact_addresses
from pytest_aite.engine.secrets import Secrets

_MAX_TEXT = 2000


@overload
def fit_to_show(text: str, secrets: Secrets) -> str: ...
@overload
def fit_to_show(text: str | None, secrets: Secrets) -> str | None: ...
def fit_to_show(text: str | None, secrets: Secrets) -> str | None:
    """Without secrets or tokens, valid Unicode, and of a bounded length."""
    if text is None:
        return None
    text = secrets.redact(text).encode(errors="replace").decode()
    return _shortened(redact_addresses(_shortened(text, 4 * _MAX_TEXT)), _MAX_TEXT)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length * 3 // 4]} … {text[-length // 4 :]}"
