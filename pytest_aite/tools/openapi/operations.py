"""The operations of an OpenAPI 3 document."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pytest_aite.support.schema.documents import Part, read_document
from pytest_aite.tools.openapi.examples import NoExample, names_in

READING = ("get", "head", "options", "query")
_METHODS = (*READING, "post", "put", "patch", "delete", "trace")
_PLACES = ("path", "query", "querystring", "header", "cookie")
_IGNORED = {("header", name) for name in ("accept", "content-type", "authorization")}


@dataclass(frozen=True)
class Operation:
    part: Part
    route: tuple[str, ...]
    """The keys that lead to it from the main file."""
    method: str
    path: str
    """With the server's own path before it."""
    parameters: list[Part]
    security: list[Part]
    """Any one of them will do."""

    @property
    def tag(self) -> str:
        return next((str(tag.value) for tag in self.part["tags"].children(list)), "untagged")

    @property
    def name(self) -> str:
        return f"{self.method.upper()} {self.path}"

    def success(self) -> Part | None:
        """The lowest response that is no error. `default` is one only if it differs from every listed error."""
        responses = self._responses()
        if listed := next((one for one in responses if one.keys[-1][0] in "23"), None):
            return listed
        default = self.part["responses"]["default"]
        errors = [_schemas_of(one) for one in responses if one.keys[-1][0] in "45"]
        is_error = default.value is None or (_schemas_of(default) and _schemas_of(default) in errors)
        return None if is_error else default

    def response_to(self, example: str | None) -> Part:
        """The one that has an example of that name, or else the success. Raises NoExample."""
        success = self.success()
        named = [
            one
            for one in self._responses()
            if example and any(example in names_in(media.followed()) for media in one.followed()["content"].children())
        ]
        response = named[0] if named else success
        if response is None:
            raise NoExample("a reply that is no error")
        # Without a status of its own, a request expects 2xx.
        status = response.keys[-1]
        if not (status.isdigit() or status == "2XX" or (status == "default" and response == success)):
            raise NoExample(f'the status of its "{status}" response')
        return response

    def _responses(self) -> list[Part]:
        responses = sorted(self.part["responses"].children(), key=lambda one: one.keys[-1])
        return [one for one in responses if not one.keys[-1].startswith("x-")]


def _schemas_of(response: Part) -> list[object]:
    schemas = (media.followed()["schema"].followed().value for media in response.followed()["content"].children())
    return [schema for schema in schemas if schema]


def open_api(file: Path) -> Part:
    """Raises DocumentError."""
    document = Part(Path(os.path.abspath(file)), (), read_document(file))  # noqa: PTH100 - it follows no link.
    if not re.match(r"3\.[012](\.|$)", str(document["openapi"].value)):
        hint = (
            "Swagger 2 is not read: convert it first"
            if document["swagger"].value
            else "it must be 3.0.x, 3.1.x or 3.2.x"
        )
        raise document["openapi"].fault(hint)
    seen: set[tuple[Path, tuple[str, ...]]] = set()
    waiting = [document]
    while waiting:
        part = waiting.pop()
        if (part.file, part.keys) not in seen:
            seen.add((part.file, part.keys))
            waiting += [part.followed(), *part.structure()]
    return document


def operations_in(document: Part) -> Iterator[Operation]:
    """Raises DocumentError."""
    for entry in (one for one in document["paths"].children() if not one.keys[-1].startswith("x-")):
        if not entry.keys[-1].startswith("/"):
            raise entry.fault("a path must begin with /")
        item = entry.followed()
        usual = (one for one in item.children() if one.keys[-1] in _METHODS)
        for part in (*usual, *item["additionalOperations"].children()):
            for response in part["responses"].children():
                if not re.fullmatch(r"[1-5](\d\d|XX)|default|x-.*", response.keys[-1]):
                    raise response.fault("this is no status such as 200, 2XX or default")
            given = (one.followed() for holder in (item, part) for one in holder["parameters"].children(list))
            parameters = {_identity(one): one for one in given}
            parameters = {key: one for key, one in parameters.items() if (key[0], key[1].lower()) not in _IGNORED}
            for name in re.findall(r"\{(.*?)\}", entry.keys[-1]):
                if ("path", name) not in parameters:
                    raise part.fault(f'it has no parameter for the "{name}" in its path')
            security = part["security"] if part["security"].value is not None else document["security"]
            servers = next((one["servers"] for one in (part, item) if one["servers"].value), document["servers"])
            path = _path_of(servers["0"]) + entry.keys[-1]
            method, route = part.keys[-1].lower(), (*entry.keys, *part.keys[len(item.keys) :])
            yield Operation(part, route, method, path, list(parameters.values()), list(security.children(list)))


def _identity(parameter: Part) -> tuple[str, str]:
    if parameter["in"].value not in _PLACES or not parameter["name"].value:
        raise parameter.fault('a parameter needs a "name", and an "in" of path, query, querystring, header or cookie')
    return parameter["in"].value, str(parameter["name"].value)


def _path_of(server: Part) -> str:
    """The host is the base URL's to give."""
    url = re.sub(
        r"\{(.*?)\}", lambda name: str(server["variables"][name[1]]["default"].value), str(server["url"].value or "")
    )
    try:
        return "".join(f"/{piece}" for piece in urlsplit(url).path.split("/") if piece not in ("", "."))
    except ValueError as error:
        raise server["url"].fault(f"this is not a URL: {error}") from None
