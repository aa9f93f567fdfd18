"""How the `aite` command speaks, and how it fails."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

import typer

from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import is_broken_pipe
from pytest_aite.support.text import printable


@contextlib.contextmanager
def errors_as_text(*others: type[Exception], code: int = 1) -> Iterator[None]:
    kinds: tuple[type[Exception], ...] = (UserError, *others)
    try:
        yield
    except kinds as error:
        if is_broken_pipe(error):
            # Whoever read the output has had enough, as `head` has. Typer ends quietly on it.
            raise
        typer.echo("\n".join(map(printable, f"aite: {error}".split("\n"))), err=True)
        raise typer.Exit(code) from None


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]


def say_progress(text: str) -> None:
    """It stays out of what a pipe gets."""
    typer.echo(printable(text), err=True)


def say_text(text: str) -> None:
    say(*text.split("\n"))


def say(*lines: str) -> None:
    """Text from a page or a script cannot steer the terminal."""
    for line in lines:
        typer.echo(printable(line))
