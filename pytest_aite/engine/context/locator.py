"""A target with its variables filled in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_aite.language.grammar import INCLUDE_HIDDEN
from pytest_aite.language.printer import string_literal
from pytest_aite.language.tree import Target, Value

PINNED = "pinned"
"""No script can write this key. Its value, an agent's name and an element's id, matches beside the selectors."""
_BARE_KEYS = ("role", "index")
Level = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Locator:
    levels: tuple[Level, ...] = ()
    """The outermost scope first, and the target's own selectors last."""
    includes_hidden: bool = False

    @classmethod
    def of(cls, target: Target, read: Callable[[Value], Any]) -> Locator:
        levels = reversed(target.levels)
        return cls(
            tuple(tuple((pair.key, read(pair.value)) for pair in level) for level in levels), target.includes_hidden
        )

    @classmethod
    def of_levels(cls, levels: Iterable[Iterable[Sequence[Any]]]) -> Locator:
        """As the agent gives them."""
        return cls(tuple(tuple((key, value) for key, value in level) for level in levels))

    def up_to(self, count: int) -> Locator:
        return Locator(self.levels[:count], self.includes_hidden)

    def __str__(self) -> str:
        levels = [" ".join(_selector(*one) for one in level if one[0] != PINNED) for level in reversed(self.levels)]
        return " in ".join(levels) + f" {INCLUDE_HIDDEN}" * self.includes_hidden


def _selector(key: str, value: Any) -> str:
    is_bare = key in _BARE_KEYS or (key == "testid" and value.replace("-", "_").isidentifier())
    return f"{key}:{value if is_bare else string_literal(value)}"
