"""Judges a value by a JSON Schema, or by a schema in an OpenAPI document."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import jsonschema
import referencing
import referencing.exceptions

from pytest_aite.support.schema.dialects import dialect_of, implied_type, says_something, validator_for_replies
from pytest_aite.support.schema.documents import DocumentError, Part, read_document
from pytest_aite.support.schema.resources import resource_of
from pytest_aite.support.system.host import path_in_url

_MAX_LISTED = 5
_MAX_SHOWN = 60
_TELL_NO_VALUE = ("required", "additionalProperties", "unevaluatedProperties", "dependentRequired", "discriminator")
_TYPES = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", int: "an integer", float: "a number"}


def require_schema(schema: Part, main: Path) -> None:
    """The main file names the dialect, unless the schema or its own file does. Raises DocumentError."""
    try:
        dialect_of(schema.value, _dialect_in(schema.file, main)).check_schema(schema.value, format_checker=None)
    except jsonschema.SchemaError as error:
        for key in error.absolute_path:
            schema = schema[str(key)]
        raise schema.fault(f"this is no schema: {error.message[:200]}") from None


def _dialect_in(file: Path, main: Path) -> Any:
    return dialect_of(read_document(file), dialect_of(read_document(main)))


def misfits(value: Any, folder: Path, address: str) -> list[str]:
    """The first few places at which it does not fit. Raises DocumentError."""
    schema = Part.at(folder, address)
    main = Part.at(folder, address.partition("#")[0]).file
    dialect = validator_for_replies(schema, main)
    if not says_something(schema):
        raise schema.fault("there is no schema, or one that anything would fit: point at one with FILE#/pointer")
    require_schema(schema.followed(), main)
    refusals: list[DocumentError] = []

    def retrieve(uri: str) -> referencing.Resource[Any]:
        try:
            is_file = uri.startswith("file:///")
            return resource_of(
                Part.at(folder, path_in_url(urlsplit(uri).path) if is_file else uri), read_document(main)
            )
        except DocumentError as error:
            refusals.append(error)
            raise

    registry: Any = referencing.Registry(retrieve=retrieve)  # type: ignore[call-arg]
    wanted = [{"$ref": f"{schema.file.as_uri()}#{quote(schema.pointer, '/~%')}"}]
    if (implied := implied_type(schema)) and not (value is None and schema.followed()["nullable"].value):
        wanted.append({"type": implied})
    validator = dialect({"allOf": wanted}, registry=registry)
    try:
        return list(itertools.islice(_in_words(validator.iter_errors(value)), _MAX_LISTED))
    except referencing.exceptions.Unresolvable as error:
        raise schema.fault(f"a $ref leads nowhere: {refusals[-1] if refusals else error.ref}") from None
    except DocumentError as error:
        raise schema.fault(str(error)) from None
    except Exception as error:
        raise schema.fault(f"a schema that it uses is broken: {str(error).partition(chr(10))[0]}") from None


def _in_words(errors: Iterator[jsonschema.ValidationError]) -> Iterator[str]:
    """A response may hold credentials that the script never asked about, so no value is told."""
    for error in errors:
        if error.validator in _TELL_NO_VALUE:
            yield f"{error.json_path}: {error.message}"
        else:
            kind = next((name for kind, name in _TYPES.items() if isinstance(error.instance, kind)), "null")
            rule = json.dumps(error.validator_value, ensure_ascii=False, default=str)
            shown = rule[:_MAX_SHOWN] + "…" * (len(rule) > _MAX_SHOWN)
            yield f"{error.json_path} is {kind} that fails {error.validator}: {shown}"
