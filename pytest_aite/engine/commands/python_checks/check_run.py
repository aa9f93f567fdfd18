"""`call`: runs a check in its own process, and answers its questions with the script's own commands."""

from __future__ import annotations

import base64
import inspect
import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_aite.checks.process import CheckProcess
from pytest_aite.checks.registry import CheckRegistry, Refusal
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, SessionFault
from pytest_aite.engine.context.variables import Variables
from pytest_aite.language import kinds
from pytest_aite.language.errors import LineError
from pytest_aite.language.inline import evaluation_of
from pytest_aite.language.printer import string_literal
from pytest_aite.language.statements import parse_statement
from pytest_aite.language.tree import Reference, Statement
from pytest_aite.results import Reason

_START_SECONDS = 30.0
_MAX_PRINTED_LINES = 20
_OF_THE_CHECK = (Reason.MISMATCH, Reason.NOT_FOUND, Reason.NOT_VISIBLE, Reason.AMBIGUOUS)

Perform = Callable[[Statement, float, bool], Any]
"""Carries out a statement within some seconds, and gives what it read: with True, as a number."""


@dataclass(frozen=True)
class Source:
    file: str
    code: bytes
    function: str = "check"
    module: dict[str, str | None] | None = None
    """The names of a conftest's or a plugin's module, which may import its neighbours."""


def source_of(name: str, registry: CheckRegistry, contributed: dict[str, Callable[..., object]]) -> Source:
    """Raises Failure."""
    try:
        if name not in contributed:
            return Source(registry.file_of(name), registry.reviewed_source(name))
        function = contributed[name]
        if name in registry.names():
            raise Refusal(f"both {registry.file_of(name)} and pytest_aite_checks give this check: keep one")
        if not inspect.isfunction(function) or function.__globals__.get(function.__qualname__) is not function:
            raise Refusal(
                f"pytest_aite_checks must give a module's own function for {name}, for another process to find"
            )
        file = function.__code__.co_filename
        module = {"__file__": file, "__package__": function.__globals__.get("__package__")}
        return Source(file, Path(file).read_bytes(), function.__name__, module)
    except (Refusal, OSError) as refusal:
        raise Failure(Reason.NOT_ALLOWED, str(refusal), is_of_script=True) from None


class CheckRun:
    def __init__(self, name: str, ctx: CommandContext, variables: Variables, perform: Perform) -> None:
        self._name, self._ctx, self._variables, self._perform = name, ctx, variables, perform
        self._deadline = time.monotonic() + _START_SECONDS

    def run(self, source: Source, args: dict[str, str], timeout: float) -> None:
        """Raises Failure."""
        order = {
            "source": base64.b64encode(source.code).decode(),
            "file": source.file,
            "function": source.function,
            "globals": source.module or {},
            "paths": sys.path if source.module else [],
            "args": args,
            "profile": self._ctx.session.name,
            "account": self._ctx.session.profile.account,
        }
        process = CheckProcess()
        try:
            self._converse(process, order, timeout)
        except Failure as failure:
            printed = self._ctx.secrets.redact(process.output()).splitlines()[-_MAX_PRINTED_LINES:]
            failure.message += "".join(["\nIt printed:", *(f"\n  {line}" for line in printed)]) if printed else ""
            raise
        finally:
            process.close()

    def _converse(self, process: CheckProcess, order: dict[str, Any], timeout: float) -> None:
        while True:
            try:
                what, *details = process.question(self._deadline)
            except TimeoutError:
                message = f"{self._name} did not end within {kinds.format_duration(timeout)}"
                raise Failure(Reason.TIMEOUT, message, is_of_script=True) from None
            except EOFError as error:
                raise self._broken(str(error)) from None
            if what == "done":
                return
            if what == "begin":
                # Starting Python and importing are no part of its time.
                self._deadline = time.monotonic() + timeout
            process.answer(
                order if what == "order" else None if what == "begin" else getattr(self, f"_{what}")(*details)
            )

    def _url(self) -> Any:
        return self._do("capture url as:it")

    def _read(self, target: str, fact: str, data: dict[str, Any]) -> Any:
        return self._do(f"capture {target} {fact} as:it", data)

    def _attribute(self, target: str, name: str, data: dict[str, Any]) -> Any:
        return self._read(target, f"attr:{string_literal(name)}", data)

    def _number(self, target: str, data: dict[str, Any]) -> Any:
        return self._do(f"capture {target} as:it", data, as_number=True)

    def _evaluate(self, function: str, arguments: list[Any]) -> Any:
        try:
            return self._carry_out(evaluation_of(str(function), arguments, 1))
        except ValueError as error:
            raise self._broken(f"an argument of evaluate is no JSON: {error}") from None

    def _get(self, name: str) -> Any:
        first, *fields = str(name).split(".")
        if first in ("env", "secret"):
            raise self._broken(f"it may not read {name}: pass that on the call line")
        return _plain(self._variables.get(Reference(first, tuple(fields))))

    def _set(self, name: str, value: Any) -> None:
        try:
            self._variables.set(kinds.VARIABLE.read(str(name)), value)
        except ValueError as error:
            raise self._broken(str(error)) from None

    def _request(self, method: str, url: str, body: Any, headers: dict[str, str], status: int | None) -> Any:
        pairs = [("header", f"{name}: {value}") for name, value in headers.items()]
        pairs += [("json", json.dumps(body))] * (body is not None) + [("status", str(status))] * (status is not None)
        options = "".join(f" {key}:{string_literal(value)}" for key, value in pairs)
        return self._do(f"request {string_literal(method)} {string_literal(url)}{options} as:it")

    def _end(self, how: str, message: str, wanted: str | None, found: str | None) -> None:
        if how == "signed-out":
            raise SessionFault.signed_out(f"{self._name} says so")
        if how == "broken":
            raise self._broken(message)
        raise Failure(Reason(how), f"{self._name}: {message}", wanted, found)

    def _do(self, text: str, data: dict[str, Any] | None = None, *, as_number: bool = False) -> Any:
        try:
            statement = parse_statement(re.sub(r"[\r\n]", " ", text), 1)
        except LineError as error:
            raise self._broken(f"{text}: {error.message}") from None
        assert isinstance(statement, Statement)
        if statement.option("on"):
            raise self._broken("on: belongs on the call line")
        return self._carry_out(statement, data, as_number=as_number)

    def _carry_out(self, statement: Statement, data: dict[str, Any] | None = None, *, as_number: bool = False) -> Any:
        self._variables.arguments.append({name.lower(): value for name, value in (data or {}).items()})
        try:
            return self._perform(statement, max(self._deadline - time.monotonic(), 0), as_number)
        except Failure as failure:
            failure.reason = Reason.CHECK_FAILED if failure.reason in _OF_THE_CHECK else failure.reason
            failure.message = f"{self._name}: {failure.message}"
            raise
        finally:
            self._variables.arguments.pop()

    def _broken(self, cause: str) -> Failure:
        return Failure(Reason.CHECK_FAILED, f"{self._name} is broken: {cause}", is_of_script=True)


def _plain(value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, default=str))
    except (TypeError, ValueError):
        return str(value)
