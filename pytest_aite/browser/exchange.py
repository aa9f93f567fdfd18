"""Matches the agents' answers to our requests, with no I/O of its own.

A request is sent at most once, and gets exactly one outcome: its answer, or ConnectionLost.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, Protocol

from pytest_aite.browser.errors import AgentError, AgentGone, BadSelector, BridgeDown
from pytest_aite.browser.messages import Answer, Presence

_LEFT = "the page was left"
_DOWN = "the extension's connection closed"


class Outcome(Protocol):
    def done(self) -> bool: ...
    def set_result(self, result: Any, /) -> None: ...
    def set_exception(self, error: Exception, /) -> None: ...


class Exchange:
    def __init__(self) -> None:
        self.joined: set[str] = set()
        self._send: Callable[[dict[str, Any]], None] | None = None
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[str, Outcome]] = {}

    @property
    def is_connected(self) -> bool:
        return self._send is not None

    def connect(self, send: Callable[[dict[str, Any]], None]) -> None:
        self.disconnect()
        self._send = send

    def disconnect(self) -> None:
        self._send = None
        self.joined.clear()
        for number in list(self._waiting):
            self._settle(number, BridgeDown(_DOWN))

    def request(self, agent: str, method: str, params: object, outcome: Outcome) -> None:
        if self._send is None:
            outcome.set_exception(BridgeDown(_DOWN))
        elif agent not in self.joined:
            outcome.set_exception(AgentGone(_LEFT))
        else:
            number = next(self._ids)
            self._waiting[number] = (agent, outcome)
            self._send({"type": "request", "id": number, "agent": agent, "method": method, "params": params})

    def receive(self, message: Answer | Presence) -> None:
        if isinstance(message, Answer):
            self._settle(message.id, _error_in(message), message.result)
        elif message.type == "joined":
            self.joined.add(message.agent)
        else:
            self.abandon(message.agent)

    def abandon(self, agent: str) -> None:
        self.joined.discard(agent)
        for number in [number for number, (asked, _) in self._waiting.items() if asked == agent]:
            self._settle(number, AgentGone(_LEFT))

    def _settle(self, number: int, error: Exception | None, result: Any = None) -> None:
        _, outcome = self._waiting.pop(number, (None, None))
        if outcome is None or outcome.done():
            return
        if error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)


def _error_in(answer: Answer) -> Exception | None:
    match answer.error:
        case "gone":
            return AgentGone(_LEFT)
        case "bad-selector":
            return BadSelector(answer.detail)
        case "too-large":
            return BadSelector("what it matches holds over 10 million characters: name a smaller part of the page")
        case "failed":
            return AgentError(answer.detail)
    return None
