"""The loopback WebSocket to the extension: the way to a page while Chrome holds back the pipe's messages to it."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import secrets
from http import HTTPStatus
from typing import Any, Literal

from pydantic import ValidationError
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from pytest_aite.browser.agent.messages import StrictMessage

MAX_MESSAGE_BYTES = 1024
_HELLO_SECONDS = 10.0

# websockets logs each message at DEBUG, and those hold the token and what scripts look for.
_socket_log = logging.Logger("pytest_aite.bridge", logging.CRITICAL)


PROTOCOL = 2


class Bridge:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self.greeted = asyncio.Event()
        self.connections = 0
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

    @property
    def is_connected(self) -> bool:
        return self._current is not None

    def send(self, message: dict[str, Any]) -> None:
        """It is written at once, so messages keep their order. With no connection it is dropped."""
        broadcast([self._current] if self._current else [], json.dumps(message))

    async def _serve(self, connection: ServerConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            refusal = await self._greet(connection) or await self._relay(connection)
            await connection.close(CloseCode.POLICY_VIOLATION, refusal)

    async def _greet(self, connection: ServerConnection) -> str | None:
        try:
            text = await asyncio.wait_for(connection.recv(), _HELLO_SECONDS)
            hello = Hello.model_validate_json(text)
        except (TimeoutError, ValidationError):
            return "the first message must be a hello"
        if not secrets.compare_digest(hello.token.encode(), self.token.encode()):
            return "wrong token"
        return None if hello.protocol == PROTOCOL else f"the runner speaks protocol {PROTOCOL}"

    async def _relay(self, connection: ServerConnection) -> str:
        # A worker that was stopped and started again may come before its old socket is seen to close.
        self._current = connection
        self.send({"type": "welcome", "protocol": PROTOCOL})
        self.connections += 1
        self.greeted.set()
        try:
            async for text in connection:
                if self._current is not connection:
                    break
                Ping.model_validate_json(text)
        except ValidationError:
            return "malformed or unknown message"
        finally:
            if self._current is connection:
                self._current = None
        return "another connection took over"


def _refuse_web_pages(connection: ServerConnection, request: Request) -> Response | None:
    """A page cannot choose its Origin, so it never gets as far as guessing the token."""
    origins = request.headers.get_all("Origin")
    if len(origins) == 1 and origins[0].startswith("chrome-extension://"):
        return None
    return connection.respond(HTTPStatus.FORBIDDEN, "Only the extension may connect.\n")


class Hello(StrictMessage):
    type: Literal["hello"]
    protocol: int
    token: str


class Ping(StrictMessage):
    type: Literal["ping"]
