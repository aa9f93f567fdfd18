"""The example values that a document gives. None is ever made up."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_aite.support.schema.documents import Part

_MAX_DEPTH = 8


class NoExample(Exception):
    """The message says of what."""


@dataclass(frozen=True)
class Variable:
    """A value that the script reads when it runs."""

    name: str


def names_in(holder: Part) -> list[str]:
    return [one.keys[-1] for one in holder["examples"].children()] if isinstance(holder["examples"].value, dict) else []


def example_of(holder: Part, name: str | None, password: Variable) -> Any:
    """Of a parameter or a media type. None if there is none. Raises DocumentError."""
    if names := names_in(holder):
        chosen = holder["examples"][name if name in names else names[0]].followed()
        example = chosen["value"].value if chosen["dataValue"].value is None else chosen["dataValue"].value
    else:
        example = holder["example"].value
    if isinstance(example, dict):
        properties = (one for part in _with_bases(holder["schema"], 0) for one in part["properties"].children())
        hidden = {one.keys[-1] for one in properties if one.followed()["format"].value == "password"}
        return example | dict.fromkeys(hidden & set(example), password)
    return _of_schema(holder["schema"], password, 0) if example is None else example


def _of_schema(given: Part, password: Variable, depth: int) -> Any:
    schema = given.followed()
    if schema["format"].value == "password":
        return password
    for one in (given, schema):
        own = (one["example"], one["examples"]["0"], one["const"], one["default"], one["enum"]["0"])
        if (value := next((part.value for part in own if part.value is not None), None)) is not None:
            return value
    if depth == _MAX_DEPTH or schema.value is None:
        return None
    if schema["items"].value is not None:
        item = _of_schema(schema["items"], password, depth + 1)
        return None if item is None else [item]
    for choice in (*schema["oneOf"].children(list), *schema["anyOf"].children(list)):
        if (value := _of_schema(choice, password, depth + 1)) is not None:
            return value
    return _of_object(list(_with_bases(schema, 0)), password, depth)


def _with_bases(given: Part, depth: int) -> Iterator[Part]:
    schema = given.followed()
    for base in schema["allOf"].children(list) if depth < _MAX_DEPTH else ():
        yield from _with_bases(base, depth + 1)
    yield schema


def _of_object(parts: list[Part], password: Variable, depth: int) -> dict[str, Any] | None:
    required = {str(name.value) for part in parts for name in part["required"].children(list)}
    properties = {one.keys[-1]: one for part in parts for one in part["properties"].children()}
    required -= {name for name, one in properties.items() if one.followed()["readOnly"].value}
    # Optional parts that hold one another would grow without end.
    wanted = [
        name
        for name, one in properties.items()
        if name in required or (depth < 2 and not one.followed()["readOnly"].value)
    ]
    values = {name: _of_schema(properties[name], password, depth + 1) for name in wanted}
    values = {name: value for name, value in values.items() if value is not None}
    return values if values and required <= set(values) else None
