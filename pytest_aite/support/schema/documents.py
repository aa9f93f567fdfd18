"""Reads JSON and YAML documents, and follows their references between local files."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import yaml

from pytest_aite.support.system.host import relative_path
from pytest_aite.support.text import encoding_of

_MAX_BYTES = 20 * 1024 * 1024
_MAX_VALUES = 2_000_000
_MAX_HOPS = 50
_HOLD_DATA = ("example", "value", "dataValue", "default", "enum", "const")
_HOLD_NAMES = ("properties", "patternProperties", "$defs", "definitions", "schemas", "responses", "examples")
_OF_YAML_1_1 = ("bool", "timestamp", "int", "float", "value")
_SCALARS = {
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|0|[1-9][0-9]*)([eE][-+]?[0-9]+)?",
}


class DocumentError(Exception):
    """The message names the place and the cause."""


class _Loader(yaml.SafeLoader):
    """OpenAPI wants YAML 1.2, in which `no`, `12:30` and a date are texts."""


_Loader.yaml_implicit_resolvers = {
    first: [one for one in resolvers if one[0].rpartition(":")[2] not in _OF_YAML_1_1]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
for _kind, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_kind}", re.compile(f"(?:{_pattern})$"), None)


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            raise DocumentError(f"there is no file {relative_path(path)}")
        if path.stat().st_size > _MAX_BYTES:
            raise DocumentError(f"{relative_path(path)} is over the limit of 20 MB")
        data = path.read_bytes()
        return data.decode(encoding_of(data)).removesuffix("\x1a")
    except (OSError, UnicodeError) as error:
        raise DocumentError(f"{relative_path(path)} cannot be read: {getattr(error, 'strerror', error)}") from None


def read_document(path: Path) -> Any:
    """Raises DocumentError."""
    return parse_document(_text_of(path), relative_path(path))


@functools.lru_cache(maxsize=32)
def parse_document(text: str, name: str) -> Any:
    """JSON or YAML, as the file's name says. Raises DocumentError."""
    is_json = name.lower().endswith(".json")
    left = _MAX_VALUES

    def as_json(value: Any) -> Any:
        nonlocal left
        if (left := left - 1) < 0:
            raise DocumentError(f"{name} is over the limit of {_MAX_VALUES:,} values")
        if isinstance(value, dict):
            return {key if isinstance(key, str) else json.dumps(key): as_json(one) for key, one in value.items()}
        return list(map(as_json, value)) if isinstance(value, list) else value

    try:
        return json.loads(text) if is_json else as_json(yaml.load(text, _Loader))
    except json.JSONDecodeError as error:
        raise DocumentError(f"{name}:{error.lineno}:{error.colno}: this is not JSON: {error.msg}") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f":{mark.line + 1}:{mark.column + 1}" if mark else ""
        raise DocumentError(f"{name}{place}: this is not YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise DocumentError(f"{name} cannot be read: {error}") from None
    except RecursionError:
        raise DocumentError(f"{name} is nested too deep, or holds itself") from None


def id_of(value: Any) -> str | None:
    """The URI that a schema, or an OpenAPI 3.2 document, gives itself."""
    given = value.get("$id", value.get("$self")) if isinstance(value, dict) else None
    return given.removesuffix("#") if isinstance(given, str) and not given.startswith("#") else None


def anchors_of(value: Any) -> list[str]:
    """Before draft 2019-09, an anchor was an id that begins with #."""
    if not isinstance(value, dict):
        return []
    old = [one[1:] for key in ("$id", "id") if isinstance(one := value.get(key), str) and one.startswith("#")]
    return [*old, *(one for key in ("$anchor", "$dynamicAnchor") if isinstance(one := value.get(key), str))]


@dataclass(frozen=True)
class Part:
    """A value with its place. One that is missing has the value None."""

    file: Path
    keys: tuple[str, ...]
    value: Any

    @classmethod
    def at(cls, folder: Path, address: str, *, passes_references: bool = True) -> Part:
        """For `FILE#/pointer` or `FILE#anchor`. Raises DocumentError."""
        name, _, pointer = address.partition("#")
        if re.match(r"//|[a-z][a-z\d+.-]+:", name, re.IGNORECASE):
            raise DocumentError(f"{urlsplit(name).hostname or name} is never fetched: save that document in a file")
        file = Path(os.path.abspath(folder / name.replace("\\", "/")))  # noqa: PTH100 - it follows no link.
        return cls(file, (), read_document(file))._inner(pointer, passes_references)

    def _inner(self, pointer: str, passes_references: bool) -> Part:
        if pointer and not pointer.startswith("/"):
            return self._anchored(unquote(pointer))
        part = self
        for key in (unquote(one).replace("~1", "/").replace("~0", "~") for one in pointer.split("/")[1:]):
            if part[key].value is None and passes_references:
                part = part.followed()
            if part[key].value is None:
                raise part.fault(f'it has no "{key}"')
            part = part[key]
        return part

    def _anchored(self, name: str) -> Part:
        waiting = [self]
        while waiting:
            part = waiting.pop()
            if name in anchors_of(part.value):
                return part
            # A schema with an `$id` has anchors of its own.
            waiting += (one for one in part.named_parts() if not id_of(one.value))
        raise self.fault(f'it has no $anchor "{name}", and a pointer looks like #/components/schemas/Order')

    def named_parts(self) -> Iterator[Part]:
        """The outermost ones in it that have an `$id` or an anchor."""
        for part in self.structure():
            yield from [part] if id_of(part.value) or anchors_of(part.value) else part.named_parts()

    def structure(self) -> Iterator[Part]:
        """The objects and lists in it, less its examples and other data, in which `$ref` is only a word."""
        holds_names = bool(self.keys) and self.keys[-1] in _HOLD_NAMES and self.keys[-2:-1] != ("properties",)
        for part in self.children(type(self.value)) if isinstance(self.value, dict | list) else ():
            name = part.keys[-1]
            is_data = name in _HOLD_DATA or (name == "examples" and isinstance(part.value, list))
            if isinstance(part.value, dict | list) and (holds_names or not (is_data or name.startswith("x-"))):
                yield part

    @property
    def pointer(self) -> str:
        return "".join("/" + key.replace("~", "~0").replace("/", "~1").replace("%", "%25") for key in self.keys)

    def __getitem__(self, key: str) -> Part:
        value = self.value.get(key) if isinstance(self.value, dict) else None
        if isinstance(self.value, list) and key.isdecimal() and int(key) < len(self.value):
            value = self.value[int(key)]
        return Part(self.file, (*self.keys, key), value)

    def children(self, kind: type[dict[Any, Any] | list[Any]] = dict) -> Iterator[Part]:
        """Raises DocumentError."""
        if self.value is not None and not isinstance(self.value, kind):
            raise self.fault(f"it must be {'an object' if kind is dict else 'a list'}")
        pairs = self.value.items() if isinstance(self.value, dict) else enumerate(self.value or ())
        return (Part(self.file, (*self.keys, str(key)), value) for key, value in pairs)

    def followed(self) -> Part:
        """Raises DocumentError."""
        part = self
        for _ in range(_MAX_HOPS):
            if not isinstance(reference := part["$ref"].value, str):
                return part
            try:
                part = part._referred_to(reference)
            except DocumentError as error:
                raise part.fault(f"its $ref leads nowhere: {error}") from None
        raise self.fault("its $ref goes in a circle")

    def _referred_to(self, reference: str) -> Part:
        name, _, pointer = reference.partition("#")
        root = Part(self.file, (), read_document(self.file))
        scopes = [one for one in itertools.accumulate(self.keys, Part.__getitem__, initial=root) if id_of(one.value)]
        if not name:
            return (scopes[-1] if scopes else root)._inner(pointer, False)
        wanted = urljoin(
            functools.reduce(urljoin, (id_of(one.value) or "" for one in scopes), self.file.as_uri()), name
        )
        # Only a document that has an `$id` or a `$self` is worth the search.
        waiting = [(root, self.file.as_uri())] if re.search(r"\$(id|self)\b", _text_of(self.file)) else []
        while waiting:
            part, base = waiting.pop()
            uri = urljoin(base, id_of(part.value) or "")
            if uri == wanted:
                return part._inner(pointer, False)
            waiting += ((one, uri) for one in part.named_parts())
        return Part.at(self.file.parent, f"{unquote(name)}#{pointer}", passes_references=False)

    def fault(self, cause: str) -> DocumentError:
        return DocumentError(f"{relative_path(self.file)}{self._line()}: at #{self.pointer}, {cause}")

    def _line(self) -> str:
        """JSON is YAML too, but for its tabs."""
        with contextlib.suppress(yaml.YAMLError, RecursionError):
            node, line = yaml.compose(_text_of(self.file).replace("\t", " "), yaml.SafeLoader), 0
            for key in self.keys:
                if isinstance(node, yaml.SequenceNode):
                    pairs = [(one, one) for at, one in enumerate(node.value) if str(at) == key]
                else:
                    pairs = (
                        [one for one in node.value if one[0].value == key] if isinstance(node, yaml.MappingNode) else []
                    )
                if not pairs:
                    break
                line, node = pairs[0][0].start_mark.line, pairs[0][1]
            return f":{line + 1}"
        return ""
