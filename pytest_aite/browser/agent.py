"""The page agent of one document."""

from __future__ import annotations

import asyncio
import itertools
import json
from collections.abc import Callable
from typing import Any

from mycdp import dom, runtime

from pytest_aite.browser.bridge import Bridge
from pytest_aite.browser.errors import AgentGone, ProtocolError, TabClosed
from pytest_aite.browser.messages import Event
from pytest_aite.browser.pipe import Json, Session

_numbers = itertools.count(1)


class Agent:
    def __init__(
        self, bridge: Bridge, session: Session, world: str, on_event: Callable[[Event], None], orders: Json
    ) -> None:
        """`world` is the unique id of the extension's execution context in the document."""
        self.name = f"agent-{next(_numbers)}"
        self.session, self.world = session, world
        self._bridge = bridge
        self._frame_ids: dict[int, str] = {}
        self._is_gone = False
        bridge.listeners[self.name] = on_event
        session.send(
            runtime.evaluate(
                f"aite.attach({json.dumps(self.name)}, {json.dumps(orders)})", unique_context_id=world, silent=True
            )
        )

    @property
    def is_linked(self) -> bool:
        return not self._is_gone and self.name in self._bridge.exchange.joined

    def ask(self, method: str, params: object = None) -> asyncio.Future[Any]:
        if self._is_gone:
            self._bridge.exchange.abandon(self.name)
        return self._bridge.ask(self.name, method, params)

    def retire(self) -> None:
        """A page in the back-forward cache never answers. What it has already reported may still arrive."""
        self._is_gone = True
        self._bridge.exchange.abandon(self.name)

    async def frame_id(self, element: int) -> str | None:
        """The protocol's id for the frame that an iframe shows."""
        if element not in self._frame_ids:
            try:
                handle = await self.handle(f"aite.element({element})")
                node = (await self.session.send(dom.describe_node(object_id=handle)))["node"]
            except (ProtocolError, TabClosed):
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
            reply = await self.session.send(runtime.evaluate(expression, unique_context_id=self.world, silent=True))
        except (ProtocolError, TabClosed):
            raise AgentGone("the page was left") from None
        if reply["result"].get("subtype") != "node":
            raise AgentGone("the element was removed")
        return runtime.RemoteObjectId(reply["result"]["objectId"])
