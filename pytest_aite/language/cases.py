"""The runnable cases of a script: one for each test, or for each row of its examples and each variant."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from pytest_aite.language.grammar import Trait
from pytest_aite.language.statements import ROW, is_rule
from pytest_aite.language.tree import Script, Statement, Test
from pytest_aite.language.verbs import has_trait


@dataclass(frozen=True, slots=True)
class Headers:
    """The headers that apply to a test: the file's, then its own."""

    statements: tuple[Statement, ...]
    """All but the rows, of which there may be thousands."""
    inherited: int = 0
    """How many of them are the file's."""
    rows: tuple[Statement, ...] = ()
    """The examples, beginning with the row of names."""

    @classmethod
    def of(cls, script: Script, test: Test) -> Headers:
        has_own_examples = any(header.keyword == "examples" for header in test.headers)
        inherited, own = ([one for one in part.headers if one.keyword != ROW] for part in (script, test))
        headers = (test if has_own_examples else script).headers
        rows = tuple(header for header in headers if header.keyword == ROW and not is_rule(header))
        return cls((*inherited, *own), len(inherited), rows)

    def get(self, keyword: str) -> Statement | None:
        return next((header for header in reversed(self.statements) if header.keyword == keyword), None)

    def listed(self, form: str) -> list[str]:
        """All the values of `tags`, `covers`, `fixture` or `session`."""
        values = (value for header in self.statements if header.form == form for value in header.values)
        return list(dict.fromkeys(value.literal() for value in values))

    def of_browser(self) -> list[Statement]:
        """Those in effect that set a browser option. A test's own `device` takes the place of its file's `viewport`."""
        latest: dict[str, Statement] = {}
        for at, header in enumerate(self.statements):
            if (
                header.keyword == "device"
                and at >= self.inherited
                and latest.get("viewport") not in self.statements[self.inherited :]
            ):
                latest.pop("viewport", None)
            if has_trait(header.keyword, Trait.SETS_BROWSER_OPTION):
                latest[header.keyword] = header
        return list(latest.values())

    @property
    def session(self) -> str | None:
        """The default profile. A test's own `needs session` comes before its file's."""
        in_order = (*self.statements[self.inherited :], *self.statements)
        return next((header.values[0].literal() for header in in_order if header.form == "session"), None)


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    test: Test
    headers: Headers
    columns: tuple[str, ...] = ()
    row: Statement | None = None
    variant: str | None = None

    @property
    def full_name(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name


def cases_of(script: Script, variants: Collection[str] = ()) -> list[Case]:
    cases: list[Case] = []
    for test in script.tests:
        headers = Headers.of(script, test)
        if rows := headers.rows:
            columns = tuple(cell.raw for cell in rows[0].values)
            cases += (Case(f"{test.name} (row {n})", test, headers, columns, row) for n, row in enumerate(rows[1:], 1))
        else:
            cases.append(Case(test.name, test, headers))
    return [replace(case, variant=variant) for case in cases for variant in variants] if variants else cases
