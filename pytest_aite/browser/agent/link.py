"""The line to one document's agent."""

from __future__ import annotations

import asyncio
import itertools
from typing import Any

from pytest_aite.browser.agent.pending_calls import PendingCalls
from pytest_aite.browser.agent_types import AgentOptions
from pytest_aite.browser.driver import FrameDriver

_numbers = itertools.count(1)


class AgentLink:
    def __init__(self, driver: FrameDriver, options: AgentOptions) -> None:
        self.name, self.driver = f"agent-{next(_numbers)}", driver
        self.calls = PendingCalls(self.name)
        self.has_settled = False
        """Its page was settled before the first action on it."""
        self._frame_ids: dict[int, str] = {}
        driver.attach(self.name, options, self.calls.unanswered)

    @property
    def is_linked(self) -> bool:
        return self.calls.is_open

    def _ask(self, method: str, params: object = None) -> asyncio.Future[Any]:
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        if request := self.calls.request(method, params, answer):
            sent = self.driver.send_to_agent(request)
            sent.add_done_callback(lambda done: self.calls.fail(request["id"]) if done.exception() else None)
        return answer

    def retire(self) -> None:
        """A page in the back-forward cache never answers. What it has already reported may still arrive."""
        self.calls.close()

    async def frame_id(self, element: int) -> str | None:
        """That of the frame which an iframe shows."""
        if element not in self._frame_ids and (found := await self.driver.content_frame(element)):
            self._frame_ids[element] = found
        return self._frame_ids.get(element)

    def forget_frame(self, frame_id: str) -> None:
        """An iframe that is put back into the page shows a new frame."""
        self._frame_ids = {element: known for element, known in self._frame_ids.items() if known != frame_id}
