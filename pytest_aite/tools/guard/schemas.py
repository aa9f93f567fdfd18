"""What a `schema:` depends on, so that the rest of an OpenAPI document may change freely."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pytest_aite.support.schema.documents import DocumentError, parse_document
from pytest_aite.tools.guard.files import Files, digest_of

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_DIALECT = ("openapi", "swagger", "$schema", "jsonSchemaDialect")
_REMARKS = ("description", "summary", "title", "$comment")
_DATA = ("const", "enum", "discriminator")


def digest_of_schema(files: Files, file: str, pointer: str) -> str:
    """Of the schema and of all that it refers to. Where a reference cannot be followed, of the whole document."""
    if ("schema", file, pointer) not in files.digests:
        parts: dict[tuple[str, str], object] = {}
        waiting = [(file, pointer)]
        while waiting:
            if (place := waiting.pop()) not in parts:
                parts[place] = part = _part_at(files, *place)
                for reference in _references_in(part):
                    name, _, inner = reference.partition("#")
                    other = posixpath.normpath(posixpath.join(posixpath.dirname(place[0]), unquote(name)))
                    # A name that is no file may be the `$id` of a schema in this one.
                    waiting.append((other, inner) if name and files.has(other) else (place[0], "" if name else inner))
        files.digests["schema", file, pointer] = digest_of(json.dumps(list(parts.values()), default=str))
    return files.digests["schema", file, pointer]


def _part_at(files: Files, file: str, pointer: str) -> object:
    text = files.text_of(file)
    try:
        part = document = parse_document(text or "", file)
    except DocumentError:
        return text
    for key in (unquote(one).replace("~1", "/").replace("~0", "~") for one in pointer.split("/")[1:]):
        part = part.get(key) if isinstance(part, dict) else None
    # An `$id` changes what the references under it mean.
    is_followed = part is not None and "$id" not in (text or "")
    dialect = [document.get(key) for key in _DIALECT] if isinstance(document, dict) else []
    return [dialect, _without_remarks(part if is_followed else document)]


def _without_remarks(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(_without_remarks, value)) if isinstance(value, list) else value
    return {
        key: one if key in _DATA else _without_remarks(one)
        for key, one in sorted(value.items())
        if not (key in _REMARKS and isinstance(one, str))
    }


def _references_in(value: object) -> Iterator[str]:
    for key, one in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if key in _REFERENCES and isinstance(one, str):
            yield one
        elif key == "discriminator" and isinstance(one, dict) and "propertyName" in one:
            mapping = one.get("mapping")
            targets = [*(mapping.values() if isinstance(mapping, dict) else ()), one.get("defaultMapping")]
            # A value may also name any schema of the document.
            yield from ("#/components/schemas", *(str(target) for target in targets if "/" in str(target)))
        else:
            yield from _references_in(one)
