"""The validator for a document, and what a schema means beyond its letter."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import jsonschema

from pytest_aite.support.schema.discriminators import Discriminators
from pytest_aite.support.schema.documents import DocumentError, Part, read_document
from pytest_aite.support.schema.formats import is_checked, judge_format

Keyword = Callable[[Any, Any, Any, Any], Any]
_MAX_DEPTH = 8
_ASSERTING = {*jsonschema.Draft202012Validator.VALIDATORS, "dependencies"} - {"format", "$ref", "allOf", "anyOf"}
_TAKE_NULL = ("type", "enum", "$ref", "allOf", "anyOf", "oneOf")
_EARLY_OPENAPI = re.compile(r"2.*|3\.0(\.[0-3])?|3\.1(\.0)?")
"""OpenAPI 3.0.4 and 3.1.1 changed what an integer is, and what a discriminator may decide."""


def _version_of(document: Any) -> str:
    return str(document.get("openapi", document.get("swagger", ""))) if isinstance(document, dict) else ""


def dialect_of(document: Any, otherwise: Any = jsonschema.Draft202012Validator) -> Any:
    """jsonschema's class for it."""
    if version := _version_of(document):
        if version.startswith(("2", "3.0")):
            return jsonschema.Draft4Validator
        otherwise = jsonschema.Draft202012Validator
    named = document.get("$schema", document.get("jsonSchemaDialect")) if isinstance(document, dict) else None
    return jsonschema.validators.validator_for({"$schema": named} if isinstance(named, str) else {}, otherwise)


def validator_for_replies(schema: Part, main: Path) -> Any:
    document = read_document(main)
    version = _version_of(document)
    is_early = bool(_EARLY_OPENAPI.fullmatch(version))
    unsent = _write_only(schema) if version else set()
    discriminators = Discriminators(main, document, may_select=is_early) if version.startswith("3") else None

    @functools.cache
    def extended(dialect: Any) -> Any:
        usual = dialect.VALIDATORS
        keywords: dict[str, Keyword] = {**usual, "multipleOf": _multiple_of, "format": judge_format}
        if unsent and "required" in usual:
            keywords["required"] = lambda validator, names, *rest: usual["required"](
                validator, [name for name in names if name not in unsent], *rest
            )
        if discriminators:
            keywords |= discriminators.keywords(usual)
        if version.startswith("3.0"):
            keywords |= {name: _unless_null(keywords[name]) for name in _TAKE_NULL if name in keywords}
        is_by_value = dialect.TYPE_CHECKER.is_type(1.0, "integer") or (version.startswith("3.0") and not is_early)
        types = dialect.TYPE_CHECKER.redefine("integer", _is_whole) if is_by_value else None
        ours = jsonschema.validators.extend(dialect, keywords, type_checker=types)  # type: ignore[no-untyped-call]
        usual_evolve = ours.evolve

        def evolve(validator: Any, **changes: Any) -> Any:
            """At a schema with `$schema`, jsonschema goes back to its own class, which lacks these keywords."""
            evolved = usual_evolve(validator, **changes)
            if type(evolved) is ours:
                return evolved
            other: Any = type(evolved)
            fields = (field for field in evolved.__attrs_attrs__ if field.init)
            return extended(other)(**{field.alias: getattr(evolved, field.name) for field in fields})

        ours.evolve = evolve
        return ours

    return extended(dialect_of(document))


def _is_whole(_: Any, value: Any) -> bool:
    """As it was written, since a float has lost the fraction of 9007199254740992.5."""
    if isinstance(value, float):
        return (exact := Decimal(str(value))).is_finite() and exact == exact.to_integral_value()
    return isinstance(value, int) and not isinstance(value, bool)


def _unless_null(keyword: Keyword) -> Keyword:
    def judge(validator: Any, wanted: Any, value: Any, schema: Any) -> Any:
        return () if value is None and schema.get("nullable") is True else keyword(validator, wanted, value, schema)

    return judge


def _multiple_of(validator: Any, step: Any, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
    """In binary, 19.99 is no multiple of 0.01."""
    if not validator.is_type(value, "number"):
        return
    # A number beyond a float's range, such as 1e999999999, would take too long to divide.
    is_out_of_range = isinstance(value, float) and (not math.isfinite(value) or (not value and Decimal(str(value))))
    if is_out_of_range or Fraction(str(value or 0)) % Fraction(str(step)):
        yield jsonschema.ValidationError("it is no multiple")


def _write_only(schema: Part) -> set[str]:
    """`required` may stand apart from its property, so a name counts if it is write-only wherever it is used."""
    marks: dict[str, bool] = {}
    waiting, seen = [schema], set()
    while waiting:
        try:
            part = waiting.pop().followed()
        except DocumentError:
            continue
        if isinstance(part.value, dict | list) and (part.file, part.keys) not in seen:
            seen.add((part.file, part.keys))
            waiting += part.children(type(part.value))
            for one in part["properties"].children() if isinstance(part["properties"].value, dict) else ():
                marks[one.keys[-1]] = marks.get(one.keys[-1], True) and _is_write_only(one)
    return {name for name, is_write_only in marks.items() if is_write_only}


def _is_write_only(schema: Part) -> bool:
    try:
        return True in (schema["writeOnly"].value, schema.followed()["writeOnly"].value)
    except DocumentError:
        return False


def says_something(given: Part, depth: int = 0) -> bool:
    """Raises DocumentError."""
    schema = given.followed()
    pairs = [pair for one in (given, schema) if isinstance(one.value, dict) for pair in one.value.items()]
    if depth == _MAX_DEPTH or any(
        key in _ASSERTING and value is not True and value not in ({}, []) for key, value in pairs
    ):
        return True
    if any(key == "format" and is_checked(value) for key, value in pairs):
        return True
    bases, choices = (
        [says_something(one, depth + 1) for one in schema[key].children(list)] for key in ("allOf", "anyOf")
    )
    return any(bases) or bool(choices and all(choices)) or schema["const"].value is not None


def implied_type(given: Part, depth: int = 0) -> str | None:
    """To the letter, a schema with properties and no type lets any text through, such as a sign-in page."""
    schema = given.followed()
    if schema["type"].value or depth == _MAX_DEPTH:
        return None
    if schema["properties"].value or schema["required"].value or schema["items"].value:
        return "array" if schema["items"].value else "object"
    bases, choices = (
        [implied_type(one, depth + 1) for one in schema[key].children(list)] for key in ("allOf", "anyOf")
    )
    return next(filter(None, bases), choices[0] if len(set(choices)) == 1 else None)
