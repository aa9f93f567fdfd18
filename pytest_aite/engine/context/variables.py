"""A test's variables. They are read on the user's thread, since a fixture's attribute may run the user's code."""

from __future__ import annotations

import contextlib
import copy
import json
import os
import secrets as randomness
import string
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_aite.engine.context.failure import Failure
from pytest_aite.language import kinds
from pytest_aite.language.escaping import Piece
from pytest_aite.language.tree import Reference, Value
from pytest_aite.results import Reason
from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.secrets import Secrets
from pytest_aite.support.text import did_you_mean


class Unset(Failure):
    """A variable that was never set. A cleanup that needs one is skipped."""


class Lacking(Failure):
    """A field that a value does not have, which may be the fault of the server that sent it."""


class _WrittenNumber(float):
    """Reads back as it was written, so 49.90 stays 49.90."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


class _JsonString(str):
    """To a schema it is a string, whatever it holds."""


class CapturedText(str):
    """An element's text, which a later `number:changed-by` must read with the sign that CSS generated."""

    as_number: str


def parse_json(text: str) -> Any:
    """The text itself, if it is no JSON."""
    try:
        value = json.loads(text, parse_float=_WrittenNumber)
    except (ValueError, RecursionError):
        return text
    return _JsonString(value) if isinstance(value, str) else value


class Variables:
    def __init__(self, secrets: Secrets) -> None:
        self.own: dict[str, Any] = {}
        self.arguments: list[dict[str, Any]] = []
        """Those of each `run` line that is under way, by lower-case name."""
        self.timeouts: list[float] = []
        """The timeout of each such line."""
        self._secrets = secrets
        self.renew_unique()

    def renew_unique(self) -> None:
        letters = string.ascii_lowercase
        # By its digit, another run's token is known for something that varies.
        kinds = [letters, string.digits, *[letters + string.digits] * 6]
        self.unique = "".join(map(randomness.choice, kinds))

    def for_lane(self) -> Variables:
        """The same variables, for a thread that runs fragments of its own."""
        lane = copy.copy(self)
        lane.arguments, lane.timeouts = list(self.arguments), list(self.timeouts)
        return lane

    def leave_fragments(self, depth: int) -> None:
        del self.arguments[depth:], self.timeouts[depth:]

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Whatever is set meanwhile is forgotten, so that no cleanup acts on it."""
        own, self.own = self.own, dict(self.own)
        try:
            yield
        finally:
            self.own = own

    def names(self) -> set[str]:
        return {*self.own, *(name for given in self.arguments for name in given)}

    def set(self, name: str, value: Any) -> None:
        given = self._arguments_with(name)
        (given or self.own)[name.lower() if given else name] = value

    def read(self, value: Value) -> Any:
        """What a value of the script comes to. Raises Failure."""
        pieces = [Piece(part, False) if isinstance(part, str) else self._piece(part) for part in value.parts()]
        try:
            result = value.kind.read(value.kind.escape(pieces))
        except ValueError as error:
            holds_secret = any(piece.is_data and self._secrets.are_in(piece.text) for piece in pieces)
            cause = "its secret does not fit there" if holds_secret else str(error)
            raise Failure(Reason.PRE_STATE, f'"{value.raw}" cannot be used: {cause}') from None
        has_blank = any(piece.is_data and not piece.text.strip() for piece in pieces)
        if has_blank and value.kind is kinds.REGEX and (not result.pattern.strip("\\ \n\t") or result.search("\0\1")):
            raise Failure(Reason.PRE_STATE, f'"{value.raw}" would match anything, since its variable is empty')
        return result

    def handed_on(self, value: Value) -> Any:
        """A value that is one reference alone keeps its fields."""
        parts = [part for part in value.parts() if part != ""]
        return self.get(parts[0]) if len(parts) == 1 and isinstance(parts[0], Reference) else self.read(value)

    def as_data(self, value: Value) -> Any:
        """A text that was set or captured counts as the object or list that it spells. A response's string does not."""
        data = self.handed_on(value)
        is_field = any(one.fields and one.name not in ("env", "secret") for one in value.references())
        return (
            parse_json(data)
            if type(data) in (str, CapturedText) and not is_field and data.lstrip()[:1] in "{["
            else data
        )

    def text(self, reference: Reference) -> str:
        return self._piece(reference).text

    def get(self, reference: Reference) -> Any:
        name = reference.name
        if name in ("env", "secret"):
            return self._environment(reference)
        if given := self._arguments_with(name):
            value = given[name.lower()]
        elif name in self.own or name == "unique":
            value = self.own.get(name, self.unique)
        else:
            raise Unset(Reason.PRE_STATE, f"${{{name}}} is not set")
        for depth, field in enumerate(reference.fields):
            value = _field_of(value, field, Reference(name, reference.fields[:depth]))
        return value

    def _arguments_with(self, name: str) -> dict[str, Any] | None:
        return next((given for given in reversed(self.arguments) if name.lower() in given), None)

    def _environment(self, reference: Reference) -> str:
        name = reference.fields[0]
        if name.upper() == GITLAB_TOKEN:
            raise Failure(Reason.PRE_STATE, f"scripts may not read {GITLAB_TOKEN}")
        if name not in os.environ:
            raise Failure(Reason.PRE_STATE, f"{reference} needs the environment variable {name}, which is not set")
        if reference.name == "secret":
            self._secrets.add(os.environ[name])
        return os.environ[name]

    def _piece(self, reference: Reference) -> Piece:
        value = self.get(reference)
        if isinstance(value, dict | list | tuple | bool) or value is None:
            return Piece(json.dumps(value, ensure_ascii=False, default=str), True, is_structure=True)
        return Piece(str(value), True)


def _field_of(value: Any, field: str, owner: Reference) -> Any:
    value = parse_json(value) if isinstance(value, str) else value
    known: list[str] = []
    if isinstance(value, Mapping):
        if field in value:
            return value[field]
        known = [key for key in value if isinstance(key, str)]
    elif isinstance(value, Sequence) and not isinstance(value, str) and field.removeprefix("-").isdecimal():
        with contextlib.suppress(IndexError):
            return value[int(field)]
    elif not field.startswith("_"):
        try:
            if not callable(attribute := getattr(value, field)):
                return attribute
        except AttributeError:
            known = [name for name in dir(value) if not name.startswith("_") and not isinstance(value, str)]
        except Exception as error:
            raise Failure(Reason.PRE_STATE, f'reading "{field}" of {owner} raised {error!r}') from None
    hint = did_you_mean(field, [name for name in known if name != field])
    raise Lacking(Reason.PRE_STATE, f'{owner} has no field "{field}"' + (f": {hint}" if hint else ""))
