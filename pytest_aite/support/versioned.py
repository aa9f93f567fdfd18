"""Reads and writes the JSON files that have a format version."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from pytest_aite.support.errors import UserError
from pytest_aite.support.files import replace_file
from pytest_aite.support.text import encoding_of

Stored = TypeVar("Stored", bound=BaseModel)


class StoredFileError(UserError):
    """The file is left as it is."""


def parse_record(model: type[Stored], data: bytes, name: object, prepare: Callable[[Any], Any] | None = None) -> Stored:
    """`name` is for messages. `prepare` may change the JSON before it is validated. Raises StoredFileError."""
    try:
        text = data.decode(encoding_of(data))
        return model.model_validate_json(json.dumps(prepare(json.loads(text))) if prepare else text)
    except ValidationError as error:
        cause = _cause_of(error)
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not {error.encoding}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise StoredFileError(f"{name} cannot be read: {cause}")


def _cause_of(error: ValidationError) -> str:
    faults = error.errors()
    if any(fault["loc"] == ("version",) and isinstance(fault["input"], int) for fault in faults):
        return "a newer release wrote it: upgrade pytest-aite"
    place = ".".join(map(str, faults[0]["loc"]))
    return f"{place}{': ' * bool(place)}{faults[0]['msg']}"


def read_record(
    model: type[Stored], path: Path, name: str | None = None, prepare: Callable[[Any], Any] | None = None
) -> Stored | None:
    """None if there is no such file. Raises StoredFileError."""
    try:
        return parse_record(model, path.read_bytes(), name or path, prepare)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StoredFileError(f"{name or path} cannot be read: {error.strerror}") from None


def write_record(record: BaseModel, path: Path) -> None:
    """Raises StoredFileError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, (record.model_dump_json(indent=1, exclude_none=True) + "\n").encode())
    except OSError as error:
        raise StoredFileError(f"{path} cannot be written: {error.strerror}") from None
