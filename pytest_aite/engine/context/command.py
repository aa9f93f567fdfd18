"""A statement with its variables filled in."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.variables import CapturedText, Variables
from pytest_aite.language import kinds
from pytest_aite.language.errors import Span
from pytest_aite.language.grammar import Trait
from pytest_aite.language.tree import Reference, Statement
from pytest_aite.language.verbs import has_trait


@dataclass(frozen=True)
class Command:
    statement: Statement
    folder: Path
    """The folder of the file in which it stands."""
    values: list[Any]
    pairs: list[tuple[str, Any]]
    locators: list[Locator]
    earlier: str | None
    """The text of the variable that `from:` names."""
    data: Any = None
    """What `schema:` judges."""
    typed_variables: tuple[str, ...] = ()
    """The values of the variables in a text to be typed. In a password field they become secrets."""

    @classmethod
    def of(cls, statement: Statement, folder: Path, variables: Variables) -> Command:
        """Raises Failure."""
        locators = [Locator.of(target, variables.read) for target in statement.targets]
        values = [variables.read(value) for value in statement.values]
        pairs = [(pair.key, variables.read(pair.value)) for pair in statement.pairs]
        source = statement.option("from")
        earlier = None
        if source and source.kind is kinds.VARIABLE:
            captured = variables.get(name := Reference(source.literal()))
            earlier = captured.as_number if isinstance(captured, CapturedText) else variables.text(name)
        is_of_schema = statement.form == "variable" and statement.option("schema")
        data = variables.as_data(statement.values[0]) if is_of_schema else None
        typed = statement.values[0].references() if has_trait(statement.keyword, Trait.TYPES) else ()
        # The token is in the test's other texts too, and opens nothing by itself.
        texts = tuple("" if one.name == "unique" else variables.text(one) for one in typed)
        return cls(statement, folder, values, pairs, locators, earlier, data, texts)

    @property
    def locator(self) -> Locator:
        return self.locators[0]

    def option(self, key: str, default: Any = None) -> Any:
        return next((value for name, value in self.pairs if name == key), default)

    def options(self, key: str) -> list[Any]:
        return [value for name, value in self.pairs if name == key]

    def one_of(self, *keys: str) -> tuple[str, Any] | None:
        return next((pair for pair in self.pairs if pair[0] in keys), None)


NO_COMMAND = Command(Statement("", "", (), Span(0, 0, 0), ""), Path(), [], [], [], None)
"""For a reading of the page that no line asked for."""
