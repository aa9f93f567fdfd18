"""The arguments of a pytest command."""

from __future__ import annotations

from collections.abc import Iterable

from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import split_command

TAKE_A_VALUE = frozenset(
    f"--aite-{name}"
    for name in """base-url browser chrome demo-output firefox mutation profile receipt results shots timeout
    trace""".split()
)


def with_values_joined(arguments: Iterable[str]) -> list[str]:
    """pytest chooses its rootdir before it knows our options, and takes the PATH of `--aite-x PATH` for a test's."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1] in TAKE_A_VALUE:
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def split_options(given: str) -> list[str]:
    try:
        return with_values_joined(split_command(given))
    except ValueError as error:
        raise UserError(f"--pytest cannot be split as a shell would: {error}") from None
