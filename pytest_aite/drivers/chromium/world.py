"""The isolated world of one document: Chromium's `FrameDriver`."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mycdp import dom, runtime

from pytest_aite.browser.agent_types import AgentOptions, AgentRequest
from pytest_aite.browser.errors import AgentError, AgentGone, PageClosed, ProtocolError
from pytest_aite.drivers.chromium.closed_roots import hand_over_closed_roots, pass_node
from pytest_aite.drivers.chromium.connection import Json, Session
from pytest_aite.drivers.futures import mapped
from pytest_aite.drivers.sources import OWN_STATUS

if TYPE_CHECKING:
    from pytest_aite.drivers.chromium.bridge import Bridge

_FIRST_DETOUR_SECONDS = 0.03
_NEXT_DETOUR_SECONDS = 0.25


class World:
    def __init__(self, session: Session, description: Json, bridge: Bridge | None) -> None:
        """`description` is that of its execution context. With no bridge, the agent was injected."""
        self.session, self.unique_id, self._bridge = session, description["uniqueId"], bridge
        self.context = runtime.ExecutionContextId(description["id"])
        self.reaches_any_host = bridge is None
        self.is_dismissed = False
        self._unanswered: Callable[[], list[AgentRequest]] = list
        self._detour: asyncio.TimerHandle | None = None

    def attach(self, name: str, options: AgentOptions, unanswered: Callable[[], list[AgentRequest]]) -> None:
        self._unanswered, given = unanswered, json.dumps([name, options])
        # Reading a blank frame from its parent makes the world before the agent's script has run in it.
        self.run(f'Object.hasOwn(globalThis, "aite") ? aite.attach(...{given}) : void (aiteOptions = {given})')

    def dismiss(self) -> None:
        self.is_dismissed = True
        self.run("aite.dismiss()")

    def send_to_agent(self, request: AgentRequest) -> asyncio.Future[Any]:
        self._plan_detour(_FIRST_DETOUR_SECONDS)
        return self.run(f"aite.receive({json.dumps(request)})")

    def _plan_detour(self, seconds: float) -> None:
        if self._detour:
            self._detour.cancel()
        if self._bridge:
            self._detour = asyncio.get_running_loop().call_later(seconds, self._take_detour, self._bridge)

    def _take_detour(self, bridge: Bridge) -> None:
        """Chrome holds back what the pipe brings for a page that is being left."""
        requests = self._unanswered()
        for request in requests:
            bridge.send({"type": "request", **request})
        if requests:
            self._plan_detour(_NEXT_DETOUR_SECONDS)

    def run(self, expression: str) -> asyncio.Future[Json]:
        return self.session.send(runtime.evaluate(expression, unique_context_id=self.unique_id, silent=True))

    def flush_events(self) -> asyncio.Future[None]:
        return self.session.flush_events()

    def give_user_activation(self) -> asyncio.Future[None]:
        return self.session.tell(runtime.evaluate("0", unique_context_id=self.unique_id, user_gesture=True))

    def response_status(self) -> asyncio.Future[int | None]:
        return mapped(self.run(OWN_STATUS), lambda result: result["result"].get("value") or None)

    async def evaluate(self, expression: str) -> Any:
        return await evaluate_in(self.session, expression, self.unique_id)

    async def content_frame(self, element: int) -> str | None:
        handle = await self.handle(f"aite.element({element})")
        with _gone("a frame was removed"):
            node = (await self.session.send(dom.describe_node(object_id=handle)))["node"]
        return str(node["frameId"]) if "frameId" in node else None

    async def file_input(self, element: int) -> FileInputNode:
        handle = await self.handle(f"aite.field({element})")
        with _gone("the page was left"):
            node = (await self.session.send(dom.describe_node(object_id=handle)))["node"]
        return FileInputNode(self.session, dom.BackendNodeId(node["backendNodeId"]), self)

    async def path_of_file(self, expression: str) -> str:
        handle = runtime.RemoteObjectId((await self.run(expression))["result"]["objectId"])
        return str((await self.session.send(dom.get_file_info(handle)))["path"])

    async def reveal_closed_roots(self, known: Awaitable[int]) -> None:
        with _gone("the page was left"):
            count, document = await asyncio.gather(known, self.handle("document"))
            await hand_over_closed_roots(self.session, self.context, document, count)

    async def handle(self, expression: str) -> runtime.RemoteObjectId:
        with _gone("the page was left"):
            result = (await self.run(expression))["result"]
        if result.get("subtype") != "node":
            raise AgentGone("the element was removed")
        return runtime.RemoteObjectId(result["objectId"])


@dataclass(frozen=True)
class FileInputNode:
    session: Session
    node: dom.BackendNodeId
    world: World | None

    def set_files(self, paths: Sequence[str]) -> asyncio.Future[None]:
        return self.session.tell(dom.set_file_input_files(list(paths), backend_node_id=self.node))

    async def pass_to_agent(self, function: str) -> None:
        if self.world:
            await pass_node(self.world.session, self.world.context, self.node, function)


async def evaluate_in(session: Session, expression: str, world: str | None = None) -> Any:
    """With no world, in the main frame's own. Raises AgentGone, or AgentError if it throws."""
    asked = runtime.evaluate(expression, unique_context_id=world, silent=True, return_by_value=True, await_promise=True)
    with _gone("the page was left"):
        result = await session.send(asked)
    if details := result.get("exceptionDetails"):
        thrown = details.get("exception", {})
        raise AgentError(str(thrown.get("description", thrown.get("value", "an exception"))).partition("\n")[0])
    return result["result"].get("value")


@contextlib.contextmanager
def _gone(cause: str) -> Iterator[None]:
    try:
        yield
    except (ProtocolError, PageClosed):
        raise AgentGone(cause) from None
