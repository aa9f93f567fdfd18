"""The loopback WebSocket to the extension."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import secrets
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from pytest_aite.browser.exchange import Exchange
from pytest_aite.browser.messages import MESSAGE, PROTOCOL, Event, Hello, Ping, Presence

MAX_MESSAGE_BYTES = 32 * 1024 * 1024
_HELLO_SECONDS = 10.0
_MAX_HELLO_LENGTH = 1024

# websockets logs each message at DEBUG, and those hold the token and the page's text.
_socket_log = logging.Logger("pytest_aite.bridge", logging.CRITICAL)


class Bridge:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self.exchange = Exchange()
        self.greeted = asyncio.Event()
        self.connections = 0
        self.on_change: Callable[[], None] = lambda: None
        """Called when the extension or an agent comes or goes."""
        self.listeners: dict[str, Callable[[Event], None]] = {}
        self._current: ServerConnection | None = None

    async def start(self, port: int = 0) -> int:
        self._server = await serve(
            self._serve,
            "127.0.0.1",
            port,
            process_request=_refuse_web_pages,
            compression=None,
            ping_interval=None,
            close_timeout=0.5,
            max_size=MAX_MESSAGE_BYTES,
            logger=_socket_log,
        )
        return int(next(iter(self._server.sockets)).getsockname()[1])

    async def close(self) -> None:
        self._server.close()
        # A stranger who connects and says nothing must not hold up the end of the run.
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._server.wait_closed(), 1)

    def ask(self, agent: str, method: str, params: object = None) -> asyncio.Future[Any]:
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        self.exchange.request(agent, method, params, answer)
        return answer

    async def _serve(self, connection: ServerConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            refusal = await self._greet(connection) or await self._relay(connection)
            await connection.close(CloseCode.POLICY_VIOLATION, refusal)

    async def _greet(self, connection: ServerConnection) -> str | None:
        try:
            text = await asyncio.wait_for(connection.recv(), _HELLO_SECONDS)
            hello = Hello.model_validate_json(text[:_MAX_HELLO_LENGTH])
        except (TimeoutError, ValidationError):
            return "the first message must be a hello"
        if not secrets.compare_digest(hello.token.encode(), self.token.encode()):
            return "wrong token"
        return None if hello.protocol == PROTOCOL else f"the runner speaks protocol {PROTOCOL}"

    async def _relay(self, connection: ServerConnection) -> str:
        def send(message: dict[str, Any]) -> None:
            # This writes at once, so requests keep their order. A closed socket drops it, and the loop below ends.
            broadcast([connection], json.dumps(message))

        # A worker that was stopped and started again may come before its old socket is seen to close.
        self._current = connection
        self.exchange.connect(send)
        send({"type": "welcome", "protocol": PROTOCOL})
        self.connections += 1
        self.greeted.set()
        self.on_change()
        try:
            async for text in connection:
                if self._current is not connection:
                    break
                self._receive(text)
        except ValidationError:
            return "malformed or unknown message"
        finally:
            if self._current is connection:
                self.exchange.disconnect()
                self.on_change()
        return "another connection took over"

    def _receive(self, text: str | bytes) -> None:
        message = MESSAGE.validate_json(text)
        if isinstance(message, Event):
            if listener := self.listeners.get(message.agent):
                listener(message)
        elif not isinstance(message, Ping):
            self.exchange.receive(message)
            if isinstance(message, Presence):
                self.on_change()


def _refuse_web_pages(connection: ServerConnection, request: Request) -> Response | None:
    """A page cannot choose its Origin, so it never gets as far as guessing the token."""
    origins = request.headers.get_all("Origin")
    if len(origins) == 1 and origins[0].startswith("chrome-extension://"):
        return None
    return connection.respond(HTTPStatus.FORBIDDEN, "Only the extension may connect.\n")
