"""The matrix as lines of cells, as CSV and as a page."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_aite.report.html import render_beside_report
from pytest_aite.support.text import printable
from pytest_aite.tools.requirements.matrix import MatrixRow

COLUMNS = ("App", "Id", "State", "Requirement", "Source", "Test", "Script", "Result", "Run")
# A spreadsheet would make a formula, a number, a date or a truth value of these.
_NOT_TEXT = re.compile(
    r"\s*([=+\-@＝＋－＠]|[\d\s.,:/%eE$-]+$"
    r"|(?=.*\d)[\d ,.-]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[\d ,.-]*$|(true|false)$)",
    re.IGNORECASE,
)


def cells_of(rows: Sequence[MatrixRow]) -> Iterator[tuple[str, ...]]:
    """A line for each test of each id."""
    for row in rows:
        head = (row.app or "", row.requirement.id, row.state, row.requirement.title, row.requirement.place)
        tails = [(test.name, f"{test.file}:{test.line}", test.result, test.when) for test in row.tests]
        yield from ((*head, *tail) for tail in tails or [("", "", "", "")])


def totals_of(rows: Sequence[MatrixRow]) -> str:
    return ", ".join(f"{count} {state}" for state, count in sorted(Counter(row.state for row in rows).items()))


def as_csv(rows: Sequence[MatrixRow]) -> str:
    """Without the byte order mark, Excel would not take it for UTF-8."""
    out = io.StringIO()
    lines = (
        [f"'{cell}" if _NOT_TEXT.match(cell) else cell for cell in map(printable, line)] for line in cells_of(rows)
    )
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows([COLUMNS, *lines])
    return f"\ufeff{out.getvalue()}"


def as_html(rows: Sequence[MatrixRow]) -> str:
    style = """.aite .matrix { width: 100%; border-collapse: collapse }
        .aite .matrix :is(td, th) { padding: 8px; text-align: left; vertical-align: top }
        .aite .matrix tr { border-bottom: 1px solid #8884 }
        .aite .matrix :is(th, .status) { white-space: nowrap }
        .aite .matrix p { margin: 0 0 4px }"""
    return render_beside_report(
        str(__package__), "matrix.html", style, title="Traceability", rows=rows, totals=totals_of(rows)
    )
