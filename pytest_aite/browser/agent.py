"""The page agent of one document."""

from __future__ import annotations

import asyncio
import itertools
import json
from typing import TYPE_CHECKING, Any

from mycdp import dom, runtime

from pytest_aite.browser.channels.exchange import PendingCalls
from pytest_aite.browser.channels.pipe import Json, Session
from pytest_aite.browser.errors import AgentError, AgentGone, PageClosed, ProtocolError

if TYPE_CHECKING:
    from pytest_aite.browser.channels.bridge import Bridge

_numbers = itertools.count(1)
_FIRST_DETOUR_SECONDS = 0.03
_NEXT_DETOUR_SECONDS = 0.25


class Agent:
    def __init__(self, session: Session, world: Json, bridge: Bridge | None, orders: Json) -> None:
        """`world` is the protocol's description of the execution context in which the agent runs."""
        self.name = f"agent-{next(_numbers)}"
        self.session, self.world = session, world
        self.context = runtime.ExecutionContextId(world["id"])
        self.exchange = PendingCalls(self.name)
        self.has_settled = False
        """Its page was settled before the first action on it."""
        self._secrets: frozenset[str] = frozenset()
        self._bridge = bridge
        self._detour: asyncio.TimerHandle | None = None
        self._frame_ids: dict[int, str] = {}
        # Reading a blank frame from its parent makes the world before the agent's script has run in it.
        attaching = json.dumps([self.name, orders])
        self._evaluate(
            f'Object.hasOwn(globalThis, "aite") ? aite.attach(...{attaching}) : void (aiteOrders = {attaching})'
        )

    @property
    def is_linked(self) -> bool:
        return self.exchange.is_open

    def ask(self, method: str, params: object = None) -> asyncio.Future[Any]:
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        if request := self.exchange.request(method, params, answer):
            sent = self._evaluate(f"aite.receive({json.dumps(request)})")
            sent.add_done_callback(lambda done: self.exchange.fail(request["id"]) if done.exception() else None)
            self._plan_detour(_FIRST_DETOUR_SECONDS)
        return answer

    def keep_whole(self, secrets: frozenset[str]) -> None:
        """From now on the agent reads all of such a text or none of it."""
        if secrets != self._secrets:
            self._secrets = secrets
            self.ask("keepWhole", {"secrets": sorted(secrets)})

    def retire(self) -> None:
        """A page in the back-forward cache never answers. What it has already reported may still arrive."""
        self.exchange.close()

    def _plan_detour(self, seconds: float) -> None:
        if self._detour:
            self._detour.cancel()
        if self._bridge:
            self._detour = asyncio.get_running_loop().call_later(seconds, self._take_detour, self._bridge)

    def _take_detour(self, bridge: Bridge) -> None:
        """Chrome holds back what the pipe brings for a page that is being left."""
        requests = self.exchange.unanswered()
        for request in requests:
            bridge.send({"type": "request", **request})
        if requests:
            self._plan_detour(_NEXT_DETOUR_SECONDS)

    def _evaluate(self, expression: str) -> asyncio.Future[Json]:
        return self.session.send(runtime.evaluate(expression, unique_context_id=self.world["uniqueId"], silent=True))

    async def value_of(self, expression: str) -> Any:
        """In the agent's world. Raises AgentError if it throws."""
        world = self.world["uniqueId"]
        asked = runtime.evaluate(
            expression, unique_context_id=world, silent=True, return_by_value=True, await_promise=True
        )
        try:
            reply = await self.session.send(asked)
        except (ProtocolError, PageClosed):
            raise AgentGone("the page was left") from None
        if "exceptionDetails" in reply:
            raise AgentError(reply["result"].get("description", "an exception").partition("\n")[0])
        return reply["result"].get("value")

    async def frame_id(self, element: int) -> str | None:
        """The protocol's id for the frame that an iframe shows."""
        if element not in self._frame_ids:
            try:
                handle = await self.handle(f"aite.element({element})")
                node = (await self.session.send(dom.describe_node(object_id=handle)))["node"]
            except (ProtocolError, PageClosed):
                raise AgentGone("a frame was removed") from None
            if "frameId" not in node:
                return None
            self._frame_ids[element] = node["frameId"]
        return self._frame_ids[element]

    def forget_frame(self, frame_id: str) -> None:
        """An iframe that is put back into the page shows a new frame."""
        self._frame_ids = {element: known for element, known in self._frame_ids.items() if known != frame_id}

    async def handle(self, expression: str) -> runtime.RemoteObjectId:
        try:
            reply = await self._evaluate(expression)
        except (ProtocolError, PageClosed):
            raise AgentGone("the page was left") from None
        if reply["result"].get("subtype") != "node":
            raise AgentGone("the element was removed")
        return runtime.RemoteObjectId(reply["result"]["objectId"])
