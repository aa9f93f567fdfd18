"""Reads journeys and an app's documents."""

from __future__ import annotations

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config import App
from pytest_aite.support.text import encoding_of
from pytest_aite.tools.author.errors import AuthoringError

MAX_BYTES = 500_000
"""For one file, and for all of an app's documents together."""
REQUIREMENTS = "requirements"


@dataclass(frozen=True)
class AppDocument:
    kind: str
    file: str
    text: str


def read_text(path: Path) -> str:
    """Raises AuthoringError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise AuthoringError(f"{path} is over the limit of 500 kB")
        text = data.decode(encoding_of(data))
    except OSError as error:
        raise AuthoringError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise AuthoringError(f"{path} is not UTF-8 text: save it as that, such as in Markdown")
    return re.sub(r"\r\n?", "\n", text).removesuffix("\x1a")


def _matching(root: Path, pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207 - it takes absolute patterns too.


def documents_of(root: Path, app: App | None) -> list[AppDocument]:
    """The most trusted first. Raises AuthoringError."""
    documents: dict[str, AppDocument] = {}
    for kind, patterns in app.documents.model_dump().items() if app else ():
        for pattern in patterns:
            found = [pattern] if (root / pattern).is_file() else _matching(root, pattern)
            if not (files := [file for file in found if (root / file).is_file()]):
                raise AuthoringError(f'no file matches "{pattern}", which the config lists under {kind}')
            for file in files:
                documents.setdefault(file, AppDocument(kind.replace("_", " "), file, read_text(root / file)))
                if sum(len(one.text) for one in documents.values()) > MAX_BYTES:
                    raise AuthoringError("the app's documents are over the limit of 500 kB together")
    return list(documents.values())
