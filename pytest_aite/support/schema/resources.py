"""Documents in the form in which jsonschema follows references through them."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import referencing
import referencing.jsonschema

from pytest_aite.support.schema.dialects import dialect_of
from pytest_aite.support.schema.documents import Part, anchors_of, id_of


def resource_of(document: Part, main: Any) -> referencing.Resource[Any]:
    """`main` is the document in which the check begins."""
    usual = dialect_of(main)
    dialect = dialect_of(document.value, usual)
    if dialect is usual:
        return _ANY_DOCUMENT.create_resource(document.value)
    # jsonschema reads `$schema` where a reference ends, and not at the top of that file.
    marked = copy.deepcopy(document.value)
    uri = dialect.ID_OF(dialect.META_SCHEMA)
    waiting = [marked]
    while waiting:
        if isinstance(schema := waiting.pop(), dict):
            waiting += referencing.jsonschema.specification_with(
                str(schema.setdefault("$schema", uri))
            ).subresources_of(schema)
    return _ANY_DOCUMENT.create_resource(marked)


def _anchors_in(specification: referencing.Specification[Any], value: Any) -> Iterator[Any]:
    for name in anchors_of(value):
        kind: Any = referencing.jsonschema.DynamicAnchor if value.get("$dynamicAnchor") == name else referencing.Anchor
        yield kind(name=name, resource=specification.create_resource(value))


# The drafts' own rules look for ids and anchors only under schema keywords, and so miss those of an OpenAPI document.
_ANY_DOCUMENT: referencing.Specification[Any] = referencing.Specification(  # type: ignore[call-arg]
    name="any document",
    id_of=id_of,
    subresources_of=lambda value: [part.value for part in Part(Path(), (), value).named_parts()],
    anchors_in=_anchors_in,
    maybe_in_subresource=lambda segments, resolver, subresource: resolver.in_subresource(subresource),
)
