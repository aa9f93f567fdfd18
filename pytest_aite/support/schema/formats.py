"""The `format` keyword, which jsonschema checks only when it is asked to and has the packages."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import jsonschema

from pytest_aite.support.schema.documents import DocumentError

# The newest draft's, since OpenAPI 3.0 uses formats that draft 4 lacks.
_CHECKER = jsonschema.Draft202012Validator.FORMAT_CHECKER
_PACKAGES = {
    "date-time": "rfc3339-validator",
    "time": "rfc3339-validator",
    "duration": "isoduration",
    "hostname": "fqdn",
    "idn-hostname": "idna",
    "uri": "rfc3986-validator",
    "uri-reference": "rfc3986-validator",
    "uri-template": "uri-template",
    "json-pointer": "jsonpointer",
    "relative-json-pointer": "jsonpointer",
}
_AS_URI = {"iri": "uri", "iri-reference": "uri-reference"}
"""jsonschema's package for these takes a second to import, and RFC 3987 maps each IRI to a URI."""
_BITS = {"int32": 32, "int64": 64}


def is_checked(name: object) -> bool:
    """Any other format is a remark, as the specification has it."""
    return isinstance(name, str) and name in {*_CHECKER.checkers, *_PACKAGES, *_AS_URI, *_BITS, "byte"}


def judge_format(validator: Any, name: Any, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
    """Raises DocumentError."""
    if is_checked(name) and not _fits(name, value):
        yield jsonschema.ValidationError("it does not have the format")


def _fits(name: str, value: Any) -> bool:
    if name in _BITS:
        limit = 1 << (_BITS[name] - 1)
        return not isinstance(value, int | float) or (-limit <= value < limit and value == int(value))
    if not isinstance(value, str):
        return True
    if name == "byte":
        return _is_base64(value)
    if name in _AS_URI:
        name, value = _AS_URI[name], re.sub(r"[\xa0-\ud7ff\ue000-\U0010fffd]+", lambda found: quote(found[0]), value)
    if name not in _CHECKER.checkers:
        raise DocumentError(f'the format "{name}" cannot be checked: install the package {_PACKAGES[name]}')
    return bool(_CHECKER.conforms(value, name))


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode(text, validate=True)
    except ValueError:
        return False
    return True
