"""What a check is given. A check is a file with a function `check(test: Check) -> None`, which `call` runs.

This runs in the check's own process, so it imports only the standard library.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NoReturn

__all__ = ["Check"]


class Check:
    """A target is written as in a script, with data as `${NAME}` and a keyword argument.

    A reading waits as `capture` does. If it fails, so does the check, and no exception can be caught.
    """

    def __init__(self, ask: Callable[..., Any], args: dict[str, str], profile: str | None, account: str | None) -> None:
        self._ask = ask
        self.args = args
        """The pairs on the `call` line, by lower-case key."""
        self.profile = profile
        self.account = account

    def url(self) -> str:
        return str(self._ask("url"))

    def text(self, target: str, /, **data: object) -> str:
        return str(self._ask("read", target, "", data))

    def value(self, target: str, /, **data: object) -> str:
        return str(self._ask("read", target, "value", data))

    def attribute(self, target: str, name: str, /, **data: object) -> str:
        return str(self._ask("attribute", target, name, data))

    def count(self, target: str, /, **data: object) -> int:
        """At once, without waiting."""
        return int(self._ask("read", target, "count", data))

    def number(self, target: str, /, **data: object) -> Decimal:
        """The one number in the target's text, read as `number:` does."""
        return Decimal(self._ask("number", target, data))

    def evaluate(self, function: str, *arguments: object) -> Any:
        """Runs a JavaScript function in the current page, and gives its result. Arguments and result are JSON."""
        return self._ask("evaluate", function, arguments)

    def get(self, name: str) -> Any:
        """A variable of the test, as JSON would carry it."""
        return self._ask("get", name)

    def set(self, name: str, value: object) -> None:
        self._ask("set", name, value)

    def request(
        self,
        method: str,
        url: str,
        *,
        json: object = None,
        headers: Mapping[str, str] | None = None,
        status: int | None = None,
    ) -> Any:
        """As the `request` command, with the browser's cookies. It gives the response's JSON, or else its text."""
        return self._ask("request", method, url, json, dict(headers or {}), status)

    def fail(self, message: str, *, wanted: object = None, found: object = None) -> NoReturn:
        """The app is not as it should be."""
        self._end("check-failed", message, wanted, found)

    def pre_state(self, message: str, *, wanted: object = None, found: object = None) -> NoReturn:
        """The test's data is wrong, not the app."""
        self._end("pre-state", message, wanted, found)

    def signed_out(self) -> NoReturn:
        """For a `session-check` of your own. The profile's `login` is run, if it has one."""
        self._end("signed-out", "", None, None)

    def _end(self, how: str, message: str, wanted: object, found: object) -> NoReturn:
        self._ask("end", how, str(message), *(None if text is None else str(text) for text in (wanted, found)))
        raise SystemExit(1)
