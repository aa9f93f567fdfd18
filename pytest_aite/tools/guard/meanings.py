"""What a line means, whatever its spelling: its variables are followed to the values that they will have."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field
from decimal import Decimal

from pytest_aite.language import kinds
from pytest_aite.language.escaping import Piece
from pytest_aite.language.tree import Pair, Reference, Statement, Value, Word

UNKNOWN = "⟦"
"""It opens what only a run can tell, such as ⟦env.HOST⟧."""
_MAX_TEXT = 2000
_SAME_WORDS = {"hidden": "gone", "visible": None, "optional": None, "unverified": None, "soft": None}
_NO_MEANING = ("timeout", "on", "as")
_IS_COMPARED_APART = ("start", "goto", "reload", "back", "forward", "request")
"""The `status:` of these."""


def unknown(origin: str) -> str:
    return f"{UNKNOWN}{_bounded(origin)}⟧"


def _bounded(text: str) -> str:
    """Lines that each double a variable would fill the memory."""
    if len(text) <= _MAX_TEXT:
        return text
    return f"{text[:200]}{UNKNOWN}{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()}⟧"


@dataclass(frozen=True)
class Known:
    text: str
    origins: frozenset[int] = frozenset()
    """The positions of the lines that read it from the app."""


@dataclass(frozen=True)
class Meaning:
    keyword: str
    form: str
    targets: tuple[tuple[tuple[tuple[str, str], ...], ...], ...]
    rest: tuple[tuple[str, str], ...]
    """The words and values, under no key, and then the pairs."""
    profile: str | None


@dataclass
class VariableScope:
    """Follows variables as a run does."""

    own: dict[str, Known] = field(default_factory=dict)
    arguments: list[dict[str, Known]] = field(default_factory=list)
    origins_read: set[int] = field(default_factory=set)

    def set(self, name: str, value: Known) -> None:
        given = self._arguments_with(name)
        (given or self.own)[name.lower() if given else name] = value

    def handed_on(self, value: Value) -> Known:
        parts = [Known(part) if isinstance(part, str) else self._get(part) for part in value.parts()]
        origins = frozenset(origin for part in parts for origin in part.origins)
        return Known(_bounded("".join(part.text for part in parts)), origins)

    def read(self, value: Value) -> str:
        pieces = [Piece(part, False) if isinstance(part, str) else self._piece(part) for part in value.parts()]
        try:
            return _spelt(value.kind.read(value.kind.escape(pieces)))
        except ValueError:
            return "".join(piece.text for piece in pieces)

    def meaning_of(self, statement: Statement, profile: str | None) -> Meaning:
        words = [_SAME_WORDS.get(one.text, one.text) for one in statement.arguments if isinstance(one, Word)]
        left_out = (*_NO_MEANING, *(["status"] if statement.keyword in _IS_COMPARED_APART else []))
        pairs = [self._pair(pair) for pair in statement.pairs if pair.key not in left_out]
        rest = [("", text) for text in (*filter(None, words), *map(self.read, statement.values))]
        targets = tuple(
            tuple(tuple(sorted(map(self._pair, level))) for level in target.levels) for target in statement.targets
        )
        in_order = (*rest, *sorted(pairs, key=lambda pair: pair[0]))
        return Meaning(statement.keyword, statement.form, targets, in_order, profile)

    def _pair(self, pair: Pair) -> tuple[str, str]:
        if pair.key == "from" and pair.value.kind is kinds.VARIABLE:
            return pair.key, self._piece(Reference(pair.value.literal())).text
        return pair.key, self.read(pair.value)

    def _piece(self, reference: Reference) -> Piece:
        known = self._get(reference)
        self.origins_read |= known.origins
        return Piece(known.text, True)

    def _get(self, reference: Reference) -> Known:
        given = self._arguments_with(reference.name)
        known = given[reference.name.lower()] if given else self.own.get(reference.name)
        if known and not reference.fields:
            return known
        text = unknown(".".join([known.text if known else reference.name, *reference.fields]))
        return Known(text, known.origins if known else frozenset())

    def _arguments_with(self, name: str) -> dict[str, Known] | None:
        return next((given for given in reversed(self.arguments) if name.lower() in given), None)


def _spelt(value: object) -> str:
    if isinstance(value, re.Pattern):
        return str(value.pattern)
    if isinstance(value, Decimal):
        return format(value, "f").rstrip("0").rstrip(".") if value.as_tuple().exponent else str(value)
    return str(round(value, 9) if isinstance(value, float) else value)
