"""The agent's sandbox in one document: Firefox's `FrameDriver`."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_aite.browser.agent_types import AgentOptions, AgentRequest
from pytest_aite.browser.errors import AgentError, AgentGone, ProtocolError, Unsupported
from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.ordering import OrderedEvents
from pytest_aite.drivers.futures import mapped
from pytest_aite.drivers.sources import OWN_STATUS, agent_source, source_of

NAME = "pytest-aite"
AGENT_CHANNEL, DOCUMENT_CHANNEL = "agent", "document"
NEXT_TASK = "new Promise((resolve) => aiteFirefox.nextTask(resolve))"


def preload_script(secret: str) -> str:
    joining = f"{source_of('firefox/document.js')}\njoinFirefox(tellDriver, {json.dumps(secret)});"
    return f"(tellRunner, tellDriver) => {{\nglobalThis.tellRunner = tellRunner;\n{joining}}}"


def agent_script() -> str:
    """The preload script starts it. Firefox would compile a preload script anew for each document."""
    agent = agent_source()
    classes = sorted(set(re.findall(r"instanceof (\w*Element|Node|ShadowRoot|Text)\b", agent)))
    given = ", ".join(f"quickClass({name})" for name in classes)
    running = f"(({', '.join(classes)}, getComputedStyle) => {{\n{agent}}})({given}, getComputedStyle);"
    return f"(() => {{\n{source_of('firefox/node-classes.js')}\n{running}\n}})();"


class Sandbox:
    reaches_any_host = True

    def __init__(self, connection: BidiConnection, events: OrderedEvents, frame: str, realm: str) -> None:
        self._connection, self._events, self._frame, self.realm = connection, events, frame, realm
        self.is_dismissed = False
        self._by_name = {"context": frame, "sandbox": NAME}
        """Quicker than its realm, which Firefox finds by asking every document. So a command that has this target
        overtakes one that has not. It may also reach the next document, whose agent ignores what is not for it."""

    def attach(self, name: str, options: AgentOptions, unanswered: Callable[[], list[AgentRequest]]) -> None:
        self.run(f"aite.attach(...{json.dumps([name, options])})")

    def dismiss(self) -> None:
        self.is_dismissed = True
        self.run("aite.dismiss()")

    def send_to_agent(self, request: AgentRequest) -> asyncio.Future[Any]:
        def confirm(result: Json) -> None:
            if result["realm"] != self.realm:
                raise AgentGone("the page was left")

        return mapped(self.run(f"aite.receive({json.dumps(request)})", self._by_name), confirm)

    def run(self, expression: str, target: Json | None = None) -> asyncio.Future[Json]:
        target = target or {"realm": self.realm}
        sent = self._connection.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        return self._events.after(sent)

    def flush_events(self) -> asyncio.Future[None]:
        return mapped(self.run(NEXT_TASK), lambda _: None)

    def give_user_activation(self) -> asyncio.Future[None]:
        # BiDi's own `userActivation` is taken back by the next evaluation.
        return mapped(self.run("aiteFirefox.activate()", self._by_name), lambda _: None)

    def response_status(self) -> asyncio.Future[int | None]:
        return mapped(self.run(OWN_STATUS), lambda result: result["result"].get("value") or None)

    async def evaluate(self, expression: str) -> Any:
        return plain(await value_of(self.run(expression)))

    async def content_frame(self, element: int) -> str | None:
        found = await value_of(self.run(f"((frame) => frame && [frame.contentWindow])(aite.element({element}))"))
        if found["type"] != "array":
            raise AgentGone("a frame was removed")
        (window,) = found["value"]
        return str(window["value"]["context"]) if window["type"] == "window" else None

    async def file_input(self, element: int) -> SharedFileInput:
        found = await value_of(self.run(f"aite.element({element}) && aite.field({element})"))
        if found["type"] != "node":
            raise AgentGone("the element was removed")
        return SharedFileInput(self._connection, self._frame, found["sharedId"])

    async def path_of_file(self, expression: str) -> str:
        raise Unsupported("Firefox does not tell the path of a chosen file")

    async def reveal_closed_roots(self, known: Awaitable[int]) -> None:
        """The agent sees them by itself."""
        await known


@dataclass(frozen=True)
class SharedFileInput:
    connection: BidiConnection
    frame: str
    node: str

    def set_files(self, paths: Sequence[str]) -> asyncio.Future[None]:
        element = {"sharedId": self.node}
        return self.connection.tell("input.setFiles", context=self.frame, element=element, files=list(paths))

    async def pass_to_agent(self, function: str) -> None:
        given = {"target": {"context": self.frame, "sandbox": NAME}, "arguments": [{"sharedId": self.node}]}
        await self.connection.send("script.callFunction", functionDeclaration=function, awaitPromise=False, **given)


async def value_of(evaluation: Awaitable[Json]) -> Json:
    """Raises AgentGone, or AgentError if it has thrown."""
    try:
        result = await evaluation
    except ProtocolError as error:
        # Firefox reports a rejected promise so, if it does not know where that was made.
        if thrown := str(error).partition("unable to build exceptionDetails for exception: ")[2]:
            raise AgentError(thrown.partition("\n")[0]) from None
        raise AgentGone("the page was left") from None
    if result["type"] == "exception":
        raise AgentError(result["exceptionDetails"]["text"].partition("\n")[0])
    return dict(result["result"])


def plain(remote: Json) -> Any:
    """As JSON would have it."""
    match remote["type"]:
        case "array":
            return list(map(plain, remote.get("value", ())))
        case "object":
            return {key: plain(value) for key, value in remote.get("value", ())}
        case "string" | "number" | "boolean":
            return remote["value"]
    return None
