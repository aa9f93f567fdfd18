"""What a `request` sends, and the files with which a `mock` answers."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from pytest_aite.engine.context.command import Command
from pytest_aite.engine.context.failure import Failure
from pytest_aite.results import Reason
from pytest_aite.support.system.host import content_type

_MAX_FILE_BYTES = 20 * 1024 * 1024


@dataclass(frozen=True)
class Body:
    data: bytes
    kind: str
    fields: str = ""
    """As a text, so that a credential among them is known if the response repeats it."""


def body_of(command: Command) -> Body | None:
    """Raises Failure."""
    text, files = command.option("json"), command.options("file")
    fields = [field for form in command.options("form") for field in form]
    is_whole_file = any(name is None for name, _ in files)
    if (text is not None and (fields or files)) or (is_whole_file and (fields or len(files) > 1)):
        message = 'a request has one body: json:, or one file:"PATH", or any form: and file:"NAME=PATH"'
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)
    if text is not None:
        return Body(text.encode(), "application/json", text)
    if not files:
        return (
            Body(urlencode(fields).encode(), "application/x-www-form-urlencoded", urlencode(fields)) if fields else None
        )
    parts = [(name, read_file(command.folder / path.replace("\\", "/"))) for name, path in files]
    if is_whole_file:
        return Body(*parts[0][1][1:])
    from urllib3 import encode_multipart_formdata

    return Body(*encode_multipart_formdata([*fields, *parts]), urlencode(fields))


def read_file(path: Path) -> tuple[str, bytes, str]:
    """Its name, its content and its media type. Raises Failure."""
    try:
        if not path.is_file():
            raise Failure(Reason.PRE_STATE, f"there is no file {path}", is_of_script=True)
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise Failure(Reason.PRE_STATE, f"{path} is over the limit of 20 MB", is_of_script=True)
        return path.name, path.read_bytes(), content_type(path.name) or "application/octet-stream"
    except OSError as error:
        raise Failure(Reason.PRE_STATE, f"{path} cannot be read: {error.strerror}", is_of_script=True) from None
