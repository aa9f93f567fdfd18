"""Matches one agent's answers to our requests, with no I/O of its own.

A request gets exactly one outcome: its answer, or AgentGone. Requests are numbered, and the agent skips a number that
it has served. So one that reaches it both by the pipe and by the bridge is still carried out once.
"""

from __future__ import annotations

import itertools
from typing import Any, Protocol

from pytest_aite.browser.agent.messages import AgentAnswer
from pytest_aite.browser.agent_types import AgentRequest
from pytest_aite.browser.errors import AgentError, AgentGone, BadSelector

_LEFT = "the page was left"


class PendingResult(Protocol):
    def done(self) -> bool: ...
    def set_result(self, result: Any, /) -> None: ...
    def set_exception(self, error: Exception, /) -> None: ...


class PendingCalls:
    def __init__(self, agent: str) -> None:
        self.is_open = False
        self._agent = agent
        self._is_over = False
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[AgentRequest, PendingResult]] = {}

    def open(self) -> None:
        self.is_open = not self._is_over

    def close(self) -> None:
        self.is_open, self._is_over = False, True
        for number in list(self._waiting):
            self.fail(number)

    def request(self, method: str, params: object, outcome: PendingResult) -> AgentRequest | None:
        """What is to be sent, if anything."""
        if not self.is_open:
            outcome.set_exception(AgentGone(_LEFT))
            return None
        request = AgentRequest(id=next(self._ids), agent=self._agent, method=method, params=params)
        self._waiting[request["id"]] = (request, outcome)
        return request

    def unanswered(self) -> list[AgentRequest]:
        return [request for request, _ in self._waiting.values()]

    def receive(self, answer: AgentAnswer) -> None:
        self._settle(answer.id, _error_in(answer), answer.result)

    def fail(self, number: int) -> None:
        self._settle(number, AgentGone(_LEFT))

    def _settle(self, number: int, error: Exception | None, result: Any = None) -> None:
        _, outcome = self._waiting.pop(number, (None, None))
        if outcome is None or outcome.done():
            return
        if error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)


def _error_in(answer: AgentAnswer) -> Exception | None:
    match answer.error:
        case "bad-selector":
            return BadSelector(answer.detail)
        case "too-large":
            return BadSelector("what it matches holds over 10 million characters: name a smaller part of the page")
        case "failed":
            return AgentError(answer.detail)
    return None
