"""OpenAPI's `discriminator`: one property of an object names the schema that the object must fit."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jsonschema

from pytest_aite.support.schema.documents import Part


class Discriminators:
    def __init__(self, main: Path, document: Any, *, may_select: bool) -> None:
        """With `may_select`, the named schema decides in place of `oneOf`, and may be one that extends this one."""
        self._main, self._may_select = main, may_select
        self._components = Part(main, (), document)["components"]["schemas"]
        self._under_way: set[tuple[int, str]] = set()

    def keywords(self, usual: dict[str, Any]) -> dict[str, Any]:
        def one_of(validator: Any, choices: Any, value: Any, schema: Any) -> Any:
            is_selected = self._may_select and self._named_by(value, schema)
            return usual["anyOf" if is_selected else "oneOf"](validator, choices, value, schema)

        return {"discriminator": self._judge, "oneOf": one_of}

    def _judge(self, validator: Any, rule: Any, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
        choices = _choices_in(schema)
        if not isinstance(rule, dict) or not isinstance(value, dict) or not (choices or self._may_select):
            return
        if (target := self._named_by(value, schema)) is None:
            # A choice that is written in place has no name.
            if all(map(_reference_in, choices)):
                yield jsonschema.ValidationError(f'its "{rule["propertyName"]}" is missing or names no schema')
        # A schema that extends this one leads back here.
        elif (visit := (id(value), target)) not in self._under_way:
            self._under_way.add(visit)
            try:
                errors = list(validator.descend(value, {"$ref": target}))
            finally:
                self._under_way.remove(visit)
            yield from errors

    def _named_by(self, value: Any, schema: Any) -> str | None:
        """A reference to the schema."""
        rule = schema.get("discriminator")
        if not isinstance(rule, dict) or not isinstance(value, dict):
            return None
        given = value.get(rule["propertyName"])
        name = given if isinstance(given, str) or given is None else json.dumps(given)
        if name in rule.get("mapping", {}):
            return self._as_reference(rule["mapping"][name])
        choices = _choices_in(schema)
        for reference in filter(None, map(_reference_in, choices)):
            last = unquote(reference.replace("#", "/").rpartition("/")[2])
            if name == (last if "#" in reference else posixpath.splitext(last)[0]):
                return reference
        if name and not choices and self._components[name].value is not None:
            return self._as_reference(name)
        return self._as_reference(rule["defaultMapping"]) if "defaultMapping" in rule else None

    def _as_reference(self, target: str) -> str:
        is_name = re.fullmatch(r"[\w.-]+", target) and self._components[target].value is not None
        return f"{self._main.as_uri()}#/components/schemas/{target}" if is_name else target


def _choices_in(schema: Any) -> list[Any]:
    return [*schema.get("oneOf", ()), *schema.get("anyOf", ())]


def _reference_in(choice: Any) -> str | None:
    return choice.get("$ref") if isinstance(choice, dict) else None
